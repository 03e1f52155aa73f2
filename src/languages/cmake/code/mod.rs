//! CMake files as trees of statements, built once and shared by every evaluation.

mod argument;
mod builtin;
mod calculation;
mod tree;

use std::sync::atomic::{AtomicBool, AtomicU8};
use std::sync::{Arc, OnceLock};

pub use argument::{Argument, Domain, Piece};
pub use builtin::{Builtin, Options};
pub use calculation::Calculation;

use super::Problem;
use super::name::Name;
use crate::project::{Project, Table};
use crate::source::Span;

#[derive(Debug)]
pub struct Code {
    /// As much as could be read.
    pub body: Vec<Statement>,
    pub problem: Option<Problem>,
    /// The file nests deeper than is followed.
    pub is_too_deep: bool,
}

#[derive(Debug)]
pub enum Statement {
    Builtin(Builtin, Command),
    /// A function or macro, by its name in lower case.
    Call(Name, Command),
    If(Conditional),
    Foreach(Command, Vec<Statement>, LazyCalculation),
    While(Command, Vec<Statement>),
    Block(Command, Vec<Statement>),
    Define(Arc<Definition>),
}

/// Worked out when the block first runs.
pub type LazyCalculation = OnceLock<Option<Box<Calculation>>>;

#[derive(Debug)]
pub struct Command {
    pub arguments: Box<[Argument]>,
    pub span: Span,
    /// The statement that it starts has once taken many steps, so a memo of it may pay.
    pub is_costly: AtomicBool,
    /// How often in a row no memo could hold it.
    pub failed_memos: AtomicU8,
}

#[derive(Debug)]
pub struct Definition {
    pub is_macro: bool,
    pub header: Command,
    pub body: Vec<Statement>,
}

#[derive(Debug)]
pub struct Conditional {
    pub span: Span,
    pub branches: Vec<Branch>,
    /// The names that any branch sets.
    pub sets: Arc<[Name]>,
    /// Among them is one of CMake's own variables.
    pub sets_builtin: bool,
    /// No branch does more than print.
    pub only_prints: bool,
}

#[derive(Debug)]
pub struct Branch {
    pub command: Command,
    pub is_else: bool,
    pub body: Vec<Statement>,
    /// The names that it sets, at any depth, and whether to something that may be true.
    pub sets: Arc<[(Name, bool)]>,
    /// It does more than set, print and test.
    pub acts: bool,
    /// It ends in `return`, `break` or `continue`.
    pub leaves: bool,
    /// It ends in a fatal error.
    pub refuses: bool,
}

impl Code {
    /// The file at a tree path, if it can be read, and its start.
    pub fn load(project: &Project, path: &str) -> Option<(Arc<Self>, Span)> {
        static TREES: Table<str, Option<(Arc<Code>, Span)>> = Table::new(|project, path| {
            let file = project.sources.load(path).ok()?;
            Some((Arc::new(tree::build(&file.text, &|range| file.span(range))), file.span(0..0)))
        });
        Option::clone(&TREES.get(project, path))
    }

    /// Code that the command at `span` composed.
    pub fn composed(text: &str, span: Span) -> Self {
        tree::build(text, &|_| span)
    }
}

impl Command {
    pub fn starts_with(&self, keyword: &str) -> bool {
        self.arguments.first().and_then(Argument::literal).is_some_and(|word| **word == *keyword)
    }

    pub fn has(&self, keyword: &str) -> bool {
        self.arguments.iter().filter_map(Argument::literal).any(|word| **word == *keyword)
    }
}

impl Statement {
    /// Of its first command.
    #[inline]
    pub fn span(&self) -> Span {
        match self {
            Self::Builtin(_, command)
            | Self::Call(_, command)
            | Self::Foreach(command, ..)
            | Self::While(command, _)
            | Self::Block(command, _) => command.span,
            Self::If(conditional) => conditional.span,
            Self::Define(definition) => definition.header.span,
        }
    }

    /// Calls `visit` with every command in the statement, and whether it is a condition.
    pub fn walk(&self, visit: &mut impl FnMut(&Command, bool)) {
        let mut walk_part = |command, is_condition, body: &[Self]| {
            visit(command, is_condition);
            body.iter().for_each(|statement| statement.walk(visit));
        };
        match self {
            Self::Builtin(_, command) | Self::Call(_, command) => walk_part(command, false, &[]),
            Self::Foreach(command, body, _) | Self::Block(command, body) => {
                walk_part(command, false, body);
            }
            Self::While(command, body) => walk_part(command, true, body),
            Self::Define(definition) => walk_part(&definition.header, false, &definition.body),
            Self::If(conditional) => {
                for branch in &conditional.branches {
                    walk_part(&branch.command, true, &branch.body);
                }
            }
        }
    }
}
