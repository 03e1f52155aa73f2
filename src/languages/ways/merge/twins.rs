//! Unites the ways that differ in nothing that matters.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::features::hash;
use crate::languages::ways::assumptions::Assumption;
use crate::languages::ways::{Flow, Way};
use crate::model::Step;
use crate::source::{Text, has_unknown};

/// `differing` are the variables that not all the ways share.
pub fn unite_equal(ways: Vec<Way>, differing: &FxHashSet<Rc<str>>) -> Vec<Way> {
    ways.iter().take(1).for_each(|way| differing.iter().for_each(|name| way.note_read(name)));
    // Most pairs differ in a known value, which the hashes of those values tell quickly.
    let values = |way: &Way| -> Vec<Option<u64>> {
        let known = |name: &Rc<str>| {
            Some(&way.process.variables.get(name)?.elements[..]).filter(|it| !is_unknown(it))
        };
        let texts = |all: &[Text]| all.iter().fold(0, |sum, text| hash((sum, text.as_str())));
        differing.iter().map(|name| known(name).map(texts)).collect()
    };
    let mut united: Vec<(Way, Vec<Option<u64>>)> = Vec::with_capacity(ways.len());
    for way in ways {
        let own = if way.flow == Flow::Failed { Vec::new() } else { values(&way) };
        let covers = |kept: &[Option<u64>]| {
            kept.iter().zip(&own).all(|(kept, own)| own.is_none() || kept == own)
        };
        let twin = (united.iter_mut())
            .filter(|(kept, values)| covers(values) && same_state(kept, &way))
            .find_map(|(kept, _)| Some((loose_variables(kept, &way)?, kept)));
        match twin {
            Some((loose, twin)) => absorb(twin, &way, &loose),
            None => united.push((way, own)),
        }
    }
    united.into_iter().map(|(way, _)| way).collect()
}

fn is_unknown(elements: &[Text]) -> bool {
    matches!(elements, [only] if has_unknown(only) && only.chars().count() == 1)
}

/// A variable in which two ways differ, although one way can stand for both.
enum Loose {
    /// The other way does not know its value, so the plainer way's is a default.
    Default(Rc<str>),
    /// It reaches no build command. It becomes unknown, which is safe even if it does.
    Idle(Rc<str>),
}

/// `None` if the ways differ in a variable that matters.
fn loose_variables(plain: &Way, other: &Way) -> Option<Vec<Loose>> {
    if plain.flow == Flow::Failed {
        return Some(Vec::new());
    }
    let mut loose = Vec::new();
    for (name, ours, theirs) in plain.process.variables.differences(&other.process.variables) {
        match (ours, theirs) {
            (None, _) => plain.is_idle(name).then_some(())?,
            (Some(ours), Some(theirs))
                if theirs.elements != ours.elements
                    && (!is_unknown(&theirs.elements) || ours.elements.is_empty()) =>
            {
                loose.push(plain.is_idle(name).then(|| Loose::Idle(name.clone()))?);
            }
            _ => loose.push(Loose::Default(name.clone())),
        }
    }
    Some(loose)
}

/// Makes `plain` stand for both ways. It assumes only what both did.
fn absorb(plain: &mut Way, other: &Way, loose: &[Loose]) {
    if other.steps().next() == Some(&Step::Opaque) {
        plain.push(Step::Opaque);
    }
    if other.context.removed.len() > plain.context.removed.len() {
        plain.context.removed = other.context.removed.clone();
    }
    let (ours, theirs) = (plain.assumed_features(), other.assumed_features());
    let agrees =
        |way: &Way, it: &Assumption| way.decides(&it.subject, &it.claim) == Some(it.outcome);
    let mut more = other.choices.assumptions.clone();
    more.retain(|it| !ours.contains(&it.feature) && agrees(plain, it));
    plain.choices.assumptions.retain(|it| theirs.contains(&it.feature) || agrees(other, it));
    for variable in loose {
        match variable {
            Loose::Default(name) => plain.change(name, |variable| variable.is_default = true),
            Loose::Idle(name) => plain.forget(name),
        }
    }
    if plain.choices.arms != other.choices.arms {
        Rc::make_mut(&mut plain.choices.arms).retain(|arm| other.choices.arms.contains(arm));
    }
    for assumption in more {
        if plain.decides(&assumption.subject, &assumption.claim).is_none() {
            plain.choices.assumptions.push(assumption);
        }
    }
}

fn same_state(left: &Way, right: &Way) -> bool {
    (left.flow, left.status) == (right.flow, right.status)
        && left.fingerprint() == right.fingerprint()
        && left.streams.output == right.streams.output
        && left.process.functions == right.process.functions
        && left.process.arguments == right.process.arguments
        && left.process.directory_stack == right.process.directory_stack
        && left.context.directories == right.context.directories
        && left.context.os == right.context.os
        && left.context.versions == right.context.versions
        && left.context.mounts == right.context.mounts
        && left.context.written == right.context.written
}
