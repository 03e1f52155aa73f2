//! What the script languages share.
//!
//! A script is run on a set of [`Way`]s. A condition that cannot be decided splits a way, and
//! [`merge`] keeps as few as cover every branch.

pub mod arms;
pub mod assumptions;
pub mod budget;
pub mod bystanders;
pub mod conjecture;
pub mod definitions;
pub mod folders;
pub mod history;
pub mod homes;
pub mod merge;
pub mod process;
pub mod reach;
pub mod signs;
pub mod store;
pub mod variables;
pub mod way;

use crate::project::Project;
use crate::source::path;

pub use arms::{Arm, with_setting};
pub use assumptions::{Claim, Split, subject_at};
pub use folders::{RUNNER_COMMANDS, is_project_folder};
pub use history::{enter_call, too_deep, unchecked_job};
pub use merge::{into_jobs, merge, sparingly};
pub use reach::{may_call_build, reaches_build, sets_job_variables};
pub use signs::{
    is_build_program, is_build_sign, is_driver_module, mentions_build, names_build_program,
};
pub use way::{Flow, Programs, Way, run_command};

pub const SHELLS: [&str; 6] = ["bash", "sh", "dash", "zsh", "ksh", "ash"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Shell,
    PowerShell,
    Batch,
}

impl Dialect {
    /// The dialect of the shell that a command line starts, if it is one.
    pub fn of_shell(command: &str) -> Option<Self> {
        // The wrapper that starts MSYS2 is a batch file.
        let dialects = [
            ("pwsh", Self::PowerShell),
            ("powershell", Self::PowerShell),
            ("msys2", Self::Shell),
            ("cmd", Self::Batch),
            ("sh", Self::Shell),
        ];
        let command = command.to_ascii_lowercase();
        dialects.into_iter().find(|(name, _)| command.contains(name)).map(|(_, dialect)| dialect)
    }

    pub fn of_extension(path: &str) -> Option<Self> {
        match path::extension(path).to_ascii_lowercase().as_str() {
            "sh" | "bash" => Some(Self::Shell),
            "ps1" => Some(Self::PowerShell),
            "bat" | "cmd" => Some(Self::Batch),
            _ => None,
        }
    }

    /// The dialect of the script at a tree path, by its extension or its `#!` line.
    pub fn of_file(project: &Project, path: &str) -> Option<Self> {
        let is_shell = path::extension(path).is_empty() && starts_like_shell(&project.head(path));
        Self::of_extension(path).or(is_shell.then_some(Self::Shell))
    }
}

fn starts_like_shell(head: &str) -> bool {
    let line = head
        .strip_prefix("#!")
        .and_then(|line| line.split(['\r', '\n']).next())
        .unwrap_or_default();
    line.split_whitespace().take(3).any(|word| SHELLS.contains(&path::file_name(word)))
}

/// The dialect of the shell that a command line starts.
pub fn dialect_of(shell: &str) -> Dialect {
    Dialect::of_shell(shell).unwrap_or(Dialect::Shell)
}
