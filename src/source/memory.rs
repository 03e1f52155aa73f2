//! A project held in memory, for tests and fuzzing.

use std::collections::BTreeMap;

use super::{EntryKind, Files, ReadError};

#[derive(Debug, Default)]
pub struct MemoryFiles {
    texts: BTreeMap<String, String>,
    paths: Vec<String>,
}

impl MemoryFiles {
    pub fn new<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let texts: BTreeMap<_, _> =
            files.into_iter().map(|(path, text)| (path.to_owned(), text.to_owned())).collect();
        Self { paths: texts.keys().cloned().collect(), texts }
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &str) -> Result<String, ReadError> {
        let text = self.texts.get(path).ok_or(ReadError::Missing)?;
        Ok(text.trim_start_matches('\u{feff}').to_owned())
    }

    fn has_byte_order_mark(&self, path: &str) -> bool {
        self.texts.get(path).is_some_and(|text| text.starts_with('\u{feff}'))
    }

    fn head(&self, path: &str) -> String {
        self.read(path).unwrap_or_default()
    }

    fn kind(&self, path: &str) -> Option<EntryKind> {
        if self.texts.contains_key(path) {
            return Some(EntryKind::File);
        }
        (path.is_empty() || !self.list(path).is_empty()).then_some(EntryKind::Folder)
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let below = self.paths.iter().filter_map(|path| super::path::below(path, folder));
        let mut names: Vec<_> = below
            .filter_map(|rest| rest.split('/').next().filter(|name| !name.is_empty()))
            .map(str::to_owned)
            .collect();
        names.sort();
        names.dedup();
        names
    }

    fn all(&self) -> &[String] {
        &self.paths
    }

    fn is_ignored(&self, _path: &str) -> bool {
        false
    }

    fn repository_names(&self) -> &[String] {
        &[]
    }
}
