//! What a change does to the declared options, and to those in force in each job.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::compare::{Comparison, Difference, Held, compare, mean_the_same, pair_up, words};
use crate::graph::{self, Declarer, Extent, Graph, JobId, Problem, ResolvedJob, Target};
use crate::model::{Flaw, OptionType, Step, Tool};
use crate::project::Project;
use crate::source::Basis;

#[derive(Default)]
pub struct Diff {
    /// The values are the defaults, and the places the declarations.
    pub options: Vec<Difference>,
    /// Those that changed, that were seen only in part, or that set an option which is gone.
    pub jobs: Vec<JobDiff>,
    /// The files whose jobs could not be compared.
    pub problems: Vec<Problem>,
}

pub struct JobDiff {
    pub id: JobId,
    /// `None` if nothing shows a change.
    pub change: Option<Change>,
    pub comparison: Comparison,
    /// The removed leg that an added one is most like, and how the two differ.
    pub replaces: Option<(JobId, Comparison)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Added,
    Removed,
    Changed,
}

impl Change {
    pub fn of<Item>(sides: &[Option<Item>; 2]) -> Self {
        match sides {
            [None, _] => Self::Added,
            [_, None] => Self::Removed,
            _ => Self::Changed,
        }
    }
}

/// Whether what was computed from the later project is the same for the earlier one.
type HoldsBefore<'a> = &'a (dyn Fn(&Basis) -> bool + Sync);

/// The projects are the earlier and the later one. The graphs are built and compared a file at a
/// time, since with all their defaults they are large.
pub fn diff(projects: [&Project; 2], holds_before: HoldsBefore) -> Diff {
    let files: BTreeSet<_> = projects.iter().flat_map(|it| it.sources.files.all()).collect();
    let [before, after] = projects.map(|project| &project.config);
    let files: Vec<_> = after.included(before.included(files, ""), "").collect();
    let of_file = |file: &&String| of_file(projects, file, holds_before);
    let of_files = files.par_iter().with_max_len(16).map(of_file);
    let diff = of_files.reduce(Diff::default, |mut diff, other| {
        diff.jobs.extend(other.jobs);
        diff.problems.extend(other.problems);
        diff
    });
    Diff { options: of_declarations(projects), ..diff }
}

fn of_file([before, after]: [&Project; 2], file: &str, holds_before: HoldsBefore) -> Diff {
    let target = Target::Files { named: Vec::new(), walked: vec![file.to_owned()] };
    let graph = |project: &Project| {
        let is_there = project.sources.is_file(file);
        if is_there { graph::build(project, &target, Extent::Values) } else { Graph::default() }
    };
    let (later, basis) = Basis::record(|| graph(after));
    if !holds_before(&basis) {
        return of_graphs([before, after], [&graph(before), &later], file);
    }
    let mut diff = of_graphs([after; 2], [&later; 2], file);
    // Their spans would point into the earlier project.
    diff.jobs.iter_mut().for_each(|job| job.comparison.limits[0].clear());
    diff
}

fn of_graphs(projects: [&Project; 2], graphs: [&Graph; 2], file: &str) -> Diff {
    // Jobs that cannot be read are neither new nor gone.
    let when = match graphs.map(is_illegible) {
        [true, true] => Some("before or after"),
        [true, false] => Some("before"),
        [false, after] => after.then_some("after"),
    };
    if let Some(when) = when {
        let message = format!("was not compared: it cannot be read {when} the change");
        let problem = Problem { path: file.to_owned(), line: None, message, fatal: false };
        return Diff { problems: vec![problem], ..Diff::default() };
    }
    let jobs = graphs
        .map(|graph| graph.jobs.iter().filter(|job| !job.commands.is_empty()).collect::<Vec<_>>());
    let have_same_words = |one: &ResolvedJob, other: &ResolvedJob| {
        one.commands.iter().flat_map(words).eq(other.commands.iter().flat_map(words))
    };
    // Counted jobs, as the blocks of a page, get other numbers when one is put before them.
    let pairs = pair_up(
        jobs,
        &[
            &|one, other| one.id == other.id && have_same_words(one, other),
            &|one, other| one.id.uncounted() == other.id.uncounted() && have_same_words(one, other),
            &|one, other| one.id == other.id,
            &|one, other| one.id.uncounted() == other.id.uncounted(),
        ],
    );
    let compared = |pair: [Option<&ResolvedJob>; 2]| {
        let commands = pair.map(|job| job.into_iter().flat_map(|it| &it.commands).collect());
        compare(projects.map(|project| &project.sources), commands)
    };
    let replacements = replacements(&pairs);
    let of_job = |pair: [Option<&ResolvedJob>; 2]| {
        let comparison = compared(pair);
        let change = Some(Change::of(&pair))
            .filter(|it| *it != Change::Changed || !comparison.differences.is_empty());
        let id = pair[1].or(pair[0])?.id.clone();
        let replaced = replacements.iter().find(|[_, new]| new.id == id);
        let replaces = replaced.map(|legs| (legs[0].id.clone(), compared(legs.map(Some))));
        let is_told = change.is_some() || !comparison.is_whole() || !comparison.orphans.is_empty();
        is_told.then_some(JobDiff { id, change, comparison, replaces })
    };
    Diff { jobs: pairs.into_iter().filter_map(of_job).collect(), ..Diff::default() }
}

/// An edit to a matrix entry gives its leg another id. Pairs each removed leg with the added leg
/// of the same job that differs from it in the fewest words.
fn replacements<'a>(pairs: &[[Option<&'a ResolvedJob>; 2]]) -> Vec<[&'a ResolvedJob; 2]> {
    let vocabulary = |job: &'a ResolvedJob| {
        let written = job.commands.iter().filter(|it| it.driver.is_none()).flat_map(words);
        (job, written.chain(job.id.within.split([' ', ','])).collect::<FxHashSet<_>>())
    };
    let [removed, added] = [0, 1].map(|side| {
        let alone = pairs.iter().filter(|pair| pair[1 - side].is_none());
        alone.filter_map(|pair| pair[side]).map(vocabulary).collect::<Vec<_>>()
    });
    let mut candidates = Vec::new();
    for (old, its_words) in &removed {
        for (new, words) in added.iter().filter(|it| it.0.id.job_name() == old.id.job_name()) {
            candidates.push((words.symmetric_difference(its_words).count(), [*old, *new]));
        }
    }
    candidates.sort_by_key(|(distance, _)| *distance);
    let mut taken = FxHashSet::default();
    let is_free = |legs: &[&'a ResolvedJob; 2]| {
        let ids = legs.map(|job| &job.id);
        !taken.contains(ids[0]) && !taken.contains(ids[1]) && ids.iter().all(|id| taken.insert(*id))
    };
    candidates.into_iter().map(|(_, legs)| legs).filter(is_free).collect()
}

fn is_illegible(graph: &Graph) -> bool {
    let is_unparsed =
        |step: &Step| matches!(step, Step::Fault(it) if matches!(it.flaw, Flaw::Syntax(_)));
    let mut steps = graph.jobs.iter().flat_map(|job| &job.job.steps);
    graph.jobs.iter().all(|job| job.commands.is_empty())
        && (!graph.problems.is_empty() || steps.any(is_unparsed))
}

struct Declaration {
    tool: Tool,
    file: String,
    held: Held,
}

fn of_declarations(projects: [&Project; 2]) -> Vec<Difference> {
    let is_namesake = |one: &Declaration, other: &Declaration| {
        one.held.spec.name == other.held.spec.name && one.tool == other.tool
    };
    let pairs = pair_up(
        projects.map(declarations),
        &[&|one, other| is_namesake(one, other) && one.file == other.file, &is_namesake],
    );
    let differ = |pair: [Option<Declaration>; 2]| {
        let Declaration { tool, held, .. } = pair.iter().flatten().next()?;
        let (tool, name) = (*tool, held.spec.name.clone());
        let is_switch = held.spec.option_type == OptionType::Bool;
        let sides = pair.map(|declaration| declaration.map(|it| it.held));
        let is_same = matches!(&sides, [Some(old), Some(new)]
            if mean_the_same([&old.value, &new.value], is_switch));
        (!is_same).then_some(Difference { tool, name, sides, cause: None })
    };
    pairs.into_iter().filter_map(differ).collect()
}

/// Each once, though a project within another shares them, and flags may share a name.
fn declarations(project: &Project) -> Vec<Declaration> {
    let (mut all, mut seen) = (Vec::new(), FxHashSet::default());
    for declarer in Declarer::all(project) {
        for spec in declarer.declared().cloned() {
            if seen.insert((spec.name.clone(), spec.declared.map(|span| span.file))) {
                let held = Held {
                    value: spec.default.clone(),
                    given: Vec::new(),
                    place: spec.declared,
                    spec,
                };
                all.push(Declaration { tool: declarer.tool, file: declarer.file.clone(), held });
            }
        }
    }
    all
}
