//! Files that a command names: whether they are there, and whether their absence is a fault.

use super::Command;
use crate::model::{Context, Fact, Fault, Flaw, Medium, Os, Place, nearest};
use crate::project::Project;
use crate::schema::cmake::{OUTSIDE, Toolchain};
use crate::source::{Flag, TreePath, path, pattern};

pub enum Lookup {
    Found(TreePath),
    /// Where it should be.
    Absent(TreePath),
    /// It is outside the tree, or an earlier step wrote it.
    Unreadable,
}

pub fn look_up(project: &Project, context: &Context, name: &str) -> Lookup {
    let is_written = context.absolute(name).is_some_and(|file| context.written.contains_key(&file));
    match context.locate(name) {
        Place::Tree(file) if !is_written && project.sources.is_file(&file) => Lookup::Found(file),
        Place::Tree(file) if !is_written => {
            // Only on Linux is the letter case of a file's name sure to matter.
            let is_same = |other: &&String| {
                context.os != Some(Os::Linux) && other.eq_ignore_ascii_case(&file)
            };
            let found = project.files_like(&[&file]).into_iter().find(is_same).map(TreePath::new);
            found.map_or(Lookup::Absent(file), Lookup::Found)
        }
        _ => Lookup::Unreadable,
    }
}

pub fn well_known_toolchain(name: &str) -> Option<&'static Toolchain> {
    let file = path::file_name(name);
    OUTSIDE.toolchains.iter().find(|toolchain| toolchain.files.iter().any(|known| known == file))
}

/// Where an absent file seems to have moved: the tree's only file of that name. A download or a
/// generator may supply a namesake, so the old folder must be the tree's, or have the new one's name.
pub fn moved_to<'a>(project: &'a Project, absent: &str) -> Option<&'a String> {
    let (folder, name) = (path::parent(absent), path::file_name(absent));
    let mut all = project.files_like(&[name]).into_iter().filter(|it| path::file_name(it) == name);
    let only = all.next().filter(|_| all.next().is_none() && !folder.is_empty())?;
    let is_named_alike =
        path::file_name(path::parent(only)).eq_ignore_ascii_case(path::file_name(folder));
    (is_named_alike || project.sources.is_folder(folder)).then_some(only)
}

/// Reports an absent file, unless something may put it there in time.
pub fn missing(command: Command, flag: &Flag, role: &'static str, file: &TreePath) -> Option<Fact> {
    let (project, context) = (command.project, &command.invocation.context);
    let (folder, name) = (path::parent(file), path::file_name(file));
    let siblings = project.sources.files.list(folder);
    let suggestion = nearest(name, siblings.iter().map(String::as_str));
    let nothing_ran = match context.medium {
        Medium::Typed => true,
        Medium::Script => !context.after_opaque_step && !context.directory_is_guess,
        Medium::Docs | Medium::Log | Medium::Stored | Medium::Mention => false,
    };
    // A folder of such files is kept by hand.
    let has_peers = !folder.is_empty() && siblings.iter().any(|peer| peer.ends_with(".cmake"));
    let is_placed = match context.medium {
        // A page's folder may be a placeholder, or the reader's own.
        Medium::Docs => !siblings.is_empty(),
        medium => medium != Medium::Log && !context.directory_is_guess,
    };
    // A path that is right from the root shows only that the working directory is not known.
    let is_written = |it: &str| flag.value.as_ref().is_some_and(|own| path::normalise(own) == it);
    let moved = is_placed.then(|| moved_to(project, file)).flatten().filter(|it| !is_written(it));
    let is_definition = pattern!("^[A-Z][A-Z0-9_]*(?::[A-Z]+)?=").is_match(name);
    let is_evident = nothing_ran
        || suggestion.is_some()
        || moved.is_some()
        || is_definition
        || has_peers && context.medium != Medium::Docs;
    if !is_evident || may_be_supplied(command, file) {
        return None;
    }
    let fault = Fault::in_value(Flaw::MissingFile(role), flag).meant(suggestion, None);
    let remedy = suggestion.is_none().then(|| match moved {
        Some(moved) => format!("correct the path: the tree has `{moved}`"),
        None if is_definition => "a definition starts with `-D`".to_owned(),
        None => format!("correct the path, or add `{file}`"),
    });
    Some(Fault { remedy, ..fault }.into())
}

fn may_be_supplied(command: Command, file: &TreePath) -> bool {
    let absolute = file.absolute();
    let mut built = command.earlier.iter().flat_map(|earlier| &earlier.resolution.outputs);
    command.project.may_appear(file)
        || well_known_toolchain(file).is_some()
        || built.any(|output| {
            output.folder.as_ref().is_some_and(|folder| path::below(&absolute, folder).is_some())
        })
}
