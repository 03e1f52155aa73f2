//! Where commands are written. Each host turns its files into jobs.

mod ci;
mod documents;
mod log;
mod script;
mod windows;

use crate::model::Job;
use crate::project::Project;
use crate::source::ReadError;

pub use log::jobs as log_jobs;
pub use script::typed_jobs;

/// `None` if the file is of no kind that the host reads, which it tells without loading it.
type Reading = Option<Result<Vec<Job>, ReadError>>;

/// The ways through the file at a tree path.
pub fn jobs(project: &Project, path: &str) -> Reading {
    ci::jobs(project, path)
        .or_else(|| documents::jobs(project, path))
        .or_else(|| windows::jobs(project, path))
        .or_else(|| script::jobs(project, path))
        .or_else(|| path.ends_with(".log").then(|| log::jobs(project, path)))
}
