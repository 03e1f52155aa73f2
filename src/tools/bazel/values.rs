//! Whether Bazel accepts a flag's value.

use super::arguments::read_bool;
use crate::model::quoted_list;
use crate::schema::bazel::{Definition, ValueType};
use crate::source::{UNKNOWN, UNKNOWN_WORDS, has_unknown, is_name_character, path};

pub struct Rejection<'a> {
    /// The value, or the entry of it that is at fault.
    pub part: &'a str,
    /// Empty if the choices say it all.
    pub expected: String,
    pub choices: Vec<String>,
}

pub fn reject<'a>(definition: &Definition, value: &'a str) -> Option<Rejection<'a>> {
    if has_unknown(value) {
        return None;
    }
    let is_choice = |part: &str| definition.choices.iter().any(|it| it.eq_ignore_ascii_case(part));
    let entries = |list: &'a str| list.split(',').filter(|entry| !entry.is_empty());
    let part = match definition.value_type {
        ValueType::Choice => {
            let is_switch = definition.negatable && read_bool(value).is_some();
            Some(value).filter(|value| !is_choice(value) && !is_switch)
        }
        ValueType::Choices => {
            entries(value).map(|entry| entry.trim_start_matches('-')).find(|it| !is_choice(it))
        }
        ValueType::Strategies => {
            let list = value.split_once('=').map_or(value, |(_, list)| list);
            entries(list).find(|entry| !is_choice(entry))
        }
        _ => {
            let rejection = |expected| Rejection { part: value, expected, choices: Vec::new() };
            return (!accepts(definition, value)).then(|| rejection(expectation(definition)));
        }
    };
    Some(Rejection { part: part?, expected: String::new(), choices: definition.choices.clone() })
}

/// The key of a `key=value` entry, unless it is not known. `=NAME` unsets `NAME`.
pub fn key_of(entry: &str) -> Option<&str> {
    let key = entry.strip_prefix('=').unwrap_or(entry).split('=').next()?;
    (!key.contains([UNKNOWN, UNKNOWN_WORDS])).then_some(key)
}

fn accepts(definition: &Definition, value: &str) -> bool {
    let is_count = |text: &str| {
        read_integer(text).is_some_and(|number| {
            definition.min.is_none_or(|min| number >= min)
                && definition.max.is_none_or(|max| number <= max)
        })
    };
    let assignment = value.split_once('=').filter(|(name, _)| !name.is_empty());
    match definition.value_type {
        ValueType::Bool => read_bool(value).is_some(),
        ValueType::Integer => is_count(value),
        ValueType::Number => is_number(value),
        ValueType::Size => has_unit(value, &["", "K", "M", "G", "T"]),
        ValueType::Duration => value == "0" || has_unit(value, &["d", "h", "m", "s", "ms", "ns"]),
        ValueType::Seconds => has_unit(value, &["", "d", "h", "m", "s", "ms", "ns"]),
        ValueType::Resource => is_count(value) || is_share(value, &definition.choices),
        ValueType::Timeouts => {
            let entries: Vec<_> = value.split(',').filter(|entry| !entry.is_empty()).collect();
            matches!(entries.len(), 1 | 4) && entries.into_iter().all(is_count)
        }
        ValueType::Attempts => {
            let count = value.rsplit('@').next().unwrap_or(value);
            is_count(count) || definition.choices.iter().any(|keyword| keyword == count)
        }
        ValueType::Assignment => assignment.is_some(),
        ValueType::Amount => assignment.is_some_and(|(_, amount)| is_number(amount)),
        ValueType::Variable => match value.strip_prefix('=') {
            Some(name) => definition.unsets && !name.is_empty(),
            None => !value.is_empty(),
        },
        ValueType::Alias => assignment.is_some_and(|(name, label)| {
            name.bytes().all(is_name_character)
                && ["//", "@", "no//", "no@"].iter().any(|start| label.starts_with(start))
                && !label.contains('=')
        }),
        ValueType::Text | ValueType::Label if value.is_empty() => !definition.not_empty,
        ValueType::Label => {
            value.split(',').all(|label| label.matches(':').count() < 2 && !label.ends_with(':'))
        }
        ValueType::Regex => may_be_regex(value),
        ValueType::Filter => {
            let filter = value.split('@').next().unwrap_or(value);
            filter.split(',').all(|entry| !entry.trim_start_matches(['-', '+']).starts_with('*'))
        }
        ValueType::AbsolutePath => path::is_absolute(value),
        ValueType::Text
        | ValueType::Path
        | ValueType::None
        | ValueType::Choice
        | ValueType::Choices
        | ValueType::Strategies => true,
    }
}

fn expectation(definition: &Definition) -> String {
    let integer = match (definition.min, definition.max) {
        (Some(min), Some(max)) => format!("an integer from {min} to {max}"),
        (Some(min), None) => format!("an integer of at least {min}"),
        _ => "an integer".to_owned(),
    };
    let keywords = quoted_list(&definition.choices, "or");
    let text = match definition.value_type {
        ValueType::Integer => return integer,
        ValueType::Resource => {
            return format!("{integer}, or {keywords} with an optional `*FACTOR` or `-AMOUNT`");
        }
        ValueType::Attempts if keywords.is_empty() => return integer,
        ValueType::Attempts => return format!("{integer}, or {keywords}"),
        ValueType::Bool => "`true`, `false`, `yes`, `no`, `1` or `0`",
        ValueType::Number => "a number",
        ValueType::Size => "a number of bytes, with `K`, `M`, `G`, `T` or no unit",
        ValueType::Duration => "a whole number with the unit `d`, `h`, `m`, `s` or `ms`",
        ValueType::Seconds => "a whole number of seconds, or one with the unit `h`, `m` or `s`",
        ValueType::Timeouts => "one number of seconds, or four between commas",
        ValueType::Assignment => "`name=value`",
        ValueType::Amount => "`name=number`",
        ValueType::Variable => "`NAME` or `NAME=value`",
        ValueType::Alias => "`name=//package:setting`, with letters, digits and `_` in the name",
        ValueType::Label => "a label, such as `//package:name`",
        ValueType::Regex | ValueType::Filter => "a regular expression, such as `.*name`",
        ValueType::AbsolutePath => "an absolute path",
        _ => "some text",
    };
    text.to_owned()
}

/// As Java's `Integer.decode` reads it.
fn read_integer(text: &str) -> Option<i64> {
    match ["0x", "0X", "#"].iter().find_map(|prefix| text.strip_prefix(prefix)) {
        Some(digits) => i64::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

fn is_number(text: &str) -> bool {
    text.trim().trim_end_matches(['f', 'F', 'd', 'D']).parse::<f64>().is_ok()
}

fn has_unit(text: &str, units: &[&str]) -> bool {
    let unit = text.trim_start_matches(|character: char| character.is_ascii_digit());
    unit.len() < text.len() && units.contains(&unit)
}

/// `HOST_CPUS`, `HOST_CPUS*.5` or `auto-1`.
fn is_share(text: &str, keywords: &[String]) -> bool {
    let mut rests = keywords.iter().filter_map(|keyword| text.strip_prefix(keyword.as_str()));
    rests.any(|rest| rest.is_empty() || rest.strip_prefix(['*', '-']).is_some_and(is_number))
}

/// Only the plain slips are told: a glob, and a group that is never closed.
fn may_be_regex(text: &str) -> bool {
    let has_literals = text.contains(['\\', '[']);
    !text.starts_with('*')
        && (has_literals || text.matches('(').count() == text.matches(')').count())
}
