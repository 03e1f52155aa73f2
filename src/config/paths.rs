//! Which files are left out: by the user's patterns, or as other people's code.

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashMap;

use super::{Config, SUBMODULES_FILE};
use crate::source::{Files, Sources, path};

/// In lower case, and without `-` and `_` between words.
const VENDORED_FOLDERS: [&str; 11] = [
    "thirdparty",
    "3rdparty",
    "vendor",
    "vendored",
    "extern",
    "external",
    "externals",
    "_deps",
    "nodemodules",
    "sitepackages",
    ".venv",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exclusion {
    Configured,
    Vendored,
}

#[derive(Clone, Debug)]
pub struct Submodule {
    /// A tree path.
    pub folder: String,
    pub url: String,
}

/// Patterns in the syntax of .gitignore.
#[derive(Clone, Debug, Default)]
pub struct Patterns(Option<Gitignore>);

impl Config {
    /// Why a walk that starts at `folder` leaves out a path below it.
    pub fn exclusion(&self, path: &str, folder: &str) -> Option<Exclusion> {
        self.exclusion_with(path, folder, |ancestor| self.is_vendored(ancestor))
    }

    /// The files that a walk which starts at `folder` keeps. It looks at each folder once.
    pub fn included<'a>(
        &'a self,
        files: impl IntoIterator<Item = &'a String>,
        folder: &'a str,
    ) -> impl Iterator<Item = &'a String> {
        let mut verdicts = FxHashMap::default();
        files.into_iter().filter(move |&file| {
            let is_vendored = |it| *verdicts.entry(it).or_insert_with(|| self.is_vendored(it));
            self.exclusion_with(file, folder, is_vendored).is_none()
        })
    }

    fn exclusion_with<'a>(
        &self,
        path: &'a str,
        folder: &str,
        is_vendored: impl FnMut(&'a str) -> bool,
    ) -> Option<Exclusion> {
        if let Some(excluded) = self.exclude.verdict(path, folder) {
            return excluded.then_some(Exclusion::Configured);
        }
        ancestors(path, folder).skip(1).any(is_vendored).then_some(Exclusion::Vendored)
    }

    fn is_vendored(&self, folder: &str) -> bool {
        is_vendored_name(path::file_name(folder))
            || self.submodules.iter().any(|submodule| submodule.folder == folder)
            || self.files.as_deref().is_some_and(|files| is_copy(files, folder))
    }

    pub fn is_in_submodule(&self, tree_path: &str) -> bool {
        self.submodule_of(tree_path).is_some()
    }

    pub fn submodule_of(&self, tree_path: &str) -> Option<&Submodule> {
        self.submodules.iter().find(|it| path::below(tree_path, &it.folder).is_some())
    }
}

impl Patterns {
    /// An error holds the position of the pattern at fault.
    pub fn new<'a>(patterns: impl IntoIterator<Item = &'a str>) -> Result<Self, (usize, String)> {
        let mut builder = GitignoreBuilder::new("");
        builder.allow_unclosed_class(false);
        for (position, pattern) in patterns.into_iter().enumerate() {
            // Git takes `./docs` for a pattern that matches nothing, which nobody means.
            let anchored = pattern.strip_prefix('.').filter(|rest| rest.starts_with('/'));
            builder
                .add_line(None, anchored.unwrap_or(pattern))
                .map_err(|error| (position, error.to_string()))?;
        }
        let built = builder.build().map_err(|error| (0, error.to_string()))?;
        Ok(Self((!built.is_empty()).then_some(built)))
    }

    /// `true` if a pattern matches the file or one of its folders below `folder`, `false` if one
    /// with `!` does. The innermost match decides.
    pub fn verdict(&self, path: &str, folder: &str) -> Option<bool> {
        let patterns = self.0.as_ref()?;
        ancestors(path, folder).find_map(|entry| match patterns.matched(entry, entry != path) {
            Match::None => None,
            found => Some(found.is_ignore()),
        })
    }
}

/// Those that .gitmodules lists.
pub fn submodules(sources: &Sources) -> Vec<Submodule> {
    let text = sources.files.read(SUBMODULES_FILE).unwrap_or_default();
    let of_section = |section: &str| {
        let value = |key: &str| {
            let mut entries = section.lines().filter_map(|line| line.split_once('='));
            entries.find(|entry| entry.0.trim() == key).map(|entry| entry.1.trim())
        };
        let url = value("url").unwrap_or_default().to_owned();
        Some(Submodule { folder: path::normalise(value("path")?), url })
    };
    text.split("[submodule").filter_map(of_section).collect()
}

/// The path and its folders, innermost first, as far as they lie below `folder`.
fn ancestors<'a>(path: &'a str, folder: &str) -> impl Iterator<Item = &'a str> {
    let shortest = if path::is_absolute(path) { path.len() } else { folder.len() };
    path::upwards(path).take_while(move |entry| entry.len() > shortest)
}

fn is_vendored_name(name: &str) -> bool {
    let letters = name
        .bytes()
        .enumerate()
        .filter(|(position, byte)| *position == 0 || !matches!(byte, b'-' | b'_'))
        .map(|(_, byte)| byte.to_ascii_lowercase());
    VENDORED_FOLDERS.iter().any(|vendored| letters.clone().eq(vendored.bytes()))
}

/// Whether a folder holds a copy of another project: it has a licence of its own, and either a
/// version in its name or CI files that run only from a repository's root.
fn is_copy(files: &dyn Files, folder: &str) -> bool {
    const LICENCES: [&str; 3] = ["LICEN", "COPYING", "COPYRIGHT"];
    const CI_FILES: [&str; 6] =
        [".github", ".circleci", ".travis.yml", ".cirrus.yml", "appveyor.yml", ".appveyor.yml"];
    // A pipeline at the root may include those of its folders.
    const GITLAB: &str = ".gitlab-ci.yml";
    let holds = |name: &str| files.kind(&path::join(folder, name)).is_some();
    let has_ci =
        || CI_FILES.into_iter().any(holds) || holds(GITLAB) && files.kind(GITLAB).is_none();
    let is_licence = |name: &String| LICENCES.iter().any(|it| name.starts_with(it));
    (ends_in_version(path::file_name(folder)) || has_ci())
        && files.list(folder).iter().any(is_licence)
}

/// As in `zlib-1.3.1` and `snappy-fef67ac`.
fn ends_in_version(name: &str) -> bool {
    const SHORTEST_HASH: usize = 7;
    let Some((_, end)) = name.rsplit_once('-') else { return false };
    let numbers = end.trim_start_matches('v');
    numbers.contains('.') && numbers.split('.').all(|number| number.parse::<u32>().is_ok())
        || end.len() >= SHORTEST_HASH && end.bytes().all(|byte| byte.is_ascii_hexdigit())
}
