//! Judges the graph, and gathers one report with each fault once.

use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::JudgedMention;
use super::reliance::Reliance;
use crate::graph::{self, Census, Command, Extent, Graph, Problem, Receipts, ResolvedJob, Target};
use crate::model::{Account, Finding, Resolved, Rule};
use crate::project::{Project, Store, Worth};
use crate::source::{Basis, FileId, Question, Sources, Span, Team};

#[derive(Debug, Default)]
pub struct Report {
    /// One for each place to edit, sorted by path and position.
    pub findings: Vec<Finding>,
    /// Sorted by path and position.
    pub commands: Vec<Command>,
    /// Sorted by path and position.
    pub mentions: Vec<JudgedMention>,
    /// The tree paths of the files of a known kind.
    pub files: Vec<String>,
    pub problems: Vec<Problem>,
    pub logs: Vec<Account>,
}

pub fn check(project: &Project, target: &Target) -> Report {
    check_with(project, target, None)
}

/// Checks only the files for which the store has no result.
pub fn check_with(project: &Project, target: &Target, store: Option<&dyn Store>) -> Report {
    let mut report = judge(project, target, store);
    super::complaints::answer(project, &mut report);
    report.findings.sort_by_cached_key(|finding| {
        (order(project, finding.primary.span), finding.rule, finding.message.clone())
    });
    report
}

/// Without a word on what the tools say in logs, and with its findings in any order.
pub(super) fn judge(project: &Project, target: &Target, store: Option<&dyn Store>) -> Report {
    let summarise = |path: &str, graph: &dyn Fn() -> Graph| {
        let Some(store) = store else { return Summary::of(project, graph()) };
        store.recall(&project.sources, path).unwrap_or_else(|| {
            let (summary, basis) = Basis::record(|| Summary::for_store(project, graph()));
            let worth = if summary.files.is_empty() { Worth::Little } else { Worth::Much };
            store.keep(&project.sources, path, &summary, basis, worth);
            summary
        })
    };
    graph::fold_lazily(project, target, Extent::Chains, summarise, Summary::join)
        .into_report(project)
}

#[derive(Default, Serialize, Deserialize)]
struct Summary {
    files: Vec<String>,
    /// Recalling a summary loads these files, where the filter looks for comments.
    loaded: Vec<FileId>,
    problems: Vec<Problem>,
    #[serde(skip)]
    logs: Vec<Account>,
    census: Census,
    /// About the commands in the file that was being checked.
    direct: Findings,
    /// About those in the scripts and templates that it calls.
    called: Findings,
    reliance: Reliance,
    mentions: Vec<JudgedMention>,
    receipts: Receipts,
}

#[derive(Default, Serialize, Deserialize)]
struct Findings(IndexMap<PlaceToEdit, Finding, FxBuildHasher>);

#[derive(PartialEq, Eq, Hash, Serialize, Deserialize)]
struct PlaceToEdit {
    rule: Rule,
    file: FileId,
    start: u32,
    /// Several things can be missing from one place.
    missing: Option<String>,
}

impl Summary {
    fn of(
        project: &Project,
        Graph { jobs, mentions, receipts, files, problems, logs }: Graph,
    ) -> Self {
        // Jobs share the resolutions of equal commands, and so their findings.
        let key = |chain: &[Resolved]| Arc::as_ptr(&chain[0].resolution).addr();
        let chains: FxHashMap<_, _> =
            jobs.iter().flat_map(ResolvedJob::chains).map(|chain| (key(chain), chain)).collect();
        let team = Team::default();
        let judge = |(key, chain)| (key, team.work(|| super::check_command(project, chain)));
        let judged: FxHashMap<_, _> = chains.into_par_iter().map(judge).collect();
        let add_job = |mut summary: Self, job: &ResolvedJob| {
            let of_commands = job.chains().flat_map(|chain| &judged[&key(chain)]).cloned();
            for finding in of_commands.chain(super::check_job(project, &job.job, &job.commands)) {
                let is_direct = |span: &Span| *project.sources.get(span.file).path == *job.id.file;
                let is_direct = finding.commands.first().is_none_or(is_direct);
                let jobs = Vec::from_iter(Some(job.job.name.clone()).filter(|it| !it.is_empty()));
                let findings = if is_direct { &mut summary.direct } else { &mut summary.called };
                findings.add(Finding { jobs, ..finding });
            }
            summary.reliance.note(&job.commands);
            summary.census.add(&project.sources, job);
            summary
        };
        let parts = jobs.par_iter().fold(Self::default, |it, job| team.work(|| add_job(it, job)));
        let summary = parts.reduce(Self::default, Self::join);
        let mentions = mentions.iter().map(|it| super::mention::judge(project, it)).collect();
        Self { files, problems, logs, mentions, receipts, ..summary }
    }

    fn for_store(project: &Project, graph: Graph) -> Self {
        let (sources, mut summary) = (&project.sources, Self::of(project, graph));
        summary.loaded =
            summary.files.iter().filter_map(|it| Some(sources.loaded(it)?.id)).collect();
        // A message may quote a secret without the name that shows it to be one.
        let may_quote_secret = (summary.direct.0.values().chain(summary.called.0.values()))
            .chain(summary.mentions.iter().flat_map(|mention| &mention.finding))
            .flat_map(|finding| finding.related.iter().chain([&finding.primary]))
            .any(|it| !sources.secrets.written_at(&sources.get(it.span.file), it.span).is_empty());
        if may_quote_secret || !summary.logs.is_empty() {
            Question::Unrepeatable.about("");
        }
        summary
    }

    fn join(mut self, other: Self) -> Self {
        self.files.extend(other.files);
        self.problems.extend(other.problems);
        self.logs.extend(other.logs);
        self.census.join(other.census);
        self.mentions.extend(other.mentions);
        self.receipts.join(other.receipts);
        other.direct.0.into_values().for_each(|finding| self.direct.add(finding));
        other.called.0.into_values().for_each(|finding| self.called.add(finding));
        self.reliance.join(other.reliance);
        self
    }

    fn into_report(mut self, project: &Project) -> Report {
        let (mut commands, misled) = self.census.finish();
        // Checking a script alone adds its defaults and other branches to what its callers found.
        for finding in self.direct.0.into_values() {
            if finding.commands.first().is_none_or(|it| !misled.contains(&(it.file, it.start))) {
                self.called.add(finding);
            }
        }
        self.mentions.retain(|mention| self.receipts.leave_open(mention.standing));
        for mention in &mut self.mentions {
            let is_news = |_: &Finding| !self.called.has_one_at(mention.standing.span);
            let finding = mention.finding.take().filter(is_news);
            finding.into_iter().for_each(|finding| self.called.add(finding));
        }
        self.called.merge_links(&project.sources);
        let found = self.called.0.into_values();
        let findings: Vec<_> = found.filter_map(|it| self.reliance.review(it)).collect();
        commands.sort_by_cached_key(|command| order(project, command.span));
        self.mentions.sort_by_cached_key(|it| order(project, it.standing.span));
        self.files.sort();
        self.problems.sort();
        self.problems.dedup();
        let Self { mentions, files, problems, logs, .. } = self;
        Report { findings, commands, mentions, files, problems, logs }
    }
}

impl Findings {
    fn add(&mut self, finding: Finding) {
        let Span { file, start, .. } = finding.primary.span;
        let missing = finding.flag.clone().filter(|_| finding.rule == Rule::MissingOption);
        self.add_at(PlaceToEdit { rule: finding.rule, file, start, missing }, finding);
    }

    fn has_one_at(&self, span: Span) -> bool {
        self.0.values().any(|finding| finding.primary.span.overlaps(span))
    }

    /// A file and the links to it are one place to edit, which is best shown in the file itself.
    fn merge_links(&mut self, sources: &Sources) {
        let files: FxHashSet<_> = self.0.keys().map(|place| place.file).collect();
        let target_of = |file: FileId| {
            let target = sources.files.link_target(&sources.get(file).path)?;
            Some((file, sources.load(&target).ok()?.id))
        };
        let targets: FxHashMap<_, _> = files.into_iter().filter_map(target_of).collect();
        let is_linked = |place: &PlaceToEdit, _: &mut Finding| targets.contains_key(&place.file);
        let linked: Vec<_> = self.0.extract_if(.., is_linked).collect();
        for (place, finding) in linked {
            self.add_at(PlaceToEdit { file: targets[&place.file], ..place }, finding);
        }
    }

    fn add_at(&mut self, place: PlaceToEdit, finding: Finding) {
        let Some(known) = self.0.get_mut(&place) else {
            self.0.insert(place, finding);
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

fn order(project: &Project, span: Span) -> (String, usize, u32) {
    let file = project.sources.get(span.file);
    (file.path.clone(), file.first_line, span.start)
}

fn add_new<Item: PartialEq>(known: &mut Vec<Item>, more: Vec<Item>) {
    for item in more {
        if !known.contains(&item) {
            known.push(item);
        }
    }
}
