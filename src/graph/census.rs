//! Counts each written command once, over all the jobs that run it.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{JobId, ResolvedJob};
use crate::model::{Coverage, Invocation, Medium, Tool};
use crate::source::{FileId, Sources, Span, Text};

#[derive(Debug, Serialize, Deserialize)]
pub struct Command {
    /// As the first job runs it. The cache keeps no command's words, which may hold anything.
    #[serde(skip)]
    pub invocation: Option<Arc<Invocation>>,
    #[serde(with = "super::tool_name")]
    pub tool: Tool,
    pub span: Span,
    pub callers: Vec<Span>,
    /// Where its words are written.
    pub words: Vec<Span>,
    pub has_unknown_word: bool,
    /// A tool made it of its own files.
    pub is_of_tool: bool,
    directory_is_guess: bool,
    pub project: Option<String>,
    /// With their names. Only `list` shows them, and the cache leaves them out.
    #[serde(skip)]
    pub jobs: IndexMap<JobId, String, FxBuildHasher>,
    /// The limits of all the jobs, in words.
    pub reasons: IndexSet<String, FxBuildHasher>,
    pub coverage: Coverage,
    /// It stands for a section of an rc file or a preset, which no job need run.
    pub is_stored: bool,
}

/// Tells commands apart. Where one ends may differ from job to job, as expressions fill it in.
type Start = (FileId, u32);

#[derive(Default, Serialize, Deserialize)]
pub struct Census {
    /// The commands in the file that a job starts from.
    direct: Commands,
    /// Those in the scripts and templates that it calls.
    called: Commands,
    /// Those that a driver leads to.
    forwarded: Commands,
}

#[derive(Default, Serialize, Deserialize)]
struct Commands(IndexMap<Start, Command, FxBuildHasher>);

impl Census {
    pub fn add(&mut self, sources: &Sources, job: &ResolvedJob) {
        for resolved in &job.commands {
            let commands = match resolved.driver {
                Some(_) => &mut self.forwarded,
                None if *sources.get(resolved.invocation.span.file).path == *job.id.file => {
                    &mut self.direct
                }
                None => &mut self.called,
            };
            let invocation = &resolved.invocation;
            commands.add(Command {
                invocation: Some(invocation.clone()),
                tool: invocation.tool,
                span: invocation.span,
                callers: invocation.callers.clone(),
                words: invocation.words.iter().filter_map(Text::span).collect(),
                has_unknown_word: invocation.has_unknown_word(),
                is_of_tool: invocation.context.medium == Medium::Stored,
                directory_is_guess: invocation.context.directory_is_guess,
                project: resolved.resolution.project.clone(),
                jobs: [(job.id.clone(), job.job.name.clone())].into_iter().collect(),
                reasons: resolved.limits.iter().map(|limit| limit.describe(sources)).collect(),
                coverage: Coverage::of(&resolved.limits),
                is_stored: job.is_stored(resolved),
            });
        }
    }

    pub fn join(&mut self, other: Self) {
        other.direct.0.into_values().for_each(|command| self.direct.add(command));
        other.called.0.into_values().for_each(|command| self.called.add(command));
        other.forwarded.0.into_values().for_each(|command| self.forwarded.add(command));
    }

    /// A script's callers know its arguments and its folder, so their view of a command counts.
    /// Also gives the commands whose folder, guessed with no caller, led to another project.
    pub fn finish(mut self) -> (Vec<Command>, FxHashSet<Start>) {
        let mut misled = FxHashSet::default();
        for (start, alone) in self.direct.0 {
            match (self.called.0.get(&start), self.forwarded.0.swap_remove(&start)) {
                (Some(called), _)
                    if alone.directory_is_guess && called.project != alone.project =>
                {
                    misled.insert(start);
                }
                (Some(_), _) => {}
                // A driver's own call counts as part of the command that runs the driver.
                (None, Some(_)) if alone.is_of_tool => {}
                (None, forwarded) => self.called.add(forwarded.unwrap_or(alone)),
            }
        }
        (self.called.0.into_values().collect(), misled)
    }
}

impl Commands {
    fn add(&mut self, command: Command) {
        let start = (command.span.file, command.span.start);
        let Some(known) = self.0.get_mut(&start) else {
            self.0.insert(start, command);
            return;
        };
        known.jobs.extend(command.jobs);
        known.reasons.extend(command.reasons);
        known.project = known.project.take().or(command.project);
        if known.coverage != command.coverage {
            known.coverage = Coverage::Partial;
        }
    }
}
