//! The interpreter's values.

use std::sync::Arc;

use super::ast::Function;
use super::causes::Causes;
use super::grammar::Declaration;
use super::heap::Id;
use super::string::Str;

pub type Name = Arc<str>;

#[derive(Clone, Debug, Default)]
pub struct Value {
    pub data: Data,
    /// A string's pieces and a list's items have causes of their own, beside these.
    pub causes: Causes,
}

#[derive(Clone, Debug, Default)]
pub enum Data {
    #[default]
    Unknown,
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(Str),
    Path(Str),
    /// A list, dict, instance, class or module.
    Object(Id),
    Function(Arc<Closure>),
    /// A function with its first argument, or a built-in method by its name as an `External`.
    Method(Arc<(Value, Data)>),
    /// Something that is not in the tree, by its dotted name: `len`, `os.path.join`.
    External(Name),
    /// This value or `None`. An operation that would fail on `None` takes the value.
    Nullable(Arc<Value>),
    /// An unknown number that is the place of a known item, in a list with optional ones.
    Position(Id, usize),
    Declaration(Declaration),
}

#[derive(Clone, Debug)]
pub struct Closure {
    pub function: Arc<Function>,
    pub scope: Id,
    pub defaults: Vec<Option<Value>>,
    pub binding: Binding,
    /// That of a property.
    pub setter: Option<Value>,
    /// The object in which `functools` keeps its results.
    pub results: Option<Id>,
}

/// What a function becomes when it is read from an instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Instance,
    Static,
    Class,
    Property,
}

/// An element of a list. An optional one that is unknown stands for any number of them.
#[derive(Clone, Debug)]
pub struct Item {
    pub value: Value,
    pub optional: bool,
}

/// The outcome of a test, and the fewest flags that decide it.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub truth: Option<bool>,
    pub causes: Causes,
}

impl Value {
    pub const UNKNOWN: Self = Self { data: Data::Unknown, causes: Causes::NONE };
    pub const NONE: Self = Self { data: Data::None, causes: Causes::NONE };

    pub fn text(text: &str) -> Self {
        Str::new(text).into()
    }

    pub fn external(name: &str) -> Self {
        Data::External(name.into()).into()
    }

    pub fn because(mut self, causes: &Causes) -> Self {
        self.causes.add(causes);
        self
    }

    pub fn or_none(self) -> Self {
        match self.data {
            Data::Unknown | Data::None | Data::Nullable(_) => self,
            _ => Data::Nullable(Arc::new(self)).into(),
        }
    }

    /// The value where it is not `None`.
    pub fn present(&self) -> &Self {
        match &self.data {
            Data::Nullable(value) => value,
            _ => self,
        }
    }

    pub fn is_none(&self) -> bool {
        matches!(self.data, Data::None)
    }

    pub fn is_text(&self) -> bool {
        matches!(self.data, Data::Str(_))
    }

    /// Whether even the type is unknown.
    pub fn is_unknown(&self) -> bool {
        matches!(self.data, Data::Unknown | Data::External(_) | Data::Position(..))
    }

    pub fn id(&self) -> Option<Id> {
        match self.present().data {
            Data::Object(id) => Some(id),
            _ => None,
        }
    }

    pub fn as_int(&self) -> Option<i64> {
        match self.data {
            Data::Int(number) => Some(number),
            Data::Bool(truth) => Some(truth.into()),
            _ => None,
        }
    }

    pub fn as_float(&self) -> Option<f64> {
        match self.data {
            Data::Float(number) => Some(number),
            _ => self.as_int().map(|number| number as f64),
        }
    }

    /// The text of a string or path, with all its causes in its pieces.
    pub fn as_text(&self) -> Option<Str> {
        let value = self.present();
        match &value.data {
            Data::Str(text) | Data::Path(text) => Some(text.because(&value.causes, 0)),
            _ => None,
        }
    }

    pub fn known_text(&self) -> Option<&str> {
        match &self.data {
            Data::Str(text) => text.known(),
            _ => None,
        }
    }

    pub fn external_name(&self) -> Option<&str> {
        match &self.data {
            Data::External(name) => Some(name),
            _ => None,
        }
    }

    /// Whether the two say the same, which for unknown values does not make them equal.
    pub fn is_same(&self, other: &Self) -> bool {
        match (&self.data, &other.data) {
            (Data::Unknown, Data::Unknown) | (Data::None, Data::None) => true,
            (Data::Bool(left), Data::Bool(right)) => left == right,
            (Data::Int(left), Data::Int(right)) => left == right,
            (Data::Float(left), Data::Float(right)) => left.to_bits() == right.to_bits(),
            (Data::Str(left), Data::Str(right)) | (Data::Path(left), Data::Path(right)) => {
                left.is_same(right)
            }
            (Data::Object(left), Data::Object(right)) => left == right,
            (Data::Function(left), Data::Function(right)) => {
                Arc::ptr_eq(&left.function, &right.function) && left.scope == right.scope
            }
            (Data::Method(left), Data::Method(right)) => Arc::ptr_eq(left, right),
            (Data::External(left), Data::External(right)) => left == right,
            (Data::Nullable(left), Data::Nullable(right)) => left.is_same(right),
            (Data::Position(list, index), Data::Position(other, at)) => {
                (list, index) == (other, at)
            }
            (Data::Declaration(left), Data::Declaration(right)) => left.is_same(right),
            _ => false,
        }
    }
}

impl From<Data> for Value {
    fn from(data: Data) -> Self {
        Self { data, causes: Causes::NONE }
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Data::Bool(truth).into()
    }
}

impl From<Option<bool>> for Value {
    fn from(truth: Option<bool>) -> Self {
        truth.map_or(Self::UNKNOWN, Self::from)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Data::Int(number).into()
    }
}

impl From<Str> for Value {
    fn from(text: Str) -> Self {
        Data::Str(text).into()
    }
}

impl From<Id> for Value {
    fn from(id: Id) -> Self {
        Data::Object(id).into()
    }
}

impl From<Verdict> for Value {
    fn from(verdict: Verdict) -> Self {
        Self::from(verdict.truth).because(&verdict.causes)
    }
}

impl Item {
    /// Any number of unknown items.
    pub const ANY: Self = Self { value: Value::UNKNOWN, optional: true };

    pub fn certain(value: impl Into<Value>) -> Self {
        Self { value: value.into(), optional: false }
    }

    pub fn is_any(&self) -> bool {
        self.optional && matches!(self.value.data, Data::Unknown)
    }
}

impl Verdict {
    pub const UNKNOWN: Self = Self { truth: None, causes: Causes::NONE };

    pub fn new(truth: impl Into<Option<bool>>, causes: Causes) -> Self {
        Self { truth: truth.into(), causes }
    }

    pub fn negated(self) -> Self {
        Self { truth: self.truth.map(|truth| !truth), ..self }
    }

    /// Takes in one more operand of `or` (`decisive` is true) or `and`. A decisive operand
    /// decides alone.
    pub fn combine(self, next: Self, decisive: bool) -> Self {
        match (self.truth, next.truth) {
            (Some(truth), _) if truth == decisive => self,
            (_, Some(truth)) if truth == decisive => next,
            (Some(_), Some(truth)) => Self::new(truth, self.causes.and(&next.causes)),
            _ => Self::UNKNOWN,
        }
    }
}
