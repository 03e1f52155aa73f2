//! justfiles: each recipe is a job.

use rustc_hash::FxHashMap;

use crate::hosts::programs::PROGRAMS;
use crate::languages::script::run_process;
use crate::languages::texts::{substitute, without_returns};
use crate::languages::ways::{self, Dialect, Way, dialect_of};
use crate::model::{Job, Step};
use crate::project::Project;
use crate::source::{Hop, Passage, SourceFile, Text, pattern};

type Variables<'a> = FxHashMap<&'a str, Option<Text>>;

pub fn jobs(project: &Project, file: &SourceFile) -> Vec<Job> {
    if !ways::mentions_build(project, &file.text) {
        return Vec::new();
    }
    let text = without_returns(file);
    let mut start = Way::beside(&PROGRAMS, file);
    let mut variables = Variables::default();
    let mut shell = Dialect::Shell;
    for (left, value) in text.lines().filter_map(|line| line.split_once(":=")) {
        let literal = literal(value.trim()).map(|value| text.part(value));
        match (left.split_whitespace().collect::<Vec<_>>().as_slice(), literal) {
            (["set", "shell"], _) => shell = dialect_of(value.split(',').next().unwrap_or(value)),
            (["set", "working-directory"], Some(folder)) => start.change_directory(&folder),
            (["export", name], Some(literal)) => {
                start.export(name, literal.clone());
                variables.insert(name, Some(literal));
            }
            ([name], literal) => drop(variables.insert(name, literal)),
            _ => {}
        }
    }
    // The recipe's dependencies have run.
    start.push(Step::Opaque);
    let recipe = pattern!(
        r"(?m)^((?:\[.*\n)*)@?([A-Za-z_][A-Za-z0-9_-]*)((?: .*?)?):(?: .*)?\n((?:(?:[ \t].*)?\n|[ \t].*\z)*)"
    );
    let mut jobs = Vec::new();
    for found in recipe.captures_iter(&text) {
        let (_, [attributes, name, parameters, body]) = found.extract();
        let mut way = start.clone();
        if ["no-cd", "working-directory", "windows"].iter().any(|it| attributes.contains(it)) {
            way.context.directory_is_guess = true;
            way.context.directories.clear();
        }
        way.process.callers.extend(text.part(name).span());
        let body = interpolate(&text.part(body), &text.part(parameters), &variables);
        jobs.extend(ways::into_jobs(run_recipe(project, &body, shell, way), name));
    }
    jobs
}

/// The content of a string that is all there is to an expression.
fn literal(expression: &str) -> Option<&str> {
    let quote = expression.chars().next().filter(|first| matches!(first, '"' | '\''))?;
    expression[1..].strip_suffix(quote).filter(|content| !content.contains([quote, '\\']))
}

/// A parameter stands for its default. Other expressions are unknown.
fn interpolate(body: &Text, parameters: &Text, variables: &Variables) -> Text {
    let parameter = pattern!(r#"([A-Za-z0-9_-]+)(?:=("[^"]*"|'[^']*'|\(.*?\)|[^ ]*))?"#);
    substitute(body, pattern!(r"\{\{(.*?)\}\}"), |found, span| {
        let name = found[1].trim();
        let value = match parameter.captures_iter(parameters).find(|declared| declared[1] == *name)
        {
            Some(declared) => {
                let default = declared.get(2).and_then(|default| literal(default.as_str()));
                default
                    .filter(|default| !default.is_empty())
                    .map(|default| parameters.part(default))
            }
            None => variables.get(name).cloned().flatten(),
        };
        let hop = Hop { passage: Passage::Variable, name: name.into(), span };
        Some(value.map_or_else(|| Text::unknown_words(span), |value| value.through(&hop)))
    })
}

/// A recipe with a `#!` line is one script; in any other, each line has a shell of its own.
fn run_recipe(project: &Project, body: &Text, shell: Dialect, way: Way) -> Vec<Way> {
    if let Some(interpreter) = body.trim_start().lines().next().and_then(|it| it.strip_prefix("#!"))
    {
        if !interpreter.contains("sh") {
            return Vec::new();
        }
        let indent = &body[..body.len() - body.trim_start().len()].trim_start_matches('\n');
        let mut script = Text::default();
        body.split_inclusive('\n')
            .for_each(|line| script.push(&body.part(line.strip_prefix(indent).unwrap_or(line))));
        return run_process(project, dialect_of(interpreter), &script, vec![way]);
    }
    let body = substitute(body, pattern!(r"\\\n[ \t]*"), |_, _| Some(Text::default()));
    body.lines().fold(vec![way], |ways, line| {
        run_process(
            project,
            shell,
            &body.part(line.trim_start_matches([' ', '\t', '@', '-'])),
            ways,
        )
    })
}
