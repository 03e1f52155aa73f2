//! One text that stands for what either arm of a branch has left in a variable.

use std::sync::Arc;

use memchr::{memchr, memchr_iter, memchr2, memmem, memrchr};
use rustc_hash::FxHashSet;

use super::text::{OPTIONAL, UNKNOWN_TEXT, is_source_file, may_be_empty, unknown};
use crate::source::UNKNOWN;

/// Where two lists differ in more elements, the difference becomes unknown.
const MAX_OPTIONAL_ELEMENTS: usize = 100;
const MAX_MERGED_BYTES: usize = 2048;
/// So many bytes are compared at once.
const BLOCK: usize = 32;

/// The elements that both start and end with, and the others as optional ones between them.
pub fn either(left: &Arc<str>, right: &Arc<str>) -> Arc<str> {
    if Arc::ptr_eq(left, right) || left == right {
        return left.clone();
    }
    // Neither generated code nor a long list of sources decides anything, and each merge copies it.
    let is_bulky =
        |text: &str| text.len() > MAX_MERGED_BYTES || memchr(b'\n', text.as_bytes()).is_some();
    // An empty list has no elements, and so shares none with `a;`.
    let has_empty_end = |text: &str| text.starts_with(';') || text.ends_with(';');
    if is_bulky(left)
        || is_bulky(right)
        || left.is_empty() && has_empty_end(right)
        || right.is_empty() && has_empty_end(left)
    {
        return unknown();
    }
    // With a semicolon around each element, the common ends are found byte by byte.
    let both = [";", left, ";;", right, ";"].concat();
    let (one, other) = both.split_at(left.len() + 2);
    let shared = shared_start(one.as_bytes(), other.as_bytes());
    let start = memrchr(b';', &one.as_bytes()[..shared]).unwrap_or(0);
    let shared = shared_end(&one.as_bytes()[start..], &other.as_bytes()[start..]);
    let end = shared - memchr(b';', &one.as_bytes()[one.len() - shared..]).unwrap_or(0);
    let mut merged = String::with_capacity(both.len() + BLOCK);
    merged.push_str(&one[..start]);
    push_optional(&mut merged, [one, other].map(|text| &text[start..text.len() - end]));
    // One unknown element stands for any number.
    let ends_unknown = |text: &str| text.strip_suffix(UNKNOWN).is_some_and(|it| it.ends_with(';'));
    if merged[start + 1..] == *UNKNOWN_TEXT && ends_unknown(&merged[..start]) {
        merged.truncate(start);
    }
    merged.push_str(&one[one.len() - end..]);
    let merged = &merged[1..merged.len() - 1];
    [left, right]
        .into_iter()
        .find(|own| ***own == *merged)
        .map_or_else(|| merged.into(), Arc::clone)
}

/// For two strings of flags: those that both start with, then the others with an unknown piece in
/// front. `None` for other texts.
pub fn either_flags(left: &str, right: &str) -> Option<Arc<str>> {
    let is_string = |text: &str| text.len() <= MAX_MERGED_BYTES && !text.contains([';', OPTIONAL]);
    let has_flags = |text: &str| text.contains(" -") || text.contains(" /");
    if left == right
        || !is_string(left)
        || !is_string(right)
        || !has_flags(left) && !has_flags(right)
    {
        return None;
    }
    let [one, other] = [left, right].map(|text| text.split_whitespace().collect::<Vec<_>>());
    let shared = count_equal(one.iter().zip(&other));
    let mut flags: Vec<String> = one[..shared].iter().map(|flag| (*flag).to_owned()).collect();
    let mut seen = FxHashSet::default();
    for flag in one[shared..].iter().chain(&other[shared..]).filter(|flag| seen.insert(**flag)) {
        let is_in_both = one[shared..].contains(flag) && other[shared..].contains(flag);
        let mark = if is_in_both || flag.starts_with(UNKNOWN) { "" } else { UNKNOWN_TEXT };
        flags.push([mark, flag].concat());
    }
    Some(flags.join(" ").into())
}

/// The same as [`either`] with nothing, which is most often this very text.
pub fn or_empty(text: Arc<str>) -> Arc<str> {
    if may_be_empty(&text) { text } else { either(&text, &Arc::default()) }
}

/// Appends at least one element, each after a semicolon.
fn push_optional(merged: &mut String, middles: [&str; 2]) {
    let is_listable = |middle: &&str| {
        let bytes = middle.as_bytes();
        memchr_iter(b';', bytes).count() <= MAX_OPTIONAL_ELEMENTS
            && memmem::find(bytes, b";;").is_none()
    };
    let before = merged.len();
    if middles.iter().all(is_listable) {
        let mut seen = FxHashSet::default();
        for element in middles.iter().flat_map(|it| it.split(';')).filter(|it| !it.is_empty()) {
            let is_unknown = element == UNKNOWN_TEXT
                || memchr2(b'[', b'\\', element.as_bytes()).is_some()
                || is_source_file(element);
            let present = (!is_unknown).then(|| element.trim_start_matches(OPTIONAL));
            if seen.insert(present) {
                merged.extend([';', if is_unknown { UNKNOWN } else { OPTIONAL }]);
                merged.push_str(present.unwrap_or_default());
            }
        }
    }
    if merged.len() == before {
        merged.extend([';', UNKNOWN]);
    }
}

fn shared_start(one: &[u8], other: &[u8]) -> usize {
    let blocks = one.as_chunks::<BLOCK>().0.iter().zip(other.as_chunks::<BLOCK>().0);
    let whole = count_equal(blocks) * BLOCK;
    whole + count_equal(one[whole..].iter().zip(&other[whole..]))
}

fn shared_end(one: &[u8], other: &[u8]) -> usize {
    count_equal(one.iter().rev().zip(other.iter().rev()))
}

fn count_equal<Part: PartialEq>(pairs: impl Iterator<Item = (Part, Part)>) -> usize {
    pairs.take_while(|(one, other)| one == other).count()
}
