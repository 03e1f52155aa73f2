//! Bazel's flags in the terms of the tool-neutral model.

use super::arguments::read_bool;
use super::release::NativeFlag;
use super::starlark::SettingType;
use crate::model::{Deprecation, OptionSpec, OptionType, Repeat, Value};
use crate::schema::bazel::{Definition, Repetition, ValueType};

/// As the command with these sections defines it.
pub fn native(flag: &NativeFlag, sections: &[&str]) -> OptionSpec {
    let definition = flag.definitions_for(sections).next().unwrap_or(flag.definition());
    let negated = flag.is_negatable().then(|| format!("--no{}", flag.name));
    let short = flag.letter().map(|letter| format!("-{letter}"));
    OptionSpec {
        name: flag.name.to_owned(),
        spellings: [Some(format!("--{}", flag.name)), negated, short]
            .into_iter()
            .flatten()
            .collect(),
        option_type: option_type(definition),
        default: match (&definition.default, definition.value_type) {
            (Some(text), ValueType::Bool) => read_bool(text).map_or(Value::Unknown, Value::Bool),
            (Some(text), _) => Value::Text(text.clone()),
            (None, _) if definition.commands.is_empty() => Value::Unknown,
            (None, _) => Value::Unset,
        },
        repeat: match repetition(flag) {
            Repetition::LastWins => Repeat::LastWins,
            Repetition::Keyed => Repeat::LastPerKey,
            Repetition::Entries | Repetition::Arguments | Repetition::Features => {
                Repeat::Accumulates
            }
        },
        deprecation: definition
            .deprecated
            .then(|| Deprecation { replacement: definition.successor.clone() }),
        ..OptionSpec::default()
    }
}

pub fn starlark(label: &str, setting_type: Option<&SettingType>) -> OptionSpec {
    let option_type = match setting_type {
        Some(SettingType::Bool) => OptionType::Bool,
        Some(SettingType::Integer) => OptionType::Integer,
        Some(SettingType::Choice(choices)) => OptionType::Choice(choices.clone()),
        Some(SettingType::Repeatable) => OptionType::List,
        Some(SettingType::Text | SettingType::Unknown) | None => OptionType::Text,
    };
    OptionSpec {
        name: label.to_owned(),
        spellings: vec![format!("--{label}")],
        repeat: if option_type == OptionType::List {
            Repeat::Accumulates
        } else {
            Repeat::LastWins
        },
        option_type,
        ..OptionSpec::default()
    }
}

/// Where the tables differ, the flag is taken to accumulate, which no repeat can fault.
pub fn repetition(flag: &NativeFlag) -> Repetition {
    let mut policies = flag.definitions().map(|definition| definition.repeat);
    policies.find(|policy| *policy != Repetition::LastWins).unwrap_or_default()
}

fn option_type(definition: &Definition) -> OptionType {
    match definition.value_type {
        ValueType::Bool | ValueType::None => OptionType::Bool,
        ValueType::Choice => OptionType::Choice(definition.choices.clone()),
        ValueType::Integer => OptionType::Integer,
        ValueType::Path | ValueType::AbsolutePath => OptionType::Path,
        _ if definition.repeat == Repetition::Keyed => OptionType::KeyValue,
        _ if definition.repeat != Repetition::LastWins => OptionType::List,
        _ => OptionType::Text,
    }
}
