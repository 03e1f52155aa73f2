//! What a project's commands come to, whichever way they are written.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashSet;

use crate::graph::{self, Extent, ResolvedJob, Target};
use crate::model::{Invocation, Medium, OptionState, Repeat, Resolved, Setting, Value};
use crate::project::Project;
use crate::source::{UNKNOWN, UNKNOWN_WORDS};

/// The jobs of some files, with the commands that are written there. A driver's own commands
/// follow from its options, and are left out to save time.
pub fn written_jobs(project: &Project, paths: &[String]) -> Vec<ResolvedJob> {
    let target = Target::Files { named: Vec::new(), walked: paths.to_vec() };
    graph::build(project, &target, Extent::Written).jobs
}

/// The tree path and the offset at which a command starts.
pub type Start = (String, u32);

/// `None` for a preset or a section of an rc file, which is told by its name.
pub fn start_of(project: &Project, command: &Resolved) -> Option<Start> {
    let Invocation { span, context, .. } = &*command.invocation;
    let is_written = context.medium != Medium::Stored;
    is_written.then(|| (project.sources.get(span.file).path.clone(), span.start))
}

pub struct Effect {
    /// A digest for each job.
    jobs: FxHashSet<u64>,
    /// The digests that each written command has in any job.
    commands: BTreeMap<Start, BTreeSet<u64>>,
}

impl Effect {
    pub fn of(project: &Project, jobs: &[ResolvedJob]) -> Self {
        // Two commands must not pass for each other. Edits move them, but keep their order.
        let all = jobs.iter().flat_map(|job| &job.commands);
        let starts: BTreeSet<_> = all.filter_map(|it| start_of(project, it)).collect();
        let starts: Vec<_> = starts.into_iter().collect();
        let mut commands: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        let digests = jobs.iter().filter(|job| !job.commands.is_empty()).map(|job| {
            let mut hasher = DefaultHasher::new();
            for command in &job.commands {
                let mut own = DefaultHasher::new();
                hash_command(command, &mut own);
                own.finish().hash(&mut hasher);
                match start_of(project, command) {
                    Some(start) => {
                        starts.binary_search(&start).hash(&mut hasher);
                        commands.entry(start).or_default().insert(own.finish());
                    }
                    None => job.job.name.hash(&mut hasher),
                }
            }
            hasher.finish()
        });
        Self { jobs: digests.collect(), commands }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.jobs == other.jobs
    }

    /// The commands that come to something else in `later`. None if it has more or fewer.
    pub fn changed_in(&self, later: &Self) -> FxHashSet<&Start> {
        let pairs = self.commands.iter().zip(later.commands.values());
        let pairs = pairs.filter(|_| self.commands.len() == later.commands.len());
        pairs.filter(|((_, own), other)| own != other).map(|((start, _), _)| start).collect()
    }
}

fn hash_command(command: &Resolved, hasher: &mut DefaultHasher) {
    let (words, options) = (&command.invocation.words, &command.resolution.options);
    command.invocation.tool.hash(hasher);
    words.iter().filter(|word| word.is_empty()).count().hash(hasher);
    for (name, state) in options.iter().collect::<BTreeMap<_, _>>() {
        name.hash(hasher);
        hash_value(state, hasher);
    }
    // An unknown word may set any option, so it matters which ones are set again after it.
    let unknown = words.iter().enumerate();
    for (position, _) in unknown.filter(|(_, word)| word.starts_with([UNKNOWN, UNKNOWN_WORDS])) {
        let later = &words[position + 1..];
        let is_later = |setting: &&Setting| later.iter().any(|word| setting.is_written_in(word));
        let set_again = options.iter().flat_map(|(name, state)| {
            state.settings.iter().filter(is_later).map(move |setting| (name, &setting.key))
        });
        set_again.collect::<BTreeSet<_>>().hash(hasher);
    }
}

fn hash_value(state: &OptionState, hasher: &mut DefaultHasher) {
    let is_keyed =
        !state.settings.is_empty() && state.settings.iter().all(|setting| setting.key.is_some());
    match (&state.value, state.spec.repeat) {
        (_, Repeat::LastPerKey) if is_keyed => {
            let entries = state.settings.iter().map(|setting| (&setting.key, &setting.meaning));
            entries.collect::<BTreeMap<_, _>>().hash(hasher);
        }
        // Of equal entries the last one counts, since it may undo an entry between them.
        (Value::List(entries), _) if state.settings.iter().any(|each| each.key.is_some()) => {
            let mut seen = FxHashSet::default();
            entries
                .iter()
                .rev()
                .filter(|entry| seen.insert(*entry))
                .for_each(|entry| entry.hash(hasher));
        }
        (Value::Unknown, _) => state.settings.last().map(|last| &last.flag.value).hash(hasher),
        (value, _) => value.hash(hasher),
    }
}
