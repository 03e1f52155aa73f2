//! Finds a project's files: those that git tracks or does not ignore.

use std::path::Path;
use std::sync::mpsc;

use ignore::{IncrementalIgnore, WalkBuilder, WalkState};

use super::git;
use super::location::with_slashes;

/// The sorted tree paths. `is_file` judges what may not be one: a link, an entry of git's index.
pub fn files(root: &Path, is_file: &(dyn Fn(&str) -> bool + Sync)) -> Vec<String> {
    let (sender, receiver) = mpsc::channel();
    walker(root).filter_entry(|entry| entry.file_name() != ".git").build_parallel().run(|| {
        Box::new(|entry| {
            if let Ok(entry) = entry
                && let Some(kind) = entry.file_type().filter(|kind| !kind.is_dir())
                && let Ok(path) = entry.path().strip_prefix(root).map(with_slashes)
                && (kind.is_file() || is_file(&path))
                && sender.send(path).is_err()
            {
                return WalkState::Quit;
            }
            WalkState::Continue
        })
    });
    let mut files: Vec<String> = receiver.try_iter().collect();
    files.sort_unstable();
    let mut tracked = git::tracked_files(root);
    tracked.retain(|path| files.binary_search(path).is_err() && is_file(path));
    files.append(&mut tracked);
    files.sort();
    files.dedup();
    files
}

/// Git's ignore patterns, for paths that need not exist.
pub struct IgnoreRules(Option<IncrementalIgnore>);

impl IgnoreRules {
    pub fn new(root: &Path) -> Self {
        // The project's own patterns say what it generates, also in a tree without .git.
        let mut walker = walker(root);
        walker.require_git(false).parents(false).git_global(false);
        Self(walker.build_matchers().pop())
    }

    pub fn matches(&mut self, path: &str, is_folder: bool) -> bool {
        self.0.as_mut().is_some_and(|rules| rules.matched(path, is_folder).is_ignore())
    }
}

fn walker(root: &Path) -> WalkBuilder {
    let mut walker = WalkBuilder::new(root);
    walker.hidden(false).ignore(false).current_dir(root);
    walker
}
