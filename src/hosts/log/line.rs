//! Finds the commands in one line of a log.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use anstream::adapter::strip_str;
use regex::Regex;

use crate::project::Project;
use crate::source::Text;

/// GitHub cuts an annotation near 4,096 characters.
const CUT_LENGTH: usize = 4000;

/// What CI services put before a line: timestamps, BuildKit's step and time, a job's name.
static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)^(?:[^\t]*\t[^\t]*\t\x{feff}?)?(?:(?:
        \[?(?:\d{4}-\d\d-\d\d[T\ ])?\d\d:\d\d:\d\d(?:[.,]\d+)?Z?\]?(?:\ \d\d[OE]\+?)?
        | \#\d+\ \d+\.\d+ | std(?:err|out): | \[[\w\ ./-]+\]\x20\x20? | \S+\ +\|
    )\ ?)*",
    )
});
static OPENER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)^\s*(?:
        (?<traced>\++\ )
        | (?<echoed>\[command\] | (?:PS\ )?[A-Z]:\\[^>]*>\ ?)
        | (?<prompted>(?:\S+@\S+)?\$\ )
        | (?<step>\#\#\[group\]Run\ )
        | (?<layer>(?:\#\d+\ \[[^\]]*\] | Step\ \d+/\d+\ :)\ RUN\ )
        | (?<bare>(?:\S*/)?(?:cmake|ctest|bazel|bazelisk|python[\d.]*)(?:\ \S+)*?\ -)
    )",
    )
});
/// Where lines were run together, a trace ends at the next trace or at the next line of output.
static NEXT_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)\ (?:(?<traced>\++\ ) | \[?\d{4}-\d\d-\d\d[T\ ]\d\d:\d\d | [A-Z][A-Za-z]+:\  | \[\w+\]\  | --\ [A-Z] | Traceback\ )",
    )
});

pub struct Line<'a> {
    number: usize,
    raw: &'a str,
    /// Without terminal escapes.
    pub text: Cow<'a, str>,
}

/// How a log shows a command.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// After `+ `, with its words expanded.
    Traced { is_cut: bool },
    /// Printed by a CI agent or by `cmd`, with its words expanded.
    Echoed { is_cut: bool },
    /// Shell text after `$ `.
    Prompted,
    /// The script of a GitHub step, which follows its title.
    Step { is_open: bool },
    /// Shell text after `RUN`, in an unknown folder.
    ImageLayer,
}

impl<'a> Line<'a> {
    pub fn new(number: usize, raw: &'a str) -> Self {
        let text = if raw.contains('\x1b') {
            Cow::Owned(strip_str(raw).collect())
        } else {
            Cow::Borrowed(raw)
        };
        Self { number, raw, text }
    }

    /// Makes the line a source that findings can point at, and gives its `text` with origins.
    pub fn keep(&self, project: &Project, path: &str) -> Text {
        let whole =
            Text::whole_file(&project.sources.add_excerpt(path, self.number, self.raw.to_owned()));
        if matches!(self.text, Cow::Borrowed(_)) {
            return whole;
        }
        let mut stripped = whole.slice(0..0);
        strip_str(&whole).for_each(|part| stripped.push(&whole.part(part)));
        stripped
    }

    pub fn content_start(&self) -> usize {
        PREFIX.find(&self.text).map_or(0, |prefix| prefix.end())
    }

    pub fn content(&self) -> &str {
        &self.text[self.content_start()..]
    }

    pub fn commands(&self) -> Vec<(Range<usize>, Form)> {
        let (start, end) = (self.content_start(), self.text.len());
        let Some(opener) = OPENER
            .is_match(&self.text[start..])
            .then(|| OPENER.captures(&self.text[start..]))
            .flatten()
        else {
            // An annotation may begin with output, and hold traces further on.
            return if self.text[..start].contains("stderr:") {
                self.traces(start, false)
            } else {
                Vec::new()
            };
        };
        let after = start + opener.get_match().end();
        let is_cut = end >= CUT_LENGTH;
        let is = |name| opener.name(name).is_some();
        let command = match () {
            () if is("traced") => return self.traces(after, true),
            () if is("echoed") => (after..end, Form::Echoed { is_cut }),
            () if is("prompted") => (after..end, Form::Prompted),
            () if is("step") => (end..end, Form::Step { is_open: true }),
            () if is("layer") => (after..end, Form::ImageLayer),
            () => (start..end, Form::Echoed { is_cut }),
        };
        vec![command]
    }

    fn traces(&self, from: usize, starts_in_trace: bool) -> Vec<(Range<usize>, Form)> {
        let mut traces = Vec::new();
        let mut open = starts_in_trace.then_some(from);
        for next in NEXT_LINE.captures_iter(&self.text[from..]) {
            let boundary = next.get_match();
            if let Some(start) = open {
                let trace = start..from + boundary.start();
                if self.text[trace.clone()].matches('\'').count() % 2 == 1 {
                    continue;
                }
                traces.push((trace, Form::Traced { is_cut: false }));
            }
            open = next.name("traced").map(|_| from + boundary.end());
        }
        let is_cut = self.text.len() >= CUT_LENGTH
            || self.text.ends_with(['…'])
            || self.text.ends_with(" ...");
        traces.extend(open.map(|start| (start..self.text.len(), Form::Traced { is_cut })));
        traces
    }
}

impl Form {
    /// Whether `line` goes on with the command whose text so far is `text`.
    pub fn continues_in(self, line: &Line, text: &str) -> bool {
        match self {
            Self::Step { is_open } => {
                is_open
                    && !["shell: ", "with:", "env:", "##["]
                        .iter()
                        .any(|end| line.content().starts_with(end))
            }
            Self::Prompted => text.ends_with('\\'),
            _ => false,
        }
    }

    pub fn is_open(self) -> bool {
        self == Self::Step { is_open: true }
    }

    pub fn close(&mut self) {
        if let Self::Step { is_open } = self {
            *is_open = false;
        }
    }
}

pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the tests use every pattern")
}
