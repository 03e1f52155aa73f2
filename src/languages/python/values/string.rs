//! Python strings that may be partly unknown, and remember where each piece came from.

use std::ops::{Deref, Range};
use std::sync::Arc;

use super::causes::Causes;
use crate::source::partial::{self, UNKNOWN_TEXT};
use crate::source::{Span, UNKNOWN, path};

/// Text beyond this is unknown, since a string can double in one step.
const LONGEST: usize = 1 << 16;
/// How deeply optional text is remembered within optional text.
const DEEPEST: u8 = 16;

#[derive(Clone, Debug, Default)]
pub struct Str(Arc<StrBuilder>);

#[derive(Clone, Debug, Default)]
pub struct StrBuilder {
    text: String,
    pieces: Vec<Piece>,
    depth: u8,
}

#[derive(Clone, Debug)]
pub struct Piece {
    pub range: Range<usize>,
    pub source: Source,
    pub causes: Causes,
}

#[derive(Clone, Debug)]
pub enum Source {
    Computed,
    /// Written in the driver.
    Literal(Span),
    /// Typed by the user: the bytes from `offset` of the run's word with that index.
    Word {
        index: usize,
        offset: usize,
    },
    /// An unknown marker that stands for this text, or for nothing.
    Optional(Str),
}

impl Str {
    pub fn new(text: &str) -> Self {
        Self::with_source(text, Source::Computed)
    }

    pub fn with_source(text: &str, source: Source) -> Self {
        let piece = Piece { range: 0..text.len(), source, causes: Causes::NONE };
        Self(Arc::new(StrBuilder { text: text.to_owned(), pieces: vec![piece], depth: 0 }))
    }

    pub fn unknown() -> Self {
        Self::new(UNKNOWN_TEXT)
    }

    pub fn concat<'a>(parts: impl IntoIterator<Item = &'a Self, IntoIter: Clone>) -> Self {
        let (parts, mut builder) = (parts.into_iter(), StrBuilder::default());
        // An outcome keeps the words of its commands, so room to spare adds up.
        builder.text.reserve_exact(parts.clone().map(|part| part.len()).sum());
        builder.pieces.reserve_exact(parts.clone().map(|part| part.pieces().len()).sum());
        parts.for_each(|part| builder.push(part));
        builder.finish()
    }

    /// Copies nothing unless another path shares the text.
    pub fn append(&mut self, more: &Self) {
        Arc::make_mut(&mut self.0).push(more);
    }

    /// Other text that is worked out from this one.
    pub fn derive(&self, text: &str) -> Self {
        if text == &**self {
            return self.clone();
        }
        Self::new(&path::without_root_name(self, text.to_owned())).because(&self.causes(), 0)
    }

    pub fn known(&self) -> Option<&str> {
        partial::known(self)
    }

    pub fn known_start(&self) -> &str {
        partial::known_start(self)
    }

    pub fn known_end(&self) -> &str {
        partial::known_end(self)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || **self == **other
    }

    pub fn equals(&self, other: &Self) -> Option<bool> {
        partial::equal(self, other, [partial::known_start, partial::known_end])
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.0.pieces
    }

    pub fn causes(&self) -> Causes {
        self.pieces().iter().fold(Causes::NONE, |causes, piece| causes.and(&piece.causes))
    }

    /// Whether the user typed its start, or gave a flag that asks for it.
    pub fn is_decided(&self) -> bool {
        let first = self.pieces().iter().find(|piece| !piece.range.is_empty());
        first.is_some_and(|it| matches!(it.source, Source::Word { .. }) || it.causes.any_given())
    }

    /// The same text, where the pieces that end after `from` also depend on `causes`.
    pub fn because(&self, causes: &Causes, from: usize) -> Self {
        let is_known = |piece: &Piece| causes.iter().all(|it| piece.causes.contains(&it.root));
        if causes.is_empty() || self.pieces().iter().all(is_known) {
            return self.clone();
        }
        let mut pieces = self.pieces().to_vec();
        let later = pieces.iter_mut().filter(|piece| from == 0 || piece.range.end > from);
        later.for_each(|piece| piece.causes.add(causes));
        Self(Arc::new(StrBuilder { text: self.0.text.clone(), pieces, depth: self.0.depth }))
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        if range == (0..self.len()) {
            return self.clone();
        }
        if path::cuts_root_name(self, &range) {
            return Self::unknown();
        }
        let mut builder = StrBuilder::default();
        builder.push_slice(self, range);
        builder.finish()
    }

    /// The slice for `part`, a subslice of this text as `trim` or `split` return it.
    pub fn part(&self, part: &str) -> Self {
        let start = (part.as_ptr() as usize).wrapping_sub(self.as_ptr() as usize);
        self.slice(start..start + part.len())
    }

    /// The text with the optional words spelt out, and the ranges that they fill.
    pub fn spelt_out(&self) -> (Self, Vec<Range<usize>>) {
        let (mut builder, mut optional) = (StrBuilder::default(), Vec::new());
        for piece in self.pieces() {
            match &piece.source {
                Source::Optional(text)
                    if text.0.depth > 0 || text.contains(char::is_whitespace) =>
                {
                    let start = builder.text.len();
                    builder.push(&text.spelt_out().0);
                    optional.push(start..builder.text.len());
                }
                _ => builder.push_slice(self, piece.range.clone()),
            }
        }
        (builder.finish(), optional)
    }

    /// What is known of a string that is one of the two.
    pub fn either(&self, other: &Self) -> Self {
        let shared = |left: &mut dyn Iterator<Item = char>,
                      right: &mut dyn Iterator<Item = char>| {
            left.zip(right)
                .take_while(|(left, right)| left == right)
                .map(|(same, _)| same.len_utf8())
                .sum()
        };
        let mut start: usize = shared(&mut self.chars(), &mut other.chars());
        let extends = start == self.len().min(other.len());
        let is_words = [self, other].iter().any(|text| text[start..].contains(char::is_whitespace));
        if is_words && !extends {
            start = self[..start].rfind([' ', '\n']).unwrap_or(0);
        }
        let mut builder = StrBuilder::default();
        builder.push_slice(self, 0..start);
        if extends || is_words {
            builder.push_optional(&self.slice(start..self.len()));
            builder.push_optional(&other.slice(start..other.len()));
        } else {
            let end: usize =
                shared(&mut self[start..].chars().rev(), &mut other[start..].chars().rev());
            builder.push(&Self::unknown().because(&self.causes().and(&other.causes()), 0));
            builder.push_slice(self, self.len() - end..self.len());
        }
        builder.finish()
    }
}

impl Deref for Str {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0.text
    }
}

impl StrBuilder {
    pub fn push(&mut self, text: &Str) {
        self.push_slice(text, 0..text.len());
    }

    pub fn push_str(&mut self, text: &str) {
        self.push_piece(text, Source::Computed, Causes::NONE);
    }

    /// Appends text that may also be left out.
    pub fn push_optional(&mut self, text: &Str) {
        if text.is_empty() {
            return;
        }
        let source =
            if text.0.depth < DEEPEST { Source::Optional(text.clone()) } else { Source::Computed };
        self.push_piece(UNKNOWN_TEXT, source, Causes::NONE);
    }

    pub fn push_slice(&mut self, text: &Str, range: Range<usize>) {
        if self.text.len() > LONGEST {
            return;
        }
        let first = text.pieces().partition_point(|piece| piece.range.end < range.start);
        for piece in
            text.pieces()[first..].iter().take_while(|piece| piece.range.start <= range.end)
        {
            let cut = piece.range.start.max(range.start)..piece.range.end.min(range.end);
            // An empty string keeps its origin and causes.
            if cut.is_empty() && !(self.pieces.is_empty() && range.is_empty()) {
                continue;
            }
            let skipped = cut.start - piece.range.start;
            let source = match piece.source {
                Source::Word { index, offset } => Source::Word { index, offset: offset + skipped },
                Source::Literal(span) if span.range().len() == piece.range.len() => {
                    let start = span.range().start + skipped;
                    Source::Literal(Span::new(span.file, start..start + cut.len()))
                }
                Source::Optional(_) if cut.is_empty() => Source::Computed,
                _ => piece.source.clone(),
            };
            self.push_piece(&text[cut], source, piece.causes.clone());
        }
    }

    fn push_piece(&mut self, text: &str, source: Source, causes: Causes) {
        if let Source::Optional(inner) = &source {
            self.depth = self.depth.max(inner.0.depth + 1);
        }
        let start = self.text.len();
        if start + text.len() <= LONGEST {
            self.text.push_str(text);
            self.pieces.push(Piece { range: start..self.text.len(), source, causes });
        } else if !self.text.ends_with(UNKNOWN) {
            self.text.push(UNKNOWN);
            self.pieces.push(Piece {
                range: start..self.text.len(),
                source: Source::Computed,
                causes,
            });
        }
    }

    pub fn finish(self) -> Str {
        Str(Arc::new(self))
    }
}
