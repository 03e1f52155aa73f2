//! The schema files that users can write too, and the bundled ones of projects.

use std::sync::OnceLock;

use regex::Regex;
use serde::Deserialize;

use super::action::Action;
use super::constraint::Constraint;
use super::driver::Driver;
use crate::config::Config;
use crate::model::Rule;
use crate::source::{Sources, path};

const FORMAT_VERSION: u32 = 1;

/// Each bundled project has a file of facts, and an option table that only commands without
/// the project's source need.
const BUNDLED_FACTS: &str = include_str!("../../schemas/projects/facts.toml");
const BUNDLED_OPTIONS: &str = include_str!("../../schemas/projects/options.toml");

#[derive(Default)]
pub struct Schemas {
    /// The project's own actions, which come before the bundled ones.
    pub actions: Vec<Action>,
    own: Document,
    uses_bundled: bool,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    version: u32,
    #[serde(default)]
    action: Vec<Action>,
    #[serde(default)]
    driver: Vec<Driver>,
    #[serde(default)]
    constraint: Vec<Constraint>,
    #[serde(default)]
    log_note: Vec<LogNote>,
}

/// Explains a misleading line that some third party prints into logs.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LogNote {
    #[serde(deserialize_with = "deserialize_regex")]
    pub pattern: Regex,
    pub rule: Rule,
    /// `${1}` stands for the pattern's first group.
    pub message: String,
    pub help: Option<String>,
}

impl Schemas {
    /// Reads the schemas that the configuration names. An error is a message for the user.
    pub fn load(sources: &Sources, config: &Config) -> Result<Self, String> {
        let mut own = Document::default();
        for path in &config.schemas {
            let file = sources
                .load(path)
                .map_err(|cause| format!("cannot read the schema {path}: {cause}"))?;
            let document = Document::parse(&file.text).map_err(|(offset, cause)| {
                let position = file.position(offset);
                format!("{path}:{}:{}: {cause}", position.line, position.column)
            })?;
            own.absorb(document);
        }
        let actions = std::mem::take(&mut own.action);
        Ok(Self { actions, own, uses_bundled: !config.without_bundled_project_schemas })
    }

    /// The description of the script at `path`, which is not in the tree.
    pub fn driver_for(&self, path: &str) -> Option<&Driver> {
        static WITH_OPTIONS: OnceLock<Document> = OnceLock::new();
        let describes = |driver: &&Driver| ends_with_path(path, &driver.path);
        self.own.driver.iter().find(describes).or_else(|| {
            self.bundled()?.driver.iter().find(describes)?;
            let complete =
                WITH_OPTIONS.get_or_init(|| Document::bundled(&[BUNDLED_FACTS, BUNDLED_OPTIONS]));
            complete.driver.iter().find(describes)
        })
    }

    /// The bundled constraints are all on drivers, and are parsed only if `with_bundled`.
    pub fn constraints(&self, with_bundled: bool) -> impl Iterator<Item = &Constraint> {
        let bundled = with_bundled.then(|| self.bundled()).flatten();
        self.own
            .constraint
            .iter()
            .chain(bundled.into_iter().flat_map(|document| &document.constraint))
    }

    pub fn log_notes(&self) -> impl Iterator<Item = &LogNote> {
        self.own
            .log_note
            .iter()
            .chain(self.bundled().into_iter().flat_map(|document| &document.log_note))
    }

    fn bundled(&self) -> Option<&'static Document> {
        static FACTS: OnceLock<Document> = OnceLock::new();
        self.uses_bundled.then(|| FACTS.get_or_init(|| Document::bundled(&[BUNDLED_FACTS])))
    }
}

/// Whether the last parts of `path` are those of `tail`.
pub fn ends_with_path(path: &str, tail: &str) -> bool {
    let path = path::normalise(path);
    path.strip_suffix(&path::normalise(tail))
        .is_some_and(|head| head.is_empty() || head.ends_with('/'))
}

impl Document {
    fn parse(text: &str) -> Result<Self, (usize, String)> {
        let document: Self = toml::from_str(text).map_err(|error| {
            (error.span().map_or(0, |span| span.start), error.message().to_owned())
        })?;
        if document.version != FORMAT_VERSION {
            let version = document.version;
            return Err((
                0,
                format!("this flaglint reads schemas of version {FORMAT_VERSION}, not {version}"),
            ));
        }
        Ok(document)
    }

    fn bundled(texts: &[&str]) -> Self {
        let mut joined = Self::default();
        for text in texts {
            joined.absorb(Self::parse(text).expect("the tests read every bundled schema"));
        }
        for driver in &mut joined.driver {
            driver.is_bundled = true;
        }
        joined
    }

    fn absorb(&mut self, other: Self) {
        self.action.extend(other.action);
        self.constraint.extend(other.constraint);
        self.log_note.extend(other.log_note);
        for driver in other.driver {
            match self.driver.iter_mut().find(|known| known.path == driver.path) {
                Some(known) => known.absorb(driver),
                None => self.driver.push(driver),
            }
        }
    }
}

fn deserialize_regex<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Regex, D::Error> {
    Regex::new(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}
