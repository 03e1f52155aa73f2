//! The second net: it starts from the flag, in any text file, and interprets nothing.
//!
//! `flags` finds what looks like a flag, `layout` tells which of them stand together and which the
//! text disowns, and `trail` where the text has led its reader. Whose they are is for the graph to say.

mod flags;
mod layout;
mod modules;
mod trail;

use super::docs::is_current_page;
use super::programs::is_own_name;
use crate::model::{Page, Tool};
use crate::project::{Project, Table};
use crate::schema::mentions::{FileKind, SIGNS};
use crate::source::{SourceFile, path, pattern};

/// Each must be learnt.
const MOST_PROJECTS: usize = 4;

/// What a file says to each tool that has a project for it.
pub fn pages(project: &Project, path: &str) -> Vec<Page> {
    let Some(kind) = SIGNS.kind_of(path).filter(|_| is_about_tree(project, path)) else {
        return Vec::new();
    };
    let is_wanted = |tool: &Tool| {
        (kind != FileKind::Source || tool.has_distinct_switches())
            && (tool.is_driver()
                || !nearby(project, tool, path).is_empty()
                || kind == FileKind::Document && !heirs(project, tool, path).is_empty())
    };
    let mut tools: Vec<_> = project.tools.iter().filter(is_wanted).collect();
    if tools.is_empty() {
        return Vec::new();
    }
    // Most files hold no flag, and need not be kept.
    let loaded = project.sources.loaded(path);
    let unkept = loaded.is_none().then(|| project.sources.files.read(path).unwrap_or_default());
    let text = loaded.as_ref().map_or(unkept.as_deref().unwrap_or_default(), |file| &file.text);
    let name = path::file_name(path);
    tools.retain(|tool| {
        flags::may_be_in(tool, kind, name, text) && !SIGNS.of(tool).unread.has(name)
    });
    let is_for_other_releases =
        || SIGNS.files.recipes.has(name) && SIGNS.words.older_release.is_match(text);
    if tools.is_empty() || !is_current_page(path) || is_for_other_releases() {
        return Vec::new();
    }
    let page = |tool: Tool| {
        let projects =
            if tool.is_driver() { drivers(project, text) } else { nearby(project, tool, path) };
        let is_left =
            projects.is_empty() && (tool.is_named_in(text) || SIGNS.of(tool).call.is_match(text));
        let heirs = if is_left { heirs(project, tool, path) } else { Vec::new() };
        let has_project = !projects.is_empty() || !heirs.is_empty();
        let file = has_project.then(|| project.sources.load(path).ok())??;
        let found = flags::find(project.tools, tool, kind, &file);
        let groups = layout::groups(project, tool, kind, &file, found);
        if groups.is_empty() {
            return None;
        }
        let is_own_recipe = is_own_recipe(project, &file);
        let is_main_manual = SIGNS.files.manuals.has(name)
            && (!path.contains('/') || path.to_ascii_lowercase().starts_with("doc"));
        let is_for_tool = is_own_recipe
            || groups.iter().flatten().any(|it| it.is_switch(tool) || it.is_in_call)
            || tool.is_named_in(path)
            || tool.is_named_in(text);
        Some(Page { tool, projects, heirs, is_own_recipe, is_main_manual, is_for_tool, groups })
    };
    tools.into_iter().filter_map(page).collect()
}

/// Whether a file is a document about today's project, and no list of changes.
pub fn is_manual(path: &str) -> bool {
    SIGNS.kind_of(path) == Some(FileKind::Document) && is_current_page(path)
}

/// Whether a named file that no host reads is part of the project's text, and so no log.
pub fn is_project_text(project: &Project, path: &str) -> bool {
    let name = path::file_name(path);
    let is_listed = match SIGNS.kind_of(path) {
        None => false,
        Some(FileKind::Document) => !path::has_extension(name, &["txt", "text"]),
        Some(FileKind::Source) => true,
        Some(FileKind::Script) => SIGNS.files.recipes.has(name) || SIGNS.files.settings.has(name),
    };
    is_about_tree(project, path) && (is_listed || project.sources.files.is_tracked(path))
}

fn is_about_tree(project: &Project, path: &str) -> bool {
    (!path::is_absolute(path) || project.config.claims_outside_files) && !is_named_like_log(path)
}

fn is_named_like_log(path: &str) -> bool {
    let name = path::file_name(path);
    let mut words = name.split(|it: char| !it.is_ascii_alphabetic());
    path.starts_with('<')
        || words.any(|word| ["log", "logs", "output"].contains(&&*word.to_ascii_lowercase()))
            && !path::has_extension(name, &["md", "rst", "sh", "py", "yml", "yaml"])
}

/// The project files in the folders around a file, or else in those just below the root.
fn nearby(project: &Project, tool: Tool, file: &str) -> Vec<String> {
    static NEARBY: Table<(Tool, String), Vec<String>> = Table::new(|project, (tool, folder)| {
        let project_in = |folder: &str| {
            let mut files = tool.project_files.iter().map(|name| path::join(folder, name));
            files.find(|file| {
                project.sources.is_file(file)
                    && project.sources.load(file).is_ok_and(|it| (tool.starts_project)(&it.text))
            })
        };
        let above = if folder.is_empty() && project_in("").is_some() {
            Vec::new()
        } else if folder.is_empty() {
            let may_hold_one = |folder: &String| {
                tool.project_files
                    .iter()
                    .any(|name| project.sources.is_file(&path::join(folder, name)))
                    && project.config.exclusion(&format!("{folder}/_"), "").is_none()
            };
            let below = project.sources.files.list("").into_iter().filter(may_hold_one);
            below.filter_map(|folder| project_in(&folder)).take(MOST_PROJECTS).collect()
        } else {
            Vec::clone(&NEARBY.get(project, &(*tool, path::parent(folder).to_owned())))
        };
        let own = project_in(folder);
        let above = above.into_iter().filter(|it| Some(it) != own.as_ref());
        own.clone().into_iter().chain(above).collect()
    });
    let folder = if path::is_absolute(file) { "" } else { path::parent(file) };
    Vec::clone(&NEARBY.get(project, &(tool, folder.to_owned())))
}

/// The builds of a tree that lacks the script by which this tool is run.
fn heirs(project: &Project, tool: Tool, file: &str) -> Vec<(Tool, String)> {
    let has_script = |folder: &str| {
        tool.programs.iter().any(|it| project.sources.is_file(&path::join(folder, it)))
    };
    if tool.script_header.is_none() || path::upwards(path::parent(file)).any(has_script) {
        return Vec::new();
    }
    let others = project.tools.iter().filter(|other| other.look.is_distinct());
    let builds = others.filter_map(|other| Some((other, nearby(project, other, file).pop()?)));
    builds.filter(|(_, file)| !has_script(path::parent(file))).collect()
}

/// The drivers that a text names, also by a wrapper of the same name.
fn drivers(project: &Project, text: &str) -> Vec<String> {
    static DRIVERS: Table<(), Vec<String>> = Table::new(|project, ()| {
        let is_own = |it: &&String| project.config.exclusion(it, "").is_none();
        let mut all: Vec<_> = project.drivers().into_iter().filter(is_own).cloned().collect();
        all.sort_by_key(|driver| driver.matches('/').count());
        all
    });
    let is_named = |driver: &&String| {
        let stem = path::file_name(driver).trim_end_matches("py");
        text.match_indices(stem).any(|(at, _)| {
            !text[..at].ends_with(|it: char| it.is_alphanumeric() || "_-".contains(it))
                && ["py", "sh", "bat"].iter().any(|it| text[at + stem.len()..].starts_with(it))
        })
    };
    DRIVERS.get(project, &()).iter().filter(is_named).take(MOST_PROJECTS).cloned().collect()
}

fn is_own_recipe(project: &Project, file: &SourceFile) -> bool {
    let (folder, name) = (path::parent(&file.path), path::file_name(&file.path));
    // Debian names the package in a file of its own.
    let control = (name == "rules").then(|| project.sources.load(&path::join(folder, "control")));
    let control = control.and_then(Result::ok);
    let declared = || {
        let found = pattern!(r#"(?mi-u)^[ \t]*(?:(?:pkg)?name|source)[ \t]*[:=][ \t"']*([\w.-]+)"#)
            .captures(control.as_ref().map_or(&file.text, |control| &control.text))?;
        Some(found.get(1)?.as_str())
    };
    let names = || [name.split(['.', '_']).next(), Some(path::file_name(folder)), declared()];
    SIGNS.files.recipes.has(name)
        && (["", "debian"].contains(&folder)
            || path::is_absolute(folder)
            || names().into_iter().flatten().any(|name| is_own_name(project, name)))
}
