//! Where the reader of a page may be when a block starts.

use crate::model::{Context, Place};
use crate::project::Project;
use crate::source::{SourceFile, Text, path};

/// The folder in which pages take their reader to be when they run `cmake ..` unprepared.
const BUILD_FOLDER: &str = "build";
const PROJECT_FILES: [&str; 4] = ["CMakeLists.txt", "MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel"];

pub struct Folders<'a> {
    project: &'a Project,
    /// The projects around the page, innermost first, then its own folder. Absolute.
    homes: Vec<String>,
    /// Where the last block left the reader.
    last: Option<Stop>,
    /// The level of the latest heading.
    level: usize,
}

enum Stop {
    /// In the tree: a working directory, and the nearest folder around it that exists.
    Inside { directory: String, existing: String },
    /// In another project, or nobody knows where, since a section of this level.
    Elsewhere { directories: Vec<String>, level: usize },
}

impl<'a> Folders<'a> {
    pub fn new(project: &'a Project, page: &SourceFile) -> Self {
        let own = path::parent(&page.path);
        let is_project = |folder: &&str| {
            folder.is_empty()
                || PROJECT_FILES
                    .iter()
                    .any(|name| project.sources.is_file(&path::join(folder, name)))
        };
        let homes = ancestors(own).filter(is_project).chain([own]).map(path::from_tree).collect();
        Self { project, homes, last: None, level: 0 }
    }

    pub fn start_section(&mut self, level: usize) {
        self.level = level;
        if !matches!(self.last, Some(Stop::Elsewhere { level: left, .. }) if level > left) {
            self.last = None;
        }
    }

    /// The directories in which these commands may start, likeliest first.
    pub fn candidates<'t>(&self, commands: impl Iterator<Item = &'t Text>) -> Vec<String> {
        let mut words = commands.flat_map(|command| command.split_whitespace());
        let first_hint = words.find(|word| is_move(word) || word.starts_with(".."));
        let looks_upward = first_hint.is_some_and(|word| word.starts_with(".."));
        let mut candidates = Vec::new();
        let mut bases = Vec::new();
        match &self.last {
            Some(Stop::Elsewhere { directories, .. }) => return directories.clone(),
            Some(Stop::Inside { directory, existing }) => {
                candidates
                    .extend((looks_upward && directory != existing).then(|| directory.clone()));
                bases.push(existing);
            }
            None => {}
        }
        for base in bases.into_iter().chain(&self.homes) {
            let below = looks_upward.then(|| path::join(base, BUILD_FOLDER));
            for candidate in below.into_iter().chain([base.clone()]) {
                if !candidates.contains(&candidate) {
                    candidates.push(candidate);
                }
            }
        }
        candidates
    }

    /// Settles on the candidate from which the block's `cd` commands found most of their folders.
    pub fn leave_block(&mut self, context: &Context) {
        let places = context.directories.iter().map(|directory| context.locate(directory));
        let inside: Vec<_> = places
            .map(|place| match place {
                Place::Tree(folder) => Some(folder),
                Place::Outside(_) | Place::Unknown => None,
            })
            .collect();
        let existing = |folder: &'_ str| {
            let found =
                ancestors(folder).enumerate().find(|(_, it)| self.project.sources.is_folder(it));
            found.map_or((0, String::new()), |(missing, it)| (missing, it.to_owned()))
        };
        let best = inside
            .iter()
            .flatten()
            .map(|folder| (existing(folder), folder))
            .min_by_key(|((missing, _), _)| *missing);
        self.last = Some(match best {
            Some(((missing, existing), folder))
                if inside[0].is_some()
                    && (missing == 0
                        || folder[existing.len()..]
                            .to_lowercase()
                            .trim_start_matches('/')
                            .split('/')
                            .next()
                            .is_some_and(is_build_folder)) =>
            {
                Stop::Inside {
                    directory: path::from_tree(folder),
                    existing: path::from_tree(&existing),
                }
            }
            _ => {
                let level = match self.last {
                    Some(Stop::Elsewhere { level, .. }) => level,
                    _ => self.level,
                };
                Stop::Elsewhere { directories: context.directories.clone(), level }
            }
        });
    }
}

/// Whether a command may change the directory, or what lies in one.
pub fn may_move(command: &str) -> bool {
    command.split_whitespace().any(|word| is_move(word) || word == "clone")
}

fn is_move(word: &str) -> bool {
    ["cd", "pushd", "set-location"].iter().any(|command| word.eq_ignore_ascii_case(command))
}

fn is_build_folder(name: &str) -> bool {
    ["build", "bld", "out", "debug", "release"].iter().any(|usual| name.contains(usual))
}

/// A tree path and the folders around it, up to the root.
fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| path::parent(folder)))
}
