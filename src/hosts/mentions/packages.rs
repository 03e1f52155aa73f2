//! Tells whose the flags are in a text that builds several packages.

use std::ops::Range;

use crate::hosts::programs::is_own_name;
use crate::project::Project;
use crate::schema::mentions::SIGNS;
use crate::source::{path, pattern};

/// Where the options of each module of a manifest stand, and whether it is the project. Empty
/// unless one is.
pub struct Modules(Vec<(Range<usize>, bool)>);

impl Modules {
    pub fn of(project: &Project, text: &str) -> Self {
        let module = |key: regex::Match| {
            let before = &text[..key.start()];
            let column = before.len() - before.rfind('\n').map_or(0, |at| at + 1);
            let names = pattern!(r#"(?m)^([ \t-]*)"?name"? *: *["']?([A-Za-z0-9_.+-]+)"#);
            let named = |line| names.captures(line).filter(|it| it[1].len() == column);
            let opens = |line: &str| {
                !line.trim().is_empty() && line.len() - line.trim_start().len() < column
            };
            let name = named(before.rsplit('\n').find(|it| opens(it) || named(it).is_some())?)?;
            // The list ends where the module's next key, or something outside it, starts.
            let mut lines = text[key.end()..].split_inclusive('\n');
            let first = lines.next().map_or(0, str::len);
            let is_inside = |line: &&str| {
                let item = line.trim_start();
                line.len() - item.len() > column || item.starts_with("- -")
            };
            let end = key.end() + first + lines.take_while(is_inside).map(str::len).sum::<usize>();
            Some((key.start()..end, is_own_name(project, &name[2])))
        };
        let all: Vec<_> =
            SIGNS.words.module_options.regex().find_iter(text).filter_map(module).collect();
        Self(if all.iter().any(|(_, is_own)| *is_own) { all } else { Vec::new() })
    }

    /// `None` outside the options of every module.
    pub fn is_own_at(&self, offset: usize) -> Option<bool> {
        self.0.iter().find(|(options, _)| options.contains(&offset)).map(|(_, is_own)| *is_own)
    }
}

/// Whether the last `cd` of a text enters a release or a fresh clone of another project. One into a
/// build folder stays within what was entered before.
pub fn enters_other(project: &Project, text: &str) -> bool {
    let moves = pattern!(r#"(?m)(?:^|[\s;&(])(?:(?:cd|pushd) +["']?([^\s;&"']+)|popd)"#);
    let targets = moves.captures_iter(text).map(|it| it.get(1).map_or("", |it| it.as_str()));
    let folders = targets.map(|target| path::file_name(target.trim_end_matches('/')));
    let Some(folder) = folders.filter(|it| !it.contains("build")).last() else { return false };
    let release =
        pattern!(r"^([A-Za-z][A-Za-z0-9+_-]*?)-(?:v?[0-9]|[%$][{(]?[A-Za-z_]*(?i:version))");
    let is_clone = |line: &str| line.contains("git clone") && line.contains(&format!("/{folder}"));
    match release.captures(folder) {
        Some(parts) => !is_own_name(project, &parts[1]),
        None => {
            folder.starts_with(char::is_alphabetic)
                && text.lines().any(is_clone)
                && !is_own_name(project, folder)
        }
    }
}
