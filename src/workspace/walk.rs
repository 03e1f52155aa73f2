//! Finds a project's files: those that git tracks or does not ignore.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use ignore::{DirEntry, IncrementalIgnore, WalkBuilder, WalkState};

use super::location::with_slashes;
use super::read_error;
use crate::source::{EntryKind, ReadError, path};

/// What a walk met, by tree path.
#[derive(Default)]
pub struct Walk {
    /// Sorted.
    pub files: Vec<String>,
    /// Those of the files that may be links, or lie behind one. Sorted.
    pub indirect: Vec<String>,
    /// What is no file that could be opened by its tree path: a FIFO, a name that is not Unicode.
    pub oddities: Vec<(String, ReadError)>,
    pub closed_folders: Vec<(String, ReadError)>,
}

enum Met {
    File,
    Link,
    Oddity(ReadError),
    ClosedFolder(ReadError),
}

/// Judges what may not be a file: a link, an entry of git's index.
type LookUp<'a> = &'a (dyn Fn(&str) -> Result<EntryKind, ReadError> + Sync);

pub fn files(root: &Path, tracked: &[String], look_up: LookUp) -> Walk {
    let mut found = Walk::default();
    for (path, met) in walk(root, root, look_up) {
        match met {
            Met::File => found.files.push(path),
            Met::Link => found.indirect.push(path),
            Met::Oddity(cause) => found.oddities.push((path, cause)),
            Met::ClosedFolder(cause) => found.closed_folders.push((path, cause)),
        }
    }
    found.files.sort_unstable();
    let unmet = tracked.iter().filter(|path| found.files.binary_search(path).is_err());
    let unmet: Vec<_> = unmet.filter(|path| look_up(path) == Ok(EntryKind::File)).collect();
    found.indirect.extend(unmet.into_iter().cloned());
    found.indirect.sort();
    found.files.extend_from_slice(&found.indirect);
    found.files.sort();
    found.files.dedup();
    found
}

/// A folder with an irregular .gitignore is walked apart, without any ignore file.
fn walk(root: &Path, start: &Path, look_up: LookUp) -> Vec<(String, Met)> {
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
    // Each thread takes address space, so the walk has no more than the check.
    walker.threads(rayon::current_num_threads().min(12)).build_parallel().run(|| {
        Box::new(|entry| match meet(root, entry, look_up).map(|met| file_sender.send(met)) {
            Some(Err(_)) => WalkState::Quit,
            _ => WalkState::Continue,
        })
    });
    let apart = folders_apart.try_iter().flat_map(|folder| walk(root, &folder, look_up));
    files.try_iter().chain(apart).collect()
}

fn meet(
    root: &Path,
    entry: Result<DirEntry, ignore::Error>,
    look_up: LookUp,
) -> Option<(String, Met)> {
    let entry = match entry {
        Ok(entry) => entry,
        Err(error) => {
            let path = with_slashes(place_of(&error)?.strip_prefix(root).ok()?);
            return Some((path, Met::ClosedFolder(read_error(error.into_io_error()?))));
        }
    };
    let kind = entry.file_type().filter(|kind| !kind.is_dir())?;
    let relative = entry.path().strip_prefix(root).ok()?;
    let path = with_slashes(relative);
    let met = if relative.to_str().is_none() {
        Met::Oddity(ReadError::Other("its name is not valid Unicode".to_owned()))
    } else if kind.is_file() {
        Met::File
    } else {
        match look_up(&path) {
            Ok(EntryKind::File) => Met::Link,
            Err(cause @ ReadError::NotRegular) => Met::Oddity(cause),
            _ => return None,
        }
    };
    Some((path, met))
}

fn place_of(error: &ignore::Error) -> Option<&Path> {
    match error {
        ignore::Error::WithPath { path, .. } => Some(path),
        ignore::Error::WithDepth { err, .. } => place_of(err),
        _ => None,
    }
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

    /// With the user's global patterns, and those of the repository around the project.
    pub fn of_git(root: &Path) -> Self {
        let mut walker = walker(root, !has_irregular_ignore_file(root));
        walker.require_git(root.ancestors().any(|folder| folder.join(".git").exists()));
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
