//! `flaglint uses` and `flaglint coverage`.

use super::arguments::{CoverageArguments, CoverageFormat, Input, QueryFormat, UsesArguments};
use super::{Failure, Status, output, session};
use crate::model::did_you_mean;
use crate::{queries, report};

pub fn uses(arguments: &UsesArguments) -> Result<Status, Failure> {
    let session = session::open_one(None, &Input::default())?;
    let (locator, name) = (session.locator(), &arguments.name);
    let mut uses = queries::uses::uses(&session.project, name);
    output::report_problems(&locator.problems(std::mem::take(&mut uses.problems)));
    if uses.is_empty() {
        let help = match &uses.meant {
            Some(meant) => did_you_mean(meant),
            None => "`flaglint options` lists the options".to_owned(),
        };
        return Err(format!("nothing declares, reads or sets `{name}`; {help}").into());
    }
    output::print(|out| match arguments.format {
        QueryFormat::Pretty => report::uses::write_pretty(out, locator, &uses),
        QueryFormat::Json => report::uses::write_json(out, locator, &uses),
    })?;
    Ok(Status::Clean)
}

pub fn coverage(arguments: &CoverageArguments) -> Result<Status, Failure> {
    let session = session::open_one(arguments.path.as_ref(), &Input::default())?;
    let (project, locator) = (&session.project, session.locator());
    let [named, walked] = session.readable_files()?;
    let mut coverage = queries::coverage::coverage(project, &[named, walked].concat());
    output::report_problems(&locator.problems(std::mem::take(&mut coverage.problems)));
    output::print(|out| match arguments.format {
        CoverageFormat::Pretty => report::coverage::write_pretty(out, locator, &coverage),
        CoverageFormat::Json => report::coverage::write_json(out, locator, &coverage),
        CoverageFormat::Html => report::coverage::write_html(out, locator, &coverage),
    })?;
    Ok(Status::Clean)
}
