//! Reads a Dockerfile into instructions, and their arguments into words.

use crate::languages::texts::substitute;
use crate::languages::ways::Way;
use crate::source::{SourceFile, Text, pattern};

pub struct Instruction {
    pub keyword: Text,
    /// Without continuations, and without the comments between them.
    pub arguments: Text,
    /// The here-documents that follow, with their closing lines.
    pub documents: Text,
}

pub fn read(file: &SourceFile) -> Vec<Instruction> {
    let text = Text::whole_file(file);
    let escape = escape_character(&text);
    let is_content = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let mut instructions = Vec::new();
    let mut lines = text.split_inclusive('\n');
    loop {
        let mut joined = Text::default();
        for line in lines.by_ref().filter(is_content) {
            let continued = line.trim_end().strip_suffix(escape);
            joined.push(&text.part(continued.unwrap_or(line.trim_end())));
            if continued.is_none() {
                break;
            }
        }
        let Some(keyword) = joined.split_whitespace().next() else { return instructions };
        let mut documents = Text::default();
        for delimiter in delimiters(&joined) {
            let Some(length) = lines.clone().position(|line| line.trim() == delimiter) else {
                return instructions;
            };
            for line in lines.by_ref().take(length + 1) {
                documents.push(&text.part(line.trim_end_matches(['\r', '\n'])));
                documents.push(&text.part(&line[line.trim_end_matches('\n').len()..]));
            }
        }
        let arguments = joined.part(joined.trim_start()[keyword.len()..].trim_start());
        instructions.push(Instruction { keyword: joined.part(keyword), arguments, documents });
    }
}

fn escape_character(text: &str) -> char {
    let mut directives = text.lines().map_while(|line| line.strip_prefix('#')?.split_once('='));
    let is_backtick = directives
        .any(|(name, value)| name.trim().eq_ignore_ascii_case("escape") && value.trim() == "`");
    if is_backtick { '`' } else { '\\' }
}

fn delimiters(line: &str) -> impl Iterator<Item = &str> {
    let openers = line.split_whitespace().filter_map(|word| word.strip_prefix("<<"));
    let names = openers.map(|opener| opener.trim_start_matches('-').trim_matches(['"', '\'']));
    names.filter(|name| name.starts_with(char::is_alphabetic))
}

/// The leading `--name=value` words, and the text after them.
pub fn options(arguments: &Text, way: &Way) -> (Vec<Text>, Text) {
    let mut options = Vec::new();
    let mut rest = arguments.as_str();
    while rest.starts_with("--") {
        let (option, after) = rest.split_at(rest.find([' ', '\t']).unwrap_or(rest.len()));
        options.push(expand(&arguments.part(option), way));
        rest = after.trim_start();
    }
    (options, arguments.part(rest))
}

/// The strings of the form `["a", "b"]`.
pub fn exec_form(arguments: &Text) -> Option<Vec<Text>> {
    let strings: Vec<String> = serde_json::from_str(arguments).ok()?;
    let mut from = 0;
    let locate = |string: String| match arguments[from..].find(&format!("\"{string}\"")) {
        Some(at) => {
            from += at + string.len() + 2;
            Some(arguments.slice(from - 1 - string.len()..from - 1))
        }
        None => Some(Text::new(string, arguments.origin()?)),
    };
    strings.into_iter().map(locate).collect()
}

/// Splits at blanks outside quotes and braces, and expands variables outside single quotes.
pub fn words(arguments: &Text, way: &Way) -> Vec<Text> {
    let word = pattern!(r#"(?:"(?:[^"\\]|\\.)*"|'[^']*'|\$\{[^}]*\}|\\ |[^ \t])+"#);
    word.find_iter(arguments).map(|word| unquote(&arguments.slice(word.range()), way)).collect()
}

pub fn unquote(word: &Text, way: &Way) -> Text {
    let part = pattern!(r#""((?:[^"\\]|\\.)*)"|'([^']*)'|\\([ "'$])|((?:\$\{[^}]*\}|[^"'\\])+)"#);
    substitute(word, part, |found, _| {
        let text = |group| found.get(group).map(|inner| word.slice(inner.range()));
        let unescape = |quoted: Text| {
            substitute(&quoted, pattern!(r#"\\(["\\])"#), |it, _| {
                Some(quoted.slice(it.get(1)?.range()))
            })
        };
        let expanded = text(1).map(unescape).or_else(|| text(4)).map(|text| expand(&text, way));
        expanded.or_else(|| text(2)).or_else(|| text(3))
    })
}

fn expand(text: &Text, way: &Way) -> Text {
    let reference = pattern!(r"\$(?:([A-Za-z_0-9]+)|\{([A-Za-z_0-9]+)(?::?-([^}$]*)|([^}]*))\})");
    substitute(text, reference, |found, span| {
        let name = found.get(1).or(found.get(2))?.as_str();
        let is_empty = way.variable(name).is_none_or(|value| value.is_empty());
        Some(match (found.get(3), found.get(4)) {
            (Some(default), _) if is_empty => unquote(&text.slice(default.range()), way),
            (_, Some(operation)) if !operation.is_empty() => Text::unknown(span),
            _ => way.substitute(name, span),
        })
    })
}
