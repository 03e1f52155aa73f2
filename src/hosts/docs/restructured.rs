//! The titles, literal blocks and inline literals of reStructuredText.

use super::Item;
use super::markdown::one_line;
use crate::source::{SourceFile, Text};

/// Directives whose content tells of other versions.
const PAST_DIRECTIVES: [&str; 3] = ["deprecated", "versionchanged", "versionremoved"];

pub(super) fn items(file: &SourceFile) -> Vec<Item<'_>> {
    let page = Text::whole_file(file);
    let offset = |part: &str| part.as_ptr() as usize - file.text.as_ptr() as usize;
    let lines: Vec<_> = file.text.split_inclusive('\n').collect();
    let mut items = Vec::new();
    let mut underlines = Vec::new();
    let mut default_language = "";
    let mut lead = "";
    let mut index = 0;
    while let Some(&line) = lines.get(index) {
        let rest = &lines[index + 1..];
        let mut block = |language: &str, content: &[&str], lead| {
            let mut code = Text::default();
            let is_option = |line: &&&str| line.trim_start().starts_with(':');
            for line in content.iter().skip_while(is_option) {
                code.push_slice(&page, offset(line)..offset(line) + line.len());
            }
            items.push(Item::Block { language: language.to_ascii_lowercase(), code, lead });
            content.len()
        };
        index += 1;
        if let Some(markup) = explicit_markup(line) {
            let content = || indented(rest, line.find("..").unwrap_or(0));
            match markup.split_once("::").map(|(name, argument)| (name.trim(), argument.trim())) {
                Some((
                    "code-block" | "code" | "sourcecode" | "prompt" | "parsed-literal",
                    language,
                )) => {
                    index += block(language.split(' ').next().unwrap_or_default(), content(), lead);
                }
                Some(("highlight", language)) => default_language = language,
                Some((name, _)) if !PAST_DIRECTIVES.contains(&name) => {}
                _ => index += content().len(),
            }
        } else if let Some(mark) = rest.first().and_then(|next| underline(line, next)) {
            let level = underlines.iter().position(|known| *known == mark).unwrap_or_else(|| {
                underlines.push(mark);
                underlines.len() - 1
            });
            items.push(Item::Heading { level: level + 1, title: line });
            index += 1;
        } else if !line.trim().is_empty() && underline("x", line).is_none() {
            let continues =
                |next: &&&str| !next.trim().is_empty() && explicit_markup(next).is_none();
            let more = rest.iter().take_while(continues).count();
            let last = lines[index - 1 + more];
            index += more;
            lead = &file.text[offset(line)..offset(last) + last.len()];
            if lead.trim_end().ends_with("::") {
                index +=
                    block(default_language, indented(&lines[index..], text_column(last)), lead);
            }
            items.extend(inline_literals(file, lead, offset(lead)));
        }
    }
    items
}

/// A directive or comment, without its two dots.
fn explicit_markup(line: &str) -> Option<&str> {
    let markup = line.trim_start().strip_prefix("..")?;
    markup.starts_with(char::is_whitespace).then(|| markup.trim())
}

/// The character with which `next` underlines a title.
fn underline(title: &str, next: &str) -> Option<char> {
    let next = next.trim_end();
    let mark = next.chars().next().filter(char::is_ascii_punctuation)?;
    (!title.trim().is_empty() && next.len() >= 3 && next.chars().all(|it| it == mark))
        .then_some(mark)
}

/// Where a line's text starts, after its indent and the mark of a list item.
fn text_column(line: &str) -> usize {
    let text = line.trim_start();
    let is_mark = |mark: &str| {
        matches!(
            mark.trim_start_matches(|it: char| it.is_ascii_digit() || it == '#'),
            "." | "*" | "-" | ")"
        )
    };
    let item = text.split_once(' ').filter(|(mark, _)| is_mark(mark));
    line.len() - item.map_or(text, |(_, item)| item.trim_start()).len()
}

/// The first lines that are blank, or indented further than `column`.
fn indented<'a, 'b>(lines: &'a [&'b str], column: usize) -> &'a [&'b str] {
    let is_inside = |line: &&&str| {
        let text = line.trim_start();
        text.is_empty() || line.len() - text.len() > column || line.starts_with('\t')
    };
    &lines[..lines.iter().take_while(is_inside).count()]
}

fn inline_literals<'a>(file: &SourceFile, paragraph: &'a str, offset: usize) -> Vec<Item<'a>> {
    let marks: Vec<_> = paragraph.match_indices("``").map(|(at, _)| at).collect();
    let literal = |&[open, close]: &[usize; 2]| Item::Inline {
        code: one_line(&Text::from_file(file, offset + open + 2..offset + close)),
        lead: &paragraph[..open],
        tail: &paragraph[close + 2..],
    };
    marks.as_chunks().0.iter().map(literal).collect()
}
