//! What a tool makes of one command.

use std::sync::Arc;

use indexmap::IndexMap;

use super::{Fact, Invocation, Need, OptionSpec, Output, Value, Word};
use crate::source::{Flag, Span};

#[derive(Clone, Debug, Default)]
pub struct Resolution {
    /// The tree path of the project: a source folder, a workspace, a driver.
    pub project: Option<String>,
    /// By [`OptionSpec::name`], those that were set first.
    pub options: IndexMap<String, OptionState>,
    pub facts: Vec<Fact>,
    pub outputs: Vec<Output>,
    pub needs: Vec<Need>,
    /// The commands that a driver certainly runs, in order.
    pub forwards: Vec<Arc<Invocation>>,
    pub coverage: Coverage,
}

/// A command with its resolution.
#[derive(Clone, Debug)]
pub struct Resolved {
    pub invocation: Arc<Invocation>,
    pub resolution: Arc<Resolution>,
    /// The position, among the job's resolved commands, of the driver that ran it.
    pub driver: Option<usize>,
}

/// How much a caller wants to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Detail {
    /// Only the options that were set need to be listed.
    Check,
    /// Also every option that the project declares, with its value in force.
    Explain,
}

#[derive(Clone, Debug)]
pub struct OptionState {
    pub spec: Arc<OptionSpec>,
    /// The value in force after evaluation.
    pub value: Value,
    /// In the order in which the tool applies them.
    pub settings: Vec<Setting>,
}

/// One place that gives an option a value, or one entry of a keyed option.
#[derive(Clone, Debug)]
pub struct Setting {
    pub flag: Flag,
    /// What tells an entry from the others of a keyed or accumulating option. Entries with no
    /// key never clash: `-Xclang A -Xclang B` needs both.
    pub key: Option<String>,
    /// In one spelling for each meaning (`ON` for `true` and `1`), so that equal means the same.
    /// A text may hold unknown pieces.
    pub meaning: Value,
    pub layer: Layer,
    /// All the words of the setting, if deleting exactly these bytes removes it and nothing else.
    pub extent: Option<Span>,
}

/// Settings clash only within one layer, or where a typed one loses to another layer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Layer {
    pub kind: LayerKind,
    /// As `explain` shows it: `command line`, `preset release`, `build:asan, from --config=ci`.
    pub name: Arc<str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LayerKind {
    CommandLine,
    /// A section of an rc file, a preset, a `-C` script, an expansion flag.
    Stored,
    /// Left by an earlier command, or otherwise shown for `explain` alone. Never at fault.
    Inherited,
    /// The project's own code set it. The flag's `through` and causes say why.
    Project,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Coverage {
    #[default]
    Full,
    /// It holds an unknown word or ran out of a budget.
    Partial(String),
    /// Its project is not in the tree, so it got the tool's own checks at most.
    Skipped(String),
}

impl Resolved {
    /// Whether nothing about the command is unknown or out of reach.
    pub fn is_whole(&self) -> bool {
        self.resolution.coverage == Coverage::Full && !self.invocation.has_unknown_word()
    }
}

impl Setting {
    /// Whether a word of a command holds the flag's name.
    pub fn is_written_in(&self, word: &Word) -> bool {
        let overlaps = |one: Span, other: Span| {
            one.file == other.file && one.start < other.end && other.start < one.end
        };
        let name = self.flag.span();
        name.is_some_and(|name| word.pieces().any(|(_, origin)| overlaps(origin.span, name)))
    }
}

impl Layer {
    pub fn new(kind: LayerKind, name: impl Into<Arc<str>>) -> Self {
        Self { kind, name: name.into() }
    }

    pub fn command_line() -> Self {
        Self::new(LayerKind::CommandLine, "command line")
    }
}

impl Resolution {
    /// Adds a setting of an option, whose value stays unknown until the tool gives it.
    pub fn set(&mut self, spec: &Arc<OptionSpec>, setting: Setting) -> &mut OptionState {
        let state = self.options.entry(spec.name.clone()).or_insert_with(|| OptionState {
            spec: spec.clone(),
            value: Value::Unknown,
            settings: Vec::new(),
        });
        state.settings.push(setting);
        state
    }
}
