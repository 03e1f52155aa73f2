//! `get_filename_component` and `cmake_path`.

use super::{after, has, keyword};
use crate::languages::cmake::machine::{Machine, Word};
use crate::languages::cmake::text;
use crate::source::{UNKNOWN, has_unknown, path};

impl Machine<'_> {
    pub(super) fn get_filename_component(&mut self, words: &[Word]) {
        let [name, file, component, options @ ..] = words else {
            return words.iter().take(1).for_each(|name| self.assign_unknown(name));
        };
        let file_text = text::flattened(file);
        let result = match &**component {
            _ if has(options, "CACHE") && self.read(&name.name()).truth() != Some(false) => return,
            // Outside the tree, any folder may be a link.
            "REALPATH" if path::is_absolute(file_text) && !path::starts_in_tree(file_text) => None,
            "ABSOLUTE" | "REALPATH" => Some(match after(options, "BASE_DIR").first() {
                Some(base) if !file_text.starts_with(UNKNOWN) => {
                    path::join(&self.in_current_folder(base), file_text)
                }
                _ => self.in_current_folder(file_text),
            }),
            "DIRECTORY" | "PATH" => {
                let file_text = file_text.replace('\\', "/").replace("//", "/");
                let file_text =
                    if file_text == "/" { "/" } else { file_text.trim_end_matches('/') };
                text::known(path::file_name(file_text)).map(|_| path::parent(file_text).to_owned())
            }
            component => text::known(path::file_name(file_text))
                .and_then(|name| part_of_name(name, component)),
        };
        if has(options, "CACHE") {
            self.preset_cached(name, result.as_deref().unwrap_or(text::UNKNOWN_TEXT));
        }
        self.assign_result(name, result, file.causes);
    }

    pub(super) fn cmake_path(&mut self, words: &[Word]) {
        let [operation, variable, rest @ ..] = words else { return };
        let output = after(rest, "OUTPUT_VARIABLE").first();
        let inputs = &rest[..rest.len() - if output.is_some() { 2 } else { 0 }];
        if let ("COMPARE" | "CONVERT", Some(result)) =
            (&**operation, rest.iter().rfind(|word| *word != "NORMALIZE"))
        {
            return self.assign_unknown(result);
        }
        let subject = self.read_word(&variable.name());
        let given = self.causes_of(inputs);
        let causes = self.blame.both(subject.causes, given);
        let subject = text::flattened(&subject);
        let changes_path = ["SET", "APPEND", "RE", "NORMAL_PATH", "ABSOLUTE_PATH"]
            .iter()
            .any(|start| operation.starts_with(start));
        let result =
            match &**operation {
                "SET" => inputs.last().map(|input| match has(inputs, "NORMALIZE") {
                    true => path::normalise(text::flattened(input)),
                    false => input.flattened().to_string(),
                }),
                "APPEND" => Some(inputs.iter().fold(subject.to_owned(), |start, input| {
                    appended(&start, text::flattened(input))
                })),
                "ABSOLUTE_PATH" if !subject.starts_with(UNKNOWN) => {
                    let base = after(inputs, "BASE_DIRECTORY").first().map_or("", |base| base);
                    let joined = appended(&self.in_current_folder(base), subject);
                    Some(if has(inputs, "NORMALIZE") { path::normalise(&joined) } else { joined })
                }
                "NORMAL_PATH" if !subject.ends_with(['/', '.']) => Some(path::normalise(subject)),
                "GET" if !has_unknown(subject) => component(subject, inputs),
                "IS_ABSOLUTE" | "IS_RELATIVE" if !has_unknown(subject) => Some(
                    if path::is_absolute(subject) == (operation == "IS_ABSOLUTE") {
                        "ON"
                    } else {
                        "OFF"
                    }
                    .to_owned(),
                ),
                _ => None,
            };
        if let Some(name) = if changes_path { output.or(Some(variable)) } else { rest.last() } {
            self.assign_result(name, result, causes);
        }
    }
}

fn component(subject: &str, words: &[Word]) -> Option<String> {
    let name = path::file_name(subject);
    let is_last_only = has(words, "LAST_ONLY");
    match keyword(words, 0) {
        "PARENT_PATH" => Some(path::parent(subject).to_owned()),
        _ if has_unknown(name) => None,
        "FILENAME" => Some(name.to_owned()),
        _ if name.starts_with('.') => None,
        "STEM" => part_of_name(name, if is_last_only { "NAME_WLE" } else { "NAME_WE" }),
        "EXTENSION" => part_of_name(name, if is_last_only { "LAST_EXT" } else { "EXT" }),
        _ => None,
    }
}

fn part_of_name(name: &str, component: &str) -> Option<String> {
    let [first, last] = [name.find('.'), name.rfind('.')].map(|dot| dot.unwrap_or(name.len()));
    let part = match component {
        "NAME" => name,
        "NAME_WE" => &name[..first],
        "NAME_WLE" => &name[..last],
        "EXT" => &name[first..],
        "LAST_EXT" => &name[last..],
        _ => return None,
    };
    Some(part.to_owned())
}

fn appended(start: &str, end: &str) -> String {
    if start.is_empty() || path::is_absolute(end) || end.starts_with(UNKNOWN) {
        return end.to_owned();
    }
    format!("{}/{end}", start.strip_suffix('/').unwrap_or(start))
}

/// `None` for what may be a list of paths, whose separator depends on the system.
pub fn to_cmake_path(native: &str) -> Option<String> {
    let converted = native.replace('\\', "/");
    let converted =
        converted.strip_suffix('/').filter(|rest| !rest.is_empty()).unwrap_or(&converted);
    (!converted.contains([':', '~']) && !converted.contains("//")).then(|| converted.to_owned())
}

/// The way from one absolute path to another.
pub fn relative(folder: &str, file: &str) -> Option<String> {
    let [folder, file] = [folder, file].map(path::normalise);
    if !path::starts_in_tree(&folder) || !path::starts_in_tree(&file) {
        return None;
    }
    let shared =
        folder.split('/').zip(file.split('/')).take_while(|(one, other)| one == other).count();
    let up = "../".repeat(folder.split('/').count() - shared);
    Some(up + &file.split('/').skip(shared).collect::<Vec<_>>().join("/"))
}
