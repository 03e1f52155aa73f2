//! The words of a configure script, as the loop at its top reads them.

use super::options::{FAMILIES, variable_of};
use crate::model::{BadValue, Fault, Slip, TYPOGRAPHIC_DASHES, Word};
use crate::schema::autoconf::{AUTOCONF_TABLE, Takes, ToolFlag};
use crate::source::{Flag, Span, Stance, Text, UNKNOWN_WORDS, has_unknown, pattern};

pub struct Argument {
    pub role: Role,
    pub flag: Flag,
    /// The flag's name, with its dashes.
    pub name: Text,
    pub value: Text,
    pub extent: Option<Span>,
}

pub enum Role {
    /// `--enable-x` and its kin, with the variable that it sets and its verb, 0 or 1.
    Switch(String, usize),
    Variable,
    Tools(&'static str, &'static ToolFlag),
    Unknown,
}

#[derive(Default)]
pub struct Line {
    pub arguments: Vec<Argument>,
    pub faults: Vec<Fault>,
    pub accounted: Vec<bool>,
}

pub fn read(words: &[Word]) -> Line {
    let mut line = Line::default();
    while let Some(word) = words.get(line.accounted.len()) {
        let position = line.accounted.len();
        let name = word.part(word.split('=').next().unwrap_or_default());
        line.accounted.push(!has_unknown(&name) && !word.contains(UNKNOWN_WORDS));
        if word.as_str() == "--" || has_unknown(&name) {
            continue;
        }
        let joined = word.get(name.len() + 1..).map(|value| word.part(value));
        let Some(role) = role(&name, joined.is_some()) else {
            line.faults.extend(stray(word, position.checked_sub(1).map(|it| &words[it])));
            continue;
        };
        let mut flag = Flag::given(name.as_str(), Stance::Value, name.origin());
        let mut extent = word.exact_span();
        let value = match (&role, joined) {
            (
                Role::Switch(_, 1) | Role::Tools(_, ToolFlag { takes: Takes::Nothing, .. }),
                Some(value),
            ) if !matches!(role, Role::Tools("--help", _)) => {
                line.faults.push(Fault::in_flag(BadValue::Unwanted(value.to_string()), &flag));
                continue;
            }
            (_, Some(value)) => {
                flag = flag.with_value(&value);
                value
            }
            (Role::Tools(_, tools), None) if tools.takes != Takes::Nothing => {
                let Some(next) = words.get(position + 1) else {
                    line.faults.push(Fault::in_flag(BadValue::Missing(1), &flag));
                    continue;
                };
                line.accounted.push(!next.contains(UNKNOWN_WORDS));
                if next.starts_with("--") {
                    let fault = Fault::in_flag(BadValue::Swallowed(next.to_string()), &flag);
                    line.faults.push(if tools.takes == Takes::Folder {
                        fault
                    } else {
                        fault.tolerated()
                    });
                    continue;
                }
                (flag, extent) = (Flag { value_is_apart: true, ..flag.with_value(next) }, None);
                next.clone()
            }
            (role, None) => {
                let is_off = matches!(role, Role::Switch(_, 1));
                flag.stance = if is_off { Stance::Off } else { Stance::On };
                name.part(if is_off { "no" } else { "yes" })
            }
        };
        line.arguments.push(Argument { role, flag, name, value, extent });
    }
    line
}

fn role(name: &str, has_value: bool) -> Option<Role> {
    let Some(bare) = name.strip_prefix("--").or_else(|| name.strip_prefix('-')) else {
        let is_variable = has_value && pattern!("^[A-Za-z_][A-Za-z0-9_]*$").is_match(name);
        return is_variable.then_some(Role::Variable);
    };
    let switch = bare.split_once('-').and_then(|(verb, subject)| {
        FAMILIES.iter().find_map(|(start, verbs)| {
            Some(Role::Switch(
                [start, &*variable_of(subject)].concat(),
                verbs.iter().position(|it| *it == verb)?,
            ))
        })
    });
    let own =
        AUTOCONF_TABLE.flags.iter().find(|(usual, flag)| *usual == name || flag.aliases.has(name));
    Some(switch.or(own.map(|(usual, flag)| Role::Tools(usual, flag))).unwrap_or(Role::Unknown))
}

/// The script takes a plain word for the name of a system, and stops at any other with a `=`.
fn stray(word: &Word, before: Option<&Word>) -> Option<Fault> {
    let fault = match word.strip_prefix(TYPOGRAPHIC_DASHES) {
        Some(rest) => {
            let meant = format!("--{}", rest.trim_start_matches('-'));
            Fault::in_text(Slip::TypographicDash, word)
                .meant(word.known().map(|_| meant), word.exact_span())
        }
        None if pattern!("^(?:enable|disable|with|without)-").is_match(word) => {
            Fault::in_text(Slip::NoFlag, word)
                .meant(word.known().map(|it| format!("--{it}")), word.exact_span())
        }
        None if word.is_empty()
            || pattern!(r"^[A-Za-z0-9_.]+(?:-[A-Za-z0-9_.]+)+$").is_match(word) =>
        {
            return None;
        }
        None => Fault::in_text(Slip::Stray(before.map(Word::to_string)), word),
    };
    let fault = fault.named(word);
    Some(if word.contains('=') {
        fault
    } else {
        fault.tolerated().so("taken for the name of a system")
    })
}
