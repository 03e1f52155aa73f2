//! How tools and CI services say in a log that something is wrong.

use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use serde::Deserialize;

use super::bundled;
use crate::model::Severity;

pub static COMPLAINTS: LazyLock<Complaints> =
    LazyLock::new(|| bundled(include_str!("../../schemas/complaints.toml")));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Complaints {
    pub job: JobLines,
    /// Where two patterns match the same text, the earlier one has it.
    #[serde(rename = "speaker")]
    pub speakers: Vec<Speaker>,
}

/// The lines that tell how a job is doing.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JobLines {
    /// The step has failed.
    pub failed: Vec<String>,
    /// The same, with no word on why.
    pub exited: Vec<String>,
    /// The step has come to a good end, unless it was said to have failed.
    pub passed: Vec<String>,
    /// One command has come to a good end.
    pub progress: Vec<String>,
    /// Something went wrong, which the job may survive.
    pub errors: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Speaker {
    /// For an action, as `uses` has it.
    pub name: String,
    /// The names of the tools whose commands it speaks of. An action has none.
    #[serde(default)]
    pub tools: Vec<String>,
    /// Stands in for a command that the log does not show, to learn the names that it could take.
    pub command: Option<String>,
    /// Is found in the first line of each complaint.
    pub opening: String,
    /// Comes before each of its patterns.
    #[serde(default)]
    lead: String,
    /// Its lines that are no errors and no part of a complaint, even in the middle of one.
    pub aside: Option<String>,
    #[serde(rename = "complaint")]
    forms: Vec<Form>,
    #[serde(skip)]
    patterns: OnceLock<Vec<Regex>>,
}

/// One thing that a speaker says.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Form {
    pub kind: Kind,
    /// It sees the lines from the opening on, without the empty ones. Its groups may be the `flag`,
    /// with `/` between its spellings, or `flags` that are each at fault; the `value`, its
    /// `choices`, the `count` of values, the `other` flag, what was `meant`, and the `program`.
    pattern: String,
    /// For a pattern that has no such group.
    pub flag: Option<String>,
    /// Makes a flag of the name in the group.
    #[serde(default)]
    pub prefix: String,
    /// A noun for what is at fault.
    pub role: Option<String>,
    /// What lacks the name, if not the program or the speaker.
    pub owner: Option<String>,
    /// `$name` stands for a group.
    pub reason: Option<String>,
    pub help: Option<String>,
    /// An error, unless it is given.
    pub severity: Option<Severity>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Unknown,
    /// Nothing read it, which may be because nothing knows it.
    Unused,
    Ambiguous,
    BadValue,
    MissingValue,
    UnwantedValue,
    Negated,
    Required,
    Conflict,
    Deprecated,
    Stray,
    Unassigned,
    Malformed,
    Undefined,
    Unusable,
    Cycle,
    MissingFile,
    Version,
    /// The project stops, with the `words` that it has at a `file` and `line`.
    Refusal,
}

impl Speaker {
    /// Most logs never need these, so they are compiled on first use.
    pub fn forms(&self) -> impl Iterator<Item = (&Form, &Regex)> {
        let of_form = |form: &Form| compile(&[format!("{}(?:{})", self.lead, form.pattern)]);
        let patterns = self.patterns.get_or_init(|| self.forms.iter().map(of_form).collect());
        self.forms.iter().zip(patterns)
    }
}

/// Any of the patterns, in which a blank stands for all white space, so that lines may be wrapped.
pub fn compile<'a>(patterns: impl IntoIterator<Item = &'a String>) -> Regex {
    let all: Vec<_> = patterns.into_iter().map(|it| it.replace(' ', r"(?-u:\s+)")).collect();
    // Unicode's word characters take long to compile, and no flag has them.
    let source = format!("(?m){}", all.join("|")).replace(r"\w", "[0-9A-Za-z_]");
    Regex::new(&source).expect("the tests use every pattern")
}
