//! Makefiles: each recipe is a job, on each way through the conditionals.

mod call;
mod expansion;
mod lines;

use super::{pattern, run_process, substitute, way_beside};
use crate::hosts::script::{self, Claim, Dialect, Split, Way};
use crate::model::{Job, Medium, Step};
use crate::project::Project;
use crate::source::{MAX_NESTING, Origin, SourceFile, Text, has_unknown, path};
use expansion::{expand, key};
use lines::{Assignment, Condition, Line, Rule};

pub use call::{called_makefile, run_make};

/// The most targets that one goal is followed through.
const MOST_TARGETS: usize = 100;

pub fn jobs(project: &Project, file: &SourceFile) -> Vec<Job> {
    if !script::mentions_build(project, &file.text) || file.text.starts_with("# CMAKE generated") {
        return Vec::new();
    }
    let is_fragment = !path::extension(&file.path).is_empty();
    let start =
        if is_fragment { Way::for_file(project, file, Medium::Script) } else { way_beside(file) };
    let mut makefile = Makefile::new(project, file, is_fragment);
    let ways = makefile.read(file, vec![start]);
    let mut jobs = Vec::new();
    for (index, rule) in makefile.rules.iter().enumerate() {
        let run = |way: &Way| {
            let mut way = way.clone();
            // A target's own variables also hold in the recipes of its prerequisites.
            if makefile.assignments_for(&rule.targets).next().is_some() {
                return makefile.make(&rule.targets, &mut Vec::new(), vec![way]);
            }
            // The rule's prerequisites have run.
            way.push(Step::Opaque);
            makefile.run_recipe(index, way)
        };
        jobs.extend(script::into_jobs(
            ways.iter().flat_map(run).collect(),
            &rule.targets.to_string(),
        ));
    }
    jobs
}

struct Makefile<'a> {
    project: &'a Project,
    /// A file that was not read may have set any variable.
    is_open: bool,
    /// The tree paths of those that were.
    files: Vec<String>,
    /// A way holds the recipe lines that its conditionals let through.
    rules: Vec<Rule>,
    /// The variables of the command line, which the file cannot change. `None` with no caller.
    given: Option<Vec<String>>,
    target_assignments: Vec<(Text, Assignment)>,
    exported: Vec<String>,
}

/// A conditional that has not ended yet.
struct Open {
    /// The ways that have taken no arm, and those that have been through one.
    waiting: Vec<Way>,
    done: Vec<Way>,
}

impl<'a> Makefile<'a> {
    fn new(project: &'a Project, file: &SourceFile, is_open: bool) -> Self {
        Self {
            project,
            is_open,
            files: vec![file.path.clone()],
            rules: Vec::new(),
            given: None,
            target_assignments: Vec::new(),
            exported: Vec::new(),
        }
    }

    fn read(&mut self, file: &SourceFile, mut ways: Vec<Way>) -> Vec<Way> {
        let mut open: Vec<Open> = Vec::new();
        for line in lines::read(file) {
            match line {
                Line::Assign(assignment) => {
                    self.exported.extend(assignment.is_exported.then(|| assignment.name.clone()));
                    for way in &mut ways {
                        way.branch = assignment.value.span().filter(|_| !open.is_empty());
                        self.assign(&assignment, way);
                        way.branch = None;
                    }
                }
                Line::AssignFor(targets, assignment) => {
                    self.target_assignments.push((targets, assignment))
                }
                Line::Include(names) => ways = self.include(&names, ways),
                Line::Rule(rule) => self.rules.push(rule),
                Line::Recipe(line) => {
                    let name = recipe_key(self.rules.len().saturating_sub(1));
                    for way in &mut ways {
                        let recipe =
                            [way.elements(&name).unwrap_or_default(), std::slice::from_ref(&line)];
                        way.set_elements(&name, recipe.concat());
                    }
                }
                Line::If(condition) => {
                    let split = test(&condition, ways);
                    open.push(Open { waiting: split.no, done: Vec::new() });
                    ways = split.yes;
                }
                Line::Else(condition) => {
                    let Some(open) = open.last_mut() else { continue };
                    open.done.append(&mut ways);
                    ways = std::mem::take(&mut open.waiting);
                    if let Some(condition) = condition {
                        Split { yes: ways, no: open.waiting } = test(&condition, ways);
                    }
                }
                Line::EndIf => {
                    ways.extend(
                        open.pop().into_iter().flat_map(|open| [open.done, open.waiting]).flatten(),
                    );
                    ways = script::merge(ways);
                    // The other ways are checked with the file itself.
                    if self.given.is_some() {
                        ways.truncate(1);
                    }
                }
            }
        }
        ways
    }

    fn include(&mut self, names: &Text, mut ways: Vec<Way>) -> Vec<Way> {
        let Some(first) = ways.first().cloned() else { return ways };
        for name in expand(names, &first).split_whitespace() {
            let found = first.find_file(self.project, name);
            let fresh =
                found.filter(|found| !self.files.contains(found) && self.files.len() < MAX_NESTING);
            match fresh.and_then(|found| self.project.sources.load(&found).ok()) {
                Some(file) => {
                    self.files.push(file.path.clone());
                    ways = self.read(&file, ways);
                }
                None => self.is_open = true,
            }
        }
        ways
    }

    fn assign(&self, assignment: &Assignment, way: &mut Way) {
        let Assignment { name, operator, value, .. } = assignment;
        if self.given.iter().flatten().any(|given| given == name) {
            return;
        }
        let (name, Some(span)) = (key(name), value.span()) else { return };
        match (operator, way.variable(&name)) {
            ('?', Some(_)) => {}
            ('?', None) if value.is_empty() => {}
            ('?', None) => way.set_default(&name, value.clone()),
            ('+', old) => {
                let unknown = || self.is_open.then(|| Text::unknown_words(span));
                let mut joined = old.or_else(unknown).unwrap_or_default();
                if !joined.is_empty() {
                    joined.push_str(" ", Origin::user(span));
                }
                joined.push(value);
                way.set(&name, joined);
            }
            ('!', _) => way.forget(&name),
            (':', _) => way.set(&name, expand(value, way)),
            _ => way.set(&name, value.clone()),
        }
    }

    fn assignments_for(&self, target: &str) -> impl Iterator<Item = &Assignment> {
        let all = self.target_assignments.iter();
        all.filter(move |(owners, _)| owners.split_whitespace().any(|it| it == target))
            .map(|it| &it.1)
    }

    /// Runs a target's prerequisites and then its recipe, unless it is among those `made`.
    fn make(&self, target: &str, made: &mut Vec<String>, ways: Vec<Way>) -> Vec<Way> {
        if made.len() >= MOST_TARGETS || made.iter().any(|it| it == target) {
            return ways;
        }
        made.push(target.to_owned());
        let before = made.clone();
        let make_on = |outer: Way| {
            made.clone_from(&before);
            let mut way = outer.clone();
            self.assignments_for(target).for_each(|it| self.assign(it, &mut way));
            let is_for_target = |(_, rule): &(usize, &Rule)| {
                expand(&rule.targets, &way).split_whitespace().any(|it| it == target)
            };
            let rules: Vec<_> = self.rules.iter().enumerate().filter(is_for_target).collect();
            let mut ways = vec![way.clone()];
            for (_, rule) in &rules {
                for prerequisite in expand(&rule.prerequisites, &way).split_whitespace() {
                    ways = self.make(prerequisite, made, ways);
                }
            }
            for (index, _) in rules {
                ways = ways.into_iter().flat_map(|way| self.run_recipe(index, way)).collect();
            }
            ways.iter_mut().for_each(|way| way.resume(&outer));
            ways
        };
        script::merge(ways.into_iter().flat_map(make_on).collect())
    }

    fn run_recipe(&self, index: usize, mut way: Way) -> Vec<Way> {
        let Some(recipe) = way.elements(&recipe_key(index)).map(<[Text]>::to_vec) else {
            return vec![way];
        };
        let targets = &self.rules[index].targets;
        if !targets.contains([' ', '%', '$']) {
            way.set(&key("@"), targets.clone());
        }
        let mut commands: Vec<_> =
            recipe.iter().flat_map(|line| commands(&expand(line, &way))).collect();
        if !commands.iter().any(|command| script::mentions_build(self.project, command)) {
            way.push(Step::Opaque);
            return vec![way];
        }
        if self.rules.iter().any(|rule| rule.targets.as_str() == ".ONESHELL") {
            commands = vec![commands.iter().fold(Text::default(), |mut all, command| {
                all.push(command);
                all
            })];
        }
        for name in &self.exported {
            if let Some(value) = way.variable(&key(name)) {
                way.export(name, expand(&value, &way));
            }
        }
        way.callers.extend(targets.span());
        commands.iter().fold(vec![way], |ways, command| {
            run_process(self.project, Dialect::Shell, command, ways)
        })
    }
}

fn recipe_key(index: usize) -> String {
    format!("recipe {index}")
}

/// The commands that an expanded recipe line hands to the shell.
fn commands(line: &Text) -> Vec<Text> {
    let line = substitute(line, pattern!(r"\$\$"), |found, _| {
        Some(line.slice(found.get_match().start() + 1..found.get_match().end()))
    });
    lines::logical_lines(&line)
        .map(|it| line.part(it.trim_start_matches([' ', '\t', '@', '-', '+'])))
        .collect()
}

fn test(condition: &Condition, ways: Vec<Way>) -> Split {
    let mut split = Split::default();
    for way in ways {
        let Condition { left, right, .. } = condition;
        let (left, right) =
            if right.contains('$') && !left.contains('$') { (right, left) } else { (left, right) };
        let (found, wanted) = (expand(left, &way), expand(right, &way));
        // The way holds a plain variable under the very text that refers to it.
        let is_plain = way.variable(left).is_some_and(|stored| !stored.contains('$'));
        split.extend(if has_unknown(&wanted) {
            way.split(left, Claim::Holds(right.to_string()))
        } else if is_plain || has_unknown(&found) {
            let subject =
                if is_plain || way.variable(left).is_none() { left.as_str() } else { &left[1..] };
            way.split(subject, Claim::Equals(wanted))
        } else {
            Split::decided(way, found.as_str() == wanted.as_str())
        });
    }
    if condition.wants_equal { split } else { split.negated() }
}
