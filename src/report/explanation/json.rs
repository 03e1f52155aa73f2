//! The JSON of `explain`. Fields may be added, never changed.

use std::io::{self, Write};

use indexmap::IndexMap;
use serde::Serialize;

use super::chain::{self, Link};
use super::composition::{self, Shown};
use crate::model::{Finding, OptionState, Value};
use crate::queries::explain::Explanation;
use crate::report::{Locator, json, masking};

/// The first command is the document itself, and any further ones are its `others`.
pub fn write(out: &mut dyn Write, locator: Locator, commands: &[Explanation]) -> io::Result<()> {
    let mut commands = commands.iter().map(|command| Command::new(locator, command));
    let first = commands.next().unwrap_or_default();
    json::write(out, &Document { version: json::VERSION, first, others: commands.collect() })
}

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    #[serde(flatten)]
    first: Command<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    others: Vec<Command<'a>>,
}

#[derive(Default, Serialize)]
struct Command<'a> {
    tool: Option<&'static str>,
    path: Option<String>,
    line: Option<usize>,
    jobs: Vec<String>,
    job_ids: Vec<String>,
    reasons: Vec<String>,
    findings: Vec<JsonFinding>,
    options: IndexMap<&'a str, JsonOption>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    compiler_flags: Vec<Shown>,
    #[serde(skip_serializing_if = "Option::is_none")]
    forwarded: Option<Box<Command<'a>>>,
}

#[derive(Serialize)]
struct JsonFinding {
    rule: &'static str,
    severity: &'static str,
    message: String,
    path: String,
    line: usize,
}

#[derive(Serialize)]
struct JsonOption {
    value: serde_json::Value,
    known: bool,
    origins: Vec<JsonOrigin>,
}

#[derive(Serialize)]
struct JsonOrigin {
    path: Option<String>,
    line: Option<usize>,
    via: String,
    flag: String,
    replaced: bool,
    causes: Vec<String>,
    through: Vec<String>,
}

impl<'a> Command<'a> {
    fn new(locator: Locator, explanation: &Explanation<'a>) -> Self {
        let command = explanation.command;
        let location = locator.locate(command.invocation.span);
        let options = explanation.options.iter().copied();
        let forwarded = explanation.forwarded.as_ref();
        Self {
            tool: Some(command.invocation.tool.name),
            path: Some(location.path),
            line: Some(location.start.line),
            jobs: masking::texts(locator.sources, &explanation.jobs),
            job_ids: explanation.job_ids.iter().map(|id| locator.job_id(id)).collect(),
            reasons: locator.reasons(&command.limits),
            findings: explanation.findings.iter().map(|it| JsonFinding::new(locator, it)).collect(),
            options: options
                .map(|state| (state.spec.name.as_str(), JsonOption::new(locator, state)))
                .collect(),
            compiler_flags: composition::shown(locator, &command.resolution),
            forwarded: forwarded.map(|forwarded| Box::new(Self::new(locator, forwarded))),
        }
    }
}

impl JsonFinding {
    fn new(locator: Locator, finding: &Finding) -> Self {
        let location = locator.locate(finding.primary.span);
        Self {
            rule: finding.rule.name(),
            severity: finding.severity.name(),
            message: masking::finding(locator.sources, finding.clone()).message,
            line: location.start.line,
            path: location.path,
        }
    }
}

impl JsonOption {
    fn new(locator: Locator, state: &OptionState) -> Self {
        Self {
            value: json::value(&masking::value(locator.sources, &state.spec, &state.value)),
            known: state.value != Value::Unknown,
            origins: chain::links(state).map(|link| JsonOrigin::new(locator, &link)).collect(),
        }
    }
}

impl JsonOrigin {
    fn new(locator: Locator, link: &Link) -> Self {
        let location = link.setting.flag.span().map(|span| locator.locate(span));
        Self {
            line: location.as_ref().map(|location| location.start.line),
            path: location.map(|location| location.path),
            via: locator.mask(&link.setting.layer.name),
            flag: locator.mask(&link.setting.flag.name),
            replaced: link.is_replaced,
            causes: link.causes().iter().map(|cause| locator.mask(&cause.name)).collect(),
            through: link.through(),
        }
    }
}
