//! The parts of a way's state, by how long each lasts.

use std::rc::Rc;
use std::sync::Arc;

use super::arms::Arm;
use super::assumptions::Assumption;
use super::conjecture::Conjecture;
use super::definitions::{Functions, Relevance};
use super::store::Variables;
use crate::model::{Context, Versions, Word};
use crate::source::{AbsolutePath, Span, Text};

/// What ends with a process, and is back when its caller goes on. So is the working directory.
#[derive(Clone, Debug, Default)]
pub struct Process {
    /// The steps and calls that led here, outermost first.
    pub callers: Vec<Span>,
    /// The arguments of the running script or function. Where they are not known, the last
    /// stands for any number of words.
    pub arguments: Rc<[Word]>,
    /// The running script, if it is a file.
    pub script: Option<AbsolutePath>,
    /// The innermost conditional code being run. What is assigned in it gets a branch hop.
    pub branch: Option<Span>,
    pub variables: Variables,
    pub functions: Functions,
    /// Which variables of the running script can reach a build command, if that is known.
    pub relevance: Option<Arc<Relevance>>,
    pub directory_stack: Vec<(Vec<AbsolutePath>, bool)>,
    /// Where `cd -` leads.
    pub previous_directories: Option<Vec<AbsolutePath>>,
}

/// What a way has taken and assumed where a condition could not be decided.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    /// The arms that the way has taken, the latest first.
    pub arms: Rc<Vec<Arm>>,
    /// Where the defaults that the way has used are written.
    pub defaults: Rc<Vec<Span>>,
    pub assumptions: Vec<Rc<Assumption>>,
    /// How often this way left the plainest path at a condition that could not be decided.
    pub detours: u32,
    /// How many it had taken when its CI step began, if an earlier step has built.
    pub detours_before_step: Option<u32>,
    pub conjecture: Conjecture,
}

/// What a way has installed, started and fetched. It outlasts a process.
#[derive(Clone, Debug, Default)]
pub struct Machine {
    /// What is installed in a place that counts only once it is used, by the place's name.
    pub shelf: Rc<Vec<(String, Versions)>>,
    pub containers: Vec<Rc<Container>>,
    /// A guessed working directory has found its way into a value.
    pub has_read_guess: bool,
    /// The way has cloned another project, whose files may be named like this one's.
    pub has_other_projects: bool,
}

/// What the running command reads and prints.
#[derive(Clone, Debug, Default)]
pub struct Streams {
    /// What the next command would read, if it is known.
    pub input: Option<Rc<Text>>,
    /// The outputs that were chosen for the `$(…)` of the command about to run.
    pub substituted: Vec<(Span, Text)>,
    /// What has been printed, while something collects it.
    pub output: Option<Text>,
}

/// A container as it was started, which `exec` may enter later.
#[derive(Debug)]
pub struct Container {
    pub name: Option<Word>,
    pub context: Context,
    pub variables: Variables,
}
