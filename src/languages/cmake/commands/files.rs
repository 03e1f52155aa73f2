//! What CMake code learns from the tree: `file`, `configure_file`, and whether a path exists.

use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};

use super::{after, has, keyword, known_texts, paths};
use crate::languages::cmake::machine::Effect;
use crate::languages::cmake::machine::{Causes, Machine, Purpose, Word};
use crate::languages::cmake::name::Name;
use crate::languages::cmake::text;
use crate::model::Opener;
use crate::project::{Project, Table};
use crate::source::{
    AbsolutePath, EntryKind, FileId, SourceFile, UNKNOWN, has_unknown, path, wildcards,
};

/// A longer file, or a glob with more matches, gives an unknown value.
const MAX_READ_BYTES: usize = 256 * 1024;
const MAX_MATCHES: usize = 256;
/// The extensions of files that are written for people.
const REPORTS: [&str; 4] = ["log", "md", "settings", "txt"];

static TEMPLATE_REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)@([\w.+-]+)@|\$\{([\w.+-]+)\}|#[ \t]*cmakedefine(?:01)?[ \t]+(\w+)")
        .expect("it is valid")
});

static ENTRIES: Table<str, Option<EntryKind>> =
    Table::new(|project, tree_path| project.sources.files.kind(tree_path));
static GLOBS: Table<str, Vec<String>> = Table::new(matching_paths);
static RECURSIVE_GLOBS: Table<str, Option<String>> = Table::new(matching_files_below);
static TEMPLATES: Table<FileId, Vec<Name>> =
    Table::new(|project, id| template_names(&project.sources.get(*id).text));

impl Machine<'_> {
    /// A path as most commands take it: from the current source folder.
    pub(super) fn in_current_folder(&mut self, name: &str) -> String {
        match name.starts_with(UNKNOWN) {
            true => name.to_owned(),
            false => path::join(&self.peek("CMAKE_CURRENT_SOURCE_DIR"), name),
        }
    }

    /// The tree path of the file at an absolute path.
    pub(super) fn tree_file(&self, absolute: &str) -> Option<String> {
        let is_file = self.entry_kind(absolute) == Some(EntryKind::File);
        is_file.then(|| path::to_tree(&path::normalise(absolute)).map(str::to_owned))?
    }

    /// `None` also for what the tree lacks, since a script or a submodule may put it there.
    pub fn entry_kind(&self, absolute: &str) -> Option<EntryKind> {
        let absolute = path::normalise(text::known(absolute)?);
        *ENTRIES.get(self.project, path::to_tree(&absolute)?)
    }

    pub(super) fn file(&mut self, words: &[Word]) {
        if keyword(words, 0) == "DOWNLOAD" {
            self.note_download(words);
        }
        let (position, result) = match keyword(words, 0) {
            "READ" => (
                2,
                self.text_of(words)
                    .filter(|_| words.len() == 3)
                    .map(|file| file.text.replace("\r\n", "\n")),
            ),
            "STRINGS" => (2, self.lines_of(words)),
            "GLOB" => (1, self.glob_all(words.get(2..).unwrap_or_default())),
            "TO_CMAKE_PATH" => (2, text::known(keyword(words, 1)).and_then(paths::to_cmake_path)),
            "RELATIVE_PATH" => (
                1,
                known_texts(words).and_then(|texts| paths::relative(texts.get(2)?, texts.get(3)?)),
            ),
            "REAL_PATH" if words.len() == 3 => (
                2,
                Some(self.in_current_folder(&words[1])).filter(|real| path::starts_in_tree(real)),
            ),
            "GLOB_RECURSE" => (1, self.glob_cmake_files(words.get(2..).unwrap_or_default())),
            "WRITE" | "APPEND" => return self.note_written(keyword(words, 1)),
            "CONFIGURE" => {
                return after(words, "CONTENT")
                    .iter()
                    .take(1)
                    .for_each(|content| self.configure_text(content));
            }
            "REAL_PATH" | "TO_NATIVE_PATH" | "TIMESTAMP" | "SIZE" | "READ_SYMLINK" | "MD5" => {
                (2, None)
            }
            hash if hash.starts_with("SHA") => (2, None),
            _ => {
                let is_result = |word: &Word| {
                    word.ends_with("_VAR")
                        || ["STATUS", "LOG", "RESULT", "RESULT_VARIABLE"].contains(&&**word)
                };
                return words
                    .windows(2)
                    .filter(|pair| is_result(&pair[0]))
                    .for_each(|pair| self.assign_unknown(&pair[1]));
            }
        };
        if let Some(name) = words.get(position) {
            let causes = self.causes_of(words);
            self.assign_result(name, result, causes);
        }
    }

    fn text_of(&mut self, words: &[Word]) -> Option<Arc<SourceFile>> {
        let file = self.in_current_folder(words.get(1)?);
        let file = self.project.sources.load(&self.tree_file(&file)?).ok()?;
        (self.is_within(
            file.text.len(),
            MAX_READ_BYTES,
            "the limit of 256 KiB in a file that CMake code reads",
        ) && self.spend_on_text(file.text.len()))
        .then_some(file)
    }

    fn lines_of(&mut self, words: &[Word]) -> Option<String> {
        let file = self.text_of(words).filter(|file| file.text.is_ascii())?;
        let (mut pattern, mut limit) = (None, usize::MAX);
        for option in words.get(3..)?.chunks(2) {
            match option {
                [name, value] if name == "REGEX" => pattern = Some(self.pattern(value)?),
                [name, value] if name == "LIMIT_COUNT" => limit = value.parse().ok()?,
                _ => return None,
            }
        }
        let lines = file
            .text
            .lines()
            .filter(|line| pattern.as_ref().is_none_or(|pattern| pattern.is_match(line)));
        let lines: Vec<String> = lines.take(limit).map(|line| line.replace(';', "\\;")).collect();
        Some(lines.join(";"))
    }

    fn glob_all(&mut self, mut words: &[Word]) -> Option<String> {
        let mut base = None;
        let mut found: Vec<String> = Vec::new();
        while let Some((word, rest)) = words.split_first() {
            words = rest;
            match text::known(word)? {
                "CONFIGURE_DEPENDS" => {}
                "LIST_DIRECTORIES" => return None,
                "RELATIVE" => {
                    (base, words) = rest.split_first().map(|(base, rest)| (Some(base), rest))?
                }
                pattern => {
                    let pattern = Some(self.in_current_folder(pattern))
                        .filter(|it| !text::is_source_file(it))?;
                    found.extend_from_slice(&self.glob(&pattern)?);
                }
            }
        }
        found.sort();
        found.dedup();
        let shown = found
            .into_iter()
            .map(|file| base.map_or(Some(file.clone()), |base| paths::relative(base, &file)));
        Some(shown.collect::<Option<Vec<_>>>()?.join(";"))
    }

    /// The absolute paths in the tree that fit a pattern. `None` if none does, or too many.
    pub(super) fn glob(&mut self, pattern: &str) -> Option<Arc<Vec<String>>> {
        let found = GLOBS.get(self.project, path::to_tree(pattern)?);
        self.spend(MAX_MATCHES / 16 + found.len());
        let is_whole =
            self.is_within(found.len(), MAX_MATCHES, "the limit of 256 matches of a glob");
        (is_whole && !found.is_empty()).then_some(found)
    }

    /// Only a search for CMake code is worth a walk through the tree.
    fn glob_cmake_files(&mut self, words: &[Word]) -> Option<String> {
        let ([pattern] | [_, pattern]) = words else { return None };
        let pattern = self.in_current_folder(text::known(pattern)?);
        let name = path::file_name(&pattern);
        if !name.ends_with(".cmake") && !name.ends_with("CMakeLists.txt")
            || words.len() == 2 && words[0] != "CONFIGURE_DEPENDS"
        {
            return None;
        }
        Option::clone(&RECURSIVE_GLOBS.get(self.project, path::to_tree(&pattern)?))
    }

    /// A file is often written under a temporary name first.
    fn note_written(&mut self, file: &str) {
        let names = text::known(path::file_name(file)).map(|name| name.trim_end_matches(".tmp"));
        if let Some(name) = names {
            self.note_effect(|| Effect::WritesFile(name.to_owned()));
            self.add_written_file(name);
        }
    }

    pub(super) fn configure_file(&mut self, words: &[Word]) {
        let Some(template) = words.first().filter(|_| !has(words, "COPYONLY")) else { return };
        let template = self.in_current_folder(template);
        let Some(file) =
            self.tree_file(&template).and_then(|file| self.project.sources.load(&file).ok())
        else {
            if has_unknown(&template) || path::starts_in_tree(&template) {
                self.expose_inputs("");
                self.open_world(Opener::Generated);
            }
            return;
        };
        self.note_written(keyword(words, 1));
        let names = TEMPLATES.get(self.project, &file.id);
        let output = keyword(words, 1);
        let is_report =
            path::has_extension(output, &REPORTS) && !output.ends_with("CMakeLists.txt");
        // `#cmakedefine X` tests a switch, so a template is no sign of a text option.
        let is_echo = is_report && self.survey.is_some();
        self.read_all(&names, if is_echo { Purpose::Message } else { Purpose::Default });
    }

    pub(super) fn configure_text(&mut self, template: &str) {
        self.read_all(&template_names(template), Purpose::Default);
    }

    /// What `string(CONFIGURE)` gives, and what that depends on.
    pub(super) fn fill_template(
        &mut self,
        template: &str,
        is_at_only: bool,
    ) -> (Option<String>, Causes) {
        let mut causes = Causes::NONE;
        let is_plain = !has_unknown(template)
            && !template.contains(['#', '\\'])
            && template.len() < MAX_READ_BYTES;
        if !is_plain {
            return (None, causes);
        }
        let filled = TEMPLATE_REFERENCE.replace_all(template, |found: &Captures| {
            let Some(name) = found.get(1).or(found.get(2).filter(|_| !is_at_only)) else {
                return found[0].to_owned();
            };
            let value = self.read_word(&Name::new(name.as_str()));
            causes = self.blame.both(causes, value.causes);
            if self.spend_on_text(value.len()) {
                value.flattened().to_string()
            } else {
                String::new()
            }
        });
        // What is left is a nested reference, or one to the environment.
        ((is_at_only || !filled.contains('$')).then(|| filled.into_owned()), causes)
    }

    fn read_all(&mut self, names: &[Name], purpose: Purpose) {
        self.spend(names.len() / 8);
        for name in names {
            if self.is_watched(name) {
                self.with_purpose(purpose, |machine| {
                    machine.without_need(|machine| drop(machine.read(name)))
                });
            }
        }
    }
}

/// Stops as soon as it has more than the limit.
fn matching_paths(project: &Project, pattern: &str) -> Vec<String> {
    let files = &project.sources.files;
    let mut found = vec![String::new()];
    for part in pattern.split('/') {
        if part.contains(['*', '?', '[']) {
            let entries = |folder: &String| {
                let names =
                    files.list(folder).into_iter().filter(|name| wildcards::matches(part, name));
                names.map(|name| path::join(folder, &name)).collect::<Vec<_>>()
            };
            found = found.iter().flat_map(entries).take(MAX_MATCHES + 1).collect();
        } else {
            found = found.iter().map(|folder| path::join(folder, part)).collect();
        }
        if found.len() > MAX_MATCHES {
            return found;
        }
    }
    found
        .iter()
        .filter(|it| files.kind(it).is_some())
        .map(|it| AbsolutePath::of_tree(it).to_string())
        .collect()
}

fn matching_files_below(project: &Project, pattern: &str) -> Option<String> {
    let (folder, name) = (path::parent(pattern), path::file_name(pattern));
    let ending = name.rsplit(|it: char| !it.is_ascii_alphanumeric() && it != '.').next();
    let files = project.files_like(ending.as_slice()).into_iter().filter(|file| {
        path::below(file, folder).is_some() && wildcards::matches(name, path::file_name(file))
    });
    let found: Vec<_> = files.map(|file| AbsolutePath::of_tree(file).to_string()).collect();
    (1..=MAX_MATCHES).contains(&found.len()).then(|| found.join(";"))
}

fn template_names(template: &str) -> Vec<Name> {
    let groups = TEMPLATE_REFERENCE
        .captures_iter(template)
        .filter_map(|found| found.iter().flatten().nth(1));
    groups.map(|name| Name::new(name.as_str())).collect()
}
