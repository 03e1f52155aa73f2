//! Which values of which options the CI jobs build, and which they never do.

mod pipelines;
mod sets;

use std::sync::Arc;

use indexmap::IndexMap;

pub use sets::{SetCoverage, Standing};

use crate::graph::{Declarer, JobId, Problem, ResolvedJob};
use crate::hosts;
use crate::languages::cmake::{is_false, is_true};
use crate::model::{
    Limit, OptionSpec, OptionState, OptionType, Resolution, Resolved, Step, Tool, Value,
};
use crate::project::Project;
use crate::source::{Span, has_unknown};

pub struct Coverage {
    pub jobs: Vec<JobId>,
    pub options: Vec<OptionCoverage>,
    pub sets: Vec<SetCoverage>,
    /// The tree paths of the projects and drivers that no job was seen to use.
    pub unbuilt: Vec<String>,
    pub problems: Vec<Problem>,
}

pub struct OptionCoverage {
    /// The tree path of the file that stands for its project.
    pub project: String,
    pub tool: Tool,
    pub spec: Arc<OptionSpec>,
    /// A job has none if the option does not come into force in it.
    pub cells: Vec<Cell>,
}

/// One value that one job builds.
pub struct Cell {
    /// A position in [`Coverage::jobs`].
    pub job: usize,
    /// A switch has one spelling for on and one for off.
    pub value: Value,
    /// The command, unless the job could not be followed that far.
    pub command: Option<Span>,
    /// That of the command, if anything set the option.
    resolution: Option<Arc<Resolution>>,
}

/// `files` narrows the CI files down if it holds any, and so it does the projects.
pub fn coverage(project: &Project, files: &[String]) -> Coverage {
    let all = project.own_files();
    let is_ci = |file: &String| hosts::is_ci_file(project, file);
    let (all_ci, others): (Vec<_>, Vec<_>) = all.iter().cloned().partition(is_ci);
    let mut ci: Vec<_> = files.iter().filter(|file| is_ci(file)).cloned().collect();
    if ci.is_empty() {
        ci.clone_from(&all_ci);
    }
    let mut declarers = Declarer::among(project, files);
    if declarers.is_empty() {
        declarers = Declarer::among(project, &all);
    }
    let others = others.into_iter().chain(all_ci.into_iter().filter(|it| !ci.contains(it)));
    let others = others.collect();
    let (jobs, problems) = pipelines::jobs(project, ci);
    let sets = sets::coverage(project, &declarers, &jobs, others);

    let commands: Vec<Vec<_>> = jobs.iter().map(|job| builds(job).collect()).collect();
    let is_built = |it: &Declarer| commands.iter().flatten().any(|command| it.owns(command));
    let (mut shown, mut unbuilt): (Vec<_>, Vec<_>) =
        declarers.into_iter().filter(|it| !it.options.is_empty()).partition(is_built);
    if shown.is_empty() {
        std::mem::swap(&mut shown, &mut unbuilt);
    }
    Coverage {
        options: options(&shown, &jobs, &commands),
        jobs: jobs.iter().map(|job| job.id.clone()).collect(),
        sets,
        unbuilt: unbuilt.into_iter().map(|it| it.file).collect(),
        problems,
    }
}

/// A project and a part of it that can be built alone share their declarations.
fn options(
    declarers: &[Declarer],
    jobs: &[ResolvedJob],
    commands: &[Vec<&Resolved>],
) -> Vec<OptionCoverage> {
    let mut by_declaration: IndexMap<_, OptionCoverage> = IndexMap::new();
    for declarer in declarers {
        let is_lost: Vec<_> =
            jobs.iter().map(|job| may_build_unseen(job, declarer, jobs)).collect();
        let mut by_name = IndexMap::new();
        for spec in declarer.declared() {
            by_name.entry(&spec.name).or_insert(spec);
        }
        for (name, spec) in by_name {
            let new = || OptionCoverage {
                project: declarer.file.clone(),
                tool: declarer.tool,
                spec: spec.clone(),
                cells: Vec::new(),
            };
            let option = by_declaration.entry((spec.declared, name)).or_insert_with(new);
            for (job, commands) in commands.iter().enumerate() {
                commands.iter().for_each(|command| option.add(job, declarer, command));
                let lost = Cell { job, value: Value::Unknown, command: None, resolution: None };
                option.cells.extend(is_lost[job].then_some(lost));
            }
        }
    }
    by_declaration.into_values().collect()
}

/// Leaves out the dependencies that a project's own code configures, whose options are their own.
fn builds(job: &ResolvedJob) -> impl Iterator<Item = &Resolved> {
    let shapes = |Resolved { invocation, .. }: &Resolved| {
        invocation.shapes_build() && !invocation.context.expected_to_fail
    };
    let is_of_dependency = |position: usize, command: &Resolved| {
        let parent = job.commands[..position].iter().rfind(|it| it.depth < command.depth);
        command.resolution.project.is_none()
            && parent.is_some_and(|it| it.invocation.tool == command.invocation.tool)
    };
    let all = job.commands.iter().enumerate();
    all.filter(move |(position, it)| shapes(it) && !is_of_dependency(*position, it)).map(|it| it.1)
}

/// Whether a job has a step that was not read, or a driver that was not followed to its end and
/// that may build this project.
fn may_build_unseen(job: &ResolvedJob, declarer: &Declarer, all: &[ResolvedJob]) -> bool {
    let is_cut = |limit: &Limit| {
        matches!(
            limit,
            Limit::Stopped(_)
                | Limit::Exceeded(..)
                | Limit::UncertainCall(_)
                | Limit::UnexplainedStop(_)
        )
    };
    let leads_here = |chain: &[Resolved]| chain.iter().any(|command| declarer.owns(command));
    let may_lead_here = |driver: &Resolved| {
        let runs = all.iter().flat_map(ResolvedJob::chains).filter(|chain| {
            chain.len() > 1 && chain[0].resolution.project == driver.resolution.project
        });
        let mut runs = runs.peekable();
        runs.peek().is_none() || runs.any(leads_here)
    };
    let is_lost = |chain: &[Resolved]| {
        let first = &chain[0];
        first.invocation.tool.is_driver()
            && !declarer.tool.is_driver()
            && first.resolution.limits.iter().any(is_cut)
            && !leads_here(chain)
            && may_lead_here(first)
    };
    job.job.steps.iter().any(|step| matches!(step, Step::Unchecked { .. }))
        || job.chains().any(is_lost)
}

impl OptionCoverage {
    /// How the option came by a cell's value, if anything set it.
    pub fn state<'a>(&self, cell: &'a Cell) -> Option<&'a OptionState> {
        cell.resolution.as_ref()?.options.get(&self.spec.name)
    }

    /// Whether some job leaves its value open.
    pub fn is_in_doubt(&self) -> bool {
        self.cells.iter().any(|cell| cell.value == Value::Unknown)
    }

    /// The values of a switch or a choice that no job was seen to build.
    pub fn unseen(&self) -> Vec<Value> {
        let values = || self.cells.iter().map(|cell| &cell.value);
        let is_switch = |value: &Value| matches!(value, Value::Bool(_));
        let mut possible: Vec<_> = match &self.spec.option_type {
            OptionType::Choice(choices) => choices.iter().cloned().map(Value::Text).collect(),
            OptionType::Bool if self.tool.look.needs_value => {
                self.tool.switch_values.iter().map(|it| Value::Text((*it).to_owned())).collect()
            }
            // Any other flag without a value stores a constant of its own.
            OptionType::Bool if is_switch(&self.spec.default) || values().any(is_switch) => {
                vec![Value::Bool(true), Value::Bool(false)]
            }
            _ => Vec::new(),
        };
        let is_same = |built: &Value, wanted: &Value| match (built, wanted) {
            (Value::Text(built), Value::Text(wanted)) => {
                built.eq_ignore_ascii_case(wanted)
                    || self.tool.look.needs_value && is_true(built) && is_true(wanted)
            }
            _ => built == wanted,
        };
        possible.retain(|wanted| !values().any(|built| is_same(built, wanted)));
        possible
    }

    fn add(&mut self, job: usize, declarer: &Declarer, command: &Resolved) {
        let Resolved { invocation, resolution, .. } = command;
        if invocation.tool != self.tool {
            return;
        }
        let state = resolution.options.get(&self.spec.name);
        let values = match (state, declarer.owns(command)) {
            (Some(state), true) => self.values_of(&state.value),
            (None, true) if resolution.limits.iter().any(Limit::clouds_values) => {
                vec![Value::Unknown]
            }
            // The command may be this project's, since it sets the option.
            (Some(it), false) if resolution.project.is_none() && !it.settings.is_empty() => {
                vec![Value::Unknown]
            }
            _ => return,
        };
        let is_set = state.is_some_and(|it| !it.settings.is_empty());
        for value in values {
            let mut own = self.cells.iter().rev().take_while(|cell| cell.job == job);
            if !own.any(|cell| cell.value == value) {
                let resolution = is_set.then(|| resolution.clone());
                self.cells.push(Cell { job, value, command: Some(invocation.span), resolution });
            }
        }
    }

    /// Each entry of a list of choices counts as built.
    fn values_of(&self, value: &Value) -> Vec<Value> {
        let [on, off] = self.tool.switch_values;
        match (value, &self.spec.option_type) {
            (Value::List(entries), _) if entries.iter().any(|entry| has_unknown(entry)) => {
                vec![Value::Unknown]
            }
            _ if !value.is_known() => vec![Value::Unknown],
            (Value::List(entries), OptionType::Choice(_)) if !entries.is_empty() => {
                entries.iter().cloned().map(Value::Text).collect()
            }
            (Value::Text(text), OptionType::Bool) if self.tool.look.needs_value => {
                vec![Value::Text(if is_false(text) { off } else { on }.to_owned())]
            }
            _ => vec![value.clone()],
        }
    }
}
