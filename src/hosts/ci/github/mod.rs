//! GitHub workflows and composite actions.

mod dead_ends;
mod matrix;
mod steps;

use super::expression::{Matrix, Scope, output_variable, render};
use super::guesses::{Guesses, fork};
use super::inputs::Inputs;
use super::legs::{self, Jobs};
use super::machine::{self, TEMPORARY_FOLDER};
use super::relevance::{self, Interest};
use super::title::Title;
use super::{actions, load, process, values};
use crate::hosts::images::apply_image;
use crate::languages::ways::{self, Way};
use crate::model::{Artifact, Job, Limit, Os, Presence, Step};
use crate::project::Project;
use crate::source::{AbsolutePath, Author, Origin, Span, Text, TreePath, UNKNOWN, path};
use crate::syntax::yaml::{Node, Type};
use steps::Steps;

/// GitHub's own limit on workflows or actions that call each other.
const DEEPEST_CALL: usize = 10;

pub fn workflow_jobs(
    project: &Project,
    workflow: &Node,
    start: impl Fn() -> Way + Sync,
) -> Vec<Job> {
    let mut jobs = legs::on_all_cores(|jobs| {
        let mut reader = Reader { project, jobs, depth: 0 };
        let scope = Scope { inputs: declared_inputs(workflow), ..Scope::default() };
        reader.workflow(workflow, &scope, &start(), &Title::default());
        reader.jobs
    });
    if jobs.iter().any(|job| job.invocations().next().is_some()) {
        let faults = dead_ends::faults(project, workflow, &start()).into_iter();
        jobs.extend(faults.map(|fault| Job::new("", vec![Step::Fault(fault.into())])));
    }
    jobs
}

fn declared_inputs(workflow: &Node) -> Inputs {
    let mut inputs = Inputs::default();
    let with_inputs = ["workflow_call", "workflow_dispatch"];
    inputs.may_be_absent =
        workflow.entries_of("on").iter().any(|(event, _)| !with_inputs.contains(&event.as_str()));
    for event in with_inputs {
        for (name, declaration) in
            workflow.at(&["on", event, "inputs"]).map_or(&[][..], Node::entries)
        {
            inputs.declare(name, declaration);
            apply_type(&mut inputs, name, declaration);
        }
    }
    inputs
}

/// A composite action on its own, after steps that nobody knows.
pub fn action_jobs(project: &Project, action: &Node, mut way: Way) -> Vec<Job> {
    let file = project.sources.get(action.span().file);
    let action_folder = Some(AbsolutePath::of_tree(path::parent(&file.path)));
    let mut scope = Scope { action_folder, ..Scope::default() };
    for (name, declaration) in action.entries_of("inputs") {
        scope.inputs.declare(name, declaration);
    }
    set_runner_variables(project, &mut way, action.span());
    way.context.directory_is_guess = true;
    // An action that is published runs in the repositories of its users.
    if !file.path.contains(".github/") {
        way.context.directories.clear();
        way.forget("GITHUB_WORKSPACE");
    }
    let steps = action.get("runs").map_or(&[][..], |runs| runs.items_of("steps"));
    let ways = Steps::of_action(project, &scope, 0).run(steps, false, vec![process::opaque(way)]);
    ways::into_jobs(ways, "")
}

struct Reader<'a> {
    project: &'a Project,
    jobs: Jobs,
    depth: usize,
}

impl Reader<'_> {
    fn workflow(&mut self, workflow: &Node, scope: &Scope, way: &Way, caller: &Title) {
        let mut way = way.clone();
        for (id, job) in workflow.entries_of("jobs") {
            for (name, value) in self.outputs(workflow, job, scope, &way) {
                way.set(&output_variable("needs", id.as_str(), name), value);
            }
        }
        for (id, job) in workflow.entries_of("jobs") {
            if !self.may_build(workflow, job, scope) {
                continue;
            }
            let outcomes = fork(way.clone(), |guesses| {
                let condition = job.get("if").and_then(Node::text);
                condition.is_none_or(|condition| scope.condition(condition, guesses))
            });
            let mut running: Vec<_> = outcomes.into_iter().filter(|(_, runs)| *runs).collect();
            // A condition that can hold in several ways tells nothing about the run.
            let start =
                if running.len() > 1 { Some(way.clone()) } else { running.pop().map(|it| it.0) };
            if let Some(way) = start {
                self.job(workflow, job, scope, way, &caller.then(id.as_str()));
            }
        }
    }

    /// The flags and matrices that a job hands to later ones, if it always hands them the same.
    fn outputs<'n>(
        &self,
        workflow: &Node,
        job: &'n Node,
        scope: &Scope,
        way: &Way,
    ) -> Vec<(&'n str, Text)> {
        let is_wanted =
            |text: &str| ["-D", "--", "[\"", "[{", "{\""].iter().any(|sign| text.contains(sign));
        let outputs = job.entries_of("outputs");
        if outputs.is_empty() || job.get("strategy").is_some() || !job.any_text(&is_wanted) {
            return Vec::new();
        }
        let mut way = way.clone();
        way.renew_budget();
        let ways = run_steps(self.project, workflow, job, scope, true, way);
        let certain = |(name, output): &'n (Node, Node)| {
            let outcomes = ways.iter().filter(|way| way.is_running());
            let outcomes = outcomes.flat_map(|way| fork(way.clone(), |it| scope.text(output, it)));
            let mut values = outcomes.map(|(_, value)| value);
            let first = values.next().filter(|it| it.known().is_some_and(is_wanted))?;
            values.all(|other| other == first).then_some((name.as_str(), first))
        };
        outputs.iter().filter_map(certain).collect()
    }

    fn may_build(&self, workflow: &Node, job: &Node, scope: &Scope) -> bool {
        let variables = workflow.entries_of("env").iter().filter(|(name, value)| {
            value.as_str().contains("inputs.")
                || relevance::carries_build(self.project, name.as_str(), value.as_str())
        });
        let mut carriers = scope.carriers(self.project);
        carriers.extend(variables.map(|(name, _)| relevance::folded(name.as_str())));
        let interest = Interest { carriers: &carriers, ..Interest::default() };
        job.get("uses").is_some() || relevance::is_relevant(self.project, job, interest)
    }

    fn job(&mut self, workflow: &Node, job: &Node, scope: &Scope, way: Way, title: &Title) {
        let Some(matrix) =
            job.at(&["strategy", "matrix"]).or(job.get("strategy").filter(|it| !it.is_map()))
        else {
            return self.leg(workflow, job, scope, way, title);
        };
        for (way, matrix) in fork(way, |guesses| scope.value(matrix, guesses)) {
            let is_open = matrix::is_open(&matrix);
            let mut legs = self.jobs.limit(matrix::legs(&matrix), matrix.span());
            legs.resize_with(legs.len().max(1), matrix::Leg::default);
            for leg in legs {
                let title = leg.title(title);
                let matrix = Some(Matrix { leg: Node::map(leg.entries, matrix.span()), is_open });
                self.leg(workflow, job, &Scope { matrix, ..scope.clone() }, way.clone(), &title);
            }
        }
    }

    fn leg(&mut self, workflow: &Node, job: &Node, scope: &Scope, mut way: Way, title: &Title) {
        if !self.jobs.may_start(process::heading(job), &mut way) {
            return;
        }
        if let Some(uses) = job.get("uses") {
            return self.call(job, uses, scope, way, title);
        }
        let identity = (job.span(), scope.carriers(self.project));
        let run = |way| run_steps(self.project, workflow, job, scope, false, way);
        self.jobs.run_once(self.project.tools, identity, scope.settings(), title, way, run);
    }

    /// Runs the jobs of a reusable workflow of this repository.
    fn call(&mut self, job: &Node, uses: &Node, scope: &Scope, mut way: Way, title: &Title) {
        let called = local_path(self.project, uses.as_str(), &way);
        let Some(called) = called.and_then(|path| load(self.project, &path)) else { return };
        if self.depth == DEEPEST_CALL || way.process.callers.contains(&uses.span()) {
            return self
                .jobs
                .refuse(uses.span(), Limit::Exceeded("the job", DEEPEST_CALL, "nested workflows"));
        }
        way.process.callers.push(uses.span());
        let declared = called.at(&["on", "workflow_call", "inputs"]).map_or(&[][..], Node::entries);
        self.depth += 1;
        for (way, inputs) in fork(way, |guesses| pass_inputs(declared, job, scope, guesses)) {
            let scope = Scope { inputs, ..Scope::default() };
            self.workflow(&called, &scope, &way, title);
        }
        self.depth -= 1;
    }
}

fn run_steps(
    project: &Project,
    workflow: &Node,
    job: &Node,
    scope: &Scope,
    builds_later: bool,
    way: Way,
) -> Vec<Way> {
    let ways = fork(way, |guesses| set_up(project, workflow, job, scope, guesses));
    let ways = ways.into_iter().map(|(way, ())| way).collect();
    Steps::of_job(project, scope, workflow, job).run(job.items_of("steps"), builds_later, ways)
}

/// The tree path for `./path` and `$/path`, or for `owner/name/path@ref` where that is this repository.
fn local_path(project: &Project, uses: &str, way: &Way) -> Option<TreePath> {
    if let Some(relative) = uses.strip_prefix("$/") {
        return Some(actions::repository_root(way)?.join(relative));
    }
    let relative = match uses.strip_prefix("./") {
        Some(relative) => relative,
        None => return actions::own_path(project, uses).map(|own| TreePath::root().join(own)),
    };
    way.context.locate(&AbsolutePath::of_tree(relative)).in_tree()
}

/// The `with:` of a caller, over the defaults of what it calls.
fn pass_inputs(
    declared: &[(Node, Node)],
    caller: &Node,
    scope: &Scope,
    guesses: &mut Guesses,
) -> Inputs {
    let mut inputs = Inputs::default();
    for (name, declaration) in declared {
        let origin = Origin::user(name.span());
        let value = match (declaration.get("default"), declaration.str_of("type")) {
            (Some(default), _) => {
                guesses.plainly(|guesses| Scope::default().value(default, guesses))
            }
            (None, "boolean") => values::boolean(false, &origin),
            (None, "number") => values::computed(Type::Number, "0", &origin),
            (None, _) => values::computed(Type::String, "", &origin),
        };
        inputs.set(name.as_str(), value);
    }
    for (name, value) in caller.entries_of("with") {
        inputs.set(name.as_str(), scope.value(value, guesses));
    }
    declared.iter().for_each(|(name, declaration)| apply_type(&mut inputs, name, declaration));
    inputs
}

/// An input is a string unless it is declared otherwise, however YAML reads its value.
fn apply_type(inputs: &mut Inputs, name: &Node, declaration: &Node) {
    if !matches!(declaration.str_of("type"), "boolean" | "number") {
        inputs.convert(name.as_str(), |value| values::string(render(value), value.span()));
    }
}

/// Gives the way the job's machine and variables.
fn set_up(project: &Project, workflow: &Node, job: &Node, scope: &Scope, guesses: &mut Guesses) {
    if let Some(runner) = job.get("runs-on") {
        let runner = scope.value(runner, guesses);
        let labels = runner.get("labels").or(runner.get("group")).unwrap_or(&runner);
        // Nothing says that a guessed runner goes with the guesses that later steps make.
        let os = machine::os_of(labels.one_or_many().iter().map(Node::as_str));
        guesses.way.context.os = os.filter(|_| !guesses.has_guessed);
        let written = job.get("runs-on").filter(|it| !it.as_str().contains("${{"));
        if let Some(label) = written.filter(|it| is_hosted(it) && os == Some(Os::Linux)) {
            let processor = if label.as_str().contains("-arm") { "aarch64" } else { "x86_64" };
            guesses.way.context.processor = Some((processor, label.span()));
        }
        if is_hosted(labels) && job.at(&["container", "volumes"]).is_none() {
            guesses.way.provide(Artifact::BuildFolder, Presence::Absent, None);
        }
    }
    let container = job.get("container").map(|container| scope.value(container, guesses));
    if let Some(container) = &container {
        let image = values::text_of(container.get("image").unwrap_or(container));
        if !image.is_empty() {
            apply_image(&mut guesses.way, &image);
        }
    }
    set_runner_variables(project, &mut guesses.way, process::heading(job));
    for owner in [container.as_ref(), Some(workflow), Some(job)].into_iter().flatten() {
        for (name, value) in scope.variables(owner, guesses) {
            guesses.way.export(&name, value);
        }
    }
}

/// Whether the runner is one of GitHub's own, which starts each job with no files.
fn is_hosted(labels: &Node) -> bool {
    let [label] = labels.one_or_many() else { return false };
    label.as_str().split_once('-').is_some_and(|(system, version)| {
        matches!(system, "ubuntu" | "windows" | "macos")
            && (version == "latest" || version.starts_with(|it: char| it.is_ascii_digit()))
    })
}

fn set_runner_variables(project: &Project, way: &mut Way, span: Span) {
    let name = project.sources.files.repository_names().last();
    let repository = name.map(|name| format!("{UNKNOWN}/{name}"));
    let known = [
        ("GITHUB_REPOSITORY", repository.as_deref()),
        ("CI", Some("true")),
        ("GITHUB_ACTIONS", Some("true")),
        ("GITHUB_WORKSPACE", Some(AbsolutePath::project().as_str())),
        ("GITHUB_ENV", Some(steps::ENVIRONMENT_FILE)),
        ("GITHUB_OUTPUT", Some(steps::OUTPUT_FILE)),
        ("RUNNER_TEMP", Some(TEMPORARY_FOLDER)),
        ("RUNNER_OS", way.context.os.map(|os| os.name())),
    ];
    for (name, value) in known {
        if let Some(value) = value {
            way.export(name, Text::new(value, Origin::new(span, Author::Fixed)));
        }
    }
}
