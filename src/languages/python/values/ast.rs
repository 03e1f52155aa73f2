//! The compact form of a Python module that the interpreter walks.

use std::sync::{Arc, OnceLock};

pub use ruff_python_ast::{CmpOp, Operator};

use super::grammar::Argument;
use super::value::{Name, Value};
use crate::source::Span;

pub type Block = Vec<Statement>;

#[derive(Debug)]
pub struct Statement {
    pub span: Span,
    pub kind: Kind,
}

#[derive(Debug)]
pub enum Kind {
    Expr(Expr),
    Assign(Vec<Expr>, Expr),
    Augment(Expr, Operator, Expr),
    Delete(Vec<Expr>),
    If { test: Expr, body: Block, otherwise: Block, body_fails: bool },
    For { target: Expr, iterable: Expr, body: Block, otherwise: Block },
    While { test: Expr, body: Block, otherwise: Block },
    With { manager: Expr, target: Option<Expr>, body: Block },
    Try { body: Block, handlers: Vec<Handler>, otherwise: Block, finally: Block },
    Return(Expr),
    Raise(Option<Expr>),
    Break,
    Continue,
    Import(Vec<Import>),
}

#[derive(Debug)]
pub struct Handler {
    pub class: Option<Expr>,
    pub name: Option<Name>,
    pub body: Block,
    /// It only makes calls, and then exits with a failure.
    pub stops: bool,
}

#[derive(Debug)]
pub struct Import {
    pub module: Name,
    /// The number of leading dots.
    pub level: usize,
    /// What follows `from module import`.
    pub member: Option<Name>,
    pub alias: Option<Name>,
}

#[derive(Debug)]
pub enum Expr {
    Constant(Value),
    Name(Name),
    Attribute(Box<Expr>, Name),
    Subscript(Box<Expr>, Box<Expr>),
    Slice(Box<[Expr; 3]>),
    Call(Box<Call>),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Binary(Box<Expr>, Operator, Box<Expr>),
    Compare(Box<Expr>, Vec<(CmpOp, Expr)>),
    /// The test, and the values where it holds and where it does not.
    Choose(Box<[Expr; 3]>),
    Sequence(Shape, Vec<Expr>),
    /// An entry without a key is `**value`.
    Dict(Vec<(Option<Expr>, Expr)>),
    Comprehension(Box<Comprehension>),
    Starred(Box<Expr>),
    Format(Vec<Field>),
    Bind(Box<Expr>, Box<Expr>),
    Yield(Box<Expr>),
    Function(Arc<Function>),
    Class(Box<Class>),
    /// The decorator, and what it decorates.
    Decorate(Box<Expr>, Box<Expr>),
    /// Code beyond the limit on nesting.
    TooDeep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    List,
    Tuple,
    /// It keeps the order of its insertions, where Python's own order is arbitrary.
    Set,
    /// The result of `iter`, which a loop uses up.
    Iterator,
}

#[derive(Debug)]
pub struct Call {
    pub span: Span,
    pub callee: Expr,
    pub positional: Vec<Expr>,
    /// An entry without a name is `**value`.
    pub keywords: Vec<(Option<Name>, Expr)>,
    /// For an `add_argument` of literals alone: what it declares, which all runs share.
    pub declares: Option<OnceLock<Arc<Argument>>>,
}

#[derive(Debug)]
pub struct Comprehension {
    /// `None` for a dict, whose elements are pairs.
    pub shape: Option<Shape>,
    pub element: Expr,
    pub clauses: Vec<Clause>,
}

#[derive(Debug)]
pub struct Clause {
    pub target: Expr,
    pub iterable: Expr,
    pub test: Expr,
}

/// One part of an f-string.
#[derive(Debug)]
pub struct Field {
    pub value: Expr,
    pub as_repr: bool,
    pub spec: Vec<Field>,
}

#[derive(Debug, Default)]
pub struct Function {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    /// How many of the parameters can be given by position.
    pub positional: usize,
    pub rest: Option<Name>,
    pub rest_keywords: Option<Name>,
    pub body: Block,
    pub traits: Traits,
}

/// What a function's own statements do, apart from those of the functions inside it.
#[derive(Debug, Default)]
pub struct Traits {
    pub globals: Vec<Name>,
    pub nonlocals: Vec<Name>,
    pub yields: bool,
    /// It may return more than `None` or `False`.
    pub returns_value: bool,
    /// It defines a function or class, which may outlive the call.
    pub encloses: bool,
    /// It sets what outlives it, or spells out a part of a build command.
    pub may_matter: bool,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: Name,
    pub default: Option<Expr>,
}

#[derive(Debug)]
pub struct Class {
    pub name: Name,
    pub bases: Vec<Expr>,
    /// The annotated names, which are a dataclass's fields.
    pub fields: Arc<[Name]>,
    /// One for each field.
    pub annotations: Vec<Expr>,
    pub keywords: Vec<(Name, Expr)>,
    pub body: Block,
}

impl Expr {
    /// A call that the source only implies.
    pub fn builtin_call(name: &str, positional: Vec<Self>, span: Span) -> Self {
        let callee = Self::Constant(Value::external(name));
        Self::Call(Box::new(Call {
            span,
            callee,
            positional,
            keywords: Vec::new(),
            declares: None,
        }))
    }
}
