//! The result of a check, ready for any format.

use serde::Serialize;

use super::{Location, Locator};
use crate::analysis::{Command, Problem, Report};
use crate::model::{Coverage, Finding, Tool};

#[derive(Default)]
pub struct Outcome {
    pub diagnostics: Vec<Diagnostic>,
    pub commands: Vec<ListedCommand>,
    pub files: usize,
    /// With paths from the working directory.
    pub problems: Vec<Problem>,
}

pub struct Diagnostic {
    pub finding: Finding,
    pub location: Location,
    pub related: Vec<(Location, String)>,
}

pub struct ListedCommand {
    pub location: Location,
    pub tool: Tool,
    pub text: String,
    pub project: Option<String>,
    pub jobs: Vec<String>,
    pub coverage: Coverage,
}

#[derive(Serialize)]
pub struct Summary {
    pub files: usize,
    pub commands: usize,
    pub partial: usize,
    pub skipped: usize,
}

impl Outcome {
    /// Adds the report on one project.
    pub fn add(&mut self, locator: Locator, report: Report) {
        self.files += report.files.len();
        let findings = report.findings.into_iter();
        self.diagnostics.extend(findings.map(|finding| Diagnostic::new(locator, finding)));
        let commands = report.commands.into_iter();
        self.commands.extend(commands.map(|command| ListedCommand::new(locator, command)));
        self.add_problems(locator, report.problems);
    }

    pub fn add_problems(&mut self, locator: Locator, problems: Vec<Problem>) {
        let located = |problem: Problem| Problem { path: locator.path(&problem.path), ..problem };
        self.problems.extend(problems.into_iter().map(located));
    }

    pub fn summary(&self) -> Summary {
        let coverages = || self.commands.iter().map(|command| &command.coverage);
        Summary {
            files: self.files,
            commands: self.commands.len(),
            partial: coverages().filter(|each| matches!(each, Coverage::Partial(_))).count(),
            skipped: coverages().filter(|each| matches!(each, Coverage::Skipped(_))).count(),
        }
    }
}

impl Diagnostic {
    fn new(locator: Locator, finding: Finding) -> Self {
        let related = finding.related.iter();
        Self {
            location: locator.locate(finding.primary.span),
            related: related
                .map(|label| (locator.locate(label.span), label.message.clone()))
                .collect(),
            finding,
        }
    }
}

impl ListedCommand {
    fn new(locator: Locator, command: Command) -> Self {
        Self {
            location: locator.locate(command.invocation.span),
            tool: command.invocation.tool,
            text: super::text::command_line(&command.invocation),
            project: command.project.map(|project| locator.path(&project)),
            jobs: command.jobs,
            coverage: command.coverage,
        }
    }

    /// How fully it was checked, and why not in full.
    pub fn coverage(&self) -> (&'static str, Option<&str>) {
        match &self.coverage {
            Coverage::Full => ("full", None),
            Coverage::Partial(reason) => ("partial", Some(reason)),
            Coverage::Skipped(reason) => ("skipped", Some(reason)),
        }
    }
}
