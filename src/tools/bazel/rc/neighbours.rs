//! What the rest of the project says about a name or a file that one command's rc files lack.
//!
//! This walks the whole tree, so it is asked only when a finding is about to be made.

use std::sync::Arc;

use indexmap::IndexSet;

use super::{RcFiles, has_rc_name};
use crate::project::{Project, Table, search};
use crate::source::{Basis, FileId, Text, path, pattern};
use crate::syntax::bazelrc;

/// The names that one rc file defines.
struct Definitions {
    configs: Vec<String>,
    aliases: Vec<String>,
    /// Without their folders.
    imported_names: Vec<String>,
}

/// The tree paths of all files that are rc files by their names.
pub fn rc_paths(project: &Project) -> impl Iterator<Item = &str> {
    static POSITIONS: Table<(), Vec<usize>> = Table::new(|project, ()| {
        let mut found = project.files_like(&["bazelrc*", "bazel.rc"]);
        found.retain(|file| has_rc_name(file));
        let all = Basis::narrowed(|| project.sources.files.all());
        found.into_iter().filter_map(|file| all.binary_search(file).ok()).collect()
    });
    let (all, positions) =
        (Basis::narrowed(|| project.sources.files.all()), POSITIONS.get(project, &()));
    (0..positions.len()).map(move |index| all[positions[index]].as_str())
}

/// The other rc files that may import a file, directly or not, judged by file names alone.
pub fn possible_importers<'a>(project: &'a Project, tree_path: &'a str) -> Vec<&'a str> {
    let mut importers = Vec::new();
    let mut names = IndexSet::from([path::file_name(tree_path)]);
    for position in 0.. {
        let Some(name) = names.get_index(position).copied() else { break };
        let imports = |path: &&str| {
            definitions(project, path)
                .is_some_and(|it| it.imported_names.iter().any(|it| it == name))
        };
        for importer in rc_paths(project).filter(imports).filter(|path| *path != tree_path) {
            names.insert(path::file_name(importer));
            importers.push(importer);
        }
    }
    importers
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

/// Whether a script or CI file holds a file's name, and so may write that file.
pub fn is_named_by_script(project: &Project, tree_path: &str) -> bool {
    const EXTENSIONS: [&str; 7] = ["bash", "bat", "ps1", "py", "sh", "yaml", "yml"];
    const NAMES: [&str; 4] = ["Dockerfile", "Makefile", "bazel", "configure"];
    let name = path::file_name(tree_path);
    let names_it = |script: &&String| {
        (EXTENSIONS.contains(&path::extension(script)) || NAMES.contains(&path::file_name(script)))
            && project.sources.load(script).is_ok_and(|script| script.text.contains(name))
    };
    search(name, || project.sources.files.all().iter().find(names_it).cloned()).is_some()
}

fn definitions(project: &Project, tree_path: &str) -> Option<Arc<Definitions>> {
    static DEFINITIONS: Table<FileId, Definitions> = Table::new(|project, id| {
        let file = project.sources.get(*id);
        let lines = bazelrc::parse(&Text::whole_file(&file)).lines;
        let defining = lines.iter().filter(|line| line.words.len() > 1);
        let configs = defining.filter_map(|line| Some(line.words[0].split_once(':')?.1.to_owned()));
        let pairs = lines.iter().flat_map(|line| line.words.windows(2));
        let aliases = pairs.filter_map(|pair| {
            let split = Some(pair[1].as_str()).filter(|_| pair[0].as_str() == "--flag_alias");
            let (alias, _) = pair[1].strip_prefix("--flag_alias=").or(split)?.split_once('=')?;
            Some(alias.to_owned())
        });
        let imports = lines.iter().filter(|line| line.words[0].contains("import"));
        let imported =
            imports.filter_map(|line| Some(path::file_name(line.words.last()?).to_owned()));
        Definitions {
            configs: configs.collect(),
            aliases: aliases.collect(),
            imported_names: imported.collect(),
        }
    });
    Some(DEFINITIONS.get(project, &project.sources.load(tree_path).ok()?.id))
}

/// Whether a script that spells a name fetches another project's rc file.
pub fn is_downloaded_by(project: &Project, name: &str) -> bool {
    let download = pattern!(r"(?:curl|wget) .*/[\w.-]*bazelrc");
    let users = project.files_spelling(name);
    users.iter().any(|file| project.sources.load(file).is_ok_and(|it| download.is_match(&it.text)))
}
