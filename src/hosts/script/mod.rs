//! Shell scripts, and what all script dialects share.
//!
//! A script is run on a set of [`Way`]s. A condition that cannot be decided splits a way, and
//! [`merge`] keeps as few as cover every branch.

mod artifacts;
mod assumptions;
mod commands;
mod folders;
mod images;
mod merge;
mod variables;
mod way;

use super::{Reading, windows};
use crate::model::{Context, Job, Word};
use crate::project::Project;
use crate::source::{Span, Text};

pub use artifacts::need;
pub use assumptions::{Claim, Split};
pub use commands::{mentions_build, run_command};
pub use images::apply_image;
pub use merge::{into_jobs, merge};
pub use way::{Flow, Way};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Shell,
    PowerShell,
    Batch,
}

pub fn jobs(_project: &Project, _path: &str) -> Reading {
    None
}

/// The ways through a command that was given after `--`.
pub fn typed_jobs(project: &Project, words: Vec<Word>, span: Span, context: Context) -> Vec<Job> {
    into_jobs(run_command(project, words, span, Way::new(context)), "")
}

/// Continues each running way through a script, in the way's own process. Branches add ways.
pub fn run(project: &Project, dialect: Dialect, script: &Text, ways: Vec<Way>) -> Vec<Way> {
    let (running, mut ended): (Vec<_>, Vec<_>) = ways.into_iter().partition(Way::is_running);
    ended.extend(match dialect {
        Dialect::Shell => running,
        Dialect::PowerShell => windows::run_powershell(project, script, running),
        Dialect::Batch => windows::run_batch(project, script, running),
    });
    ended
}
