//! The `sh`, `bat` and `powershell` steps of a Jenkins pipeline.
//!
//! Groovy is not evaluated. Each block continues the steps before it, but nothing continues a
//! block, so that branches and parallel stages stay apart.

mod matrix;

use rustc_hash::FxHashMap;

use super::title::Title;
use super::values;
use crate::hosts::images::apply_image;
use crate::hosts::programs::PROGRAMS;
use crate::languages::script::run_process;
use crate::languages::texts::{substitute, without_returns};
use crate::languages::ways::{self, Dialect, Way, dialect_of};
use crate::model::{Context, Job, Medium, Os, Step};
use crate::project::Project;
use crate::source::{AbsolutePath, Hop, Origin, Passage, SourceFile, Span, Text, pattern};

/// Blocks that say something about the block around them.
const TRANSPARENT_BLOCKS: [&str; 4] = ["agent", "docker", "environment", "steps"];

pub fn jobs(project: &Project, file: &SourceFile) -> Vec<Job> {
    if !ways::mentions_build(project, &file.text) {
        return Vec::new();
    }
    let text = without_returns(file);
    let token = pattern!(
        r#"(?sx) //[^\n]* | /\*.*?\*/
           | '''(?:\\.|[^\\])*?''' | """(?:\\.|[^\\])*?"""
           | '(?:\\.|[^\\'\n])*' | "(?:\\.|\$\{[^}\n]*\}|[^\\"\n])*"
           | [A-Za-z_][A-Za-z0-9_.]* | [=!+]?= | [{}+\n;]"#
    );
    let tokens = token.find_iter(&text).map(|token| token.as_str());
    let mut tokens: Vec<_> = tokens.filter(|token| !token.starts_with('/')).collect();
    // A line that starts with `+` goes on with the one before.
    tokens.dedup_by(|next, first| {
        let goes_on = *first == "\n" && *next == "+";
        if goes_on {
            *first = *next;
        }
        goes_on
    });
    let statements: Vec<_> =
        tokens.split_inclusive(|token| matches!(*token, "{" | "}" | "\n" | ";")).collect();
    let mut way = Way::new(&PROGRAMS, Context::at_root(Medium::Script));
    way.export(
        "WORKSPACE",
        Text::new(AbsolutePath::project().as_str(), Origin::user(file.span(0..0))),
    );
    let mut pipeline = Pipeline {
        project,
        text: &text,
        constants: constants(&tokens),
        current: Block { name: String::new(), ways: vec![way] },
        around: Vec::new(),
        jobs: Vec::new(),
    };
    pipeline.statements(&statements);
    pipeline.jobs.extend(ways::into_jobs(pipeline.current.ways, ""));
    pipeline.jobs
}

struct Pipeline<'a> {
    project: &'a Project,
    text: &'a Text,
    /// The string that each Groovy variable is given, unless it is assigned in any other way too.
    constants: FxHashMap<&'a str, Option<&'a str>>,
    current: Block,
    /// Each open block's keyword, and the block to return to after it.
    around: Vec<(&'a str, Option<Block>)>,
    jobs: Vec<Job>,
}

#[derive(Clone)]
struct Block {
    /// That of the innermost stage.
    name: String,
    ways: Vec<Way>,
}

impl<'a> Pipeline<'a> {
    fn statements(&mut self, mut rest: &[&[&'a str]]) {
        while let Some((first, later)) = rest.split_first() {
            // A matrix cannot hold another.
            if *first == ["matrix", "{"] && self.around.iter().all(|(it, _)| *it != "matrix") {
                let body;
                (body, rest) = later.split_at(matrix::length_of_block(later));
                self.matrix(first, body);
            } else {
                self.statement(first);
                rest = later;
            }
        }
    }

    fn matrix(&mut self, header: &[&'a str], body: &[&[&'a str]]) {
        let (cells, limit) = matrix::cells(&body.concat());
        if let Some(limit) = limit {
            self.jobs.push(ways::unchecked_job(self.span(header[0]), limit));
        }
        for cell in cells {
            let (before, mut leg) = (self.jobs.len(), Vec::new());
            self.statement(header);
            for (axis, value) in cell {
                let name = self.string(axis);
                let hop = Hop {
                    passage: Passage::Matrix,
                    name: name.as_str().into(),
                    span: self.span(axis),
                };
                let value = self.string(value).through(&hop);
                self.current.ways.iter_mut().for_each(|way| way.export(&name, value.clone()));
                leg.push(values::entry(&name, &values::string(value, hop.span)));
            }
            self.statements(body);
            for job in &mut self.jobs[before..] {
                *job = Title::new(&job.name).with_entries(&leg, &leg).give(std::mem::take(job));
            }
        }
    }

    fn statement(&mut self, tokens: &[&'a str]) {
        let in_environment =
            self.around.last().is_some_and(|(keyword, _)| *keyword == "environment");
        match tokens {
            [header @ .., "{"] => self.open(header),
            [name, "=", value, rest @ ..] if in_environment || name.starts_with("env.") => {
                let is_plain = is_string(value)
                    && !rest.contains(&"+")
                    && self.around.iter().all(|(it, _)| !matches!(*it, "if" | "else"));
                let value =
                    if is_plain { self.string(value) } else { Text::unknown(self.span(value)) };
                let name = name.trim_start_matches("env.");
                // An assignment to `env` outlasts its block.
                let outer = self.around.iter_mut().filter_map(|(_, block)| block.as_mut());
                for block in outer.filter(|_| !in_environment) {
                    block.ways.iter_mut().for_each(|way| way.forget(name));
                }
                self.current.ways.iter_mut().for_each(|way| way.export(name, value.clone()));
            }
            ["image" | "docker", image, ..] if is_string(image) => self.enter_image(image),
            _ => self.step(tokens),
        }
        if tokens.last() == Some(&"}")
            && let Some((_, Some(mut outer))) = self.around.pop()
        {
            outer.ways.iter_mut().for_each(|way| way.push(Step::Opaque));
            let ended = std::mem::replace(&mut self.current, outer);
            self.jobs.extend(ways::into_jobs(ended.ways, &ended.name));
        }
    }

    fn open(&mut self, header: &[&'a str]) {
        let keyword = header.first().copied().unwrap_or_default();
        let outer = (!TRANSPARENT_BLOCKS.contains(&keyword)).then(|| self.current.clone());
        self.around.push((keyword, outer));
        let strings: Vec<_> =
            header.iter().filter(|it| is_string(it)).map(|it| self.string(it)).collect();
        let ways = self.current.ways.iter_mut();
        match (keyword, strings.as_slice()) {
            ("stage", [name, ..]) => self.current.name = name.to_string(),
            ("dir", [folder]) if header.len() == 2 => {
                ways.for_each(|way| way.change_directory(folder))
            }
            ("dir" | "ws", _) => ways.for_each(|way| way.context.directories.clear()),
            ("docker.image", [image, ..]) => ways.for_each(|way| apply_image(way, image)),
            ("withEnv", settings) => ways.for_each(|way| {
                for setting in settings {
                    if let Some((name, value)) = setting.split_once('=') {
                        way.export(name, setting.part(value));
                    }
                }
            }),
            _ => {}
        }
    }

    fn enter_image(&mut self, image: &str) {
        let image = self.string(image);
        self.current.ways.iter_mut().for_each(|way| apply_image(way, &image));
    }

    fn step(&mut self, tokens: &[&str]) {
        let is_step = |token: &&str| matches!(*token, "sh" | "bat" | "powershell" | "pwsh");
        let Some(start) = tokens.iter().position(is_step) else { return };
        let (keyword, arguments) = (tokens[start], &tokens[start + 1..]);
        let named = arguments.iter().position(|token| *token == "script");
        let arguments = &arguments[named.map_or(0, |at| at + 1)..];
        let span = self.span(keyword);
        let is_rewritten = arguments.get(1).is_some_and(|it| it.starts_with("replace"));
        let Some(script) = arguments.first().filter(|it| is_string(it) && !is_rewritten) else {
            return self.current.ways.iter_mut().for_each(|way| way.push(Step::Opaque));
        };
        let mut script = self.string(script);
        for [_, operand] in arguments[1..].as_chunks().0.iter().take_while(|[it, _]| *it == "+") {
            script.push(&if is_string(operand) {
                self.string(operand)
            } else {
                self.variable(operand, self.span(operand))
            });
        }
        let dialect = if keyword == "bat" { Dialect::Batch } else { dialect_of(keyword) };
        let mut ways = std::mem::take(&mut self.current.ways);
        for way in &mut ways {
            way.process.callers = vec![span];
            way.context.os = way.context.os.or((keyword == "bat").then_some(Os::Windows));
            way.context.expected_to_fail = tokens.contains(&"returnStatus");
        }
        self.current.ways = run_process(self.project, dialect, &script, ways);
    }

    fn string(&self, token: &str) -> Text {
        self.content(token, |name, span| self.variable(name, span))
    }

    /// A string without its quotes and escapes. Double quotes also expand variables.
    fn content(&self, token: &str, variable: impl Fn(&str, Span) -> Text) -> Text {
        let quotes =
            if token.len() >= 6 && token[..1].repeat(3).as_bytes() == &token.as_bytes()[..3] {
                3
            } else {
                1
            };
        let content = self.text.part(&token[quotes..token.len() - quotes]);
        let special = pattern!(
            r"(?s)\\(.)|\$\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}|\$([A-Za-z_][A-Za-z0-9_]*(?:\.[A-Za-z_][A-Za-z0-9_]*)*)"
        );
        substitute(&content, special, |found, span| match found.get(1) {
            Some(escaped) => Some(match escaped.as_str() {
                "\n" => Text::default(),
                "n" => Text::new("\n", Origin::user(span)),
                "t" => Text::new("\t", Origin::user(span)),
                _ => content.slice(escaped.range()),
            }),
            None if token.starts_with('"') => {
                Some(variable(found.get(2).or(found.get(3))?.as_str().trim(), span))
            }
            None => None,
        })
    }

    fn variable(&self, name: &str, span: Span) -> Text {
        let exported =
            self.current.ways.first().and_then(|way| way.variable(name.trim_start_matches("env.")));
        let constant = || {
            let token = self.constants.get(name).copied().flatten()?;
            Some(self.content(token, |_, span| Text::unknown_words(span)))
        };
        let hop = Hop { passage: Passage::Variable, name: name.into(), span };
        exported
            .or_else(constant)
            .map_or_else(|| Text::unknown_words(span), |value| value.through(&hop))
    }

    fn span(&self, token: &str) -> Span {
        self.text.part(token).span().expect("a part of a file has a place")
    }
}

fn is_string(token: &str) -> bool {
    token.starts_with(['"', '\''])
}

fn constants<'a>(tokens: &[&'a str]) -> FxHashMap<&'a str, Option<&'a str>> {
    let mut constants = FxHashMap::default();
    for &[name, operator, value, end] in tokens.array_windows() {
        if matches!(operator, "=" | "+=") {
            let is_plain = operator == "=" && is_string(value) && matches!(end, "\n" | ";");
            constants
                .entry(name)
                .and_modify(|known| *known = None)
                .or_insert(is_plain.then_some(value));
        }
    }
    constants
}
