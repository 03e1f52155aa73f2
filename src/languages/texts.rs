//! What the hosts do to texts while keeping their origins.

use regex::{Captures, Regex};

use crate::source::{Origin, SourceFile, Span, Text, is_name_character, pattern};

/// A text that outgrows this becomes unknown, so that doubling it again and again is harmless.
pub const LONGEST_VALUE: usize = 1 << 18;

/// Replaces each match for which `replacement` gives a text. It also gets the match's place.
pub fn substitute(
    text: &Text,
    pattern: &Regex,
    mut replacement: impl FnMut(&Captures, Span) -> Option<Text>,
) -> Text {
    let mut result = Text::default();
    let mut done = 0;
    for found in pattern.captures_iter(text) {
        let range = found.get_match().range();
        let place = text.origin_of(range.clone());
        if let Some(replaced) = place.and_then(|place| replacement(&found, place.span)) {
            result.push_slice(text, done..range.start);
            result.push(&replaced);
            done = range.end;
        }
    }
    result.push_slice(text, done..text.len());
    result
}

/// Makes the value unknown where a script leaves it to its user: `NDK=<your path>`. No shell
/// could run that line as it stands.
pub fn hide_placeholders(script: &Text) -> Text {
    if !script.contains("=<") {
        return script.clone();
    }
    let assignment =
        pattern!(r"(?mi-u)^([ \t@]*(?:set |export )?\w+=)<[a-z](?u:[^<>\n]*)>([ \t\r]*)$");
    substitute(script, assignment, |found, span| {
        let [mut line, end] = [1, 2].map(|group| script.part(&found[group]));
        line.push(&Text::unknown(span));
        line.push(&end);
        Some(line)
    })
}

/// Whether text that a script appends to its flags starts with a value, and not with a flag.
pub fn is_bare_value(written: &str) -> bool {
    written.trim_start_matches(['"', '\'', '(', ' ']).starts_with(char::is_alphanumeric)
}

/// The parts with the separator between each two.
pub fn join(parts: impl IntoIterator<Item = Text>, separator: &Text) -> Text {
    let mut joined = separator.slice(0..0);
    for (index, part) in parts.into_iter().enumerate() {
        if index > 0 {
            joined.push(separator);
        }
        joined.push(&part);
        if joined.len() > LONGEST_VALUE {
            return joined.span().map(Text::unknown_words).unwrap_or_default();
        }
    }
    joined
}

pub fn concatenate(parts: impl IntoIterator<Item = Text>) -> Text {
    let mut joined = Text::default();
    parts.into_iter().for_each(|part| joined.push(&part));
    joined
}

/// A file's text without its carriage returns.
pub fn without_returns(file: &SourceFile) -> Text {
    substitute(&Text::whole_file(file), pattern!("\r"), |_, _| Some(Text::default()))
}

/// The words of a text that may be names of variables.
pub fn names(source: &str) -> impl Iterator<Item = &str> {
    source.split(|character: char| !is_name_character(character)).filter(|name| !name.is_empty())
}

/// A character that looks like a blank, or like nothing, and does not end a word.
pub fn is_false_blank(character: char) -> bool {
    !character.is_ascii() && character.is_whitespace()
        || matches!(character, '\u{200b}' | '\u{2060}' | '\u{feff}')
}

/// `names` has a blank between each two.
pub fn is_among(name: &str, names: &str) -> bool {
    names.contains(name) && names.split(' ').any(|listed| listed == name) && !name.is_empty()
}

/// The words with a blank between each two.
pub fn join_words(words: &[Text], span: Span) -> Text {
    let mut joined = Text::default();
    for (index, word) in words.iter().enumerate() {
        if index > 0 {
            joined.push_str(" ", Origin::user(span));
        }
        joined.push(word);
    }
    joined
}
