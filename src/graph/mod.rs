//! What one run learns: the jobs, their commands, what each forwards to, and the options in force.
//!
//! Rules, queries, fixes and the server all read it. It is built a file at a time, so a reader
//! that needs no more than that, as `check` does, never holds the whole.

mod census;
mod declarations;
mod discovery;
mod identity;
mod mentions;
mod progress;
mod references;
mod secrets;
pub mod tool_name;
mod worklist;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use census::{Census, Command};
pub use declarations::Declarer;
pub use identity::JobId;
pub use mentions::{Receipts, ResolvedMention, Standing};
pub use progress::progress;
pub use references::{References, references};

use crate::model::{Account, Job, Limit, Medium, Os, Resolved, Step};
use crate::project::{Interruption, Project};
use crate::source::{Question, Team, path};
use discovery::Start;
use worklist::Worklist;

pub const INTERNAL_ERROR: &str = "was not checked, because of a bug in flaglint";

/// What to check.
#[derive(Clone, Debug)]
pub enum Target {
    /// Tree paths. A named file of no known kind is read as a log; a walked one is passed over.
    Files { named: Vec<String>, walked: Vec<String> },
    /// One command, as if typed in the folder at a tree path.
    Command { words: Vec<String>, directory: String, os: Os },
}

/// How much a reader wants to know.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// Each written command by itself, with the options that it sets.
    Written,
    /// Also what earlier commands leave behind, and all that a command forwards to.
    Chains,
    /// Also the options that no flag sets.
    Defaults,
    /// The same, without the mentions, for which every file must be read.
    Values,
    /// Also all that reaches the compiler.
    Compilers,
}

#[derive(Debug, Default)]
pub struct Graph {
    /// In the order of the files.
    pub jobs: Vec<ResolvedJob>,
    /// A command that starts from another file may yet receive one; see [`Receipts::leave_open`].
    pub mentions: Vec<ResolvedMention>,
    pub receipts: Receipts,
    /// The tree paths of the files of a known kind, and of those with mentions.
    pub files: Vec<String>,
    pub problems: Vec<Problem>,
    pub logs: Vec<Account>,
}

#[derive(Debug)]
pub struct ResolvedJob {
    pub id: JobId,
    pub job: Job,
    /// Each written command, followed by those that it forwards to. Jobs share equal resolutions.
    pub commands: Vec<Resolved>,
}

/// Something that could not be checked.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Problem {
    pub path: String,
    pub line: Option<usize>,
    pub message: String,
    /// The user named the file, and it cannot be read.
    pub fatal: bool,
}

pub fn build(project: &Project, target: &Target, extent: Extent) -> Graph {
    fold(project, target, extent, |part| part, Graph::join)
}

/// Reads the graph of each file, and joins the results in the order of the files.
pub fn fold<T: Default + Send>(
    project: &Project,
    target: &Target,
    extent: Extent,
    read: impl Fn(Graph) -> T + Sync,
    join: impl Fn(T, T) -> T + Send + Sync,
) -> T {
    fold_lazily(project, target, extent, |_, graph| read(graph()), join)
}

/// The same for a reader that may do without the graph. It gets the file's tree path.
pub fn fold_lazily<T: Default + Send>(
    project: &Project,
    target: &Target,
    extent: Extent,
    read: impl Fn(&str, &dyn Fn() -> Graph) -> T + Sync,
    join: impl Fn(T, T) -> T + Send + Sync,
) -> T {
    let team = Team::default();
    // A bug that one file meets should not cost the findings of all the others.
    let read_one = |start: &Start| {
        let graph = || Graph::of(project, start, extent);
        let attempt = catch_unwind(AssertUnwindSafe(|| read(start.path(), &graph)));
        progress::finish_one();
        attempt.unwrap_or_else(|payload| {
            if Interruption::has_caused(&*payload) {
                resume_unwind(payload);
            }
            read(start.path(), &|| Graph::after_panic(start))
        })
    };
    let starts = discovery::starts(project, target);
    progress::take_on(starts.len());
    let parts = starts.par_iter().with_max_len(64).map(|start| team.work(|| read_one(start)));
    parts.reduce(T::default, join)
}

impl Graph {
    fn of(project: &Project, start: &Start, extent: Extent) -> Self {
        let mut graph = Self::of_commands(project, start, extent);
        if matches!(extent, Extent::Written | Extent::Values | Extent::Compilers) {
            return graph;
        }
        graph.receipts = Receipts::of(&graph.jobs);
        // The commands of a log stand in excerpts of it.
        let is_logged =
            |job: &ResolvedJob| job.job.invocations().any(|it| it.context.medium == Medium::Log);
        if !graph.jobs.iter().any(is_logged) {
            graph.mentions = mentions::of_file(project, start.path(), &graph.receipts);
        }
        if graph.files.is_empty() && !graph.mentions.is_empty() {
            graph.files.push(start.path().to_owned());
        }
        graph
    }

    fn after_panic(start: &Start) -> Self {
        Question::Unrepeatable.about("");
        let problem = Problem {
            path: start.path().to_owned(),
            line: None,
            message: INTERNAL_ERROR.to_owned(),
            fatal: matches!(start, Start::Named(_) | Start::Typed(_)),
        };
        Self { problems: vec![problem], ..Self::default() }
    }

    fn of_commands(project: &Project, start: &Start, extent: Extent) -> Self {
        let mut graph = Self::default();
        let jobs = discovery::jobs(project, start, &mut graph);
        if jobs.is_empty() {
            return graph;
        }
        // A bound that a file meets apart from any job has cost some ways through its commands.
        let mut cuts = Vec::new();
        for job in &jobs {
            for step in &job.steps {
                let Step::Unchecked { span, limit } = step else { continue };
                let file = project.sources.get(span.file);
                graph.problems.push(Problem {
                    path: file.path.clone(),
                    line: Some(file.position(span.start as usize).line),
                    message: limit.describe(&project.sources),
                    fatal: false,
                });
                if job.steps.len() == 1 && matches!(**limit, Limit::Exceeded(..)) {
                    cuts.push(Limit::clone(limit));
                }
            }
        }
        let team = Team::default();
        let resolve = |worklist: &mut Worklist, (id, job)| {
            let commands = team.work(|| worklist.resolve(&job, &cuts));
            ResolvedJob { id, job, commands }
        };
        let named = identity::assign(start.path(), &jobs).into_par_iter().zip(jobs);
        graph.jobs = named.map_init(|| Worklist::new(project, extent), resolve).collect();
        graph
    }

    pub fn join(mut self, other: Self) -> Self {
        self.jobs.extend(other.jobs);
        self.mentions.extend(other.mentions);
        self.receipts.join(other.receipts);
        self.files.extend(other.files);
        self.problems.extend(other.problems);
        self.logs.extend(other.logs);
        self
    }
}

impl ResolvedJob {
    /// Whether a command stands for a section of an rc file or a preset, which no job need run. A
    /// driver that is checked with no caller does run its commands.
    pub fn is_stored(&self, command: &Resolved) -> bool {
        command.invocation.context.medium == Medium::Stored
            && path::extension(&self.id.file) != "py"
    }

    /// Each written command, with all that it forwards to.
    pub fn chains(&self) -> impl Iterator<Item = &[Resolved]> {
        self.commands.chunk_by(|_, next| next.driver.is_some())
    }
}
