//! The JSON of `check` and `list`. Fields may be added, never changed.

use std::io::{self, Write};

use serde::Serialize;

use super::outcome::{ListedMention, Summary};
use super::{Diagnostic, ListedCommand, Location, Outcome};
use crate::model::Value;
use crate::source::path;

pub const VERSION: u32 = 1;

pub fn write_check(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    let diagnostics = outcome.diagnostics.iter().map(JsonDiagnostic::new).collect();
    write(out, &Document::new(Body::Diagnostics(diagnostics), outcome))
}

pub fn write_list(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    let commands = outcome.commands.iter().map(JsonCommand::new).collect();
    let mentions = Some(outcome.mentions.iter().map(JsonMention::new).collect());
    write(out, &Document { mentions, ..Document::new(Body::Commands(commands), outcome) })
}

/// Escapes, beyond what JSON asks for, all that a terminal or a CI runner would obey.
pub fn write(out: &mut dyn Write, document: &impl Serialize) -> io::Result<()> {
    let mut text = serde_json::to_string_pretty(document)?.replace("##", r"#\u0023");
    let is_left_raw = |character: char| character > '~' && character.is_control();
    while let Some(control) = text.chars().find(|character| is_left_raw(*character)) {
        text = text.replace(control, &format!(r"\u{:04x}", u32::from(control)));
    }
    writeln!(out, "{text}")
}

/// `null` stands both for an unknown value and for none.
pub fn value(value: &Value) -> serde_json::Value {
    match value {
        Value::Unknown | Value::Unset => serde_json::Value::Null,
        Value::Bool(value) => (*value).into(),
        Value::Text(text) => path::display(text).into(),
        Value::List(entries) => entries.iter().map(|entry| path::display(entry)).collect(),
    }
}

/// A place without its column.
#[derive(PartialEq, Eq, Hash, Serialize)]
pub struct Line {
    pub path: String,
    pub line: usize,
}

impl From<Location> for Line {
    fn from(location: Location) -> Self {
        Self { line: location.start.line, path: location.path }
    }
}

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    #[serde(flatten)]
    body: Body<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mentions: Option<Vec<JsonMention<'a>>>,
    unchecked: Vec<Unchecked<'a>>,
    failures: Vec<JsonFailure<'a>>,
    summary: Summary,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Body<'a> {
    Diagnostics(Vec<JsonDiagnostic<'a>>),
    Commands(Vec<JsonCommand<'a>>),
}

#[derive(Serialize)]
struct JsonDiagnostic<'a> {
    rule: &'static str,
    severity: &'static str,
    flag: Option<&'a str>,
    message: &'a str,
    help: Option<&'a str>,
    #[serde(flatten)]
    place: Place<'a>,
    related: Vec<Related<'a>>,
    jobs: &'a [String],
    fix: Option<JsonFix<'a>>,
}

#[derive(Serialize)]
struct JsonFix<'a> {
    title: &'a str,
    safe: bool,
}

#[derive(Serialize)]
struct Related<'a> {
    message: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
}

#[derive(Serialize)]
struct JsonCommand<'a> {
    tool: &'static str,
    command: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
    project: Option<&'a str>,
    jobs: &'a [String],
    coverage: &'static str,
    reason: Option<&'a String>,
    reasons: &'a [String],
    job_ids: &'a [String],
    stored: bool,
}

#[derive(Serialize)]
struct JsonMention<'a> {
    tool: &'static str,
    flag: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
    project: Option<&'a str>,
    reason: Option<&'a str>,
}

#[derive(Serialize)]
struct Place<'a> {
    path: &'a str,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

#[derive(Serialize)]
struct Unchecked<'a> {
    path: &'a str,
    line: Option<usize>,
    message: &'a str,
}

#[derive(Serialize)]
struct JsonFailure<'a> {
    path: &'a str,
    cause: &'static str,
    line: usize,
    first_error: &'a str,
}

impl<'a> Document<'a> {
    fn new(body: Body<'a>, outcome: &'a Outcome) -> Self {
        let unchecked = outcome.problems.iter().map(|problem| Unchecked {
            path: &problem.path,
            line: problem.line,
            message: &problem.message,
        });
        let failures = outcome.failures().map(|(path, failure)| JsonFailure {
            path,
            cause: failure.cause.name(),
            line: failure.line,
            first_error: &failure.text,
        });
        Self {
            version: VERSION,
            body,
            mentions: None,
            unchecked: unchecked.collect(),
            failures: failures.collect(),
            summary: outcome.summary(),
        }
    }
}

impl<'a> JsonDiagnostic<'a> {
    fn new(diagnostic: &'a Diagnostic) -> Self {
        let finding = &diagnostic.finding;
        let related = diagnostic
            .related
            .iter()
            .map(|(location, message)| Related { message, place: Place::new(location) });
        Self {
            rule: finding.rule.name(),
            severity: finding.severity.name(),
            flag: finding.flag.as_deref(),
            message: &finding.message,
            help: finding.help.as_deref(),
            place: Place::new(&diagnostic.location),
            related: related.collect(),
            jobs: &finding.jobs,
            fix: finding.fix.as_ref().map(|fix| JsonFix { title: &fix.title, safe: fix.safe }),
        }
    }
}

impl<'a> JsonCommand<'a> {
    fn new(command: &'a ListedCommand) -> Self {
        Self {
            tool: command.tool.name,
            command: &command.text,
            place: Place::new(&command.location),
            project: command.project.as_deref(),
            jobs: &command.jobs,
            coverage: command.coverage.name(),
            reason: command.reasons.first(),
            reasons: &command.reasons,
            job_ids: &command.job_ids,
            stored: command.is_stored,
        }
    }
}

impl<'a> JsonMention<'a> {
    fn new(mention: &'a ListedMention) -> Self {
        Self {
            tool: mention.tool.name,
            flag: &mention.flag,
            place: Place::new(&mention.location),
            project: mention.project.as_deref(),
            reason: mention.reason.as_deref(),
        }
    }
}

impl<'a> Place<'a> {
    fn new(location: &'a Location) -> Self {
        let Location { path, start, end, .. } = location;
        Self {
            path,
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
        }
    }
}
