//! Values that are wrong, missing or not allowed.

use super::{Judge, places};
use crate::model::{
    BadValue, Fact, Fault, Flaw, Medium, Related, Severity, Slip, UnknownName, WrongValue,
};
use crate::schema::bazel::{Definition, Repetition, ValueType};
use crate::source::{Span, Text, pattern};
use crate::tools::bazel::arguments::{Argument, Kind};
use crate::tools::bazel::expansion::{Applied, Role};
use crate::tools::bazel::release::NativeFlag;
use crate::tools::bazel::starlark::{self, Lookup, SettingType};
use crate::tools::bazel::values::{Rejection, reject};

fn is_for_compiler(flag: &NativeFlag) -> bool {
    ["conlyopt", "copt", "cxxopt", "linkopt", "objccopt"]
        .contains(&flag.name.trim_start_matches("host_"))
}

pub(super) fn native(judge: Judge, applied: &Applied) -> Option<Fact> {
    let (argument, flag) = (applied.argument, applied.argument.native()?);
    let long = format!("--{}", flag.name);
    let invalid = |value| argument.fault(value, &argument.word);
    let fault = match &argument.value {
        _ if argument.is_negated && !flag.is_negatable() => {
            let remedy = flag.needs_value().then(|| format!("give `{long}` a value"));
            Fault { remedy, ..invalid(BadValue::Negated(long)) }
        }
        None => argument.is_split.then(|| invalid(BadValue::Missing(1)))?,
        Some(value)
            if argument.is_negated || (applied.role == Role::Startup && !flag.needs_value()) =>
        {
            unwanted_value(argument, value, &long)
        }
        Some(value) if !flag.needs_value() && !flag.is_negatable() => {
            let fault = invalid(BadValue::Unwanted(value.to_string())).tolerated();
            let fault = fault.because("it turns on what it stands for, whatever the value");
            fault.remedy(format!("write `{}` alone, or leave it out", argument.name()))
        }
        Some(value) if value.starts_with(['“', '‘']) => {
            let reason = format!("its typographic quotes reach `{}`", argument.name());
            argument
                .fault(Slip::Misread, value)
                .tolerated()
                .because(reason)
                .remedy("write plain quotes")
        }
        Some(value) if !argument.is_split && value.starts_with("=-") => {
            let fault = argument.fault(Slip::Misread, &argument.word).tolerated();
            let meant = argument.word.replacen("==", "=", 1);
            let fault = fault.because("the second `=` becomes part of its value");
            fault.meant(Some(meant), argument.word.exact_span())
        }
        Some(value) if is_bare_word_for_compiler(judge, applied, flag, value) => {
            let fault = argument.fault(Slip::Misread, &argument.word).tolerated();
            let fault = fault.because(format!("the compiler takes `{value}` for a file"));
            fault.remedy("give the compiler's whole flag, with its dash")
        }
        Some(value) => match swallowed_flag(judge, applied, flag, value) {
            Some(fault) => fault,
            None => {
                return wrong_value(judge, applied, flag, value)
                    .or_else(|| places::absent(judge, applied, flag, value));
            }
        },
    };
    Some(fault.into())
}

/// A word without a dash is right only as a file, or as the value of the flag before it.
fn is_bare_word_for_compiler(
    judge: Judge,
    applied: &Applied,
    flag: &NativeFlag,
    value: &Text,
) -> bool {
    let all = &judge.expansion.applied;
    let position = all.partition_point(|it| std::ptr::from_ref(it) < std::ptr::from_ref(applied));
    let may_be_for_compiler = |it: &&Applied| {
        it.argument.is_opaque() || it.argument.native().is_some_and(is_for_compiler)
    };
    let may_take_value = |it: &Applied| {
        it.argument.value.as_ref().is_none_or(|value| !pattern!("=[^,]*$").is_match(value))
    };
    is_for_compiler(flag)
        && !matches!(judge.invocation.context.medium, Medium::Mention | Medium::Docs)
        && pattern!("^[A-Za-z][A-Za-z0-9_+=-]*$").is_match(value)
        && !all[..position].iter().rfind(may_be_for_compiler).is_some_and(may_take_value)
}

fn wrong_value(judge: Judge, applied: &Applied, flag: &NativeFlag, value: &Text) -> Option<Fact> {
    let candidates = &judge.expansion.scope.candidates;
    let is_seen = |definition: &&Definition| {
        applied.role == Role::Startup
            || definition.commands.iter().any(|it| candidates.contains(&it.as_str()))
    };
    let mut rejections =
        flag.definitions().filter(is_seen).map(|definition| reject(definition, value));
    let first = rejections.next()??;
    let is_read = !is_replaced_unread(judge, applied, flag);
    let severity = if is_read { judge.release().severity() } else { Severity::Warning };
    rejections
        .all(|other| other.is_some())
        .then(|| rejected(applied.argument, value, first, severity, None))
}

/// Bazel expands configs last, and does not convert a value that a later flag outside any config
/// has already replaced.
fn is_replaced_unread(judge: Judge, applied: &Applied, flag: &NativeFlag) -> bool {
    let is_in_config = |it: &Applied| judge.section(it).is_some_and(|it| it.config().is_some());
    let mut later = judge.expansion.applied.iter().skip_while(|it| !std::ptr::eq(*it, applied));
    flag.definition().repeat == Repetition::LastWins
        && is_in_config(applied)
        && later.any(|it| it.role == Role::Native && it.argument.is(flag.name) && !is_in_config(it))
}

/// A flag that lacks its value takes the next word. That is meant where it passes options on.
fn swallowed_flag(
    judge: Judge,
    applied: &Applied,
    flag: &NativeFlag,
    value: &Text,
) -> Option<Fault> {
    let (argument, section) = (applied.argument, judge.section(applied));
    let file = |text: &Text| text.span().map(|span| span.file);
    let is_from_other_file = section.is_some() && file(value) != file(&argument.word);
    // No C compiler or linker shares a flag with Bazel that has an underscore in its name.
    let is_bazels_alone =
        is_for_compiler(flag) && value.split('=').next().is_some_and(|name| name.contains('_'));
    let passes_on = flag.definition().repeat == Repetition::Arguments
        && !is_from_other_file
        && !is_bazels_alone;
    if !argument.is_split || passes_on || !value.starts_with("--") {
        return None;
    }
    judge.as_flag(value)?;
    let is_refused = flag.definitions().all(|definition| reject(definition, value).is_some());
    let fault = argument.fault(BadValue::Swallowed(value.to_string()), &argument.word);
    let fault =
        fault.remedy(format!("give it a value, or write `--{}=` for an empty one", flag.name));
    Some(if is_refused { fault } else { fault.tolerated() })
}

pub(super) fn starlark(judge: Judge, applied: &Applied, label: &str) -> Option<Fact> {
    let argument = applied.argument;
    if let Some(value) = argument.value.as_ref().filter(|_| argument.is_negated) {
        return Some(unwanted_value(argument, value, &format!("--{label}")).into());
    }
    match starlark::look_up(judge.project, judge.site, label) {
        Lookup::Found { setting_type, declared } => setting_value(argument, setting_type, declared),
        Lookup::NoTarget { meant } => {
            let (meant, declared) = meant.unzip();
            unknown_setting(judge, applied, meant, declared, "its BUILD file has no such target")
        }
        Lookup::NoPackage { meant } => {
            unknown_setting(judge, applied, meant, None, "its folder has no BUILD file")
        }
    }
}

fn setting_value(
    argument: &Argument,
    setting_type: SettingType,
    declared: Option<Span>,
) -> Option<Fact> {
    let Some(value) = &argument.value else {
        let needs_value = !matches!(setting_type, SettingType::Bool | SettingType::Unknown);
        let fault =
            argument.fault(BadValue::Missing(1), &argument.word).because("it is no boolean");
        return needs_value.then(|| fault.remedy("join the value to the flag with `=`").into());
    };
    let of_type = |value_type| reject(&Definition { value_type, ..Definition::default() }, value);
    let rejection = match setting_type {
        SettingType::Bool => of_type(ValueType::Bool)?,
        SettingType::Integer => of_type(ValueType::Integer)?,
        SettingType::Choice(choices) => {
            let part =
                value.known().filter(|value| choices.iter().all(|choice| choice != value))?;
            Rejection { part, expected: String::new(), choices }
        }
        SettingType::Text | SettingType::Repeatable | SettingType::Unknown => return None,
    };
    Some(rejected(argument, value, rejection, Severity::Error, declared))
}

fn unknown_setting(
    judge: Judge,
    applied: &Applied,
    meant: Option<String>,
    declared: Option<Span>,
    reason: &str,
) -> Option<Fact> {
    let argument = applied.argument;
    let root = &judge.site.workspace.as_ref()?.root;
    let is_retired = judge.project.retirement(Some(root), argument.name()).is_some();
    if !judge.is_workspaces_own(applied)
        && !is_retired
        && (meant.is_none() || judge.site.is_presumed)
    {
        return None;
    }
    let severity = if judge.site.is_guess { Severity::Warning } else { Severity::Error };
    if !matches!(argument.kind, Kind::Starlark(_)) {
        let definition = judge.alias_definition(argument.name().strip_prefix("--")?)?;
        let (_, label) = definition.alias()?;
        let flaw = Flaw::Unknown { role: "a setting", owner: "this workspace".to_owned() };
        let fault =
            definition.fault(flaw, &definition.value.as_ref()?.part(label)).severity(severity);
        let fault = fault.because(format!("`{}` stands for it, and {reason}", argument.name()));
        return Some(
            fault.meant(meant, None).with(Related::OtherFlag, argument.word.span()).into(),
        );
    }
    let negation = if argument.is_negated { "no" } else { "" };
    let help = (meant.is_none())
        .then(|| format!("{reason}; a setting of another repository starts with `--@name//`"));
    Some(Fact::UnknownName(UnknownName {
        flag: argument.flag(),
        name: argument.name_text(),
        owner: "this workspace".to_owned(),
        suggestion: meant.map(|meant| format!("--{negation}{meant}")),
        declared,
        help,
        severity,
    }))
}

fn unwanted_value(argument: &Argument, value: &Text, positive: &str) -> Fault {
    let negative = positive.replacen("--", "--no", 1);
    let meant = argument
        .switch()
        .map(|switch| if switch == argument.is_negated { &negative } else { positive });
    let fault = argument.fault(BadValue::Unwanted(value.to_string()), &argument.word);
    let remedy = meant.is_none().then(|| format!("write `{positive}` or `{negative}`"));
    Fault { remedy, ..fault.meant(meant, argument.word.exact_span()) }
}

fn rejected(
    argument: &Argument,
    value: &Text,
    rejection: Rejection,
    severity: Severity,
    declared: Option<Span>,
) -> Fact {
    let wrong = WrongValue::new(&argument.flag(), value.part(rejection.part), &rejection.expected);
    Fact::WrongValue(WrongValue { choices: rejection.choices, declared, severity, ..wrong })
}
