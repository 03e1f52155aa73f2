//! Whose command it is: the source and build folders of a configure.

use super::checks::{affinity, is_common};
use super::history;
use crate::languages::cmake::{Inventory, NamePattern, Subject};
use crate::model::{Context, Medium, Place, Word, are_sisters, package_of};
use crate::project::Project;
use crate::source::{AbsolutePath, MARKERS, Stance, TreePath, path};
use crate::syntax::cmake::is_top_list;
use crate::tools::cmake::Command;
use crate::tools::cmake::command_line::{self, Item, arguments};
use crate::tools::cmake::spelling::Switch;
use crate::tools::cmake::words::folded;

pub struct Location<'a> {
    /// With the working directory settled, as far as it can be.
    pub context: Context,
    /// The folder with the top `CMakeLists.txt`.
    pub source: Option<TreePath>,
    /// The project was told by the flags, since the folders do not lead to it.
    pub is_adopted: bool,
    /// The command is for a sister of the project, one that it needs, or one that builds on it.
    pub is_related: bool,
    /// The last name of the source folder, where that is not in the tree.
    folder_name: Option<String>,
    /// That folder's path as far as it is known, and as it is written, with variables and placeholders.
    spelling: String,
    /// In canonical form.
    pub build: Option<AbsolutePath>,
    /// The plain words that CMake ignores.
    pub extra_words: Vec<&'a Word>,
    /// A plain word that names another project than the `-S` before it.
    pub other_source: Option<&'a Word>,
}

/// The folders as the command spells them.
#[derive(Default)]
struct Paths<'a> {
    source: Option<&'a str>,
    build: Option<&'a str>,
    extra_words: Vec<&'a Word>,
}

/// `words` are the plain words that may be paths, and `names` the variables that are defined.
pub fn locate<'a>(
    command: Command,
    items: &[Item<'a>],
    words: &[&'a Word],
    names: &[&str],
) -> Location<'a> {
    let Command { project, invocation, .. } = command;
    let context = &invocation.context;
    let mut candidates: Vec<_> = match context.directories.as_slice() {
        [] | [_] => vec![from_directory(command, context.clone(), items, words)],
        several => (several.iter())
            .map(|directory| from_directory(command, context.in_directory(directory), items, words))
            .collect(),
    };
    let score = |source: &str| affinity(&Subject::project(source).inventory(project), names);
    let several = candidates.iter().filter(|(location, _)| location.source.is_some()).count() > 1;
    let best = (0..candidates.len()).rev().max_by_key(|index| {
        candidates[*index].0.source.as_deref().map(|source| if several { score(source) } else { 0 })
    });
    let (mut location, unknown_source) = candidates.swap_remove(best.unwrap_or(0));
    // Which of `.` and `..` is the extra one depends on where the script starts.
    for (other, _) in candidates.iter().filter(|(other, _)| other.source.is_some()) {
        location.extra_words.retain(|word| other.extra_words.contains(word));
    }

    let is_guess = context.medium == Medium::Docs && context.directory_is_guess;
    let has_own_names = || names.iter().any(|name| !name.starts_with("CMAKE_"));
    if context.directory_is_guess
        && has_own_names()
        && let Some(inner) = location.source.clone()
    {
        let own = score(&inner);
        // A helper's small project may lie between a script and the one that it means.
        let is_meant = |it: &TreePath| {
            *it != inner && path::below(&inner, it).is_some() && score(it) > 2 * own
        };
        if is_guess {
            location.source.take_if(|_| own == 0);
        } else if let Some(outer) = nearby_projects(command).into_iter().find(is_meant) {
            return Location { source: Some(outer), is_adopted: true, ..location };
        }
    }
    // A script that nobody calls may be a sample of how to build a dependency.
    const FEW: usize = 8;
    let is_outnumbered = |source: &str| {
        let (inventory, telling) = (Subject::project(source).inventory(project), names.iter());
        let (own, other): (Vec<&str>, Vec<&str>) =
            telling.filter(|it| !is_common(it)).partition(|it| affinity(&inventory, &[it]) > 0);
        other.len() > 3 * own.len() + FEW
    };
    if context.directory_is_guess
        && names.len() > FEW
        && location.source.as_deref().is_some_and(is_outnumbered)
    {
        return Location { source: None, ..location };
    }
    if location.source.is_none() && !names.is_empty() {
        let is_related = |source: &TreePath| {
            is_related(&Subject::project(source).inventory(project), &location, names)
        };
        let may_tell = location.folder_name.is_some()
            || names.iter().any(|name| !is_common(name) || package_of(name).is_some());
        if may_tell && nearby_projects(command).last().is_some_and(is_related) {
            return Location { is_related: true, ..location };
        }
    }
    let may_be_others = context.has_other_projects() && !is_guess;
    if location.source.is_none() && (unknown_source.is_some() && !may_be_others || is_guess) {
        let projects = match unknown_source.as_deref().and_then(path::to_tree) {
            Some(pattern) => projects_that_fit(project, pattern),
            None => nearby_projects(command),
        };
        let scored = projects.into_iter().map(|source| (score(&source), source));
        location.source = scored
            .rev()
            .max_by_key(|(score, _)| *score)
            .filter(|(score, _)| *score > 0)
            .map(|(_, source)| source);
        location.is_adopted = true;
    } else if location.source.is_none() {
        let is_meant =
            |source: &TreePath| are_own(&Subject::project(source).inventory(project), names);
        let is_telling = names.iter().any(|name| !is_common(name)) && context.medium != Medium::Log;
        location.source =
            is_telling.then(|| nearby_projects(command).into_iter().find(is_meant)).flatten();
        location.is_adopted = location.source.is_some();
    }
    location
}

/// A sister project has a name like the project's, one that builds on it is told where it is, and
/// one that it needs lies under that package's name.
fn is_related(inventory: &Inventory, location: &Location, names: &[&str]) -> bool {
    let Some(own) = inventory.project_names.first() else { return false };
    let finds_it = |name: &&str| package_of(name) == Some(own) && !inventory.inputs.contains(*name);
    let names_source = |name: &str| {
        let mut words = location.spelling.split(|it: char| !it.is_ascii_alphanumeric());
        words.any(|word| word.eq_ignore_ascii_case(name))
    };
    let is_needed = || {
        inventory.packages.iter().any(|package| names_source(&package.name))
            && !folded(&location.spelling).contains(&folded(own))
    };
    let telling = names.iter().filter(|name| !is_common(name));
    let (declared, others): (Vec<&str>, Vec<&str>) =
        telling.partition(|name| inventory.declarations.contains_key(**name));
    location.folder_name.as_deref().is_some_and(|folder| are_sisters(own, folder))
        || declared.len() < 2
            && (names.iter().any(finds_it) || others.len() > declared.len() && is_needed())
}

/// Whether the names show that a command is this project's, wherever its folders seem to lead: as
/// in a copy or an unpacked archive. Most are its options, and some bear its name.
fn are_own(inventory: &Inventory, names: &[&str]) -> bool {
    let Some(project) = inventory.project_names.first() else { return false };
    let prefix = format!("{}_", project.replace('-', "_").to_ascii_uppercase());
    let is_named = |name: &&str| name.to_ascii_uppercase().starts_with(&prefix);
    let telling = names.iter().copied().filter(|name| !is_common(name));
    let (own, other): (Vec<_>, Vec<_>) = telling.partition(|name| {
        inventory.declarations.get(*name).is_some_and(|it| it.cache_type == "BOOL")
    });
    // An unknown switch with the prefix is no sign of another project, as a path to this one is.
    let is_dead_switch =
        |name: &&str| is_named(name) && name.get(prefix.len()..).and_then(Switch::named).is_some();
    own.iter().any(is_named) && own.len() >= other.iter().filter(|it| !is_dead_switch(it)).count()
        || own.len() >= 4 && own.len() >= 3 * other.len()
}

/// Where the source folder is unknown, also gives what is known of its absolute path.
fn from_directory<'a>(
    command: Command,
    context: Context,
    items: &[Item<'a>],
    words: &[&'a Word],
) -> (Location<'a>, Option<String>) {
    let project = command.project;
    let mut paths = Paths::default();
    for argument in arguments(items) {
        match (argument.option.name(), argument.value()) {
            ("-S" | "-H", Some(value)) => paths.source = Some(value.as_str()),
            ("-B", Some(value)) => paths.build = Some(value.as_str()),
            _ => {}
        }
    }
    let source_of_build = |folder: &str| {
        let position = history::last_configure(command.earlier, &context.canonical_of(folder)?)?;
        Some(command.earlier[position].resolution.project.as_ref().map(TreePath::new))
    };
    let has_source_flag = paths.source.is_some();
    let (mut remembered, mut other_source) = (None, None);
    for word in words {
        // An empty word does not bring the working directory in place of a `-S`.
        let is_ignored = has_source_flag && word.is_empty();
        if let Some(found) = project_at(project, &context, word).filter(|_| !is_ignored) {
            let flagged = command_line::last_value(items, "-S")
                .filter(|it| std::ptr::from_ref(it.word) < std::ptr::from_ref(*word));
            let flagged = flagged.and_then(|it| project_at(project, &context, it.as_str()));
            other_source = flagged.is_some_and(|it| it != found).then_some(*word);
            paths.source = Some(word);
        } else if let Some(source) = source_of_build(word).filter(|_| paths.source.is_none()) {
            (paths.build, remembered) = (Some(word.as_str()), Some(source));
        } else if command_line::stance_of(word) != Stance::Value {
            // Nobody calls a folder `ON`: it is a value that came apart from its name.
            paths.extra_words.push(word);
        } else if paths.source.is_none() && !word.trim().is_empty() {
            paths.source = Some(word);
        } else if has_source_flag && paths.build.is_none() && !word.trim().is_empty() {
            paths.build = Some(word);
        } else {
            paths.extra_words.push(word);
        }
    }
    // A word before the real source folder was taken for it until that came.
    if !has_source_flag
        && paths.source.is_some_and(|source| project_at(project, &context, source).is_some())
    {
        let is_extra = |word: &&&Word| project_at(project, &context, word).is_none();
        paths.extra_words = words.iter().filter(is_extra).copied().collect();
    }

    let has_unknown_word = items.iter().any(|item| matches!(item, Item::Unknown(_)));
    let has_preset = command_line::last(items, "--preset").is_some();
    let default_source = (paths.build.is_some() || has_preset || !has_unknown_word).then_some(".");
    let spelt = paths.source.or(default_source);
    let remembered =
        remembered.or_else(|| source_of_build(paths.build.filter(|_| paths.source.is_none())?));
    let source = remembered.unwrap_or_else(|| project_at(project, &context, spelt?));
    let is_open = spelt.is_none_or(|source| match context.locate(source) {
        Place::Unknown => true,
        // A log knows the project by its path on another machine.
        Place::Outside(folder) => {
            context.medium == Medium::Log
                && context.mounts.iter().all(|mount| path::below(&folder, &mount.at).is_none())
        }
        Place::Tree(_) => false,
    });
    let partly_known = || {
        let spelt = spelt.filter(|spelt| !spelt.starts_with(MARKERS))?;
        let [directory] = &context.directories[..] else { return None };
        Some(context.canonical(&directory.join(spelt)).to_string())
    };
    let unknown_source = is_open.then(|| partly_known().unwrap_or_default());
    let is_in_place = !has_preset && !command_line::hides_flags(items);
    let build = paths
        .build
        .or(is_in_place.then_some("."))
        .and_then(|build| context.canonical_of(build))
        .filter(|build| !build.contains('*'));
    let extra_words = if source.is_some() { paths.extra_words } else { Vec::new() };
    let folder_name = spelt.filter(|_| source.is_none()).and_then(|spelt| {
        let folder = context.absolute(spelt).map_or_else(|| spelt.to_owned(), |it| it.to_string());
        let name = path::file_name(folder.trim_end_matches('/'));
        (!name.contains(MARKERS)).then(|| name.to_owned())
    });
    let all = command.invocation.words.iter().filter(|word| !word.starts_with('-'));
    let written = all.rev().find(|word| spelt.is_none_or(|spelt| word.as_str() == spelt));
    let written = written.filter(|_| source.is_none()).and_then(|word| word.span());
    let written = written.map(|span| project.sources.get(span.file).text[span.range()].to_owned());
    let spelling = written.into_iter().chain(unknown_source.clone()).collect::<Vec<_>>().join(" ");
    let (is_adopted, is_related) = (false, false);
    (
        Location {
            context,
            source,
            is_adopted,
            is_related,
            folder_name,
            spelling,
            build,
            extra_words,
            other_source,
        },
        unknown_source,
    )
}

/// The tree path of a folder, if it holds a `CMakeLists.txt` that no earlier step wrote.
fn project_at(project: &Project, context: &Context, folder: &str) -> Option<TreePath> {
    let folder = folder.strip_suffix("CMakeLists.txt").unwrap_or(folder);
    let Place::Tree(tree_path) = context.locate(folder) else { return None };
    let list = |folder: &str| path::join(folder, "CMakeLists.txt");
    // An edit, such as a new version number, leaves it the same project.
    let written = context.written.get(list(&context.absolute(folder)?).as_str());
    let is_written = written.is_some_and(|file| !file.appended && !file.text.starts_with(MARKERS));
    // From a guessed folder, a path may hit a mere subdirectory by chance.
    let is_by_chance = || {
        context.directory_is_guess
            && !tree_path.is_empty()
            && !project.sources.load(&list(&tree_path)).is_ok_and(|it| is_top_list(&it.text))
    };
    (!is_written && project.sources.is_file(&list(&tree_path)) && !is_by_chance())
        .then_some(tree_path)
}

/// The folders with a `CMakeLists.txt` that a tree path with unknown pieces may name.
fn projects_that_fit(project: &Project, pattern: &str) -> Vec<TreePath> {
    /// Each needs an inventory.
    const MOST_PROJECTS: usize = 16;
    let pattern = NamePattern(path::join(pattern, "CMakeLists.txt"));
    let depth = pattern.0.matches('/').count();
    let lists = project.files_like(&["CMakeLists.txt"]).into_iter();
    let lists = lists.filter(|file| pattern.matches(file) && file.matches('/').count() == depth);
    lists.take(MOST_PROJECTS).map(|file| TreePath::new(path::parent(file))).collect()
}

/// The folders with a `CMakeLists.txt` from the command's file up to the root, or else below it.
fn nearby_projects(command: Command) -> Vec<TreePath> {
    let sources = &command.project.sources;
    let file = sources.get(command.invocation.span.file);
    let start = if path::is_absolute(&file.path) { "" } else { path::parent(&file.path) };
    let is_project = |folder: &TreePath| {
        let list = command.project.sources.load(&path::join(folder, "CMakeLists.txt"));
        list.is_ok_and(|list| list.text.to_ascii_lowercase().contains("cmake_minimum_required"))
    };
    let above: Vec<_> = path::upwards(start).map(TreePath::new).filter(is_project).collect();
    if above.is_empty() {
        sources.files.list("").into_iter().map(TreePath::new).filter(is_project).collect()
    } else {
        above
    }
}
