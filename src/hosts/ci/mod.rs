//! CI configuration in YAML.

mod actions;
mod azure;
mod expression;
mod github;
mod guesses;
mod inputs;
pub mod jenkins;
mod kind;
mod legs;
mod machine;
mod process;
mod relevance;
mod repeats;
mod sequence;
mod services;
mod slips;
mod title;
mod values;

use std::sync::Arc;

use super::Reading;
use crate::hosts::programs::PROGRAMS;
use crate::languages::ways::Way;
use crate::model::{Context, Fault, Job, Limit, Medium, Step, Syntax};
use crate::project::{Project, Table};
use crate::source::{FileId, SourceFile, TreePath, path};
use crate::syntax::yaml::{self, Node};
use kind::Kind;

pub fn jobs(project: &Project, path: &str) -> Reading {
    if !path::has_extension(path, &["yml", "yaml"]) {
        return None;
    }
    let by_path = Kind::of_path(project.tools, path);
    let file = match project.sources.load(path) {
        Ok(file) => file,
        Err(error) => return by_path.map(|_| Err(error)),
    };
    let (kind, repository) = by_path.or_else(|| Some((Kind::of_text(&file.text)?, "")))?;
    match &*parse(project, &file) {
        Ok(documents) => {
            let read = |root| read(project, kind, root, repository);
            Some(Ok(documents.iter().flat_map(read).collect()))
        }
        // It may well be the input of a template engine.
        Err(yaml::Error::Syntax { .. })
            if !Kind::is_certain(project.tools, path)
                || path.contains("{{")
                || ["{% ", "{%- ", "{{- ", "[% "].iter().any(|mark| file.text.contains(mark)) =>
        {
            None
        }
        Err(error) => Some(Ok(vec![Job::new("", vec![refusal(error)])])),
    }
}

pub fn holds_jobs(project: &Project, path: &str) -> bool {
    path::has_extension(path, &["yml", "yaml"])
        && kind_of(project, path).is_some_and(|kind| !matches!(kind, Kind::Action))
}

/// Whether a workflow runs on some event, and not only when another calls it.
pub fn has_own_trigger(project: &Project, path: &str) -> bool {
    let is_triggered = |workflow: Node| {
        let Some(on) = workflow.get("on") else { return false };
        let names = on.one_or_many().iter().chain(on.entries().iter().map(|(event, _)| event));
        names.filter_map(Node::text).any(|event| event.as_str() != "workflow_call")
    };
    matches!(kind_of(project, path), Some(Kind::Workflow))
        && load(project, path).is_some_and(is_triggered)
}

fn kind_of(project: &Project, path: &str) -> Option<Kind> {
    let by_path = Kind::of_path(project.tools, path).map(|(kind, _)| kind);
    by_path.or_else(|| Kind::of_text(&project.sources.load(path).ok()?.text))
}

/// Puts the variables that users write in place of the imagined folders of a runner.
pub fn name_runner_folders(mut text: String) -> String {
    for (name, folder) in azure::PREDEFINED_FOLDERS {
        let is_whole = |at: &usize| !text[at + folder.len()..].starts_with(char::is_alphanumeric);
        let places: Vec<_> = text.rmatch_indices(folder).map(|it| it.0).filter(is_whole).collect();
        for at in places {
            text.replace_range(at..at + folder.len(), &format!("$({name})"));
        }
    }
    text.replace(machine::TEMPORARY_FOLDER, "$RUNNER_TEMP")
}

fn read(project: &Project, kind: Kind, root: &Node, repository: &str) -> Vec<Job> {
    let start = || start_in(repository);
    match kind {
        Kind::Workflow => github::workflow_jobs(project, root, start),
        Kind::Action => github::action_jobs(project, root, start()),
        Kind::Azure => azure::jobs(project, root, start),
        Kind::OfTool(tool, ci) => services::task_jobs(project, tool, ci, root, start()),
        Kind::Other(service) => services::jobs(project, service, root, start()),
    }
}

/// A job starts in a checkout of the repository at that tree path, which a vendored project has
/// below the root.
fn start_in(repository: &str) -> Way {
    let mut context = Context::at_root(Medium::Script);
    for mount in Arc::make_mut(&mut context.mounts) {
        mount.tree_path = Some(TreePath::new(repository));
    }
    Way::new(&PROGRAMS, context)
}

/// The file's documents that have keys.
fn parse(project: &Project, file: &SourceFile) -> Arc<Result<Vec<Node>, yaml::Error>> {
    static DOCUMENTS: Table<FileId, Result<Vec<Node>, yaml::Error>> = Table::new(|project, id| {
        Ok(yaml::parse(&project.sources.get(*id))?.into_iter().filter(Node::is_map).collect())
    });
    DOCUMENTS.get(project, &file.id)
}

/// The last document, since a header may come first, of a file that another refers to. Its own
/// faults are reported when it is read for itself.
fn load(project: &Project, tree_path: &str) -> Option<Node> {
    let file = project.sources.load(tree_path).ok()?;
    parse(project, &file).as_ref().as_ref().ok()?.last().cloned()
}

fn refusal(error: &yaml::Error) -> Step {
    match error {
        yaml::Error::Syntax { span, message } => {
            let fault =
                Fault::new(Syntax::Unparsed, *span, format!("this is not valid YAML: {message}"));
            let remedy =
                "mend the indentation or quoting here; until then no job of this file runs";
            Step::Fault(Arc::new(fault.remedy(remedy)))
        }
        yaml::Error::Limit { span, message } => {
            Step::unchecked(*span, Limit::Stopped(message.clone()))
        }
    }
}
