//! Finds a command's workspace, and the Bazel version that it runs.

use std::sync::Arc;

use super::rc::{Content, content_at};
use super::release::Pinned;
use crate::model::{Context, Fault, Medium, Mismatch, Pin, Place, Version};
use crate::project::{Project, Table};
use crate::source::{Passage, Text, TreePath, UNKNOWN, UNKNOWN_WORDS, has_unknown, path};
use crate::tools::bazel::BAZEL;

const MARKERS: [&str; 4] = ["MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel", "REPO.bazel"];
/// The first major release that reads no WORKSPACE file.
const MODULES_ONLY: u32 = 9;
pub const VERSION_VARIABLE: &str = "USE_BAZEL_VERSION";
const FALLBACK_VARIABLE: &str = "USE_BAZEL_FALLBACK_VERSION";

pub struct Workspace {
    pub root: TreePath,
    pinned: Pinned,
}

/// Where a command runs.
pub struct Site {
    /// `None` for a project that is not in the tree.
    pub workspace: Option<Arc<Workspace>>,
    /// The context, in the directory that leads to the workspace.
    pub context: Context,
    /// The command may as well run in another workspace.
    pub is_guess: bool,
    /// Nothing shows where the command runs, so it may be another project's altogether.
    pub is_presumed: bool,
    /// A script has changed to a folder below the workspace's root, wherever it starts.
    pub is_below_root: bool,
}

impl Site {
    pub fn find(project: &Project, context: &Context) -> Self {
        let found = context.candidates(".").find_map(|(directory, place)| match place {
            Place::Tree(folder) => Some((around(project, &folder)?, directory)),
            Place::Outside(_) | Place::Unknown => None,
        });
        // A script that writes its own packages, as a test of rules does, runs somewhere new.
        let is_package = |file: &str| matches!(path::file_name(file), "BUILD" | "BUILD.bazel");
        let is_scratch = context.directory_is_guess
            && context.written.iter().any(|(file, it)| is_package(file) && !it.appended);
        if let Some((workspace, directory)) = found.filter(|_| !is_scratch) {
            let is_below = |(_, place): (_, Place)| matches!(place, Place::Tree(folder) if path::below(&folder, &workspace.root).is_some_and(|rest| !rest.is_empty()));
            let is_below_root =
                context.medium == Medium::Script && context.candidates(".").all(is_below);
            let (workspace, is_guess) = (Some(workspace), context.directory_is_guess);
            let context = context.in_directory(directory);
            return Self { workspace, context, is_guess, is_presumed: false, is_below_root };
        }
        let is_lost = context.directories.is_empty() || context.medium == Medium::Log;
        let workspace = is_lost.then(|| around(project, "")).flatten();
        Self {
            workspace,
            context: context.clone(),
            is_guess: true,
            is_presumed: true,
            is_below_root: false,
        }
    }

    /// Whether the version is one that a job tries the workspace's rc files on, and not the one
    /// that they are written for.
    pub fn tries_other_version(&self, project: &Project) -> bool {
        let own = &self.own_pin();
        project.config.bazel_version.is_none()
            && self.context.medium != Medium::Log
            && self.pinned(project) != *own
            && (*own != Pinned::Not || self.is_leg() || self.context.versions.of(BAZEL).is_some())
    }

    /// Whether a CI file gives the version, so that other jobs may run the same text on others.
    pub fn has_version_of_job(&self, project: &Project) -> bool {
        let is_in_ci_file = |pin: &Pin| {
            matches!(path::extension(&project.sources.get(pin.span.file).path), "yml" | "yaml")
        };
        self.is_leg() || self.context.versions.of(BAZEL).is_some_and(is_in_ci_file)
    }

    /// Bazel's launchers run this script in its place, and it may add any flag.
    pub fn has_wrapper(&self, project: &Project) -> bool {
        let has = |name| {
            let wrapper = self.workspace.as_ref().map(|it| path::join(&it.root, name));
            wrapper.is_some_and(|wrapper| project.sources.is_file(&wrapper))
        };
        ["tools/bazel", "tools/bazel.bat", "tools/bazel.ps1"].into_iter().any(has)
    }

    /// The fault of a workspace that only a WORKSPACE file defines, under a release that reads none.
    pub fn unreadable(&self, project: &Project) -> Option<Fault> {
        let is_run =
            !self.is_presumed && !matches!(self.context.medium, Medium::Docs | Medium::Log);
        let root = &self.workspace.as_ref().filter(|_| is_run)?.root;
        let module = root.join("MODULE.bazel");
        let may_have_module = project.sources.is_file(&module)
            || project.may_appear(&module)
            || self.context.written.contains_key(&module.absolute());
        if may_have_module {
            return None;
        }
        let Pinned::Exactly(version) = self.pinned(project) else { return None };
        let mut names = ["WORKSPACE.bazel", "WORKSPACE"]
            .into_iter()
            .filter(|_| version.major() >= MODULES_ONLY);
        let file = names.find_map(|name| project.sources.load(&path::join(root, name)).ok())?;
        // An empty one only marks the root, which it still does.
        let text = Text::whole_file(&file);
        let first =
            text.lines().map(str::trim).find(|it| !it.is_empty() && !it.starts_with('#'))?;
        let mismatch =
            Mismatch::TooNew(format!("Bazel {version}"), format!("Bazel {MODULES_ONLY}"));
        let fault = Fault::new(mismatch, text.part(first).span()?, &file.path)
            .because("there is no `MODULE.bazel`");
        Some(
            fault.remedy(format!(
                "move its dependencies there, or stay before Bazel {MODULES_ONLY}"
            )),
        )
    }

    /// What the workspace itself pins, whichever version it is being checked for.
    pub fn own_pin(&self) -> Pinned {
        self.workspace.as_ref().map_or(Pinned::Not, |workspace| workspace.pinned.clone())
    }

    fn is_leg(&self) -> bool {
        let variable = self.context.environment.get(VERSION_VARIABLE).and_then(Text::origin);
        variable.is_some_and(|it| it.hops().any(|hop| hop.passage == Passage::Matrix))
    }

    pub fn pinned(&self, project: &Project) -> Pinned {
        let installed = || self.context.versions.of(BAZEL).map(|pin| pin.version.clone());
        if let Some(version) = project.config.bazel_version.clone().or_else(installed) {
            return Pinned::Exactly(version);
        }
        let variable = |name| self.context.environment.get(name).filter(|it| !it.is_empty());
        if let Some(value) = variable(VERSION_VARIABLE) {
            return read_pin(value);
        }
        let is_own = !self.is_presumed || self.context.medium == Medium::Log;
        let Some(workspace) = self.workspace.as_ref().filter(|_| is_own) else {
            return Pinned::Not;
        };
        let absolute = |name: &str| workspace.root.join(name).absolute();
        let is_written = |name| self.context.written.contains_key(&absolute(name));
        let fallback = variable(FALLBACK_VARIABLE).map(Text::as_str);
        if fallback.is_none() && ![".bazeliskrc", ".bazelversion"].into_iter().any(is_written) {
            return workspace.pinned.clone();
        }
        let read = |name: &str| match content_at(project, &self.context, &absolute(name)) {
            Content::Found(_, texts) => Some(texts.iter().map(Text::as_str).collect()),
            Content::Missing(_) | Content::Unseen => None,
        };
        chosen_by(read, fallback).unwrap_or(Pinned::Not)
    }
}

/// The workspace that holds a folder of the tree. Without a marker file, an rc file or a pin at
/// least shows where one is meant to be.
pub fn around(project: &Project, folder: &str) -> Option<Arc<Workspace>> {
    if folder == ".." || folder.starts_with("../") || path::is_absolute(folder) {
        return None;
    }
    static AROUND: Table<str, Option<Arc<Workspace>>> = Table::new(|project, folder| {
        let nearest_with = |names: &[&str]| {
            path::upwards(folder).find(|folder| {
                names.iter().any(|name| project.sources.is_file(&path::join(folder, name)))
            })
        };
        // A folder that is not there is made by the script: a clone of something else, perhaps.
        let root = nearest_with(&MARKERS)
            .or_else(|| nearest_with(&[".bazelrc", ".bazelversion"]))
            .filter(|_| project.sources.is_folder(folder))?;
        Some(Arc::new(Workspace { root: TreePath::new(root), pinned: pin_of(project, root) }))
    });
    Option::clone(&AROUND.get(project, folder))
}

/// Bazelisk reads the workspace's own root only. An enclosing pin still shows which releases the
/// project has left behind, unless the workspace is of a kind that only those can read.
fn pin_of(project: &Project, root: &str) -> Pinned {
    let found = path::upwards(root).find_map(|folder| Some((folder, pin_in(project, folder)?)));
    let has = |name: &&str| project.sources.is_file(&path::join(root, name));
    let is_legacy = || MARKERS.into_iter().find(has).is_some_and(|it| it.starts_with("WORKSPACE"));
    match found {
        Some((folder, Pinned::Exactly(version) | Pinned::Before(version))) if folder != root => {
            let is_unreadable = version.major() >= MODULES_ONLY && is_legacy();
            if is_unreadable { Pinned::Not } else { Pinned::AtLeast(version) }
        }
        Some((_, pinned)) => pinned,
        None => Pinned::Not,
    }
}

fn pin_in(project: &Project, folder: &str) -> Option<Pinned> {
    chosen_by(
        |name| Some(project.sources.load(&path::join(folder, name)).ok()?.text.to_string()),
        None,
    )
}

/// Bazelisk's choice from the files in a workspace's root. An empty value chooses nothing.
fn chosen_by(read: impl Fn(&str) -> Option<String>, fallback: Option<&str>) -> Option<Pinned> {
    let settings = read(".bazeliskrc").unwrap_or_default();
    if settings.lines().any(|line| line.starts_with([UNKNOWN, UNKNOWN_WORDS])) {
        return Some(Pinned::Not);
    }
    let setting = |wanted: &str| {
        let mut pairs = settings.lines().filter_map(|line| line.split_once('='));
        pairs.rfind(|(name, _)| name.trim() == wanted).map(|(_, value)| value.trim())
    };
    let version = read(".bazelversion");
    let fallback = fallback.or_else(|| setting(FALLBACK_VARIABLE));
    let fallback = fallback.map(|it| it.trim_start_matches("warn:").trim_start_matches("silent:"));
    let mut choices =
        [setting(VERSION_VARIABLE), version.as_deref(), fallback].into_iter().flatten();
    choices.find(|it| !it.trim().is_empty()).map(read_pin)
}

/// A line such as `fork/5.0.1` numbers a wrapper, and the Bazel version may follow it.
fn read_pin(text: &str) -> Pinned {
    let mut lines = text.lines().map(|line| line.trim().trim_start_matches("bazelbuild/"));
    let line = lines.find(|line| !line.is_empty() && !line.starts_with('#') && !line.contains('/'));
    match line.filter(|_| !has_unknown(text)).and_then(Version::parse) {
        Some(version) if line.is_some_and(|line| line.contains("-pre")) => Pinned::Before(version),
        Some(version) => Pinned::Exactly(version),
        None => Pinned::Not,
    }
}
