//! PowerShell scripts. Statements yield values in PowerShell, so one kind of node holds both.

mod cursor;
mod expressions;
mod statements;
mod words;

use std::ops::Range;
use std::sync::Arc;

use cursor::Parser;

#[derive(Debug)]
pub struct Script {
    pub body: Body,
    /// The first thing that could not be read. The statement that holds it is [`Kind::Unknown`].
    pub error: Option<Error>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// From the start of the word to its opening quote.
    UnclosedQuote(Range<usize>),
    TooDeep(usize),
    Unexpected(usize),
}

/// A script, function or script block.
#[derive(Debug, Default)]
pub struct Body {
    pub parameters: Vec<Parameter>,
    pub statements: Vec<Node>,
}

impl Body {
    /// From its first statement to its last.
    pub fn range(&self) -> Option<Range<usize>> {
        Some(self.statements.first()?.range.start..self.statements.last()?.range.end)
    }
}

#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    pub range: Range<usize>,
    pub default: Option<Node>,
    pub is_switch: bool,
    /// It takes the arguments that no other parameter does.
    pub takes_rest: bool,
}

#[derive(Debug)]
pub struct Node {
    pub range: Range<usize>,
    pub kind: Kind,
}

/// Names of variables, functions, members, operators and types are in lower case.
#[derive(Debug)]
pub enum Kind {
    Unknown,
    /// The bytes of the node's range, as they stand.
    Literal,
    /// A character that is written as an escape sequence.
    Escape(char),
    /// A string or bare word made of these parts.
    Word(Vec<Node>),
    /// With its scope or drive, as in `script:flags` and `env:path`.
    Variable(String),
    Splat(String),
    /// `a, b`, and the statements of `@( )`.
    Array(Vec<Node>),
    Table(Vec<(Node, Node)>),
    /// The statements of `( )`, `$( )` or of a clause.
    Block(Vec<Node>),
    ScriptBlock(Arc<Body>),
    /// An operator, or a type that the operand is cast to.
    Unary(String, Box<Node>),
    Binary(Box<Node>, String, Box<Node>),
    /// A property, or a method with its arguments.
    Member(Box<Node>, String, Option<Vec<Node>>),
    Index(Box<Node>, Box<Node>),
    Command(Command),
    Pipeline(Vec<Node>),
    Assign {
        target: Box<Node>,
        operator: char,
        value: Box<Node>,
    },
    If {
        clauses: Vec<(Node, Node)>,
        otherwise: Option<Box<Node>>,
    },
    /// A clause without a pattern is the default.
    Switch {
        subject: Box<Node>,
        is_plain: bool,
        clauses: Vec<(Option<Node>, Node)>,
    },
    ForEach {
        variable: String,
        items: Box<Node>,
        body: Box<Node>,
    },
    /// The body of `for`, `while` or `do`.
    Loop(Box<Node>),
    Try {
        body: Box<Node>,
        finally: Option<Box<Node>>,
    },
    Function(String, Arc<Body>),
    Jump(Jump, Option<Box<Node>>),
}

#[derive(Debug)]
pub struct Command {
    /// Called with `.`, so that it runs in the caller's scope.
    pub is_sourced: bool,
    /// The program comes first.
    pub arguments: Vec<Argument>,
    /// The file that `>` or `>>` writes.
    pub output: Option<Box<Node>>,
}

#[derive(Debug)]
pub struct Argument {
    /// The argument as its author means it, with variables expanded.
    pub node: Node,
    pub trap: Option<Trap>,
}

/// A way in which a native program does not get what the author means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trap {
    /// An unquoted word with one dash is a parameter's name, in which no variable is expanded.
    Unexpanded,
    /// Such a name ends at the dot with this offset, where a new argument starts.
    SplitAtDot(usize),
    /// The argument is a mark that was meant to continue the line, and does not.
    FalseContinuation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Jump {
    Break,
    Continue,
    Return,
    Exit,
    Throw,
}

pub fn parse(text: &str) -> Script {
    let mut parser = Parser::new(text);
    let body = parser.body(None).unwrap_or_default();
    Script { body, error: parser.error }
}
