//! `shlex`, and command lines that a driver hands to a shell.

use std::ops::Range;

use crate::languages::python::Interpreter;
use crate::languages::python::control::Flow;
use crate::languages::python::values::{Arguments, Item, Shape, Str, StrBuilder, Value};
use crate::source::UNKNOWN_WORDS;

impl Interpreter<'_> {
    pub(super) fn call_shlex(
        &mut self,
        function: &str,
        arguments: &Arguments,
    ) -> Flow<Option<Value>> {
        let first = arguments.required(0);
        Ok(Some(match function {
            "quote" => quote(&self.plain_text(&first)).into(),
            "join" => {
                let words = self.iterate(&first)?;
                let quoted = |word: &Item| match word.is_any() {
                    true => Item::ANY,
                    false => Item {
                        value: quote(&self.plain_text(&word.value)).into(),
                        optional: word.optional,
                    },
                };
                let quoted = self.new_list(Shape::List, words.iter().map(quoted).collect());
                self.join(&Str::new(" "), &quoted)?.into()
            }
            "split" => {
                let has_comments = arguments
                    .get(1, "comments")
                    .is_some_and(|comments| self.truth(comments) == Some(true));
                let words = first.as_text().map(|line| {
                    let comment = line.find('#').filter(|_| has_comments);
                    shell_words(&line.slice(0..comment.unwrap_or(line.len())))
                });
                self.new_list(Shape::List, words.unwrap_or_else(|| vec![Item::ANY]))
                    .because(&first.causes)
            }
            _ => return Ok(None),
        }))
    }
}

fn quote(word: &Str) -> Str {
    let is_safe = |character: char| {
        !character.is_ascii() || character.is_alphanumeric() || "_@%+=:,./-".contains(character)
    };
    if !word.is_empty() && word.chars().all(is_safe) {
        return word.clone();
    }
    let mut quoted = StrBuilder::default();
    quoted.push_str("'");
    for part in word.split_inclusive('\'') {
        quoted.push(&word.part(part));
        quoted.push_str(if part.ends_with('\'') { "\"'\"'" } else { "" });
    }
    quoted.push_str("'");
    quoted.finish()
}

/// The words of a line, as `shlex.split` gives them. An unknown piece is taken to stay in its word.
pub fn shell_words(line: &Str) -> Vec<Item> {
    split_words(line, true)
}

/// The words of what a shell is to run, with a `;` for each end of a line.
pub fn script_words(script: &Str) -> Vec<Item> {
    let ends = script.match_indices('\n').map(|(at, _)| at);
    let mut start = 0;
    let mut parts = Vec::new();
    for end in ends {
        let line = &script[start..end];
        let is_quoted = ['"', '\''].iter().any(|it| script[..end].matches(*it).count() % 2 == 1);
        if !is_quoted {
            let goes_on = line.ends_with('\\');
            parts.push(script.slice(start..end - usize::from(goes_on)));
            parts.push(Str::new(if goes_on { " " } else { " ; " }));
            start = end + 1;
        }
    }
    if parts.is_empty() {
        return shell_words(script);
    }
    parts.push(script.slice(start..script.len()));
    shell_words(&Str::concat(&parts))
}

pub fn blank_separated(line: &Str) -> Vec<Item> {
    split_words(line, false)
}

fn split_words(line: &Str, reads_quotes: bool) -> Vec<Item> {
    let (line, optional) = line.spelt_out();
    let (mut words, mut start) = (Vec::new(), 0);
    while let Some(offset) = line[start..].find(|character: char| !character.is_whitespace()) {
        let (kept, end) = scan_word(&line, start + offset, reads_quotes);
        let whole = start + offset..end;
        words.push(make_word(&line, &whole, kept, &optional));
        start = end;
    }
    words
}

/// The ranges that are left of the word at `start` without its quotes, and its end.
fn scan_word(line: &str, start: usize, reads_quotes: bool) -> (Vec<Range<usize>>, usize) {
    let (mut kept, mut quote, mut escaped) = (Vec::<Range<usize>>::new(), None, false);
    for (offset, character) in line[start..].char_indices() {
        let range = start + offset..start + offset + character.len_utf8();
        match (character, quote) {
            _ if std::mem::take(&mut escaped) => {}
            (_, None) if character.is_whitespace() => return (kept, range.start),
            _ if !reads_quotes => {}
            ('\'' | '"', None) => {
                quote = Some(character);
                continue;
            }
            _ if quote == Some(character) => {
                quote = None;
                continue;
            }
            ('\\', None | Some('"'))
                if quote.is_none() || line[range.end..].starts_with(['"', '\\']) =>
            {
                escaped = true;
                continue;
            }
            _ => {}
        }
        match kept.last_mut() {
            Some(last) if last.end == range.start => last.end = range.end,
            _ => kept.push(range),
        }
    }
    (kept, line.len())
}

/// A word that starts in optional text is optional, and optional text within a word is unknown.
fn make_word(
    line: &Str,
    whole: &Range<usize>,
    kept: Vec<Range<usize>>,
    optional: &[Range<usize>],
) -> Item {
    if line[whole.clone()].chars().all(|character| character == UNKNOWN_WORDS) {
        return Item::ANY;
    }
    let inner = optional.iter().find(|range| whole.start < range.start && range.start < whole.end);
    let limit = inner.map_or(whole.end, |range| range.start);
    let mut word = StrBuilder::default();
    word.push_slice(line, whole.start..whole.start);
    for range in kept.into_iter().filter(|range| range.start < limit) {
        word.push_slice(line, range.start..range.end.min(limit));
    }
    if inner.is_some() {
        word.push(&Str::unknown());
    }
    Item {
        value: word.finish().into(),
        optional: optional.iter().any(|range| range.contains(&whole.start)),
    }
}
