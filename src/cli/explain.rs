//! `flaglint explain`.

use super::arguments::{ExplainArguments, Format};
use super::{Failure, Status, output, place};
use crate::filter;
use crate::graph::{self, Extent, Graph, ResolvedJob};
use crate::model::quoted_list;
use crate::queries::explain;
use crate::report::{Locator, explanation};
use crate::rules::{self, Report};

pub fn explain(arguments: &ExplainArguments) -> Result<Status, Failure> {
    let (mut file, line) = arguments.place.as_deref().map(place::split_line).unzip();
    if file.is_none() && arguments.input.stdin_filename.is_none() {
        let of_job = |id: &str| place::split_job(id).map_or(id.into(), |(file, _)| file);
        file = arguments.job.as_deref().map(of_job).filter(|file| file.is_file());
    }
    let session = place::open(file.as_ref(), &arguments.input)?;
    let Graph { mut jobs, problems, .. } =
        graph::build(&session.project, &session.target, Extent::Compilers);
    let locator = session.locator();
    if output::report_problems(&locator.problems(problems)) == Status::Failure {
        return Ok(Status::Failure);
    }
    if let Some(wanted) = &arguments.job {
        keep_jobs(locator, &mut jobs, wanted)?;
    }
    let mut commands = explain::explanations(&jobs);
    if let Some(line) = line.flatten() {
        explain::keep_at(&mut commands, &|span| place::is_on_line(session, span, line));
        if commands.is_empty() {
            return Err(
                format!("no build command on line {line}; `flaglint list` shows them").into()
            );
        }
    }
    if let Some(first) = arguments.options.first() {
        commands.retain_mut(|command| command.narrow_to(&arguments.options));
        if commands.is_empty() {
            let help = "`flaglint uses` shows where it is set";
            return Err(format!("no command here has the option `{first}`; {help}").into());
        }
    }
    for command in &mut commands {
        let findings = rules::check_command(&session.project, command.chain);
        let mut report = Report { findings, ..Report::default() };
        filter::apply(&session.project, &session.scope, &mut report);
        command.findings = report.findings;
    }
    let defaults = arguments.defaults || !arguments.options.is_empty();
    output::print(|out| match arguments.format {
        Format::Pretty => explanation::write_pretty(out, locator, &commands, defaults),
        Format::Concise => explanation::write_concise(out, locator, &commands, defaults),
        Format::Json => explanation::write_json(out, locator, &commands),
    })?;
    Ok(Status::Clean)
}

/// Keeps the jobs that fit best: by their whole id, by their name, as its legs, or by any part.
fn keep_jobs(locator: Locator, jobs: &mut Vec<ResolvedJob>, wanted: &str) -> Result<(), String> {
    let distance = |job: &ResolvedJob| {
        let id = locator.job_id(&job.id);
        let is_named = *job.id.within == *wanted || job.job.name == wanted;
        let is_leg = [&*id, &*job.id.within]
            .iter()
            .any(|name| name.strip_prefix(wanted).is_some_and(|rest| rest.starts_with(' ')));
        [id == wanted, is_named, is_leg, id.contains(wanted)].iter().position(|fits| *fits)
    };
    let Some(nearest) = jobs.iter().filter_map(distance).min() else {
        let ids: Vec<_> = jobs.iter().map(|job| locator.job_id(&job.id)).collect();
        let known = (!ids.is_empty()).then(|| format!("; try {}", quoted_list(&ids, "or")));
        return Err(format!("no job is called `{wanted}`{}", known.unwrap_or_default()));
    };
    jobs.retain(|job| distance(job) == Some(nearest));
    Ok(())
}
