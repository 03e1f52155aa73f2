//! What an option makes of a value.

use super::options::{Assignment, Declaration, Retired};
use super::release::InUse;
use crate::model::{Fact, Fault, Flaw, Guard, OptionType, Related, Severity, Value, WrongValue};
use crate::schema::meson::MESON_TABLE;
use crate::source::{Flag, Span, Text, has_unknown};
use crate::syntax::meson::{Literal, literal};

/// The value as Meson keeps it.
pub fn meaning(declaration: &Declaration, value: &Text) -> Value {
    let current = |entry: &Text| declaration.replacement(entry).unwrap_or(entry).to_owned();
    match declaration.spec.option_type {
        _ if has_unknown(value) => Value::Text(value.as_str().to_owned()),
        OptionType::Bool => Value::Text(current(value).to_ascii_lowercase()),
        OptionType::List => entries(value)
            .map_or(Value::Unknown, |all| Value::List(all.iter().map(current).collect())),
        _ => Value::Text(current(value)),
    }
}

/// `a,b`, or a list as Python writes it.
fn entries(value: &Text) -> Option<Vec<Text>> {
    if !value.starts_with('[') {
        let all = value.split(',').filter(|_| !value.is_empty());
        return Some(all.map(|entry| value.part(entry.trim())).collect());
    }
    let list @ Literal::List(_) = literal(&value.map_pieces(|it| it.replace('"', "'"))) else {
        return None;
    };
    list.items().iter().map(|item| item.scalar().cloned()).collect()
}

/// `severity` is that of a value which the option does not take.
pub fn check(
    declaration: &Declaration,
    Assignment { flag, value, .. }: &Assignment,
    release: InUse,
    severity: Severity,
) -> Vec<Fact> {
    let spec = &declaration.spec;
    let is_list = spec.option_type == OptionType::List;
    let all = if is_list { entries(value).unwrap_or_default() } else { vec![value.clone()] };
    let check = |entry: &Text| -> Option<Fact> {
        let is_retired = matches!(&declaration.retired, Retired::Values(all) if all.iter().any(|it| it.0 == **entry));
        if let Some(new) = declaration.replacement(entry) {
            let fault = Fault::in_text(Flaw::Renamed { is_everywhere: true }, entry).of(flag);
            let fault = fault.meant(Some(new), entry.exact_span()).tolerated();
            return Some(fault.with(Related::Declaration, spec.declared).into());
        }
        if let Some((expected, choices)) = expectation(declaration, entry.known()?) {
            // A later release may have more choices for one of its own options.
            let may_age = spec.declared.is_none() && !choices.is_empty() && expected.is_empty();
            return Some(Fact::WrongValue(WrongValue {
                choices,
                declared: spec.declared,
                severity: if may_age { release.severity_by_table() } else { severity },
                ..WrongValue::new(flag, entry.clone(), &expected)
            }));
        }
        if is_retired {
            return Some(deprecation(&flag.clone().with_value(entry), spec.declared?));
        }
        let builtin = MESON_TABLE.options.get(&spec.name).filter(|_| spec.declared.is_none())?;
        let since = *builtin.later_choices.get(entry.as_str())?;
        release.lacks(since, |it| Fault::in_value(it, flag)).map(Fact::from)
    };
    all.iter().filter_map(check).collect()
}

/// Whether the option may take the value. A list fits whatever its entries are.
pub fn fits(declaration: &Declaration, value: &Text) -> bool {
    let current = declaration.replacement(value).or(value.known());
    declaration.spec.option_type == OptionType::List
        || current.is_none_or(|it| expectation(declaration, it).is_none())
}

pub fn deprecation(flag: &Flag, span: Span) -> Fact {
    Fact::Warning(Guard::deprecation(flag.clone(), String::new(), span))
}

/// What the option takes, in words or as choices, if not this value.
fn expectation(declaration: &Declaration, value: &str) -> Option<(String, Vec<String>)> {
    let among = |choices: &[String]| {
        let is_taken = choices.is_empty() || choices.iter().any(|it| it == value);
        (!is_taken).then(|| (String::new(), choices.to_vec()))
    };
    match &declaration.spec.option_type {
        OptionType::Choice(choices) => among(choices),
        OptionType::List => among(&declaration.entries),
        OptionType::Bool => {
            let is_taken = ["true", "false"].iter().any(|it| it.eq_ignore_ascii_case(value));
            (!is_taken)
                .then(|| ("`true` or `false`".to_owned(), vec!["true".into(), "false".into()]))
        }
        OptionType::Integer => {
            let [least, most] = declaration.bounds;
            let bounds = least.unwrap_or(i64::MIN).into()..=most.map_or(i128::MAX, i128::from);
            let number = value.trim().replace('_', "").parse::<i128>();
            let expected = match (least, most) {
                _ if number.is_ok_and(|it| bounds.contains(&it)) => return None,
                (Some(least), Some(most)) => format!("an integer from {least} to {most}"),
                (Some(least), None) => format!("an integer of at least {least}"),
                (None, Some(most)) => format!("an integer of at most {most}"),
                (None, None) => "an integer".to_owned(),
            };
            Some((expected, Vec::new()))
        }
        _ => None,
    }
}

impl Declaration {
    fn replacement(&self, value: &str) -> Option<&str> {
        let Retired::Values(all) = &self.retired else { return None };
        all.iter().find(|(old, _)| old == value)?.1.as_deref()
    }
}
