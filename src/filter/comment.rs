//! Finds the `flaglint: ignore[...]` comments of a file, and the lines that each one covers.
//!
//! The hosts lay out their blocks alike, so this goes by lines and indentation, with no parser.

use std::ops::Range;

use crate::model::{Finding, Rule, bare_name};
use crate::source::{SourceFile, Sources, Span};

const MARKER: &str = "flaglint:";

/// What starts a comment in some host, and what ends it before the line does.
const OPENERS: [(&str, &str); 17] = [
    ("<!--", "-->"),
    ("<#", "#>"),
    ("/*", "*/"),
    ("\"$comment\": \"", "\""),
    ("@#", ""),
    ("##", ""),
    ("#", ""),
    ("//", ""),
    ("::", ""),
    ("@rem", ""),
    ("rem", ""),
    ("..", ""),
    ("%", ""),
    (";", ""),
    ("--", ""),
    ("@c", ""),
    ("dnl", ""),
];

pub struct Comment {
    pub span: Span,
    /// Each is a rule, or `rule: flag`. Empty if it is not well formed.
    pub names: Vec<Span>,
    pub covers: Span,
    /// In the syntax of Markdown or reStructuredText, not that of the code in their blocks.
    pub is_markup: bool,
    /// Deleting `span` leaves the file well formed.
    pub is_removable: bool,
}

pub fn find(file: &SourceFile) -> Vec<Comment> {
    // A job or a target may be called `flaglint` too.
    let ignores = |at: &usize| file.text[at + MARKER.len()..].trim_start().starts_with("ignore");
    let markers = memchr::memmem::find_iter(file.text.as_bytes(), MARKER);
    let mut markers = markers.filter(ignores).peekable();
    if markers.peek().is_none() {
        return Vec::new();
    }
    let lines = Lines::new(file);
    let mut on_lines: Vec<_> = markers.map(|offset| (lines.index_at(offset), offset)).collect();
    on_lines.dedup_by_key(|(index, _)| *index);
    on_lines.into_iter().filter_map(|(index, offset)| lines.comment(index, offset)).collect()
}

/// The rule of one of a comment's names, and the flag to which it is narrowed.
pub fn split_name(name: &str) -> (&str, Option<&str>) {
    name.split_once(':').map_or((name, None), |(rule, flag)| (rule.trim(), Some(flag.trim())))
}

/// Whether one of a comment's names stands for the finding.
pub fn is_name_of(name: &str, sources: &Sources, finding: &Finding) -> bool {
    let (rule, flag) = split_name(name);
    let is_subject = |flag| {
        subjects(sources, finding).iter().any(|subject| bare_name(subject) == bare_name(flag))
    };
    rule == finding.rule.name() && flag.is_none_or(is_subject)
}

/// The words of a comment for this finding. `None` if it has a flag that no comment can name.
pub fn words_for(sources: &Sources, finding: &Finding) -> Option<String> {
    // Nothing that some language would obey even in a comment, and no secret.
    let is_plain = |subject: &String| {
        subject.chars().all(|it| it.is_alphanumeric() || "-_.:/@+=–—−".contains(it))
            && sources.secrets.mask(subject) == *subject
    };
    let rule = finding.rule.name();
    match subjects(sources, finding).into_iter().find(is_plain) {
        Some(flag) => Some(format!("{MARKER} ignore[{rule}: {flag}]")),
        None => finding.flag.is_none().then(|| format!("{MARKER} ignore[{rule}]")),
    }
}

/// What a comment may call a finding, the narrowest first. All configs share one flag.
fn subjects(sources: &Sources, finding: &Finding) -> Vec<String> {
    let span = finding.primary.span;
    let config = (finding.rule == Rule::UndefinedConfig)
        .then(|| sources.get(span.file).text.get(span.range()).map(str::to_owned));
    config.flatten().into_iter().chain(finding.flag.clone()).filter(|it| !it.is_empty()).collect()
}

struct Lines<'a> {
    file: &'a SourceFile,
    ranges: Vec<Range<usize>>,
}

impl<'a> Lines<'a> {
    fn new(file: &'a SourceFile) -> Self {
        Self { file, ranges: (file.first_line..).map_while(|line| file.line_range(line)).collect() }
    }

    fn comment(&self, index: usize, marker: usize) -> Option<Comment> {
        let (text, line) = (&self.file.text, &self.ranges[index]);
        let (code, opener, closer) = split_opener(&text[line.start..marker])?;
        let rest = text[marker + MARKER.len()..line.end].trim_start().strip_prefix("ignore")?;
        let end = match rest.find(closer).filter(|_| !closer.is_empty()) {
            Some(at) => line.end - rest.len() + at + closer.len(),
            None => line.end,
        };
        let is_markup = ["<!--", ".."].contains(&opener);
        let covered = if code.trim().is_empty() {
            self.below(index, is_markup)
        } else {
            self.logical_start(index)..self.block_end(index)
        };
        let last = &self.ranges[covered.end.saturating_sub(1)];
        Some(Comment {
            span: self.file.span(line.start + code.len()..end),
            names: self.names(rest, line.end - rest.len()),
            covers: self.file.span(self.ranges[covered.start].start..last.end),
            is_markup,
            is_removable: closer.is_empty() || (closer != "\"" && rest.contains(closer)),
        })
    }

    fn names(&self, brackets: &str, offset: usize) -> Vec<Span> {
        let inner = brackets.trim_start().strip_prefix('[').and_then(|rest| rest.split_once(']'));
        let names = inner.into_iter().flat_map(|(list, _)| list.split(',')).map(str::trim);
        let span = |name: &str| {
            let start = offset + (name.as_ptr() as usize - brackets.as_ptr() as usize);
            self.file.span(start..start + name.len())
        };
        names.filter(|name| !name.is_empty()).map(span).collect()
    }

    /// What a comment on a line of its own covers: itself, and the block after it.
    fn below(&self, comment: usize, is_markup: bool) -> Range<usize> {
        /// Keeps a file of nothing but comments from taking quadratic time.
        const REACH: usize = 100;
        let is_code = |index: &usize| {
            let line = self.text(*index).trim_start();
            !(line.is_empty() || line.contains(MARKER) && starts_comment(line))
                && (is_markup || !starts_comment(line))
        };
        let Some(first) = (comment + 1..self.ranges.len()).take(REACH).find(is_code) else {
            return comment..comment + 1;
        };
        if !is_markup {
            return comment..self.block_end(first);
        }
        // A table or a list goes on to the next empty line.
        let filled = (first..self.ranges.len()).take_while(|it| !self.text(*it).trim().is_empty());
        comment..self.fence_end(first).unwrap_or(self.block_end(first).max(first + filled.count()))
    }

    /// Past the lines that continue `first` or are indented below it.
    fn block_end(&self, first: usize) -> usize {
        let depth = indentation(self.text(first));
        // YAML lets the items of a key stand at its own depth.
        let is_item = |line: &str| line.trim_start().starts_with("- ");
        let is_key = self.text(first).trim_end().ends_with(':') && !is_item(self.text(first));
        let is_inside = |line: &str| {
            indentation(line) > depth || (is_key && indentation(line) == depth && is_item(line))
        };
        let mut last = first;
        for index in first + 1..self.ranges.len() {
            let line = self.text(index);
            if is_continued(self.text(index - 1)) || is_inside(line) {
                last = index;
            } else if !line.trim().is_empty() && !line.trim_start().starts_with('#') {
                break;
            }
        }
        last + 1
    }

    fn fence_end(&self, first: usize) -> Option<usize> {
        let opens = |index: usize, fence: &str| self.text(index).trim_start().starts_with(fence);
        let fence = ["```", "~~~"].into_iter().find(|fence| opens(first, fence))?;
        let closing = (first + 1..self.ranges.len()).find(|index| opens(*index, fence));
        Some(closing.map_or(self.ranges.len(), |closing| closing + 1))
    }

    fn logical_start(&self, index: usize) -> usize {
        index - (0..index).rev().take_while(|above| is_continued(self.text(*above))).count()
    }

    fn index_at(&self, offset: usize) -> usize {
        self.ranges.partition_point(|line| line.start <= offset) - 1
    }

    fn text(&self, index: usize) -> &str {
        &self.file.text[self.ranges[index].clone()]
    }
}

/// Splits what stands before the marker into code and the opener of a comment, with its closer.
fn split_opener(before: &str) -> Option<(&str, &'static str, &'static str)> {
    let before = before.trim_end();
    OPENERS.into_iter().find_map(|(opener, closer)| {
        let (code, end) = before.split_at_checked(before.len().checked_sub(opener.len())?)?;
        let stands_apart = code.is_empty() || code.ends_with([' ', '\t', '&']);
        let is_quoted = ['"', '`'].iter().any(|quote| code.matches(*quote).count() % 2 == 1);
        (end.eq_ignore_ascii_case(opener) && stands_apart && !is_quoted)
            .then_some((code, opener, closer))
    })
}

fn starts_comment(line: &str) -> bool {
    let first_word = line.split_whitespace().next().unwrap_or_default();
    line.trim_start_matches('@').starts_with('#')
        || OPENERS.iter().any(|(opener, _)| first_word.eq_ignore_ascii_case(opener))
}

/// Whether the line ends in the continuation mark of a shell, PowerShell or a batch file.
fn is_continued(line: &str) -> bool {
    let line = line.trim_end();
    line.ends_with(['\\', '^']) || line.ends_with(" `")
}

fn indentation(line: &str) -> usize {
    if line.trim().is_empty() { 0 } else { line.len() - line.trim_start().len() }
}
