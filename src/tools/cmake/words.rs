//! What the CMake files of a tree spell, also those that no project was seen to read.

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

/// Whether the name stands where it may be read: not in a comment, not where it only gets a value,
/// and in a template only as a variable.
pub fn is_spelt(project: &Project, name: &str, among: Among) -> bool {
    static SPELT: Table<(String, Among), bool> = Table::new(|project, (name, among)| {
        let is_part = |byte: Option<&u8>| byte.copied().is_some_and(is_name_character);
        let finder = memmem::Finder::new(name);
        let read = if let Among::Unread(it) = among { Some(it.inventory(project)) } else { None };
        let is_unread = |file: &Arc<SourceFile>| read.iter().all(|it| !it.files.contains(&file.id));
        let spells = |path: &&String| {
            let Some(file) = project.sources.load(path).ok().filter(is_unread) else {
                return false;
            };
            let (bytes, is_template) =
                (file.text.as_bytes(), path.ends_with(".in") && !is_code(path));
            finder.find_iter(bytes).any(|start| {
                let before = &file.text[file.line_range_at(start).start..start];
                let is_given = pattern!(r"(?i-u)\bset *\( *$").is_match(before)
                    || pattern!("^:[A-Z]+=").is_match(&file.text[start + name.len()..]);
                !is_part(before.as_bytes().last())
                    && !before.ends_with('-')
                    && !(is_given && read.is_some())
                    && !is_part(bytes.get(start + name.len()))
                    && match is_template {
                        true => before.ends_with(['@', '{']) || before.contains("cmakedefine"),
                        false => !before.contains('#') || before.contains("define"),
                    }
            })
        };
        let files = || project.sources.files.all().iter().filter(|file| among.has(file));
        search(name, || files().find(spells).cloned()).is_some()
    });
    *SPELT.get(project, &(name.to_owned(), among))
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
