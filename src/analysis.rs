//! Joins the stages: hosts find commands, tools resolve them, rules judge them.

use std::sync::Arc;

use crate::model::{Coverage, Finding, Invocation, Os, Resolved};
use crate::project::Project;
use crate::source::Span;

/// What to check.
#[derive(Clone, Debug)]
pub enum Target {
    /// Tree paths. A named file of no known kind is read as a log; a walked one is passed over.
    Files { named: Vec<String>, walked: Vec<String> },
    /// One command, as if typed in the folder at a tree path.
    Command { words: Vec<String>, directory: String, os: Os },
}

#[derive(Debug, Default)]
pub struct Report {
    /// One for each place to edit, sorted by path and position.
    pub findings: Vec<Finding>,
    /// Sorted by path and position.
    pub commands: Vec<Command>,
    /// The tree paths of the files of a known kind.
    pub files: Vec<String>,
    pub problems: Vec<Problem>,
}

/// A command as it is written, over all the jobs that run it.
#[derive(Debug)]
pub struct Command {
    /// As the first job runs it.
    pub invocation: Arc<Invocation>,
    pub project: Option<String>,
    pub jobs: Vec<String>,
    pub coverage: Coverage,
}

/// Something that could not be checked.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub path: String,
    pub line: Option<usize>,
    pub message: String,
    /// The user named the file, and it cannot be read.
    pub fatal: bool,
}

/// A job's commands, each followed by those that it forwards to.
#[derive(Debug)]
pub struct ResolvedJob {
    pub name: String,
    pub commands: Vec<Resolved>,
}

pub fn check(_project: &Project, _target: &Target) -> Report {
    Report::default()
}

/// Resolves every job in full detail, in the order of the files.
pub fn explain(_project: &Project, _target: &Target) -> (Vec<ResolvedJob>, Vec<Problem>) {
    Default::default()
}
