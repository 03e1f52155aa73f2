//! Calls of functions and scripts, and how their parameters are bound.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use super::value::{self, Value};
use super::{Interpreter, faults};
use crate::languages::ways::{Way, merge, names_build_program};
use crate::languages::windows::{in_call, leave_script};
use crate::project::Table;
use crate::source::{FileId, Hop, Origin, Passage, Span, Text, TreePath, UNKNOWN_WORDS};
use crate::syntax::powershell::{self, Command, Kind, Parameter};

/// An argument of a function, script or cmdlet.
#[derive(Clone)]
pub enum Passed {
    /// An unquoted `-Name`, with its dash.
    Name(Text),
    Value(Value),
}

impl Passed {
    /// A word of another program's command line.
    pub fn from_word(word: &Text) -> Self {
        if names_parameter(word) {
            Self::Name(word.clone())
        } else {
            Self::Value(Value::from_items(vec![word.clone()]))
        }
    }

    pub fn into_value(self) -> Value {
        match self {
            Self::Name(name) => Value::Scalar(name),
            Self::Value(value) => value,
        }
    }
}

impl Interpreter<'_> {
    /// Runs this interpreter's text. `start` gives the arguments of each way.
    pub(super) fn run_script(
        &self,
        mut ways: Vec<Way>,
        start: impl Fn(&mut Way) -> Vec<Passed>,
    ) -> Vec<Way> {
        static PARSED: Table<FileId, powershell::Script> = Table::new(|project, id| {
            powershell::parse(&Text::whole_file(&project.sources.get(*id)))
        });
        let project = self.session.project;
        let parse = || powershell::parse(&self.script);
        let file = self
            .script
            .exact_span()
            .filter(|span| span.range() == (0..project.sources.get(span.file).text.len()));
        let parsed = file.map_or_else(|| Arc::new(parse()), |it| PARSED.get(project, &it.file));
        for way in &mut ways {
            if let Some(step) =
                parsed.error.as_ref().and_then(|error| faults::unreadable(self, error, way))
            {
                way.push(step);
            }
            self.bind(&parsed.body.parameters, &start(way), way);
        }
        self.statements(&parsed.body.statements, ways)
    }

    pub(super) fn passed(&self, command: &Command, way: &Way) -> Vec<Passed> {
        let mut passed = Vec::new();
        for argument in command.arguments.iter().skip(1) {
            let written = &self.script[argument.node.range.clone()];
            match (&argument.node.kind, self.value(&argument.node, way)) {
                (Kind::Splat(_), Value::Table(entries)) => {
                    for [key, value] in entries.as_chunks().0 {
                        let mut name = self.made("-", &argument.node);
                        name.push(key);
                        name.push(&self.made(":", &argument.node));
                        passed.push(Passed::Name(name));
                        passed.push(Passed::Value(Value::from_items(vec![value.clone()])));
                    }
                }
                (Kind::Splat(_), items) => {
                    passed.extend(items.into_items().iter().map(Passed::from_word))
                }
                (_, Value::Scalar(word)) if names_parameter(written) => {
                    match word.split_once(':') {
                        Some((name, value)) if !name.contains('=') && !value.is_empty() => passed
                            .extend([
                                Passed::Name(word.slice(0..name.len() + 1)),
                                Passed::Value(Value::Scalar(word.part(value))),
                            ]),
                        _ => passed.push(Passed::Name(word)),
                    }
                }
                (_, value) => passed.push(Passed::Value(value)),
            }
        }
        passed
    }

    pub(super) fn call_function(
        &self,
        name: &str,
        command: &Command,
        span: Span,
        ways: Vec<Way>,
    ) -> Vec<Way> {
        let Some((script, body)) = self.session.functions.borrow().get(name).cloned() else {
            return ways;
        };
        let callee = self.entering(script, span);
        self.in_scope(ways, |ways| {
            in_call(ways, span, |mut ways| {
                for way in &mut ways {
                    callee.bind(&body.parameters, &self.passed(command, way), way);
                }
                callee.statements(&body.statements, ways)
            })
        })
    }

    /// Calls each function of this script that names a build tool and that no way has reached,
    /// with unknown arguments and in an unknown folder.
    pub(super) fn call_unused(&self, mut start: Way, ways: &[Way]) -> Vec<Way> {
        start.context.directories.clear();
        let mut functions: Vec<_> = self.session.functions.borrow().values().cloned().collect();
        functions.retain(|(script, _)| Rc::ptr_eq(script, &self.script));
        functions.sort_by_key(|(_, body)| body.statements.first().map(|first| first.range.start));
        let mut called: Vec<Way> = Vec::new();
        for (_, body) in functions {
            let Some(range) = body.range() else { continue };
            let span = self.span_of(range.clone());
            if names_build_program(self.session.project, &self.script[range])
                && !ways.iter().chain(&called).any(|way| way.has_built_within(span))
            {
                let mut way = start.clone();
                self.bind(&body.parameters, &[Passed::Value(Value::unknown(span))], &mut way);
                called.extend(self.statements(&body.statements, vec![way]));
            }
        }
        called
    }

    /// Runs the script at a tree path. A module is imported with no command of its own.
    pub(super) fn call_script(
        &self,
        tree_path: &TreePath,
        command: Option<&Command>,
        span: Span,
        ways: Vec<Way>,
    ) -> Vec<Way> {
        let Ok(file) = self.session.project.sources.load(tree_path) else { return ways };
        let callee = self.entering(Rc::new(Text::whole_file(&file)), span);
        let outer = ways.first().and_then(|way| way.process.script.clone());
        let run = |ways| {
            in_call(ways, span, |ways| {
                callee.run_script(ways, |way| {
                    let passed = command.map(|command| self.passed(command, way));
                    way.hand_over_environment();
                    way.process.script = Some(tree_path.absolute());
                    passed.unwrap_or_default()
                })
            })
        };
        let is_sourced = command.is_none_or(|command| command.is_sourced);
        leave_script(if is_sourced { run(ways) } else { self.in_scope(ways, run) }, outer)
    }

    /// The interpreter of other text, which is called at `span`.
    pub(super) fn entering(&self, script: Rc<Text>, span: Span) -> Self {
        Self { script, whole: span, ..self.clone() }
    }

    /// Undoes the assignments to local variables once `run` has ended.
    fn in_scope(&self, ways: Vec<Way>, run: impl FnOnce(Vec<Way>) -> Vec<Way>) -> Vec<Way> {
        self.session.locals.borrow_mut().push(BTreeSet::new());
        let mut ways = run(ways);
        let mut frames = self.session.locals.borrow_mut();
        let depth = frames.len();
        for local in frames.pop().unwrap_or_default() {
            ways.iter_mut().for_each(|way| value::bring_back(way, &local, depth));
        }
        merge(ways)
    }

    fn bind(&self, parameters: &[Parameter], arguments: &[Passed], way: &mut Way) {
        let (mut values, unnamed) = self.bind_names(parameters, arguments);
        let mut unnamed = unnamed.into_iter().peekable();
        let is_open = |passed: &Passed| {
            passed.clone().into_value().into_items().iter().any(|item| item.contains(UNKNOWN_WORDS))
        };
        for (parameter, value) in parameters.iter().zip(&mut values) {
            if value.is_none() && !parameter.is_switch && !parameter.takes_rest {
                let next = unnamed
                    .next_if(|next| matches!(next, Passed::Value(_)) && !is_wholly_unknown(next));
                *value = next.map(Passed::into_value);
            }
        }
        let rest: Vec<_> = unnamed.collect();
        let may_hold_more = rest.iter().any(is_open);
        let rest = rest.into_iter().flat_map(|passed| passed.into_value().into_items());
        let hop = Hop { passage: Passage::Argument, name: "$args".into(), span: self.whole };
        let rest = Value::Array(rest.collect()).through(&hop);
        for (parameter, value) in parameters.iter().zip(values) {
            let (name, span) =
                (parameter.name.as_str().into(), self.span_of(parameter.range.clone()));
            let value = value.map(|it| it.through(&Hop { passage: Passage::Argument, name, span }));
            match value.or_else(|| parameter.takes_rest.then(|| rest.clone())) {
                Some(value) => self.store(&parameter.name, value, way),
                None => self.bind_default(parameter, may_hold_more, way),
            }
        }
        self.store("args", rest, way);
    }

    /// The value that each parameter gets by its name, and the arguments that are left.
    fn bind_names(
        &self,
        parameters: &[Parameter],
        arguments: &[Passed],
    ) -> (Vec<Option<Value>>, Vec<Passed>) {
        let mut values = vec![None; parameters.len()];
        let mut unnamed = Vec::new();
        let mut arguments = arguments.iter().cloned();
        while let Some(argument) = arguments.next() {
            let Passed::Name(word) = &argument else {
                unnamed.push(argument);
                continue;
            };
            let name = word[1..].trim_end_matches(':').to_lowercase();
            let exact = parameters.iter().position(|parameter| parameter.name == name);
            let abbreviated = || parameters.iter().position(|it| it.name.starts_with(&name));
            match exact.or_else(abbreviated) {
                Some(index) if parameters[index].is_switch && !word.ends_with(':') => {
                    values[index] = word.origin().map(|at| Value::Scalar(Text::new("True", at)));
                }
                Some(index) => values[index] = arguments.next().map(Passed::into_value),
                None => unnamed.push(argument),
            }
        }
        (values, unnamed)
    }

    /// With `may_be_given`, an unknown argument may hold another value.
    fn bind_default(&self, parameter: &Parameter, may_be_given: bool, way: &mut Way) {
        let span = self.span_of(parameter.range.clone());
        let name = &parameter.name;
        let default = match &parameter.default {
            Some(default) => self.value(default, way),
            None if parameter.is_switch => Value::Scalar(Text::new("False", Origin::user(span))),
            None if may_be_given => {
                self.store(name, Value::NULL, way);
                return value::forget(way, name);
            }
            None => Value::NULL,
        };
        self.store(name, default.clone(), way);
        match default {
            Value::Scalar(text) if may_be_given => {
                way.set_default(&value::subject(way, name), text)
            }
            Value::Array(items) if may_be_given && items.is_empty() => value::forget(way, name),
            _ => {}
        }
    }
}

fn names_parameter(word: &str) -> bool {
    word.strip_prefix('-').is_some_and(|name| name.starts_with(char::is_alphabetic))
}

fn is_wholly_unknown(passed: &Passed) -> bool {
    matches!(passed, Passed::Value(Value::Array(items))
        if !items.is_empty() && items.iter().all(|item| item.starts_with(UNKNOWN_WORDS)))
}
