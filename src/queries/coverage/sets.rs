//! Which configs and presets are selected, and by what.

use rustc_hash::FxHashSet;

use crate::graph::{self, Declarer, Extent, Graph, ResolvedJob, Target};
use crate::model::{NamedSet, Resolved, Value};
use crate::project::Project;
use crate::source::{MARKERS, Span, UNKNOWN, UNKNOWN_WORDS, has_unknown, wildcards};
use crate::tools;

pub struct SetCoverage {
    /// `--config` or `--preset`.
    pub flag: &'static str,
    pub name: String,
    pub span: Span,
    /// The positions of the CI jobs that select it, or a set that includes it.
    pub jobs: Vec<usize>,
    /// Those of the others that may do so by an unknown word.
    pub unknown: Vec<usize>,
    pub standing: Standing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// A CI job selects it, or the tool does so unasked.
    Selected,
    /// Only a script, a driver or a page does.
    OutsideCi,
    /// Nothing was seen to, but a command with an unknown word may.
    Unknown,
    Unused,
}

/// A flag that selects, and its value, which may hold unknown pieces.
type Selection = (&'static str, String);

pub fn coverage(
    project: &Project,
    declarers: &[Declarer],
    jobs: &[ResolvedJob],
    other_files: Vec<String>,
) -> Vec<SetCoverage> {
    let families = declarers.iter().filter_map(|declarer| {
        let sets = tools::named_sets(project, &declarer.file);
        Some((declarer.tool.config_option.filter(|_| !sets.is_empty())?, sets))
    });
    let families: Vec<_> = families.collect();
    if families.is_empty() {
        return Vec::new();
    }
    let by_job: Vec<Vec<_>> =
        jobs.iter().map(|job| job.commands.iter().flat_map(selections).collect()).collect();
    let elsewhere = selections_in(project, other_files);
    let mut all: Vec<SetCoverage> = Vec::new();
    for (flag, sets) in &families {
        let reach = |selections: &[Selection], with_unknown: bool| {
            let wanted = selections
                .iter()
                .filter(|(its, value)| its == flag && (with_unknown || !has_unknown(value)));
            let patterns: FxHashSet<_> = wanted.map(|(_, it)| it.replace(MARKERS, "*")).collect();
            reached(sets, |set| patterns.iter().any(|it| wildcards::matches(it, &set.name)))
        };
        let of_jobs: Vec<_> = by_job.iter().map(|it| reach(it, false)).collect();
        let of_jobs_perhaps: Vec<_> = by_job.iter().map(|it| reach(it, true)).collect();
        let unasked = reached(sets, |set| set.is_automatic);
        let outside = reach(&elsewhere, false);
        let possible = reach(&[by_job.concat(), elsewhere.clone()].concat(), true);
        let mut listed = FxHashSet::default();
        for set in sets.iter().filter(|set| !set.is_hidden && listed.insert(&set.name)) {
            let name = set.name.as_str();
            if all.iter().any(|known| known.span == set.span) {
                continue;
            }
            let perhaps = (0..jobs.len()).filter(|job| of_jobs_perhaps[*job].contains(name));
            let (jobs, unknown): (Vec<_>, _) =
                perhaps.partition(|job| of_jobs[*job].contains(name));
            let standing = if !jobs.is_empty() || unasked.contains(name) {
                Standing::Selected
            } else if outside.contains(name) {
                Standing::OutsideCi
            } else if possible.contains(name) {
                Standing::Unknown
            } else {
                Standing::Unused
            };
            all.push(SetCoverage {
                flag,
                name: name.to_owned(),
                span: set.span,
                jobs,
                unknown,
                standing,
            });
        }
    }
    all
}

/// The names of some sets, and of all that these include.
fn reached(sets: &[NamedSet], is_start: impl Fn(&NamedSet) -> bool) -> FxHashSet<&str> {
    let mut waiting: Vec<_> = sets.iter().filter(|it| is_start(it)).map(|it| &*it.name).collect();
    let mut reached = FxHashSet::default();
    while let Some(name) = waiting.pop() {
        if reached.insert(name) {
            let named = sets.iter().filter(|set| set.name == name);
            waiting.extend(named.flat_map(|set| &set.includes).map(String::as_str));
        }
    }
    reached
}

fn selections(Resolved { invocation, resolution, .. }: &Resolved) -> Vec<Selection> {
    let Some(flag) = invocation.tool.config_option else { return Vec::new() };
    let states = resolution.options.values();
    let states = states.filter(|state| state.spec.spellings.iter().any(|it| it == flag));
    let given = states.flat_map(|state| &state.settings).map(|setting| match &setting.meaning {
        Value::Text(name) => name.clone(),
        _ => UNKNOWN.to_string(),
    });
    let is_open = invocation.words.iter().any(|word| word.starts_with(UNKNOWN_WORDS));
    given.chain(is_open.then(|| UNKNOWN.to_string())).map(|name| (flag, name)).collect()
}

/// A wholly unknown name is left out: outside CI it stands for whatever the user types.
fn selections_in(project: &Project, files: Vec<String>) -> Vec<Selection> {
    let read = |graph: Graph| {
        let mut all = Vec::new();
        for job in &graph.jobs {
            // Each config and preset is checked as a job that selects it.
            all.extend(job.commands.iter().filter(|it| !job.is_stored(it)).flat_map(selections));
        }
        all.extend(graph.mentions.iter().filter_map(|it| {
            let tool = it.invocation.tool;
            Some((tool.config_option?, it.mention.config(tool)?.to_owned()))
        }));
        all.retain(|(_, name)| !name.trim_matches(MARKERS).is_empty());
        all
    };
    let target = Target::Files { named: Vec::new(), walked: files };
    graph::fold(project, &target, Extent::Chains, read, |mut all: Vec<Selection>, more| {
        all.extend(more);
        all
    })
}
