//! A project's files on a real disk, and in its git history.

mod cache;
mod decode;
mod git;
mod likeness;
mod limits;
mod location;
mod objects;
mod revision;
mod walk;
mod write;

use std::fs::{self, File};
use std::io::{self, BufRead, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use crate::config;
use crate::filter::baseline;
use crate::source::{EntryKind, Files, ReadError, path};
pub use cache::{Cache, Ledger};
use decode::{LOG_LIMIT, SOURCE_LIMIT};
pub use likeness::Likeness;
pub use limits::process_limit;
pub use location::{canonical, find_root, real_location, with_slashes};
pub use revision::Revision;

/// The tree path of standard input, unless the user gives it a name.
pub const STANDARD_INPUT: &str = "<stdin>";

pub struct Workspace {
    root: PathBuf,
    hides_untracked: bool,
    entries: RwLock<FxHashMap<String, Result<EntryKind, ReadError>>>,
    overlays: RwLock<FxHashMap<String, Overlay>>,
    walk: OnceLock<walk::Walk>,
    index: OnceLock<git::Index>,
    git_ignore_rules: OnceLock<Mutex<walk::IgnoreRules>>,
    ignore_rules: OnceLock<Mutex<walk::IgnoreRules>>,
    repository_names: OnceLock<Vec<String>>,
}

/// Bytes that stand in for a file's: an unsaved buffer, a fix on trial, standard input.
#[derive(Clone)]
struct Overlay {
    bytes: Arc<[u8]>,
    /// The rest is still in standard input, from where it can be streamed once.
    continues: bool,
    /// The file is open in an editor.
    is_buffer: bool,
}

impl Workspace {
    /// `root` must be canonical.
    pub fn new(root: PathBuf) -> Self {
        Self {
            root,
            hides_untracked: false,
            entries: RwLock::default(),
            overlays: RwLock::default(),
            walk: OnceLock::new(),
            index: OnceLock::new(),
            git_ignore_rules: OnceLock::new(),
            ignore_rules: OnceLock::new(),
            repository_names: OnceLock::new(),
        }
    }

    /// The project as a clone of the next commit would have it. Where git tracks nothing, or its
    /// index cannot be read, nothing is hidden, so that a check never passes for lack of files.
    pub fn of_tracked_files(root: PathBuf) -> Self {
        let index = git::index(&root, git::hooks_index(&root));
        Self { hides_untracked: !index.tracked.is_empty(), index: index.into(), ..Self::new(root) }
    }

    /// Whether there may be a commit to compare with.
    pub fn has_history(&self) -> bool {
        git::repository(&self.root).is_some_and(|(_, git_folder)| !git::is_unborn(&git_folder))
    }

    /// flaglint's own files count as soon as they are written. A submodule is tracked as a whole.
    fn is_hidden(&self, path: &str) -> bool {
        let is_tracked = || {
            let (tracked, folder) = (&self.index().tracked, format!("{path}/"));
            let next = tracked.get(tracked.partition_point(|it| *it < folder));
            next.is_some_and(|it| it.starts_with(&folder))
                || path::upwards(path).any(|entry| contains(tracked, entry))
        };
        self.hides_untracked
            && ![config::FILE_NAME, baseline::FILE_NAME].contains(&path)
            && !is_tracked()
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The tree path of a real location, which stays absolute outside the project.
    pub fn tree_path(&self, location: &Path) -> String {
        with_slashes(location.strip_prefix(&self.root).unwrap_or(location))
    }

    /// Lets the stages read a file that the user named, wherever it lies or leads.
    pub fn admit(&self, location: &Path) -> String {
        let path = self.tree_path(location);
        self.remember(&path, kind_of(fs::metadata(location)));
        path
    }

    pub fn set_overlay(&self, path: &str, bytes: &[u8]) {
        let is_buffer = self.overlay(path).is_some_and(|overlay| overlay.is_buffer);
        self.insert_overlay(path, Overlay { bytes: bytes.into(), continues: false, is_buffer });
    }

    pub fn set_buffer(&self, path: &str, text: &str) {
        let bytes = text.as_bytes().into();
        self.insert_overlay(path, Overlay { bytes, continues: false, is_buffer: true });
    }

    /// What the walk met and cannot read. A check of these paths says why.
    pub fn unreadable(&self) -> impl Iterator<Item = &String> {
        self.walk().oddities.iter().chain(&self.walk().closed_folders).map(|(path, _)| path)
    }

    /// Whether a sparse checkout leaves the file out.
    pub fn is_left_out(&self, path: &str) -> bool {
        let is_sparse = |entry: &str| contains(&self.index().sparse, entry);
        self.entry(path).is_err() && path::upwards(path).any(is_sparse)
    }

    fn walk(&self) -> &walk::Walk {
        self.walk.get_or_init(|| {
            let mut walk = walk::files(&self.root, &self.index().tracked, &|path| self.entry(path));
            walk.files.retain(|path| !self.is_hidden(path));
            walk.oddities.retain(|(path, _)| !self.is_hidden(path));
            walk.closed_folders.retain(|(path, _)| !self.is_hidden(path));
            walk.oddities.iter().for_each(|(path, cause)| self.remember(path, Err(cause.clone())));
            walk
        })
    }

    fn index(&self) -> &git::Index {
        self.index.get_or_init(|| git::index(&self.root, None))
    }

    pub fn remove_overlay(&self, path: &str) {
        self.overlays.write().unwrap_or_else(PoisonError::into_inner).remove(path);
    }

    /// Makes standard input the content of `path`.
    pub fn overlay_standard_input(&self, path: &str) -> io::Result<()> {
        let mut bytes = Vec::new();
        io::stdin().take(SOURCE_LIMIT.bytes + 1).read_to_end(&mut bytes)?;
        let continues = bytes.len() as u64 > SOURCE_LIMIT.bytes;
        self.insert_overlay(path, Overlay { bytes: bytes.into(), continues, is_buffer: false });
        Ok(())
    }

    /// A source file's bytes, not decoded.
    fn bytes(&self, path: &str) -> Result<Vec<u8>, ReadError> {
        const LARGE: u64 = 64 << 10;
        let (reader, length) = self.open(path)?;
        SOURCE_LIMIT.admit(length)?;
        let (mut reader, mut bytes) = (reader.take(SOURCE_LIMIT.bytes), Vec::new());
        // Most large files are binary, which their start shows.
        if length > LARGE {
            bytes = decode::text_start(&mut reader)?;
        }
        bytes.reserve((length as usize + 1).saturating_sub(bytes.len()));
        reader.read_to_end(&mut bytes).map_err(read_error)?;
        Ok(bytes)
    }

    fn insert_overlay(&self, path: &str, overlay: Overlay) {
        let mut overlays = self.overlays.write().unwrap_or_else(PoisonError::into_inner);
        overlays.insert(path.to_owned(), overlay);
    }

    fn overlay(&self, path: &str) -> Option<Overlay> {
        self.overlays.read().unwrap_or_else(PoisonError::into_inner).get(path).cloned()
    }

    /// A reader, and as much of its length as is known.
    fn open(&self, path: &str) -> Result<(Box<dyn Read>, u64), ReadError> {
        if let Some(Overlay { bytes, continues, .. }) = self.overlay(path) {
            let (length, start) = (bytes.len() as u64, Cursor::new(bytes));
            let rest = io::stdin().take(if continues { u64::MAX } else { 0 });
            return Ok((Box::new(start.chain(rest)), length));
        }
        // Opening a FIFO would block, so the kind comes first.
        if self.entry(path)? == EntryKind::Folder {
            return Err(ReadError::NotRegular);
        }
        let file = File::open(self.root.join(path)).map_err(read_error)?;
        let length = file.metadata().map_err(read_error)?.len();
        Ok((Box::new(file), length))
    }

    fn first_bytes(&self, path: &str, count: u64) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(count as usize);
        // With the length, no second call is needed to find the end.
        let read = (self.open(path))
            .map(|(reader, length)| reader.take(count.min(length)).read_to_end(&mut bytes));
        if matches!(read, Ok(Ok(_))) { bytes } else { Vec::new() }
    }

    fn entry(&self, path: &str) -> Result<EntryKind, ReadError> {
        if let Some(known) = self.entries.read().unwrap_or_else(PoisonError::into_inner).get(path) {
            return known.clone();
        }
        if self.walk.get().is_some_and(|walk| contains(&walk.files, path)) {
            return Ok(EntryKind::File);
        }
        let entry = self.look_up(path);
        self.remember(path, entry.clone());
        entry
    }

    fn remember(&self, path: &str, entry: Result<EntryKind, ReadError>) {
        self.entries.write().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned(), entry);
    }

    /// Goes folder by folder, so that a link anywhere on the way is seen.
    fn look_up(&self, path: &str) -> Result<EntryKind, ReadError> {
        const LONGEST_PATH: usize = 4096;
        if path.is_empty() {
            return Ok(EntryKind::Folder);
        }
        let location = self.root.join(path);
        if !location.starts_with(&self.root)
            || path.starts_with('/')
            || path.split(['/', '\\']).any(|part| part == "..")
        {
            return Err(ReadError::OutsideProject);
        }
        if path.len() > LONGEST_PATH
            || self.is_hidden(path)
            || self.entry(path::parent(path))? != EntryKind::Folder
        {
            return Err(ReadError::Missing);
        }
        let metadata = fs::symlink_metadata(&location);
        // Else a file would have several tree paths, and findings would differ between systems.
        if metadata.is_ok() && location::spelling_on_disk(&location).is_some() {
            return Err(ReadError::Missing);
        }
        if !metadata.as_ref().is_ok_and(fs::Metadata::is_symlink) {
            return kind_of(metadata);
        }
        let target = canonical(&location).map_err(read_error)?;
        if !target.starts_with(&self.root) {
            return Err(ReadError::OutsideProject);
        }
        kind_of(fs::metadata(target))
    }
}

impl Files for Workspace {
    fn read(&self, path: &str) -> Result<String, ReadError> {
        decode::source(path, self.bytes(path)?)
    }

    fn stream(&self, path: &str) -> Result<Box<dyn BufRead + '_>, ReadError> {
        let (reader, length) = self.open(path)?;
        LOG_LIMIT.admit(length)?;
        Ok(Box::new(decode::stream(reader)?))
    }

    fn has_byte_order_mark(&self, path: &str) -> bool {
        encoding_rs::Encoding::for_bom(&self.first_bytes(path, 3)).is_some()
    }

    fn head(&self, path: &str) -> String {
        decode::text(&self.first_bytes(path, 256)).unwrap_or_default()
    }

    fn kind(&self, path: &str) -> Option<EntryKind> {
        self.entry(path).ok().or_else(|| self.overlay(path).map(|_| EntryKind::File))
    }

    fn link_target(&self, path: &str) -> Option<String> {
        let is_plain = |it: &walk::Walk| contains(&it.files, path) && !contains(&it.indirect, path);
        if self.walk.get().is_some_and(is_plain) {
            return None;
        }
        self.entry(path).ok()?;
        let target = self.tree_path(&canonical(&self.root.join(path)).ok()?);
        (target != path).then_some(target)
    }

    fn list(&self, folder: &str) -> Vec<String> {
        if self.entry(folder) != Ok(EntryKind::Folder) {
            return Vec::new();
        }
        let entries = fs::read_dir(self.root.join(folder)).into_iter().flatten().flatten();
        let mut names: Vec<_> = entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .filter(|name| name != ".git" && !self.is_hidden(&path::join(folder, name)))
            .collect();
        names.sort_unstable();
        names
    }

    fn all(&self) -> &[String] {
        &self.walk().files
    }

    fn obstacle(&self, path: &str) -> Option<ReadError> {
        let mut closed = self.walk.get()?.closed_folders.iter();
        closed.find(|(folder, _)| folder == path).map(|(_, cause)| cause.clone())
    }

    fn is_buffer_with_mark(&self, path: &str) -> bool {
        self.overlay(path).is_some_and(|it| it.is_buffer) && self.has_byte_order_mark(path)
    }

    fn is_kept_out_of_git(&self, path: &str) -> bool {
        let rules =
            self.git_ignore_rules.get_or_init(|| walk::IgnoreRules::of_git(&self.root).into());
        let is_kept_out = |path: &str| {
            self.root.join(path).starts_with(&self.root)
                && !contains(&self.index().tracked, path)
                && self.entry(path) == Ok(EntryKind::File)
                && rules.lock().unwrap_or_else(PoisonError::into_inner).matches(path, false)
        };
        // A tracked link may lead to such a file.
        is_kept_out(path) || self.link_target(path).is_some_and(|target| is_kept_out(&target))
    }

    fn is_tracked(&self, path: &str) -> bool {
        contains(&self.index().tracked, path)
    }

    fn is_ignored(&self, path: &str) -> bool {
        let may_be_folder = match self.entry(path) {
            Err(ReadError::OutsideProject) => return false,
            entry => entry != Ok(EntryKind::File),
        };
        let rules = self.ignore_rules.get_or_init(|| walk::IgnoreRules::new(&self.root).into());
        rules.lock().unwrap_or_else(PoisonError::into_inner).matches(path, may_be_folder)
    }

    fn repository_names(&self) -> &[String] {
        self.repository_names.get_or_init(|| git::repository_names(&self.root))
    }
}

fn contains(sorted: &[String], path: &str) -> bool {
    sorted.binary_search_by(|entry| entry.as_str().cmp(path)).is_ok()
}

fn kind_of(metadata: io::Result<fs::Metadata>) -> Result<EntryKind, ReadError> {
    match metadata.map_err(read_error)? {
        metadata if metadata.is_file() => Ok(EntryKind::File),
        metadata if metadata.is_dir() => Ok(EntryKind::Folder),
        _ => Err(ReadError::NotRegular),
    }
}

fn read_error(error: io::Error) -> ReadError {
    match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => ReadError::Missing,
        io::ErrorKind::PermissionDenied => ReadError::Other("permission denied".to_owned()),
        _ => ReadError::Other(error.to_string()),
    }
}
