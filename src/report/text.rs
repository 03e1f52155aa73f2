//! Makes text from a user's files safe to print.

use crate::model::Invocation;
use crate::source::path;

/// The text on one line, with nothing that a terminal would obey.
pub fn one_line(text: &str) -> String {
    path::display(text).chars().map(harmless).collect()
}

/// Replaces a control character, or one that reorders text, by one character that shows nothing.
pub fn harmless(character: char) -> char {
    match character {
        '\t' | '\n' | '\r' | '\u{2028}' | '\u{2029}' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}

/// A command after expansion, with quotes around the words that hold blanks.
pub fn command_line(invocation: &Invocation) -> String {
    let words = std::iter::once(&invocation.program).chain(&invocation.words).map(|word| {
        let word = path::display(word);
        if word.is_empty() || word.contains(char::is_whitespace) {
            format!("'{word}'")
        } else {
            word
        }
    });
    words.collect::<Vec<_>>().join(" ")
}
