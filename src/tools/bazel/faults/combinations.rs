//! Flags that are fine alone, and not together.

use rustc_hash::FxHashMap;

use super::Judge;
use crate::model::{Fact, Finding, Rule, Severity};
use crate::schema::bazel::Repetition;
use crate::tools::bazel::arguments::Argument;
use crate::tools::bazel::expansion::{Applied, Role};
use crate::tools::bazel::rc::Section;

pub(super) fn check(judge: Judge) -> Vec<Fact> {
    let is_certain = |applied: &&Applied| {
        applied.role == Role::Native && !judge.expansion.frames[applied.frame].is_uncertain
    };
    let natives: Vec<_> = judge.expansion.applied.iter().filter(is_certain).collect();
    let mut facts = disabled_features(judge, &natives);
    facts.extend(natives.iter().filter_map(|applied| feature_off_for_all(judge, applied)));
    let mut last_of = FxHashMap::default();
    last_of.extend(
        natives.iter().filter_map(|applied| Some((applied.argument.native()?.name, *applied))),
    );
    for applied in &natives {
        let Some(flag) = applied.argument.native() else { continue };
        let definition = flag.definition();
        let has_ties = !definition.conflicts.is_empty() || !definition.requires.is_empty();
        if has_ties && last_of.get(flag.name).is_some_and(|last| std::ptr::eq(*last, *applied)) {
            let rivals = definition.conflicts.iter().filter_map(|name| last_of.get(name.as_str()));
            facts.extend(rivals.filter_map(|rival| conflict(applied.argument, rival.argument)));
            facts.extend(applied.argument.implied.iter().filter_map(|required| {
                undone_requirement(
                    applied.argument,
                    required,
                    last_of.get(required.native()?.name)?.argument,
                )
            }));
        }
    }
    facts
}

fn conflict(one: &Argument, other: &Argument) -> Option<Fact> {
    let is_set = |argument: &Argument| {
        argument.value.as_ref().and_then(|it| it.known()).is_some_and(|it| !it.is_empty())
    };
    if !is_set(one) || !is_set(other) {
        return None;
    }
    other.fault(&other.name_text(), |span| {
        let message = format!("`{}` cannot be combined with `{}`", other.name(), one.name());
        Finding::new(Rule::ConflictingOptions, Severity::Error, span, message)
            .related(one.word.span(), "given here")
            .help("drop one of the two")
    })
}

fn undone_requirement(flag: &Argument, required: &Argument, last: &Argument) -> Option<Fact> {
    let is_undone = required.native()?.is_negatable()
        && flag.switch() == Some(true)
        && last.switch()? != required.switch()?;
    if !is_undone {
        return None;
    }
    last.fault(&last.word, |span| {
        let message =
            format!("`{}` undoes `{}`, which `{}` requires", last.word, required.word, flag.name());
        Finding::new(Rule::ConflictingOptions, Severity::Warning, span, message)
            .related(flag.word.span(), "given here")
            .help("drop one of the two")
    })
}

/// This looks like a config over a default, but no config can turn such a feature on.
fn feature_off_for_all(judge: Judge, applied: &Applied) -> Option<Fact> {
    let (on, expansion) = (applied.argument, judge.expansion);
    let flag = on.native().filter(|flag| flag.definition().repeat == Repetition::Features)?;
    let (config, feature) = (judge.section(applied)?.config()?, on.value.as_ref()?.known()?);
    let plain = expansion.scope.sections.iter().filter_map(|it| expansion.files.sections.get(*it));
    let off = plain.flat_map(Section::arguments).find(|off| {
        let disabled = off.value.as_ref().and_then(|value| value.strip_prefix('-'));
        off.is(flag.name) && disabled == Some(feature)
    })?;
    on.fault(&on.word, |span| {
        let name = on.name();
        let message = format!(
            "`{name}={feature}` of the config `{config}` has no effect: `{name}=-{feature}` wins"
        );
        Finding::new(Rule::IneffectiveOption, Severity::Warning, span, message)
            .related(off.word.span(), "disabled here")
            .help("a disabled feature stays so in either order; disable it in a config instead")
    })
}

/// `--features=-f` beats `--features=f` in either order. As layers, a later `-f` is deliberate.
fn disabled_features(judge: Judge, natives: &[&Applied]) -> Vec<Fact> {
    let features = || {
        natives.iter().enumerate().filter_map(|(position, applied)| {
            let flag = applied
                .argument
                .native()
                .filter(|flag| flag.definition().repeat == Repetition::Features)?;
            Some((flag.name, applied.argument.value.as_ref()?.known()?, position, *applied))
        })
    };
    let disabled: FxHashMap<_, _> = features()
        .filter_map(|(flag, feature, position, applied)| {
            Some(((flag, feature.strip_prefix('-')?), (position, applied)))
        })
        .collect();
    let check_one = |(flag, feature, position, on): (&str, &str, usize, &Applied)| {
        let (off_position, off) = disabled.get(&(flag, feature))?;
        let is_typed = judge.section(on).is_none();
        let rule = match (on.frame == off.frame, is_typed) {
            (true, _) => Rule::ConflictingOptions,
            (false, true) if position > *off_position => Rule::IneffectiveOption,
            (false, true) => Rule::OverriddenOption,
            (false, false) => return None,
        };
        on.argument.fault(&on.argument.word, |span| {
            let message = format!(
                "`--{flag}={feature}` has no effect: `--{flag}=-{feature}` wins in either order"
            );
            Finding::new(rule, Severity::Warning, span, message)
                .related(off.argument.word.span(), "disabled here")
                .help("keep the one that you mean")
        })
    };
    features().filter_map(check_one).collect()
}
