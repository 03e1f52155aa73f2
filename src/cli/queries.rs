//! `flaglint uses` and `flaglint coverage`.

use super::arguments::{CoverageArguments, CoverageFormat, Input, UsesArguments, UsesFormat};
use super::session::{self, Session};
use super::{Failure, Status, output};
use crate::graph::Target;
use crate::model::did_you_mean;
use crate::{queries, report};

pub fn uses(arguments: &UsesArguments) -> Result<Status, Failure> {
    let [session] = session::open(&[], &Input::default())? else {
        return Err("uses reads one project".to_owned().into());
    };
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
        UsesFormat::Pretty => report::uses::write_pretty(out, locator, &uses),
        UsesFormat::Json => report::uses::write_json(out, locator, &uses),
    })?;
    Ok(Status::Clean)
}

pub fn coverage(arguments: &CoverageArguments) -> Result<Status, Failure> {
    let sessions = session::open(arguments.path.as_slice(), &Input::default())?;
    let [session @ Session { target: Target::Files { named, walked }, project, .. }] = &*sessions
    else {
        return Err("coverage takes one file or folder".to_owned().into());
    };
    let locator = session.locator();
    for file in named {
        let failure = |cause| format!("{}: cannot be read: {cause}", locator.path(file));
        project.sources.load(file).map_err(failure)?;
    }
    let mut coverage = queries::coverage::coverage(project, &[&named[..], walked].concat());
    output::report_problems(&locator.problems(std::mem::take(&mut coverage.problems)));
    output::print(|out| match arguments.format {
        CoverageFormat::Pretty => report::coverage::write_pretty(out, locator, &coverage),
        CoverageFormat::Json => report::coverage::write_json(out, locator, &coverage),
        CoverageFormat::Html => report::coverage::write_html(out, locator, &coverage),
    })?;
    Ok(Status::Clean)
}
