//! Derived text with a map back to the files that it came from.

use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

use super::{
    Author, Hop, Origin, SourceFile, Span, UNKNOWN, UNKNOWN_WORDS, partial, path, printable,
};

/// A string whose pieces each have an origin. It holds words, values and whole scripts alike.
///
/// Unknown pieces are marker characters in the string, so parsers and `str` methods work on it
/// unchanged, and [`Text::slice`] carries their results back to the origins.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Text {
    string: String,
    pieces: Vec<Piece>,
}

/// Runs from the end of the piece before it. A copy maps byte for byte if its span is as long.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Piece {
    end: u32,
    origin: Origin,
}

impl Text {
    /// `string`, written at `origin`. An empty string keeps its origin too.
    pub fn new(string: impl Into<String>, origin: Origin) -> Self {
        let string = string.into();
        Self { pieces: vec![Piece { end: string.len() as u32, origin }], string }
    }

    /// Bytes of a file, as they stand.
    pub fn from_file(file: &SourceFile, range: Range<usize>) -> Self {
        Self::new(&file.text[range.clone()], Origin::copy(file.span(range)))
    }

    pub fn whole_file(file: &SourceFile) -> Self {
        Self::from_file(file, 0..file.text.len())
    }

    /// Unknown text, for the variable or expression at `span`.
    pub fn unknown(span: Span) -> Self {
        Self::new(UNKNOWN, Origin::user(span))
    }

    pub fn unknown_words(span: Span) -> Self {
        Self::new(UNKNOWN_WORDS, Origin::user(span))
    }

    pub fn as_str(&self) -> &str {
        &self.string
    }

    /// The string, unless a part of it is unknown.
    pub fn known(&self) -> Option<&str> {
        partial::known(&self.string)
    }

    /// False only for `Text::default()`: an empty string is written somewhere too.
    pub fn is_written(&self) -> bool {
        !self.pieces.is_empty()
    }

    pub fn push(&mut self, other: &Self) {
        self.push_slice(other, 0..other.len());
    }

    /// Appends `string`, written at `origin`.
    pub fn push_str(&mut self, string: &str, origin: Origin) {
        if self.string.is_empty() {
            self.pieces.clear();
            // Most texts have one piece.
            self.pieces.reserve_exact(1);
        } else if string.is_empty() {
            return;
        }
        let last_length = self.string.len() - self.start_of(self.pieces.len().saturating_sub(1));
        self.string.push_str(string);
        let end = self.string.len() as u32;
        if let Some(last) = self.pieces.last_mut()
            && last.origin.span.file == origin.span.file
            && last.origin.span.end == origin.span.start
            && last.origin.maps_bytes(last_length)
            && origin.maps_bytes(string.len())
            && last.origin.author == origin.author
            && last.origin.last_hop == origin.last_hop
        {
            last.end = end;
            last.origin.span.end = origin.span.end;
        } else {
            self.pieces.push(Piece { end, origin });
        }
    }

    /// Appends the bytes `range` of `other`, with their origins.
    pub fn push_slice(&mut self, other: &Self, range: Range<usize>) {
        for (part, origin) in other.pieces_in(range) {
            self.push_str(part, origin);
        }
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        let mut slice = Self::default();
        slice.push_slice(self, range);
        slice
    }

    /// The slice for `part`, a subslice of this text's own string as `trim` or `split` return it.
    /// Any other string, such as the default for an absent part, stands where the whole text does.
    pub fn part(&self, part: &str) -> Self {
        let start = (part.as_ptr() as usize).wrapping_sub(self.string.as_ptr() as usize);
        if start <= self.len() && part.len() <= self.len() - start {
            return self.slice(start..start + part.len());
        }
        self.origin().map(|origin| Self::new(part, origin)).unwrap_or_default()
    }

    /// Each piece within `range`, with its origin. An empty range gives one empty piece.
    pub fn pieces_in(&self, range: Range<usize>) -> impl Iterator<Item = (&str, Origin)> {
        let last = self.pieces.len().saturating_sub(1);
        let first =
            self.pieces.partition_point(|piece| piece.end as usize <= range.start).min(last);
        self.pieces.iter().enumerate().skip(first).map_while(move |(index, piece)| {
            let whole = self.start_of(index)..piece.end as usize;
            if index > first && whole.start >= range.end {
                return None;
            }
            let cut = range.start.max(whole.start)..range.end.min(whole.end);
            let mut origin = piece.origin.clone();
            if origin.maps_bytes(whole.len()) {
                origin.span.start += (cut.start - whole.start) as u32;
                origin.span.end -= (whole.end - cut.end) as u32;
            }
            Some((&self.string[cut], origin))
        })
    }

    pub fn pieces(&self) -> impl Iterator<Item = (&str, Origin)> {
        self.pieces_in(0..self.len())
    }

    /// As [`Text::pieces`], for one who needs no more of an origin than its span.
    pub fn spans(&self) -> impl Iterator<Item = (&str, Span)> {
        let piece = |(index, piece): (usize, &Piece)| {
            (&self.string[self.start_of(index)..piece.end as usize], piece.origin.span)
        };
        self.pieces.iter().enumerate().map(piece)
    }

    /// The place that best stands for the text. `None` only for `Text::default()`.
    pub fn origin(&self) -> Option<Origin> {
        self.origin_of(0..self.len())
    }

    /// The place that best stands for `range`: its first piece that the user wrote, extended over
    /// the following pieces that were written next to it.
    pub fn origin_of(&self, range: Range<usize>) -> Option<Origin> {
        /// Quotes and escapes leave small gaps between the pieces of one word.
        const GAP: u32 = 4;
        let mut users =
            self.pieces_in(range.clone()).map(|(_, origin)| origin).filter(Origin::is_users);
        let Some(mut first) = users.next() else {
            return self.origin_of_composed(range);
        };
        for next in users {
            let near = (first.span.end..=first.span.end + GAP).contains(&next.span.start);
            if near && next.span.file == first.span.file {
                first.span.end = next.span.end;
            } else if let Some(hop) = next.hops().find(|hop| {
                first.span.file == hop.span.file
                    && (first.span.end..=first.span.end + GAP).contains(&hop.span.start)
            }) {
                first.span.end = hop.span.end;
            }
        }
        // Callers give this place to other text.
        Some(Origin { is_copy: false, ..first })
    }

    /// A driver's word owes itself to the causes of all its pieces.
    fn origin_of_composed(&self, range: Range<usize>) -> Option<Origin> {
        let mut origins = self.pieces_in(range).map(|(_, origin)| origin);
        let mut first = origins.next()?;
        for next in origins {
            if let (Author::Driver(known), Author::Driver(more)) = (&first.author, &next.author)
                && !Arc::ptr_eq(known, more)
            {
                let added = more.iter().filter(|cause| !known.contains(cause));
                first.author = Author::Driver(known.iter().chain(added).cloned().collect());
            }
        }
        Some(first)
    }

    pub fn span(&self) -> Option<Span> {
        self.origin().map(|origin| origin.span)
    }

    /// The span whose bytes are exactly this text, which a fix may therefore replace.
    pub fn exact_span(&self) -> Option<Span> {
        match self.pieces.as_slice() {
            [only] if only.origin.is_users() && only.origin.maps_bytes(self.len()) => {
                Some(only.origin.span)
            }
            _ => None,
        }
    }

    /// The same text after it has passed through a variable, matrix entry, input or argument.
    pub fn through(&self, hop: &Hop) -> Self {
        self.map_origins(|origin| origin.through(hop.clone()))
    }

    /// For a change, such as that of case, that leaves each character in its place.
    pub fn map_pieces(&self, change: impl Fn(&str) -> String) -> Self {
        let mut changed = Self::default();
        self.pieces().for_each(|(piece, origin)| changed.push_str(&change(piece), origin));
        changed
    }

    /// For text that was worked out from `source`; see [`path::without_root_name`].
    pub fn without_root_name(self, source: &str) -> Self {
        let concealed = path::without_root_name(source, self.string.clone());
        if concealed == self.string { self } else { self.part(&concealed) }
    }

    pub fn map_origins(&self, mut change: impl FnMut(&Origin) -> Origin) -> Self {
        let pieces =
            self.pieces.iter().map(|piece| Piece { end: piece.end, origin: change(&piece.origin) });
        Self { string: self.string.clone(), pieces: pieces.collect() }
    }

    fn start_of(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |previous| self.pieces[previous].end as usize)
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.string
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&printable(&self.string))
    }
}
