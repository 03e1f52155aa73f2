//! Splits a command's words into flags, values and other words, as one mode of CMake does.

mod definition;
mod flags;
mod strays;

pub use definition::{Definition, stance_of};
pub use flags::{check_flags, record_flags};
pub use strays::{check_unrecognised, extra_word, joined, misspelt_definition, stray_word};

use crate::model::Word;
pub use crate::model::name_of;
use crate::schema::cmake::{Mode, Takes, ToolFlag};
use crate::source::{Flag, MARKERS, Span, Stance, Text, UNKNOWN_WORDS, has_unknown, printable};

pub enum Item<'a> {
    Flag(Argument<'a>),
    Positional(&'a Word),
    /// It starts with a dash, and is not meant as any of the mode's flags.
    Unrecognised(&'a Word),
    /// It is unknown from its first character, and may be a path or any flags.
    Unknown(&'a Word),
}

/// A flag with its values.
pub struct Argument<'a> {
    pub option: &'static ToolFlag,
    /// The spelling that was used.
    pub name: &'static str,
    pub word: &'a Word,
    pub values: Vec<Operand<'a>>,
}

/// A value: a word from `start` on.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub word: &'a Word,
    pub start: usize,
}

/// Words after `--` belong to the native tool or the tests, except when configuring.
pub fn parse(mode: Mode, words: &[Word]) -> Vec<Item<'_>> {
    let mut items = Vec::with_capacity(words.len());
    let mut rest = words;
    while let Some((word, following)) = rest.split_first() {
        rest = following;
        if word.as_str() == "--" && matches!(mode, Mode::Build | Mode::Test) {
            break;
        }
        let has_lost_d = mode == Mode::Configure && strays::has_lost_d(word);
        items.push(match recognise(mode, word).filter(|_| !has_lost_d) {
            Some(mut argument) => {
                let (taken, left) = rest.split_at(argument.appetite(mode, rest));
                argument.values.extend(taken.iter().map(|word| Operand { word, start: 0 }));
                rest = left;
                Item::Flag(argument)
            }
            None if word.starts_with(MARKERS) => Item::Unknown(word),
            None if word.starts_with('-') && has_unknown(name_of(word)) => Item::Unknown(word),
            None if word.starts_with('-') => Item::Unrecognised(word),
            None => Item::Positional(word),
        });
    }
    items
}

/// Whether each word can be judged: an unknown value, path or build folder is no flag.
pub fn account_for(mode: Mode, words: &[Word]) -> Vec<bool> {
    let mut accounted = Vec::with_capacity(words.len());
    for item in parse(mode, words) {
        let is_folder = accounted.is_empty() && matches!(mode, Mode::Build | Mode::Install);
        match item {
            Item::Positional(_) | Item::Unrecognised(_) => accounted.push(true),
            Item::Unknown(word) => accounted.push(is_folder || word.contains('/')),
            Item::Flag(argument) => {
                let value = argument.value().map_or("", Operand::as_str);
                let is_named = argument.name != "-D" || !has_unknown(name_of(value));
                accounted.push(is_named);
                let apart = argument.values.iter().enumerate().filter(|(_, it)| it.start == 0);
                accounted
                    .extend(apart.map(|(at, it)| at == 0 || !it.word.starts_with(UNKNOWN_WORDS)));
            }
        }
    }
    // What follows `--` is for the native tool or the tests.
    accounted.resize(words.len(), true);
    accounted
}

/// The flag that a word starts with, and the value within the word.
pub fn recognise(mode: Mode, word: &Word) -> Option<Argument<'_>> {
    if !word.starts_with('-') {
        return None;
    }
    mode.flags().iter().find_map(|option| {
        option.names.iter().find_map(|name| {
            let rest = word.strip_prefix(name.as_str())?;
            let start = match rest.chars().next() {
                None => None,
                Some(_) if option.takes == Takes::Nothing => return None,
                Some('=' | ' ') if option.attached => Some(name.len() + 1),
                Some('=') => Some(name.len() + 1),
                Some(_) if option.attached => Some(name.len()),
                Some(_) => return None,
            };
            let values = start.map(|start| Operand { word, start }).into_iter().collect();
            Some(Argument { option, name, word, values })
        })
    })
}

pub fn arguments<'a, 'b>(items: &'b [Item<'a>]) -> impl Iterator<Item = &'b Argument<'a>> {
    items
        .iter()
        .filter_map(|item| if let Item::Flag(argument) = item { Some(argument) } else { None })
}

/// The last use of the flag with this long name.
pub fn last<'a, 'b>(items: &'b [Item<'a>], name: &str) -> Option<&'b Argument<'a>> {
    arguments(items).filter(|argument| argument.option.name() == name).last()
}

pub fn last_value<'a>(items: &[Item<'a>], name: &str) -> Option<Operand<'a>> {
    last(items, name)?.value()
}

/// Whether a word may hold flags that cannot be seen.
pub fn hides_flags(items: &[Item]) -> bool {
    items.iter().any(|item| match item {
        Item::Unknown(word) => !word.contains('/'),
        Item::Flag(argument) if argument.option.takes == Takes::Many => {
            argument.values.iter().any(|value| value.as_str().starts_with(UNKNOWN_WORDS))
        }
        _ => false,
    })
}

impl<'a> Argument<'a> {
    /// How many of the following words are its values.
    fn appetite(&self, mode: Mode, following: &[Word]) -> usize {
        let plain = following.iter().take_while(|word| !word.starts_with('-'));
        match self.option.takes {
            _ if !self.values.is_empty() => 0,
            Takes::Nothing | Takes::Joined => 0,
            // Before CMake 4, ctest takes any word as a value.
            Takes::One if mode == Mode::Test => following.len().min(1),
            Takes::One | Takes::Optional => plain.take(1).count(),
            Takes::Many => plain.count(),
            Takes::Rest => following.len(),
        }
    }

    pub fn value(&self) -> Option<Operand<'a>> {
        self.values.first().copied()
    }

    /// The flag with its first value.
    pub fn flag(&self) -> Flag {
        self.flag_with(self.value())
    }

    pub fn flag_with(&self, value: Option<Operand>) -> Flag {
        let origin = self.word.origin_of(0..self.name.len());
        match value {
            None => Flag::given(self.name, Stance::On, origin),
            Some(value) => Flag {
                value: Some(printable(value.as_str())),
                value_is_apart: value.start == 0,
                value_origin: value.word.origin_of(value.start..value.word.len()),
                ..Flag::given(self.name, Stance::Value, origin)
            },
        }
    }

    /// The bytes of all its words, if they stand together and nothing else does.
    pub fn extent(&self) -> Option<Span> {
        let first = self.word.exact_span()?;
        self.values.iter().filter(|value| value.start == 0).try_fold(first, |extent, value| {
            let next = value.word.exact_span()?;
            (next.file == extent.file && next.start == extent.end + 1).then(|| extent.cover(next))
        })
    }
}

impl<'a> Operand<'a> {
    pub fn as_str(self) -> &'a str {
        &self.word[self.start..]
    }

    pub fn known(self) -> Option<&'a str> {
        Some(self.as_str()).filter(|value| !has_unknown(value))
    }

    pub fn text(self) -> Text {
        self.word.slice(self.start..self.word.len())
    }
}
