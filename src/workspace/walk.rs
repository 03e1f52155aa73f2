//! Finds a project's files: those that git tracks or does not ignore.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use ignore::{IncrementalIgnore, WalkBuilder, WalkState};

use super::git;
use super::location::with_slashes;
use crate::source::path;

/// The sorted tree paths. `is_file` judges what may not be one: a link, an entry of git's index.
pub fn files(root: &Path, is_file: &(dyn Fn(&str) -> bool + Sync)) -> Vec<String> {
    let mut files = walk(root, root, is_file);
    files.sort_unstable();
    let mut tracked = git::tracked_files(root);
    tracked.retain(|path| files.binary_search(path).is_err() && is_file(path));
    files.append(&mut tracked);
    files.sort();
    files.dedup();
    files
}

/// A folder with an irregular .gitignore is walked apart, without any ignore file.
fn walk(root: &Path, start: &Path, is_file: &(dyn Fn(&str) -> bool + Sync)) -> Vec<String> {
    let (file_sender, files) = mpsc::channel();
    let (folder_sender, folders_apart) = mpsc::channel();
    let reads_ignore_files = !has_irregular_ignore_file(start);
    let mut walker = walker(start, reads_ignore_files);
    walker.filter_entry(move |entry| {
        let is_apart = reads_ignore_files
            && entry.file_type().is_some_and(|kind| kind.is_dir())
            && has_irregular_ignore_file(entry.path())
            && folder_sender.send(entry.path().to_owned()).is_ok();
        !is_apart && entry.file_name() != ".git"
    });
    walker.build_parallel().run(|| {
        Box::new(|entry| {
            if let Ok(entry) = entry
                && let Some(kind) = entry.file_type().filter(|kind| !kind.is_dir())
                && let Ok(path) = entry.path().strip_prefix(root).map(with_slashes)
                && (kind.is_file() || is_file(&path))
                && file_sender.send(path).is_err()
            {
                return WalkState::Quit;
            }
            WalkState::Continue
        })
    });
    let apart = folders_apart.try_iter().flat_map(|folder| walk(root, &folder, is_file));
    files.try_iter().chain(apart).collect()
}

/// Git's ignore patterns, for paths that need not exist.
pub struct IgnoreRules {
    root: PathBuf,
    rules: Option<IncrementalIgnore>,
}

impl IgnoreRules {
    pub fn new(root: &Path) -> Self {
        // The project's own patterns say what it generates, also in a tree without .git.
        let mut walker = walker(root, !has_irregular_ignore_file(root));
        walker.require_git(false).parents(false).git_global(false);
        Self { root: root.to_owned(), rules: walker.build_matchers().pop() }
    }

    pub fn matches(&mut self, path: &str, is_folder: bool) -> bool {
        let mut folders = path::upwards(path::parent(path));
        !folders.any(|folder| has_irregular_ignore_file(&self.root.join(folder)))
            && self.rules.as_mut().is_some_and(|rules| rules.matched(path, is_folder).is_ignore())
    }
}

fn walker(start: &Path, reads_ignore_files: bool) -> WalkBuilder {
    let mut walker = WalkBuilder::new(start);
    walker.standard_filters(reads_ignore_files).hidden(false).ignore(false).current_dir(start);
    walker
}

/// Git reads no .gitignore that is a link. The library would, wherever it leads, and a FIFO too.
fn has_irregular_ignore_file(folder: &Path) -> bool {
    folder.join(".gitignore").symlink_metadata().is_ok_and(|metadata| !metadata.is_file())
}
