//! Queries of the whole tree, noted so that a change which cannot alter the answer drops nothing.

use std::sync::Arc;

use super::{Project, Table};
use crate::source::{Basis, Question, path, starts_of_name};

impl Project {
    /// The project's files that are like one of the patterns of [`path::like`], sorted.
    pub fn files_like(&self, patterns: &[&str]) -> Vec<&String> {
        let tests = patterns.iter().map(|it| path::like(Question::FilesLike.about(it)));
        let tests: Vec<_> = tests.collect();
        let all = Basis::narrowed(|| self.sources.files.all());
        all.iter().filter(|file| tests.iter().any(|is_like| is_like(file))).collect()
    }

    /// The files that count as drivers, excluded ones too.
    pub fn drivers(&self) -> Vec<&String> {
        let named = self.config.drivers.iter().map(String::as_str);
        let mut found = self.files_like(&Vec::from_iter(named.chain(["build*.py"])));
        found.retain(|file| self.config.is_driver(file));
        found
    }

    /// The text files that hold a name as a whole word, or after `-D`. It reads the whole tree.
    pub fn files_spelling(&self, name: &str) -> Arc<Vec<String>> {
        static SPELLING: Table<str, Vec<String>> = Table::new(|project, name| {
            let spells = |text: String| starts_of_name(&text, name).next().is_some();
            let files = &project.sources.files;
            let all = || files.all().iter().filter(|file| files.read(file).is_ok_and(spells));
            search(name, || all().cloned().collect())
        });
        SPELLING.get(self, name)
    }
}

/// A text that a search has not met.
pub struct Haystack {
    text: String,
    lowered: String,
}

impl Haystack {
    pub fn new(text: String) -> Self {
        Self { lowered: text.to_ascii_lowercase(), text }
    }

    /// A word in lower case stands for all its spellings.
    pub fn holds(&self, word: &str) -> bool {
        self.text.contains(word) || self.lowered.contains(word)
    }
}

/// Runs a search among the project's files. It must judge each by its path and text alone, and give
/// only files that [hold](Haystack::holds) `word`: all that pass, or one if the caller asks only
/// whether there is any.
pub fn search<Found>(word: &str, find: impl FnOnce() -> Found) -> Found
where
    for<'a> &'a Found: IntoIterator<Item = &'a String>,
{
    let found = Basis::narrowed(find);
    Question::Search.about(word);
    for file in &found {
        Question::Walked.about(Question::Text.about(file));
    }
    found
}
