//! A parser's options, as plain data.

use std::sync::{Arc, OnceLock};

use super::causes::{Causes, Root};
use super::value::{Name, Value};
use crate::model;
use crate::source::Span;

/// The value of `argparse.SUPPRESS`.
pub const SUPPRESS: &str = "==SUPPRESS==";

#[derive(Clone, Debug)]
pub struct Grammar {
    pub entries: Vec<Entry>,
    /// From `set_defaults`, each with the number of entries declared before it.
    pub defaults: Vec<(Name, Value, usize)>,
    pub commands: Vec<Subcommand>,
    pub prefix_chars: String,
    pub allow_abbrev: bool,
    /// It may have options that are not known.
    pub open: bool,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub argument: Arc<Argument>,
    pub group: Option<Group>,
    /// False where only some paths declare it.
    pub certain: bool,
}

/// A mutually exclusive group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Group {
    pub number: usize,
    pub required: bool,
}

#[derive(Clone, Debug)]
pub struct Subcommand {
    /// Its name, then its aliases.
    pub names: Vec<String>,
    pub parser: Value,
    pub grammar: Arc<Grammar>,
}

#[derive(Clone, Debug, Default)]
pub struct Argument {
    /// With their dashes. Empty for a positional.
    pub names: Vec<String>,
    pub dest: Name,
    pub action: Action,
    pub nargs: Nargs,
    pub default: Constant,
    /// The call has a `default=`.
    pub has_own_default: bool,
    pub constant: Constant,
    /// The callable `type`.
    pub convert: Option<Value>,
    pub choices: Option<Constant>,
    /// The choices that are listed in full, as they would be typed.
    pub choice_words: Vec<String>,
    /// The default as `options` shows it.
    pub shown_default: model::Value,
    pub required: bool,
    pub description: Arc<str>,
    /// The words with which the driver calls it deprecated. `deprecated=True` has none.
    pub deprecation: Option<String>,
    pub span: Option<Span>,
    /// The cause of its default, which all runs share.
    pub absence: OnceLock<Causes>,
}

#[derive(Clone, Debug, Default)]
pub enum Action {
    #[default]
    Store,
    StoreConst,
    Append,
    AppendConst,
    Extend,
    Count,
    /// `BooleanOptionalAction`.
    Boolean,
    /// `help` and `version`.
    Exit,
    Subcommands,
    /// An instance of the driver's own class, or an unknown value.
    Custom(Value),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Nargs {
    /// One word, stored as it is.
    #[default]
    One,
    Optional,
    Any,
    AtLeastOne,
    Exactly(usize),
    Remainder,
}

/// A value that any run can use: a list is made anew each time.
#[derive(Clone, Debug)]
pub enum Constant {
    Value(Value),
    List(Vec<Value>),
}

/// One call on a parser. A parser keeps a list of them, so paths merge as for any list.
#[derive(Clone, Debug)]
pub enum Declaration {
    Argument(Arc<Argument>, Option<Group>),
    Default(Arc<(Name, Value)>),
    /// A subcommand's names and parser.
    Subcommand(Arc<(Vec<String>, Value)>),
}

impl Default for Grammar {
    fn default() -> Self {
        let prefix_chars = "-".to_owned();
        Self {
            entries: Vec::new(),
            defaults: Vec::new(),
            commands: Vec::new(),
            prefix_chars,
            allow_abbrev: true,
            open: false,
        }
    }
}

impl Grammar {
    /// Each way to type an option, with its entry.
    pub fn spellings(&self) -> impl DoubleEndedIterator<Item = (&str, &Entry)> {
        self.entries
            .iter()
            .flat_map(|entry| entry.argument.names.iter().map(move |name| (name.as_str(), entry)))
    }

    /// A later declaration replaces an earlier one, as under `conflict_handler="resolve"`.
    pub fn exactly(&self, name: &str) -> Option<(&str, &Entry)> {
        self.spellings().rfind(|(spelling, _)| *spelling == name)
    }

    /// `set_defaults` beats the `default=` of an earlier entry, and stands in where a later one has
    /// none of its own.
    pub fn effective_default(&self, entry: usize) -> Constant {
        let argument = &self.entries[entry].argument;
        let set = self.defaults.iter().rfind(|(dest, _, before)| {
            *dest == argument.dest && (*before > entry || !argument.has_own_default)
        });
        set.map_or_else(|| argument.default.clone(), |(_, value, _)| Constant::Value(value.clone()))
    }

    pub fn default_of(&self, dest: &str) -> Option<Constant> {
        let entry = self.entries.iter().position(|entry| &*entry.argument.dest == dest)?;
        Some(self.effective_default(entry))
    }

    /// What `add_subparsers` declared.
    pub fn command_argument(&self) -> Option<&Arc<Argument>> {
        let mut arguments = self.entries.iter().map(|entry| &entry.argument);
        arguments.find(|argument| matches!(argument.action, Action::Subcommands))
    }

    pub fn subcommand(&self, name: &str) -> Option<&Subcommand> {
        self.commands.iter().find(|command| command.names.iter().any(|own| own == name))
    }

    /// Its own entries, then those of all its subcommands.
    pub fn all_entries(&self) -> Vec<&Entry> {
        self.entries
            .iter()
            .chain(self.commands.iter().flat_map(|command| command.grammar.all_entries()))
            .collect()
    }
}

impl Argument {
    pub fn help(prefix: char) -> Self {
        Self {
            names: vec![format!("{prefix}h"), format!("{prefix}{prefix}help")],
            dest: SUPPRESS.into(),
            action: Action::Exit,
            nargs: Nargs::Exactly(0),
            ..Self::default()
        }
    }

    /// The name by which messages call it: its first long one.
    pub fn name(&self) -> &str {
        let long = self.names.iter().find(|name| name.starts_with("--"));
        match (long.or(self.names.first()), &*self.dest) {
            (Some(name), _) => name,
            (None, SUPPRESS) => "command",
            (None, dest) => dest,
        }
    }

    /// Whether a word of a document stands for a value: the option's own name, or capitals.
    pub fn is_placeholder(&self, word: &str) -> bool {
        let plain = |text: &str| text.trim_start_matches('-').replace('-', "_").to_lowercase();
        let is_capitals =
            word.chars().all(|character| character.is_uppercase() || character == '_');
        let is_choice = self.choice_words.iter().any(|choice| choice.eq_ignore_ascii_case(word));
        let is_own_name = [self.name(), &self.dest].iter().any(|name| plain(name) == plain(word));
        !is_choice && (is_capitals || is_own_name)
    }

    pub fn absence(&self) -> &Causes {
        self.absence.get_or_init(|| Causes::of(Root::Absent(self.dest.clone())))
    }

    pub fn is_positional(&self) -> bool {
        self.names.is_empty()
    }

    pub fn has_dest(&self) -> bool {
        &*self.dest != SUPPRESS
    }

    pub fn accumulates(&self) -> bool {
        matches!(
            self.action,
            Action::Append
                | Action::AppendConst
                | Action::Extend
                | Action::Count
                | Action::Custom(_)
        )
    }
}

impl Nargs {
    pub fn from_text(text: &str) -> Option<Self> {
        match text {
            "?" => Some(Self::Optional),
            "*" => Some(Self::Any),
            "+" => Some(Self::AtLeastOne),
            "..." => Some(Self::Remainder),
            count => count.parse().ok().map(Self::Exactly),
        }
    }

    pub fn least(self) -> usize {
        match self {
            Self::One | Self::AtLeastOne => 1,
            Self::Optional | Self::Any | Self::Remainder => 0,
            Self::Exactly(count) => count,
        }
    }

    pub fn most(self) -> usize {
        match self {
            Self::One | Self::Optional => 1,
            Self::Any | Self::AtLeastOne | Self::Remainder => usize::MAX,
            Self::Exactly(count) => count,
        }
    }
}

impl Default for Constant {
    fn default() -> Self {
        Self::Value(Value::NONE)
    }
}

impl Constant {
    pub fn as_value(&self) -> Option<&Value> {
        match self {
            Self::Value(value) => Some(value),
            Self::List(_) => None,
        }
    }
}

impl Declaration {
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Argument(own, _), Self::Argument(other, _)) => Arc::ptr_eq(own, other),
            (Self::Default(own), Self::Default(other)) => Arc::ptr_eq(own, other),
            (Self::Subcommand(own), Self::Subcommand(other)) => Arc::ptr_eq(own, other),
            _ => false,
        }
    }

    /// What a driver reads from the result of `add_argument`.
    pub fn attribute(&self, name: &str) -> Value {
        match (self, name) {
            (Self::Argument(argument, _), "dest") => Value::text(&argument.dest),
            _ => Value::UNKNOWN,
        }
    }
}
