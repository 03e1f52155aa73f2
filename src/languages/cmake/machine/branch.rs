//! Takes every arm of an undecided branch, and merges what they leave.

use std::mem::take;

use rustc_hash::FxHashMap;

use super::store::Changes;
use super::{Machine, Reached};
use crate::languages::cmake::code::Statement;
use crate::languages::cmake::slice::Vertex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Next,
    Leave(Exit),
    /// No way goes on from here: each has failed, or waits where its exit leads.
    Dead,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Return,
    Break,
    Continue,
}

#[derive(Default)]
pub struct Branching {
    /// How many arms have run, of all branches.
    pub arms: usize,
    /// How many passes of each loop, by its address, have met something unknown.
    pub unsure_passes: FxHashMap<usize, usize>,
    open_arms: usize,
    /// How many of those have a rival that is known to survive.
    rivalled_arms: usize,
    landings: Vec<Landing>,
    /// The ways that took an exit under an unknown condition, by the position of its landing.
    waiting: Vec<(usize, Changes)>,
}

/// The start of the function, file, loop or pass that an exit ends.
#[derive(Clone, Copy)]
struct Landing {
    exit: Exit,
    mark: usize,
    depth: usize,
    /// In a survey, the statement that the exit ends.
    owner: Option<Vertex>,
}

/// The arms of one branch that have run so far.
#[derive(Default)]
pub struct Fork {
    /// Of the arms that reach the end of the branch.
    changes: Option<Changes>,
    /// How many arms do not fail.
    survivors: usize,
    /// Of the last survivor, or while there is none, of the failure under the most conditions.
    guards: Vec<Reached>,
}

impl Machine<'_> {
    /// How many unknown conditions decide whether the present command runs.
    pub fn doubt(&self) -> usize {
        self.branching.open_arms + self.branching.waiting.len()
    }

    /// Whether a way that avoids the present command goes on, so that no guard here can stand.
    pub fn may_not_run(&self) -> bool {
        self.has_waiting_ways() || self.branching.rivalled_arms > 0
    }

    /// Runs an arm that has a rival which cannot fail.
    pub fn run_rivalled(&mut self, run: impl FnOnce(&mut Self) -> Flow) -> Flow {
        self.branching.rivalled_arms += 1;
        let flow = run(self);
        self.branching.rivalled_arms -= 1;
        flow
    }

    /// How many ways have left early.
    pub(super) fn waiting_ways(&self) -> usize {
        self.branching.waiting.len()
    }

    /// Whether some way has left early, and so skips the present command.
    pub fn has_waiting_ways(&self) -> bool {
        !self.branching.waiting.is_empty()
    }

    pub fn run_arm(&mut self, fork: &mut Fork, run: impl FnOnce(&mut Self) -> Flow) {
        let (start, guards, waiting) =
            (self.store.checkpoint(), self.guards.len(), self.branching.waiting.len());
        self.branching.arms += 1;
        self.branching.open_arms += 1;
        let flow = if fork.survivors > 0 { self.run_rivalled(run) } else { run(self) };
        self.branching.open_arms -= 1;
        if let Flow::Leave(exit) = flow {
            self.wait_at_landing(exit);
        }
        let guards = self.guards.split_off(guards);
        let blamed = |guards: &[Reached]| guards.last().map(|guard| guard.conditions.len());
        if flow == Flow::Next || self.branching.waiting.len() > waiting {
            fork.survivors += 1;
            fork.guards = guards;
        } else if fork.survivors == 0 && blamed(&guards) > blamed(&fork.guards) {
            fork.guards = guards;
        }
        let changes = self.store.undo(start.mark);
        self.store.release(start);
        if flow == Flow::Next {
            self.merge_into(&mut fork.changes, changes);
        }
    }

    /// A run that gets past the branch took its only surviving arm, whose guards thus stand.
    pub fn join(&mut self, fork: Fork) -> Flow {
        if fork.survivors <= 1 && self.budget.exhausted.is_none() {
            self.guards.extend(fork.guards);
        }
        self.resume(fork.changes)
    }

    /// Runs something if the condition holds, and as one of two arms if that is not known.
    pub fn run_when(&mut self, holds: Option<bool>, run: impl FnOnce(&mut Self) -> Flow) -> Flow {
        match holds {
            Some(true) => run(self),
            Some(false) => Flow::Next,
            None => self.run_either(|machine| machine.run_rivalled(run), |_| Flow::Next),
        }
    }

    pub fn run_either(
        &mut self,
        one: impl FnOnce(&mut Self) -> Flow,
        other: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let mut fork = Fork::default();
        self.run_arm(&mut fork, one);
        self.run_arm(&mut fork, other);
        self.join(fork)
    }

    /// Runs the code that `exit` leaves, and gathers all the ways to its end.
    pub fn catch(&mut self, exit: Exit, run: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let (position, start) = (self.branching.landings.len(), self.store.checkpoint());
        let mark = start.mark;
        let owner = self.survey.as_ref().and_then(|survey| survey.graph.current());
        self.branching.landings.push(Landing { exit, mark, depth: self.store.depth(), owner });
        let flow = Some(run(self)).filter(|flow| *flow != Flow::Leave(exit)).unwrap_or(Flow::Next);
        self.branching.landings.pop();
        let arrived: Vec<_> =
            self.branching.waiting.extract_if(.., |(landing, _)| *landing == position).collect();
        if arrived.is_empty() {
            self.store.release(start);
            return flow;
        }
        if let Flow::Leave(further) = flow {
            self.wait_at_landing(further);
        }
        let mut merged = Some(self.store.undo(mark)).filter(|_| flow == Flow::Next);
        self.store.release(start);
        for (_, changes) in arrived {
            self.merge_into(&mut merged, changes);
        }
        self.resume(merged)
    }

    /// The scope of the function or file that a `return` ends, however many blocks lie between.
    pub fn depth_of_return(&self) -> usize {
        self.landing_of(Exit::Return).map_or(self.store.depth(), |landing| landing.depth)
    }

    fn landing_of(&self, exit: Exit) -> Option<&Landing> {
        self.branching.landings.iter().rfind(|landing| landing.exit == exit)
    }

    pub fn leave_by(&mut self, exit: Exit) -> Flow {
        let owner = self.landing_of(exit).and_then(|landing| landing.owner);
        self.record(|graph| graph.note_exit(owner));
        Flow::Leave(exit)
    }

    /// In a survey, runs code that no way has reached, and forgets its effect.
    pub fn explore(&mut self, body: &[Statement]) {
        if self.is_unexplored(body) {
            self.run_aside(|machine| machine.run(body));
        }
    }

    pub fn is_unexplored(&self, body: &[Statement]) -> bool {
        self.survey
            .as_ref()
            .zip(body.first())
            .is_some_and(|(survey, first)| !survey.has_visited(first))
    }

    pub fn run_aside(&mut self, run: impl FnOnce(&mut Self) -> Flow) {
        let waiting = self.branching.waiting.len();
        self.run_arm(&mut Fork::default(), run);
        self.branching.waiting.truncate(waiting);
    }

    fn wait_at_landing(&mut self, exit: Exit) {
        let landings = &self.branching.landings;
        let Some(position) = landings.iter().rposition(|landing| landing.exit == exit) else {
            return;
        };
        let Landing { mark, depth, .. } = landings[position];
        self.spend(self.store.mark() - mark);
        self.branching.waiting.push((position, self.store.changes(mark, depth)));
    }

    fn merge_into(&mut self, merged: &mut Option<Changes>, changes: Changes) {
        let all = match take(merged) {
            Some(earlier) => self.store.merge(earlier, changes, &mut self.blame),
            None => changes,
        };
        let lengths =
            all.iter().map(|(_, binding)| binding.text.as_ref().map_or(0, |text| text.len()));
        self.spend_on_text(lengths.sum());
        self.spend(all.len());
        *merged = Some(all);
    }

    fn resume(&mut self, changes: Option<Changes>) -> Flow {
        let Some(changes) = changes else { return Flow::Dead };
        self.store.apply(changes);
        Flow::Next
    }
}
