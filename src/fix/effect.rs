//! What a project's commands come to, whichever way they are written.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashSet;

use crate::analysis::{self, Target};
use crate::model::{OptionState, Repeat, Resolved, Setting, Value, Word};
use crate::project::Project;
use crate::source::{Span, UNKNOWN, UNKNOWN_WORDS};

/// A digest for each job.
#[derive(PartialEq, Eq)]
pub struct Effect(FxHashSet<u64>);

impl Effect {
    pub fn of(project: &Project, target: &Target) -> Self {
        let (jobs, _) = analysis::explain(project, target);
        let digests = jobs.iter().filter(|job| !job.commands.is_empty()).map(|job| {
            let mut hasher = DefaultHasher::new();
            job.commands.iter().for_each(|command| hash_command(command, &mut hasher));
            hasher.finish()
        });
        Self(digests.collect())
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
        let later = written_places(&words[position + 1..]);
        let is_later = |setting: &&Setting| {
            let flag = setting.flag.span();
            flag.is_some_and(|flag| later.iter().any(|word| overlap(*word, flag)))
        };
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

fn written_places(words: &[Word]) -> Vec<Span> {
    words.iter().flat_map(|word| word.pieces()).map(|(_, origin)| origin.span).collect()
}

fn overlap(left: Span, right: Span) -> bool {
    left.file == right.file && left.start < right.end && right.start < left.end
}
