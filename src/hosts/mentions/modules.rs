//! Tells whose the flags are in a manifest that builds several packages.

use std::ops::Range;

use crate::hosts::programs::is_own_name;
use crate::project::Project;
use crate::schema::mentions::SIGNS;
use crate::source::pattern;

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
