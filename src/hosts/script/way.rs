//! One way through a script: the state of its process, and the steps that it has taken.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use super::assumptions::Assumption;
use super::variables::Variables;
use crate::model::{Context, Finding, Job, Step, Word};
use crate::source::{Span, Text};

/// The commands that all the ways from one start may run together.
const COMMAND_BUDGET: usize = 200_000;

/// Cloning is cheap: steps and variables are shared until one of the clones changes them.
#[derive(Clone, Debug)]
pub struct Way {
    pub context: Context,
    pub flow: Flow,
    /// The steps and calls that led here, outermost first.
    pub callers: Vec<Span>,
    /// The arguments of the running script or function. Where they are not known, the last
    /// stands for any number of words.
    pub arguments: Rc<[Word]>,
    /// The absolute path of the running script, if it is a file.
    pub script: Option<Rc<str>>,
    /// The innermost conditional code being run. What is assigned in it gets a branch hop.
    pub branch: Option<Span>,
    pub(super) variables: Variables,
    pub(super) assumptions: Vec<Rc<Assumption>>,
    /// How often this way left the plainest path at a condition that could not be decided.
    pub(super) detours: u32,
    pub(super) directory_stack: Vec<(Vec<String>, bool)>,
    pub(super) last_step: Option<Rc<Taken>>,
    budget: Rc<Cell<usize>>,
}

/// Whether a way goes on, and what it is leaving if not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flow {
    Running,
    /// Leaves that many loops.
    Break(usize),
    /// Starts the next turn of the loop that many levels up.
    Continue(usize),
    /// Leaves the function or sourced script.
    Returned,
    /// The process ended with success, and its caller goes on.
    Exited,
    /// The process ended with a failure, and so does its job.
    Failed,
}

/// A step, linked to those before it.
#[derive(Debug)]
pub(super) struct Taken {
    pub step: Step,
    pub earlier: Option<Rc<Taken>>,
}

impl Way {
    /// A way with no arguments, whose variables are those of the context's environment.
    pub fn new(context: Context) -> Self {
        Self {
            variables: Variables::inherited(&context.environment),
            context,
            flow: Flow::Running,
            callers: Vec::new(),
            arguments: Rc::new([]),
            script: None,
            branch: None,
            assumptions: Vec::new(),
            detours: 0,
            directory_stack: Vec::new(),
            last_step: None,
            budget: Rc::new(Cell::new(COMMAND_BUDGET)),
        }
    }

    pub fn is_running(&self) -> bool {
        self.flow == Flow::Running
    }

    /// Ends the way's process and goes on in that of `process`: a job's next step, or a script's
    /// caller. Steps, mounts, written files and pinned versions stay, and so does a failure.
    pub fn resume(&mut self, process: &Self) {
        if self.flow != Flow::Failed {
            self.flow = Flow::Running;
        }
        self.forget_assumptions_since(process);
        self.variables = process.variables.clone();
        self.context.environment = process.context.environment.clone();
        self.context.directories.clone_from(&process.context.directories);
        self.context.directory_is_guess = process.context.directory_is_guess;
        self.context.expected_to_fail = process.context.expected_to_fail;
        self.directory_stack.clone_from(&process.directory_stack);
        self.callers.clone_from(&process.callers);
        self.arguments = process.arguments.clone();
        self.script.clone_from(&process.script);
        self.branch = process.branch;
    }

    pub fn push(&mut self, step: Step) {
        if step == Step::Opaque {
            self.context.after_opaque_step = true;
            if self.steps().next() == Some(&Step::Opaque) {
                return;
            }
        }
        self.last_step = Some(Rc::new(Taken { step, earlier: self.last_step.take() }));
    }

    pub fn report(&mut self, fault: Finding) {
        self.push(Step::Fault(Arc::new(fault)));
    }

    /// Pays for one command at `span`. Once the budget is used up the way ends, and says so.
    pub fn spend(&mut self, span: Span) -> bool {
        let Some(left) = self.budget.get().checked_sub(1) else {
            let reason =
                format!("the script runs more than the limit of {COMMAND_BUDGET} commands");
            self.push(Step::Unchecked { span, reason: reason.into() });
            self.flow = Flow::Failed;
            return false;
        };
        self.budget.set(left);
        true
    }

    /// The steps so far, the latest first.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        std::iter::successors(self.last_step.as_deref(), |taken| taken.earlier.as_deref())
            .map(|taken| &taken.step)
    }

    pub fn into_job(self, name: String) -> Job {
        let mut steps: Vec<_> = self.steps().cloned().collect();
        steps.reverse();
        Job { name, steps }
    }

    /// Gives the way arguments that nobody knows. `span` stands for them.
    pub fn with_unknown_arguments(mut self, span: Span) -> Self {
        self.arguments = Rc::new([Text::unknown_words(span)]);
        self
    }
}
