//! The options and operands of an ordinary program.

use super::is_among;
use crate::model::Word;

pub(super) struct Options<'a> {
    named: Vec<(&'a str, Option<Word>)>,
    pub operands: Vec<&'a Word>,
}

impl<'a> Options<'a> {
    /// Reads options wherever they stand. `valued` lists those that take a value.
    pub fn anywhere(mut words: &'a [Word], valued: &str) -> Self {
        let mut all = Self { named: Vec::new(), operands: Vec::new() };
        loop {
            let (options, rest) = Self::leading(words, valued);
            all.named.extend(options.named);
            let Some((operand, rest)) = rest.split_first() else { return all };
            all.operands.push(operand);
            words = rest;
        }
    }

    /// Reads the options before the first operand, and returns the words from there on.
    pub fn leading(mut words: &'a [Word], valued: &str) -> (Self, &'a [Word]) {
        let mut named = Vec::new();
        while let Some((word, rest)) =
            words.split_first().filter(|(word, _)| word.len() > 1 && word.starts_with('-'))
        {
            words = rest;
            if word.as_str() == "--" {
                break;
            } else if is_among(word, valued) {
                named.push((word.as_str(), rest.first().cloned()));
                words = rest.get(1..).unwrap_or_default();
            } else if let Some(short) = word.get(..2).filter(|short| is_among(short, valued)) {
                // `cut -d=` splits at the sign.
                let value = word[2..].strip_prefix('=').filter(|it| !it.is_empty());
                named.push((short, Some(word.part(value.unwrap_or(&word[2..])))));
            } else if let Some((name, value)) = word.split_once('=') {
                named.push((name, Some(word.part(value))));
            } else {
                named.push((word.as_str(), None));
            }
        }
        (Self { named, operands: Vec::new() }, words)
    }

    pub fn has(&self, names: &str) -> bool {
        self.named.iter().any(|(name, _)| is_among(name, names))
    }

    /// Whether a letter is among the short options, which may be run together: `-ec`.
    pub fn has_letter(&self, letter: char) -> bool {
        self.named.iter().any(|(name, _)| !name.starts_with("--") && name.contains(letter))
    }

    pub fn values(&self, names: &'static str) -> impl Iterator<Item = &Word> {
        self.named
            .iter()
            .filter(move |(name, _)| is_among(name, names))
            .filter_map(|(_, value)| value.as_ref())
    }

    pub fn value(&self, names: &'static str) -> Option<&Word> {
        self.values(names).last()
    }
}
