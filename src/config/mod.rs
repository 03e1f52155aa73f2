//! The settings of flaglint.toml.

mod file;
mod paths;

use std::sync::Arc;

use globset::GlobSet;
use rustc_hash::FxHashMap;

use crate::model::{Rule, Severity, Version, did_you_mean, nearest, quoted_list};
use crate::source::{Files, ReadError, Sources, Span, path};
pub use paths::Exclusion;
use paths::Patterns;

pub const FILE_NAME: &str = "flaglint.toml";
pub const SUBMODULES_FILE: &str = ".gitmodules";

#[derive(Clone, Default)]
pub struct Config {
    /// Beats every pin in the project.
    pub bazel_version: Option<Version>,
    /// Beats every pin in the project.
    pub cmake_version: Option<Version>,
    /// Tree paths of Python scripts that are drivers although their names do not say so.
    pub drivers: Vec<String>,
    /// Tree paths of the project's own schemas.
    pub schemas: Vec<String>,
    /// Leaves out the bundled schemas of projects, but not those of tools and actions.
    pub without_bundled_project_schemas: bool,
    /// The user says that the named files outside the project are about it.
    pub claims_outside_files: bool,
    extra_options: GlobSet,
    exclude: Patterns,
    submodules: Vec<paths::Submodule>,
    files: Option<Arc<dyn Files>>,
    /// `None` turns the rule off.
    levels: FxHashMap<Rule, Option<Severity>>,
    ignores: Vec<(Patterns, Vec<Rule>)>,
}

/// Something wrong in flaglint.toml.
#[derive(Debug)]
pub struct ConfigError {
    pub message: String,
    /// `None` if the file cannot be read at all.
    pub span: Option<Span>,
    pub help: Option<String>,
}

impl Config {
    /// The project's settings, which are the defaults where it has no flaglint.toml.
    pub fn load(sources: &Sources) -> Result<Self, ConfigError> {
        let config = match sources.load(FILE_NAME) {
            Ok(file) => file::parse(&file, sources)?,
            Err(ReadError::Missing) => Self::default(),
            Err(cause) => {
                let message = format!("cannot read {FILE_NAME}: {cause}");
                return Err(ConfigError { message, span: None, help: None });
            }
        };
        Ok(Self {
            submodules: paths::submodules(sources),
            files: Some(sources.files.clone()),
            ..config
        })
    }

    /// Whether the user declared this option's name, given without dashes or `-D`.
    pub fn knows_option(&self, name: &str) -> bool {
        self.extra_options.is_match(name)
    }

    /// Whether a walk of the whole project leaves this tree path out.
    pub fn excludes(&self, path: &str) -> bool {
        self.exclusion(path, "").is_some()
    }

    /// Whether a Python script counts as a driver wherever it is called.
    pub fn is_driver(&self, path: &str) -> bool {
        let name = path::file_name(path);
        (name.ends_with(".py") && name.to_ascii_lowercase().contains("build"))
            || self.drivers.iter().any(|driver| driver == path)
    }

    /// Leaves only the `selected` rules on, if there are any, and turns the `ignored` ones off.
    pub fn choose_rules(&mut self, selected: &[Rule], ignored: &[Rule]) {
        self.levels.retain(|rule, level| level.is_some() || !selected.contains(rule));
        let is_off = |rule: &Rule| {
            ignored.contains(rule) || !selected.is_empty() && !selected.contains(rule)
        };
        self.levels.extend(Rule::ALL.into_iter().filter(is_off).map(|rule| (rule, None)));
    }

    /// The severity that a finding gets, or `None` if its rule is off in that file. A note stays
    /// one, since no level makes it the project's to fix.
    pub fn level(&self, rule: Rule, path: &str, severity: Severity) -> Option<Severity> {
        let ignored = |(files, rules): &(Patterns, Vec<Rule>)| {
            rules.contains(&rule) && files.verdict(path, "") == Some(true)
        };
        if self.ignores.iter().any(ignored) {
            return None;
        }
        let level = self.levels.get(&rule).copied().unwrap_or(Some(severity))?;
        Some(if severity == Severity::Note { severity } else { level })
    }
}

/// The help for a name that is no rule's.
pub fn suggest_rule(typed: &str) -> String {
    let names = Rule::ALL.map(Rule::name);
    let by_part = || names.into_iter().find(|name| typed.len() > 3 && name.contains(typed));
    match nearest(typed, names).or_else(by_part) {
        Some(name) => did_you_mean(name),
        None => "`flaglint rule` lists the rules".to_owned(),
    }
}

fn suggest(typed: &str, choices: &[&str]) -> String {
    match nearest(typed, choices.iter().copied()) {
        Some(choice) => did_you_mean(choice),
        None => format!("expected {}", quoted_list(choices, "or")),
    }
}
