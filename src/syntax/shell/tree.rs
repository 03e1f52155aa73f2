//! The tree of a shell script. It holds no text, only ranges of the parsed string.

use std::sync::Arc;

pub type Range = std::ops::Range<usize>;
pub type List = Vec<Command>;

#[derive(Debug, Default)]
pub struct Script {
    pub commands: List,
    /// The bodies that [`Redirection::HereDocument`] refers to.
    pub here_documents: Vec<Word>,
    /// After each, parsing went on at the second line of the command that it spoilt.
    pub errors: Vec<Error>,
    /// Backslashes before CR LF. They are read as continuations, which the real shell does not.
    pub escaped_returns: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    /// The token that is not closed, or not expected.
    pub range: Range,
    /// The start of the outermost command that holds it.
    pub command_start: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    UnclosedQuote,
    /// Lacks this closing token.
    Unclosed(&'static str),
    Unexpected,
    TooDeep,
}

#[derive(Debug)]
pub struct Command {
    pub range: Range,
    pub kind: Kind,
    pub redirections: Vec<Redirection>,
}

#[derive(Debug)]
pub enum Kind {
    Simple(Simple),
    Pipeline(List),
    Not(Box<Command>),
    /// Commands joined by `&&` and `||`.
    Chain(Box<Command>, Vec<(Joiner, Command)>),
    Group(List),
    Subshell(List),
    If {
        arms: Vec<(List, List)>,
        otherwise: List,
    },
    While {
        condition: List,
        body: List,
        until: bool,
    },
    /// With no words, it goes through the arguments.
    For {
        variable: Range,
        words: Option<Vec<Word>>,
        body: List,
    },
    /// `for ((…))`.
    Count(List),
    Case {
        subject: Word,
        arms: Vec<CaseArm>,
    },
    Function {
        name: Range,
        body: Arc<Command>,
    },
    /// The words between `[[` and `]]`, operators included.
    Test(Vec<Word>),
    /// The text between `((` and `))`.
    Arithmetic(Range),
}

#[derive(Debug)]
pub struct CaseArm {
    pub patterns: Vec<Word>,
    pub body: List,
    /// It ends in `;&`.
    pub falls_through: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joiner {
    And,
    Or,
}

#[derive(Debug, Default)]
pub struct Simple {
    /// Those before the words, or the operands of `export`, `local` and the like.
    pub assignments: Vec<Assignment>,
    pub words: Vec<Word>,
    pub cuts: Vec<Cut>,
}

/// A place where the real shell ends a command that plainly goes on. The tree holds the command
/// as its author meant it.
#[derive(Debug, PartialEq, Eq)]
pub struct Cut {
    pub kind: CutKind,
    /// The backslash and its blanks, the semicolon, or the gap between two lines.
    pub range: Range,
    /// The index of the word that holds the cut, or else of the next one.
    pub word: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CutKind {
    MissingBackslash,
    BlankAfterBackslash,
    /// A comment or an empty line between two lines of the command.
    Interruption,
    Semicolon,
}

#[derive(Debug)]
pub struct Assignment {
    pub name: Range,
    pub index: Option<Word>,
    pub append: bool,
    pub value: Value,
}

#[derive(Debug)]
pub enum Value {
    Scalar(Word),
    Array(Vec<Word>),
}

/// Only those that concern standard input and output.
#[derive(Debug)]
pub enum Redirection {
    Write {
        file: Word,
        append: bool,
    },
    /// Sends the output to another descriptor.
    Divert,
    Read(Word),
    HereString(Word),
    HereDocument(usize),
}

#[derive(Debug, Default)]
pub struct Word {
    pub range: Range,
    pub parts: Vec<Part>,
}

#[derive(Debug)]
pub struct Part {
    pub range: Range,
    pub quoted: bool,
    pub kind: PartKind,
}

#[derive(Debug)]
pub enum PartKind {
    Literal,
    /// An escape of `$'…'`.
    Character(char),
    Parameter(Box<Parameter>),
    Substitution(List),
    /// The text between `$((` and `))`.
    Arithmetic(Range),
    /// A process substitution, or a form that is not understood.
    Unknown,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: Range,
    pub index: Option<Word>,
    pub operation: Operation,
}

#[derive(Debug)]
pub enum Operation {
    /// Also `${x:?message}`, which gives the value or ends the script.
    Value,
    Length,
    Indirect,
    /// `:-` and `:=`. Without the colon, an empty value counts as set.
    Default {
        word: Word,
        colon: bool,
        assign: bool,
    },
    /// `:+`.
    Alternative {
        word: Word,
        colon: bool,
    },
    Trim {
        pattern: Word,
        from_end: bool,
        longest: bool,
    },
    Replace {
        pattern: Word,
        replacement: Word,
        all: bool,
    },
    /// `/#/word`, which puts the word before each element.
    Prefix(Word),
    Slice(Word),
    Uppercase,
    Lowercase,
    Other,
}
