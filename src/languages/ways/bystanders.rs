//! Lets ways wait while the plainest goes through a row of independent branches.
//!
//! A way that agrees with the plainest in all that a branch reads would split as that one does, and
//! [`merge`] would drop the second half again. Its first half only gains what the plainest assumes.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::assumptions::{Assumption, MOST_ASSUMPTIONS};
use super::conjecture::{Test, name_key};
use super::merge::{MOST_PLAIN_WAYS, merge};
use super::way::Status;
use super::{Flow, Way};
use crate::languages::texts::names;
use crate::source::{Span, Text};

/// So few ways are quicker to run than to compare.
const FEW_WAYS: usize = 8;

#[derive(Default)]
pub struct Bystanders {
    /// One for each branch since the first way began to wait.
    rounds: Vec<Round>,
    count: usize,
    /// The names in which any of them differs from the plainest way.
    concerns: FxHashSet<u64>,
}

struct Round {
    /// Those that have waited since this branch.
    ways: Vec<Way>,
    /// What the plainest way gained in it.
    assumptions: Vec<Rc<Assumption>>,
    tests: Vec<Test>,
}

impl Bystanders {
    /// Whether it is worth finding out what the statement at `span` reads.
    pub fn may_pass(&self, span: Span, ways: &[Way]) -> bool {
        (self.count > 0 || ways.len() > FEW_WAYS)
            && ways.first().is_some_and(|way| !way.budget.has_split_enough(span))
    }

    /// Runs a statement that only tests and assigns, and gives the ways that do not wait. `read`
    /// holds all that it reads, apart from the variables that it only adds to.
    pub fn pass(
        &mut self,
        span: Span,
        read: &[&str],
        mut ways: Vec<Way>,
        run: impl Fn(Vec<Way>) -> Vec<Way>,
    ) -> Vec<Way> {
        let read: FxHashSet<_> = read.iter().map(|name| name_key(name)).collect();
        if !read.is_disjoint(&self.concerns) {
            ways = self.rejoin(ways);
        }
        ways.iter_mut().for_each(|way| way.status = Status::Success);
        ways.sort_by_key(|way| way.choices.detours);
        let Some(leader) = ways.first().cloned() else { return ways };
        let assumed = leader.assumed_features();
        let may_wait = |way: &mut Way| {
            let differences = differences(&leader, &assumed, way)
                .filter(|names| names.iter().all(|name| !read.contains(name)));
            self.count += usize::from(differences.is_some());
            differences.map(|names| self.concerns.extend(names)).is_some()
        };
        let waiting = ways.extract_if(1.., may_wait).collect();
        self.rounds.push(Round { ways: waiting, assumptions: Vec::new(), tests: Vec::new() });

        let has_split = Cell::new(false);
        let run = |ways: Vec<Way>| {
            let (count, mut ways) = (ways.len(), run(ways));
            let running = ways.iter_mut().filter(|way| way.is_running());
            running.for_each(|way| way.status = Status::Success);
            has_split.set(has_split.get() || ways.len() > count);
            if ways.len() > count { merge(ways) } else { ways }
        };
        let is_full = self.count >= MOST_PLAIN_WAYS && ways.len() == 1;
        ways = run(ways);
        if is_full && ways.len() > 1 {
            // The way that has waited longest takes the branches in the plainest's place.
            let mut shared = run(Vec::from_iter(self.wake_oldest()));
            if shared.len() == ways.len() {
                ways.truncate(1);
                shared.remove(0);
            }
            ways.append(&mut shared);
        }
        let plainest = ways.iter().min_by_key(|way| way.choices.detours);
        match plainest.and_then(|after| gains(&leader, after)).zip(self.rounds.last_mut()) {
            Some((gains, round)) => (round.assumptions, round.tests) = gains,
            None if self.count == 0 => self.rounds.clear(),
            None => {
                ways.extend(run(self.wake()));
                ways = merge(ways);
            }
        }
        if has_split.get() {
            leader.budget.note_split(span);
        }
        ways
    }

    /// Adds the waiting ways to those that went on.
    pub fn rejoin(&mut self, mut ways: Vec<Way>) -> Vec<Way> {
        ways.extend(self.wake());
        ways
    }

    /// The latest first, as [`merge`] would have left them.
    fn wake(&mut self) -> Vec<Way> {
        let mut ways = Vec::new();
        for round in (0..self.rounds.len()).rev() {
            let waiting = std::mem::take(&mut self.rounds[round].ways);
            ways.extend(waiting.into_iter().map(|way| self.catch_up(way, round)));
        }
        *self = Self::default();
        ways
    }

    fn wake_oldest(&mut self) -> Option<Way> {
        let round = self.rounds.iter().position(|round| !round.ways.is_empty())?;
        let way = self.rounds[round].ways.pop()?;
        self.count -= 1;
        Some(self.catch_up(way, round))
    }

    fn catch_up(&self, mut way: Way, round: usize) -> Way {
        let missed = &self.rounds[round..];
        way.assume_all(missed.iter().flat_map(|round| &round.assumptions).cloned());
        way.note_plain_tests(missed.iter().flat_map(|round| &round.tests));
        way
    }
}

/// The names by which a statement could tell the ways apart. `None` if it would need none.
fn differences(leader: &Way, assumed: &FxHashSet<u64>, way: &Way) -> Option<Vec<u64>> {
    let is_alike = way.flow == Flow::Running
        && !way.choices.conjecture.is_past_guard
        && (way.builds() > 0) == (leader.builds() > 0)
        && way.streams.output.is_none()
        && way.process.arguments == leader.process.arguments
        && way.process.functions == leader.process.functions
        && way.context.directories == leader.context.directories
        && way.context.os == leader.context.os
        && way.context.mounts == leader.context.mounts
        && way.context.written == leader.context.written
        && way.context.removed == leader.context.removed;
    is_alike.then_some(())?;
    let variables = way.process.variables.differences(&leader.process.variables);
    let mut texts: Vec<&str> = variables.iter().map(|&(name, ..)| &**name).collect();
    // A branch that withdraws a default also changes what was made of it.
    let values = variables.iter().filter_map(|&(_, own, _)| own).flat_map(|it| &it.elements);
    let places: Vec<_> = values.flat_map(Text::spans).map(|(_, place)| place).collect();
    texts.extend(way.process.variables.iter().filter_map(|(name, variable)| {
        let default = variable.elements.first().filter(|_| variable.is_default)?.span()?;
        places.iter().any(|place| default.contains(*place)).then_some(&**name)
    }));
    for (one, other) in [(way, assumed), (leader, &way.assumed_features())] {
        let own = one.choices.assumptions.iter().filter(|it| !other.contains(&it.feature));
        texts.extend(own.map(|assumption| &*assumption.subject));
    }
    let mut keys: Vec<_> = way.choices.conjecture.chosen_variables().collect();
    for text in texts {
        names(text).next()?;
        keys.extend(names(text).map(name_key));
    }
    Some(keys)
}

/// What a way has assumed and tested since it was `before`, if nothing else about it has changed.
fn gains(before: &Way, after: &Way) -> Option<(Vec<Rc<Assumption>>, Vec<Test>)> {
    let (old, new) = (&before.choices, &after.choices);
    let kept = old.assumptions.last().map_or(Some(0), |last| {
        Some(new.assumptions.iter().rposition(|it| Rc::ptr_eq(it, last))? + 1)
    })?;
    let is_same = after.is_running()
        && (kept == old.assumptions.len() || new.assumptions.len() == MOST_ASSUMPTIONS)
        && (old.detours, &old.arms, &old.defaults) == (new.detours, &new.arms, &new.defaults)
        && before.step_count() == after.step_count()
        && before.process.variables.differences(&after.process.variables).is_empty()
        && before.machine.has_read_guess == after.machine.has_read_guess;
    let tests = new.conjecture.tests_since(&old.conjecture).filter(|_| is_same)?;
    Some((new.assumptions[kept..].to_vec(), tests.to_vec()))
}
