//! Turns what the evaluation of the project met into facts about flags.

use super::builtins::{is_builtin, is_module_input};
use crate::model::{Fact, Forced, Guard, LayerKind, Medium, Rule, Severity};
use crate::source::{Flag, Stance, printable};
use crate::tools::cmake::command_line::Definition;
use crate::tools::cmake::configure::{Cache, Learnt, Setup};
use crate::tools::cmake::faults::{at_flag, fault, spelt};
use crate::tools::cmake::language::{self, Cause, GuardKind, Override, OverrideKind};

pub fn check(setup: &Setup, learnt: &Learnt) -> Vec<Fact> {
    let outcome = &learnt.outcome;
    let guards = outcome.guards.iter().filter_map(|guard| of_guard(setup, guard));
    let overrides = outcome.overrides.iter().filter_map(|forced| of_override(setup, forced));
    let unread =
        outcome.unread.iter().filter_map(|entry| never_reached(setup.cache.at(*entry)?, learnt));
    let disabled = setup.cache.fresh().filter_map(|it| disabled_package(it, &setup.cache, learnt));
    guards.chain(overrides).chain(unread).chain(disabled).collect()
}

/// The flags behind the options on which something depends.
pub fn flags_of(cache: &Cache, causes: &[Cause]) -> Vec<Flag> {
    let flag = |cause: &Cause| {
        let given = cause.entry.and_then(|entry| cache.at(entry)).map(|it| it.flag.clone());
        // What is on by default has to be turned off.
        let value =
            if cause.default.as_deref().is_some_and(language::is_true) { "=OFF" } else { "" };
        let mut flag = given.unwrap_or_else(|| Flag::absent(format!("-D{}{value}", cause.name)));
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

fn of_guard(setup: &Setup, guard: &language::Guard) -> Option<Fact> {
    let causes = || guard.causes.iter().chain(&guard.enclosing);
    let given = || causes().filter_map(|cause| setup.cache.at(cause.entry?));
    // Where the project is a guess, or a document shows one flag of many, absence proves nothing.
    let is_excerpt =
        setup.is_adopted || setup.context.medium == Medium::Docs && given().next().is_none();
    let rests_on_absence = guard.causes.iter().any(|cause| cause.entry.is_none());
    if causes().next().is_none()
        || is_excerpt && rests_on_absence
        || given().any(|it| it.is_malformed)
    {
        return None;
    }
    let mut flags = flags_of(&setup.cache, &guard.causes);
    // A lone flag that is given as nothing has a wrong value, and is not a switch that is off.
    if let [only] = &mut flags[..]
        && only.value.as_deref() == Some("")
        && guard.enclosing.is_empty()
    {
        only.stance = Stance::Value;
    }
    let found = Guard {
        flags,
        enclosing: flags_of(&setup.cache, &guard.enclosing),
        message: printable(&guard.message),
        span: guard.span,
    };
    Some(match guard.kind {
        GuardKind::Fatal | GuardKind::Error => Fact::Refusal(found),
        GuardKind::Deprecation if !found.message.to_lowercase().contains("deprecat") => {
            Fact::Warning(Guard { message: format!("deprecated: {}", found.message), ..found })
        }
        GuardKind::Warning | GuardKind::Deprecation | GuardKind::Status => Fact::Warning(found),
    })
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
        OverrideKind::Forced => format!("the project forces it to {value}"),
        OverrideKind::Shadowed => format!("the project sets it to {value}"),
        OverrideKind::Dependent => format!("it is a dependent option, and falls back to {value}"),
    };
    let because = flags_of(&setup.cache, &forced.because);
    Some(Fact::Forced(Forced {
        flag: definition.flag.clone(),
        reason,
        because,
        span: Some(forced.span),
    }))
}

/// An option in a branch that is not taken is a real input, so this is only worth a note.
fn never_reached(definition: &Definition, learnt: &Learnt) -> Option<Fact> {
    let flag = &definition.flag;
    if flag.stance != Stance::On
        || !flag.is_users()
        || definition.layer.kind != LayerKind::CommandLine
    {
        return None;
    }
    let name = definition.name.as_str();
    let declared = learnt
        .inventory
        .declarations
        .get(name)
        .filter(|_| !is_builtin(name) && !is_module_input(name))?;
    let message = format!("`{}` is never read with these flags", spelt(flag));
    let finding = at_flag(Rule::IneffectiveOption, Severity::Note, flag, message)?
        .related(declared.span, "this is not reached")
        .help("remove it, or turn on the part of the project that reads it");
    Some(fault(finding, flag))
}

fn disabled_package(definition: &Definition, cache: &Cache, learnt: &Learnt) -> Option<Fact> {
    let package = definition.name.strip_prefix("CMAKE_DISABLE_FIND_PACKAGE_")?;
    let flag = Some(&definition.flag).filter(|flag| flag.stance == Stance::On)?;
    let by_flag = cache.get(&format!("CMAKE_REQUIRE_FIND_PACKAGE_{package}")).map(|it| &it.flag);
    let (requirer, span) = match by_flag.filter(|other| other.stance == Stance::On) {
        Some(other) => (format!("`{}`", other.name), other.span()),
        None => {
            let required = &learnt.outcome.required_packages;
            ("the project".to_owned(), Some(required.iter().find(|(name, _)| name == package)?.1))
        }
    };
    let message = format!("`{}` disables a package that {requirer} requires", flag.name);
    let finding = at_flag(Rule::ConflictingOptions, Severity::Error, flag, message)?;
    Some(fault(finding.related(span, "required here").help("remove it"), flag))
}
