//! Turns arguments into the words that a command receives.

use std::mem::{replace, take};
use std::ops::Deref;
use std::sync::Arc;

use super::{Binding, Causes, Machine, Space, Spelling};
use crate::languages::cmake::code::{Argument, Domain, Piece};
use crate::languages::cmake::name::Name;
use crate::languages::cmake::text::{self, OPTIONAL};
use crate::source::has_unknown;

/// A longer value becomes unknown.
const MAX_TEXT: usize = 1 << 20;
const TEXT_LIMIT: &str = "the limit of 1 MiB in a value";
const BYTES_IN_A_STEP: usize = 64;

/// An unquoted word that is wholly unknown, or a run of optional elements, counts as one.
#[derive(Clone, Debug)]
pub struct Word {
    pub text: Arc<str>,
    pub is_quoted: bool,
    pub causes: Causes,
}

/// What a variable is read for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Effect,
    /// The default of another option.
    Default,
    Condition,
    Message,
}

impl Word {
    pub fn new(text: impl Into<Arc<str>>, causes: Causes) -> Self {
        Self { text: text.into(), is_quoted: false, causes }
    }

    pub fn name(&self) -> Name {
        Name::new(self.flattened())
    }

    pub fn flattened(&self) -> Arc<str> {
        if text::has_optional(self) { text::unknown() } else { self.text.clone() }
    }
}

impl Deref for Word {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.text
    }
}

impl PartialEq<str> for Word {
    #[inline]
    fn eq(&self, other: &str) -> bool {
        *self.text == *other
    }
}

impl PartialEq<&str> for Word {
    #[inline]
    fn eq(&self, other: &&str) -> bool {
        *self.text == **other
    }
}

impl Machine<'_> {
    pub fn expand(&mut self, arguments: &[Argument]) -> Vec<Word> {
        self.expand_joining(usize::MAX, arguments)
    }

    /// For a command that joins its words from the position `first` on, so that a long list among
    /// them need not be split.
    pub fn expand_joining(&mut self, first: usize, arguments: &[Argument]) -> Vec<Word> {
        let mut words = Vec::with_capacity(arguments.len());
        for argument in arguments {
            let word = self.interpolate(&argument.pieces);
            self.note_spelling(argument, &word);
            if argument.is_one_word {
                words.push(Word { is_quoted: argument.is_quoted, ..word });
            } else if words.len() >= first
                && is_plain_list(&word)
                && !words.iter().any(|it| it == "CACHE")
            {
                words.push(word);
            } else {
                split(word, &mut words);
            }
        }
        self.spend(words.len() / 2);
        words
    }

    /// Values carry no places, so those of likely flags are kept beside them.
    fn note_spelling(&mut self, argument: &Argument, word: &Word) {
        if argument.is_setting {
            let text = word.text.clone();
            self.build.spellings.push(Spelling {
                text,
                argument: argument.span,
                statement: self.span,
            });
        }
    }

    pub fn expand_for(&mut self, purpose: Purpose, arguments: &[Argument]) -> Vec<Word> {
        self.with_purpose(purpose, |machine| machine.expand(arguments))
    }

    pub fn with_purpose<Output>(
        &mut self,
        purpose: Purpose,
        run: impl FnOnce(&mut Self) -> Output,
    ) -> Output {
        let outer = replace(&mut self.purpose, purpose);
        let output = run(self);
        self.purpose = outer;
        output
    }

    /// Reads the variables in arguments whose text nothing needs.
    pub fn touch(&mut self, arguments: &[Argument]) {
        for piece in arguments.iter().flat_map(|argument| &argument.pieces) {
            match piece {
                Piece::Variable(name) if !self.is_watched(name) => {}
                Piece::Text(_) => {}
                Piece::Variable(_) => self.without_need(|machine| drop(machine.value_of(piece))),
                Piece::Reference(..) => drop(self.value_of(piece)),
            }
        }
    }

    /// Reads variables whose values do not matter, so that a slice need not compute them.
    pub fn without_need(&mut self, read: impl FnOnce(&mut Self)) {
        self.record(|graph| graph.ignores_reads = true);
        read(self);
        self.record(|graph| graph.ignores_reads = false);
    }

    /// Expands the first arguments, and keeps only the keywords of the others.
    pub fn expand_first(&mut self, count: usize, arguments: &[Argument]) -> Vec<Word> {
        let (first, rest) = arguments.split_at(count.min(arguments.len()));
        let mut words = self.expand(first);
        self.touch(rest);
        let keywords = rest.iter().take(2).filter_map(Argument::literal);
        words.extend(keywords.map(|keyword| Word::new(keyword.text(), Causes::NONE)));
        words
    }

    /// Whether anything depends on the mere fact that a variable is read.
    pub fn is_watched(&self, name: &Name) -> bool {
        self.survey.is_some() || self.script.is_some() || self.is_given(name)
    }

    pub fn causes_of(&mut self, words: &[Word]) -> Causes {
        words.iter().fold(Causes::NONE, |all, word| self.blame.both(all, word.causes))
    }

    /// The words as one list.
    pub fn list_of(&mut self, words: &[Word]) -> Word {
        match words {
            [only] => only.clone(),
            _ => {
                let mut list = take(&mut self.buffer);
                for word in words {
                    list.push_str(word);
                    list.push(';');
                }
                list.pop();
                let causes = self.causes_of(words);
                self.word_from_buffer(list, causes)
            }
        }
    }

    /// The words as one string.
    pub fn concatenate(&mut self, words: &[Word], glue: &str) -> Word {
        let texts: Vec<&str> = words.iter().map(|word| text::flattened(word)).collect();
        let causes = self.causes_of(words);
        if !self.is_within(glue.len().saturating_mul(texts.len()), MAX_TEXT, TEXT_LIMIT) {
            return Word::new(text::unknown(), causes);
        }
        self.word(&texts.join(glue), causes)
    }

    /// A newly made text, which is paid for.
    pub fn word(&mut self, text: &str, causes: Causes) -> Word {
        self.spend_on_text(text.len());
        if !self.is_within(text.len(), MAX_TEXT, TEXT_LIMIT) {
            Word::new(text::unknown(), causes)
        } else {
            Word::new(text, causes)
        }
    }

    fn word_from_buffer(&mut self, mut buffer: String, causes: Causes) -> Word {
        let word = self.word(&buffer, causes);
        buffer.clear();
        self.buffer = buffer;
        word
    }

    #[inline]
    pub fn spend_on_text(&mut self, bytes: usize) -> bool {
        self.spend(bytes / BYTES_IN_A_STEP)
    }

    fn interpolate(&mut self, pieces: &[Piece]) -> Word {
        if let [only] = pieces {
            return self.value_of(only);
        }
        let mut text = take(&mut self.buffer);
        let mut causes = Causes::NONE;
        for (index, piece) in pieces.iter().enumerate() {
            if let Piece::Text(literal) = piece {
                text.push_str(literal);
                continue;
            }
            let value = self.value_of(piece);
            causes = self.blame.both(causes, value.causes);
            let is_list = (text.is_empty() || text.ends_with(';'))
                && pieces
                    .get(index + 1)
                    .is_none_or(|next| matches!(next, Piece::Text(next) if next.starts_with(';')));
            text.push_str(if is_list { &value } else { text::flattened(&value) });
        }
        self.word_from_buffer(text, causes)
    }

    fn value_of(&mut self, piece: &Piece) -> Word {
        let word = match piece {
            Piece::Text(text) => return Word::new(text.text(), Causes::NONE),
            Piece::Variable(name) => self.substitute(name).unwrap_or_else(|| self.read_word(name)),
            Piece::Reference(domain, pieces) => self.follow_reference(*domain, pieces),
        };
        if self.spend_on_text(word.len()) { word } else { Word::new(text::unknown(), word.causes) }
    }

    fn follow_reference(&mut self, domain: Domain, pieces: &[Piece]) -> Word {
        let computed = self.interpolate(pieces);
        let name = computed.name();
        self.note_other_use(computed.causes);
        let binding = match domain {
            Domain::Environment => Binding::unknown(),
            Domain::Cache if !has_unknown(&name) => self.read_cached(&name),
            _ => self.read(&name),
        };
        let causes = self.causes_of_lookup(&binding, computed.causes);
        Word::new(binding.into_text(), causes)
    }

    /// Where an option's value names a variable that is unset, the value is the fault.
    pub fn causes_of_lookup(&mut self, found: &Binding, name: Causes) -> Causes {
        if found.text.is_some() || name.is_empty() {
            self.blame.both(found.causes, name)
        } else {
            name
        }
    }

    pub fn read_cached(&mut self, name: &Name) -> Binding {
        self.note_read_for_summary(name);
        self.note_cache_lookup(name);
        let is_known =
            self.store.get(Space::Cache, name).is_some() || !self.may_be_cached_elsewhere(name);
        let binding = self.store.get(Space::Cache, name).cloned().unwrap_or_default();
        self.note_read(name, if is_known { binding } else { Binding::unknown() })
    }
}

/// Whether splitting and joining a long list gives it back, and it ends in no keyword of `set`.
fn is_plain_list(list: &str) -> bool {
    const SHORTEST: usize = 64;
    let bytes = list.as_bytes();
    let is_keyword = |word| matches!(word, "" | "CACHE" | "FORCE" | "PARENT_SCOPE");
    let has_gap = || {
        bytes
            .iter()
            .zip(&bytes[1..])
            .fold(false, |has, pair| has | (*pair.0 == b';') & (*pair.1 == b';'))
    };
    bytes.len() >= SHORTEST
        && bytes[0] != b';'
        && !list.rsplit(';').take(4).any(is_keyword)
        && memchr::memchr(b'\\', bytes).is_none()
        && !has_gap()
}

/// Adds the elements of an unquoted argument.
fn split(word: Word, words: &mut Vec<Word>) {
    if memchr::memchr(b';', word.as_bytes()).is_none() {
        words.extend(Some(word).filter(|word| !word.is_empty()));
        return;
    }
    let mut uncertain = String::new();
    let flush = |uncertain: &mut String, words: &mut Vec<Word>| {
        if let Some(run) = uncertain.strip_suffix(';') {
            words.push(Word::new(run, word.causes));
        }
        uncertain.clear();
    };
    for element in text::elements(&word).filter(|element| !element.is_empty()) {
        if element.starts_with(OPTIONAL) || element == text::UNKNOWN_TEXT && !uncertain.is_empty() {
            uncertain.extend([&*element, ";"]);
        } else {
            flush(&mut uncertain, words);
            words.push(Word::new(element, word.causes));
        }
    }
    flush(&mut uncertain, words);
}
