//! What the CMake files of a tree spell, also those that no project was seen to read.

use std::ops::Range;
use std::sync::Arc;

use memchr::memmem;
use rustc_hash::FxHashSet;

use crate::languages::cmake::Subject;
use crate::project::{Project, Table, search};
use crate::source::{SourceFile, is_name_character, path, pattern};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Among {
    /// With templates and patches.
    AllCode,
    /// The same without the files of a project's inventory.
    Unread(Subject),
    /// What the tree installs for `find_package`.
    Packages,
}

impl Among {
    fn has(&self, file: &str) -> bool {
        let name = path::file_name(file);
        match self {
            Self::AllCode | Self::Unread(_) => {
                is_code(name) || path::has_extension(name, &["in", "patch", "diff"])
            }
            Self::Packages => name.contains("onfig.cmake"),
        }
    }
}

fn is_code(file: &str) -> bool {
    file.ends_with("CMakeLists.txt") || file.contains(".cmake")
}

/// Whether the name stands where it may be read or declared.
pub fn is_spelt(project: &Project, name: &str, among: Among) -> bool {
    static SPELT: Table<(String, Among), bool> = Table::new(|project, (name, among)| {
        let finder = memmem::Finder::new(name);
        let read = if let Among::Unread(it) = among { Some(it.inventory(project)) } else { None };
        let is_unread = |file: &Arc<SourceFile>| read.iter().all(|it| !it.files.contains(&file.id));
        let spells = |path: &&String| {
            project.sources.load(path).ok().filter(is_unread).is_some_and(|file| {
                finder
                    .find_iter(file.text.as_bytes())
                    .any(|start| is_use(&file, start..start + name.len()))
            })
        };
        let files = || project.sources.files.all().iter().filter(|file| among.has(file));
        search(name, || files().find(spells).cloned()).is_some()
    });
    *SPELT.get(project, &(name.to_owned(), among))
}

/// A comment is none, nor plain text in a template, nor a place that only gives a value.
fn is_use(file: &SourceFile, name: Range<usize>) -> bool {
    let before = &file.text[file.line_range_at(name.start).start..name.start];
    let after = &file.text[name.end..];
    if before.ends_with(|it| is_name_character(it) || it == '-')
        || after.starts_with(is_name_character)
    {
        return false;
    }
    let is_command = pattern!(r"(?i-u)^\s*(?:option|set|if|elseif) *\(").is_match(before);
    if file.path.ends_with(".in") && !is_code(&file.path) && !is_command {
        return before.ends_with(['@', '{']) || before.contains("cmakedefine");
    }
    // A declaration has a help text.
    let is_given = pattern!("^:[A-Z]+=").is_match(after)
        || pattern!(r"(?i-u)\bset *\( *$").is_match(before)
            && !pattern!(r#"^[^)]*\sCACHE\s+[A-Z]+\s+"?[^\s")]"#).is_match(after);
    !is_given && (!before.contains('#') || before.contains("define"))
}

/// Whether a [`folded`] word is a command's argument, or names a folder or a CMake file.
pub fn has_argument(project: &Project, word: &str) -> bool {
    static WORDS: Table<(), FxHashSet<String>> = Table::new(|project, ()| {
        let mut words = FxHashSet::default();
        let mut add = |text: &str| {
            let all = text.split(|it: char| !it.is_ascii_alphanumeric() && !"_-+".contains(it));
            words.extend(all.map(folded));
        };
        let all = project.sources.files.all();
        for folder in all.iter().map(|file| path::parent(file)).collect::<FxHashSet<_>>() {
            add(folder);
        }
        let code = all.iter().filter(|file| is_code(file));
        for file in code.filter_map(|file| project.sources.load(file).ok()) {
            add(&file.path);
            file.text.lines().for_each(|line| add(line.split('#').next().unwrap_or(line)));
        }
        words
    });
    WORDS.get(project, &()).contains(word)
}

/// Code changes a word's case and signs as it makes a name of it.
pub fn folded(word: &str) -> String {
    word.chars().filter(char::is_ascii_alphanumeric).map(|it| it.to_ascii_lowercase()).collect()
}
