//! What a clone's own records say: the files that it tracks, and its names.

use std::fs;
use std::path::{Path, PathBuf};

use super::location::with_slashes;
use crate::source::path;

/// The tree paths in git's index. A missing or damaged index tracks nothing.
pub fn tracked_files(root: &Path) -> Vec<String> {
    let Some((work_tree, git_folder)) = repository(root) else { return Vec::new() };
    let location = git_folder.join("index");
    let (skip_checksum, options) = (true, gix_index::decode::Options::default());
    let index = location
        .is_file()
        .then(|| gix_index::File::at(location, gix_hash::Kind::Sha1, skip_checksum, options));
    let Some(Ok(index)) = index else { return Vec::new() };
    let folder = with_slashes(root.strip_prefix(work_tree).unwrap_or(root));
    let paths = index.entries().iter().filter_map(|entry| str::from_utf8(entry.path(&index)).ok());
    paths.filter_map(|tracked| path::below(tracked, &folder)).map(str::to_owned).collect()
}

/// The name of the root folder, then those of the remotes' repositories.
pub fn repository_names(root: &Path) -> Vec<String> {
    let settings = repository(root).and_then(|(_, git_folder)| {
        let shared = read(&git_folder.join("commondir")).unwrap_or_default();
        read(&git_folder.join(shared.trim()).join("config"))
    });
    let remotes = settings.iter().flat_map(|settings| settings.lines()).filter_map(|line| {
        let (_, address) = line.split_once('=').filter(|(key, _)| key.trim() == "url")?;
        let name = address.trim().trim_end_matches('/').rsplit(['/', ':']).next()?;
        Some(name.trim_end_matches(".git"))
    });
    let mut names: Vec<String> = Vec::new();
    for name in root.file_name().and_then(|name| name.to_str()).into_iter().chain(remotes) {
        if !names.iter().any(|known| known == name) {
            names.push(name.to_owned());
        }
    }
    names
}

/// The top of the work tree, and git's folder, to which a linked work tree only points.
fn repository(root: &Path) -> Option<(&Path, PathBuf)> {
    let work_tree = root.ancestors().find(|folder| folder.join(".git").exists())?;
    let marker = work_tree.join(".git");
    match read(&marker) {
        Some(pointer) => Some((work_tree, work_tree.join(pointer.strip_prefix("gitdir:")?.trim()))),
        None => Some((work_tree, marker)),
    }
}

fn read(location: &Path) -> Option<String> {
    location.is_file().then(|| fs::read_to_string(location).ok())?
}
