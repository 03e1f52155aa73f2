//! Pairs up the settings of one option that clash, and tells a fault from deliberate layering.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Subject, blame, duplicate_option, overridden_option};
use crate::model::{Finding, LayerKind, OptionState, Repeat, Setting, Value, is_narrower};
use crate::source::{Author, Flag, UNKNOWN, UNKNOWN_WORDS};

pub fn check(subject: Subject) -> Vec<Finding> {
    let repeated = subject.resolution.options.values().filter(|state| state.settings.len() > 1);
    repeated
        .flat_map(|state| {
            rivals(state).into_iter().flat_map(move |settings| {
                (0..settings.len())
                    .filter_map(move |index| check_setting(subject, state, &settings[index..]))
            })
        })
        .collect()
}

/// The groups of settings that compete with each other, each with its winner last.
fn rivals(state: &OptionState) -> Vec<Vec<&Setting>> {
    let is_keyed = matches!(state.spec.repeat, Repeat::Accumulates | Repeat::LastPerKey);
    let mut by_key: IndexMap<_, Vec<_>, FxBuildHasher> = IndexMap::default();
    for setting in &state.settings {
        let can_clash = matches!(setting.layer.kind, LayerKind::CommandLine | LayerKind::Stored);
        if can_clash && (!is_keyed || setting.key.is_some()) {
            by_key.entry(&setting.key).or_default().push(setting);
        }
    }
    let mut groups: Vec<_> = by_key.into_values().filter(|group| group.len() > 1).collect();
    if state.spec.repeat == Repeat::FirstWins {
        groups.iter_mut().for_each(|group| group.reverse());
    }
    groups
}

/// Judges the first of `settings` against those that beat it.
fn check_setting(subject: Subject, state: &OptionState, settings: &[&Setting]) -> Option<Finding> {
    let (loser, later) = settings.split_first()?;
    let replaces = state.spec.repeat != Repeat::Accumulates;
    let Some(position) = later.iter().position(|setting| setting.layer == loser.layer) else {
        let winner = later.last()?;
        let is_typed = loser.layer.kind == LayerKind::CommandLine && loser.flag.is_users();
        let is_undone =
            replaces && is_typed && winner.layer.kind == LayerKind::Stored && differ(loser, winner);
        return is_undone.then(|| overridden_option::finding(loser, &loser.flag, winner))?;
    };
    let winner = later[position];
    if loser.flag.causes().is_some() || winner.flag.causes().is_some() {
        return check_composed(subject, loser, later.last()?).filter(|_| replaces);
    }
    if loser.meaning == winner.meaning && loser.meaning.is_known() {
        // A repeat that restores what something between the two changed has a purpose.
        let restores = later[..position].iter().any(|between| between.meaning != loser.meaning);
        if restores || meet_by_chance(&loser.flag, &winner.flag) {
            return None;
        }
        return match state.spec.repeat {
            Repeat::FirstWins => duplicate_option::finding(subject, winner, loser),
            _ => duplicate_option::finding(subject, loser, winner),
        };
    }
    let is_fault = replaces
        && loser.flag.is_users()
        && !blame::is_layering(&loser.flag, &winner.flag)
        && !has_chosen_name(subject, loser, winner);
    is_fault.then(|| overridden_option::finding(loser, &loser.flag, winner))?
}

/// `-DUSE_A=OFF -DUSE_B=OFF -DUSE_${{ matrix.kind }}=ON` turns on one of several.
fn has_chosen_name(subject: Subject, loser: &Setting, winner: &Setting) -> bool {
    let word = subject.written.words.iter().find(|word| winner.is_written_in(word));
    word.zip(loser.flag.origin.as_ref()).is_some_and(|(word, loser)| {
        let name = word.slice(0..word.find('=').unwrap_or(word.len()));
        name.pieces().any(|(_, origin)| is_narrower(&origin, loser))
    })
}

/// A driver's word clashes only with a word of the user's, and only if their values differ.
fn check_composed(subject: Subject, loser: &Setting, winner: &Setting) -> Option<Finding> {
    if !differ(loser, winner) {
        return None;
    }
    match (&loser.flag.origin.as_ref()?.author, &winner.flag.origin.as_ref()?.author) {
        (Author::User, Author::Driver(_)) => overridden_option::finding(loser, &loser.flag, winner),
        (Author::Driver(_), Author::User) => {
            let cause = blame::wholly_undone(subject.resolution, &loser.flag, |word| {
                is_replaced(subject, word)
            })?;
            (!blame::is_layering(&cause, &winner.flag))
                .then(|| overridden_option::finding(loser, &cause, winner))?
        }
        _ => None,
    }
}

fn is_replaced(subject: Subject, word: &Flag) -> bool {
    subject.resolution.options.values().any(|state| {
        let mut from_word = state.settings.iter().skip_while(|setting| setting.flag != *word);
        from_word
            .next()
            .is_some_and(|own| from_word.any(|later| later.flag.is_users() && differ(own, later)))
    })
}

fn differ(one: &Setting, other: &Setting) -> bool {
    match (&one.meaning, &other.meaning) {
        (one, _) if !one.is_known() => false,
        // A value that begins otherwise differs, whatever its unknown rest may be.
        (Value::Text(text), Value::Text(partly_known))
            if let Some((start, _)) = partly_known.split_once([UNKNOWN, UNKNOWN_WORDS]) =>
        {
            !text.starts_with(start) && !partly_known.contains(text)
        }
        (one, other) => other.is_known() && one != other,
    }
}

/// Whether two equal settings are alike in only some jobs, so that each has a purpose.
fn meet_by_chance(loser: &Flag, winner: &Flag) -> bool {
    let is_winner_narrower = blame::is_layering(loser, winner);
    let are_independent = is_winner_narrower
        && blame::is_layering(winner, loser)
        && blame::is_one_of_several(loser)
        && blame::is_one_of_several(winner);
    are_independent || value_varies(winner) || value_varies(loser) && !is_winner_narrower
}

/// The name is always there, but its value is one of several: equal values are a coincidence.
fn value_varies(flag: &Flag) -> bool {
    blame::is_known_narrower(&flag.value_origin, &flag.origin)
}
