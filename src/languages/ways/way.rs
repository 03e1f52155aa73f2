//! One way through a script: the state of its process, and the steps that it has taken.

use std::cell::RefCell;
use std::hash::Hash;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::budget::{Budget, MOST_COMMANDS};
use super::history::Taken;
use super::merge;
use super::process::{Choices, Machine, Process, Streams};
use super::store::Variables;
use crate::languages::texts::LONGEST_VALUE;
use crate::model::{Context, Limit, Step, Word};
use crate::project::Project;
use crate::source::{Span, Text, UNKNOWN_WORDS};

/// What programs do. The languages leave that to the host that starts a way.
#[derive(Debug)]
pub struct Programs {
    /// Runs one command, and leaves it to the caller what a failure means.
    pub run: fn(&Project, &[Word], Span, Way) -> Vec<Way>,
    /// Runs a file of shell code in the way's own process.
    pub source: fn(&Project, &[Word], Span, Way) -> Vec<Way>,
    /// Whether a program leaves nothing behind.
    pub is_harmless: fn(&str) -> bool,
}

/// Cloning is cheap: steps and variables are shared until one of the clones changes them.
#[derive(Clone, Debug)]
pub struct Way {
    pub programs: &'static Programs,
    pub process: Process,
    pub choices: Choices,
    pub machine: Machine,
    pub streams: Streams,
    pub context: Context,
    pub flow: Flow,
    /// The inputs, matrix keys, variables and guesses that any way of the CI job has consulted.
    pub reads: Rc<RefCell<FxHashSet<String>>>,
    /// The script is run only for the artifacts that it needs, so an opaque step ends it.
    pub only_seeks_needs: bool,
    /// The script allows for the running command to fail.
    pub is_tolerant: bool,
    /// The way has shown what it could, and others go on in its place.
    pub is_retired: bool,
    pub status: Status,
    /// The number that a function last returned.
    pub returned: Option<i32>,
    pub last_step: Option<Rc<Taken>>,
    pub budget: Rc<Budget>,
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

/// How the last command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Status {
    Success,
    Failure,
    /// An ordinary command, which succeeds unless the script asks.
    LikelySuccess,
    /// A question that cannot be answered.
    Unknown,
    /// A child process failed, which ends the way unless the script asks.
    Aborted,
}

impl Way {
    /// A way with no arguments, whose variables are those of the context's environment.
    pub fn new(programs: &'static Programs, context: Context) -> Self {
        Self {
            programs,
            process: Process {
                variables: Variables::inherited(&context.environment),
                ..Process::default()
            },
            choices: Choices::default(),
            machine: Machine::default(),
            streams: Streams::default(),
            context,
            flow: Flow::Running,
            reads: Rc::default(),
            only_seeks_needs: false,
            is_tolerant: false,
            is_retired: false,
            status: Status::Success,
            returned: None,
            last_step: None,
            budget: Rc::default(),
        }
    }

    /// All that a job starts with, apart from its variables and what it assumes.
    pub fn state(&self) -> impl Hash {
        let context = Context { environment: Arc::default(), ..self.context.clone() };
        (context, &self.process.callers, self.fingerprint())
    }

    pub fn note_read(&self, subject: &str) {
        if !self.reads.borrow().contains(subject) {
            self.reads.borrow_mut().insert(subject.to_owned());
        }
    }

    /// A new way on another machine, which this one has called and pays for.
    pub fn elsewhere(&self, context: Context) -> Self {
        let expected_to_fail = self.context.expected_to_fail;
        let mut way = Self::new(self.programs, Context { expected_to_fail, ..context });
        way.process.callers.clone_from(&self.process.callers);
        way.choices.detours = self.choices.detours;
        way.choices.conjecture = self.choices.conjecture.clone();
        Self { budget: self.budget.clone(), ..way }
    }

    pub fn is_running(&self) -> bool {
        self.flow == Flow::Running
    }

    /// Lets the way go on after a step that may fail.
    pub fn forgive(&mut self) {
        if !self.is_retired {
            self.flow = Flow::Running;
        }
    }

    /// Ends the way's process and goes on in that of `outer`: a job's next step, or a script's
    /// caller. Steps, mounts, written files and pinned versions stay, and so does a failure.
    pub fn resume(&mut self, outer: &Self) {
        if self.flow != Flow::Failed {
            self.flow = Flow::Running;
        }
        self.forget_assumptions_since(outer);
        self.process.clone_from(&outer.process);
        self.context.environment = outer.context.environment.clone();
        self.context.directories.clone_from(&outer.context.directories);
        self.context.directory_is_guess = outer.context.directory_is_guess;
        self.context.expected_to_fail = outer.context.expected_to_fail;
    }

    /// Runs `child` in a process of its own, whose failure becomes the way's status.
    pub fn in_child_process(self, child: impl FnOnce(Self) -> Vec<Self>) -> Vec<Self> {
        let mut ways = child(self.clone());
        for way in &mut ways {
            if way.flow == Flow::Failed && !way.is_retired {
                (way.flow, way.status) = (Flow::Running, Status::Aborted);
            }
            let doubts = way.doubts_on_defaults(&self);
            way.resume(&self);
            way.take_over_doubts(doubts);
        }
        merge(ways)
    }

    /// Runs `callee` on behalf of the step or call at `span`.
    pub fn calling(mut self, span: Span, callee: impl FnOnce(Self) -> Vec<Self>) -> Vec<Self> {
        self.process.callers.push(span);
        let mut ways = callee(self);
        for way in &mut ways {
            way.process.callers.pop();
        }
        ways
    }

    /// Ends the way if a child process failed and nothing asked about it.
    pub fn heed_failure(&mut self) {
        if self.status == Status::Aborted {
            (self.flow, self.status) = (Flow::Failed, Status::Failure);
        }
    }

    pub fn print(&mut self, text: &Text) {
        let Some(output) = &mut self.streams.output else { return };
        if text.as_str().chars().eq([UNKNOWN_WORDS]) && output.ends_with(UNKNOWN_WORDS) {
            return;
        }
        output.push(text);
        if output.len() > LONGEST_VALUE {
            let span = output.span();
            *output = span.map(Text::unknown_words).unwrap_or_default();
            self.meet_limit(span, LONGEST_VALUE, "bytes in a value");
        }
    }

    pub fn retire(&mut self) {
        (self.flow, self.is_retired) = (Flow::Failed, true);
    }

    pub fn is_idle(&self, variable: &str) -> bool {
        self.process.relevance.as_ref().is_some_and(|relevance| relevance.is_idle(variable))
    }

    /// Pays for handling a long text.
    pub fn spend_on(&self, bytes: usize) {
        self.budget.spend_on(bytes);
    }

    /// Whether another way of the job has come to the same place through the same calls.
    pub fn has_predecessor_at(&self, place: Span) -> bool {
        self.budget.is_visited_again(place, &self.process.callers)
    }

    /// Gives the way, and the clones that it will have, a budget of their own.
    pub fn renew_budget(&mut self) {
        self.budget = Rc::default();
    }

    /// Pays for one command at `span`. Once the budget is used up the way ends, and says so.
    pub fn spend(&mut self, span: Span) -> bool {
        let can_pay = self.budget.spend();
        if !can_pay {
            self.give_up(span, Limit::Exceeded("the script", MOST_COMMANDS, "commands"));
            self.retire();
        }
        can_pay
    }

    /// Pays for a command of a script, unless the rest of the script can no longer matter.
    pub fn goes_on_to(&mut self, span: Span) -> bool {
        if self.only_seeks_needs && self.steps().next() == Some(&Step::Opaque) {
            self.flow = Flow::Exited;
            return false;
        }
        self.spend(span)
    }

    /// Gives the way arguments that nobody knows. `span` stands for them.
    pub fn with_unknown_arguments(mut self, span: Span) -> Self {
        self.process.arguments = Rc::new([Text::unknown_words(span)]);
        self
    }
}

/// Runs one command. A script that it calls may add ways.
pub fn run_command(project: &Project, words: Vec<Word>, span: Span, way: Way) -> Vec<Way> {
    let mut ways = (way.programs.run)(project, &words, span, way);
    ways.iter_mut().for_each(Way::heed_failure);
    ways
}
