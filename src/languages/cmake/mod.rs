//! Reads a project's CMake code: what it does with one cache, and which names it knows at all.
//!
//! Results hold spans of the project's code but no origins of flags, so equal questions share one
//! answer. Paths are absolute (see `source::path`) unless they are called tree paths.

mod alternatives;
mod code;
mod commands;
mod compilation;
mod evaluation;
mod learnt;
mod machine;
#[cfg(test)]
mod memo_tests;
mod name;
mod outcome;
mod script;
mod slice;
mod survey;
mod text;
mod trace;

use std::sync::Arc;

pub use commands::RUNTIME;
pub use compilation::{COMPILED, Compilation, FlagUse, Line, Part, PartKind, compile};
pub use evaluation::evaluate;
pub use learnt::{
    Declaration, Dependency, Inventory, Minimum, NamePattern, Opening, Package, Reach, Uses,
};
pub use outcome::{
    CacheWrite, Cause, Entry, Guard, GuardKind, IdleKind, IdleSetting, Outcome, Override,
    OverrideKind, Problem, ProblemKind, Request, ScriptOutcome, SubBuild, SubBuildWord, Target,
    TargetKind,
};
pub use text::{is_false, is_true};
pub use trace::Assumptions;

use crate::project::{Project, Table};
use crate::source::{AbsolutePath, path};

/// The code that an inventory covers, by tree paths. What is derived from one has this as its key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Subject {
    pub source: String,
    /// The file to start from.
    pub top: String,
    /// `CMAKE_PROJECT_INCLUDE` files and their like.
    pub extra: Vec<String>,
    pub toolchain: Option<String>,
}

impl Subject {
    /// The project whose top `CMakeLists.txt` lies in a tree folder.
    pub fn project(source: &str) -> Self {
        let top = path::join(source, "CMakeLists.txt");
        Self { source: source.to_owned(), top, ..Self::default() }
    }

    /// The `-P` script at a tree path, run in `directory`.
    pub fn script(script: &str, directory: &AbsolutePath) -> Self {
        let folder = path::to_tree(directory).unwrap_or_else(|| path::parent(script));
        Self { source: folder.to_owned(), top: script.to_owned(), ..Self::default() }
    }

    /// Follows all branches.
    pub fn inventory(&self, project: &Project) -> Arc<Inventory> {
        static INVENTORIES: Table<Subject, Inventory> = Table::new(|project, subject| {
            let Subject { source, top, extra, toolchain } = subject;
            let inventory = match toolchain {
                None => survey::take(project, source, top, extra),
                // Many toolchains share one project's survey.
                Some(toolchain) => {
                    let own = Subject { toolchain: None, ..subject.clone() }.inventory(project);
                    Inventory::clone(&own).extended(survey::take(project, source, toolchain, &[]))
                }
            };
            Inventory { subject: subject.clone(), ..inventory }
        });
        INVENTORIES.get(project, self)
    }
}

/// Runs the `-C` or `-P` script at a tree path against the cache so far.
pub fn run_script(project: &Project, script: &str, request: &Request) -> Arc<ScriptOutcome> {
    static RUNS: Table<(String, Request), ScriptOutcome> =
        Table::new(|project, (script, request)| script::run(project, script, request));
    RUNS.get(project, &(script.to_owned(), request.clone()))
}
