//! Turns what the evaluation of the project met into facts about flags.

use std::sync::Arc;

use super::compilers::{APPEND, holds_flags};
use crate::languages::cmake::{self, Cause, GuardKind, Inventory, Override, OverrideKind, Request};
use crate::model::{
    Fact, Fault, Flaw, Forced, Guard, LayerKind, Medium, Related, Severity, WrongValue, remark,
};
use crate::project::Project;
use crate::source::{Flag, Stance, printable};
use crate::tools::cmake::command_line::{Definition, stance_of};
use crate::tools::cmake::configure::{Cache, Learnt, Setup};

pub fn check(project: &Project, setup: &Setup, learnt: &Learnt) -> Vec<Fact> {
    let outcome = &learnt.outcome;
    let guards = outcome.guards.iter().filter_map(|guard| {
        of_guard(setup, &learnt.inventory, guard)
            .filter(|_| !refuses_own_default(project, setup, learnt, guard))
    });
    let overrides = outcome.overrides.iter().filter_map(|forced| of_override(setup, forced));
    let disabled = setup.cache.fresh().filter_map(|it| disabled_package(it, &setup.cache, learnt));
    let mut facts: Vec<_> = guards.chain(overrides).chain(disabled).collect();
    let described = setup.cache.fresh().filter_map(|it| deprecated_by_help(it, learnt, &facts));
    facts.extend(described.collect::<Vec<_>>());
    facts
}

/// Turning a deprecated feature off is right, and a message of the project's says more than its help.
fn deprecated_by_help(definition: &Definition, learnt: &Learnt, said: &[Fact]) -> Option<Fact> {
    let Definition { name, flag, .. } = definition;
    let declared = learnt.inventory.declarations.get(name.as_str())?;
    let is_said = |fact: &Fact| match fact {
        Fact::Warning(guard) | Fact::Refusal(guard) => guard.flags.contains(flag),
        _ => false,
    };
    let is_deprecated = flag.stance != Stance::Off
        && remark::help_deprecates(&declared.help, !declared.choices.is_empty())
        && !said.iter().any(is_said);
    is_deprecated.then(|| {
        Fact::Warning(Guard::deprecation(flag.clone(), printable(&declared.help), declared.span))
    })
}

/// A variable that is not given. For a switch, it has the value that would turn it over.
pub fn absent(name: &str, is_on: Option<bool>) -> Flag {
    let value = is_on.map(|is_on| if is_on { "OFF" } else { "ON" }.to_owned());
    Flag { value, ..Flag::absent(format!("-D{name}")) }
}

/// The flags behind the options on which something depends.
pub fn flags_of(cache: &Cache, causes: &[Cause]) -> Vec<Flag> {
    let flag = |cause: &Cause| {
        let given = cause.entry.and_then(|entry| cache.at(entry)).map(|it| it.flag.clone());
        let is_on = cause
            .default
            .as_deref()
            .filter(|it| !it.is_empty())
            .map(stance_of)
            .filter(|it| *it != Stance::Value)
            .map(|it| it == Stance::On);
        let mut flag = given.unwrap_or_else(|| absent(&cause.name, is_on));
        flag.through.extend(cause.through.as_deref().map(str::to_owned));
        flag
    };
    // The command at hand is blamed before an earlier configure of its folder.
    let is_inherited = |cause: &&Cause| {
        cause
            .entry
            .and_then(|entry| cache.at(entry))
            .is_some_and(|it| it.layer.kind == LayerKind::Inherited)
    };
    let (inherited, own): (Vec<_>, Vec<_>) = causes.iter().partition(is_inherited);
    own.into_iter().chain(inherited).map(flag).collect()
}

pub fn blamed(cache: &Cache, guard: &cmake::Guard) -> Guard {
    Guard {
        flags: flags_of(cache, &guard.causes),
        enclosing: flags_of(cache, &guard.enclosing),
        message: printable(&guard.message),
        is_deprecation: guard.kind == GuardKind::Deprecation,
        span: guard.span,
    }
}

fn of_guard(setup: &Setup, inventory: &Inventory, guard: &cmake::Guard) -> Option<Fact> {
    let causes = || guard.causes.iter().chain(&guard.enclosing);
    let given = || causes().filter_map(|cause| setup.cache.at(cause.entry?));
    // Where the project is a guess, or a document or a preset shows some flags of many, absence
    // proves nothing.
    let is_excerpt = setup.is_adopted
        || matches!(setup.context.medium, Medium::Docs | Medium::Stored)
            && given().next().is_none();
    let rests_on_absence = guard.causes.iter().any(|cause| cause.entry.is_none());
    if causes().next().is_none()
        || guard.causes.iter().any(is_lost_result)
        || is_excerpt && rests_on_absence
        || given().any(|it| it.is_malformed)
    {
        return None;
    }
    let mut found = blamed(&setup.cache, guard);
    for definition in given().filter(|it| is_setting(inventory, it)) {
        let same = found.flags.iter_mut().filter(|flag| flag.name == definition.flag.name);
        same.for_each(|flag| flag.stance = Stance::Value);
    }
    Some(match guard.kind {
        GuardKind::Fatal | GuardKind::Error => {
            against_default(guard, &found).unwrap_or(Fact::Refusal(found))
        }
        GuardKind::Warning => unknown_value(given().next(), &found).unwrap_or(Fact::Warning(found)),
        GuardKind::Deprecation | GuardKind::Status => Fact::Warning(found),
    })
}

/// No project refuses the value that it chose as a default. If it seems to, also with no flag at
/// all, the evaluation has missed something that the guard tests.
fn refuses_own_default(
    project: &Project,
    setup: &Setup,
    learnt: &Learnt,
    guard: &cmake::Guard,
) -> bool {
    let is_chosen = |default: &str| !default.is_empty() && stance_of(default) == Stance::Value;
    let rests_on_defaults = |bare: &cmake::Guard| {
        !bare.causes.is_empty()
            && bare.causes.iter().all(|it| it.default.as_deref().is_some_and(is_chosen))
    };
    let bare = || {
        let request = Request { cache: Arc::default(), cache_is_partial: false, ..setup.request() };
        cmake::evaluate(project, &learnt.inventory.subject, &request)
    };
    matches!(guard.kind, GuardKind::Fatal | GuardKind::Error)
        && bare().guards.iter().any(|bare| bare.span == guard.span && rests_on_defaults(bare))
}

/// A project keeps what it has found out under such names, and asks nobody to give them. If one
/// seems unset, the evaluation has more likely missed where it is set.
fn is_lost_result(cause: &Cause) -> bool {
    let is_result = |word: &str| matches!(word, "HAVE" | "FOUND");
    cause.entry.is_none()
        && cause.default.is_none()
        && (cause.name.starts_with('_') || cause.name.split('_').any(is_result))
}

/// Whether a value such as `0` or nothing is a number or a text, and not a switch that is off.
fn is_setting(inventory: &Inventory, definition: &Definition) -> bool {
    let name = definition.name.as_str();
    let is_switch = inventory.uses.get(name).is_some_and(|uses| uses.as_switch);
    inventory.declarations.get(name).is_some_and(|it| it.cache_type != "BOOL") && !is_switch
}

/// The project warns that it does not know the one value on which the warning rests.
fn unknown_value(definition: Option<&Definition>, warning: &Guard) -> Option<Fact> {
    let ([flag], Some(definition)) = (&warning.flags[..], definition) else { return None };
    let (message, value) =
        (warning.message.to_lowercase(), definition.value.known()?.to_lowercase());
    let is_meant = flag.stance == Stance::Value
        && flag.name == definition.flag.name
        && !value.is_empty()
        && ["unknown", "invalid", "unrecogni"].iter().any(|sign| message.contains(sign))
        && message
            .split(|it: char| it.is_whitespace() || "'\"`:,=()".contains(it))
            .any(|word| word.trim_end_matches('.') == value);
    is_meant.then(|| {
        Fact::WrongValue(WrongValue {
            consequence: Some(format!(
                "the project warns: \"{}\"",
                super::opening_words(&warning.message)
            )),
            declared: Some(warning.span),
            severity: Severity::Warning,
            ..WrongValue::new(flag, definition.value.clone(), "a value that the project knows")
        })
    })
}

/// One switch of the user's against one that is on unless it is turned off.
fn against_default(guard: &cmake::Guard, found: &Guard) -> Option<Fact> {
    let is_on = |cause: &&Cause| {
        cause.entry.is_none() && cause.default.as_deref().is_some_and(cmake::is_true)
    };
    let rival = guard.causes.iter().find(is_on)?;
    let all = found.flags.iter().chain(&found.enclosing);
    let (given, absent): (Vec<_>, Vec<_>) = all.partition(|flag| flag.origin.is_some());
    let ([flag], [_]) = (&given[..], &absent[..]) else { return None };
    let fault = Fault::in_setting(Flaw::Conflict(rival.name.to_string()), flag)
        .because("that is on by default")
        .with(Related::Refusal(found.message.clone()), found.span)
        .remedy(format!("add `-D{}=OFF`, or drop `{}`", rival.name, flag.name));
    (flag.is_users() && flag.stance == Stance::On).then(|| fault.into())
}

fn of_override(setup: &Setup, forced: &Override) -> Option<Fact> {
    let definition = setup.cache.at(forced.entry).filter(|it| it.value.known().is_some())?;
    let mut given = forced.because.iter().filter_map(|cause| setup.cache.at(cause.entry?));
    // A stored default that some of its users make idle is layering.
    let is_layering = definition.layer.kind == LayerKind::Stored
        && (definition.is_shared && !forced.because.is_empty()
            || given.any(|other| other.layer != definition.layer));
    if is_layering
        || definition.layer.kind == LayerKind::Inherited
        || definition.is_malformed
        || setup.is_adopted
    {
        return None;
    }
    let value = if forced.value.is_empty() {
        "nothing".to_owned()
    } else {
        format!("`{}`", printable(&forced.value))
    };
    let reason = match forced.kind {
        OverrideKind::Forced if forced.value.is_empty() => {
            "the project clears it in the cache".to_owned()
        }
        OverrideKind::Forced => format!("the project forces it to {value}"),
        OverrideKind::Shadowed => format!("the project sets it to {value}"),
        OverrideKind::Dependent => format!("it is a dependent option, and falls back to {value}"),
    };
    // A variable that nothing declares is rarely what the user has left out.
    let mut because = forced.because.clone();
    if because.iter().any(|cause| cause.entry.is_some()) {
        because.retain(|cause| cause.entry.is_some() || cause.default.is_some());
    }
    let because = flags_of(&setup.cache, &because);
    Some(Fact::Forced(Forced {
        flag: definition.flag.clone(),
        reason,
        remedy: holds_flags(&definition.name).then_some(APPEND),
        because,
        span: Some(forced.span),
    }))
}

fn disabled_package(definition: &Definition, cache: &Cache, learnt: &Learnt) -> Option<Fact> {
    let package = definition.name.strip_prefix("CMAKE_DISABLE_FIND_PACKAGE_")?;
    let flag = Some(&definition.flag).filter(|flag| flag.stance == Stance::On)?;
    let by_flag = cache.get(&format!("CMAKE_REQUIRE_FIND_PACKAGE_{package}")).map(|it| &it.flag);
    let (requirer, span) = match by_flag.filter(|other| other.stance == Stance::On) {
        Some(other) => (other.name.clone(), other.span()),
        None => {
            let required = &learnt.outcome.required_packages;
            ("find_package".to_owned(), Some(required.iter().find(|(name, _)| name == package)?.1))
        }
    };
    let fault = Fault::in_flag(Flaw::Conflict(requirer), flag).with(Related::Requirement, span);
    Some(fault.because(format!("that requires the package `{package}`")).remedy("remove it").into())
}
