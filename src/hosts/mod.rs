//! Where commands are written. Each host turns its files into jobs.

mod artifacts;
mod ci;
mod containers;
mod docs;
mod images;
mod logs;
mod mentions;
mod programs;
mod scripts;
mod tasks;

use crate::languages::ways;
use crate::model::{Job, Limit};
use crate::project::Project;
use crate::source::{ReadError, SourceFile, path};

pub use ci::{has_own_trigger, name_runner_folders};
pub use logs::{is_log, read as read_log};
pub use mentions::{is_manual, is_project_text, pages as mention_pages};
pub use programs::is_own_name;
pub use scripts::{handover_jobs, typed_jobs};

/// `None` if the file is of no kind that the host reads, which it tells without loading it.
type Reading = Option<Result<Vec<Job>, ReadError>>;

/// The ways through the file at a tree path.
pub fn jobs(project: &Project, path: &str) -> Reading {
    let by_lines = || {
        let reading = embedded_jobs(project, path).or_else(|| scripts::jobs(project, path))?;
        Some(reading.map(|jobs| without_line_feeds(project, path).map_or(jobs, |job| vec![job])))
    };
    ci::jobs(project, path).or_else(by_lines)
}

/// Whether a file holds jobs for a CI service. An action holds only steps.
pub fn is_ci_file(project: &Project, path: &str) -> bool {
    ci::holds_jobs(project, path) || is_for_jenkins(path) && reader(project, path).is_some()
}

/// Says that a file was not checked, if it names a build and its lines end as on the old Mac OS.
fn without_line_feeds(project: &Project, path: &str) -> Option<Job> {
    let file = project.sources.loaded(path)?;
    let text = file.text.trim_end();
    let end = text.find('\r').filter(|_| !text.contains('\n'))?;
    ways::mentions_build(project, &text.replace('\r', "\n"))
        .then(|| ways::unchecked_job(file.span(end..end), Limit::CarriageReturns))
}

type Reader = fn(&Project, &SourceFile) -> Vec<Job>;

fn embedded_jobs(project: &Project, path: &str) -> Reading {
    let read = reader(project, path)?;
    Some(project.sources.load(path).map(|file| read(project, &file)))
}

fn reader(project: &Project, path: &str) -> Option<Reader> {
    let name = path::file_name(path).to_ascii_lowercase();
    let extension = path::extension(&name);
    let stem = name.split(['.', '-', '_']).next().unwrap_or_default();
    let dockerfile: Reader = |project, file| containers::jobs(project, file, &programs::PROGRAMS);
    Some(match (stem, extension) {
        (_, "md" | "markdown" | "mdx" | "rst") => docs::jobs,
        (_, "sh" | "bash" | "py" | "ps1" | "bat" | "cmd" | "yml" | "yaml" | "log") => return None,
        (_, "dockerignore" | "am" | "in" | "erb" | "m4") => return None,
        (_, "j2" | "jinja" | "jinja2" | "template" | "tmpl" | "tpl") => return None,
        _ if project.tools.interpret(extension) => return None,
        ("dockerfile" | "containerfile", _) | (_, "dockerfile" | "containerfile") => dockerfile,
        ("makefile" | "gnumakefile", _) | (_, "mk") => tasks::makefile::jobs,
        ("justfile", _) | (_, "just") => tasks::just::jobs,
        _ if is_for_jenkins(path) => ci::jenkins::jobs,
        _ if name == ".justfile" => tasks::just::jobs,
        (_, "") if starts_like_dockerfile(&project.head(path)) => dockerfile,
        _ if name == "package.json" => tasks::package::jobs,
        _ if name == "pyproject.toml" => tasks::pyproject::jobs,
        _ => return None,
    })
}

fn is_for_jenkins(path: &str) -> bool {
    let name = path::file_name(path).to_ascii_lowercase();
    let is_in_jenkins_folder = path::file_name(path::parent(path)) == ".jenkins";
    name.starts_with(".jenkins")
        || name.split(['.', '-', '_']).next() == Some("jenkinsfile")
        || match path::extension(&name) {
            "jenkinsfile" | "jenkins" => true,
            "groovy" => path.to_ascii_lowercase().contains("jenkins"),
            "" => is_in_jenkins_folder && name.contains("jenkins"),
            _ => false,
        }
}

fn starts_like_dockerfile(head: &str) -> bool {
    let mut lines = head.lines().map(str::trim);
    lines
        .find(|it| !it.is_empty() && !it.starts_with('#'))
        .is_some_and(|it| it.starts_with("FROM "))
}
