//! What `explain` prints: each option's value, where it came from, and what it replaced.

mod json;

use crate::analysis::ResolvedJob;
use crate::model::{Resolved, Tool};
pub use json::write as write_json;

/// A command that the user wrote, as some jobs run it.
pub struct Explanation<'a> {
    pub command: &'a Resolved,
    pub jobs: Vec<&'a str>,
    /// The command that a driver configures or builds with.
    pub forwarded: Option<Box<Explanation<'a>>>,
}

/// The commands that `is_wanted` picks. Jobs that run one in the same way share an entry.
pub fn explanations<'a>(
    jobs: &'a [ResolvedJob],
    is_wanted: &dyn Fn(&Resolved) -> bool,
) -> Vec<Explanation<'a>> {
    let mut explanations: Vec<Explanation> = Vec::new();
    for job in jobs {
        let written = job.commands.iter().enumerate().filter(|(_, each)| each.driver.is_none());
        for (position, command) in written.filter(|(_, command)| is_wanted(command)) {
            let known = explanations.iter().position(|known| is_same(known.command, command));
            let index = known.unwrap_or_else(|| {
                explanations.push(Explanation::new(job, position));
                explanations.len() - 1
            });
            let names = &mut explanations[index].jobs;
            if !job.name.is_empty() && !names.contains(&job.name.as_str()) {
                names.push(&job.name);
            }
        }
    }
    explanations
}

impl<'a> Explanation<'a> {
    fn new(job: &'a ResolvedJob, position: usize) -> Self {
        let later = job.commands.iter().enumerate().skip(position + 1);
        let forwarded = later
            .filter(|(_, command)| command.driver == Some(position))
            .min_by_key(|(_, command)| !shapes_the_build(command));
        Self {
            command: &job.commands[position],
            jobs: Vec::new(),
            forwarded: forwarded.map(|(position, _)| Box::new(Self::new(job, position))),
        }
    }
}

/// Tells a configure or build command from those around it, such as `cmake --version`.
fn shapes_the_build(command: &Resolved) -> bool {
    let words = || command.invocation.words.iter().map(|word| word.as_str());
    match command.invocation.tool {
        Tool::Cmake => {
            let other_modes = ["--build", "--install", "--version", "-E", "-P"];
            !words().any(|word| other_modes.contains(&word))
        }
        Tool::Bazel => words().any(|word| ["build", "test", "run", "coverage"].contains(&word)),
        Tool::Driver => true,
        Tool::Ctest => false,
    }
}

fn is_same(left: &Resolved, right: &Resolved) -> bool {
    let (left_options, right_options) = (&left.resolution.options, &right.resolution.options);
    left.invocation.span == right.invocation.span
        && left.invocation.words == right.invocation.words
        && (left_options.values().map(|state| &state.value))
            .eq(right_options.values().map(|state| &state.value))
}
