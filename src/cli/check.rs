//! `flaglint check` and `flaglint list`.

use super::arguments::{CheckArguments, CheckFormat, Format, ListArguments};
use super::{Status, output, session};
use crate::analysis;
use crate::model::Severity;
use crate::report::{Outcome, concise, json};

pub fn check(arguments: &CheckArguments) -> Result<Status, String> {
    let mut outcome = Outcome::default();
    for session in session::open(&arguments.paths, &arguments.input)? {
        outcome.add(session.locator(), analysis::check(&session.project, &session.target));
    }
    output::print(|out| match arguments.format {
        CheckFormat::Pretty | CheckFormat::Concise => concise::write_check(out, &outcome),
        CheckFormat::Json => json::write_check(out, &outcome),
    })?;
    let fails = outcome.diagnostics.iter().any(|each| each.finding.severity >= Severity::Warning);
    let status = if fails { Status::Findings } else { Status::Clean };
    Ok(status.max(output::report_problems(&outcome.problems)))
}

pub fn list(arguments: &ListArguments) -> Result<Status, String> {
    let mut outcome = Outcome::default();
    for session in session::open(&arguments.paths, &arguments.input)? {
        outcome.add(session.locator(), analysis::check(&session.project, &session.target));
    }
    output::print(|out| match arguments.format {
        Format::Pretty | Format::Concise => concise::write_list(out, &outcome),
        Format::Json => json::write_list(out, &outcome),
    })?;
    Ok(output::report_problems(&outcome.problems))
}
