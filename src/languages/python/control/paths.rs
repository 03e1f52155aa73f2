//! Paths through the program: forks at unknown conditions, early exits, and what a known
//! condition makes the values set under it depend on.

use std::sync::Arc;

use super::exceptions::Raised;
use super::skimming::Skim;
use crate::languages::python::Interpreter;
use crate::languages::python::outcome::Blame;
use crate::languages::python::values::{Causes, Data, Heap, Id, Name, Object, Str, Value, Verdict};

/// Where the current path stands among the others.
#[derive(Default)]
pub struct Paths {
    pub conditions: Vec<Condition>,
    pub writes: Vec<Write>,
    pub exits: Vec<Exit>,
    /// An enclosing loop of unknown length will come round once more.
    pub will_repeat: bool,
    pub skim: Option<Skim>,
}

/// All that can differ between two paths.
#[derive(Clone)]
pub struct State {
    pub heap: Heap,
    /// The run's events that lie on this path, by rising index, and whether they certainly do.
    pub events: Arc<Vec<(usize, bool)>>,
    pub directory: Str,
}

/// The current path goes no further. Its state, if it has one, waits among the exits.
pub struct Ended;

pub type Flow<Output = Value> = Result<Output, Ended>;

#[derive(Clone)]
pub struct Exit {
    pub way: Way,
    pub state: State,
}

#[derive(Clone)]
pub enum Way {
    Return(Value),
    Break,
    Continue,
    Raise(Arc<Raised>),
}

pub struct Condition {
    /// `None` for an unknown condition.
    causes: Option<Causes>,
    /// The first object that was made under it.
    born: Id,
    /// How many calls were under way.
    calls: usize,
    /// How many calls of the project's functions, and acts on the world, there had been.
    calls_made: usize,
    /// The first thing that was printed under it.
    pub message: Option<String>,
}

/// A change to an object that is older than the innermost condition.
pub struct Write {
    pub object: Id,
    pub place: Place,
}

pub enum Place {
    /// A member, and how much of its text or list was there before.
    Member(Name, usize),
    Items(std::ops::Range<usize>),
    Entry(usize),
}

impl Interpreter<'_> {
    /// Takes the arm that the verdict selects, or both.
    pub fn branch(
        &mut self,
        verdict: Verdict,
        yes: impl FnOnce(&mut Self) -> Flow,
        no: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        match verdict.truth {
            Some(true) => self.because(verdict.causes, yes),
            Some(false) => self.because(verdict.causes, no),
            None => self.either(yes, no),
        }
    }

    /// Runs both arms from the current state and merges those that come to their end.
    pub fn either(
        &mut self,
        first: impl FnOnce(&mut Self) -> Flow,
        second: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let before = self.state.clone();
        self.enter(None);
        let first = first(self);
        let after_first = std::mem::replace(&mut self.state, before);
        let second = second(self);
        self.paths.conditions.pop();
        match (first, second) {
            (Ok(first), Ok(second)) => {
                let after_second = std::mem::replace(&mut self.state, after_first);
                Ok(self.merge(&first, &after_second, &second))
            }
            (Ok(first), Err(Ended)) => {
                self.state = after_first;
                Ok(first)
            }
            (Err(Ended), second) => second,
        }
    }

    /// Runs code for certain, or as one of two paths where it is `optional`.
    pub fn perhaps(&mut self, optional: bool, run: impl FnOnce(&mut Self) -> Flow) -> Flow {
        if optional { self.either(run, |_| Ok(Value::NONE)) } else { run(self) }
    }

    /// Runs code under a known condition. What it leaves behind depends on `causes`; what it uses
    /// up on the spot does not, or every word of a command would depend on the flag for its phase.
    pub fn because(&mut self, causes: Causes, run: impl FnOnce(&mut Self) -> Flow) -> Flow {
        if causes.is_empty() {
            return run(self);
        }
        let (born, writes, exits) = (self.next_id, self.paths.writes.len(), self.paths.exits.len());
        self.enter(Some(causes.clone()));
        let works = self.effects.works;
        let result = run(self);
        self.paths.conditions.pop();
        if self.effects.works > works {
            self.note_use(&causes);
        }
        let mut written = self.paths.writes.split_off(writes);
        written.retain(|write| write.object < born);
        self.charge(written.len() / 4);
        let influence = Influence { causes: &causes, born };
        for exit in self
            .paths
            .exits
            .iter_mut()
            .skip(exits)
            .filter(|exit| !matches!(exit.way, Way::Raise(_)))
        {
            written.iter().for_each(|write| influence.on_write(&mut exit.state.heap, write));
            if let Way::Return(value) = &mut exit.way {
                *value = influence.on_value(&mut exit.state.heap, value.clone(), 0);
            }
        }
        let result = result.map(|value| {
            written.iter().for_each(|write| influence.on_write(&mut self.state.heap, write));
            influence.on_value(&mut self.state.heap, value, 0)
        });
        if !self.paths.conditions.is_empty() {
            self.paths.writes.append(&mut written);
        }
        result
    }

    fn enter(&mut self, causes: Option<Causes>) {
        let condition = Condition {
            causes,
            born: self.next_id,
            calls: self.calls.len(),
            calls_made: self.effects.calls_made + self.effects.works,
            message: None,
        };
        self.paths.conditions.push(condition);
    }

    /// Whether a change to the object must be noted among the writes.
    pub fn is_watched(&self, object: Id) -> bool {
        let innermost = self.paths.conditions.iter().rfind(|condition| condition.causes.is_some());
        innermost.is_some_and(|condition| object < condition.born)
    }

    pub fn note_write(&mut self, object: Id, place: Place) {
        if self.is_watched(object) {
            self.paths.writes.push(Write { object, place });
        }
    }

    pub fn is_under_unknown_condition(&self) -> bool {
        self.paths.conditions.iter().any(|condition| condition.causes.is_none())
    }

    pub fn has_worked_under_condition(&self) -> bool {
        let made = self.effects.calls_made + self.effects.works;
        self.paths.conditions.last().is_some_and(|condition| condition.calls_made < made)
    }

    pub fn innermost_condition_is_unknown(&self) -> bool {
        self.paths.conditions.last().is_some_and(|condition| condition.causes.is_none())
    }

    /// The flags that lead to the current statement, unless an unknown condition has the last word.
    pub fn blame(&self) -> Option<Blame> {
        let (innermost, outer) = self.paths.conditions.split_last()?;
        let mut flags = innermost.causes.clone()?;
        if flags.iter().any(|cause| !cause.is_drivers_default()) {
            flags = flags.filtered(|cause| !cause.is_drivers_default());
        }
        let outer = outer.iter().rev().filter_map(|condition| condition.causes.as_ref());
        let enclosing = outer.fold(Causes::NONE, Causes::and);
        let enclosing =
            enclosing.filtered(|cause| !cause.is_drivers_default() && !flags.contains(&cause.root));
        // A helper such as `die(message)` is not the place to look at.
        let span = self.calls.get(innermost.calls).map_or(self.at, |call| call.site);
        Some(Blame { flags, enclosing, span })
    }

    /// Ends the current path, to go on where `way` leads.
    pub fn leave(&mut self, way: Way) -> Ended {
        self.paths.exits.push(Exit { way, state: self.state.clone() });
        Ended
    }

    /// Takes up the exits since `mark` that `arrives` gives a value for, beside the current path.
    pub fn gather(
        &mut self,
        mut current: Flow,
        mark: usize,
        arrives: impl Fn(&Way) -> Option<Value>,
    ) -> Flow {
        let mut index = mark;
        while let Some(exit) = self.paths.exits.get(index) {
            match arrives(&exit.way) {
                Some(value) => {
                    let exit = self.paths.exits.remove(index);
                    current = Ok(self.resume(current, exit.state, value));
                }
                None => index += 1,
            }
        }
        self.charge((index - mark) / 8);
        current
    }

    /// Adds a waiting path to the current one, which may have ended.
    pub fn resume(&mut self, current: Flow, state: State, value: Value) -> Value {
        match current {
            Ok(own) => self.merge(&own, &state, &value),
            Err(Ended) => {
                self.state = state;
                value
            }
        }
    }
}

/// What a known condition does to the values that were set under it.
struct Influence<'a> {
    causes: &'a Causes,
    born: Id,
}

impl Influence<'_> {
    fn on_write(&self, heap: &mut Heap, write: &Write) {
        match &write.place {
            Place::Member(name, kept) => {
                let Some(record) = heap.record(write.object) else { return };
                let Some(value) = record.members.get(name).cloned() else { return };
                let causes = if record.holds_options {
                    self.causes.through(name)
                } else {
                    self.causes.clone()
                };
                let value =
                    Influence { causes: &causes, born: self.born }.on_value(heap, value, *kept);
                if let Some(record) = heap.record_mut(write.object) {
                    record.members.insert(name.clone(), value);
                }
            }
            Place::Items(range) => {
                let items = heap.items_mut(write.object).into_iter().flatten();
                items
                    .take(range.end)
                    .skip(range.start)
                    .for_each(|item| item.value.causes.add(self.causes));
            }
            Place::Entry(index) => {
                if let Some((key, item)) =
                    heap.dict_mut(write.object).and_then(|dict| dict.entries.get_mut(*index))
                {
                    key.causes.add(self.causes);
                    item.value.causes.add(self.causes);
                }
            }
        }
    }

    /// The first `kept` bytes or items were there before, and owe nothing to the condition.
    fn on_value(&self, heap: &mut Heap, value: Value, kept: usize) -> Value {
        match &value.data {
            Data::Str(text) if kept > 0 => {
                Value { data: Data::Str(text.because(self.causes, kept)), ..value }
            }
            Data::Object(id)
                if *id >= self.born && matches!(heap.get(*id), Some(Object::List(..))) =>
            {
                let items = heap.items_mut(*id).into_iter().flatten().skip(kept);
                items.for_each(|item| item.value.causes.add(self.causes));
                value.because(self.causes)
            }
            _ => value.because(self.causes),
        }
    }
}
