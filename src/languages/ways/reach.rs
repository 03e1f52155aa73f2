//! Tells from its words alone whether a text can lead to a build command. Most scripts cannot,
//! and are never parsed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::signs::{code_lines, is_build_sign, is_driver_module, script_tool, words};
use super::{Dialect, SHELLS};
use crate::project::{Project, Table};
use crate::source::{FileId, SourceFile, path, pattern};

/// Whether a script names a build tool, or a script of the project that leads to one.
pub fn reaches_build(project: &Project, file: &SourceFile) -> bool {
    let namesakes = |name: &str| {
        static SCRIPTS_BY_NAME: Table<(), FxHashMap<String, Vec<String>>> =
            Table::new(|project, ()| {
                let mut index: FxHashMap<String, Vec<String>> = FxHashMap::default();
                let scripts =
                    project.files_like(&[".sh", ".bash", ".ps1", ".psm1", ".bat", ".cmd"]);
                for file in scripts.into_iter().filter(|file| has_extension(file)) {
                    index.entry(path::file_name(file).to_owned()).or_default().push(file.clone());
                }
                index
            });
        let index = SCRIPTS_BY_NAME.get(project, &());
        Some(index.get(path::file_name(name)).cloned().unwrap_or_default())
    };
    search(project, file, |scan| scan.names_tool, namesakes)
}

/// The same without a walk of the tree: a script that is not found nearby may lead to a build.
pub fn may_reach_build(project: &Project, file: &SourceFile) -> bool {
    search(project, file, |scan| scan.names_tool, |_| None)
}

/// The same for the script that a word in the file `caller` names.
pub fn may_call_build(project: &Project, caller: &str, word: &str) -> bool {
    let callee = locate(project, caller, after_last_variable(word));
    let callee = callee.and_then(|callee| project.sources.load(&callee).ok());
    callee.is_none_or(|file| may_reach_build(project, &file))
}

/// Whether a script, or one that it calls, sets variables for the later steps of a CI job.
pub fn sets_job_variables(project: &Project, file: &SourceFile) -> bool {
    search(project, file, |scan| scan.sets_job_variables, |_| Some(Vec::new()))
}

/// `elsewhere` gives the scripts that a name may stand for, if it leads nowhere from its caller.
fn search(
    project: &Project,
    file: &SourceFile,
    is_sought: fn(&Scan) -> bool,
    elsewhere: impl Fn(&str) -> Option<Vec<String>>,
) -> bool {
    static SCANS: Table<FileId, Scan> =
        Table::new(|project, id| Scan::of(project, &project.sources.get(*id)));
    let scan = |file: &SourceFile| SCANS.get(project, &file.id);
    let mut pending = vec![(file.path.clone(), scan(file))];
    let mut seen = FxHashSet::default();
    while let Some((caller, found)) = pending.pop() {
        if is_sought(&found) {
            return true;
        }
        for name in &found.scripts {
            let callees = match locate(project, &caller, name) {
                None if has_extension(name) => elsewhere(name),
                nearby => Some(Vec::from_iter(nearby)),
            };
            let Some(callees) = callees else { return true };
            for callee in callees.into_iter().filter(|callee| seen.insert(callee.clone())) {
                if (has_extension(&callee) || Dialect::of_file(project, &callee).is_some())
                    && let Ok(file) = project.sources.load(&callee)
                {
                    pending.push((callee, scan(&file)));
                }
            }
        }
    }
    false
}

fn has_extension(name: &str) -> bool {
    Dialect::of_extension(name).is_some() || name.ends_with(".psm1")
}

#[derive(Default)]
struct Scan {
    names_tool: bool,
    sets_job_variables: bool,
    /// The known ends of the paths that may be scripts.
    scripts: FxHashSet<String>,
}

impl Scan {
    fn of(project: &Project, file: &SourceFile) -> Self {
        if project.tools.have_written(&file.text) {
            return Self::default();
        }
        let sets_job_variables =
            pattern!("GITHUB_ENV|GITHUB_OUTPUT|setvariable").is_match(&file.text);
        let mut scan = Self { sets_job_variables, ..Self::default() };
        let is_batch = Dialect::of_file(project, &file.path) == Some(Dialect::Batch);
        for line in code_lines(&file.text) {
            let mut previous = "";
            for word in words(line) {
                if is_build_sign(project, word)
                    || (SHELLS.contains(&previous) && script_tool(project, word).is_some())
                    || (previous == "-m" && is_driver_module(project, word))
                {
                    return Self { names_tool: true, ..scan };
                }
                let is_called = is_batch && previous.eq_ignore_ascii_case("call");
                let end = after_last_variable(word);
                match path::extension(end) {
                    _ if word.contains("://") || end.is_empty() || end.starts_with(':') => {}
                    "" if is_called => scan.scripts.extend([format!("{end}.bat")]),
                    "" if !word.contains('/') || word.starts_with('/') => {}
                    extension if extension.is_empty() || has_extension(end) => {
                        scan.scripts.insert(end.to_owned());
                    }
                    _ => {}
                }
                previous = word;
            }
        }
        scan
    }
}

fn after_last_variable(word: &str) -> &str {
    let Some(variable) = word.rfind(['$', '%', '}', '!']) else { return word };
    match word[variable..].strip_prefix("%~dp0") {
        Some(rest) => rest,
        None => word[variable..].find(['/', '\\']).map_or("", |slash| &word[variable + slash..]),
    }
}

/// The file that a path leads to from the caller's folder, or from one above it.
fn locate(project: &Project, caller: &str, name: &str) -> Option<String> {
    let name = name.trim_start_matches(['/', '\\']);
    let mut folders = std::iter::successors(Some(path::parent(caller)), |folder| {
        (folder.len() > 1 || folder.starts_with(|it| it != '/')).then(|| path::parent(folder))
    });
    folders
        .find_map(|folder| Some(path::join(folder, name)).filter(|it| project.sources.is_file(it)))
}
