//! What an option is, whichever tool it belongs to.

use std::sync::Arc;

use crate::source::{Span, has_unknown};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OptionSpec {
    /// The key in `explain`: the CMake variable, Bazel's long name, or argparse's dest.
    pub name: String,
    /// The ways to type it, the usual one first: `--jobs`, `-j`; `-DUSE_GPU`.
    pub spellings: Vec<String>,
    /// In the project's own words. May be empty.
    pub description: Arc<str>,
    pub option_type: OptionType,
    pub default: Value,
    pub repeat: Repeat,
    pub deprecation: Option<Deprecation>,
    /// `None` for a tool's own option.
    pub declared: Option<Span>,
}

/// A spelling of an option that an earlier revision declared, and the tree does not.
#[derive(Debug)]
pub struct Retired {
    /// As [`super::Resolution::project`] has it.
    pub project: String,
    /// Without its dashes or its `-D`, as is its successor. A config goes by `config=NAME`.
    pub name: String,
    /// As the user named it, or the file that is being edited.
    pub revision: String,
    pub successor: Option<String>,
    /// Where the successor is declared.
    pub declared: Option<Span>,
}

/// A place at which a project declares or reads an option, or a config of Bazel.
#[derive(Clone, Debug)]
pub struct Reference {
    pub name: Arc<str>,
    pub span: Span,
    pub declares: bool,
}

/// A config or a preset. Several may share a name, and are then selected together.
#[derive(Debug)]
pub struct NamedSet {
    pub name: String,
    pub span: Span,
    /// The names of the sets that selecting it brings in.
    pub includes: Vec<String>,
    /// No command can select it.
    pub is_hidden: bool,
    /// The tool applies it unasked.
    pub is_automatic: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum OptionType {
    Bool,
    Integer,
    Choice(Vec<String>),
    Path,
    List,
    KeyValue,
    #[default]
    Text,
}

/// What a second setting does to the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Repeat {
    #[default]
    LastWins,
    FirstWins,
    /// Every entry counts. Only entries with a key can repeat each other.
    Accumulates,
    LastPerKey,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Deprecation {
    /// As it would be typed.
    pub replacement: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Value {
    #[default]
    Unknown,
    /// Known to have no value: Python's `None`, an unset variable.
    Unset,
    Bool(bool),
    Text(String),
    List(Vec<String>),
}

impl Value {
    pub fn is_known(&self) -> bool {
        match self {
            Self::Unknown => false,
            Self::Text(text) => !has_unknown(text),
            Self::Unset | Self::Bool(_) | Self::List(_) => true,
        }
    }
}

impl OptionType {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Integer => "integer",
            Self::Choice(_) => "choice",
            Self::Path => "path",
            Self::List => "list",
            Self::KeyValue => "key=value",
            Self::Text => "text",
        }
    }
}

/// What a project takes besides the options that it declares.
pub struct Accepted {
    /// The names that it reads.
    pub inputs: Vec<String>,
    /// Computed names, in which `*` stands for any text.
    pub patterns: Vec<String>,
    /// What its own options start with, in upper case.
    pub prefixes: Vec<String>,
    pub modules: Vec<String>,
    pub packages: Vec<String>,
    pub openers: Vec<UnseenCode>,
}

/// Code that runs with a project's own, and may read further names.
pub struct UnseenCode {
    pub span: Span,
    pub dependency: Option<String>,
    pub repository: Option<String>,
    /// A configure without flags may reach it.
    pub by_default: bool,
}
