//! CMake's and ctest's own flags: their values, their versions and their settings.

use std::sync::Arc;

use super::{Argument, Item, Operand, arguments, check_unrecognised};
use crate::model::{
    BadValue, Context, Fact, Fault, Layer, Medium, Mismatch, Pin, Related, Resolution, Setting,
    Slip, Value, Version, WrongValue,
};
use crate::schema::cmake::{COMMANDS, Mode, Release, Takes};
use crate::source::{path, pattern};
use crate::tools::cmake::CMAKE;
use crate::tools::cmake::faults::{deprecated, too_old};
use crate::tools::cmake::options;

pub fn check_flags(mode: Mode, items: &[Item], context: &Context) -> Vec<Fact> {
    let is_source = |item: &Item| match item {
        Item::Flag(argument) => argument.name == "-S",
        Item::Positional(_) | Item::Unknown(_) => true,
        Item::Unrecognised(_) => false,
    };
    // A page has its reader give a flag alone, so that CMake lists the values.
    let is_question = context.medium == Medium::Docs
        && mode == Mode::Configure
        && (items.len() == 1
            || matches!(items, [Item::Positional(_), Item::Flag(it)] if it.name != "-D"));
    let last_source = items.iter().rposition(is_source);
    let check = |(position, item): (usize, &Item)| {
        let Item::Flag(argument) = item else { return None };
        // What an old configure does not know it takes for the source folder, until another comes.
        let stops = refuses_unknown_flags(mode, context)
            || mode == Mode::Configure && last_source < Some(position);
        let pin = context.versions.of(CMAKE);
        if let (Mode::Configure, "-W", Some(category)) = (mode, argument.name, argument.value()) {
            let mut joined = argument.word.slice(0..argument.name.len());
            joined.push(&category.text());
            return check_unrecognised(mode, &joined, None, context)
                .filter(|_| category.known().is_some());
        }
        pin.and_then(|pin| {
            version(argument, pin, stops).or_else(|| form(mode, argument, pin, stops))
        })
        .or_else(|| missing_value(argument, items.get(position + 1)).filter(|_| !is_question))
        .or_else(|| value(mode, argument, pin))
    };
    items.iter().enumerate().filter_map(check).collect()
}

/// Older releases go on past a flag that they do not know.
pub fn refuses_unknown_flags(mode: Mode, context: &Context) -> bool {
    let since = match mode {
        Mode::Configure => [3, 20],
        Mode::Test => [3, 30],
        Mode::Build | Mode::Install | Mode::Workflow => return true,
    };
    let pin = context.versions.of(CMAKE);
    pin.is_none_or(|pin| !Release(Version(since.into())).is_after(&pin.version))
}

/// Lists the settings of the flags that do not go to the cache.
pub fn record_flags(mode: Mode, items: &[Item], resolution: &mut Resolution) {
    let is_own = |argument: &&Argument| {
        argument.option.variable.is_none() && !(mode == Mode::Configure && argument.name == "-D")
    };
    for argument in arguments(items).filter(is_own) {
        let spec = Arc::new(options::of_tool_flag(mode, argument.option));
        if !argument.option.accumulates {
            let state = resolution.set(&spec, setting(argument, argument.value(), None));
            state.value = state.settings.last().map_or(Value::Unknown, |last| last.meaning.clone());
            continue;
        }
        for value in &argument.values {
            // The order of `-C` and `-U` among the definitions matters, so they may well repeat.
            let key = value.known().filter(|_| mode != Mode::Configure).map(str::to_owned);
            let state = resolution.set(&spec, setting(argument, Some(*value), key));
            match (&mut state.value, value.known()) {
                (Value::List(entries), Some(entry)) => entries.push(entry.to_owned()),
                (all, Some(entry)) if state.settings.len() == 1 => {
                    *all = Value::List(vec![entry.to_owned()]);
                }
                (all, _) => *all = Value::Unknown,
            }
        }
    }
}

fn setting(argument: &Argument, value: Option<Operand>, key: Option<String>) -> Setting {
    let meaning = match value {
        None => Value::Bool(true),
        Some(value) => value.known().map_or(Value::Unknown, |known| Value::Text(known.to_owned())),
    };
    let extent = argument.extent().filter(|_| argument.values.len() < 2);
    Setting { flag: argument.flag_with(value), key, meaning, layer: Layer::command_line(), extent }
}

fn version(argument: &Argument, pin: &Pin, stops: bool) -> Option<Fact> {
    let Argument { option, name, .. } = argument;
    let fault = if let Some(since) =
        option.since.as_ref().filter(|since| since.is_after(&pin.version))
    {
        // These existed, undocumented or under another name, long before.
        if ["--loglevel", "-S"].contains(name) {
            return None;
        }
        let fault =
            Fault::in_flag(too_old(pin, since), &argument.flag()).with(Related::Pin, pin.span);
        if stops { fault } else { fault.tolerated().so("CMake ignores it") }
    } else {
        let since = option.deprecated.as_ref().filter(|since| since.is_reached_by(&pin.version))?;
        let written = argument.word.slice(0..name.len()).exact_span();
        deprecated(&argument.flag(), since, pin).meant(option.replacement.as_ref(), written)
    };
    Some(fault.into())
}

/// A way to give the value that came with a later release than the flag.
fn form(mode: Mode, argument: &Argument, pin: &Pin, stops: bool) -> Option<Fact> {
    let Argument { option, name, values, .. } = argument;
    let is_joined = argument.word[name.len()..].starts_with('=');
    let is_old_ctest =
        mode == Mode::Test && pin.version.major() < 4 && option.takes != Takes::Joined;
    let has_several = values.iter().filter(|value| value.known().is_some()).count() > 1;
    let (form, help) = match option.name() {
        _ if has_several && option.many_since.as_ref()?.is_after(&pin.version) => {
            ("several values", "run the command once for each")
        }
        _ if !is_old_ctest || values.is_empty() => return None,
        "--no-tests" if !is_joined => ("its value in a word of its own", "join the two with `=`"),
        "--no-tests" | "--preset" | "--dashboard" => return None,
        _ if is_joined => ("its value after `=`", "put a space in place of the `=`"),
        _ => return None,
    };
    let fault =
        Fault::in_flag(Mismatch::Lacking(format!("CMake {}", pin.version)), &argument.flag());
    let fault = fault
        .because(format!("that release does not take it with {form}"))
        .remedy(help)
        .with(Related::Pin, pin.span);
    Some(if stops { fault } else { fault.tolerated() }.into())
}

fn missing_value(argument: &Argument, next: Option<&Item>) -> Option<Fact> {
    if !matches!(argument.option.takes, Takes::One | Takes::Many) {
        return None;
    }
    let needs_text = ["--toolchain", "--install-prefix", "--target", "-G"];
    let is_missing = argument.value().is_none_or(|value| {
        value.as_str().is_empty() && needs_text.contains(&argument.option.name())
    });
    // A bare `-H` asks for help.
    if !is_missing || argument.name == "-H" {
        return None;
    }
    let flag = argument.flag();
    let fault = match argument.name {
        "-D" => {
            let fault = Fault::in_flag(Slip::Unassigned, &flag);
            let reason = match next {
                Some(Item::Flag(next)) => next.word.split('=').next(),
                _ => None,
            };
            let reason = reason.map(|next| format!("`{next}` comes straight after it"));
            Fault { reason, ..fault }.remedy("write `-DNAME=VALUE`, or remove it")
        }
        _ => Fault::in_flag(BadValue::Missing(1), &flag),
    };
    Some(fault.into())
}

fn value(mode: Mode, argument: &Argument, pin: Option<&Pin>) -> Option<Fact> {
    let operand = argument.value()?;
    let choices = &argument.option.choices;
    let expected = match (mode, argument.option.name()) {
        (_, "-D") => return None,
        (_, "--parallel") => jobs(mode, operand.known()?)?,
        (_, "--install-prefix") if !path::is_absolute(operand.known()?) => "an absolute path",
        (Mode::Test, "--repeat") if !is_repetition(operand.known()?) => {
            "`until-fail:N`, `until-pass:N` or `after-timeout:N`"
        }
        (Mode::Test, "--repeat-until-fail") if operand.known()?.parse::<i64>().is_err() => {
            "an integer"
        }
        (Mode::Test, "--dashboard") if !is_dashboard_step(operand.known()?) => {
            "`NAME=value`, or a dashboard step such as `ExperimentalTest`"
        }
        _ => {
            let value = operand.known()?;
            let fits = |choice: &String| {
                choice == value || !argument.option.exact_case && choice.eq_ignore_ascii_case(value)
            };
            if choices.is_empty() || choices.iter().any(fits) {
                return None;
            }
            ""
        }
    };
    let wrong = WrongValue::new(&argument.flag(), operand.text(), expected);
    let severity = COMMANDS.severity_of_unlisted(pin);
    Some(Fact::WrongValue(WrongValue { choices: choices.clone(), severity, ..wrong }))
}

/// What the number of jobs should have been.
fn jobs(mode: Mode, value: &str) -> Option<&'static str> {
    match value.trim().parse::<u32>() {
        Err(_) if value.is_empty() => None,
        Ok(0) | Err(_) if mode != Mode::Test => Some("a positive integer"),
        Err(_) => Some("an integer"),
        Ok(_) => None,
    }
}

fn is_repetition(value: &str) -> bool {
    value.split_once(':').is_some_and(|(mode, count)| {
        ["until-fail", "until-pass", "after-timeout"].contains(&mode)
            && count.parse::<u32>().is_ok()
    })
}

fn is_dashboard_step(value: &str) -> bool {
    let step = pattern!(
        "^(?:MemoryCheck|(?:Continuous|Experimental|Nightly)\
        (?:Start|Update|Configure|Build|Test|Coverage|MemCheck|MemoryCheck|Submit)?)$"
    );
    value.contains('=') || step.is_match(value)
}
