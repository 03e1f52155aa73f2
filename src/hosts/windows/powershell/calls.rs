//! Calls of functions and scripts, and how their parameters are bound.

use std::rc::Rc;

use super::value::{self, Value};
use super::{Interpreter, faults};
use crate::hosts::script::{Flow, Way, merge};
use crate::hosts::windows::too_deep;
use crate::source::{MAX_NESTING, Span, Text, UNKNOWN_WORDS, path};
use crate::syntax::powershell::{self, Body, Command, Kind, Parameter};

/// An argument of a function, script or cmdlet.
#[derive(Clone)]
pub enum Passed {
    /// An unquoted `-Name`, with its dash.
    Name(Text),
    Value(Value),
}

impl Passed {
    /// A word of another program's command line.
    fn from_word(word: &Text) -> Self {
        if is_name(word) {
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
    /// Runs this interpreter's text. Without `arguments`, those of each way are passed.
    pub(super) fn run_script(&self, arguments: Option<&[Passed]>, mut ways: Vec<Way>) -> Vec<Way> {
        let parsed = powershell::parse(&self.script);
        for way in &mut ways {
            if let Some(step) =
                parsed.error.as_ref().and_then(|error| faults::unreadable(self, error, way))
            {
                way.push(step);
            }
            let own: Vec<_> = way.arguments.iter().map(Passed::from_word).collect();
            self.bind(&parsed.body.parameters, arguments.unwrap_or(&own), way);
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
                (_, Value::Scalar(word)) if is_name(written) => match word.split_once(':') {
                    Some((name, value)) if !name.contains('=') && !value.is_empty() => passed
                        .extend([
                            Passed::Name(word.slice(0..name.len() + 1)),
                            Passed::Value(Value::Scalar(word.part(value))),
                        ]),
                    _ => passed.push(Passed::Name(word)),
                },
                (_, value) => passed.push(Passed::Value(value)),
            }
        }
        passed
    }

    pub(super) fn call_function(
        &self,
        (script, body): (Rc<Text>, &Body),
        arguments: &[Passed],
        span: Span,
        way: Way,
    ) -> Vec<Way> {
        let caller = way.clone();
        self.session.locals.borrow_mut().push(Vec::new());
        let mut ways = self.call(script, span, way, |callee, mut way| {
            callee.bind(&body.parameters, arguments, &mut way);
            callee.statements(&body.statements, vec![way])
        });
        for local in self.session.locals.borrow_mut().pop().unwrap_or_default() {
            ways.iter_mut().for_each(|way| Value::copy(&local, Some(&caller), way));
        }
        ways
    }

    /// Runs the script at a tree path.
    pub(super) fn call_script(
        &self,
        tree_path: &str,
        is_sourced: bool,
        arguments: &[Passed],
        span: Span,
        way: Way,
    ) -> Vec<Way> {
        let Ok(file) = self.session.project.sources.load(tree_path) else { return vec![way] };
        let caller = way.clone();
        self.session.locals.borrow_mut().push(Vec::new());
        let mut ways = self.call(Rc::new(Text::whole_file(&file)), span, way, |callee, mut way| {
            way.script = Some(path::from_tree(tree_path).into());
            callee.run_script(Some(arguments), vec![way])
        });
        let locals = self.session.locals.borrow_mut().pop().unwrap_or_default();
        for way in &mut ways {
            way.script.clone_from(&caller.script);
            if way.flow == Flow::Exited {
                way.flow = Flow::Running;
            }
            for local in locals.iter().filter(|_| !is_sourced) {
                Value::copy(local, Some(&caller), way);
            }
        }
        ways
    }

    /// Enters other text, and comes back from it.
    pub(super) fn call(
        &self,
        script: Rc<Text>,
        span: Span,
        mut way: Way,
        run: impl FnOnce(&Self, Way) -> Vec<Way>,
    ) -> Vec<Way> {
        if way.callers.len() >= MAX_NESTING {
            way.push(too_deep(span));
            way.flow = Flow::Failed;
            return vec![way];
        }
        way.callers.push(span);
        let mut ways = run(&Self { script, whole: span, ..self.clone() }, way);
        for way in &mut ways {
            way.callers.pop();
            if way.flow == Flow::Returned {
                way.flow = Flow::Running;
            }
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
        let rest = Value::Array(rest.collect());
        for (parameter, value) in parameters.iter().zip(values) {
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
            None if parameter.is_switch => {
                Value::Scalar(Text::new("False", crate::source::Origin::user(span)))
            }
            None if may_be_given => {
                self.store(name, Value::NULL, way);
                return Value::copy(name, None, way);
            }
            None => Value::NULL,
        };
        self.store(name, default.clone(), way);
        match default {
            Value::Scalar(text) if may_be_given => {
                way.set_default(&value::subject(way, name), text)
            }
            Value::Array(items) if may_be_given && items.is_empty() => Value::copy(name, None, way),
            _ => {}
        }
    }
}

fn is_name(word: &str) -> bool {
    word.strip_prefix('-').is_some_and(|name| name.starts_with(char::is_alphabetic))
}

fn is_wholly_unknown(passed: &Passed) -> bool {
    matches!(passed, Passed::Value(Value::Array(items))
        if !items.is_empty() && items.iter().all(|item| item.starts_with(UNKNOWN_WORDS)))
}
