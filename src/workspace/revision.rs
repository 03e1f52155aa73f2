//! A project's files as a commit has them.
//!
//! It shows what a checkout of that commit would: the files that git ignores stay as they are on
//! disk, and a submodule or a sparse folder that is absent now is absent then.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, Cursor};
use std::sync::{Arc, Mutex, PoisonError};

use gix_hash::ObjectId;
use gix_object::tree::EntryKind as Mode;
use gix_object::{Kind, compute_hash};

use super::decode::{self, LOG_LIMIT, Limit, SOURCE_LIMIT};
use super::objects::Objects;
use super::{Workspace, git, with_slashes};
use crate::source::{EntryKind, Files, MAX_NESTING, ReadError, path};

pub struct Revision {
    disk: Arc<Workspace>,
    entries: BTreeMap<String, Entry>,
    files: Vec<String>,
    unfetched: Mutex<BTreeSet<String>>,
}

enum Entry {
    File(Arc<Objects>, ObjectId),
    Link(String),
    /// With the sorted names in it.
    Folder(Vec<String>),
}

impl Revision {
    /// Fails with a message for the user.
    pub fn open(disk: Arc<Workspace>, revision: &str) -> Result<Self, String> {
        let (work_tree, git_folder) =
            git::repository(disk.root()).ok_or("the project is not in a git repository")?;
        let folder = with_slashes(disk.root().strip_prefix(work_tree).unwrap_or(work_tree));
        let objects = Arc::new(Objects::open(&git_folder)?);
        let mut tree = Some(objects.tree_of(objects.commit(revision)?)?);
        for name in folder.split('/').filter(|name| !name.is_empty()) {
            let entries = tree.map(|tree| objects.entries(tree)).transpose()?.unwrap_or_default();
            tree = entries.iter().find(|it| it.0 == name && it.1 == Mode::Tree).map(|it| it.2);
        }
        let (entries, files, unfetched) = Default::default();
        let mut this = Self { disk, entries, files, unfetched };
        this.add_folder("", tree.map(|tree| (objects, tree)))?;
        let is_file = |path: &&String| this.kind(path) == Some(EntryKind::File);
        this.files = this.entries.keys().filter(is_file).cloned().collect();
        Ok(this)
    }

    pub(super) fn disk(&self) -> &Workspace {
        &self.disk
    }

    /// The files and submodules that were asked for so far, and that the clone has not fetched.
    pub fn unfetched(&self) -> Vec<String> {
        self.unfetched.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    fn note_unfetched(&self, path: &str) {
        self.unfetched.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
    }

    fn add_folder(
        &mut self,
        folder: &str,
        tree: Option<(Arc<Objects>, ObjectId)>,
    ) -> Result<(), String> {
        let mut names = Vec::new();
        if let Some((objects, tree)) = tree.filter(|_| folder.split('/').count() < MAX_NESTING) {
            for (name, mode, id) in objects.entries(tree)? {
                let path = path::join(folder, &name);
                let is_sparse = !self.disk.index().sparse.is_empty();
                if path::file_name(&path) != name || is_sparse && self.disk.is_left_out(&path) {
                    continue;
                }
                names.push(name);
                match mode {
                    Mode::Tree => self.add_folder(&path, Some((objects.clone(), id)))?,
                    Mode::Commit => self.add_folder(&path, self.submodule(&path, id))?,
                    Mode::Link => {
                        let target = self.blob(&path, &objects, id, &SOURCE_LIMIT);
                        let target = target.ok().and_then(|it| String::from_utf8(it).ok());
                        self.entries.extend(target.map(|target| (path, Entry::Link(target))));
                    }
                    Mode::Blob | Mode::BlobExecutable => {
                        self.entries.insert(path, Entry::File(objects.clone(), id));
                    }
                }
            }
        }
        names.sort_unstable();
        self.entries.insert(folder.to_owned(), Entry::Folder(names));
        Ok(())
    }

    /// The tree of a submodule that is checked out.
    fn submodule(&self, path: &str, commit: ObjectId) -> Option<(Arc<Objects>, ObjectId)> {
        self.disk.entry(path).ok()?;
        let location = self.disk.root().join(path);
        let (_, git_folder) = git::repository(&location).filter(|(top, _)| *top == location)?;
        let objects = Objects::open(&git_folder).ok()?;
        let tree = objects.tree_of(commit).inspect_err(|_| self.note_unfetched(path)).ok()?;
        Some((Arc::new(objects), tree))
    }

    /// Where a path leads through any links.
    fn find(&self, path: &str) -> Result<(&String, &Entry), ReadError> {
        const MOST_LINKS: usize = 40;
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            if path::is_absolute(&path) || path.split('/').any(|part| part == "..") {
                return Err(ReadError::OutsideProject);
            }
            let nearest = path::upwards(&path).find_map(|it| self.entries.get_key_value(it));
            path = match nearest {
                Some((link, Entry::Link(target))) => {
                    let target = path::join(path::parent(link), target);
                    path::join(&target, path[link.len()..].trim_start_matches('/'))
                }
                Some(found) if *found.0 == path => return Ok(found),
                _ => break,
            };
        }
        Err(ReadError::Missing)
    }

    fn blob(
        &self,
        path: &str,
        objects: &Objects,
        id: ObjectId,
        limit: &Limit,
    ) -> Result<Vec<u8>, ReadError> {
        objects.blob(id, limit)?.ok_or_else(|| {
            self.note_unfetched(path);
            ReadError::Other("this clone has not fetched it".to_owned())
        })
    }

    fn bytes(&self, path: &str, limit: &Limit) -> Result<Vec<u8>, ReadError> {
        match self.find(path) {
            Ok((_, Entry::File(objects, id))) => {
                // To hash the file on disk is far quicker than to undo a chain of deltas.
                let is_same = |bytes: &Vec<u8>| {
                    compute_hash(id.kind(), Kind::Blob, bytes).is_ok_and(|hash| hash == *id)
                };
                let unchanged = self.disk.bytes(path).ok().filter(is_same);
                unchanged.map_or_else(|| self.blob(path, objects, *id, limit), Ok)
            }
            Ok(_) => Err(ReadError::NotRegular),
            Err(_) if self.disk.is_kept_out_of_git(path) => self.disk.bytes(path),
            Err(cause) => Err(cause),
        }
    }

    /// Whether the disk has something here that a checkout would leave alone.
    fn is_local(&self, path: &str) -> bool {
        match self.disk.kind(path) {
            Some(EntryKind::File) => self.disk.is_kept_out_of_git(path),
            Some(EntryKind::Folder) => self.disk.is_ignored(path),
            None => false,
        }
    }
}

impl Files for Revision {
    fn read(&self, path: &str) -> Result<String, ReadError> {
        decode::source(path, self.bytes(path, &SOURCE_LIMIT)?)
    }

    fn stream(&self, path: &str) -> Result<Box<dyn BufRead + '_>, ReadError> {
        Ok(Box::new(decode::stream(Cursor::new(self.bytes(path, &LOG_LIMIT)?))?))
    }

    fn has_byte_order_mark(&self, path: &str) -> bool {
        self.bytes(path, &SOURCE_LIMIT)
            .is_ok_and(|it| encoding_rs::Encoding::for_bom(&it).is_some())
    }

    fn is_kept_out_of_git(&self, path: &str) -> bool {
        self.find(path).is_err() && self.disk.is_kept_out_of_git(path)
    }

    fn is_tracked(&self, path: &str) -> bool {
        self.entries.contains_key(path)
    }

    fn head(&self, path: &str) -> String {
        let bytes = self.bytes(path, &SOURCE_LIMIT).unwrap_or_default();
        decode::text(&bytes[..bytes.len().min(256)]).unwrap_or_default()
    }

    fn kind(&self, path: &str) -> Option<EntryKind> {
        match self.find(path) {
            Ok((_, Entry::Folder(_))) => Some(EntryKind::Folder),
            Ok(_) => Some(EntryKind::File),
            Err(_) => self.disk.kind(path).filter(|_| self.is_local(path)),
        }
    }

    fn link_target(&self, path: &str) -> Option<String> {
        Some(self.find(path).ok()?.0.clone()).filter(|target| target != path)
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let committed = match self.find(folder) {
            Ok((_, Entry::Folder(names))) => names.as_slice(),
            _ => &[],
        };
        let mut names = self.disk.list(folder);
        names.retain(|it| {
            committed.binary_search(it).is_err() && self.is_local(&path::join(folder, it))
        });
        names.extend_from_slice(committed);
        names.sort_unstable();
        names
    }

    fn all(&self) -> &[String] {
        &self.files
    }

    fn is_ignored(&self, path: &str) -> bool {
        self.disk.is_ignored(path)
    }

    fn repository_names(&self) -> &[String] {
        self.disk.repository_names()
    }
}
