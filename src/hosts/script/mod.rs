//! Shell scripts, and what all script dialects share.

use super::Reading;
use crate::project::Project;
pub fn jobs(_project: &Project, _path: &str) -> Reading {
    None
}
use crate::model::*;
use crate::source::{Span, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Shell,
    PowerShell,
    Batch,
}

/// One way through a script so far: its variables, its context and the steps that it took.
#[derive(Clone, Debug)]
pub struct Way {
    pub context: Context,
    steps: Vec<Step>,
}

impl Way {
    pub fn new(context: Context) -> Self {
        Self { context, steps: Vec::new() }
    }
    /// Sets and exports a variable.
    pub fn export(&mut self, name: &str, value: Text) {
        std::sync::Arc::make_mut(&mut self.context.environment).insert(name.to_owned(), value);
    }
    /// `None` if nothing set it.
    pub fn variable(&self, name: &str) -> Option<Text> {
        self.context.environment.get(name).cloned()
    }
    pub fn push(&mut self, step: Step) {
        self.steps.push(step);
    }
    pub fn into_job(self, name: String) -> Job {
        Job { name, steps: self.steps }
    }
}

/// Continues each way through a script. Branches add ways.
pub fn run(_project: &Project, _dialect: Dialect, _script: &Text, ways: Vec<Way>) -> Vec<Way> {
    ways
}

/// Runs one command whose words are already expanded, whichever dialect it was written in.
pub fn run_command(project: &Project, words: Vec<Word>, span: Span, mut way: Way) -> Vec<Way> {
    let _ = project;
    let start = usize::from(words.first().is_some_and(|word| word.starts_with("python")));
    if let Some(program) = words.get(start) {
        let tool = Tool::of_program(program).unwrap_or(Tool::Driver);
        let invocation = Invocation::new(
            tool,
            program.clone(),
            words[start + 1..].to_vec(),
            span,
            way.context.clone(),
        );
        way.push(Step::Run(invocation.into()));
    }
    vec![way]
}

/// The ways through a command that was given after `--`.
pub fn typed_jobs(project: &Project, words: Vec<Word>, span: Span, context: Context) -> Vec<Job> {
    run_command(project, words, span, Way::new(context))
        .into_iter()
        .map(|way| way.into_job(String::new()))
        .collect()
}
