//! Strings of which parts are not known. Marker characters stand for those parts, so ordinary
//! string code works on them. Unicode reserves the markers for a program's internal use.

pub mod wildcards;

/// Any text within one word, or within one value of a language that has no words.
pub const UNKNOWN: char = '\u{FDD0}';
pub const UNKNOWN_TEXT: &str = "\u{FDD0}";
/// Text that the shell splits: any number of words, also none.
pub const UNKNOWN_WORDS: char = '\u{FDD1}';
/// Starts an element of a CMake list that may be absent.
pub const OPTIONAL_ELEMENT: char = '\u{FDD3}';
pub const MARKERS: [char; 3] = [UNKNOWN, UNKNOWN_WORDS, OPTIONAL_ELEMENT];

#[inline]
pub fn has_unknown(text: &str) -> bool {
    !text.is_ascii() && first_unknown(text).is_some()
}

pub fn known(text: &str) -> Option<&str> {
    (!has_unknown(text)).then_some(text)
}

/// The positions of the markers. The evaluators ask so often that decoding would be too slow.
#[inline]
pub fn markers(text: &str) -> impl DoubleEndedIterator<Item = usize> {
    const LEADING_BYTE: u8 = 0xEF;
    memchr::memchr_iter(LEADING_BYTE, text.as_bytes()).filter(|at| text[*at..].starts_with(MARKERS))
}

pub fn first_unknown(text: &str) -> Option<usize> {
    markers(text).next()
}

pub fn known_start(text: &str) -> &str {
    &text[..first_unknown(text).unwrap_or(text.len())]
}

pub fn known_end(text: &str) -> &str {
    known(text).or_else(|| text.rsplit(MARKERS).next()).unwrap_or_default()
}

/// The text for a message, with an ellipsis for each unknown piece.
pub fn printable(text: &str) -> String {
    if has_unknown(text) { text.replace(MARKERS, "…") } else { text.to_owned() }
}

/// `None` if it depends on what is unknown. A language says what a partly known text certainly
/// starts and ends with, since a separator may vanish with the piece beside it.
pub fn equal(left: &str, right: &str, [start, end]: [fn(&str) -> &str; 2]) -> Option<bool> {
    let (partial, whole) = match (has_unknown(left), has_unknown(right)) {
        (false, false) => return Some(left == right),
        (true, true) => return None,
        (true, false) => (left, right),
        (false, true) => (right, left),
    };
    (!whole.starts_with(start(partial)) || !whole.ends_with(end(partial))).then_some(false)
}

/// Whether the unknown pieces of the two could be filled in so that they are the same.
pub fn could_be(text: &str, wanted: &str) -> bool {
    known(wanted).map_or_else(|| start_alike(text, wanted), |wanted| fits(text, wanted))
}

fn start_alike(one: &str, other: &str) -> bool {
    known_start(one).bytes().zip(known_start(other).bytes()).all(|(one, other)| one == other)
}

/// Whether the whole of `text` fits a pattern whose unknown pieces stand for anything.
pub fn fits(pattern: &str, text: &str) -> bool {
    // Most texts are told apart by their ends.
    let differs = |(one, other): (u8, u8)| one != other;
    let (forwards, backwards) = (pattern.bytes(), pattern.bytes().rev());
    if forwards.take_while(u8::is_ascii).zip(text.bytes()).any(differs)
        || backwards.take_while(u8::is_ascii).zip(text.bytes().rev()).any(differs)
    {
        return false;
    }
    let mut pieces = pattern.split(MARKERS);
    let Some(rest) = text.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    rest.strip_suffix(last)
        .and_then(|rest| pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)))
        .is_some()
}
