//! Spans as the user sees them: a path from the working directory, a line and a column.

use std::fmt;
use std::ops::Range;
use std::path::{Component, Path};
use std::sync::Arc;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::text::{distinct, one_line, shortened};
use crate::graph::{JobId, Problem};
use crate::model::Limit;
use crate::source::{Position, Secrets, SourceFile, Sources, Span, path};

#[derive(Clone, Copy)]
pub struct Locator<'a> {
    pub sources: &'a Sources,
    pub root: &'a Path,
    pub working_directory: &'a Path,
}

#[derive(Clone)]
pub struct Location {
    pub path: String,
    pub start: Position,
    /// Just after the last character.
    pub end: Position,
    pub file: Arc<SourceFile>,
    pub range: Range<usize>,
    /// What to leave out where the file is quoted.
    pub secrets: Arc<Secrets>,
}

impl Locator<'_> {
    pub fn locate(&self, span: Span) -> Location {
        let file = self.sources.get(span.file);
        let start = file.text.floor_char_boundary(span.start as usize);
        let end = file.text.ceil_char_boundary(span.end as usize).max(start);
        Location {
            path: self.path(&file.path),
            start: file.position(start),
            end: file.position(end),
            range: start..end,
            file,
            secrets: self.sources.secrets.clone(),
        }
    }

    pub fn problems(&self, problems: Vec<Problem>) -> Vec<Problem> {
        let located = |problem: Problem| Problem {
            path: self.path(&problem.path),
            message: self.mask(&problem.message),
            ..problem
        };
        problems.into_iter().map(located).collect()
    }

    /// Each reason once.
    pub fn reasons<'l>(&self, limits: impl IntoIterator<Item = &'l Limit>) -> Vec<String> {
        distinct(limits.into_iter().map(|limit| self.mask(&limit.describe(self.sources))))
    }

    pub fn job_id(&self, JobId { file, within }: &JobId) -> String {
        let mark = if within.is_empty() { "" } else { "#" };
        path::display(&format!("{}{mark}{}", self.path(file), self.mask(within)))
    }

    pub fn mask(&self, text: &str) -> String {
        self.sources.secrets.mask(text)
    }

    /// A tree path as seen from the working directory.
    pub fn path(&self, tree_path: &str) -> String {
        if path::is_label(tree_path) {
            return tree_path.to_owned();
        }
        let location = self.root.join(tree_path);
        let (from, to) = (self.working_directory.components(), location.components());
        let shared = from.clone().zip(to.clone()).take_while(|(from, to)| from == to).count();
        if shared == 0 {
            return location.to_string_lossy().replace('\\', "/");
        }
        let steps = from.skip(shared).map(|_| Component::ParentDir).chain(to.skip(shared));
        let names: Vec<_> = steps.map(|step| step.as_os_str().to_string_lossy()).collect();
        if names.is_empty() { ".".to_owned() } else { names.join("/") }
    }
}

impl Location {
    pub fn is_in_a_file(&self) -> bool {
        !path::is_label(&self.path)
    }

    /// A label's words with this place: `refused at build.py:12`.
    pub fn after(&self, label: &str) -> String {
        let label = shortened(label, 200);
        if let Some((words, quotation)) = label.split_once(" here: ") {
            return format!("{words} at {self}: {quotation}");
        }
        match (label.strip_suffix(" here"), label.strip_suffix(" this command")) {
            (Some(words), _) => format!("{words} at {self}"),
            (_, Some(words)) => format!("{words} the command at {self}"),
            _ if label.is_empty() => format!("see {self}"),
            _ => format!("{label} ({self})"),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", one_line(&self.path), self.start.line)
    }
}

/// The URI of a path with `/`. A relative path gives a relative one.
pub fn file_uri(path: &str) -> String {
    let escaped = escape(path);
    match path.as_bytes() {
        [b'/', b'/', ..] => format!("file:{escaped}"),
        [b'/', ..] => format!("file://{escaped}"),
        [_, b':', b'/', ..] => format!("file:///{}", escaped.replacen("%3A", ":", 1)),
        _ => escaped,
    }
}

fn escape(path: &str) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(path, ESCAPED).to_string()
}
