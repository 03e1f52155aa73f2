//! From a target to its jobs.

use super::{Graph, Problem, Target};
use crate::model::{Context, Job, Medium};
use crate::project::{Project, Table};
use crate::source::{ReadError, Text, path};
use crate::{hosts, tools};

/// The path under which a command given after `--` is reported.
const COMMAND_LINE: &str = "<command line>";

/// One independent piece of work.
pub enum Start<'a> {
    Named(&'a str),
    Walked(&'a str),
    Typed(Vec<Job>),
}

impl Start<'_> {
    pub fn path(&self) -> &str {
        match self {
            Self::Named(path) | Self::Walked(path) => path,
            Self::Typed(_) => COMMAND_LINE,
        }
    }
}

pub fn starts<'a>(project: &Project, target: &'a Target) -> Vec<Start<'a>> {
    match target {
        Target::Files { named, walked } => {
            let named = named.iter().map(|path| Start::Named(path));
            named.chain(walked.iter().map(|path| Start::Walked(path))).collect()
        }
        Target::Command { words, directory, os } => {
            let context = Context::in_folder(Medium::Typed, directory);
            vec![Start::Typed(typed_jobs(project, words, Context { os: Some(*os), ..context }))]
        }
    }
}

/// The jobs of one start. The file, or the reason that it cannot be read, goes into `graph`.
pub fn jobs(project: &Project, start: &Start, graph: &mut Graph) -> Vec<Job> {
    let (path, named) = match start {
        Start::Typed(jobs) => return jobs.clone(),
        Start::Named(path) => (*path, true),
        Start::Walked(path) => (*path, false),
    };
    let reading = (project.sources.files.obstacle(path).map(Err))
        .or_else(|| tools::jobs(project, path).map(|jobs| project.sources.load(path).map(|_| jobs)))
        .or_else(|| hosted_jobs(project, path))
        .or_else(|| {
            let is_text = named && hosts::is_project_text(project, path);
            is_text.then(|| project.sources.load(path).map(|_| Vec::new()))
        })
        .or_else(|| (named || hosts::is_log(path)).then(|| log_jobs(project, path, named, graph)))
        .or_else(|| hidden_kind(project, path).map(Err));
    let Some(reading) = reading else {
        return Vec::new();
    };
    match reading {
        Ok(jobs) => {
            graph.files.push(path.to_owned());
            return jobs;
        }
        // A walk meets dangling links, links out of the project and programs with no extension.
        Err(ReadError::Missing | ReadError::OutsideProject) if !named => {}
        Err(ReadError::Binary | ReadError::NotRegular)
            if !named && path::extension(path).is_empty() => {}
        Err(cause) => graph.problems.push(Problem {
            path: path.to_owned(),
            line: None,
            message: format!("cannot be read: {cause}"),
            fatal: named,
        }),
    }
    Vec::new()
}

fn hosted_jobs(project: &Project, path: &str) -> Option<Result<Vec<Job>, ReadError>> {
    static KEPT: Table<str, Option<Result<Vec<Job>, ReadError>>> = Table::new(hosts::jobs);
    if project.keeps_jobs {
        Option::clone(&KEPT.get_without_waiting(project, path))
    } else {
        hosts::jobs(project, path)
    }
}

fn log_jobs(
    project: &Project,
    path: &str,
    named: bool,
    graph: &mut Graph,
) -> Result<Vec<Job>, ReadError> {
    let (jobs, mut account) = hosts::read_log(project, path)?;
    // A log that a walk meets may be any program's, whose errors are no job's failure.
    if !named && !account.is_declared {
        account.errors.clear();
    }
    // A hook also names source files, whose strings and comments may quote any complaint.
    let is_output = ["log", "txt", "out", ""].contains(&path::extension(path))
        && project.tools.project_files().all(|name| name != path::file_name(path));
    graph.logs.extend((is_output || account.is_declared).then_some(account));
    Ok(jobs)
}

/// Why a file cannot be read whose kind only its text would tell.
fn hidden_kind(project: &Project, path: &str) -> Option<ReadError> {
    let cause = if path::has_extension(path, &["yml", "yaml"]) {
        project.sources.load(path).err()
    } else if path::extension(path).is_empty() && project.head(path).is_empty() {
        project.sources.files.stream(path).err()
    } else {
        None
    };
    // What is that large, and not named like a CI file or a script, is data.
    cause.filter(|cause| !matches!(cause, ReadError::TooLarge { .. }))
}

/// Writes the words out as one line, so that findings have a text to point at.
fn typed_jobs(project: &Project, words: &[String], context: Context) -> Vec<Job> {
    let mut line = String::new();
    let mut ranges = Vec::new();
    for word in words {
        let quote = if word.is_empty() || word.contains(char::is_whitespace) { "'" } else { "" };
        line.push_str(if line.is_empty() { "" } else { " " });
        line.push_str(quote);
        ranges.push(line.len()..line.len() + word.len());
        line.push_str(word);
        line.push_str(quote);
    }
    let file = project.sources.add_excerpt(COMMAND_LINE, 1, line);
    let words = ranges.into_iter().map(|range| Text::from_file(&file, range)).collect();
    hosts::typed_jobs(project, words, file.span(0..file.text.len()), context)
}
