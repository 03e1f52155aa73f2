//! `cd` and `git`: which folders hold this project, and which another.

use super::options::Options;
use super::{Call, is_among};
use crate::languages::ways::Way;
use crate::languages::ways::way::Status;
use crate::model::tool::SourceFolder;
use crate::model::{Medium, Place, Step, Tool, Version, Word, are_sisters};
use crate::project::{Project, Table};
use crate::source::{AbsolutePath, Text, TreePath, has_unknown, path, pattern};

const CLONE_VALUED: &str =
    "-b -c -j -o --branch --config --depth --filter --jobs --origin --reference";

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
            match (folder, way.process.previous_directories.take()) {
                (Some("-"), Some(directories)) => way.context.directories = directories,
                (Some("-"), None) => way.change_directory(&previous),
                (folder, _) => enter(call.project, folder.unwrap_or("~"), way),
            }
            way.process.previous_directories = Some(current);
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

fn enter(project: &Project, folder: &str, way: &mut Way) {
    match own_folder(project, folder, way) {
        Some(tree_path) if path::is_absolute(folder) => {
            way.mount(&folder[..folder.len() - tree_path.len()], Some(TreePath::root()));
            way.change_directory(folder);
        }
        Some(tree_path) => {
            way.change_directory(&AbsolutePath::of_tree(tree_path));
            way.context.directory_is_guess = true;
        }
        None => way.change_directory(folder),
    }
}

/// Follows the paths on a command that lead into the project by its name.
pub(super) fn follow_source(project: &Project, tool: Tool, words: &mut [Word], way: &mut Way) {
    let (Some(flags), [file, ..]) = (&tool.source_folder, tool.project_files) else { return };
    let mut is_build_folder = false;
    for word in words.iter_mut() {
        let folder = flags.options.split(' ').find_map(|it| word.strip_prefix(it)).unwrap_or(word);
        let is_candidate = !is_build_folder && (has_unknown(folder) || path::is_absolute(folder));
        is_build_folder = is_among(word, flags.other_folders);
        if is_candidate
            && let Some(tree_path) = own_folder(project, folder, way)
            && project.sources.is_file(&path::join(tree_path, file))
            && let Some(origin) = word.part(folder).origin()
        {
            if path::is_absolute(folder) {
                way.mount(&folder[..folder.len() - tree_path.len()], Some(TreePath::root()));
                continue;
            }
            let mut own = word.slice(0..word.len() - folder.len());
            own.push_str(&AbsolutePath::of_tree(tree_path), origin);
            *word = own;
        }
    }
    settle_on_source(project, flags, file, words, way);
}

/// Of the folders that a script may start in, the only one from which a tool finds a project is it.
fn settle_on_source(
    project: &Project,
    flags: &SourceFolder,
    file: &str,
    words: &[Word],
    way: &mut Way,
) {
    if way.context.directories.len() < 2 || way.context.medium == Medium::Docs {
        return;
    }
    let options = Options::anywhere(words, flags.valued);
    let relative: Vec<_> = options.operands.iter().filter(|word| word.starts_with('.')).collect();
    let plain = match relative[..] {
        [only] if options.operands.last() == Some(only) => Some(only.as_str()),
        _ => None,
    };
    let is_here = options.has(flags.implying) && options.operands.is_empty();
    let source =
        options.value(flags.options).map(Text::as_str).or(plain).or(is_here.then_some("."));
    let Some(source) = source.filter(|source| !path::is_absolute(source)) else { return };
    let list = format!("{source}/{file}");
    let is_there = |place: &Place| matches!(place, Place::Tree(it) if project.sources.is_file(it));
    let found = way.context.candidates(&list).filter(|(_, place)| is_there(place));
    let directories: Vec<_> = found.map(|(directory, _)| directory.clone()).collect();
    if directories.len() == 1 {
        way.context.directories = directories;
    }
}

/// A folder that bears the project's name and that nothing else explains is the project: `name` in
/// its documents, `$SRC/name` or `/src/name` anywhere. Gives the tree path that `folder` leads to.
fn own_folder<'a>(project: &Project, folder: &'a str, way: &Way) -> Option<&'a str> {
    let split = |rest: &'a str| rest.split_once('/').unwrap_or((rest, ""));
    let is_explained = |folder: &str| {
        let is_mounted = |at: &AbsolutePath| way.context.mounts.iter().any(|mount| mount.at == *at);
        way.absolute_paths(folder).iter().any(is_mounted)
    };
    let is_subfolder = |name: &str| project.sources.is_folder(name);
    if path::is_absolute(folder) {
        let is_mounted = |at: &str| path::below(folder, at).is_some();
        let is_last = is_own_name(project, folder.rsplit(['/', '\\']).next().unwrap_or(folder));
        if way.machine.has_other_projects && !is_last
            || way.context.mounts.iter().any(|it| is_mounted(&it.at))
        {
            return None;
        }
        // A runner checks the project out into `name/name`.
        let mut tails = folder.match_indices(['/', '\\']).map(|(at, _)| split(&folder[at + 1..]));
        let (_, below) = tails.find(|(name, _)| is_own_name(project, name))?;
        // It only holds the folder where the project has been put.
        let own = &folder[..folder.len() - below.len()];
        let holds = |at: &str| path::below(at, own.trim_end_matches('/')).is_some();
        if way.context.mounts.iter().any(|it| it.tree_path.is_some() && holds(&it.at)) {
            return None;
        }
        let (next, further) = split(below);
        let is_doubled = way.context.medium == Medium::Log && is_own_name(project, next);
        return Some(if is_doubled { further } else { below });
    }
    let (first, rest) = split(folder);
    if has_unknown(first) && first.chars().count() == 1 {
        let (name, below) = split(rest);
        // Where the project has a folder of its own name, the unknown may be the project.
        let is_inner = !below.is_empty() && is_subfolder(&path::join(name, below));
        return (is_own_name(project, name) && !is_inner).then_some(below);
    }
    let is_at_start = way.context.directories.contains(AbsolutePath::project());
    let is_in_tree = |(_, place)| matches!(place, Place::Tree(found) if is_subfolder(&found));
    (way.context.medium == Medium::Docs
        && is_at_start
        && is_own_name(project, first)
        && !is_explained(first)
        && !way.context.candidates(first).any(is_in_tree))
    .then_some(rest)
}

fn git(call: Call, way: &mut Way) {
    let (global, words) = Options::leading(call.arguments, "-C -c");
    let Some((subcommand, words)) = words.split_first() else { return };
    match subcommand.as_str() {
        "clone" if !global.has("-C") => clone(call, &Options::anywhere(words, CLONE_VALUED), way),
        // After `git init`, this is a clone by hand.
        "remote"
            if let [add, origin, address] = words
                && [add.as_str(), origin] == ["add", "origin"]
                && !global.has("-C") =>
        {
            let name = repository_name(address);
            if !has_unknown(name) && !is_own_name(call.project, name) {
                way.mount(".", None);
            }
        }
        "clean" => way.remove_path("."),
        "checkout" | "switch" if !global.has("-C") => check_out(words, way),
        "apply" | "lfs" | "clone" => way.push(Step::Opaque),
        "diff" | "describe" | "rev-parse" | "ls-remote" | "show-ref" | "grep" => {
            way.status = Status::Unknown
        }
        _ => {}
    }
}

fn clone(call: Call, options: &Options, way: &mut Way) {
    let Some(address) = options.operands.first() else { return };
    let name = repository_name(address);
    let folder = options.operands.get(1).map_or(name, |folder| folder.as_str());
    let is_own = is_own_name(call.project, name) && !options.values("-b --branch").any(is_release);
    way.machine.has_other_projects |= !is_own;
    if way.context.directories.is_empty() && !path::is_absolute(folder) && !has_unknown(folder) {
        way.change_directory("/UNKNOWN_FOLDER");
    }
    way.mount(folder, is_own.then(TreePath::root));
}

fn repository_name(address: &str) -> &str {
    let name = address.trim_end_matches('/').rsplit(['/', ':']).next().unwrap_or_default();
    name.strip_suffix(".git").unwrap_or(name)
}

/// A checkout of the project that is moved to a release no longer shows the tree.
fn check_out(words: &[Word], way: &mut Way) {
    let options = Options::anywhere(words, "-b -B -c");
    let [revision] = options.operands[..] else { return };
    let Some(directory) = way.context.directories.first().cloned() else { return };
    let is_tag = Version::parse(path::file_name(revision)).is_some_and(|it| it.minor().is_some());
    if way.context.directories.contains(AbsolutePath::project()) {
        let is_moved = way.context.locate(AbsolutePath::project()) != Place::Tree(TreePath::root());
        if is_tag || is_moved {
            way.mount(AbsolutePath::project(), (!is_tag).then(TreePath::root));
        }
    } else if is_release(revision) && way.context.mounts.iter().any(|it| it.at == directory) {
        way.mount(".", None);
    }
}

/// An earlier release of the project has other options.
fn is_release(revision: &Word) -> bool {
    revision.contains(|character: char| character.is_ascii_digit())
}

/// Whether a repository or package of that name is this project.
pub fn is_own_name(project: &Project, name: &str) -> bool {
    let names = OWN_NAMES.get(project, &());
    let letters = |name: &str| fold(name).replace('-', "");
    let is_same = |own: &String| letters(own) == letters(name);
    let is_package = || project.sources.is_file(&format!("{name}/__init__.py"));
    let is_generic = is_among(
        name,
        "python src test tests tools scripts examples benchmarks build ci docs utils",
    );
    !name.is_empty() && (names.iter().any(is_same) || (!is_generic && is_package()))
}

/// Whether a folder is named after a related project, whose flags look like this one's.
pub fn is_sister_name(project: &Project, name: &str) -> bool {
    OWN_NAMES.get(project, &()).iter().any(|own| are_sisters(own, name))
        && !is_own_name(project, name)
}

static OWN_NAMES: Table<(), Vec<String>> = Table::new(|project, ()| {
    let of_tools = project.tools.iter().flat_map(|tool| tool.project_names);
    let declared =
        of_tools.chain(&[("pyproject.toml", "[project]")]).filter_map(|(file, opening)| {
            declared_name(&project.sources.load(file).ok()?.text, opening)
        });
    let known = project.sources.files.repository_names().iter().map(|name| fold(name));
    known.chain(declared).collect::<Vec<_>>()
});

/// The first name after `opening`, or after the `name =` that follows it.
fn declared_name(text: &str, opening: &str) -> Option<String> {
    let is_in_name =
        |character: char| character.is_ascii_alphanumeric() || "-_.${".contains(character);
    let text = format!("\n{}", text.to_ascii_lowercase().replace(" (", "("));
    // A title of several words may start with another project's name.
    if pattern!(r"\nac_init\(\s*\[?(?:[^\s,\])]+ +)+[^\s,\])]").is_match(&text) {
        return None;
    }
    let mut words = text
        .split_once(&format!("\n{opening}"))?
        .1
        .split(|it| !is_in_name(it))
        .filter(|word| !word.is_empty());
    // A call that takes the name first has no keyword for it.
    if !["project(", "ac_init("].contains(&opening) {
        words.find(|word| *word == "name")?;
    }
    words.next().map(fold)
}

fn fold(name: &str) -> String {
    name.to_ascii_lowercase().replace(['_', '.'], "-")
}
