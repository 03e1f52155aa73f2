//! Maps a scalar's decoded text back to its bytes, through folds, indentation and escapes.

use std::ops::Range;

use granit_parser::ScalarStyle;

use crate::source::{Origin, SourceFile, Text};

/// `value` is what the parser decoded from the bytes `range`.
///
/// A blank or line break that stands for a line break of the file is mapped to that line break.
pub fn align(file: &SourceFile, range: Range<usize>, value: &str, style: ScalarStyle) -> Text {
    let is_quoted =
        matches!(style, ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. });
    let range = if is_quoted && range.len() >= 2 { range.start + 1..range.end - 1 } else { range };
    let written = file.text.get(range.clone()).unwrap_or_default();
    if written == value || value.is_empty() {
        return Text::new(value, Origin::copy(file.span(range.start..range.start + value.len())));
    }
    let mut text = Text::default();
    let (mut rest, mut written) = (value, written);
    while !rest.is_empty() {
        let (decoded, consumed) = next_piece(rest, written, style);
        let start = range.end - written.len();
        let span = file.span(start..start + consumed);
        // A fold or `\_` is as long as the character that it stands for, and still no copy of it.
        let is_copy = rest[..decoded] == written[..consumed];
        let origin = if is_copy { Origin::copy(span) } else { Origin::user(span) };
        text.push_str(&rest[..decoded], origin);
        (rest, written) = (&rest[decoded..], &written[consumed..]);
    }
    text
}

/// How many bytes of the value come next, and how many bytes of the file stand for them.
fn next_piece(value: &str, written: &str, style: ScalarStyle) -> (usize, usize) {
    let first = value.chars().next().map_or(0, char::len_utf8);
    let escape = match style {
        ScalarStyle::SingleQuoted { .. } => Some('\''),
        ScalarStyle::DoubleQuoted { .. } => Some('\\'),
        _ => None,
    };
    let equal: usize = value
        .chars()
        .zip(written.chars())
        .take_while(|(decoded, raw)| decoded == raw && Some(*raw) != escape)
        .map(|(decoded, _)| decoded.len_utf8())
        .sum();
    if equal > 0 {
        return (equal, equal);
    }
    match written.as_bytes() {
        [b'\\', b'\r' | b'\n', ..] if escape == Some('\\') => (0, 2),
        [b'\\', kind, ..] if escape == Some('\\') => {
            let length = match kind {
                b'x' => 4,
                b'u' => 6,
                b'U' => 10,
                _ => 2,
            };
            (first, written.ceil_char_boundary(length))
        }
        [b'\'', b'\'', ..] if escape == Some('\'') => (first, 2),
        [b'\n', ..] if value.starts_with(' ') => (1, 1),
        [b' ' | b'\t' | b'\r' | b'\n', ..] => (0, 1),
        // Only white space is left over: the line break that ends a block at the end of the file.
        _ => (first, 0),
    }
}
