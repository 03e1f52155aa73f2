//! Where the reader of a page may be when a block starts.

use crate::hosts::programs::is_sister_name;
use crate::languages::ways;
use crate::model::{Context, Place};
use crate::project::Project;
use crate::source::{AbsolutePath, SourceFile, Text, TreePath, path, pattern};

/// The folder in which pages take their reader to be when they run `cmake ..` unprepared.
const BUILD_FOLDER: &str = "build";

pub struct Folders<'a> {
    project: &'a Project,
    /// The projects around the page, innermost first, then its own folder.
    homes: Vec<AbsolutePath>,
    /// Where the last block left the reader.
    last: Option<Stop>,
    last_is_guess: bool,
    /// The level of the latest heading.
    level: usize,
}

enum Stop {
    /// In the tree: a working directory, and the nearest folder around it that exists.
    Inside { directory: AbsolutePath, existing: AbsolutePath },
    /// In another project, or nobody knows where, since a section of this level.
    Elsewhere { directories: Vec<AbsolutePath>, level: usize },
}

impl<'a> Folders<'a> {
    pub fn new(project: &'a Project, page: &SourceFile) -> Self {
        let own = path::parent(&page.path);
        let is_project =
            |folder: &&str| folder.is_empty() || ways::is_project_folder(project, folder);
        let homes =
            path::upwards(own).filter(is_project).chain([own]).map(AbsolutePath::of_tree).collect();
        Self { project, homes, last: None, last_is_guess: true, level: 0 }
    }

    pub fn start_section(&mut self, level: usize) {
        self.level = level;
        if !matches!(self.last, Some(Stop::Elsewhere { level: left, .. }) if level > left) {
            self.last = None;
        }
    }

    /// Moves the reader where the prose sends them: to a nested project, or back to the top.
    pub fn follow_prose(&mut self, prose: &str) {
        let place = pattern!(
            r#"(?i-u)\b(?:cd|enter|from|in|inside|into|open|to|under|within)\s+(?:(?:the|folder|(?:sub)?directory|project|repository)\s+)*([`*"'\[]*)([\w./\\${}<>-]+)"#
        );
        if matches!(self.last, Some(Stop::Elsewhere { .. })) {
            return;
        }
        // A table describes, and sends nobody anywhere.
        let sentences = prose.split("\n|").enumerate();
        let sentences = sentences
            .map(|(row, it)| if row == 0 { it } else { it.split_once('\n').unwrap_or_default().1 });
        for found in sentences.flat_map(|it| place.captures_iter(it)) {
            let name = found[2].replace('\\', "/");
            let name = name.trim_end_matches(['.', '/']);
            if matches!(name, "root" | "top" | "top-level") {
                self.last = None;
            }
            // What comes first may stand for the checkout, and what comes last may be a build folder.
            let rest = name.split_once('/').map(|(_, rest)| rest);
            let names =
                [name].into_iter().chain(rest).filter(|_| !found[1].is_empty() || rest.is_some());
            let names = names.flat_map(|name| {
                [Some(name), is_build_folder(path::file_name(name)).then(|| path::parent(name))]
            });
            let mut folders = names
                .flatten()
                .filter(|name| !name.is_empty())
                .flat_map(|name| self.homes.iter().map(move |home| home.join(name)));
            let is_project = |folder: &AbsolutePath| {
                folder
                    .in_tree()
                    .is_some_and(|it| !it.is_empty() && ways::is_project_folder(self.project, &it))
            };
            if let Some(folder) = folders.find(is_project) {
                self.last = Some(Stop::Inside { directory: folder.clone(), existing: folder });
                self.last_is_guess = true;
            }
        }
    }

    pub fn is_guess(&self) -> bool {
        self.last.is_none() || self.last_is_guess
    }

    /// The directories in which these commands may start, likeliest first.
    pub fn candidates<'t>(&self, commands: impl Iterator<Item = &'t Text>) -> Vec<AbsolutePath> {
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
            let below = looks_upward.then(|| base.join(BUILD_FOLDER));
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
        let inside: Vec<_> = places.map(Place::in_tree).collect();
        let existing = |folder: &'_ str| {
            let found = path::upwards(folder)
                .enumerate()
                .find(|(_, it)| self.project.sources.is_folder(it));
            found.map_or((0, TreePath::root()), |(missing, it)| (missing, TreePath::new(it)))
        };
        let best = inside
            .iter()
            .flatten()
            .map(|folder| (existing(folder), folder))
            .min_by_key(|((missing, _), _)| *missing);
        let is_plausible = |((missing, existing), folder): &((usize, TreePath), &TreePath)| {
            let first_missing = folder[existing.len()..].trim_start_matches('/').split('/').next();
            inside[0].is_some() && (*missing == 0 || first_missing.is_some_and(is_build_folder))
        };
        self.last_is_guess = context.directory_is_guess;
        self.last = Some(match best.filter(is_plausible) {
            Some(((_, existing), folder)) => {
                Stop::Inside { directory: folder.absolute(), existing: existing.absolute() }
            }
            None => {
                let level = match self.last {
                    Some(Stop::Elsewhere { level, .. }) => level,
                    _ => self.level,
                };
                Stop::Elsewhere { directories: context.directories.clone(), level }
            }
        });
    }
}

/// Whether the page has had its reader clone and enter this project, or a sister project such as
/// `name-python`, whose flags look alike. Any other clone may be this project by another name.
pub fn is_in_known_clone(project: &Project, context: &Context) -> bool {
    let is_sister = |at: &str| is_sister_name(project, path::file_name(at));
    let clones = context.mounts.iter().skip(1);
    let mut clones = clones.filter(|mount| mount.tree_path.is_some() || is_sister(&mount.at));
    let directory = context.directories.first();
    directory.is_some_and(|it| clones.any(|clone| path::below(it, &clone.at).is_some()))
}

/// Whether a command enters a folder that lies where its block started, and not where the
/// commands before it have led: it is an alternative to them.
pub fn starts_over(project: &Project, command: &str, start: &Context, now: &Context) -> bool {
    let mut words = command.split_whitespace().skip_while(|word| !is_move(word));
    let Some(folder) = words.nth(1).filter(|_| start.directories != now.directories) else {
        return false;
    };
    let is_folder =
        |place: Place| matches!(place, Place::Tree(it) if project.sources.is_folder(&it));
    let is_seen_from = |context: &Context| context.candidates(folder).any(|(_, it)| is_folder(it));
    !folder.starts_with("..")
        && now.candidates(".").any(|(_, it)| is_folder(it))
        && now.mounts == start.mounts
        && is_seen_from(start)
        && !is_seen_from(now)
}

/// Whether a command may change the directory, or what lies in one.
pub fn may_move(command: &str) -> bool {
    command.split_whitespace().any(|word| is_move(word) || word == "clone")
}

fn is_move(word: &str) -> bool {
    ["cd", "pushd", "set-location"].iter().any(|command| word.eq_ignore_ascii_case(command))
}

fn is_build_folder(name: &str) -> bool {
    let name = name.to_lowercase();
    ["build", "bld", "out", "debug", "release"].iter().any(|usual| name.contains(usual))
}
