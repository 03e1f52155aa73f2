//! What the rest of the project says about a name or a file that one command's rc files lack.
//!
//! This walks the whole tree, so it is asked only when a finding is about to be made.

use std::sync::Arc;

use super::{RcFiles, has_rc_name};
use crate::project::Project;
use crate::source::{Text, path};
use crate::syntax::bazelrc;

/// The names that one rc file defines.
struct Definitions {
    configs: Vec<String>,
    aliases: Vec<String>,
}

/// The tree paths of all files that are rc files by their names.
pub fn rc_paths(project: &Project) -> impl Iterator<Item = &str> {
    project.sources.files.all().iter().map(String::as_str).filter(|path| has_rc_name(path))
}

/// The rc files that define a config, and that are not among `files`.
pub fn defining_config<'a>(project: &'a Project, files: &RcFiles, config: &str) -> Vec<&'a str> {
    let defines = |path: &&str| {
        definitions(project, path).is_some_and(|it| it.configs.iter().any(|name| name == config))
    };
    rc_paths(project).filter(|path| !files.has_read(path)).filter(defines).collect()
}

pub fn defines_alias(project: &Project, files: &RcFiles, alias: &str) -> bool {
    let unread = rc_paths(project).filter(|path| !files.has_read(path));
    let mut all = unread.filter_map(|path| definitions(project, path));
    all.any(|definitions| definitions.aliases.iter().any(|name| name == alias))
}

/// Whether something that a checkout lacks is generated, or lies in a submodule.
pub fn may_appear(project: &Project, tree_path: &str) -> bool {
    let is_in_submodule = project.learn_from(".gitmodules").is_ok_and(|file| {
        let settings = file.text.lines().filter_map(|line| line.split_once('='));
        let mut folders = settings.filter(|(key, _)| key.trim() == "path");
        folders.any(|(_, folder)| path::below(tree_path, folder.trim()).is_some())
    });
    is_in_submodule || project.sources.files.is_ignored(tree_path)
}

fn definitions(project: &Project, tree_path: &str) -> Option<Arc<Definitions>> {
    let file = project.sources.load(tree_path).ok()?;
    Some(project.parsed.get(file.id, || {
        let lines = bazelrc::parse(&Text::whole_file(&file)).lines;
        let defining = lines.iter().filter(|line| line.words.len() > 1);
        let configs = defining.filter_map(|line| Some(line.words[0].split_once(':')?.1.to_owned()));
        let pairs = lines.iter().flat_map(|line| line.words.windows(2));
        let aliases = pairs.filter_map(|pair| {
            let split = Some(pair[1].as_str()).filter(|_| pair[0].as_str() == "--flag_alias");
            let (alias, _) = pair[1].strip_prefix("--flag_alias=").or(split)?.split_once('=')?;
            Some(alias.to_owned())
        });
        Definitions { configs: configs.collect(), aliases: aliases.collect() }
    }))
}
