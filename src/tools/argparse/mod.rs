//! Python drivers that parse their flags with argparse; see docs/tools.md.
//!
//! `languages/python` interprets the driver, argparse included. Its outcome holds no origins, so
//! equal commands share it. The files here read an outcome for one command.

mod forward;
mod launch;
mod mistakes;
mod options;
mod reading;
mod references;
mod survey;
mod table;
mod verdicts;
mod wheel;

use std::sync::Arc;

pub use table::exported_options;

use crate::languages::python::Failure;
use crate::model::{
    Detail, Invocation, Limit, Names, OptionSpec, Resolution, Resolved, Tool, ToolSpec,
};
use crate::project::Project;
use crate::source::path;
use launch::Script;

pub static DRIVER: Tool =
    &ToolSpec { name: "argparse", file_flags: Names("@*"), ..ToolSpec::PLAIN };

pub(super) static BEHAVIOUR: super::Behaviour = super::Behaviour {
    specs: &[DRIVER],
    resolve,
    jobs: survey::jobs,
    remedy: |project, invocation, _, artifact| wheel::remedy(project, invocation, artifact),
    declared_options,
    references: references::references,
    named_sets: |_, _| None,
    available_options,
};

pub fn resolve(
    project: &Project,
    invocation: &Invocation,
    earlier: &[Resolved],
    detail: Detail,
) -> Resolution {
    let Some(script) = Script::find(project, invocation) else {
        let Some(driver) = project.schemas.driver_for(&invocation.program) else {
            let limits = vec![Limit::Absent(invocation.program.to_string())];
            let facts = launch::missing_script(project, invocation)
                .filter(|_| earlier.is_empty())
                .into_iter()
                .collect();
            return Resolution { limits, facts, ..Resolution::default() };
        };
        return table::resolve(project, invocation, driver, detail);
    };
    let outcome = script.run(project, &invocation.words);
    let reading = script.reading(project, invocation, &outcome);
    let path = || script.tree_path.to_string();
    let mut limits = Vec::from_iter(match &outcome.given_up {
        Some(account) => Some(Limit::Stopped(account.clone())),
        None if outcome.parses().next().is_none() => Some(Limit::NoParser(path())),
        None if outcome.parses().flat_map(|parse| &parse.grammars).any(|grammar| grammar.open) => {
            Some(Limit::ComputedOptions(path()))
        }
        None if let Some(Failure::Other(span)) = outcome.failure => {
            Some(Limit::UnexplainedStop(span))
        }
        None => {
            outcome.has_cut_list.then_some(Limit::Exceeded("a list of the driver", 4096, "items"))
        }
    });
    Resolution {
        project: Some(script.tree_path.to_string()),
        options: reading.options(detail),
        compositions: Vec::new(),
        facts: [reading.mistakes(), reading.verdicts()].concat(),
        outputs: wheel::outputs(&outcome, &script.context),
        needs: Vec::new(),
        forwards: reading.forwards(&script.context, &mut limits),
        accounted: reading.accounted(),
        limits,
    }
}

/// The options that a driver declares on any system.
pub fn declared_options(project: &Project, path: &str) -> Option<Vec<Arc<OptionSpec>>> {
    let is_driver = path::extension(path) == "py" && project.config.is_driver(path);
    let grammar = is_driver.then(|| launch::grammar(project, path, None))??;
    Some(options::specs(&grammar))
}

pub fn available_options(project: &Project, invocation: &Invocation) -> Vec<Arc<OptionSpec>> {
    let os = invocation.context.os;
    let grammar = match Script::find(project, invocation) {
        Some(script) => launch::grammar(project, &script.tree_path, os),
        None => project
            .schemas
            .driver_for(&invocation.program)
            .map(|driver| Arc::new(table::grammar(driver, os))),
    };
    grammar.map(|grammar| options::specs(&grammar)).unwrap_or_default()
}
