//! The circumstances in which a command runs.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Versions;
use crate::source::{AbsolutePath, MARKERS, Span, Text, TreePath, has_unknown, path, wildcards};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Context {
    /// The working directory: one entry where it is known, none where it is not, and
    /// the candidates, likeliest first, for a script or document that may start in several.
    pub directories: Vec<AbsolutePath>,
    /// The directories rest on a guess about where the script or reader starts.
    pub directory_is_guess: bool,
    /// Later mounts hide earlier ones.
    pub mounts: Arc<Vec<Mount>>,
    pub os: Option<Os>,
    /// As `uname -m` names it, with the place that gives the whole job its machine.
    pub processor: Option<(&'static str, Span)>,
    pub medium: Medium,
    pub versions: Versions,
    /// The exported variables that the host saw being set. All others are unknown.
    pub environment: Arc<BTreeMap<String, Text>>,
    /// Files that earlier steps wrote or changed.
    pub written: Arc<BTreeMap<AbsolutePath, WrittenFile>>,
    /// Patterns for what earlier steps deleted or moved, in order: absolute where the place is
    /// known, and else as the step spells them.
    pub removed: Arc<Vec<String>>,
    /// An earlier step ran something that was not followed, and may have written any file.
    pub after_opaque_step: bool,
    /// The script counts on this command failing.
    pub expected_to_fail: bool,
    /// The environment may reach builds of other packages too, as `CMAKE_ARGS` does.
    pub shared_with_other_projects: bool,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Deserialize, serde::Serialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Os {
    Linux,
    Macos,
    Windows,
}

/// What kind of text a command stands in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Medium {
    /// After `--` on flaglint's own command line.
    Typed,
    /// A script, workflow or image, which runs as written.
    Script,
    /// Documentation: placeholders, alternatives, and no cache between commands.
    Docs,
    /// A log, which may have lost quoting, the command's end and its files.
    Log,
    /// A preset, rc file or driver, which a tool checks with no caller.
    Stored,
    /// One flag that was found by its look. The command around it is made up.
    Mention,
}

/// Says what lies at an absolute path.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mount {
    pub at: AbsolutePath,
    /// The tree path that is seen there, or `None` for another project's files.
    pub tree_path: Option<TreePath>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct WrittenFile {
    /// May hold unknown pieces, or be one.
    pub text: Text,
    /// The text follows what the tree holds at that path.
    pub appended: bool,
}

/// Where a path leads.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Tree(TreePath),
    Outside(AbsolutePath),
    Unknown,
}

impl Place {
    pub fn in_tree(self) -> Option<TreePath> {
        if let Self::Tree(tree_path) = self { Some(tree_path) } else { None }
    }
}

impl Context {
    /// In the project's root, with nothing else known.
    pub fn at_root(medium: Medium) -> Self {
        Self {
            directories: vec![AbsolutePath::project().clone()],
            directory_is_guess: false,
            mounts: Arc::new(vec![Mount {
                at: AbsolutePath::project().clone(),
                tree_path: Some(TreePath::root()),
            }]),
            os: None,
            processor: None,
            medium,
            versions: Versions::default(),
            environment: Arc::default(),
            written: Arc::default(),
            removed: Arc::default(),
            after_opaque_step: false,
            expected_to_fail: false,
            shared_with_other_projects: false,
        }
    }

    /// In a folder of the tree, with nothing else known.
    pub fn in_folder(medium: Medium, tree_path: impl AsRef<str>) -> Self {
        Self { directories: vec![AbsolutePath::of_tree(tree_path)], ..Self::at_root(medium) }
    }

    /// The same context once the working directory is settled.
    pub fn in_directory(&self, directory: &AbsolutePath) -> Self {
        Self { directories: vec![directory.clone()], ..self.clone() }
    }

    /// Whether an earlier step has checked out another project, which a command may then be for.
    pub fn has_other_projects(&self) -> bool {
        self.mounts.iter().any(|mount| mount.tree_path.is_none())
    }

    /// The absolute form of a path, seen from the likeliest directory.
    pub fn absolute(&self, path: &str) -> Option<AbsolutePath> {
        if has_unknown(path) {
            return None;
        }
        AbsolutePath::new(path).or_else(|| Some(self.directories.first()?.join(path)))
    }

    /// Where a path leads, seen from the likeliest directory.
    pub fn locate(&self, path: &str) -> Place {
        let Some(absolute) = self.absolute(path).filter(|absolute| !has_unknown(absolute)) else {
            return Place::Unknown;
        };
        let mounted = self
            .mounts
            .iter()
            .rev()
            .find_map(|mount| Some((mount, path::below(&absolute, &mount.at)?)));
        match mounted {
            Some((Mount { tree_path: Some(folder), .. }, rest)) => Place::Tree(folder.join(rest)),
            // `cmake ..` at the root shows that the guess is wrong: it runs in a build folder.
            None if self.directory_is_guess
                && path::below(AbsolutePath::project(), &absolute).is_some() =>
            {
                Place::Unknown
            }
            _ => Place::Outside(absolute),
        }
    }

    /// One name for a folder, whichever mount it is reached through.
    pub fn canonical(&self, absolute: &AbsolutePath) -> AbsolutePath {
        match self.locate(absolute) {
            Place::Tree(tree_path) => tree_path.absolute(),
            Place::Outside(_) | Place::Unknown => absolute.clone(),
        }
    }

    /// That name for a path, seen from the likeliest directory.
    pub fn canonical_of(&self, path: &str) -> Option<AbsolutePath> {
        Some(self.canonical(&self.absolute(path)?))
    }

    /// Whether deleting what an entry of `removed` stands for may delete a file.
    pub fn may_delete(&self, removed: &str, file: &AbsolutePath) -> bool {
        let pattern = match self.locate(removed) {
            Place::Tree(tree_path) => tree_path.absolute().to_string(),
            Place::Outside(_) | Place::Unknown => removed.replace(MARKERS, "*"),
        };
        wildcards::matches(&pattern, file) || wildcards::matches(&format!("{pattern}/*"), file)
    }

    /// Where a path leads from each candidate directory, with that directory.
    pub fn candidates<'a>(
        &'a self,
        path: &'a str,
    ) -> impl Iterator<Item = (&'a AbsolutePath, Place)> {
        self.directories
            .iter()
            .map(move |directory| (directory, self.locate(&directory.join(path))))
    }
}

impl Os {
    pub const ALL: [Self; 3] = [Self::Linux, Self::Macos, Self::Windows];

    pub fn name(self) -> &'static str {
        match self {
            Self::Linux => "Linux",
            Self::Macos => "macOS",
            Self::Windows => "Windows",
        }
    }
}
