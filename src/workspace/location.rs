//! Real paths: where a name leads, and which project it belongs to.

use std::io;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use crate::config;

/// The nearest folder, from `location` upward, that holds flaglint.toml or .git.
pub fn find_root(location: &Path) -> Option<&Path> {
    let is_root = |folder: &&Path| {
        [config::FILE_NAME, ".git"].iter().any(|marker| folder.join(marker).exists())
    };
    location.ancestors().find(is_root)
}

/// Resolves every link, and leaves off the `\\?\` that Windows puts before a drive.
pub fn canonical(location: &Path) -> io::Result<PathBuf> {
    let resolved = location.canonicalize()?;
    let plain = resolved.to_str().and_then(|text| text.strip_prefix(r"\\?\"));
    Ok(plain.map(PathBuf::from).filter(|plain| plain.is_absolute()).unwrap_or(resolved))
}

/// Resolves the folders of an absolute path. A file keeps its own name, which tells its kind, and
/// need not exist.
pub fn real_location(location: &Path) -> PathBuf {
    match (location.parent(), location.file_name()) {
        (Some(folder), Some(name)) if !location.is_dir() => real_location(folder).join(name),
        _ => canonical(location).unwrap_or_else(|_| location.to_owned()),
    }
}

pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}
