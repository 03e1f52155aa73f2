//! The rules of the source tree's layout.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

/// Each module may import from the rows above its own.
const LAYERS: &[&[&str]] = &[
    &["source"],
    &["syntax"],
    &["model"],
    &["config"],
    &["schema"],
    &["project"],
    &["languages"],
    &["hosts", "tools"],
    &["graph"],
    &["rules"],
    &["queries"],
    &["filter"],
    &["fix"],
    &["report"],
    &["workspace"],
    &["lsp"],
    &["cli", "fuzzing"],
];

#[test]
fn modules_import_only_from_the_layers_above() {
    let import = Regex::new(r"\bcrate::(?:(\w+)|\{([\w, ]+)\})").unwrap();
    let layer = |module: &str| LAYERS.iter().position(|row| row.contains(&module));
    let mut faults = Vec::new();
    for (module, path, text) in modules() {
        let own = layer(&module).unwrap_or_else(|| panic!("{module} has no layer"));
        for found in import.captures_iter(&text) {
            let names = found.get(1).or(found.get(2)).unwrap().as_str().split(", ");
            let upward = names
                .filter(|name| *name != module && layer(name).is_none_or(|other| other >= own));
            faults.extend(upward.map(|name| format!("{} imports {name}", path.display())));
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn the_subfolders_of_a_folder_form_no_cycle() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let import = Regex::new(r"\b((?:crate|super)(?:::\w+)*)(?:::\{([^;]*)\})?").unwrap();
    let mut edges = BTreeSet::new();
    for (_, path, text) in modules() {
        let own = if path.ends_with("mod.rs") {
            path.with_file_name("")
        } else {
            path.with_extension("")
        };
        for found in import.captures_iter(&text) {
            for name in found.get(2).map_or("", |names| names.as_str()).split(',') {
                let parts = found[1].split("::").chain(name.trim().split("::"));
                let target = parts.fold(own.clone(), |at, part| match part {
                    "crate" => root.clone(),
                    "super" => at.parent().unwrap().to_owned(),
                    _ => at.join(part),
                });
                let shared = own.iter().zip(&target).take_while(|(own, its)| own == its).count();
                let [from, to] =
                    [&own, &target].map(|it| PathBuf::from_iter(it.iter().take(shared + 1)));
                let are_siblings = from != to && from.parent() == to.parent();
                edges.extend((are_siblings && from.is_dir() && to.is_dir()).then_some((from, to)));
            }
        }
    }
    assert!(edges.contains(&(root.join("languages/shell"), root.join("languages/ways"))));
    // An import that nothing leads to, or that leads no further, is in no cycle.
    while let Some(loose) = edges.iter().find(|(from, to)| {
        edges.iter().all(|edge| edge.0 != *to) || edges.iter().all(|edge| edge.1 != *from)
    }) {
        edges.remove(&loose.clone());
    }
    assert_eq!(edges, BTreeSet::new());
}

#[test]
fn hosts_and_script_languages_name_no_tool() {
    let tool = Regex::new("(?i)cmake|ctest|bazel|meson|autoconf").unwrap();
    let is_comment = |line: &str| line.trim_start().starts_with("//");
    let mut naming = paths_where(|module, text| {
        ["hosts", "languages"].contains(&module)
            && text.lines().any(|line| tool.is_match(line) && !is_comment(line))
    });
    // CMake's language is named after it.
    let exempt = ["languages/mod.rs", "languages/cmake/"];
    naming.retain(|path| !exempt.iter().any(|part| path.replace('\\', "/").contains(part)));
    assert_eq!(naming, [""; 0]);
}

#[test]
fn only_the_edge_touches_the_system() {
    let system = Regex::new(r"std::(fs|env|net)\b|std::process::Command").unwrap();
    let is_edge = |module: &str| ["workspace", "lsp", "cli"].contains(&module);
    assert_eq!(paths_where(|module, text| !is_edge(module) && system.is_match(text)), [""; 0]);
}

#[test]
fn nothing_runs_a_program_or_opens_a_socket() {
    let forbidden =
        Regex::new(r"process::Command|std::net\b|Connection::(connect|listen)").unwrap();
    assert_eq!(paths_where(|_, text| forbidden.is_match(text)), [""; 0]);
}

/// The cache would miss what another thread reads for a result.
#[test]
fn parallel_work_on_a_result_is_done_in_a_team() {
    let computes_results = ["project", "languages", "hosts", "tools", "graph", "rules", "fix"];
    let parallel =
        Regex::new(r"par_(iter|extend|chunks|bridge)|rayon::(join|scope|spawn)").unwrap();
    let mut loose = paths_where(|module, text| {
        computes_results.contains(&module)
            && parallel.is_match(text)
            && !text.contains("team.work(")
    });
    // `--add-ignore` runs without the cache, and each trial of fixes is a result of its own.
    loose.retain(|path| !path.ends_with("suppress.rs") && !path.ends_with("safety.rs"));
    assert_eq!(loose, [""; 0], "run each part in `Team::work` (source/basis.rs)");
}

#[test]
fn only_reports_know_miette() {
    assert_eq!(
        paths_where(|module, text| module != "report" && text.contains("miette::")),
        [""; 0]
    );
}

fn paths_where(test: impl Fn(&str, &str) -> bool) -> Vec<String> {
    let matching = modules().into_iter().filter(|(module, _, text)| test(module, text));
    matching.map(|(_, path, _)| path.display().to_string()).collect()
}

/// Each source file with its top module, and its text without the unit tests.
fn modules() -> Vec<(String, PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = ignore::Walk::new(&root)
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file());
    let described = files.map(|path| {
        let top = Path::new(path.strip_prefix(&root).unwrap().iter().next().unwrap());
        let text = fs::read_to_string(&path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned();
        (top.file_stem().unwrap().to_string_lossy().into_owned(), path, code)
    });
    let modules: Vec<_> =
        described.filter(|(module, ..)| module != "lib" && module != "main").collect();
    assert!(modules.len() > LAYERS.len());
    modules
}
