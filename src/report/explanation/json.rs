//! The JSON of `explain`. Fields may be added, never changed.

use std::io::{self, Write};

use indexmap::IndexMap;
use serde::Serialize;

use super::Explanation;
use crate::model::{OptionState, Setting, Value};
use crate::report::{Locator, json};
use crate::source::path;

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
    jobs: Vec<&'a str>,
    options: IndexMap<&'a str, JsonOption>,
    #[serde(skip_serializing_if = "Option::is_none")]
    forwarded: Option<Box<Command<'a>>>,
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
}

impl<'a> Command<'a> {
    fn new(locator: Locator, explanation: &Explanation<'a>) -> Self {
        let command = explanation.command;
        let location = locator.locate(command.invocation.span);
        let options = command.resolution.options.iter();
        let forwarded = explanation.forwarded.as_ref();
        Self {
            tool: Some(command.invocation.tool.name()),
            path: Some(location.path),
            line: Some(location.start.line),
            jobs: explanation.jobs.clone(),
            options: options
                .map(|(name, state)| (name.as_str(), JsonOption::new(locator, state)))
                .collect(),
            forwarded: forwarded.map(|forwarded| Box::new(Self::new(locator, forwarded))),
        }
    }
}

impl JsonOption {
    fn new(locator: Locator, state: &OptionState) -> Self {
        let value = match &state.value {
            Value::Unknown | Value::Unset => serde_json::Value::Null,
            Value::Bool(value) => (*value).into(),
            Value::Text(text) => path::display(text).into(),
            Value::List(entries) => entries.iter().map(|entry| path::display(entry)).collect(),
        };
        let origins = state.settings.iter().map(|setting| JsonOrigin::new(locator, setting));
        Self { value, known: state.value != Value::Unknown, origins: origins.collect() }
    }
}

impl JsonOrigin {
    fn new(locator: Locator, setting: &Setting) -> Self {
        let location = setting.flag.span().map(|span| locator.locate(span));
        Self {
            line: location.as_ref().map(|location| location.start.line),
            path: location.map(|location| location.path),
            via: path::display(&setting.layer.name),
        }
    }
}
