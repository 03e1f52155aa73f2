//! One quote too many or too few turns all later ones round, so that the shell stops far from it.

use super::{Error, ErrorKind, Script};
use crate::source::pattern;

/// Moves the first error to the quote that causes it, where only one can.
pub(super) fn trace_back(text: &str, script: &mut Script) {
    let Script { commands, errors, .. } = script;
    let Some(error) = errors.first_mut().filter(|it| it.kind != ErrorKind::TooDeep) else { return };
    let Some(at) = lone_quote(text).filter(|at| *at < error.range.end) else { return };
    let around = commands.iter().map(|command| &command.range).find(|range| range.contains(&at));
    let command_start = around.map_or(error.command_start, |range| range.start);
    if command_start <= at {
        *error = Error { kind: ErrorKind::UnclosedQuote, range: at..at + 1, command_start };
    }
}

fn lone_quote(text: &str) -> Option<usize> {
    let code = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    // Single quotes and backslashes may hide a double one.
    let line = only_odd(code).filter(|line| !pattern!(r#"'|\\""#).is_match(line))?;
    let doubled = pattern!(r#"[^\s="]""(?:\s|$)"#).find(line).map(|found| found.as_str());
    let word = doubled.or_else(|| only_odd(line.split_whitespace()))?;
    Some(word.as_ptr().addr() - text.as_ptr().addr() + word.rfind('"')?)
}

fn only_odd<'a>(parts: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut odd = parts.filter(|part| part.matches('"').count() % 2 == 1);
    odd.next().filter(|_| odd.next().is_none())
}
