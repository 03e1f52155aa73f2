//! Makefiles: each recipe is a job, on each way through the conditionals.

mod call;
mod expansion;
mod lines;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{run_process, way_beside};
use crate::hosts::script::{self, Claim, Dialect, Split, Way};
use crate::hosts::texts::{concatenate, pattern, substitute};
use crate::model::{Job, Medium, Step};
use crate::project::Project;
use crate::source::{MAX_NESTING, Origin, SourceFile, Span, Text, has_unknown, path};
use expansion::{expand, key};
use lines::{Assignment, Condition, Line, Rule};

pub use call::{called_makefile, run_make};

/// The most targets that one goal is followed through.
const MOST_TARGETS: usize = 100;
/// Ways are costly to keep apart, so a file is read once for each few of its outermost conditionals.
const CONDITIONALS_A_PASS: usize = 8;
const MOST_CONDITIONALS: usize = 512;

pub fn jobs(project: &Project, file: &SourceFile) -> Vec<Job> {
    if !script::mentions_build(project, &file.text) || file.text.starts_with("# CMAKE generated") {
        return Vec::new();
    }
    if !may_build(project, &parse(project, file)) {
        return Vec::new();
    }
    let is_fragment = !path::extension(&file.path).is_empty();
    let start =
        if is_fragment { Way::for_file(project, file, Medium::Script) } else { way_beside(file) };
    let mut jobs = Vec::new();
    let mut shown = Shown::default();
    for first in (0..MOST_CONDITIONALS).step_by(CONDITIONALS_A_PASS) {
        let mut makefile = Makefile::new(project, file, is_fragment);
        makefile.explored = first..first + CONDITIONALS_A_PASS;
        let mut start = start.clone();
        start.renew_budget();
        let ways = makefile.read(file, vec![start]);
        jobs.extend(makefile.jobs(&ways, &mut shown));
        if makefile.conditionals <= makefile.explored.end {
            return jobs;
        }
    }
    let reason =
        format!("the Makefile has more than the limit of {MOST_CONDITIONALS} conditionals");
    jobs.push(script::unchecked_job(file.span(0..0), reason));
    jobs
}

fn parse(project: &Project, file: &SourceFile) -> Arc<Vec<Line>> {
    project.parsed.get(file.id, || lines::read(file))
}

/// Whether a recipe may name a build, itself or through variables. Most Makefiles only compile.
fn may_build(project: &Project, lines: &[Line]) -> bool {
    /// How many variables may lie between a recipe and the name of its program.
    const LONGEST_CHAIN: usize = 4;
    fn words(text: &str) -> impl Iterator<Item = &str> {
        text.split(|it: char| it.is_whitespace() || "(){},;&|@'\"".contains(it))
    }
    let is_program = |word: &str| {
        let name = path::file_name(word).to_ascii_lowercase();
        ["cmake", "ctest", "bazel"].iter().any(|tool| name.starts_with(tool))
            || name.ends_with(".sh")
            || project.config.is_driver(word)
    };
    let mut carriers = FxHashSet::default();
    let names_build = |text: &str, carriers: &FxHashSet<&str>| {
        words(text).any(|word| carriers.contains(word) || is_program(word))
    };
    for _ in 0..LONGEST_CHAIN {
        for line in lines {
            match line {
                Line::Recipe(recipe) if names_build(recipe, &carriers) => return true,
                Line::Assign(it) | Line::AssignFor(_, it) if names_build(&it.value, &carriers) => {
                    carriers.insert(&it.name);
                }
                _ => {}
            }
        }
    }
    false
}

struct Makefile<'a> {
    project: &'a Project,
    /// A file that was not read may have set any variable.
    is_open: bool,
    /// The tree paths of those that were.
    files: Vec<String>,
    /// A way holds the recipe lines that its conditionals let through.
    rules: Vec<Rule>,
    /// The variables of the command line, which the file cannot change.
    given: Vec<String>,
    /// How many outermost conditionals have been met.
    conditionals: usize,
    /// Those that are taken both ways. The others have their plain outcome.
    explored: Range<usize>,
    target_assignments: Vec<(Text, Assignment)>,
    exported: Vec<String>,
}

/// The rules in which each piece of text has been checked.
#[derive(Default)]
struct Shown(FxHashMap<Span, Vec<usize>>);

impl Shown {
    /// Says whether the piece is worth a job in this rule. A second rule tells whether a flag that
    /// is a repeat in the first is needed elsewhere.
    fn add(&mut self, piece: Span, rule: usize) -> bool {
        let rules = self.0.entry(piece).or_default();
        let is_new = rules.len() < 2 && !rules.contains(&rule);
        rules.extend(is_new.then_some(rule));
        is_new
    }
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
            given: Vec::new(),
            conditionals: 0,
            explored: 0..0,
            target_assignments: Vec::new(),
            exported: Vec::new(),
        }
    }

    fn explores(&self) -> bool {
        self.explored.contains(&self.conditionals.saturating_sub(1))
    }

    /// A job for each recipe, on the ways that give it a piece of text that is not yet `shown`.
    fn jobs(&self, ways: &[Way], shown: &mut Shown) -> Vec<Job> {
        let mut jobs = Vec::new();
        for (index, Rule { targets, .. }) in self.rules.iter().enumerate() {
            // A target's own variables also hold in the recipes of its prerequisites.
            let has_variables = self.assignments_for(targets).next().is_some();
            let mut ended = Vec::new();
            for way in ways {
                let mut is_new = false;
                let recipe = way.elements(&recipe_key(index)).unwrap_or_default();
                for line in recipe.iter().map(|line| expand(line, way)) {
                    if has_variables || script::mentions_build(self.project, &line) {
                        for (_, origin) in line.pieces() {
                            is_new |= shown.add(origin.span, index);
                        }
                    }
                }
                if let Some(span) = targets.span().filter(|_| has_variables) {
                    is_new |= shown.add(span, index);
                }
                if !is_new {
                    continue;
                }
                let mut way = way.clone();
                // The rule's prerequisites may have run.
                way.push(Step::Opaque);
                ended.extend(if has_variables {
                    self.make(targets, &mut Vec::new(), vec![way])
                } else {
                    self.run_recipe(index, way)
                });
            }
            jobs.extend(script::into_jobs(ended, &targets.to_string()));
        }
        jobs
    }

    fn read(&mut self, file: &SourceFile, mut ways: Vec<Way>) -> Vec<Way> {
        let mut open: Vec<Open> = Vec::new();
        for line in parse(self.project, file).iter() {
            match line {
                Line::Assign(assignment) => {
                    self.exported.extend(assignment.is_exported.then(|| assignment.name.clone()));
                    for way in &mut ways {
                        way.branch = assignment.value.span().filter(|_| !open.is_empty());
                        self.assign(assignment, way);
                        way.branch = None;
                    }
                }
                Line::AssignFor(targets, assignment) => {
                    self.target_assignments.push((targets.clone(), assignment.clone()))
                }
                Line::Include(names) => ways = self.include(names, ways),
                Line::Rule(rule) => self.rules.push(rule.clone()),
                Line::Recipe(line) => {
                    let name = recipe_key(self.rules.len().saturating_sub(1));
                    for way in &mut ways {
                        let recipe =
                            [way.elements(&name).unwrap_or_default(), std::slice::from_ref(line)];
                        way.set_elements(&name, recipe.concat());
                    }
                }
                Line::If(condition) => {
                    self.conditionals += usize::from(open.is_empty());
                    let split = test(condition, self.explores(), ways);
                    open.push(Open { waiting: split.no, done: Vec::new() });
                    ways = split.yes;
                }
                Line::Else(condition) => {
                    let Some(open) = open.last_mut() else { continue };
                    open.done.append(&mut ways);
                    ways = std::mem::take(&mut open.waiting);
                    if let Some(condition) = condition {
                        Split { yes: ways, no: open.waiting } =
                            test(condition, self.explores(), ways);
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
        if self.given.contains(name) {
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
            commands = vec![concatenate(commands)];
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

/// Unless it `explores`, a way that could go either way keeps the outcome for an unset variable.
fn test(condition: &Condition, explores: bool, ways: Vec<Way>) -> Split {
    let mut split = Split::default();
    for way in ways {
        let Condition { left, right, .. } = condition;
        let (left, right) =
            if right.contains('$') && !left.contains('$') { (right, left) } else { (left, right) };
        let (found, wanted) = (expand(left, &way), expand(right, &way));
        // The way holds a plain variable under the very text that refers to it.
        let is_plain = way.variable(left).is_some_and(|stored| !stored.contains('$'));
        let is_plainly_equal = found.known().unwrap_or_default() == wanted.as_str();
        let mut outcomes = if has_unknown(&wanted) {
            way.split(left, Claim::Holds(right.to_string()))
        } else if is_plain || has_unknown(&found) {
            let subject =
                if is_plain || way.variable(left).is_none() { left.as_str() } else { &left[1..] };
            way.split(subject, Claim::Equals(wanted))
        } else {
            Split::decided(way, found.as_str() == wanted.as_str())
        };
        if !explores && !outcomes.yes.is_empty() && !outcomes.no.is_empty() {
            if is_plainly_equal { outcomes.no.clear() } else { outcomes.yes.clear() }
        }
        split.extend(outcomes);
    }
    if condition.wants_equal { split } else { split.negated() }
}
