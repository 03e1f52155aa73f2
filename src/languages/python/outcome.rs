//! What a run comes to. It holds no origins: typed text is known by its word's index.

use std::sync::Arc;

use super::Interpreter;
use super::argparse::{Occurrence, Parse};
use super::control::{Ended, Failure, Flow, Way};
use super::environment::Inheritance;
use super::values::{Causes, Data, Id, Item, Name, Object, Str, Value};
use crate::model::{self, Tool};
use crate::source::{AbsolutePath, FileId, Span, Text};

#[derive(Default)]
pub struct Outcome {
    /// What happens on any path, in order, and whether it certainly does.
    pub events: Vec<(Event, bool)>,
    /// Why the driver stops, if no path ends well.
    pub failure: Option<Failure>,
    /// A path that ends well has gone through a parse.
    pub recovers: bool,
    pub occurrences: Vec<Occurrence>,
    /// The lines of `@file`s, which are numbered after the typed words.
    pub file_lines: Vec<Text>,
    /// The values in force at the end.
    pub dests: Vec<Dest>,
    /// The files whose code has run.
    pub modules: Vec<FileId>,
    /// The driver has code that makes a wheel.
    pub can_make_wheel: bool,
    /// Some calls were not followed to their end, so the events may not be all.
    pub has_left_calls: bool,
    pub given_up: Option<String>,
    /// A list went past its limit, and ends in an unknown part.
    pub has_cut_list: bool,
}

pub enum Event {
    Parsed(Parse),
    Warned(Notice),
    /// A warning whose category is a deprecation.
    Deprecated(Notice),
    Assigned(Assignment),
    Ran(Tool, Box<Command>),
    /// A program that is no tool, with words that flags decided.
    Handed(Box<Command>),
    /// Into this absolute folder.
    MadeWheel(Str),
}

#[derive(Clone, Debug)]
pub struct Blame {
    pub flags: Causes,
    pub enclosing: Causes,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Notice {
    pub blame: Blame,
    pub message: String,
}

/// The driver changes a dest after parsing.
pub struct Assignment {
    pub dest: Name,
    /// Those of the new value itself.
    pub causes: Causes,
    /// Those of the conditions around it.
    pub blame: Option<Blame>,
    /// The driver has called something under the innermost of them.
    pub follows_work: bool,
    /// The occurrences that the driver had acted on by then.
    pub used: Vec<usize>,
    pub span: Span,
}

#[derive(Clone)]
pub struct Command {
    /// As it is typed, or the path of another driver.
    pub program: Str,
    /// After the program's own word.
    pub words: Vec<(Str, bool)>,
    pub directory: Str,
    pub inheritance: Inheritance,
    /// The path and the text of each file that the driver has written.
    pub files: Vec<(AbsolutePath, Str)>,
    /// It has written or run more than those.
    pub after_opaque_step: bool,
    /// The flags that lead to the call.
    pub causes: Causes,
    pub span: Span,
}

pub struct Dest {
    pub name: Name,
    pub value: model::Value,
    pub causes: Causes,
}

impl Outcome {
    pub fn parses(&self) -> impl DoubleEndedIterator<Item = &Parse> {
        self.events.iter().filter_map(|(event, _)| match event {
            Event::Parsed(parse) => Some(parse),
            _ => None,
        })
    }

    pub fn commands(&self) -> impl Iterator<Item = (Tool, &Command, bool)> {
        self.events.iter().filter_map(|(event, certain)| match event {
            Event::Ran(tool, command) => Some((*tool, &**command, *certain)),
            _ => None,
        })
    }
}

impl Interpreter<'_> {
    pub fn finish(mut self, ending: Flow) -> Outcome {
        let succeeds = |way: &Way| {
            matches!(way, Way::Raise(raised) if raised.is_success).then_some(Value::NONE)
        };
        let ending = self.gather(ending, 0, succeeds);
        let mut failure = None;
        if let Err(Ended) = ending {
            // Every other failure left a path that went on.
            let raises = self.paths.exits.iter().filter_map(|exit| match &exit.way {
                Way::Raise(raised) => Some((raised, &exit.state)),
                _ => None,
            });
            if let Some((raised, state)) = raises.max_by_key(|(raised, _)| raised.serial) {
                failure = Some(raised.failure.clone());
                self.state = state.clone();
            }
        }
        let completed = self.budget.given_up.is_none();
        let is_certain = |index, was_alone| match completed {
            true => self.state.events.binary_search(&(index, true)).is_ok(),
            false => was_alone,
        };
        let events = std::mem::take(&mut self.effects.events).into_iter().enumerate();
        let events: Vec<_> = events
            .map(|(index, (event, was_alone))| (event, is_certain(index, was_alone)))
            .collect();
        let is_parse = |(index, _): &(usize, bool)| matches!(events[*index], (Event::Parsed(_), _));
        let recovers = failure.is_none() && self.state.events.iter().any(is_parse);
        let mut dests = Vec::new();
        for (event, _) in events.iter().rev().filter(|_| completed) {
            if let Event::Parsed(parse) = event {
                self.export_dests(parse.namespace, &mut dests);
            }
        }
        dests.shrink_to_fit();
        Outcome {
            events,
            failure: failure.filter(|_| completed),
            recovers,
            occurrences: self.parsing.occurrences,
            file_lines: self.parsing.file_lines,
            dests,
            modules: self.world.modules,
            can_make_wheel: self.world.can_make_wheel,
            has_cut_list: self.world.has_cut_list,
            has_left_calls: self.world.has_left_calls,
            given_up: self.budget.given_up,
        }
    }

    /// Adds the members of a namespace, unless a later one has given them.
    fn export_dests(&self, namespace: Id, dests: &mut Vec<Dest>) {
        let later = dests.len();
        for (name, value) in
            self.state.heap.record(namespace).iter().flat_map(|record| record.members.iter())
        {
            if !dests[..later].iter().any(|dest| dest.name == *name) {
                let (value, causes) = (self.export(value), self.causes_of(value));
                dests.push(Dest { name: Arc::clone(name), value, causes });
            }
        }
    }

    /// The value as the rest of flaglint knows values. Nested lists are flattened.
    pub fn export(&self, value: &Value) -> model::Value {
        match &value.data {
            Data::None => model::Value::Unset,
            Data::Bool(truth) => model::Value::Bool(*truth),
            Data::Object(id) if let Some(Object::List(_, items)) = self.state.heap.get(*id) => {
                let mut entries = Vec::new();
                for item in items {
                    let nested = item.value.id().and_then(|id| self.state.heap.items(id));
                    let parts = nested.unwrap_or(std::slice::from_ref(item));
                    let entry = |part: &Item| {
                        self.export_text(&part.value).filter(|_| !part.optional && !item.optional)
                    };
                    entries.extend(parts.iter().map(entry));
                }
                entries
                    .into_iter()
                    .collect::<Option<_>>()
                    .map_or(model::Value::Unknown, model::Value::List)
            }
            _ => self.export_text(value).map_or(model::Value::Unknown, model::Value::Text),
        }
    }

    pub fn export_text(&self, value: &Value) -> Option<String> {
        let value = self.enum_value(value).unwrap_or(value);
        match value.data {
            Data::Object(_) | Data::Nullable(_) => None,
            _ => self.plain_text(value).known().map(str::to_owned),
        }
    }
}
