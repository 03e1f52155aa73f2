//! What a tool makes of one command.

use std::sync::Arc;

use indexmap::IndexMap;

use super::{Composition, Context, Fact, Invocation, Limit, Need, OptionSpec, Output, Value, Word};
use crate::source::{Flag, Span};

#[derive(Clone, Debug, Default)]
pub struct Resolution {
    /// The tree path of the project: a source folder, a workspace, a driver.
    pub project: Option<String>,
    /// By [`OptionSpec::name`], those that were set first.
    pub options: IndexMap<String, OptionState>,
    /// What the compiler and the linker get. A check composes it only where it may be at fault.
    pub compositions: Vec<Composition>,
    pub facts: Vec<Fact>,
    pub outputs: Vec<Output>,
    pub needs: Vec<Need>,
    /// The commands that a driver certainly runs, in order.
    pub forwards: Vec<Forward>,
    /// For each of the command's words, whether the tool read it: as a flag, as a value, or as
    /// something that cannot be a flag. A word that the tool does not vouch for is a limit.
    pub accounted: Vec<bool>,
    pub limits: Vec<Limit>,
}

#[derive(Clone, Debug)]
pub enum Forward {
    Tool(Arc<Invocation>),
    Words(Box<Handover>),
}

/// A driver's command whose program is no tool. It may be a script or a wrapper that leads to one.
#[derive(Clone, Debug)]
pub struct Handover {
    /// The program's first.
    pub words: Vec<Word>,
    pub span: Span,
    pub callers: Vec<Span>,
    pub context: Context,
    /// What is lost if it leads to none.
    pub if_unread: Option<Limit>,
}

/// A command with its resolution.
#[derive(Clone, Debug)]
pub struct Resolved {
    pub invocation: Arc<Invocation>,
    pub resolution: Arc<Resolution>,
    /// The position, among the job's resolved commands, of the written one that leads to it.
    pub driver: Option<usize>,
    /// How many forwards lie between the two.
    pub depth: usize,
    /// All that keeps it from being checked in full, to the end of its chain.
    pub limits: Vec<Limit>,
}

/// How much a caller wants to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Detail {
    /// Only the options that were set need to be listed.
    Check,
    /// Also every option that the project declares, with its value in force.
    Values,
    /// Also all that reaches the compiler, where no flag has a rival too.
    Explain,
}

impl Detail {
    pub fn lists_all_options(self) -> bool {
        self != Self::Check
    }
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

impl Resolved {
    /// Whether the values of its options are certain.
    pub fn is_whole(&self) -> bool {
        !self.resolution.limits.iter().any(Limit::clouds_values)
            && !self.invocation.has_unknown_word()
    }
}

impl Setting {
    /// Whether a word of a command holds the flag's name.
    pub fn is_written_in(&self, word: &Word) -> bool {
        let name = self.flag.span();
        name.is_some_and(|name| word.spans().any(|(_, span)| span.overlaps(name)))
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
    pub fn settings(&self) -> impl Iterator<Item = &Setting> {
        self.options.values().flat_map(|state| &state.settings)
    }

    /// The tool's own limits, and one for each word that it did not account for.
    pub fn limits_of(&self, invocation: &Invocation) -> Vec<Limit> {
        let words = invocation.words.iter().enumerate();
        let left = words.filter(|(index, _)| self.accounted.get(*index) != Some(&true));
        let left = left.map(|(_, word)| Limit::Word(word.as_str().to_owned()));
        self.limits.iter().cloned().chain(left).collect()
    }

    /// Adds a setting of an option, whose value stays unknown until the tool gives it.
    pub fn set(&mut self, spec: &Arc<OptionSpec>, setting: Setting) -> &mut OptionState {
        let state = self.options.entry(spec.name.clone()).or_insert_with(|| OptionState {
            spec: spec.clone(),
            value: Value::Unknown,
            settings: Vec::with_capacity(1),
        });
        state.settings.push(setting);
        state
    }
}
