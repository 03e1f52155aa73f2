//! What flaglint prints about itself: `rule` and `completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use super::arguments::Arguments;
use super::{Failure, Status, output};
use crate::model::Rule;
use crate::report::text::rule_summary;
use crate::rules;

pub fn rule(rule: Option<Rule>) -> Result<Status, Failure> {
    output::print(|out| match rule {
        Some(rule) => write!(out, "# {}\n\n{}", rule.name(), rules::documentation(rule)),
        None => (Rule::ALL.into_iter())
            .try_for_each(|rule| writeln!(out, "{:21}{}", rule.name(), rule_summary(rule))),
    })?;
    Ok(Status::Clean)
}

pub fn completions(shell: Shell) -> Result<Status, Failure> {
    output::print(|out| {
        clap_complete::generate(shell, &mut Arguments::command(), "flaglint", out);
        Ok(())
    })?;
    Ok(Status::Clean)
}
