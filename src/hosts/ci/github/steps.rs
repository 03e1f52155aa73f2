//! The steps of a job or a composite action.

use super::{DEEPEST_CALL, local_path, pass_inputs};
use crate::hosts::ci::expression::{Scope, output_variable, render};
use crate::hosts::ci::guesses::{Guesses, fork};
use crate::hosts::ci::inputs::Inputs;
use crate::hosts::ci::machine::Shell;
use crate::hosts::ci::process::{self, Process};
use crate::hosts::ci::sequence::Sequence;
use crate::hosts::ci::{actions, load, relevance, slips, values};
use crate::languages::texts;
use crate::languages::ways::{Dialect, Way};
use crate::model::{Limit, Step};
use crate::project::Project;
use crate::source::{AbsolutePath, Author, Origin, Text, has_unknown, is_name_character};
use crate::syntax::yaml::Node;

/// The files through which a step passes values on to later ones.
pub const ENVIRONMENT_FILE: &str = "/RUNNER_FILES/env";
pub const OUTPUT_FILE: &str = "/RUNNER_FILES/output";

pub struct Steps<'a> {
    project: &'a Project,
    scope: &'a Scope,
    /// The `defaults.run` of the job, then of the workflow.
    defaults: Vec<&'a Node>,
    depth: usize,
}

impl<'a> Steps<'a> {
    pub fn of_job(
        project: &'a Project,
        scope: &'a Scope,
        workflow: &'a Node,
        job: &'a Node,
    ) -> Self {
        let defaults = [job, workflow].into_iter().filter_map(|it| it.at(&["defaults", "run"]));
        Self { project, scope, defaults: defaults.collect(), depth: 0 }
    }

    pub fn of_action(project: &'a Project, scope: &'a Scope, depth: usize) -> Self {
        Self { project, scope, defaults: Vec::new(), depth }
    }

    /// `builds_later` says whether a build may follow these steps.
    pub fn run(&self, steps: &[Node], builds_later: bool, ways: Vec<Way>) -> Vec<Way> {
        // The steps of a `parallel` group cannot rely on each other, so any order will do.
        let members =
            steps.iter().flat_map(|step| step.get("parallel").unwrap_or(step).one_or_many());
        let steps: Vec<_> = members.cloned().collect();
        let mut carriers = self.scope.carriers(self.project);
        // An earlier step may have put a whole command into its output.
        carriers.push("_outputs_".to_owned());
        let sequence = Sequence { project: self.project, carriers, builds_later };
        sequence.run(&steps.chunks(1).collect::<Vec<_>>(), ways, |index, builds_later, ways| {
            let step = &steps[index];
            let condition = |guesses: &mut Guesses| {
                let condition = step.get("if").and_then(Node::text);
                condition.is_none_or(|it| self.scope_of(step, guesses).condition(it, guesses))
            };
            let exported = exported_names(step.str_of("run"));
            let mut has_run = false;
            let run = |mut way: Way| {
                has_run = true;
                // Such a step allows for the files that it needs to be absent.
                if step.str_of("if").contains("hashFiles(") || may_fail(step) {
                    way.push(Step::Opaque);
                }
                for name in &exported {
                    if way.variable(name).is_some_and(|value| value.is_empty()) {
                        way.forget(name);
                    }
                }
                self.step(step, &steps[index + 1..], builds_later, way)
            };
            let span = process::heading(step);
            let mut ways = process::advance_if(ways, span, condition, run);
            // A variable that this step sets is empty on the ways that did not get there.
            for name in exported {
                if !has_run || ways.iter().any(|way| way.variable(name).is_some()) {
                    for way in ways.iter_mut().filter(|way| way.variable(name).is_none()) {
                        way.export(name, Text::new("", Origin::user(span)));
                    }
                }
            }
            ways
        })
    }

    fn step(&self, step: &Node, later: &[Node], builds_later: bool, mut way: Way) -> Vec<Way> {
        let may_fail = may_fail(step);
        let expected_to_fail = way.context.expected_to_fail;
        way.context.expected_to_fail |= may_fail && is_outcome_tested(step, later);
        let mut ways = match (step.get("run").and_then(Node::text), step.get("uses")) {
            (Some(script), _) => self.run_script(step, script, way),
            (None, Some(uses)) => self.use_action(step, uses, builds_later, way),
            (None, None) => vec![way],
        };
        for way in &mut ways {
            way.context.expected_to_fail = expected_to_fail;
            relevance::forget_reassigned(self.project, step, way);
            process::collect(way, step.get("if"), |way| collect_written(way, step.str_of("id")));
        }
        if may_fail { process::forgive(ways) } else { ways }
    }

    fn run_script(&self, step: &Node, script: &Text, way: Way) -> Vec<Way> {
        let (script, slips) = slips::take_dollarless(script);
        let outcomes = fork(way, |guesses| {
            let scope = self.scope_of(step, guesses);
            let mut setting = |key: &str| {
                let node =
                    step.get(key).or_else(|| self.defaults.iter().find_map(|it| it.get(key)));
                node.map(|node| scope.text(node, guesses)).filter(|text| !text.is_empty())
            };
            let (shell, directory) = (setting("shell"), setting("working-directory"));
            let script = scope.fill(&script, guesses);
            let shell = match shell.as_ref().and_then(Text::known) {
                Some(name) => Shell::named(self.project.tools, name),
                None => {
                    let os = guesses.way.context.os.filter(|_| shell.is_none());
                    Shell::default_for(os, Dialect::PowerShell, &script)
                }
            };
            let span = process::heading(step);
            (Process { span, environment: scope.environment, directory }, shell, script)
        });
        let mut ways = Vec::new();
        for (way, (process, shell, script)) in outcomes {
            ways.extend(
                process.run(way, |way| process::run_script(self.project, shell, &script, way)),
            );
        }
        for way in &mut ways {
            slips::report_within_commands(way, &slips);
        }
        ways
    }

    fn use_action(&self, step: &Node, uses: &Node, builds_later: bool, way: Way) -> Vec<Way> {
        let descriptions = actions::descriptions(self.project, uses.as_str());
        if descriptions.is_empty() {
            return match self.local_action(uses.as_str(), &way) {
                Some((folder, action)) => {
                    self.run_composite(step, &folder, &action, builds_later, way)
                }
                None => vec![process::opaque(way)],
            };
        }
        if descriptions.iter().all(|action| action.does_nothing()) {
            return vec![way];
        }
        let outcomes = fork(way, |guesses| {
            let scope = self.scope_of(step, guesses);
            let evaluate = |value: &Node| scope.text(value, guesses);
            let given = actions::given_inputs(&descriptions, step.entries_of("with"), evaluate);
            let span = process::heading(step);
            (Process { span, environment: scope.environment, directory: None }, given)
        });
        let run = |(way, (process, given)): (Way, (Process, _))| {
            process.run(way, |way| actions::run(self.project, &descriptions, uses, &given, way))
        };
        outcomes.into_iter().flat_map(run).collect()
    }

    /// The folder and the definition of a composite action of this repository.
    fn local_action(&self, uses: &str, way: &Way) -> Option<(AbsolutePath, Node)> {
        let folder = local_path(self.project, uses, way)?;
        let action = load(self.project, &actions::definition(self.project, &folder)?)?;
        action.at(&["runs", "steps"])?;
        Some((AbsolutePath::of_tree(uses.strip_prefix("./").unwrap_or(&folder)), action))
    }

    fn run_composite(
        &self,
        step: &Node,
        folder: &AbsolutePath,
        action: &Node,
        builds_later: bool,
        mut way: Way,
    ) -> Vec<Way> {
        let span = process::heading(step);
        if self.depth == DEEPEST_CALL || way.process.callers.contains(&span) {
            way.give_up(span, Limit::Exceeded("the step", DEEPEST_CALL, "nested actions"));
            return vec![way];
        }
        way.process.callers.push(span);
        let steps = action.get("runs").map_or(&[][..], |runs| runs.items_of("steps"));
        let mut ways = Vec::new();
        for (way, scope) in fork(way, |guesses| self.scope_within(step, folder, action, guesses)) {
            let inner = Steps::of_action(self.project, &scope, self.depth + 1);
            for way in inner.run(steps, builds_later, vec![way]) {
                let outcomes = fork(way, |guesses| pass_outputs(step, action, &scope, guesses));
                ways.extend(outcomes.into_iter().map(|(way, ())| way));
            }
        }
        for way in &mut ways {
            way.process.callers.pop();
        }
        ways
    }

    fn scope_of(&self, step: &Node, guesses: &mut Guesses) -> Scope {
        let mut scope = self.scope.clone();
        scope.environment.extend(self.scope.variables(step, guesses));
        scope
    }

    /// An action's inputs are all strings.
    fn scope_within(
        &self,
        step: &Node,
        folder: &AbsolutePath,
        action: &Node,
        guesses: &mut Guesses,
    ) -> Scope {
        let mut scope = self.scope_of(step, guesses);
        let typed = pass_inputs(action.entries_of("inputs"), step, &scope, guesses);
        scope.inputs = Inputs::default();
        for name in typed.names() {
            if let Some(value) = typed.get(name, guesses) {
                scope.inputs.set(name, values::string(render(&value), value.span()));
            }
        }
        let origin = Origin::new(process::heading(step), Author::Fixed);
        scope
            .environment
            .push(("GITHUB_ACTION_PATH".to_owned(), Text::new(folder.as_str(), origin)));
        Scope { action_folder: Some(folder.clone()), ..scope }
    }
}

fn may_fail(step: &Node) -> bool {
    step.get("continue-on-error").is_some_and(|it| it.as_str() != "false")
}

/// A step that may fail, and whose outcome a later one looks at, is a test of that failure.
fn is_outcome_tested(step: &Node, later: &[Node]) -> bool {
    let outcome = format!("steps.{}.outcome", step.str_of("id"));
    later.iter().any(|step| step.any_text(&|text| text.contains(&outcome)))
}

fn pass_outputs(step: &Node, action: &Node, scope: &Scope, guesses: &mut Guesses) {
    let Some(id) = step.get("id") else { return };
    for (name, output) in action.entries_of("outputs") {
        if let Some(value) = output.get("value") {
            let value = scope.text(value, guesses);
            guesses.way.set(&output_variable("steps", id.as_str(), name.as_str()), value);
        }
    }
}

/// The name in each `echo NAME=value >> $GITHUB_ENV`.
fn exported_names(script: &str) -> Vec<&str> {
    let lines = script.lines().filter(|line| line.contains("GITHUB_ENV"));
    let names = lines.filter_map(|line| line.split_once("echo ")?.1.split_once('='));
    let names = names.map(|(name, _)| name.trim_start_matches(['"', '\'']));
    let is_name = |name: &&str| name.chars().all(is_name_character);
    // One that the script also reads may come with the machine, as `PATH` does.
    let is_read = |name: &&str| {
        [format!("${name}"), format!("${{{name}")].iter().any(|it| script.contains(it))
    };
    names.filter(is_name).filter(|name| !is_read(name)).collect()
}

/// Reads back what the step wrote to the runner's files.
fn collect_written(way: &mut Way, step_id: &str) {
    let variables = way.take_written(ENVIRONMENT_FILE).unwrap_or_default();
    // A program's output may replace any setting. Flags are kept, since a typo in them stays one.
    if variables.lines().any(|line| !line.contains('=') && has_unknown(line))
        && !variables.contains("<<")
    {
        for (name, value) in way.context.environment.clone().iter() {
            if value.origin().is_none_or(|it| it.is_users()) && !value.contains(['-', '/']) {
                way.forget(name);
            }
        }
    }
    for (name, value) in assignments(&variables) {
        way.export(name, value);
    }
    let outputs = way.take_written(OUTPUT_FILE).unwrap_or_default();
    for (name, value) in assignments(&outputs) {
        way.set(&output_variable("steps", step_id, name), value);
    }
}

/// Each `NAME=value`, and each `NAME<<END` with the lines up to its end.
fn assignments(file: &Text) -> Vec<(&str, Text)> {
    let mut assignments = Vec::new();
    let mut lines = file.lines();
    while let Some(line) = lines.next() {
        let Some(sign) = line.find(['=', '<']) else { continue };
        let value = match line[sign..].strip_prefix("<<") {
            Some(end) => {
                let body =
                    lines.by_ref().take_while(|line| *line != end).map(|line| file.part(line));
                let separator = file.part(line).origin().map(|origin| Text::new("\n", origin));
                texts::join(body, &separator.unwrap_or_default())
            }
            None => file.part(&line[sign + 1..]),
        };
        if !has_unknown(&line[..sign]) {
            assignments.push((&line[..sign], value));
        }
    }
    assignments
}
