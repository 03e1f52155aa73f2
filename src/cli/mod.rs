//! The command line.

mod arguments;
mod changes;
mod check;
mod compare;
mod explain;
mod fix;
mod manual;
mod options;
mod output;
mod place;
mod progress;
mod queries;
mod session;
mod threads;

use std::process::ExitCode;
use std::thread;

use clap::Parser;

use crate::lsp;
use crate::report::text::one_line;
use crate::source::mask_by_look;
use arguments::{Arguments, Subcommand};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Clean = 0,
    Findings = 1,
    /// Wrong use, a bad configuration, or a named file that cannot be read.
    Failure = 2,
}

/// What ends a run early, in words that are safe to print.
struct Failure(String);

impl From<String> for Failure {
    fn from(message: String) -> Self {
        let lines: Vec<_> = message.lines().map(|line| one_line(&mask_by_look(line))).collect();
        Self(format!("flaglint: {}", lines.join("\n")))
    }
}

/// Runs flaglint on the arguments of this process.
pub fn run() -> ExitCode {
    let subcommand = Arguments::parse().subcommand;
    let worker =
        thread::Builder::new().stack_size(threads::STACK_SIZE).spawn(|| dispatch(subcommand));
    let result = match worker {
        // A panic has printed its own message.
        Ok(worker) => worker.join().unwrap_or(Ok(Status::Failure)),
        Err(error) => Err(format!("cannot start a thread: {error}").into()),
    };
    progress::stop();
    let status = result.unwrap_or_else(|Failure(message)| {
        output::tell(&message);
        Status::Failure
    });
    ExitCode::from(status as u8)
}

fn dispatch(subcommand: Subcommand) -> Result<Status, Failure> {
    match subcommand {
        Subcommand::Check(arguments) => check::check(&arguments),
        Subcommand::Explain(arguments) => explain::explain(&arguments),
        Subcommand::Diff(arguments) => changes::diff(&arguments),
        Subcommand::Compare(arguments) => compare::compare(&arguments),
        Subcommand::List(arguments) => check::list(&arguments),
        Subcommand::Options(arguments) => options::options(&arguments),
        Subcommand::Uses(arguments) => queries::uses(&arguments),
        Subcommand::Coverage(arguments) => queries::coverage(&arguments),
        Subcommand::Rule { name } => manual::rule(name),
        Subcommand::Server { stdio: _ } => {
            threads::start();
            // The protocol asks for 1 where no shutdown request came before the end.
            Ok(if lsp::serve()? { Status::Clean } else { Status::Findings })
        }
        Subcommand::Completions { shell } => manual::completions(shell),
    }
}
