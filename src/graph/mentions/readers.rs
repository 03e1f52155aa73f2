//! Whether anything else in the tree may read a name that a mention's project lacks: another
//! project, a compiler's sources, a script. The tree is searched only for such a name.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::model::{Mention, Shape, Tool};
use crate::project::{Project, Table, search};
use crate::schema::mentions::{FileKind, Reader, SIGNS};
use crate::source::{is_name_character, path, pattern};

/// Each word with the position of a file that has it.
type Words = FxHashMap<Box<str>, usize>;

/// With no kind, the files that the tool reads.
static WORDS: Table<(Tool, Option<FileKind>), Words> = Table::new(|project, (tool, kind)| {
    let is_wanted = |(_, file): &(usize, &String)| match kind {
        None => is_input(tool, file),
        kind => SIGNS.kind_of(file) == *kind && !is_input(tool, file),
    };
    let mut words = Words::default();
    for (position, file) in project.sources.files.all().iter().enumerate().filter(is_wanted) {
        let text = project.sources.files.read(file).unwrap_or_default();
        let mut add = |word: &str| {
            if !words.contains_key(word) {
                words.insert(word.into(), position);
            }
        };
        text.lines().for_each(|line| add_words(tool, *kind, line.trim_start(), &mut add));
    }
    words
});

/// What the patterns of a tool's signs find.
static FOUND: Table<Tool, Words> = Table::new(|project, tool| {
    let mut names = Words::default();
    for Reader { files, pattern } in &SIGNS.of(tool).readers {
        let all = project.sources.files.all().iter().enumerate();
        for (position, file) in all.filter(|(_, file)| files.has(path::file_name(file))) {
            let text = project.sources.files.read(file).unwrap_or_default();
            let found = pattern.regex().captures_iter(&text);
            names.extend(found.map(|parts| (parts["name"].into(), position)));
        }
    }
    names
});

pub fn may_read(project: &Project, tool: Tool, mention: &Mention) -> bool {
    let is_among = |words: &dyn Fn() -> Arc<Words>, word: &str| {
        let file = || Some(project.sources.files.all()[*words().get(word)?].clone());
        search(word, file).is_some()
    };
    if !SIGNS.of(tool).readers.is_empty() {
        return is_among(&|| FOUND.get(project, &tool), mention.name.as_str());
    }
    let is_in = |kind, word: &str| is_among(&|| WORDS.get(project, &(tool, kind)), word);
    let name = mention.name.as_str();
    if let Some(config) = mention.config(tool) {
        // The page may show how to define it.
        let page = project.sources.get(mention.span.file);
        return is_in(None, config) || page.text.contains(&format!(":{config} "));
    }
    if !tool.look.is_distinct() {
        return is_in(Some(FileKind::Script), &mention.flag(tool));
    }
    let may_be_macro = mention.shape != Shape::Flag || !mention.is_switch(tool);
    is_in(None, name)
        // The project's code may give it to a compiler or a preprocessor.
        || may_be_macro && mention.shape == Shape::Flag && is_in(None, &format!("D{name}"))
        || may_be_macro && is_in(Some(FileKind::Source), name)
        || mention.shape.is_bare() && is_in(Some(FileKind::Script), name)
}

fn is_input(tool: Tool, file: &str) -> bool {
    let name = path::file_name(file);
    tool.input_files.has(name.trim_end_matches(".in")) && path::extension(name) != "json"
}

/// Leaves out comments, and the places that only give a name a value.
fn add_words(tool: Tool, kind: Option<FileKind>, line: &str, mut add: impl FnMut(&str)) {
    let is_comment = match kind {
        Some(FileKind::Source) => line.starts_with("//") || line.starts_with("* "),
        _ => line.starts_with('#') && !line.contains("define"),
    };
    if is_comment {
        return;
    }
    if tool.look.is_distinct() {
        let assigned =
            kind.is_none().then(|| pattern!(r"^(?:set|SET)[ \t]*\([ \t]*[A-Za-z0-9_]+").find(line));
        let rest = &line[assigned.flatten().map_or(0, |found| found.end())..];
        words_with_capitals(rest).for_each(add);
    } else if kind.is_none() {
        let section = line.split_whitespace().next().unwrap_or_default();
        section.split(':').skip(1).for_each(add);
    } else if line.contains(tool.look.start) {
        // A parser's declaration, or a pattern of a shell's `case`.
        let declared = pattern!(
            r#"(?:\(|", |', |^)["'](--[A-Za-z0-9_-]+)["'] *[,)]|(--[A-Za-z0-9_-]+)=?\*?["']? *[)|\]]"#
        );
        let found = declared.captures_iter(line).filter_map(|parts| parts.get(1).or(parts.get(2)));
        found.for_each(|word| add(word.as_str()));
    }
}

/// It goes from capital to capital, since it reads all the sources of a tree.
fn words_with_capitals(text: &str) -> impl Iterator<Item = &str> {
    let is_outside = |byte: &u8| !is_name_character(char::from(*byte));
    let mut end = 0;
    std::iter::from_fn(move || {
        let bytes = text.as_bytes();
        let capital = end + bytes[end..].iter().position(u8::is_ascii_uppercase)?;
        let start = bytes[..capital].iter().rposition(is_outside).map_or(0, |before| before + 1);
        end = bytes[capital..].iter().position(is_outside).map_or(text.len(), |it| capital + it);
        Some(&text[start..end])
    })
}
