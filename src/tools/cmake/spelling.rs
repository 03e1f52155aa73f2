//! How close two names are.

use crate::model::{LONGEST_NAME, is_anagram, may_be_within};

/// A name that is a verb and what it switches, such as `WITH_ZLIB`.
pub struct Switch<'a> {
    pub subject: &'a str,
    pub is_negative: bool,
}

impl<'a> Switch<'a> {
    pub fn named(name: &'a str) -> Option<Self> {
        let (verb, subject) = name.split_once('_')?;
        let is_negative = ["DISABLE", "NO", "WITHOUT"].contains(&verb);
        let is_verb = is_negative || ["BUILD", "ENABLE", "USE", "WITH"].contains(&verb);
        is_verb.then_some(Self { subject, is_negative })
    }
}

/// Whether `typed` can hardly be anything but a slip for `meant`. This is evidence of a fault, so
/// it is far stricter than what makes a good suggestion.
pub fn is_slip(typed: &str, meant: &str) -> bool {
    if typed == meant || typed.len() > LONGEST_NAME || typed.len().abs_diff(meant.len()) > 2 {
        return false;
    }
    if !may_be_within(2, typed, meant) {
        return false;
    }
    let (typed, meant) = (typed.to_ascii_uppercase(), meant.to_ascii_uppercase());
    let only = |name: &str, keep: fn(&u8) -> bool| name.bytes().filter(keep).collect::<Vec<_>>();
    if only(&typed, u8::is_ascii_alphanumeric) == only(&meant, u8::is_ascii_alphanumeric) {
        return true;
    }
    // `AVX` and `AVX2`, `Qt5` and `Qt6` are neighbours rather than slips.
    if only(&typed, u8::is_ascii_alphabetic) == only(&meant, u8::is_ascii_alphabetic) {
        return false;
    }
    let mut words = typed.split('_').zip(meant.split('_'));
    let (typed_word, meant_word) = words.find(|(one, other)| one != other).unwrap_or_default();
    let length = own_length(typed_word).max(own_length(meant_word));
    match strsim::osa_distance(&typed, &meant) {
        // One other letter makes another abbreviation: `GPU`, `NPU`.
        1 => {
            length > 4
                || typed.len() != meant.len() && typed_word.len().max(meant_word.len()) > 3
                || is_anagram(&typed, &meant)
        }
        2 => length > 8,
        _ => false,
    }
}

/// Whether a slip is one of the fingers, and so not another name of the same family: neither a
/// change of case or punctuation, nor a plural, nor another short word.
pub fn is_mistyped(typed: &str, meant: &str) -> bool {
    // One edit leaves an end alone. This spares nearly all of thousands of candidates.
    let (one, other) = (typed.as_bytes(), meant.as_bytes());
    let may_be_one_edit = one.len().abs_diff(other.len()) < 2
        && (one.first() == other.first() || one.last() == other.last());
    if !may_be_one_edit || !is_slip(typed, meant) {
        return false;
    }
    let mut words = typed.split('_').zip(meant.split('_'));
    let (typed_word, meant_word) = words.find(|(one, other)| one != other).unwrap_or_default();
    let [one, other] = [typed_word, meant_word].map(str::to_ascii_uppercase);
    let is_long =
        own_length(&other) > 5 && one.trim_end_matches('S') != other.trim_end_matches('S');
    strsim::osa_distance(typed, meant) == 1 && (is_long || is_anagram(typed, meant))
}

/// The length of a word in upper case, without a start that many share: `OPENCL`, `OPENGL`.
fn own_length(word: &str) -> usize {
    ["OPEN", "LIB"].iter().find_map(|start| word.strip_prefix(start)).unwrap_or(word).len()
}

/// The first of `candidates` for which `typed` is a slip, by closeness.
pub fn slip_of<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let slips = candidates.into_iter().filter(|candidate| is_slip(typed, candidate));
    slips.min_by_key(|candidate| {
        let distance = strsim::osa_distance(&typed.to_uppercase(), &candidate.to_uppercase());
        (distance, *candidate)
    })
}
