//! Finds the words that look like a tool's flags, with as much of their values as is plain.

use std::ops::Range;

use memchr::memmem;
use regex::Captures;

use crate::hosts::docs::{is_vague_name, is_vague_value};
use crate::model::{LONGEST_NAME, Mention, Names, Shape, Tool, Tools, Whereabouts};
use crate::schema::mentions::{FileKind, Form, SIGNS};
use crate::source::{SourceFile, Text, path, pattern};

/// A mention, with the text that starts its row if it is one.
pub type Found<'a> = (Mention, &'a str);

/// A quick test, which most files fail.
pub fn may_be_in(tool: Tool, kind: FileKind, file_name: &str, text: &str) -> bool {
    let has = |part: &str| memmem::find(text.as_bytes(), part.as_bytes()).is_some();
    let has_flag = || flag_starts(tool, text).next().is_some();
    match kind {
        FileKind::Source => {
            has_flag() && tool.switch_values.iter().any(|it| has(&format!("={it}")))
        }
        _ if SIGNS.of(tool).names.is_given() && !tool.look.is_distinct() => has_flag(),
        _ if tool.is_driver() => [".py", ".sh", ".bat"].into_iter().any(has) && has_flag(),
        _ if !tool.look.is_distinct() => {
            (tool.flag_mark.is_some_and(has) || tool.is_named_in(text)) && has_flag()
        }
        FileKind::Document => true,
        FileKind::Script => has_flag() || tool.is_named_in(file_name) || tool.is_named_in(text),
    }
}

/// In the order of the file.
pub fn find<'a>(
    tools: &'static Tools,
    tool: Tool,
    kind: FileKind,
    file: &'a SourceFile,
) -> Vec<Found<'a>> {
    let reader = Reader { tools, tool, kind, file };
    let flags = flag_starts(tool, &file.text).filter_map(|start| reader.flag(start));
    let mut found: Vec<_> = flags.map(|mention| (mention, "")).collect();
    let applies = |form: &&'static Form| {
        kind != FileKind::Source
            && (kind == FileKind::Document || !form.shape.is_bare())
            && form.files.as_ref().is_none_or(|files| files.has(path::file_name(&file.path)))
    };
    for form in SIGNS.of(tool).forms.iter().filter(applies) {
        let matches = form.pattern.regex().captures_iter(&file.text);
        found.extend(matches.filter_map(|parts| reader.other(form.shape, &parts)));
    }
    // Of two readings of one word, the first stays, unless it is a flag that only names its option,
    // or the other shows that flag to be garbled.
    let name_end = |(mention, _): &Found| mention.name.span().map(|span| span.end);
    found.sort_by_key(|found @ (it, _)| {
        let is_mere_name = it.shape == Shape::Flag && it.value.is_none();
        (name_end(found), is_mere_name, !it.is_garbled_flag(tool))
    });
    found.dedup_by_key(|it| name_end(it));
    found
}

fn flag_starts<'a>(tool: Tool, text: &'a str) -> impl Iterator<Item = usize> + 'a {
    let start = tool.look.start;
    memmem::find_iter(text.as_bytes(), start).filter(move |at| {
        let (before, after) = (&text[..*at], &text[at + start.len()..]);
        let after = after.strip_prefix(' ').filter(|_| tool.look.is_distinct()).unwrap_or(after);
        // `${X:-…}` gives a default.
        let is_joined = before.ends_with(|it: char| it.is_alphanumeric() || "_-/.$%".contains(it));
        (!is_joined || before.ends_with(":-"))
            && after.starts_with(|it: char| it.is_ascii_alphabetic())
    })
}

struct Reader<'a> {
    tools: &'static Tools,
    tool: Tool,
    kind: FileKind,
    file: &'a SourceFile,
}

impl<'a> Reader<'a> {
    fn flag(&self, start: usize) -> Option<Mention> {
        let text = &self.file.text;
        let after_start = start + self.tool.look.start.len();
        let name_start = after_start + usize::from(text[after_start..].starts_with(' '));
        let name = pattern!(r"^(?:[A-Za-z0-9-]|\\?_)+").find(&text[name_start..])?;
        let mut name = name_start..name_start + name.len();
        while let Some(rest) =
            text[name.end..].strip_prefix(|it| SIGNS.of(self.tool).marks.contains(it))
            && let Some(more) = pattern!(r"^[A-Za-z0-9_+-]+").find(rest)
        {
            name.end += 1 + more.len();
        }
        let rest = &text[name.end..];
        let assignment = pattern!(r"^(?::[A-Za-z]+)?=").find(rest);
        // The name goes on in a placeholder, an expansion, or a property's dots.
        let goes_on = pattern!(r#"^(?:[$<{%@\[]|\.[A-Za-z.]|\*[^ *\n]|["']\ *\+|["'][$=])"#);
        let is_tag = rest.starts_with("</");
        if assignment.is_none() && (name_start > after_start || goes_on.is_match(rest) && !is_tag) {
            return None;
        }
        // A wrapper's flag hands on the one that is its value.
        if !self.tool.look.is_distinct() && rest.starts_with("=--") {
            return None;
        }
        let mut mention = self.mention(Shape::Flag, start..name.end, name.clone())?;
        match assignment {
            Some(sign) => mention.value = Some(self.value(&mention, name.end + sign.len(), false)),
            None if rest.starts_with(' ') => {
                let next = self.value(&mention, name.end + 1, false);
                mention.next_word = Some(next).filter(|it| it.known().is_some());
            }
            None => {}
        }
        (self.kind != FileKind::Source || mention.is_switch(self.tool)).then_some(mention)
    }

    fn other(&self, shape: Shape, parts: &Captures<'a>) -> Option<Found<'a>> {
        let name = parts.name("name")?;
        let has_capitals = name.as_str().bytes().filter(u8::is_ascii_uppercase).count() > 2;
        let is_like_option = SIGNS.of(self.tool).names.is_given()
            || has_capitals && (!shape.is_bare() || name.as_str().contains('_'));
        let whole = parts.name("word").unwrap_or(name).range();
        let mut mention = is_like_option.then(|| self.mention(shape, whole, name.range()))??;
        let is_code =
            shape == Shape::Entry && self.file.text[name.end()..].starts_with(['"', '\'']);
        mention.value = parts.name("value").map(|it| self.value(&mention, it.start(), is_code));
        Some((mention, parts.name("lead").map_or("", |lead| lead.as_str())))
    }

    fn mention(&self, shape: Shape, whole: Range<usize>, name: Range<usize>) -> Option<Mention> {
        let written = Text::from_file(self.file, name);
        if written.len() > LONGEST_NAME || written.ends_with(['_', '-']) || written.len() < 2 {
            return None;
        }
        let mut name = Text::default();
        written.split('\\').for_each(|part| name.push(&written.part(part)));
        let is_prose = self.kind != FileKind::Script;
        let names = &SIGNS.of(self.tool).names;
        if names.is_given() && !names.is_match(&name)
            || is_vague_name(self.tools, &name)
            || is_prose
                && Names("*_X *_SOME_* *_MY_* MY_* MYAPP* MYPROJ* *_Feature *_Name").has(&name)
        {
            return None;
        }
        let span = self.file.span(whole);
        Some(Mention {
            shape,
            name,
            value: None,
            next_word: None,
            span,
            is_prose,
            is_beside_tool: false,
            is_in_command: false,
            is_in_call: false,
            whereabouts: Whereabouts::Untold,
        })
    }

    /// The value that starts here, if it is one plain word. In code, that takes quotes.
    fn value(&self, mention: &Mention, start: usize, is_code: bool) -> Text {
        let rest = &self.file.text[start..];
        let line = self.file.line_range_at(start);
        let cell_end = self.file.text[start..line.end.max(start)].find('|');
        let is_in_table = self.file.text[line.start..].starts_with('|');
        let rest = cell_end.filter(|_| is_in_table).map_or(rest, |end| &rest[..end]);
        let plain = pattern!(
            r#"^(?:"([A-Za-z0-9_.-][A-Za-z0-9_.+-]*)"|'([A-Za-z0-9_.-][A-Za-z0-9_.+-]*)'|([A-Za-z0-9_+](?:[A-Za-z0-9_.+-]*[A-Za-z0-9_+])?))(?:$|["'`]*(?:[ \t\r\n)\]]|[,.](?:[ \t\r\n]|$)|</|$)|`)"#
        );
        let word = plain.captures(rest).and_then(|parts| {
            let quoted = parts.get(1).or(parts.get(2));
            let word = quoted.or(parts.get(3).filter(|_| !is_code))?;
            // An expression or a list of alternatives goes on.
            let after = rest[parts.get_match().end()..].trim_start_matches(' ');
            let goes_on = after.starts_with(['+', '%']) || after.starts_with("if ");
            let is_vague = mention.is_prose && is_vague_value(&mention.name, word.as_str());
            (!goes_on && !is_vague).then(|| word.range())
        });
        match word {
            Some(word) => Text::from_file(self.file, start + word.start..start + word.end),
            None => Text::unknown(self.file.span(start..start)),
        }
    }
}
