//! Azure Pipelines: stages, jobs and the templates that hold them.

mod expression;
mod steps;
mod template;
mod variables;

use super::guesses::{Guesses, fork};
use super::legs::Jobs;
use super::relevance::{self, Interest};
use super::title::{self, TELLING_ENTRIES, Title};
use super::{machine, process, sequence, values};
use crate::hosts::images::apply_image;
use crate::languages::ways::Way;
use crate::model::Job;
use crate::project::Project;
use crate::source::{Passage, path};
use crate::syntax::yaml::Node;
use template::{Placed, Scope};

pub use variables::PREDEFINED_FOLDERS;

pub use template::locate as locate_template;

pub fn jobs(project: &Project, root: &Node, start: impl Fn() -> Way + Sync) -> Vec<Job> {
    let file = project.sources.get(root.span().file);
    let is_pipeline = path::file_name(&file.path).contains("azure-pipelines")
        || ["trigger", "pr", "pool"].iter().any(|key| root.get(key).is_some());
    let containers = root.at(&["resources", "containers"]).map_or(&[][..], Node::items);
    super::legs::on_all_cores(|jobs| {
        let mut way = start();
        if !is_pipeline && root.get("steps").is_some() {
            way = process::opaque(way);
        }
        variables::predefine(&mut way, root.span());
        let mut reader = Reader { project, containers, jobs };
        reader.block(root, &Scope::without_caller(root), &Inherited::default(), way);
        reader.jobs
    })
}

struct Reader<'a> {
    project: &'a Project,
    /// Those that the pipeline declares for its jobs to name.
    containers: &'a [Node],
    jobs: Jobs,
}

/// The settings of a block, which also hold for those within it.
#[derive(Clone, Default)]
struct Inherited {
    title: Title,
    pool: Option<Node>,
    container: Option<Node>,
    strategy: Option<Node>,
}

impl Reader<'_> {
    /// A pipeline, a stage, a job or the top of a template.
    fn block(&mut self, block: &Node, scope: &Scope, outer: &Inherited, mut way: Way) {
        let carriers = self.carriers(scope, &way);
        let interest = Interest { carriers: &carriers, ..Interest::default() };
        if !relevance::is_relevant(self.project, block, interest)
            || !self.jobs.may_start(process::heading(block), &mut way)
        {
            return;
        }
        let project = self.project;
        for (way, entered) in fork(way, |guesses| enter(project, block, scope, outer, guesses)) {
            if !way.is_running() {
                self.jobs.add(vec![way], &outer.title);
                continue;
            }
            let Some((entries, inherited)) = entered else { continue };
            for (key, Placed { node, scope }) in &entries {
                match key.as_str() {
                    "extends" | "template" => {
                        let call = if key.as_str() == "extends" { node } else { block };
                        self.call(call, scope, &inherited, way.clone());
                    }
                    "stages" | "jobs" | "phases" => self.blocks(node, scope, &inherited, &way),
                    "steps" => self.legs(node, scope, &inherited, &way),
                    _ => {}
                }
            }
            for steps in inherited.strategy.iter().flat_map(deployment_steps) {
                self.legs(steps, scope, &inherited, &way);
            }
        }
    }

    fn carriers(&self, scope: &Scope, way: &Way) -> Vec<String> {
        let mut carriers = sequence::variable_carriers(self.project, std::slice::from_ref(way));
        carriers.extend(scope.carriers(self.project));
        carriers
    }

    fn blocks(&mut self, list: &Node, scope: &Scope, outer: &Inherited, way: &Way) {
        let outer = Inherited { strategy: None, ..outer.clone() };
        for group in template::groups(list) {
            for (way, items) in fork(way.clone(), |guesses| scope.items(group, guesses)) {
                if !way.is_running() {
                    return self.jobs.add(vec![way], &outer.title);
                }
                for item in items {
                    self.block(&item.node, &item.scope, &outer, way.clone());
                }
            }
        }
    }

    fn call(&mut self, call: &Node, scope: &Scope, outer: &Inherited, mut way: Way) {
        let span = process::heading(call);
        way.process.callers.push(span);
        for (way, called) in fork(way, |guesses| scope.call(self.project, call, guesses)) {
            match (called, call.get("parameters")) {
                (Ok(Some(called)), _) => self.block(&called.node, &called.scope, outer, way),
                // A template of another repository is handed the stages that it is to run.
                (Ok(None), Some(parameters)) if parameters.get("steps").is_none() => {
                    self.block(parameters, scope, outer, way);
                }
                (Ok(None), _) => {}
                (Err(reason), _) => self.jobs.refuse(span, reason),
            }
        }
    }

    fn legs(&mut self, steps: &Node, scope: &Scope, job: &Inherited, way: &Way) {
        let matrix = job.strategy.as_ref().and_then(|strategy| strategy.get("matrix"));
        let Some(matrix) = matrix.filter(|matrix| !matrix.entries().is_empty()) else {
            return self.leg(steps, scope, job, way.clone(), &job.title);
        };
        // The values that a parameter offers are tried with one leg alone, whatever their order.
        let plain =
            fork(way.clone(), |guesses| scope.parameters.keep_defaults(guesses)).remove(0).0;
        let legs = self.jobs.limit(matrix.entries(), matrix.span());
        let chosen = legs.iter().map(|(name, _)| name.as_str()).min();
        for (name, leg) in legs {
            let mut way = if chosen == Some(name.as_str()) { way } else { &plain }.clone();
            for (key, value) in leg.entries() {
                let value = values::through(value, Passage::Matrix, key.as_str(), key.span());
                variables::set(&mut way, key.as_str(), values::text_of(&value));
            }
            let named = [values::entry("name", name)];
            let entries = if leg.entries().is_empty() { &named } else { leg.entries() };
            let telling = &entries[..entries.len().min(TELLING_ENTRIES)];
            let title = job.title.clone().with_values([name]);
            let title = title.with_entries(telling, &[&named, leg.entries()].concat());
            self.leg(steps, scope, job, way, &title);
        }
    }

    fn leg(&mut self, steps: &Node, scope: &Scope, job: &Inherited, mut way: Way, title: &Title) {
        if !self.jobs.may_start(steps.span(), &mut way) {
            return;
        }
        if let Some(pool) = &job.pool {
            let labels = ["os", "type", "vmImage", "image", "name"].map(|key| pool.get(key));
            let demands =
                pool.get("demands").into_iter().flat_map(|it| it.items().iter().chain([it]));
            way.context.os =
                labels.into_iter().flatten().chain(demands).chain([pool]).find_map(|label| {
                    machine::os_of([variables::expand(label.text()?, &way).as_str()])
                });
        }
        if let Some(image) = job.container.as_ref() {
            let named = self.containers.iter().find(|it| it.str_of("container") == image.as_str());
            let image = named.unwrap_or(image).get("image").unwrap_or(image);
            let image = variables::expand(&values::text_of(image), &way);
            apply_image(&mut way, &image);
        }
        variables::start_job(&mut way, steps.span());
        let job = (steps.span(), self.carriers(scope, &way));
        let run = |way| steps::run(self.project, steps, scope, false, vec![way]);
        self.jobs.run_once(self.project.tools, job, scope.settings(), title, way, run);
    }
}

/// Sets a block's variables and reads its settings. `None` if its condition is certainly false.
fn enter(
    project: &Project,
    block: &Node,
    scope: &Scope,
    outer: &Inherited,
    guesses: &mut Guesses,
) -> Option<(Vec<(Node, Placed)>, Inherited)> {
    let entries = scope.entries(block, guesses);
    for (_, placed) in entries.iter().filter(|(key, _)| key.as_str() == "variables") {
        variables::declare(project, &placed.node, &placed.scope, guesses);
    }
    let mut inherited = outer.clone();
    for (key, Placed { node, scope }) in &entries {
        let mut plain_value = || guesses.plainly(|guesses| scope.expand(node, guesses));
        match key.as_str() {
            "job" | "deployment" | "phase" | "stage" => {
                inherited.title = outer.title.around(&title::in_brief(&plain_value()))
            }
            "pool" | "queue" => inherited.pool = Some(plain_value()),
            "container" => inherited.container = Some(plain_value()),
            "strategy" => inherited.strategy = Some(scope.expand(node, guesses)),
            "condition" if is_certainly_false(node, scope, &guesses.way) => return None,
            _ => {}
        }
    }
    Some((entries, inherited))
}

fn is_certainly_false(condition: &Node, scope: &Scope, way: &Way) -> bool {
    let outcomes = fork(way.clone(), |guesses| scope.condition(condition, guesses));
    outcomes.iter().all(|(_, holds)| !holds)
}

/// Each hook of a deployment runs as a job of its own.
fn deployment_steps(strategy: &Node) -> impl Iterator<Item = &Node> {
    let hooks = strategy.entries().iter().flat_map(|(_, hooks)| hooks.entries());
    hooks.filter_map(|(_, hook)| hook.get("steps"))
}
