//! Paths with `/`, the same on every system.
//!
//! Scripts and evaluators work with absolute paths in an imagined file system, where the project
//! lies in a folder of a fixed name. A tree path is relative to that folder. Its real name differs
//! between checkouts, so whatever takes it out of its path gets unknown text.
//!
//! The free functions work on text, such as a script's value, that may be either kind or neither.

use std::borrow::Borrow;
use std::fmt;
use std::ops::{Deref, Range};
use std::sync::{Arc, LazyLock};

use super::partial::{UNKNOWN_TEXT, has_unknown};

const ROOT: &str = "/PROJECT_ROOT";

/// A path from the project's root, which need not exist. The default is the root itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TreePath(Arc<str>);

/// A normalised path in the imagined file system. It may hold unknown pieces.
///
/// It is not `AsRef<str>`, so that it cannot be given where a tree path is made from text.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AbsolutePath(Arc<str>);

impl TreePath {
    pub fn new(tree_path: impl AsRef<str>) -> Self {
        Self(tree_path.as_ref().into())
    }

    pub fn root() -> Self {
        Self::default()
    }

    /// Where it lies if no mount is in between.
    pub fn absolute(&self) -> AbsolutePath {
        AbsolutePath::of_tree(&self.0)
    }
}

impl AbsolutePath {
    /// `None` for text that is relative.
    pub fn new(text: &str) -> Option<Self> {
        is_absolute(text).then(|| Self(normalise(text).into()))
    }

    /// The top of the file system.
    pub fn top() -> Self {
        Self("/".into())
    }

    /// Where the project lies, for `$PWD`, `$GITHUB_WORKSPACE`, `__file__` and `CMAKE_SOURCE_DIR`.
    pub fn project() -> &'static Self {
        static PROJECT: LazyLock<AbsolutePath> = LazyLock::new(|| AbsolutePath(ROOT.into()));
        &PROJECT
    }

    pub fn of_tree(tree_path: impl AsRef<str>) -> Self {
        Self::project().join(tree_path.as_ref())
    }

    /// The tree path, where no mount is in between.
    pub fn in_tree(&self) -> Option<TreePath> {
        to_tree(self).map(TreePath::new)
    }
}

macro_rules! read_as_text {
    ($($kind:ty),*) => {$(
        impl $kind {
            pub fn as_str(&self) -> &str {
                &self.0
            }

            pub fn join(&self, path: &str) -> Self {
                Self(join(self, path).into())
            }

            pub fn parent(&self) -> Self {
                Self(parent(self).into())
            }
        }

        impl Deref for $kind {
            type Target = str;

            fn deref(&self) -> &str {
                self.as_str()
            }
        }

        impl fmt::Display for $kind {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str(self)
            }
        }
    )*};
}
read_as_text!(TreePath, AbsolutePath);

impl Borrow<str> for AbsolutePath {
    fn borrow(&self) -> &str {
        self
    }
}

pub fn is_absolute(path: &str) -> bool {
    match path.as_bytes() {
        [b'/' | b'\\' | b'~', ..] => true,
        [drive, b':', ..] => drive.is_ascii_alphabetic(),
        _ => false,
    }
}

/// Whether it names text that is in no file: a typed command, standard input, a bundled schema.
pub fn is_label(path: &str) -> bool {
    path.starts_with('<')
}

/// `path` seen from `folder`, normalised.
pub fn join(folder: &str, path: &str) -> String {
    if is_absolute(path) || folder.is_empty() {
        normalise(path)
    } else {
        let joined = [folder, "/", path].concat();
        if is_normal(joined.as_bytes()) { joined } else { normalise(&joined) }
    }
}

/// Turns backslashes into slashes and resolves `.` and `..`, without looking at any disk.
pub fn normalise(path: &str) -> String {
    if is_normal(path.as_bytes()) {
        return path.to_owned();
    }
    let rooted = path.starts_with(['/', '\\']);
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split(['/', '\\']) {
        match (part, parts.last()) {
            ("" | ".", _) => {}
            ("..", None) if rooted => {}
            // An unknown piece may hold any number of folders.
            ("..", Some(last)) if *last != ".." && !has_unknown(last) => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    format!("{}{}", if rooted { "/" } else { "" }, parts.join("/"))
}

/// A quick test that most paths pass. It also fails for some that are normal.
fn is_normal(path: &[u8]) -> bool {
    let is_odd = |pair: &[u8]| matches!(pair, [b'/', b'/' | b'.'] | [b'\\', _]);
    !matches!(path, [b'.', ..] | [.., b'/' | b'\\']) && !path.windows(2).any(is_odd)
}

pub fn parent(path: &str) -> &str {
    match path.rfind('/') {
        Some(0) => "/",
        Some(slash) => &path[..slash],
        None => "",
    }
}

/// A tree path, and each folder above it up to the root.
pub fn upwards(tree_path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(tree_path), |entry| {
        Some(parent(entry)).filter(|above| above != entry)
    })
}

pub fn file_name(path: &str) -> &str {
    if ends_in_root_name(path) { UNKNOWN_TEXT } else { &path[before_file_name(path).len()..] }
}

/// Up to the last slash, and with it.
pub fn before_file_name(path: &str) -> &str {
    &path
        [..path.bytes().rposition(|byte| matches!(byte, b'/' | b'\\')).map_or(0, |slash| slash + 1)]
}

/// What follows the last dot of the file's name, or nothing. A leading dot does not count.
pub fn extension(path: &str) -> &str {
    match file_name(path).rsplit_once('.') {
        Some((stem, extension)) if !stem.is_empty() => extension,
        _ => "",
    }
}

/// Tells the paths that end as a pattern does, and hold what stands before its `*`, in any case.
pub fn like(pattern: &str) -> impl Fn(&str) -> bool {
    let (part, ending) = pattern.split_once('*').unwrap_or(("", pattern));
    move |path| ends_and_holds(path.as_bytes(), ending.as_bytes(), part.as_bytes())
}

fn ends_and_holds(path: &[u8], ending: &[u8], part: &[u8]) -> bool {
    let start = path.len().checked_sub(ending.len());
    start.is_some_and(|start| path[start..].eq_ignore_ascii_case(ending))
        && (part.is_empty() || path.windows(part.len()).any(|it| it.eq_ignore_ascii_case(part)))
}

/// Whether the extension is one of these, in any case: Windows users save `README.MD`.
pub fn has_extension(path: &str, extensions: &[&str]) -> bool {
    let found = extension(path);
    extensions.iter().any(|wanted| found.eq_ignore_ascii_case(wanted))
}

/// The rest of `path` below `folder`: empty if they are the same.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder)?;
    if rest.is_empty() || folder.is_empty() || folder.ends_with('/') {
        return Some(rest);
    }
    rest.strip_prefix('/')
}

/// The rest of a path that starts in the project.
pub fn to_tree(absolute: &str) -> Option<&str> {
    below(absolute, ROOT)
}

/// Whether a path, of which the rest may be unknown, starts in the project.
pub fn starts_in_tree(text: &str) -> bool {
    text.starts_with(ROOT)
}

pub fn mentions_root(text: &str) -> bool {
    text.contains(ROOT)
}

pub fn ends_in_root_name(text: &str) -> bool {
    text.ends_with(ROOT)
}

/// Whether a slice would hold a part of the root's name, or all of it without its slash.
pub fn cuts_root_name(text: &str, slice: &Range<usize>) -> bool {
    let cuts = |at: usize, least: usize| {
        let mut starts = (least..ROOT.len()).filter_map(|back| at.checked_sub(back));
        starts.any(|start| text.as_bytes()[start..].starts_with(ROOT.as_bytes()))
    };
    !slice.is_empty() && (cuts(slice.start, 1) || cuts(slice.end, 2))
}

/// Text that was worked out from `source`, in which the name of the project's folder is unknown
/// wherever it has left its place in a path.
pub fn without_root_name(source: &str, derived: String) -> String {
    if !mentions_root(source) {
        return derived;
    }
    let (name, mut result) = (&ROOT[1..], derived.clone());
    for (start, _) in derived.to_ascii_uppercase().rmatch_indices(name) {
        if !derived[..start].ends_with(['/', '\\']) || !derived[start..].starts_with(name) {
            result.replace_range(start..start + name.len(), UNKNOWN_TEXT);
        }
    }
    result
}

/// Text that may hold absolute paths of the project, for a message.
pub fn display(text: &str) -> String {
    super::printable(&text.replace(&format!("{ROOT}/"), "").replace(ROOT, "."))
}
