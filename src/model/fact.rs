//! What a tool meets while it resolves a command. Rules turn these into findings.
//!
//! A tool reports a fact about a driver's word like any other: the rules trace it back to the
//! driver's own flags, or drop it.

use super::{Fault, Rule, Severity};
use crate::source::{Flag, Span, Text};

#[derive(Clone, Debug)]
pub enum Fact {
    UnknownName(UnknownName),
    WrongValue(WrongValue),
    /// The project's code certainly stops because of these flags.
    Refusal(Guard),
    /// The project's code certainly warns about these flags, and goes on. Rules read the message
    /// to tell a deprecation from a flag that is ignored, and pass over all others.
    Warning(Guard),
    Forced(Forced),
    Breach(Breach),
    /// A fault in a tool's own grammar.
    Fault(Fault),
}

#[derive(Clone, Debug)]
pub struct UnknownName {
    pub flag: Flag,
    /// The part of the word that a fix would replace, in the same form as `suggestion`.
    pub name: Text,
    /// Ends "… is not an option of": `Bazel 7.7.1`, `tools/build.py`, `this CMake project`.
    pub owner: String,
    pub suggestion: Option<String>,
    /// Where the suggested option is declared.
    pub declared: Option<Span>,
    /// Replaces the usual help.
    pub help: Option<String>,
    pub severity: Severity,
}

#[derive(Clone, Debug)]
pub struct WrongValue {
    pub flag: Flag,
    /// The value at fault, or the one entry of a list.
    pub value: Text,
    /// Ends "… expected": `an integer`. Empty if `choices` say it all.
    pub expected: String,
    pub choices: Vec<String>,
    /// What the tool does with it: `CMake reads it as true`.
    pub consequence: Option<String>,
    pub declared: Option<Span>,
    pub severity: Severity,
}

impl WrongValue {
    /// A value at which the tool stops, until the caller says more.
    pub fn new(flag: &Flag, value: Text, expected: &str) -> Self {
        Self {
            flag: flag.clone(),
            value,
            expected: expected.to_owned(),
            choices: Vec::new(),
            consequence: None,
            declared: None,
            severity: Severity::Error,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Guard {
    /// The fewest flags that decide the innermost condition that depends on any flag.
    pub flags: Vec<Flag>,
    /// The same for the conditions around it, inner ones first. Guards passed on the way, and
    /// defaults that merely let the code run, are not among them.
    pub enclosing: Vec<Flag>,
    /// The project's own words, which may be none.
    pub message: String,
    /// It is a deprecation by its kind, as `message(DEPRECATION)` is, whatever its words.
    pub is_deprecation: bool,
    pub span: Span,
}

/// A flag that is accepted, and then has no effect.
#[derive(Clone, Debug)]
pub struct Forced {
    pub flag: Flag,
    /// Ends "… has no effect:", without the flags: `the project sets it to OFF`.
    pub reason: String,
    /// How to give the flag its effect, where that takes no other flag.
    pub remedy: Option<&'static str>,
    /// The other flags, given or absent, that bring this about.
    pub because: Vec<Flag>,
    /// The line responsible.
    pub span: Option<Span>,
}

/// Flags that meet a schema's constraint.
#[derive(Clone, Debug)]
pub struct Breach {
    pub rule: Rule,
    pub severity: Severity,
    /// The flag at fault, then the others, given or absent.
    pub flags: Vec<Flag>,
    pub reason: String,
}

impl Guard {
    /// For an option whose declaration says that it is deprecated.
    pub fn deprecation(flag: Flag, message: String, span: Span) -> Self {
        Self { flags: vec![flag], enclosing: Vec::new(), message, is_deprecation: true, span }
    }

    pub fn all_flags(&self) -> impl Iterator<Item = &Flag> {
        self.flags.iter().chain(&self.enclosing)
    }
}

impl From<Fault> for Fact {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}
