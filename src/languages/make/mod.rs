//! Runs the recipes of a Makefile, on each way through the conditionals.

mod call;
mod expansion;
mod lines;
mod reach;
mod reading;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::languages::script::run_process;
use crate::languages::texts::{concatenate, substitute};
use crate::languages::ways::{self, Dialect, Way};
use crate::model::{Job, Limit, Step};
use crate::project::{Project, Table};
use crate::source::{FileId, SourceFile, Span, Text, pattern};
use expansion::{expand, key};
use lines::{Assignment, Line, Rule};

pub use call::{called_makefile, run_make};
pub use reach::may_build;

/// The most targets that one goal is followed through.
const MOST_TARGETS: usize = 100;
/// Ways are costly to keep apart, so a file is read once for each few of its outermost conditionals.
const CONDITIONALS_A_PASS: usize = 8;
const MOST_CONDITIONALS: usize = 512;

/// A job for each recipe. A fragment is included by a file that may have set any variable.
pub fn recipes(project: &Project, file: &SourceFile, is_fragment: bool, start: &Way) -> Vec<Job> {
    let mut jobs = Vec::new();
    let mut shown = Shown::default();
    for first in (0..MOST_CONDITIONALS).step_by(CONDITIONALS_A_PASS) {
        let mut makefile = Makefile::new(project, file, is_fragment);
        makefile.explored = first..first + CONDITIONALS_A_PASS;
        let mut start = start.clone();
        start.renew_budget();
        let ways = makefile.read(file, vec![start.clone()]);
        jobs.extend(makefile.jobs(&ways, &mut shown));
        jobs.extend(start.take_limits());
        if makefile.conditionals <= makefile.explored.end {
            return jobs;
        }
    }
    jobs.push(ways::unchecked_job(
        file.span(0..0),
        Limit::Exceeded("the Makefile", MOST_CONDITIONALS, "conditionals"),
    ));
    jobs
}

fn parse(project: &Project, file: &SourceFile) -> Arc<Vec<Line>> {
    static LINES: Table<FileId, Vec<Line>> =
        Table::new(|project, id| lines::read(&project.sources.get(*id)));
    LINES.get(project, &file.id)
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
                    if has_variables || ways::mentions_build(self.project, &line) {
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
            jobs.extend(ways::into_jobs(ended, &targets.to_string()));
        }
        jobs
    }

    fn assignments_for(&self, target: &str) -> impl Iterator<Item = &Assignment> {
        let all = self.target_assignments.iter();
        all.filter(move |(owners, _)| owners.split_whitespace().any(|it| it == target))
            .map(|it| &it.1)
    }

    /// Runs a target's prerequisites and then its recipe, unless it is among those `made`.
    fn make(&self, target: &str, made: &mut Vec<String>, ways: Vec<Way>) -> Vec<Way> {
        if made.iter().any(|it| it == target) {
            return ways;
        }
        if made.len() >= MOST_TARGETS {
            let rule = self
                .rules
                .iter()
                .find(|rule| rule.targets.split_whitespace().any(|it| it == target));
            let place = rule.and_then(|rule| rule.targets.span());
            ways.iter().for_each(|way| way.meet_limit(place, MOST_TARGETS, "targets of one goal"));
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
        ways::merge(ways.into_iter().flat_map(make_on).collect())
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
        if !commands.iter().any(|command| ways::mentions_build(self.project, command)) {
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
        way.process.callers.extend(targets.span());
        commands.iter().fold(vec![way], |ways, command| {
            // On Windows, make may hand its recipes to cmd.
            let variable = pattern!("%[A-Z][A-Z_]+%");
            let command = substitute(command, variable, |_, span| Some(Text::unknown(span)));
            run_process(self.project, Dialect::Shell, &command, ways)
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
