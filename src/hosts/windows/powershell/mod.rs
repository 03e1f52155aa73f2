//! Runs PowerShell scripts: their statements and control flow.

mod calls;
mod cmdlets;
mod conditions;
mod expressions;
mod faults;
mod value;

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{in_branch, span_in};
use crate::hosts::script::{Flow, Split, Way, merge};
use crate::project::Project;
use crate::source::{Origin, Span, Text};
use crate::syntax::powershell::{Body, Jump, Kind, Node};
use value::Value;

/// The variable that collects what statements yield, while something waits for it.
const OUTPUT: &str = "output of a statement";

pub fn run(project: &Project, script: &Text, ways: Vec<Way>) -> Vec<Way> {
    let Some(whole) = script.span() else { return ways };
    let session = Session { project, functions: RefCell::default(), locals: RefCell::default() };
    let script = Rc::new(script.clone());
    let interpreter = Interpreter { session: &session, script, whole, captures: false };
    let mut ways = interpreter.run_script(None, ways);
    for way in ways.iter_mut().filter(|way| !matches!(way.flow, Flow::Running | Flow::Failed)) {
        way.flow = Flow::Exited;
    }
    ways
}

/// What a script shares with those that it sources.
struct Session<'a> {
    project: &'a Project,
    /// Also script blocks, by the variable that holds them.
    functions: RefCell<FxHashMap<String, (Rc<Text>, Arc<Body>)>>,
    /// For each running function, the variables that it has assigned.
    locals: RefCell<Vec<Vec<String>>>,
}

#[derive(Clone)]
struct Interpreter<'a> {
    session: &'a Session<'a>,
    script: Rc<Text>,
    whole: Span,
    /// What statements yield is added to [`OUTPUT`].
    captures: bool,
}

impl Interpreter<'_> {
    fn statements(&self, statements: &[Node], ways: Vec<Way>) -> Vec<Way> {
        statements.iter().fold(ways, |ways, statement| self.statement(statement, ways))
    }

    fn statement(&self, node: &Node, ways: Vec<Way>) -> Vec<Way> {
        let (running, mut done): (Vec<_>, Vec<_>) = ways.into_iter().partition(Way::is_running);
        if running.is_empty() {
            return done;
        }
        let span = self.span(node);
        for mut way in running {
            if way.spend(span) {
                done.extend(self.step(node, way));
            } else {
                done.push(way);
            }
        }
        merge(done)
    }

    fn step(&self, node: &Node, mut way: Way) -> Vec<Way> {
        match &node.kind {
            Kind::Block(statements) => self.statements(statements, vec![way]),
            Kind::Array(statements) if statements.iter().any(runs_statements) => {
                self.statements(statements, vec![way])
            }
            Kind::Command(command) => self.command(command, self.span(node), None, way),
            Kind::Pipeline(stages) => self.pipeline(stages, way),
            Kind::Assign { target, operator, value } => self.assign(target, *operator, value, way),
            Kind::If { clauses, otherwise } => {
                let arms = clauses.iter().map(|(condition, arm)| (condition, arm));
                self.choose(arms, otherwise.as_deref(), way, |node, way| self.test(node, way))
            }
            Kind::Switch { subject, is_plain, clauses } => {
                self.switch(subject, *is_plain, clauses, way)
            }
            Kind::ForEach { variable, items, body } => {
                let items = self.value(items, &way).into_items();
                self.repeat(variable, items, std::slice::from_ref(body), way)
            }
            Kind::Loop(body) => leave_loop(self.statement(body, vec![way])),
            Kind::Try { body, finally } => {
                let ways = self.statement(body, vec![way]);
                finally.iter().fold(ways, |ways, finally| self.statement(finally, ways))
            }
            Kind::Function(name, body) => {
                self.define(name, body);
                vec![way]
            }
            Kind::Jump(jump, value) => self.jump(*jump, value.as_deref(), way),
            Kind::Unary(operator, inner) if operator == "[void]" => {
                self.silent().statement(inner, vec![way])
            }
            Kind::Member(target, method, Some(arguments))
                if self.change_list(target, method, arguments, &mut way) =>
            {
                vec![way]
            }
            _ => {
                let value = self.value(node, &way);
                self.emit(value, &mut way);
                vec![way]
            }
        }
    }

    /// Runs the first arm whose condition holds.
    fn choose<'n>(
        &self,
        arms: impl Iterator<Item = (&'n Node, &'n Node)>,
        otherwise: Option<&Node>,
        way: Way,
        test: impl Fn(&Node, Way) -> Split,
    ) -> Vec<Way> {
        let run = |arm, ways| in_branch(ways, self.span(arm), |ways| self.statement(arm, ways));
        let (mut undecided, mut done) = (vec![way], Vec::new());
        for (condition, arm) in arms {
            let mut split = Split::default();
            undecided.into_iter().for_each(|way| split.extend(test(condition, way)));
            done.extend(run(arm, split.yes));
            undecided = merge(split.no);
        }
        done.extend(match otherwise {
            Some(arm) => run(arm, undecided),
            None => undecided,
        });
        done
    }

    fn switch(
        &self,
        subject: &Node,
        is_plain: bool,
        clauses: &[(Option<Node>, Node)],
        way: Way,
    ) -> Vec<Way> {
        let arms = clauses.iter().filter_map(|(pattern, arm)| Some((pattern.as_ref()?, arm)));
        let otherwise = clauses.iter().find(|(pattern, _)| pattern.is_none()).map(|(_, arm)| arm);
        leave_loop(self.choose(arms, otherwise, way, |pattern, way| {
            if is_plain { self.equals(subject, pattern, way) } else { Split::undecided(way) }
        }))
    }

    fn repeat(&self, variable: &str, items: Vec<Text>, body: &[Node], way: Way) -> Vec<Way> {
        leave_loop(items.into_iter().fold(vec![way], |mut ways, item| {
            for way in &mut ways {
                if matches!(way.flow, Flow::Continue(_) | Flow::Running) {
                    way.flow = Flow::Running;
                    let outer = std::mem::replace(&mut way.branch, item.span());
                    self.store(variable, Value::from_items(vec![item.clone()]), way);
                    way.branch = outer;
                }
            }
            self.statements(body, ways)
        }))
    }

    fn jump(&self, jump: Jump, value: Option<&Node>, way: Way) -> Vec<Way> {
        let code = value.and_then(|value| self.text(value, &way).parse::<i64>().ok());
        let flow = match jump {
            Jump::Break => Flow::Break(1),
            Jump::Continue => Flow::Continue(1),
            Jump::Return => Flow::Returned,
            Jump::Exit if code.unwrap_or(0) == 0 => Flow::Exited,
            Jump::Exit | Jump::Throw => Flow::Failed,
        };
        let mut ways = match value {
            Some(value) if jump == Jump::Return => self.statement(value, vec![way]),
            _ => vec![way],
        };
        ways.iter_mut().filter(|way| way.is_running()).for_each(|way| way.flow = flow);
        ways
    }

    fn assign(&self, target: &Node, operator: char, source: &Node, way: Way) -> Vec<Way> {
        if let (Kind::Variable(name), Kind::ScriptBlock(body)) = (&target.kind, &source.kind) {
            self.define(&format!("${name}"), body);
        }
        let store = |(mut way, value): (Way, Value)| {
            let value = match operator {
                '=' => value,
                '+' => self.value(target, &way).plus(value, self.span(source)),
                _ => Value::unknown(self.span(source)),
            };
            self.store_at(target, value, &mut way);
            way
        };
        self.capture(source, way).into_iter().map(store).collect()
    }

    /// The value of a node that may branch or run commands, on each way through it.
    fn capture(&self, node: &Node, mut way: Way) -> Vec<(Way, Value)> {
        if !runs_statements(node) {
            let value = self.value(node, &way);
            return vec![(way, value)];
        }
        let outer = way.elements(OUTPUT).map(<[Text]>::to_vec);
        way.forget(OUTPUT);
        let ways = Self { captures: true, ..self.clone() }.statement(node, vec![way]);
        let finish = |mut way: Way| {
            let items = way.elements(OUTPUT).unwrap_or_default().to_vec();
            match &outer {
                Some(outer) => way.set_elements(OUTPUT, outer.clone()),
                None => way.forget(OUTPUT),
            }
            // An array of one is unrolled too, but authors add to it as to any other.
            let is_array = self.script[node.range.clone()].contains("@(");
            (way, if is_array { Value::Array(items) } else { Value::from_items(items) })
        };
        ways.into_iter().map(finish).collect()
    }

    fn emit(&self, value: Value, way: &mut Way) {
        if self.captures {
            let mut items = way.elements(OUTPUT).unwrap_or_default().to_vec();
            items.extend(value.into_items());
            way.set_elements(OUTPUT, items);
        }
    }

    fn silent(&self) -> Self {
        Self { captures: false, ..self.clone() }
    }

    fn define(&self, name: &str, body: &Arc<Body>) {
        let function = (self.script.clone(), body.clone());
        self.session.functions.borrow_mut().insert(name.to_owned(), function);
    }

    fn span(&self, node: &Node) -> Span {
        self.span_of(node.range.clone())
    }

    fn span_of(&self, range: Range<usize>) -> Span {
        span_in(&self.script, range).unwrap_or(self.whole)
    }

    /// Text that a node stands for without spelling it.
    fn made(&self, text: &str, node: &Node) -> Text {
        Text::new(text, Origin::user(self.span(node)))
    }
}

fn runs_statements(node: &Node) -> bool {
    match &node.kind {
        Kind::Block(nodes) | Kind::Array(nodes) => nodes.iter().any(runs_statements),
        Kind::Member(_, method, _) => matches!(method.as_str(), "add" | "addrange"),
        Kind::Command(_)
        | Kind::Pipeline(_)
        | Kind::Assign { .. }
        | Kind::If { .. }
        | Kind::Switch { .. }
        | Kind::ForEach { .. }
        | Kind::Loop(_)
        | Kind::Try { .. } => true,
        _ => false,
    }
}

fn leave_loop(mut ways: Vec<Way>) -> Vec<Way> {
    for way in &mut ways {
        if matches!(way.flow, Flow::Break(_) | Flow::Continue(_)) {
            way.flow = Flow::Running;
        }
    }
    ways
}
