//! The work that all the ways from one start may take together.

use std::cell::{Cell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Way;
use crate::source::Span;

pub const MOST_COMMANDS: usize = 200_000;
/// A command that handles this many bytes counts twice.
const BYTES_A_COMMAND: usize = 256;

#[derive(Debug, Default)]
pub struct Budget {
    spent: Cell<usize>,
    /// The turns of loops that have run a build command, and how often any has.
    turns: RefCell<FxHashSet<(Span, Box<str>)>>,
    turn_count: Cell<usize>,
    /// How often each command has added ways.
    splits: RefCell<FxHashMap<Span, usize>>,
    visits: RefCell<FxHashSet<(Span, Vec<Span>)>>,
}

impl Budget {
    /// Pays for one command, if that is still possible.
    pub fn spend(&self) -> bool {
        self.spent.set(self.spent.get() + 1);
        !self.is_used_up()
    }

    pub fn spend_on(&self, bytes: usize) {
        self.spent.set(self.spent.get() + bytes / BYTES_A_COMMAND);
    }

    pub fn is_used_up(&self) -> bool {
        self.spent.get() > MOST_COMMANDS
    }

    /// How many ways may go on only for what later steps expect of their past ones.
    pub fn spare_ways(&self) -> usize {
        if self.is_thrifty() { 0 } else { 16 }
    }

    fn is_thrifty(&self) -> bool {
        self.spent.get() > MOST_COMMANDS / 100
    }

    pub fn is_visited_again(&self, place: Span, callers: &[Span]) -> bool {
        !self.visits.borrow_mut().insert((place, callers.to_vec()))
    }

    pub fn note_split(&self, command: Span) {
        *self.splits.borrow_mut().entry(command).or_default() += 1;
    }

    /// Whether other ways, calls or turns have already carried a command's branches onward.
    pub fn has_split_enough(&self, command: Span) -> bool {
        self.is_thrifty() && self.splits.borrow().get(&command).is_some_and(|count| *count >= 2)
    }

    /// How many ways may go on at all. Few are left once much is spent, to reach the script's end.
    pub fn most_ways(&self) -> usize {
        if self.spent.get() < MOST_COMMANDS / 2 { 512 } else { 2 }
    }

    pub fn note_turn(&self, variable: Span, value: &str) {
        self.turn_count.set(self.turn_count.get() + 1);
        self.turns.borrow_mut().insert((variable, value.into()));
    }

    /// Whether a loop has built with this value before. Nested loops are multiplied out only
    /// while that gives few builds; after that, each value is tried once.
    pub fn is_repeat(&self, variable: Span, value: &str) -> bool {
        const MULTIPLIED_TURNS: usize = 24;
        self.turn_count.get() > MULTIPLIED_TURNS
            && self.turns.borrow().contains(&(variable, value.into()))
    }
}

/// Says whether a script has so many words that its tree would take too much memory, and notes
/// that on the ways.
pub fn refuses(script: &str, span: Option<Span>, ways: &mut [Way]) -> bool {
    const MOST_MARKS: usize = 1_000_000;
    let mut marks = script.bytes().filter(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
    let is_too_long = script.len() > MOST_MARKS && marks.nth(MOST_MARKS).is_some();
    if let Some(span) = span.filter(|_| is_too_long) {
        let reason = format!("the script has more than the limit of {MOST_MARKS} blanks and signs");
        ways.iter_mut().for_each(|way| way.give_up(span, reason.as_str()));
    }
    is_too_long
}
