//! Files that embed commands: docs, Dockerfiles, Makefiles, justfiles, Jenkinsfiles and the
//! settings of packages.

mod docker;
mod jenkins;
mod just;
mod make;
mod package;
mod pages;
mod pyproject;

use super::Reading;
use super::script::{self, Dialect, Way};
use crate::model::{Context, Job, Medium};
use crate::project::Project;
use crate::source::{SourceFile, Text, path};

pub(super) use docker::{Order, build_image};
pub(super) use make::{called_makefile, run_make};

type Reader = fn(&Project, &SourceFile) -> Vec<Job>;

pub fn jobs(project: &Project, path: &str) -> Reading {
    let read = reader(path)?;
    Some(project.sources.load(path).map(|file| read(project, &file)))
}

fn reader(path: &str) -> Option<Reader> {
    let name = path::file_name(path).to_ascii_lowercase();
    let extension = path::extension(&name);
    let stem = name.split(['.', '-', '_']).next().unwrap_or_default();
    let is_in_jenkins_folder = path::file_name(path::parent(path)) == ".jenkins";
    Some(match (stem, extension) {
        (_, "md" | "markdown" | "mdx" | "rst") => pages::jobs,
        (_, "sh" | "bash" | "py" | "ps1" | "bat" | "cmd" | "yml" | "yaml" | "log") => return None,
        (_, "dockerignore" | "am" | "in" | "cmake") => return None,
        ("dockerfile" | "containerfile", _) | (_, "dockerfile" | "containerfile") => docker::jobs,
        ("makefile" | "gnumakefile", _) | (_, "mk") => make::jobs,
        ("justfile", _) | (_, "just") => just::jobs,
        ("jenkinsfile", _) | (_, "jenkinsfile" | "jenkins") => jenkins::jobs,
        (_, "groovy") if path.to_ascii_lowercase().contains("jenkins") => jenkins::jobs,
        _ if name.starts_with(".jenkins") => jenkins::jobs,
        (_, "") if is_in_jenkins_folder && name.contains("jenkins") => jenkins::jobs,
        _ if name == ".justfile" => just::jobs,
        _ if name == "package.json" => package::jobs,
        _ if name == "pyproject.toml" => pyproject::jobs,
        _ => return None,
    })
}

/// The start of a file whose commands run in its own folder.
fn way_beside(file: &SourceFile) -> Way {
    let folder = path::from_tree(path::parent(&file.path));
    Way::new(Context::at_root(Medium::Script).in_directory(&folder))
}

/// Runs a script in a process of its own on each way.
fn run_process(project: &Project, dialect: Dialect, text: &Text, ways: Vec<Way>) -> Vec<Way> {
    let mut all = Vec::new();
    for parent in ways {
        let mut ways = script::run(project, dialect, text, vec![parent.clone()]);
        ways.iter_mut().for_each(|way| way.resume(&parent));
        all.extend(ways);
    }
    script::merge(all)
}

/// The dialect of the shell that a command line starts.
fn dialect_of(shell: &str) -> Dialect {
    Dialect::of_shell(shell).unwrap_or(Dialect::Shell)
}
