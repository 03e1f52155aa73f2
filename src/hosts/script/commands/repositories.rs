//! `cd` and `git`: which folders hold this project, and which another.

use super::Call;
use super::options::Options;
use crate::hosts::script::Way;
use crate::hosts::script::way::Status;
use crate::model::{Medium, Place, Step};
use crate::project::Project;
use crate::source::{Text, has_unknown, path};

const CLONE_VALUED: &str =
    "-b -c -j -o --branch --config --depth --filter --jobs --origin --reference";

/// The key of the names that the project goes by.
#[derive(PartialEq, Eq, Hash)]
struct OwnNames;

pub(super) fn run(call: Call, way: &mut Way) -> bool {
    let folder = call.arguments.iter().find(|word| {
        (!word.starts_with('-') || word.len() == 1) && !word.eq_ignore_ascii_case("/d")
    });
    match (call.name, folder.map(Text::as_str)) {
        ("git", _) => {
            git(call, way);
            return true;
        }
        ("cd" | "chdir" | "set-location", folder) => {
            let previous = way.variable("OLDPWD").unwrap_or_else(|| Text::unknown(call.span));
            let current = way.context.directories.clone();
            match (folder, way.previous_directories.take()) {
                (Some("-"), Some(directories)) => way.context.directories = directories,
                (Some("-"), None) => way.change_directory(&previous),
                (folder, _) => enter(call.project, folder.unwrap_or("~"), way),
            }
            way.previous_directories = Some(current);
        }
        ("pushd" | "push-location", folder) => {
            way.push_directory(".");
            enter(call.project, folder.unwrap_or("."), way);
        }
        ("popd" | "pop-location", _) => way.pop_directory(),
        _ => return false,
    }
    way.status = Status::Success;
    true
}

/// A folder that bears the project's name and that nothing else explains is the project:
/// `cd name` in its documents, `cd $SRC/name` in a script.
fn enter(project: &Project, folder: &str, way: &mut Way) {
    let is_explained = |folder: &str| {
        let is_mounted =
            |absolute: &String| way.context.mounts.iter().any(|mount| mount.at == *absolute);
        way.absolute_paths(folder).iter().any(is_mounted)
            || way.context.candidates(folder).any(|(_, place)| matches!(place, Place::Tree(found) if project.sources.is_folder(&found)))
    };
    let (first, below) = match folder.split_once('/') {
        Some((unknown, rest)) if has_unknown(unknown) && unknown.chars().count() == 1 => {
            rest.split_once('/').unwrap_or((rest, ""))
        }
        _ if way.context.medium != Medium::Docs => ("", ""),
        split => split.unwrap_or((folder, "")),
    };
    let is_at_start = has_unknown(folder)
        || way.context.directories.iter().any(|directory| directory == path::ROOT);
    if !first.is_empty()
        && is_at_start
        && is_own_name(project, first)
        && (has_unknown(folder) || !is_explained(first))
    {
        way.change_directory(&path::from_tree(below));
        way.context.directory_is_guess = true;
    } else {
        way.change_directory(folder);
    }
}

fn git(call: Call, way: &mut Way) {
    let (global, words) = Options::leading(call.arguments, "-C -c");
    let Some((subcommand, words)) = words.split_first() else { return };
    match subcommand.as_str() {
        "clone" if !global.has("-C") => clone(call, &Options::anywhere(words, CLONE_VALUED), way),
        "clean" => way.remove_path("."),
        "apply" | "lfs" | "clone" => way.push(Step::Opaque),
        "diff" | "describe" | "rev-parse" | "ls-remote" | "show-ref" | "grep" => {
            way.status = Status::Unknown
        }
        _ => {}
    }
}

fn clone(call: Call, options: &Options, way: &mut Way) {
    let Some(address) = options.operands.first() else { return };
    let name = address.trim_end_matches('/').rsplit(['/', ':']).next().unwrap_or_default();
    let name = name.strip_suffix(".git").unwrap_or(name);
    let folder = options.operands.get(1).map_or(name, |folder| folder.as_str());
    // An earlier release of the project has other options.
    let is_release = options
        .value("-b --branch")
        .is_some_and(|branch| branch.contains(|it: char| it.is_ascii_digit()));
    let is_own = is_own_name(call.project, name) && !is_release;
    way.has_other_projects |= !is_own;
    if way.context.directories.is_empty() && !path::is_absolute(folder) && !has_unknown(folder) {
        way.change_directory("/UNKNOWN_FOLDER");
    }
    way.mount(folder, is_own.then_some(""));
}

/// Whether a repository or package of that name is this project.
pub(super) fn is_own_name(project: &Project, name: &str) -> bool {
    let names = project.learnt.get(OwnNames, || {
        let declared = [
            ("CMakeLists.txt", "project("),
            ("MODULE.bazel", "module("),
            ("WORKSPACE", "workspace("),
            ("pyproject.toml", "[project]"),
        ]
        .into_iter()
        .filter_map(|(file, opening)| declared_name(&project.learn_from(file).ok()?.text, opening));
        let known = project.sources.files.repository_names().iter().map(|name| fold(name));
        known.chain(declared).collect::<Vec<_>>()
    });
    names.contains(&fold(name))
}

/// The first name after `opening`, or after the `name =` that follows it.
fn declared_name(text: &str, opening: &str) -> Option<String> {
    let is_in_name =
        |character: char| character.is_ascii_alphanumeric() || "-_.${".contains(character);
    let text = format!("\n{}", text.to_ascii_lowercase().replace(" (", "("));
    let mut words = text
        .split_once(&format!("\n{opening}"))?
        .1
        .split(|it| !is_in_name(it))
        .filter(|word| !word.is_empty());
    if opening != "project(" {
        words.find(|word| *word == "name")?;
    }
    words.next().map(fold)
}

fn fold(name: &str) -> String {
    name.to_ascii_lowercase().replace(['_', '.'], "-")
}
