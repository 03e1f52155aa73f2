//! The parts of a tree that declare options: each tool's projects, and drivers.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;

use crate::model::{OptionSpec, Resolved, Tool};
use crate::project::Project;
use crate::source::{Team, path};
use crate::tools;

pub struct Declarer {
    /// The tree path of the file that stands for it.
    pub file: String,
    pub tool: Tool,
    pub options: Vec<Arc<OptionSpec>>,
}

impl Declarer {
    pub fn of(project: &Project, file: &str) -> Option<Self> {
        let (tool, options) = tools::declared_options(project, file)?;
        Some(Self { file: file.to_owned(), tool, options })
    }

    /// Those that some of these files stand for.
    pub fn among(project: &Project, files: &[String]) -> Vec<Self> {
        let is_candidate = |file: &&String| {
            declaring_files(project).any(|it| it == path::file_name(file))
                || project.config.is_driver(file)
        };
        let team = Team::default();
        let learn = |file: &String| team.work(|| Self::of(project, file));
        files.par_iter().filter(is_candidate).filter_map(learn).collect()
    }

    /// Those of the whole project, in the order of their paths.
    pub fn all(project: &Project) -> Vec<Self> {
        let names: Vec<_> = declaring_files(project).collect();
        let files = BTreeSet::from_iter([project.files_like(&names), project.drivers()].concat());
        let own = files.into_iter().filter(|file| !project.config.excludes(file));
        Self::among(project, &Vec::from_iter(own.cloned()))
    }

    /// The options that the project declares, without the tool's own.
    pub fn declared(&self) -> impl Iterator<Item = &Arc<OptionSpec>> {
        self.options.iter().filter(|spec| spec.declared.is_some())
    }

    /// As [`crate::model::Resolution::project`] has it.
    pub fn place(&self) -> &str {
        if self.tool.is_driver() { &self.file } else { path::parent(&self.file) }
    }

    /// Whether a command is known to be for this project.
    pub fn owns(&self, command: &Resolved) -> bool {
        command.invocation.tool == self.tool
            && command.resolution.project.as_deref() == Some(self.place())
    }
}

fn declaring_files(project: &Project) -> impl Iterator<Item = &'static str> {
    project.tools.project_files().chain(project.tools.iter().filter_map(|tool| tool.options_file))
}
