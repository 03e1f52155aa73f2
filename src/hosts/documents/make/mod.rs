//! Makefiles: each recipe is a job, on each way through the conditionals.

mod expansion;
mod lines;

use super::{pattern, run_process, substitute, way_beside};
use crate::hosts::script::{self, Claim, Dialect, Split, Way};
use crate::model::{Job, Medium, Step};
use crate::project::Project;
use crate::source::{MAX_NESTING, Origin, SourceFile, Text, has_unknown, path};
use expansion::{expand, key};
use lines::{Assignment, Condition, Line};

pub fn jobs(project: &Project, file: &SourceFile) -> Vec<Job> {
    if !script::mentions_build(project, &file.text) || file.text.starts_with("# CMAKE generated") {
        return Vec::new();
    }
    let is_fragment = !path::extension(&file.path).is_empty();
    let start =
        if is_fragment { Way::for_file(project, file, Medium::Script) } else { way_beside(file) };
    let mut makefile = Makefile {
        project,
        is_open: is_fragment,
        files: vec![file.path.clone()],
        rules: Vec::new(),
        target_assignments: Vec::new(),
        exported: Vec::new(),
    };
    let ways = makefile.read(file, vec![start]);
    let recipes = makefile.rules.iter().enumerate().flat_map(|(index, targets)| {
        let ways = ways.iter().flat_map(|way| makefile.run_recipe(index, way.clone())).collect();
        script::into_jobs(ways, &targets.to_string())
    });
    recipes.collect()
}

struct Makefile<'a> {
    project: &'a Project,
    /// A file that was not read may have set any variable.
    is_open: bool,
    /// The tree paths of those that were.
    files: Vec<String>,
    /// The targets of each rule. A way holds the recipe lines that its conditionals let through.
    rules: Vec<Text>,
    target_assignments: Vec<(Text, Assignment)>,
    exported: Vec<String>,
}

/// A conditional that has not ended yet.
struct Open {
    /// The ways that have taken no arm, and those that have been through one.
    waiting: Vec<Way>,
    done: Vec<Way>,
}

impl Makefile<'_> {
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
                Line::Rule(targets) => self.rules.push(targets),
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

    fn run_recipe(&self, index: usize, mut way: Way) -> Vec<Way> {
        let Some(recipe) = way.elements(&recipe_key(index)).map(<[Text]>::to_vec) else {
            return Vec::new();
        };
        let targets = &self.rules[index];
        if !targets.contains([' ', '%', '$']) {
            way.set(&key("@"), targets.clone());
        }
        for (owners, assignment) in &self.target_assignments {
            if owners.split_whitespace().any(|owner| owner == targets.as_str()) {
                self.assign(assignment, &mut way);
            }
        }
        let mut commands: Vec<_> =
            recipe.iter().flat_map(|line| commands(&expand(line, &way))).collect();
        if !commands.iter().any(|command| script::mentions_build(self.project, command)) {
            return Vec::new();
        }
        if self.rules.iter().any(|targets| targets.as_str() == ".ONESHELL") {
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
        // The rule's prerequisites have run.
        way.push(Step::Opaque);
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
