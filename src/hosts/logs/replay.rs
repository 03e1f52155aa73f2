//! Runs the commands that a log shows, to get their job.

use std::sync::Arc;

use super::line::Form;
use super::{Entry, Logged, trace};
use crate::hosts::programs::{PROGRAMS, run_logged};
use crate::languages::script;
use crate::languages::ways::{Flow, Way};
use crate::model::{Context, Invocation, Medium, Step};
use crate::project::Project;
use crate::source::Text;

/// A log that shows more clones than this loses track of the earlier ones.
const MOST_MOUNTS: usize = 64;

/// Starts in `context`, and leaves in it what the following commands need to know.
pub fn steps(project: &Project, entries: Vec<Entry>, context: &mut Context) -> Vec<Step> {
    let start =
        Way::new(&PROGRAMS, Context { directory_is_guess: true, ..Context::at_root(Medium::Log) });
    let mut way = Way::new(&PROGRAMS, context.clone());
    let mut steps = Steps::default();
    for entry in entries {
        let Entry::Command(logged) = entry else {
            way.push(Step::Opaque);
            steps.steps.push(Step::Opaque);
            continue;
        };
        let before = way.step_count();
        way = run(project, &logged, way, &start);
        let mut taken: Vec<_> =
            way.steps().take(way.step_count().saturating_sub(before)).cloned().collect();
        while let Some(step) = taken.pop() {
            steps.add(step, &logged);
        }
    }
    *context = Context { written: Arc::default(), removed: Arc::default(), ..way.context };
    let forgotten = context.mounts.len().saturating_sub(MOST_MOUNTS);
    Arc::make_mut(&mut context.mounts).drain(1..=forgotten);
    context.environment = Arc::default();
    steps.steps
}

/// A log shows one way through its scripts, so only one is followed.
fn run(project: &Project, logged: &Logged, mut way: Way, start: &Way) -> Way {
    way.renew_budget();
    let before = way.clone();
    let run_script = |way| match logged.dialect {
        Some(dialect) => script::run(project, dialect, &trace::unmask(&logged.script()), vec![way]),
        None => Vec::new(),
    };
    let ways = match logged.form {
        Form::Traced { is_cut } | Form::Echoed { is_cut } => {
            let words = trace::words(&trace::unmask(&logged.text), is_cut);
            let span = logged.text.span();
            span.map(|span| run_logged(project, &words, span, way)).unwrap_or_default()
        }
        Form::Prompted | Form::PowerShell => run_script(way),
        Form::Step => {
            way.resume(start);
            for (name, value) in &logged.environment {
                way.export(name, trace::unmask(value));
            }
            run_script(way)
        }
        Form::ImageLayer => {
            way.context.directories.clear();
            let mut ways = run_script(way);
            ways.iter_mut().for_each(|way| way.resume(&before));
            ways
        }
    };
    let busiest = ways.into_iter().rev().max_by_key(Way::builds);
    let mut way = busiest.unwrap_or_else(|| {
        let mut way = before;
        way.push(Step::Opaque);
        way
    });
    way.take_limits().flat_map(|job| job.steps).for_each(|step| way.push(step));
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
