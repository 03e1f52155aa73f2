//! Runs the commands that a log shows, to get their job.

use std::sync::Arc;

use super::line::Form;
use super::{Entry, Logged, trace};
use crate::hosts::script::{self, Dialect, Flow, Way};
use crate::model::{Context, Invocation, Job, Medium, Step};
use crate::project::Project;
use crate::source::Text;

pub fn job(project: &Project, entries: Vec<Entry>) -> Job {
    let start = Way::new(Context { directory_is_guess: true, ..Context::at_root(Medium::Log) });
    let mut way = start.clone();
    let mut steps = Steps::default();
    for entry in entries {
        let Entry::Command(logged) = entry else {
            way.push(Step::Opaque);
            steps.steps.push(Step::Opaque);
            continue;
        };
        let before = way.steps().count();
        way = run(project, &logged, way, &start);
        let mut taken: Vec<_> =
            way.steps().take(way.steps().count().saturating_sub(before)).cloned().collect();
        while let Some(step) = taken.pop() {
            steps.add(step, &logged);
        }
    }
    Job { name: String::new(), steps: steps.steps }
}

/// A log shows one way through its scripts, so only the plainest is followed.
fn run(project: &Project, logged: &Logged, mut way: Way, start: &Way) -> Way {
    let before = way.clone();
    let ways = match logged.form {
        Form::Traced { is_cut } | Form::Echoed { is_cut } => {
            let words = trace::words(&logged.text, is_cut);
            let span = logged.text.span();
            span.map(|span| script::run_command(project, words, span, way)).unwrap_or_default()
        }
        Form::Prompted => script::run(project, Dialect::Shell, &logged.text, vec![way]),
        Form::Step { .. } => {
            way.resume(start);
            script::run(project, Dialect::Shell, &logged.text, vec![way])
        }
        Form::ImageLayer => {
            way.context.directories.clear();
            let mut ways = script::run(project, Dialect::Shell, &logged.text, vec![way]);
            ways.iter_mut().for_each(|way| way.resume(&before));
            ways
        }
    };
    let mut way = ways.into_iter().next().unwrap_or(before);
    way.flow = Flow::Running;
    way
}

/// The steps of one job, with each command once.
#[derive(Default)]
struct Steps {
    steps: Vec<Step>,
    /// The commands that came from a script's text, and that its trace may show again.
    scripted: Vec<Arc<Invocation>>,
}

impl Steps {
    fn add(&mut self, step: Step, logged: &Logged) {
        let invocation = match step {
            Step::Run(invocation) => Arc::new(logged.announcements.complete(&invocation)),
            // The log's text is not the script's, so its quoting and continuations prove nothing.
            Step::Fault(_) => return,
            other => return self.steps.push(other),
        };
        let is_own_text = logged.text.span().is_some_and(|span| span.file == invocation.span.file);
        if !matches!(logged.form, Form::Traced { .. }) || !is_own_text {
            self.scripted.push(invocation.clone());
        } else if let Some(position) =
            self.scripted.iter().position(|shown| is_same_command(shown, &invocation))
        {
            let shown = Step::Run(self.scripted.remove(position));
            self.steps.retain(|step| *step != shown);
        }
        self.steps.push(Step::Run(invocation));
    }
}

fn is_same_command(one: &Invocation, other: &Invocation) -> bool {
    one.tool == other.tool
        && one.words.iter().map(Text::as_str).eq(other.words.iter().map(Text::as_str))
}
