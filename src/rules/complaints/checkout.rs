//! Finds the line of the project that gave a tool what it complains of.

use std::cell::OnceCell;
use std::sync::Arc;

use super::Case;
use crate::config::FILE_NAME;
use crate::graph::{self, Extent, Graph, Target};
use crate::hosts;
use crate::model::{Complaint, Finding, Grievance, Invocation, Medium, Resolved, Word};
use crate::project::Project;
use crate::rules::{Report, report};
use crate::source::Span;

/// So many lines are named where several could be the one.
const MOST_CANDIDATES: usize = 4;

/// The project's other files are checked only once a complaint asks for it.
pub(super) struct Checkout<'a> {
    project: &'a Project,
    complaints: Vec<&'a Complaint>,
    report: OnceCell<Report>,
    sites: OnceCell<Vec<Site<'a>>>,
}

/// A place that gives a command what a complaint is about.
struct Site<'a> {
    complaint: &'a Complaint,
    span: Span,
    command: Arc<Invocation>,
}

impl<'a> Checkout<'a> {
    pub fn new(project: &'a Project, mut complaints: Vec<&'a Complaint>) -> Self {
        complaints.sort_by_key(|it| subject(it));
        complaints.dedup_by_key(|it| subject(it));
        Self { project, complaints, report: OnceCell::new(), sites: OnceCell::new() }
    }

    /// Moves a finding from the log to the project, if one line there is the likeliest source.
    pub fn trace(&self, case: Case, in_log: Option<Finding>) -> Option<Finding> {
        let report = self.report.get_or_init(|| report::judge(self.project, &self.target(), None));
        let command_of = |finding: &Finding| {
            let mut commands = report.commands.iter().filter_map(|it| it.invocation.as_deref());
            commands.find(|command| finding.commands.contains(&command.span))
        };
        let same = report.findings.iter().filter(|finding| case.is_about(finding));
        let same = same.map(|finding| (finding, finding.primary.span, command_of(finding)));
        let found = likeliest(case, same.collect());
        if let [(finding, ..)] = found[..] {
            return Some(finding.clone());
        }
        let mut spans: Vec<_> = found.iter().map(|(_, span, _)| *span).collect();
        if spans.is_empty() {
            let all = self.sites.get_or_init(|| self.find_sites()).iter();
            let own = all.filter(|site| subject(site.complaint) == subject(case.complaint));
            let sites = likeliest(case, own.map(|it| ((), it.span, Some(&*it.command))).collect());
            if let [((), span, command)] = sites[..] {
                return case.finding_at(span, command);
            }
            spans.extend(sites.iter().map(|(_, span, _)| *span));
        }
        let candidates = spans.into_iter().take(MOST_CANDIDATES);
        Some(candidates.fold(in_log?, |finding, span| finding.related(span, "may be set here")))
    }

    /// A folder that is no checkout may be a home folder, and is not searched.
    fn target(&self) -> Target {
        let Project { sources, config, .. } = self.project;
        let is_checkout = [".git", FILE_NAME].iter().any(|it| sources.files.kind(it).is_some());
        let is_wanted = |file: &&String| !hosts::is_log(file) && !config.excludes(file);
        let files = if is_checkout { sources.files.all() } else { &[] };
        Target::Files {
            named: Vec::new(),
            walked: files.iter().filter(is_wanted).cloned().collect(),
        }
    }

    fn find_sites(&self) -> Vec<Site<'a>> {
        let (project, complaints) = (self.project, &self.complaints);
        let read = |graph: Graph| {
            let mut sites = Vec::new();
            for resolved in graph.jobs.iter().flat_map(|job| &job.commands) {
                for &complaint in complaints {
                    let span = place_in(Case { project, complaint, command: None }, resolved);
                    let command = resolved.invocation.clone();
                    sites.extend(span.map(|span| Site { complaint, span, command }));
                }
            }
            sites
        };
        graph::fold(project, &self.target(), Extent::Defaults, read, |mut sites, more| {
            sites.extend(more);
            sites
        })
    }
}

/// What tells a complaint from one about something else.
fn subject(complaint: &Complaint) -> (&[String], Option<&str>, Option<&str>) {
    (&complaint.flags, complaint.value.as_deref(), complaint.program.as_deref())
}

fn place_in(case: Case, Resolved { invocation, resolution, .. }: &Resolved) -> Option<Span> {
    let complaint = case.complaint;
    if complaint.tools.is_empty() {
        let versions = &invocation.context.versions;
        let mut pins = versions.tools.values().chain(&versions.cuda);
        return pins
            .find(|pin| Some(pin.version.to_string()) == complaint.value)
            .map(|pin| pin.span);
    }
    let is_refusal = matches!(complaint.grievance, Grievance::Refusal { .. });
    if is_refusal || !complaint.tools.contains(&invocation.tool) || !case.may_come_from(invocation)
    {
        return None;
    }
    let mut declared = resolution.options.values().filter(|state| state.spec.declared.is_some());
    // A project that declares the name is unlikely to be the one that had no use for it.
    if matches!(complaint.grievance, Grievance::Unused)
        && declared.any(|it| case.is_flag(&it.spec.name))
    {
        return None;
    }
    let typed = case.word_in(&invocation.words).as_ref().and_then(Word::origin);
    let typed = typed.filter(|origin| origin.is_users()).map(|origin| origin.span);
    typed.or_else(|| resolution.settings().find_map(|setting| case.place_in(&setting.flag)))
}

type Candidate<'c, T> = (T, Span, Option<&'c Invocation>);

/// The places whose commands are most like the logged one, each once. A page is the last resort.
fn likeliest<'c, T>(case: Case, mut candidates: Vec<Candidate<'c, T>>) -> Vec<Candidate<'c, T>> {
    let likeness = |(_, _, command): &Candidate<T>| {
        let shared = command.zip(case.command).map(|(written, logged)| {
            let is_logged = |word: &str| logged.words.iter().any(|it| it.as_str() == word);
            let known = written.words.iter().filter_map(Word::known);
            known.map(|word| if is_logged(word) { 1 } else { -1 }).sum::<i32>()
        });
        (command.is_none_or(|it| it.context.medium != Medium::Docs), shared)
    };
    let best = candidates.iter().map(likeness).max();
    let mut seen = rustc_hash::FxHashSet::default();
    candidates.retain(|it| Some(likeness(it)) == best && seen.insert((it.1.file, it.1.start)));
    candidates
}
