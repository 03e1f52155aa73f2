//! The interpreter. What it cannot know is a value, and there it takes both arms of a branch.
//!
//! One machine serves four ends: evaluating a project, running a `-C` script, composing flags with
//! a [`Trace`], and, with a [`Survey`], following all branches with every option unknown.

mod binding;
mod blame;
mod branch;
mod budget;
mod calls;
mod condition;
mod control;
mod expand;
mod inputs;
mod loops;
mod memos;
mod recording;
mod records;
mod replay;
mod scans;
mod shortcuts;
mod store;
mod summaries;
mod variables;
mod world;

pub use binding::{Binding, Source};
pub use blame::{Blame, Causes, Node};
pub use branch::{Exit, Flow};
pub use calls::FrameKind;
pub use control::Enclosing;
pub use expand::{Purpose, Word};
pub use memos::{Memos, Recall};
pub use recording::{Deed, Question};
pub use records::{Build, Policies, Reached, Spelling};
pub use scans::Scan;
pub use store::Space;
pub use summaries::{Effect, EffectLog, LIST_VARIABLES, Summaries, Unit};
pub use world::Foreign;

use super::code::{Calculation, Statement};
use super::script::ScriptLog;
use super::slice::{Graph, Slice};
use super::survey::Survey;
use super::trace::Trace;
use super::{Inventory, Request};
use crate::project::Project;
use crate::source::Span;

pub struct Machine<'a> {
    pub project: &'a Project,
    pub request: &'a Request,
    pub store: store::Store,
    pub blame: Blame,
    pub inputs: inputs::Inputs,
    pub world: world::World,
    pub policies: Policies,
    pub build: Build,
    pub guards: Vec<Reached>,
    pub survey: Option<Survey>,
    pub script: Option<ScriptLog>,
    pub trace: Option<Trace>,
    pub slicing: Slicing<'a>,
    pub budget: budget::Budget,
    pub recall: Recall<'a>,
    /// The command that runs now.
    pub span: Span,
    pub calls: calls::Calls,
    /// The conditions around the command that runs now, the outermost first.
    pub conditions: Vec<Enclosing>,
    branching: branch::Branching,
    purpose: Purpose,
    /// Empty, with room for the next text that is put together.
    buffer: String,
}

#[derive(Default)]
pub struct Slicing<'a> {
    /// `None` for a run that skips nothing.
    pub slice: Option<&'a Slice>,
    /// The slice has skipped a write that mattered.
    pub has_read_stale: bool,
    /// `None` for a run that passes over no function or find module.
    pub summaries: Option<&'a Summaries>,
    /// In an evaluation.
    pub inventory: Option<&'a Inventory>,
    /// The run has entered a file that the inventory does not cover.
    pub has_left_survey: bool,
}

impl<'a> Machine<'a> {
    /// `span` is the start of the first file.
    pub fn new(
        project: &'a Project,
        request: &'a Request,
        survey: Option<Survey>,
        span: Span,
    ) -> Self {
        let mut machine = Self {
            project,
            request,
            store: store::Store::default(),
            blame: Blame::new(),
            inputs: inputs::Inputs::default(),
            world: world::World::default(),
            policies: Policies::OLD,
            build: Build::default(),
            guards: Vec::new(),
            budget: budget::Budget::new(survey.is_some()),
            survey,
            script: None,
            trace: None,
            slicing: Slicing::default(),
            recall: Recall::default(),
            span,
            calls: calls::Calls::default(),
            conditions: Vec::new(),
            branching: branch::Branching::default(),
            purpose: Purpose::Effect,
            buffer: String::new(),
        };
        machine.load_inputs();
        machine.describe_host();
        machine
    }

    pub fn run(&mut self, body: &[Statement]) -> Flow {
        let conditions = self.conditions.len();
        let mut flow = Flow::Next;
        for (index, statement) in body.iter().enumerate() {
            flow = self.run_statement(statement);
            if flow != Flow::Next {
                self.explore(&body[index + 1..]);
                break;
            }
        }
        self.conditions.truncate(conditions);
        flow
    }

    fn run_statement(&mut self, statement: &Statement) -> Flow {
        if !self.spend(1) {
            return Flow::Dead;
        }
        if self.survey.is_none() {
            self.reach_flag_statement(statement.span());
        }
        if let Some(may_match) = self.slicing.slice.and_then(|slice| slice.skips(statement.span()))
        {
            if may_match {
                self.spoil_match();
            }
            return Flow::Next;
        }
        if let Some(survey) = &mut self.survey {
            survey.graph.enter(statement.span());
            if let Some(command) = survey.visit(statement) {
                self.note_judged_flags(command);
            }
            self.reach_flag_statement(statement.span());
        }
        let flow = self.recall_or_apply(statement);
        self.record(Graph::leave);
        flow
    }

    fn apply_statement(&mut self, statement: &Statement) -> Flow {
        match statement {
            Statement::Builtin(builtin, command) => {
                self.span = command.span;
                self.run_builtin(*builtin, command)
            }
            Statement::Call(name, command) => {
                self.span = command.span;
                self.run_call(name, command)
            }
            Statement::If(conditional) => {
                if conditional.sets_builtin {
                    self.note_guarded_default(conditional);
                }
                self.run_if(conditional)
            }
            Statement::Foreach(header, body, calculation) => {
                let calculation = calculation.get_or_init(|| Calculation::of_body(body));
                self.run_foreach(header, body, calculation.as_deref())
            }
            Statement::While(header, body) => self.run_while(header, body),
            Statement::Block(header, body) => self.run_block(header, body),
            Statement::Define(definition) => {
                self.record(Graph::note_essential);
                self.define(definition);
                Flow::Next
            }
        }
    }
}
