//! CMake's one data type, the string, where parts of it may be unknown.
//!
//! [`UNKNOWN_TEXT`] stands for any text, semicolons too. [`OPTIONAL`] starts a list element that may
//! be absent, which keeps a list useful after an append under an unknown condition.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::Arc;

pub use crate::source::partial::{OPTIONAL_ELEMENT as OPTIONAL, UNKNOWN_TEXT, fits, known};
use crate::source::{UNKNOWN, has_unknown, partial, path};

/// Whether the text is one of CMake's true constants, numbers aside.
pub fn is_true(text: &str) -> bool {
    text.len() <= "TRUE".len()
        && ["1", "ON", "YES", "TRUE", "Y"]
            .iter()
            .any(|constant| text.eq_ignore_ascii_case(constant))
}

/// Whether `if(X)` is false for a variable with this value.
pub fn is_false(text: &str) -> bool {
    let constants = ["", "0", "OFF", "NO", "FALSE", "N", "IGNORE"];
    match text.as_bytes().split_last_chunk() {
        Some((start, end)) => end == b"NOTFOUND" && matches!(start, [] | [.., b'-']),
        None => constants.iter().any(|constant| text.eq_ignore_ascii_case(constant)),
    }
}

pub fn unknown() -> Arc<str> {
    // One for all threads would make them wait for its counter.
    thread_local!(static SHARED: Arc<str> = UNKNOWN_TEXT.into());
    SHARED.with(Arc::clone)
}

#[inline]
pub fn has_optional(text: &str) -> bool {
    !text.is_ascii() && partial::markers(text).any(|at| text[at..].starts_with([OPTIONAL]))
}

/// The text for use outside a list, where optional elements mean nothing.
pub fn flattened(text: &str) -> &str {
    if has_optional(text) { UNKNOWN_TEXT } else { text }
}

pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// What `if(X)` makes of a variable with this value.
pub fn truth(text: &str) -> Option<bool> {
    if text == UNKNOWN_TEXT {
        return None;
    }
    if !has_unknown(text) {
        return Some(!is_false(text));
    }
    let end = known_end(text).bytes().rev();
    let shares_end = |constant: &str| {
        constant.bytes().rev().zip(end.clone()).all(|(one, other)| one.eq_ignore_ascii_case(&other))
    };
    let may_be_false = shares_end("-NOTFOUND")
        || ["0", "OFF", "NO", "FALSE", "IGNORE", "N"]
            .iter()
            .any(|constant| end.len() <= constant.len() && shares_end(constant));
    (!may_be_false).then_some(true)
}

pub fn equal(left: &str, right: &str) -> Option<bool> {
    partial::equal(left, right, [known_start, known_end])
}

/// A semicolon beside an unknown piece vanishes if that piece is empty.
fn known_start(text: &str) -> &str {
    partial::known_start(text).trim_end_matches(';')
}

fn known_end(text: &str) -> &str {
    let Some(position) = partial::markers(text).next_back() else { return text };
    let (marked, rest) = text.split_at(position + UNKNOWN_TEXT.len());
    let start = memchr::memrchr(b';', &text.as_bytes()[..position]).unwrap_or(0);
    let in_optional = has_optional(&marked[start..]);
    match rest.split_once(';') {
        Some((_, later)) if in_optional => later,
        None if in_optional => "",
        _ => rest.trim_start_matches(';'),
    }
}

/// The elements of a list, empty ones too. Brackets and a backslash protect a semicolon.
pub fn elements(list: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let mut rest = (!list.is_empty()).then_some(list);
    std::iter::from_fn(move || {
        let text = rest?;
        let (end, has_escape) = end_of_element(text.as_bytes());
        rest = text.get(end + 1..);
        let element = &text[..end];
        Some(if has_escape { element.replace("\\;", ";").into() } else { element.into() })
    })
}

fn end_of_element(bytes: &[u8]) -> (usize, bool) {
    let (mut depth, mut has_escape) = (0, false);
    for index in memchr::memchr3_iter(b';', b'[', b']', bytes) {
        match bytes[index] {
            b'[' => depth += 1,
            b']' => depth -= 1,
            b';' if index > 0 && bytes[index - 1] == b'\\' => has_escape = true,
            b';' if depth == 0 => return (index, has_escape),
            _ => {}
        }
    }
    (bytes.len(), has_escape)
}

pub fn contains_element(list: &str, wanted: &str) -> Option<bool> {
    let mut answer = Some(false);
    for element in elements(list) {
        let present = element.trim_start_matches(OPTIONAL);
        match equal(present, wanted) {
            Some(true) if present.len() == element.len() => return Some(true),
            Some(false) if !has_unknown(present) => {}
            _ => answer = None,
        }
    }
    answer
}

/// Lists of these decide nothing about options, and are long.
pub fn is_source_file(name: &str) -> bool {
    const EXTENSIONS: [&str; 20] = [
        "c", "cc", "cpp", "cxx", "cu", "cuh", "h", "hh", "hpp", "hxx", "inc", "m", "mm", "s",
        "asm", "py", "java", "js", "proto", "md",
    ];
    const LONGEST_ENDING: usize = ".proto*".len();
    if !name.bytes().rev().take(LONGEST_ENDING).any(|byte| byte == b'.') {
        return false;
    }
    let extension = path::extension(name).trim_end_matches('*');
    EXTENSIONS.iter().any(|source| source.eq_ignore_ascii_case(extension)) && name.contains('/')
}

pub fn optional(element: &str) -> String {
    format!("{OPTIONAL}{}", element.trim_start_matches(OPTIONAL))
}

/// Compares dotted numbers as `VERSION_LESS` does: the first other character ends a version.
pub fn compare_versions(left: &str, right: &str) -> Ordering {
    let [mut left, mut right] = [left, right];
    let starts_with_digit = |text: &str| text.starts_with(|first: char| first.is_ascii_digit());
    let take_number = |text: &mut &str| {
        let rest = text.trim_start_matches(|character: char| character.is_ascii_digit());
        let digits = text[..text.len() - rest.len()].trim_start_matches('0').to_owned();
        *text = rest.strip_prefix('.').unwrap_or(rest);
        (digits.len(), digits)
    };
    while starts_with_digit(left) || starts_with_digit(right) {
        let order = take_number(&mut left).cmp(&take_number(&mut right));
        if order.is_ne() {
            return order;
        }
    }
    Ordering::Equal
}

/// The number that the text starts with, as C's `sscanf` reads it.
pub fn leading_number(text: &str) -> Option<f64> {
    const LONGEST_NUMBER: usize = 40;
    let text = text.trim_start();
    if let Some(digits) = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        let length = digits.bytes().take_while(u8::is_ascii_hexdigit).count();
        return Some(u64::from_str_radix(&digits[..length], 16).unwrap_or(0) as f64);
    }
    (1..=text.len().min(LONGEST_NUMBER)).rev().find_map(|end| text.get(..end)?.parse().ok())
}

/// The test that a keyword such as `LESS_EQUAL` names.
pub fn relation(keyword: &str) -> Option<fn(Ordering) -> bool> {
    Some(match keyword {
        "LESS" => Ordering::is_lt,
        "LESS_EQUAL" => Ordering::is_le,
        "EQUAL" => Ordering::is_eq,
        "NOTEQUAL" => Ordering::is_ne,
        "GREATER_EQUAL" => Ordering::is_ge,
        "GREATER" => Ordering::is_gt,
        _ => return None,
    })
}

/// Whether an unquoted word may stand for no word at all.
pub fn may_be_empty(word: &str) -> bool {
    word.starts_with([UNKNOWN, OPTIONAL])
        && word.split(';').all(|element| element == UNKNOWN_TEXT || element.starts_with(OPTIONAL))
}
