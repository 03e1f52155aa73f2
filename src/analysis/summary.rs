//! Gathers what the jobs found into one report, with each fault and each command once.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::resolver::Verdict;
use crate::model::{Coverage, Finding, Invocation, Job, Rule, Step};
use crate::project::Project;
use crate::rules::Reliance;
use crate::source::{FileId, Sources, Span};

#[derive(Debug, Default)]
pub struct Report {
    /// One for each place to edit, sorted by path and position.
    pub findings: Vec<Finding>,
    /// Sorted by path and position.
    pub commands: Vec<Command>,
    /// The tree paths of the files of a known kind.
    pub files: Vec<String>,
    pub problems: Vec<Problem>,
}

/// A command as it is written, over all the jobs that run it.
#[derive(Debug)]
pub struct Command {
    /// As the first job runs it.
    pub invocation: Arc<Invocation>,
    pub project: Option<String>,
    pub jobs: Vec<String>,
    pub coverage: Coverage,
}

/// Something that could not be checked.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub path: String,
    pub line: Option<usize>,
    pub message: String,
    /// The user named the file, and it cannot be read.
    pub fatal: bool,
}

#[derive(Default)]
pub(super) struct Summary {
    pub files: Vec<String>,
    pub problems: Vec<Problem>,
    /// What was seen of commands in the file that was being checked.
    direct: Sightings,
    /// What was seen of commands in the scripts and templates that it calls.
    called: Sightings,
    /// The calls in drivers that were followed from a driver's command, and count as part of it.
    forwarded: FxHashSet<Span>,
    reliance: Reliance,
}

#[derive(Default)]
struct Sightings {
    commands: IndexMap<Start, Command, FxBuildHasher>,
    findings: IndexMap<PlaceToEdit, Finding, FxBuildHasher>,
}

/// Tells commands apart. Where one ends may differ from job to job, as expressions fill it in.
type Start = (FileId, u32);

#[derive(PartialEq, Eq, Hash)]
struct PlaceToEdit {
    rule: Rule,
    file: FileId,
    start: u32,
    /// Several things can be missing from one place.
    missing: Option<String>,
}

impl Summary {
    pub fn add_job(&mut self, project: &Project, path: &str, job: &Job, verdict: Verdict) {
        let jobs: Vec<_> = (!job.name.is_empty()).then(|| job.name.clone()).into_iter().collect();
        let is_direct = |span: Span| project.sources.get(span.file).path == path;
        self.reliance.note(&verdict.commands);
        for resolved in &verdict.commands {
            if resolved.driver.is_some() {
                self.forwarded.insert(resolved.invocation.span);
                continue;
            }
            let command = Command {
                invocation: resolved.invocation.clone(),
                project: resolved.resolution.project.clone(),
                jobs: jobs.clone(),
                coverage: resolved.resolution.coverage.clone(),
            };
            self.sightings(is_direct(command.invocation.span)).add_command(command);
        }
        for finding in verdict.findings {
            let direct = finding.commands.first().is_none_or(|command| is_direct(*command));
            self.sightings(direct).add_finding(Finding { jobs: jobs.clone(), ..finding });
        }
        for step in &job.steps {
            if let Step::Unchecked { span, reason } = step {
                let file = project.sources.get(span.file);
                let line = Some(file.position(span.start as usize).line);
                self.problems.push(Problem {
                    path: file.path.clone(),
                    line,
                    message: reason.to_string(),
                    fatal: false,
                });
            }
        }
    }

    pub fn join(mut self, other: Self) -> Self {
        self.files.extend(other.files);
        self.problems.extend(other.problems);
        self.direct.join(other.direct);
        self.called.join(other.called);
        self.forwarded.extend(other.forwarded);
        self.reliance.join(other.reliance);
        self
    }

    pub fn into_report(mut self, project: &Project) -> Report {
        self.prefer_callers();
        self.called.merge_links(&project.sources);
        let found = self.called.findings.into_values();
        let mut findings: Vec<_> = found.filter_map(|it| self.reliance.review(it)).collect();
        let mut commands: Vec<_> = self.called.commands.into_values().collect();
        commands.retain(|command| !self.forwarded.contains(&command.invocation.span));
        let order = |span: Span| {
            let file = project.sources.get(span.file);
            (file.path.clone(), file.first_line, span.start)
        };
        findings.sort_by_cached_key(|finding| {
            (order(finding.primary.span), finding.rule, finding.message.clone())
        });
        commands.sort_by_cached_key(|command| order(command.invocation.span));
        self.files.sort();
        self.problems.sort();
        self.problems.dedup();
        Report { findings, commands, files: self.files, problems: self.problems }
    }

    /// A script's callers know its arguments and its folder. Checking it alone adds its defaults
    /// and other branches, but only if the guess at its folder led to the callers' project.
    fn prefer_callers(&mut self) {
        let mut misled = FxHashSet::default();
        for (start, alone) in std::mem::take(&mut self.direct.commands) {
            match self.called.commands.get(&start) {
                None => self.called.add_command(alone),
                Some(called)
                    if alone.invocation.context.directory_is_guess
                        && called.project != alone.project =>
                {
                    misled.insert(start);
                }
                Some(_) => {}
            }
        }
        for finding in std::mem::take(&mut self.direct.findings).into_values() {
            if !finding.commands.first().is_some_and(|command| misled.contains(&start_of(*command)))
            {
                self.called.add_finding(finding);
            }
        }
    }

    fn sightings(&mut self, direct: bool) -> &mut Sightings {
        if direct { &mut self.direct } else { &mut self.called }
    }
}

impl Sightings {
    fn join(&mut self, other: Self) {
        other.commands.into_values().for_each(|command| self.add_command(command));
        other.findings.into_values().for_each(|finding| self.add_finding(finding));
    }

    fn add_command(&mut self, command: Command) {
        let start = start_of(command.invocation.span);
        let Some(known) = self.commands.get_mut(&start) else {
            self.commands.insert(start, command);
            return;
        };
        add_new(&mut known.jobs, command.jobs);
        known.project = known.project.take().or(command.project);
        // A command is skipped only if every job skips it.
        if matches!(
            (&known.coverage, &command.coverage),
            (Coverage::Full, Coverage::Partial(_))
                | (Coverage::Skipped(_), Coverage::Full | Coverage::Partial(_))
        ) {
            known.coverage = command.coverage;
        }
    }

    fn add_finding(&mut self, finding: Finding) {
        let Span { file, start, .. } = finding.primary.span;
        let missing = finding.flag.clone().filter(|_| finding.rule == Rule::MissingOption);
        self.add_finding_at(PlaceToEdit { rule: finding.rule, file, start, missing }, finding);
    }

    /// A file and the links to it are one place to edit, which is best shown in the file itself.
    fn merge_links(&mut self, sources: &Sources) {
        let files: FxHashSet<_> = self.findings.keys().map(|place| place.file).collect();
        let target_of = |file: FileId| {
            let target = sources.files.link_target(&sources.get(file).path)?;
            Some((file, sources.load(&target).ok()?.id))
        };
        let targets: FxHashMap<_, _> = files.into_iter().filter_map(target_of).collect();
        let is_linked = |place: &PlaceToEdit, _: &mut Finding| targets.contains_key(&place.file);
        let linked: Vec<_> = self.findings.extract_if(.., is_linked).collect();
        for (place, finding) in linked {
            self.add_finding_at(PlaceToEdit { file: targets[&place.file], ..place }, finding);
        }
    }

    fn add_finding_at(&mut self, place: PlaceToEdit, finding: Finding) {
        let Some(known) = self.findings.get_mut(&place) else {
            self.findings.insert(place, finding);
            return;
        };
        let mut other = finding;
        if other.severity > known.severity {
            std::mem::swap(known, &mut other);
        }
        add_new(&mut known.jobs, other.jobs);
        add_new(&mut known.commands, other.commands);
    }
}

fn start_of(span: Span) -> Start {
    (span.file, span.start)
}

fn add_new<Item: PartialEq>(known: &mut Vec<Item>, more: Vec<Item>) {
    for item in more {
        if !known.contains(&item) {
            known.push(item);
        }
    }
}
