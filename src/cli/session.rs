//! Turns the paths or the command that the user gave into projects and targets.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, slice};

use indexmap::IndexMap;

use super::arguments::Input;
use super::{Failure, progress, threads};
use crate::config::{Config, Exclusion};
use crate::filter::{Scope, since::EarlierFindings};
use crate::graph::Target;
use crate::model::Os;
use crate::project::Project;
use crate::report::{Locator, pretty};
use crate::source::{Basis, Files, Sources, path};
use crate::workspace::{self, Cache, Ledger, STANDARD_INPUT, Workspace};

/// One project, and what to check in it.
pub struct Session {
    pub workspace: Arc<Workspace>,
    pub project: Project,
    pub target: Target,
    pub scope: Scope,
    /// Empty without `--since`.
    pub earlier: EarlierFindings,
    pub cache: Option<Cache>,
    working_directory: PathBuf,
}

/// A session for each project that the paths lie in. They are never dropped, which would take
/// longer than a small check does.
pub fn open(paths: &[PathBuf], input: &Input) -> Result<&'static mut [Session], Failure> {
    open_with(paths, input, false)
}

/// The one session for at most one path.
pub fn open_one(path: Option<&PathBuf>, input: &Input) -> Result<&'static Session, Failure> {
    match open(path.map(slice::from_ref).unwrap_or_default(), input)? {
        [session] => Ok(session),
        _ => Err("the file and --stdin-filename lie in different projects".to_owned().into()),
    }
}

pub fn open_with(
    paths: &[PathBuf],
    input: &Input,
    uses_cache: bool,
) -> Result<&'static mut [Session], Failure> {
    let here = env::current_dir()
        .and_then(|folder| workspace::canonical(&folder))
        .map_err(|error| format!("cannot find the working directory: {error}"))?;
    let mut by_root: IndexMap<PathBuf, Vec<Named>> = IndexMap::new();
    let chosen = input.project.as_deref().map(project_folder).transpose()?;
    for named in named_inputs(paths, input, &here)? {
        let root = chosen.as_deref().unwrap_or_else(|| named.root(&here));
        by_root.entry(root.to_owned()).or_default().push(named);
    }
    threads::start();
    // The user may be typing.
    if !by_root.values().flatten().any(Named::is_standard_input) {
        progress::start();
    }
    let sessions = by_root
        .into_iter()
        .map(|(root, named)| Session::new(root, &named, input, here.clone(), uses_cache))
        .collect::<Result<Vec<_>, _>>()?;
    progress::start();
    Ok(sessions.leak())
}

fn project_folder(folder: &Path) -> Result<PathBuf, String> {
    let found = workspace::canonical(folder).ok().filter(|folder| folder.is_dir());
    found.ok_or_else(|| format!("--project: {} is not a folder", folder.display()))
}

enum Named {
    OnDisk(PathBuf),
    /// With the file whose content it is.
    StandardInput(Option<PathBuf>),
}

fn named_inputs(paths: &[PathBuf], input: &Input, here: &Path) -> Result<Vec<Named>, String> {
    let locate = |path: &PathBuf| workspace::real_location(&here.join(path));
    let is_dash = |path: &&PathBuf| path.as_os_str() == "-";
    let mut named: Vec<_> =
        paths.iter().filter(|path| !is_dash(path)).map(locate).map(Named::OnDisk).collect();
    if input.stdin_filename.as_ref().is_some_and(|path| path.is_dir()) {
        return Err("--stdin-filename names a folder, not a file".to_owned());
    }
    if named.len() < paths.len() || input.stdin_filename.is_some() {
        named.push(Named::StandardInput(input.stdin_filename.as_ref().map(locate)));
    }
    if named.is_empty() {
        named.push(Named::OnDisk(here.to_owned()));
    }
    Ok(named)
}

impl Named {
    fn is_standard_input(&self) -> bool {
        matches!(self, Self::StandardInput(_))
    }

    /// What belongs to no project is checked against the one in the working directory, except
    /// for a folder elsewhere, which is a project of its own.
    fn root<'a>(&'a self, here: &'a Path) -> &'a Path {
        let location = match self {
            Self::OnDisk(location) | Self::StandardInput(Some(location)) => location,
            Self::StandardInput(None) => here,
        };
        workspace::find_root(location).unwrap_or_else(|| {
            if location.is_dir() && !location.starts_with(here) {
                location
            } else {
                workspace::find_root(here).unwrap_or(here)
            }
        })
    }
}

impl Session {
    fn new(
        root: PathBuf,
        named: &[Named],
        input: &Input,
        here: PathBuf,
        uses_cache: bool,
    ) -> Result<Self, Failure> {
        let workspace = Arc::new(if input.pre_commit {
            Workspace::of_tracked_files(root)
        } else {
            Workspace::new(root)
        });
        // Single files are quick, and are named differently from run to run.
        let uses_cache = uses_cache
            && input.command.is_empty()
            && !named.iter().any(Named::is_standard_input)
            && named.iter().any(|it| matches!(it, Named::OnDisk(location) if location.is_dir()));
        let ledger = uses_cache.then(|| Arc::new(Ledger::new(workspace.clone())));
        let sources = Sources::new(match &ledger {
            Some(ledger) => ledger.clone() as Arc<dyn Files>,
            None => workspace.clone(),
        });
        let (config, of_config) = Basis::record(|| Config::load(&sources));
        let config = config.map_err(|error| {
            let locator =
                Locator { sources: &sources, root: workspace.root(), working_directory: &here };
            Failure(pretty::config_error(locator, &error))
        })?;
        let config = with_flags(config, input);
        let mut scope = Scope::default();
        let target = if input.command.is_empty() {
            files(&workspace, &config, named, &mut scope)?
        } else {
            let is_inside = here.starts_with(workspace.root());
            let directory = if is_inside { workspace.tree_path(&here) } else { String::new() };
            scope.add(&directory);
            let os = input.os.unwrap_or_else(this_system);
            Target::Command { words: command_words(&input.command), directory, os }
        };
        if let Target::Files { named, .. } = &target {
            named.iter().for_each(|path| sources.secrets.disclose(path));
        }
        let (project, settings) = Basis::record(|| {
            of_config.pass_on();
            Project::new(sources, config, &crate::tools::SPECS)
        });
        let project = project?;
        let cache = ledger.and_then(|ledger| Cache::open(ledger, settings));
        let earlier = EarlierFindings::default();
        Ok(Self { workspace, project, target, scope, earlier, cache, working_directory: here })
    }

    /// The files that were named, none of which may be unreadable, and those that a walk met.
    pub fn readable_files(&self) -> Result<[&[String]; 2], String> {
        let Target::Files { named, walked } = &self.target else { return Ok([&[], &[]]) };
        for file in named {
            let failure = |cause| format!("{}: cannot be read: {cause}", self.locator().path(file));
            self.project.sources.load(file).map_err(failure)?;
        }
        Ok([named, walked])
    }

    pub fn locator(&self) -> Locator<'_> {
        Locator {
            sources: &self.project.sources,
            root: self.workspace.root(),
            working_directory: &self.working_directory,
        }
    }
}

/// A whole command in one pair of quotes is a line for the shell.
fn command_words(typed: &[String]) -> Vec<String> {
    match typed {
        [line] if line.contains(' ') => ["sh", "-c", line].map(str::to_owned).into(),
        words => words.to_vec(),
    }
}

pub fn with_flags(mut config: Config, input: &Input) -> Config {
    config.bazel_version = input.bazel_version.clone().or(config.bazel_version);
    config.cmake_version = input.cmake_version.clone().or(config.cmake_version);
    config.claims_outside_files = input.project.is_some();
    config.without_bundled_project_schemas = input.no_bundled_schemas;
    config
}

fn files(
    workspace: &Workspace,
    config: &Config,
    inputs: &[Named],
    scope: &mut Scope,
) -> Result<Target, String> {
    let (mut named, mut walked) = (Vec::new(), Vec::new());
    for input in inputs {
        match input {
            Named::OnDisk(location)
                if location.is_dir() && !location.starts_with(workspace.root()) =>
            {
                scope.add(&workspace.tree_path(location));
                let (outside, defaults) = (Workspace::new(location.clone()), Config::default());
                let met = outside.all().iter().chain(outside.unreadable());
                let met = met.filter(|it| !defaults.excludes(it)).map(|it| location.join(it));
                // A packager's folder often holds the checkout, whose files are not the recipe's.
                let met = met.filter(|file| !file.starts_with(workspace.root()));
                walked.extend(met.map(|file| workspace.admit(&file)));
            }
            Named::OnDisk(location) if location.is_dir() => {
                let folder = workspace.tree_path(location);
                scope.add(&folder);
                let met = workspace.all().iter().chain(workspace.unreadable());
                let met = met.filter(|file| path::below(file, &folder).is_some());
                walked.extend(config.included(met, &folder).cloned());
                named.extend(workspace.obstacle(&folder).map(|_| folder));
            }
            Named::OnDisk(location) => named.push(workspace.admit(location)),
            Named::StandardInput(location) => {
                let name = location.as_ref().map(|location| workspace.tree_path(location));
                let path = name.unwrap_or_else(|| STANDARD_INPUT.to_owned());
                workspace
                    .overlay_standard_input(&path)
                    .map_err(|error| format!("cannot read standard input: {error}"))?;
                // An editor passes every buffer, so this name does not overrule an exclusion.
                if config.exclusion(&path, "") != Some(Exclusion::Configured) {
                    named.push(path);
                }
            }
        }
    }
    for paths in [&mut named, &mut walked] {
        paths.sort();
        paths.dedup();
    }
    named.iter().for_each(|path| scope.add(path));
    walked.retain(|path| named.binary_search(path).is_err());
    Ok(Target::Files { named, walked })
}

fn this_system() -> Os {
    match env::consts::OS {
        "windows" => Os::Windows,
        "macos" => Os::Macos,
        _ => Os::Linux,
    }
}
