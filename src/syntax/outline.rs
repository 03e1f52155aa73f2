//! What a file says, whatever its layout: enough to tell whether an edit changed anything else.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::continuation::CONTINUATIONS;
use super::{json, powershell, shell, yaml};
use crate::source::{SourceFile, path};

/// Stands for text that is about to be removed. An outline leaves it out.
pub const GAP: &str = "\u{FDD2}";
const END_OF_LINE: &str = "\n";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Shell,
    PowerShell,
    Batch,
    Yaml,
    Json,
    Markdown,
    Restructured,
    Dockerfile,
    RcFile,
    Other,
}

impl Language {
    pub fn of(file: &SourceFile) -> Self {
        let name = path::file_name(&file.path).to_ascii_lowercase();
        let is_image = |part: &str| matches!(part, "dockerfile" | "containerfile");
        let first_line = file.text.lines().next().unwrap_or_default();
        match path::extension(&name) {
            "sh" | "bash" | "env" => Self::Shell,
            "ps1" => Self::PowerShell,
            "bat" | "cmd" => Self::Batch,
            "yml" | "yaml" => Self::Yaml,
            "json" => Self::Json,
            "md" | "markdown" | "mdx" => Self::Markdown,
            "rst" => Self::Restructured,
            extension if extension == "rc" || name.contains("bazelrc") => Self::RcFile,
            _ if name.split(['.', '-', '_']).any(is_image) => Self::Dockerfile,
            _ if first_line.starts_with("#!") && first_line.contains("sh") => Self::Shell,
            _ => Self::Other,
        }
    }

    fn continuations(self) -> &'static [char] {
        match self {
            Self::Shell | Self::RcFile => &CONTINUATIONS[..1],
            Self::PowerShell => &CONTINUATIONS[1..2],
            Self::Batch => &CONTINUATIONS[2..],
            _ => &CONTINUATIONS,
        }
    }
}

/// The file's structure, words, quotes and ends of commands. `None` if it does not parse.
pub fn of(file: &SourceFile) -> Option<Vec<String>> {
    let language = Language::of(file);
    let words = |text: &str| words(text, language.continuations());
    let mut outline = Vec::new();
    match language {
        Language::Yaml => yaml::parse(file).ok()?.iter().for_each(|it| add_yaml(it, &mut outline)),
        Language::Json => add_json(&json::parse(file).ok()?, &mut outline),
        Language::Markdown => {
            for (structure, text) in markdown_parts(&file.text) {
                outline.push(structure);
                outline.extend(words(&text));
            }
        }
        // A continuation reaches over comments and blank lines.
        Language::Dockerfile => {
            let is_read = |line: &&str| !line.trim().is_empty() && !line.trim().starts_with('#');
            outline = words(&file.text.split_inclusive('\n').filter(is_read).collect::<String>());
        }
        // A line that holds only its section says nothing.
        Language::RcFile => {
            let all = words(&file.text);
            let lines = all.split_inclusive(|word| word == END_OF_LINE);
            outline.extend(lines.filter(|line| line.len() > 2).flatten().cloned());
        }
        _ => outline = words(&file.text),
    }
    Some(outline)
}

fn words(text: &str, continuations: &[char]) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for line in text.lines() {
        let is_continued = line.ends_with(continuations);
        let code = line.strip_suffix(continuations).filter(|code| code.ends_with([' ', '\t']));
        let code = code.unwrap_or(line).replace(&format!("#{GAP}"), "").replace(GAP, "");
        let is_delimiter = |character| "\"'()[],;".contains(character);
        for piece in code.split_whitespace().flat_map(|word| word.split_inclusive(is_delimiter)) {
            let word = piece.trim_end_matches(is_delimiter);
            let parts = [word, &piece[word.len()..]].into_iter();
            words.extend(parts.filter(|part| !part.is_empty()).map(str::to_owned));
        }
        if !is_continued && words.last().is_some_and(|last| last != END_OF_LINE) {
            words.push(END_OF_LINE.to_owned());
        }
    }
    words
}

fn add_yaml(node: &yaml::Node, outline: &mut Vec<String>) {
    outline.push(format!("<{:?} {}", node.kind(), node.is_list()));
    outline.extend(words(node.as_str(), &CONTINUATIONS));
    for item in node.items().iter().filter(|item| item.as_str() != GAP) {
        add_yaml(item, outline);
    }
    for (key, value) in node.entries() {
        add_yaml(key, outline);
        add_yaml(value, outline);
    }
    outline.push(">".to_owned());
}

fn add_json(node: &json::Node, outline: &mut Vec<String>) {
    outline.push(format!("<{}", node.type_name()));
    outline.extend(node.text().into_iter().flat_map(|text| words(text, &CONTINUATIONS)));
    if let json::Json::Array(items) = &node.value {
        items.iter().for_each(|item| add_json(item, outline));
    }
    for (key, value) in node.members() {
        outline.push(key.as_str().to_owned());
        add_json(value, outline);
    }
    outline.push(">".to_owned());
}

/// Each start or end of an element, with the text that follows it. Comments are left out.
fn markdown_parts(page: &str) -> Vec<(String, String)> {
    let mut parts = vec![(String::new(), String::new())];
    for event in Parser::new(page) {
        let text: &str = match &event {
            Event::Start(Tag::HtmlBlock) | Event::End(TagEnd::HtmlBlock) => "",
            Event::Html(html) | Event::InlineHtml(html) if html.contains(GAP) => "",
            Event::Text(text) | Event::Code(text) | Event::Html(text) => text,
            Event::SoftBreak => " ",
            other => {
                parts.push((format!("{other:?}"), String::new()));
                ""
            }
        };
        if let Some((_, known)) = parts.last_mut() {
            known.push_str(text);
        }
    }
    parts
}

/// Whether a range holds a comment, and no part of a string, a here-document or other data.
pub fn is_comment(file: &SourceFile, range: std::ops::Range<usize>) -> bool {
    let ((before, rest), comment) = (file.text.split_at(range.start), &file.text[range]);
    // The text stays, since it may hold the quote that ends a string.
    let marked = |mark: &str| [before, mark, " ", rest].concat();
    let is_batch = ["rem", "@rem", "::"].iter().any(|it| comment.to_lowercase().starts_with(it));
    let is_in_script = |script: &str| (comment.starts_with('#') || is_batch) && is_code(script);
    match Language::of(file) {
        Language::Shell => comment.starts_with('#') && is_code(&marked(GAP)),
        Language::PowerShell => {
            let tree = |word| format!("{:?}", powershell::parse(&marked(word)));
            comment.trim_start_matches('<').starts_with('#') && tree("x") != tree(" ")
        }
        Language::Batch => is_batch,
        Language::Json | Language::Restructured => true,
        Language::Yaml => {
            let Ok(documents) = yaml::parse(&file.with_text(marked(&format!("#{GAP}")))) else {
                return false;
            };
            match documents.iter().find_map(|document| scalar_with_gap("", document)) {
                Some((key, text)) => {
                    holds_script(key) && is_in_script(&text.replace(&format!("#{GAP}"), GAP))
                }
                None => comment.starts_with('#'),
            }
        }
        Language::Markdown => {
            let is_markup = comment.starts_with("<!--");
            let mark = if is_markup { format!("<!--{GAP}-->") } else { GAP.to_owned() };
            match markdown_parts(&marked(&mark)).iter().find(|(_, text)| text.contains(GAP)) {
                Some((_, text)) => is_in_script(text),
                None => is_markup,
            }
        }
        Language::Dockerfile | Language::RcFile | Language::Other => is_code(&marked(GAP)),
    }
}

/// Whether a shell would read code at the gap: in a string, a word leaves the tree as it is.
fn is_code(script: &str) -> bool {
    let tree = |word| format!("{:?}", shell::parse(&script.replace(GAP, word)));
    tree("x") != tree(" ")
}

fn scalar_with_gap<'a>(key: &'a str, node: &'a yaml::Node) -> Option<(&'a str, &'a str)> {
    let items = node.items().iter().map(|item| (key, item));
    let mut children = items.chain(node.entries().iter().map(|(key, value)| (key.as_str(), value)));
    let own = node.as_str().contains(GAP).then(|| (key, node.as_str()));
    own.or_else(|| children.find_map(|(key, child)| scalar_with_gap(key, child)))
}

fn holds_script(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    ["run", "sh", "shell", "script", "command", "commands"].iter().any(|end| key.ends_with(end))
}
