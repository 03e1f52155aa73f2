//! Keeps secrets out of all that flaglint writes.
//!
//! A secret is known by its look where it stands, or because a command was seen to take it from a
//! credential or a private file. The stages work on true text, and only the edge masks it.

use std::ops::Range;
use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::credential::{self, is_credential_name, is_trivial};
use super::{FileId, Files, OnceMap, Question, SourceFile, Span, is_word_character, path};

pub const MASK: &str = "***";
/// Stands for each byte of a secret in a blanked text.
const BLANK: char = '\0';
/// Values are looked up by so many bytes. Shorter ones would be found everywhere.
const SHORTEST: usize = 3;
/// A value of this length is no chance part of a longer word.
pub const DISTINCT_LENGTH: usize = 8;
/// So much of a value gives it away.
const BEYOND_CHANCE: usize = 24;

pub struct Secrets {
    files: Arc<dyn Files>,
    values: RwLock<FxHashMap<[u8; SHORTEST], FxHashSet<String>>>,
    disclosed: RwLock<FxHashSet<String>>,
    blanked: OnceMap<FileId, Arc<String>>,
    blanked_by_look: OnceMap<FileId, Arc<String>>,
}

impl Secrets {
    pub fn new(files: Arc<dyn Files>) -> Self {
        let (values, disclosed, blanked, blanked_by_look) = Default::default();
        Self { files, values, disclosed, blanked, blanked_by_look }
    }

    /// Whoever asks about a file by name wants to read its ordinary values, even if git ignores it.
    pub fn disclose(&self, path: &str) {
        self.disclosed.write().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
    }

    /// Whether every value in the file is a secret.
    pub fn is_private(&self, file: &SourceFile) -> bool {
        self.is_kept_out_of_git(file)
            && !self.disclosed.read().unwrap_or_else(PoisonError::into_inner).contains(&file.path)
    }

    pub fn is_kept_out_of_git(&self, file: &SourceFile) -> bool {
        Question::KeptOutOfGit.about(&file.path);
        let ask = || !path::is_label(&file.path) && self.files.is_kept_out_of_git(&file.path);
        *file.is_kept_out_of_git.get_or_init(ask)
    }

    /// Has a value masked from now on, wherever it appears.
    pub fn learn(&self, value: &str) {
        for part in path::display(value).split(['…', '\n']).map(str::trim) {
            if let Some(start) = part.as_bytes().first_chunk().filter(|_| !is_trivial(part)) {
                Question::Unrepeatable.about("");
                let mut values = self.values.write().unwrap_or_else(PoisonError::into_inner);
                values.entry(*start).or_default().insert(part.to_owned());
            }
        }
    }

    /// Learns what looks like a credential in a text, since a message may quote it bare.
    pub fn learn_within(&self, text: &str) {
        credential::ranges(text, false).into_iter().for_each(|range| self.learn(&text[range]));
    }

    /// Learns the secrets that are written at a place.
    pub fn learn_at(&self, file: &SourceFile, span: Span) {
        self.written_at(file, span).into_iter().for_each(|secret| self.learn(secret));
    }

    pub fn written_at<'a>(&self, file: &'a SourceFile, span: Span) -> Vec<&'a str> {
        const MARGIN: usize = 200;
        let (line, start) = (file.line_range_at(span.start as usize), span.start as usize);
        let from = file.text.floor_char_boundary(start.saturating_sub(MARGIN).max(line.start));
        let to = file.text.floor_char_boundary((start + 4 * MARGIN).min(line.end)).max(from);
        let text = &file.text[from..to];
        let ranges = credential::ranges(text, self.is_private(file)).into_iter();
        let is_there =
            |it: &Range<usize>| from + it.start <= span.end as usize && start <= from + it.end;
        ranges.filter(is_there).map(|range| &text[range]).collect()
    }

    /// Whether a secret that was learnt, or the start of a long one, is among these bytes.
    pub fn occur_in(&self, bytes: &[u8]) -> bool {
        let values = self.values.read().unwrap_or_else(PoisonError::into_inner);
        let starts_one = |(at, key): (usize, &[u8])| {
            let mut candidates = values.get(key).into_iter().flatten().map(String::as_bytes);
            candidates.any(|it| bytes[at..].starts_with(&it[..it.len().min(BEYOND_CHANCE)]))
        };
        !values.is_empty() && bytes.windows(SHORTEST).enumerate().any(starts_one)
    }

    /// A text for the user: a message, a command, a value.
    pub fn mask(&self, text: &str) -> String {
        self.mask_lines(&path::display(text), false)
    }

    /// The value of the option with this name.
    pub fn mask_value(&self, name: &str, value: &str) -> String {
        if is_credential_name(name) && !is_trivial(value) { MASK.into() } else { self.mask(value) }
    }

    /// Lines of a file, which are otherwise left as they are.
    pub fn mask_lines(&self, text: &str, is_private: bool) -> String {
        let ranges = |line: &str| self.ranges(line, is_private);
        match blank(text, ranges) {
            blanked if blanked == text => blanked,
            blanked => fill_blanks(&blanked),
        }
    }

    /// A file's text with its secrets blanked byte for byte, so that spans still fit it. A part
    /// of it is shown through [`fill_blanks`].
    pub fn blanked(&self, file: &SourceFile) -> Arc<String> {
        let is_private = self.is_private(file);
        let ranges = |line: &str| self.ranges(line, is_private);
        self.blanked.get_or_init(&file.id, || blank(&file.text, ranges).into())
    }

    /// As `blanked`, but the same in every run, whatever commands were seen.
    pub fn blanked_by_look(&self, file: &SourceFile) -> Arc<String> {
        let ranges = |line: &str| credential::ranges(line, false);
        self.blanked_by_look.get_or_init(&file.id, || blank(&file.text, ranges).into())
    }

    fn ranges(&self, line: &str, is_private: bool) -> Vec<Range<usize>> {
        let mut found = credential::ranges(line, is_private);
        let values = self.values.read().unwrap_or_else(PoisonError::into_inner);
        let mut start = if values.is_empty() { line.len() } else { 0 };
        while let Some(key) = line.as_bytes()[start..].first_chunk() {
            let candidates = values.get(key).into_iter().flatten();
            let length = candidates.filter_map(|value| quoted_length(line, start, value)).max();
            found.extend(length.map(|length| start..start + length));
            start += length.unwrap_or(1);
        }
        found
    }
}

/// For a text that belongs to no project's commands.
pub fn mask_by_look(text: &str) -> String {
    fill_blanks(&blank(text, |line| credential::ranges(line, false)))
}

/// How much of a value stands at `start`, if it is all of it or was cut short there.
fn quoted_length(line: &str, start: usize, value: &str) -> Option<usize> {
    let (before, rest) = line.split_at_checked(start)?;
    let common = rest.bytes().zip(value.bytes()).take_while(|(left, right)| left == right).count();
    let (quoted, after) = rest.split_at(rest.floor_char_boundary(common));
    let is_word = !before.ends_with(is_word_character) && !after.starts_with(is_word_character);
    let is_quoted = if quoted.len() == value.len() {
        is_word || value.len() >= DISTINCT_LENGTH
    } else {
        after.starts_with('…') || quoted.len() >= BEYOND_CHANCE
    };
    (is_quoted && !quoted.is_empty()).then_some(quoted.len())
}

fn blank(text: &str, ranges: impl Fn(&str) -> Vec<Range<usize>>) -> String {
    let mut bytes = text.as_bytes().to_vec();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        for range in ranges(line.trim_end_matches(['\r', '\n'])) {
            bytes[start..][range].fill(BLANK as u8);
        }
        start += line.len();
    }
    String::from_utf8(bytes).expect("whole characters were replaced")
}

/// Puts one mask for each run of blanks, which hides a secret's length too.
pub fn fill_blanks(text: &str) -> String {
    let mut filled = String::new();
    let mut rest = text;
    while let Some((shown, after)) = rest.split_once(BLANK) {
        filled.extend([shown, MASK]);
        rest = after.trim_start_matches(BLANK);
    }
    filled + rest
}
