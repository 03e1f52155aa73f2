//! `flaglint compare`.

use std::iter::successors;
use std::path::Path;

use super::arguments::{CompareArguments, Input, QueryFormat};
use super::session::Session;
use super::{Failure, Status, output, place};
use crate::graph::{self, Extent, Graph, ResolvedJob};
use crate::model::{Medium, Resolved, quoted_list};
use crate::queries::compare;
use crate::queries::explain::{self, Explanation};
use crate::report::changes::{self, Sides};
use crate::report::text::one_line;

pub fn compare(arguments: &CompareArguments) -> Result<Status, Failure> {
    let (left, right) = (Operand::open(&arguments.left)?, Operand::open(&arguments.right)?);
    let sources = [&left, &right].map(|it| &it.session.project.sources);
    let comparison = compare::compare(sources, [left.commands()?, right.commands()?]);
    let sides = Sides([left.session.locator(), right.session.locator()]);
    output::print(|out| match arguments.format {
        QueryFormat::Pretty => changes::write_comparison(out, sides, &comparison),
        QueryFormat::Json => changes::write_comparison_json(out, sides, &comparison),
    })?;
    Ok(Status::Clean)
}

/// A file's jobs, and which of their commands the user means.
struct Operand<'a> {
    typed: &'a str,
    session: &'static Session,
    jobs: Vec<ResolvedJob>,
    /// What follows the `#` of a job's id.
    job: Option<&'a str>,
    line: Option<usize>,
}

impl<'a> Operand<'a> {
    fn open(typed: &'a str) -> Result<Self, Failure> {
        let (job, (file, line)) = match place::split_job(typed) {
            Some((file, job)) => (Some(job), (file, None)),
            None => (None, place::split_line(Path::new(typed))),
        };
        let session = place::open(Some(&file), &Input::default())?;
        let Graph { jobs, problems, .. } =
            graph::build(&session.project, &session.target, Extent::Values);
        if let Some(problem) = session.locator().problems(problems).iter().find(|it| it.fatal) {
            return Err(format!("{}: {}", problem.path, problem.message).into());
        }
        Ok(Self { typed, session, jobs, job, line })
    }

    fn commands(&self) -> Result<Vec<&Resolved>, String> {
        match self.job {
            Some(name) => Ok(self.job_named(name)?.commands.iter().collect()),
            None => self.commands_at_place(),
        }
    }

    /// A job that has only one leg may be named without it.
    fn job_named(&self, name: &str) -> Result<&ResolvedJob, String> {
        let locator = self.session.locator();
        let jobs = || self.jobs.iter().filter(|job| !job.commands.is_empty());
        let within = |job: &ResolvedJob| locator.mask(&job.id.within);
        let start = format!("{name} ");
        let legs: Vec<_> = jobs().filter(|job| within(job).starts_with(&start)).collect();
        let only = legs.first().copied().filter(|_| legs.len() == 1);
        jobs().find(|job| within(job) == name).or(only).ok_or_else(|| {
            let offered = if legs.is_empty() { jobs().collect() } else { legs };
            let ids = quoted_list(offered.iter().map(|job| locator.job_id(&job.id)), "and");
            let ids = if ids.is_empty() { "none" } else { &ids };
            format!("no job is named `{}`; the file has {ids}", self.typed)
        })
    }

    /// Where several jobs run them in different ways, the first job's.
    fn commands_at_place(&self) -> Result<Vec<&Resolved>, String> {
        let mut found = explain::explanations(&self.jobs);
        if let Some(line) = self.line {
            explain::keep_at(&mut found, &|span| place::is_on_line(self.session, span, line));
        }
        let first = found.first().and_then(|it| it.job_ids.first().copied()).ok_or_else(|| {
            format!("no build command at {}; `flaglint list` shows them", self.typed)
        })?;
        let is_taken = |it: &Explanation| {
            it.job_ids.contains(&first) || it.command.invocation.context.medium == Medium::Log
        };
        if !found.iter().all(is_taken) {
            let (typed, id) = (self.typed, self.session.locator().job_id(first));
            output::tell(&one_line(&format!("flaglint: of the jobs at {typed}, this is `{id}`")));
        }
        let taken = found.iter().filter(|it| is_taken(it));
        let chains = taken.flat_map(|it| successors(Some(it), |it| it.forwarded.as_deref()));
        Ok(chains.map(|it| it.command).collect())
    }
}
