//! What `options` prints: the options that were learnt from a project.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;

use serde::Serialize;
use serde_json::json;

use super::text::{self, Colour, one_line};
use super::{Locator, json, masking};
use crate::graph::References;
use crate::model::{Accepted, OptionSpec, OptionType, Tool, UnseenCode, Value};
use crate::source::{Sources, Span, single_spaced};

/// The options of one project, driver or workspace.
pub struct Declarations {
    /// The tree path of the file that they were learnt from.
    pub path: String,
    pub tool: Tool,
    pub options: Vec<Arc<OptionSpec>>,
    pub references: BTreeMap<Arc<str>, References>,
    /// Only JSON shows it.
    pub accepted: Option<Accepted>,
}

pub fn write_pretty(out: &mut dyn Write, locator: Locator, all: &[Declarations]) -> io::Result<()> {
    for (position, Declarations { path, tool, options, .. }) in all.iter().enumerate() {
        let (gap, path) = (if position > 0 { "\n" } else { "" }, one_line(&locator.path(path)));
        let count = text::count(options.len(), &format!("{} option", tool.name));
        writeln!(out, "{gap}{}: {count}", Colour::Bold.paint(path))?;
        let names: Vec<_> = options.iter().map(|spec| spellings(spec)).collect();
        let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).min(44);
        for (spec, name) in options.iter().zip(names) {
            let place = spec.declared.map(|span| format!("  {}", locator.locate(span)));
            let place = Colour::Dim.paint(place.unwrap_or_default());
            writeln!(out, "  {name:width$}  {}{place}", describe(locator.sources, spec))?;
            if let Some(description) = description(locator.sources, spec) {
                writeln!(out, "      {}", Colour::Dim.paint(description))?;
            }
        }
    }
    if all.is_empty() {
        writeln!(out, "No project, driver or Bazel config that declares options was found.")?;
    }
    Ok(())
}

/// `choice of cpu, cuda; default cpu`.
pub fn describe(sources: &Sources, spec: &OptionSpec) -> String {
    let spec = masking::option(sources, spec);
    let mut parts = vec![match &spec.option_type {
        OptionType::Choice(choices) => format!("choice of {}", one_line(&choices.join(", "))),
        other => other.name().to_owned(),
    }];
    if !matches!(spec.default, Value::Unknown | Value::Unset) {
        parts.push(format!("default {}", text::value(&spec.default)));
    }
    parts.extend(spec.deprecation.as_ref().map(|deprecation| match &deprecation.replacement {
        Some(replacement) => format!("deprecated, use {}", one_line(replacement)),
        None => "deprecated".to_owned(),
    }));
    parts.join("; ")
}

/// The project's own words, on one line.
pub fn description(sources: &Sources, spec: &OptionSpec) -> Option<String> {
    let words = single_spaced(&spec.description);
    let is_shown = !words.is_empty() && !masking::is_declared_privately(sources, spec);
    is_shown.then(|| one_line(&sources.secrets.mask(&words)))
}

pub fn spellings(spec: &OptionSpec) -> String {
    one_line(&if spec.spellings.is_empty() { spec.name.clone() } else { spec.spellings.join(", ") })
}

pub fn write_json(out: &mut dyn Write, locator: Locator, all: &[Declarations]) -> io::Result<()> {
    let places = |spans: &[Span]| {
        Vec::from_iter(spans.iter().map(|span| json::Line::from(locator.locate(*span))))
    };
    let projects = all.iter().map(|declarations| JsonProject {
        path: locator.path(&declarations.path),
        tool: declarations.tool.name,
        options: declarations.options.iter().map(|spec| JsonOption::new(locator, spec)).collect(),
        references: (declarations.references.iter().filter(|(_, it)| !it.declared.is_empty()))
            .map(|(name, it)| {
                (&**name, json!({"declared": places(&it.declared), "read": places(&it.read)}))
            })
            .collect(),
        accepts: declarations.accepted.as_ref().map(|it| JsonAccepted::new(locator, it)),
    });
    json::write(out, &Document { version: json::VERSION, projects: projects.collect() })
}

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    projects: Vec<JsonProject<'a>>,
}

#[derive(Serialize)]
struct JsonProject<'a> {
    path: String,
    tool: &'static str,
    options: Vec<JsonOption<'a>>,
    references: BTreeMap<&'a str, serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    accepts: Option<JsonAccepted<'a>>,
}

#[derive(Serialize)]
struct JsonAccepted<'a> {
    inputs: &'a [String],
    patterns: &'a [String],
    prefixes: &'a [String],
    modules: &'a [String],
    packages: &'a [String],
    openers: Vec<JsonOpener<'a>>,
}

#[derive(Serialize)]
struct JsonOpener<'a> {
    path: String,
    line: usize,
    dependency: Option<&'a str>,
    repository: Option<&'a str>,
    by_default: bool,
}

impl<'a> JsonAccepted<'a> {
    fn new(locator: Locator, accepted: &'a Accepted) -> Self {
        let Accepted { inputs, patterns, prefixes, modules, packages, openers } = accepted;
        let opener = |code: &'a UnseenCode| {
            let location = locator.locate(code.span);
            JsonOpener {
                path: location.path,
                line: location.start.line,
                dependency: code.dependency.as_deref(),
                repository: code.repository.as_deref(),
                by_default: code.by_default,
            }
        };
        let openers = openers.iter().map(opener).collect();
        Self { inputs, patterns, prefixes, modules, packages, openers }
    }
}

#[derive(Serialize)]
struct JsonOption<'a> {
    name: &'a str,
    spellings: &'a [String],
    description: Option<String>,
    r#type: &'static str,
    choices: Vec<String>,
    default: serde_json::Value,
    deprecated: bool,
    path: Option<String>,
    line: Option<usize>,
}

impl<'a> JsonOption<'a> {
    fn new(locator: Locator, spec: &'a OptionSpec) -> Self {
        let declared = spec.declared.map(|span| locator.locate(span));
        let shown = masking::option(locator.sources, spec);
        Self {
            name: &spec.name,
            spellings: &spec.spellings,
            description: description(locator.sources, spec),
            r#type: spec.option_type.name(),
            choices: match shown.option_type {
                OptionType::Choice(choices) => choices,
                _ => Vec::new(),
            },
            default: json::value(&shown.default),
            deprecated: spec.deprecation.is_some(),
            line: declared.as_ref().map(|location| location.start.line),
            path: declared.map(|location| location.path),
        }
    }
}
