//! One quote too many or too few turns all later ones round, so that the shell stops far from it.

use super::{Error, ErrorKind, Script};
use crate::source::pattern;

/// Moves the first error to the quote without which `is_sound` holds, where only one can be that.
pub(super) fn trace_back(text: &str, script: &mut Script, is_sound: impl Fn(&str) -> bool) {
    let Script { commands, errors, .. } = script;
    let Some(error) = errors.first_mut().filter(|it| it.kind != ErrorKind::TooDeep) else { return };
    let is_cause = |at: &usize| is_sound(&[&text[..*at], &text[at + 1..]].concat());
    let Some(at) = lone_quote(text, error.range.start).filter(is_cause) else { return };
    let around = commands.iter().map(|command| &command.range).find(|range| range.contains(&at));
    let command_start = around.map_or(error.command_start, |range| range.start).min(at);
    *error = Error { kind: ErrorKind::UnclosedQuote, range: at..at + 1, command_start };
}

/// `stop` is where the shell gives up.
fn lone_quote(text: &str, stop: usize) -> Option<usize> {
    let last_quote =
        |word: &str| Some(word.as_ptr().addr() - text.as_ptr().addr() + word.rfind('"')?);
    let line = only_odd(text.lines().filter(|line| !line.trim_start().starts_with('#')))?;
    let lone = only_odd(line.split_whitespace()).and_then(last_quote);
    let doubled = pattern!(r#"[^\s="]""(?:\s|$)"#).find(line).filter(|_| lone != Some(stop));
    doubled.and_then(|found| last_quote(found.as_str())).or(lone)
}

fn only_odd<'a>(parts: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut odd = parts.filter(|part| part.matches('"').count() % 2 == 1);
    odd.next().filter(|_| odd.next().is_none())
}
