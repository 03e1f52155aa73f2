//! Words and colours that the formats share, and text from a user's files made safe to print.

use std::fmt::Display;
use std::io::{self, Write};

use indexmap::IndexSet;

use crate::model::{Invocation, Rule, Severity, Value, enumeration, first_of};
use crate::rules;
use crate::source::{Sources, path};

/// The stream takes these off again where colour is not wanted.
#[derive(Clone, Copy)]
pub enum Colour {
    Bold = 1,
    Dim = 2,
    Red = 31,
    Green = 32,
    Yellow = 33,
    Cyan = 36,
}

impl Colour {
    pub fn paint(self, text: impl Display) -> String {
        format!("\x1b[{}m{text}\x1b[0m", self as u8)
    }
}

/// `error[unknown-option]`, in the colour of its severity.
pub fn tag(severity: Severity, code: &str) -> String {
    let colour = match severity {
        Severity::Error => Colour::Red,
        Severity::Warning => Colour::Yellow,
        Severity::Note => Colour::Cyan,
    };
    colour.paint(format!("{}[{code}]", severity.name()))
}

/// The text on one line, with nothing that a terminal or a CI runner would obey.
pub fn one_line(text: &str) -> String {
    let line = inert(&path::display(text));
    // GitHub takes `::` for a command only at the start of a line.
    if line.trim_start().starts_with("::") { format!("\\{line}") } else { line }
}

/// Replaces control characters, and the marks that start a runner's command anywhere in a line,
/// one character for one.
pub fn inert(text: &str) -> String {
    let harmless = |character: char| match character {
        '\t' | '\n' | '\r' | '\u{2028}' | '\u{2029}' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    let text: String = text.chars().map(harmless).collect();
    let mut pieces = text.split_inclusive('[').map(str::to_owned).collect::<Vec<_>>();
    for piece in &mut pieces {
        let lower = piece.to_ascii_lowercase();
        if let Some(before) = lower.strip_suffix("##vso[").or(lower.strip_suffix("##[")) {
            piece.replace_range(before.len()..before.len() + 2, "#♯");
        }
    }
    pieces.concat()
}

/// The first characters of a text, on one line.
pub fn shortened(text: &str, most: usize) -> String {
    let line = one_line(text);
    match line.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

/// A command after expansion, with quotes around the words that hold blanks.
pub fn command_line(sources: &Sources, invocation: &Invocation) -> String {
    let words = std::iter::once(&invocation.program).chain(&invocation.words).map(|word| {
        let word = sources.secrets.mask(word);
        let needs_quotes = word.is_empty() || word.contains(char::is_whitespace);
        if needs_quotes { format!("'{word}'") } else { word }
    });
    sources.secrets.mask(&words.collect::<Vec<_>>().join(" "))
}

pub fn value(value: &Value) -> String {
    match value {
        Value::Unknown => "(unknown)".to_owned(),
        Value::Unset => "(not set)".to_owned(),
        Value::Bool(value) => value.to_string(),
        Value::Text(text) if text.is_empty() => "\"\"".to_owned(),
        Value::Text(text) => one_line(text),
        Value::List(entries) => one_line(&format!("[{}]", entries.join(", "))),
    }
}

/// `in jobs a, b and 7 more`, or nothing.
pub fn in_jobs(jobs: &[impl AsRef<str>]) -> Option<String> {
    let names = first_of(jobs.iter().map(|job| job.as_ref().to_owned()).collect(), 3);
    let names: Vec<_> = names.iter().map(|name| shortened(name, 60)).collect();
    let noun = if jobs.len() == 1 { "job" } else { "jobs" };
    (!jobs.is_empty()).then(|| format!("in {noun} {}", enumeration(&names, "and")))
}

/// The first reasons, a line for each, and how many more there are.
pub fn some_of(reasons: &[String]) -> impl Iterator<Item = String> {
    const MOST: usize = 6;
    let rest = (reasons.len() > MOST)
        .then(|| format!("and {}", count(reasons.len() - MOST, "more reason")));
    reasons.iter().take(MOST).map(|reason| shortened(reason, 300)).chain(rest)
}

/// Says why an answer may not be the whole truth.
pub fn write_incomplete(out: &mut dyn Write, reasons: &[String]) -> io::Result<()> {
    let line = |reason| Colour::Yellow.paint(format!("incomplete: {reason}"));
    some_of(reasons).try_for_each(|reason| writeln!(out, "{}", line(reason)))
}

/// Each text once, in their order.
pub fn distinct(texts: impl IntoIterator<Item = String>) -> Vec<String> {
    Vec::from_iter(IndexSet::<_>::from_iter(texts))
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with('x') => "es",
        _ => "s",
    };
    format!("{number} {noun}{ending}")
}

pub fn rule_summary(rule: Rule) -> &'static str {
    rules::documentation(rule).lines().next().unwrap_or_default()
}
