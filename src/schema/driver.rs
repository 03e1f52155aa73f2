//! A driver's options, for commands that come without its source.

use serde::{Deserialize, Serialize};

use super::constraint::Condition;
use crate::model::Os;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Driver {
    /// Matches the end of a script's path.
    pub path: String,
    #[serde(default)]
    pub options: Vec<DriverOption>,
    /// Applied in order after parsing.
    #[serde(default, rename = "implication")]
    pub implications: Vec<Implication>,
    pub wheel: Option<Wheel>,
    /// A bundled table describes one release, and the command may be for another.
    #[serde(skip)]
    pub is_bundled: bool,
}

/// One `add_argument` call, in argparse's terms.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct DriverOption {
    /// With their dashes. Empty for a positional.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
    pub dest: String,
    #[serde(default)]
    pub action: DriverAction,
    /// `?`, `*`, `+`, `...` or a number.
    pub nargs: Option<String>,
    /// `int` or `float`. Any other type takes every text.
    #[serde(rename = "type")]
    pub value_type: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
    /// Absent means argparse's own default for the action.
    pub default: Option<Literal>,
    /// The default comes from the environment or the machine.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub default_unknown: bool,
    #[serde(rename = "const")]
    pub constant: Option<Literal>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub required: bool,
    /// Options with the same number exclude each other.
    pub exclusive_group: Option<u32>,
    /// The systems on which it is declared. Empty means all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub os: Vec<Os>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DriverAction {
    #[default]
    Store,
    StoreTrue,
    StoreFalse,
    StoreConst,
    Append,
    AppendConst,
    Extend,
    Count,
    BooleanOptional,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(untagged)]
pub enum Literal {
    Bool(bool),
    Integer(i64),
    Text(String),
    List(Vec<String>),
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Implication {
    pub when: Vec<Condition>,
    pub turns_on: Vec<String>,
}

/// When the driver makes a wheel, and where.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wheel {
    pub when: Vec<Condition>,
    /// Each `{dest}` stands for that option's value.
    pub folder: String,
}

impl Driver {
    /// Joins two descriptions of one driver, so that the exported table has a file to itself.
    pub(super) fn absorb(&mut self, other: Self) {
        self.options.extend(other.options);
        self.implications.extend(other.implications);
        self.wheel = self.wheel.take().or(other.wheel);
    }
}

/// The schema that describes a driver with these options.
pub fn export(path: &str, options: &[DriverOption]) -> Result<String, toml::ser::Error> {
    let path = toml::Value::from(path);
    let mut schema = format!("version = 1\n\n[[driver]]\npath = {path}\noptions = [\n");
    for option in options {
        let mut row = String::new();
        option.serialize(toml::ser::ValueSerializer::new(&mut row))?;
        schema.push_str(&format!("  {row},\n"));
    }
    Ok(schema + "]\n")
}
