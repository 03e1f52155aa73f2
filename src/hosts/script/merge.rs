//! Keeps as few ways as cover every branch.
//!
//! Independent branches are not multiplied. Each is kept on the plainest way that takes it, so a
//! finding holds whenever that one branch is taken, and forty branches give forty-one ways.

use std::hash::{BuildHasher, Hash};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::way::Status;
use super::{Flow, Way};
use crate::model::{Job, Step};
use crate::source::Text;

/// Beyond this, branches share ways.
const MOST_PLAIN_WAYS: usize = 96;
const MOST_WAYS: usize = 512;

/// Joins the ways after a branch. They must stem from one job and one matrix leg.
pub fn merge(mut ways: Vec<Way>) -> Vec<Way> {
    if ways.len() < 2 {
        return ways;
    }
    ways.sort_by_key(|way| way.detours);
    let mut ways = unite_equal(ways);
    let mut needed = covering(ways.iter());
    if needed.iter().filter(|needed| **needed).count() > MOST_PLAIN_WAYS {
        let busiest_first = std::iter::once(&ways[0]).chain(ways[1..].iter().rev());
        needed = covering(busiest_first);
        needed[1..].reverse();
    }
    let mut needed = needed.into_iter();
    ways.retain(|_| needed.next() == Some(true));
    if ways.len() > MOST_WAYS {
        ways.truncate(MOST_WAYS);
        note_limit(&mut ways[0]);
    }
    ways
}

/// The jobs of ways that have come to their end, without those that check nothing new.
pub fn into_jobs(mut ways: Vec<Way>, name: &str) -> Vec<Job> {
    ways.sort_by_key(|way| (way.flow == Flow::Failed, way.detours));
    let mut seen = Features::default();
    ways.retain(|way| seen.add_steps(way) && way.steps().any(is_worth_checking));
    ways.into_iter().map(|way| way.into_job(name.to_owned())).collect()
}

/// Sums up a way's steps, given the sum of those before `step`.
pub(super) fn fingerprint(earlier: u64, step: &Step) -> u64 {
    match step {
        Step::Opaque => earlier,
        Step::Run(invocation) => {
            let words: Vec<_> = invocation.words.iter().map(Text::as_str).collect();
            hash((earlier, invocation.span, words, &invocation.context.directories))
        }
        _ => hash((earlier, step)),
    }
}

fn is_worth_checking(step: &Step) -> bool {
    matches!(step, Step::Run(_) | Step::Fault(_) | Step::Unchecked { .. })
}

fn note_limit(way: &mut Way) {
    let noted = way.steps().any(|step| matches!(step, Step::Unchecked { .. }));
    let place = way.branch.or(way.callers.last().copied()).or_else(|| {
        way.variables.0.values().flat_map(|variable| &variable.elements).find_map(Text::span)
    });
    if let Some(span) = place.filter(|_| !noted) {
        let reason = format!("the script has more than the limit of {MOST_WAYS} ways through it");
        way.push(Step::Unchecked { span, reason: reason.into() });
    }
}

/// Ways that differ only in what they assume become one, which assumes what both did.
fn unite_equal(ways: Vec<Way>) -> Vec<Way> {
    let mut united: Vec<Way> = Vec::with_capacity(ways.len());
    for way in ways {
        let Some(twin) = united.iter_mut().find(|kept| same_state(kept, &way)) else {
            united.push(way);
            continue;
        };
        if way.steps().next() == Some(&Step::Opaque) {
            twin.push(Step::Opaque);
        }
        if way.context.removed.len() > twin.context.removed.len() {
            twin.context.removed = way.context.removed.clone();
        }
        let shared = |from: &Way, other: &Way| {
            let mut assumptions = from.assumptions.clone();
            assumptions.retain(|it| other.decides(&it.subject, &it.claim) == Some(it.outcome));
            assumptions
        };
        let more = shared(&way, twin);
        twin.assumptions = shared(twin, &way);
        for assumption in more {
            if twin.decides(&assumption.subject, &assumption.claim).is_none() {
                twin.assumptions.push(assumption);
            }
        }
    }
    united
}

fn same_state(left: &Way, right: &Way) -> bool {
    (left.flow, left.status) == (right.flow, right.status)
        && left.fingerprint() == right.fingerprint()
        && left.variables == right.variables
        && left.output == right.output
        && left.functions == right.functions
        && left.arguments == right.arguments
        && left.directory_stack == right.directory_stack
        && left.context.directories == right.context.directories
        && left.context.os == right.context.os
        && left.context.versions == right.context.versions
        && left.context.mounts == right.context.mounts
        && left.context.written == right.context.written
}

/// For each way, whether it shows anything that those before it do not.
fn covering<'a>(ways: impl Iterator<Item = &'a Way>) -> Vec<bool> {
    let mut seen = Features::default();
    ways.map(|way| seen.add(way)).collect()
}

/// What the ways so far show: each piece of each command and variable, and each outcome.
#[derive(Default)]
struct Features {
    hashes: FxHashSet<u64>,
    /// Shared parts that need no second look.
    visited: FxHashSet<(Option<(Flow, Status)>, *const ())>,
    /// Of the way being added. A way that has ended covers nothing for one that goes on.
    ending: Option<(Flow, Status)>,
}

impl Features {
    fn add(&mut self, way: &Way) -> bool {
        self.ending = Some((way.flow, way.status));
        let before = self.hashes.len();
        self.note(());
        self.add_steps(way);
        if way.flow != Flow::Failed {
            self.add_state(way);
        }
        self.hashes.len() > before
    }

    fn add_steps(&mut self, way: &Way) -> bool {
        let before = self.hashes.len();
        let mut next = way.last_step.as_ref();
        while let Some(taken) = next.filter(|taken| self.is_unvisited(Rc::as_ptr(taken))) {
            match &taken.step {
                Step::Run(invocation) => {
                    let context = &invocation.context;
                    let command = hash((invocation.span, &invocation.callers));
                    self.note((command, &context.directories, context.os, &context.versions));
                    self.note_texts(command, &invocation.words);
                }
                Step::Needs(need) => self.note(need),
                Step::Fault(fault) => self.note((fault.primary.span, &fault.message)),
                Step::Unchecked { span, .. } => self.note(span),
                Step::Makes(_) | Step::Opaque => {}
            }
            next = taken.earlier.as_ref();
        }
        self.hashes.len() > before
    }

    fn add_state(&mut self, way: &Way) {
        let context = &way.context;
        self.note(&context.directories);
        self.note((context.os, &context.versions));
        self.note_texts(0, &way.arguments);
        self.note_texts(1, way.output.as_slice());
        for assumption in &way.assumptions {
            self.note((&assumption.subject, assumption.claim.as_str(), assumption.outcome));
        }
        if self.is_unvisited(Arc::as_ptr(&context.written)) {
            for (path, file) in context.written.iter() {
                self.note_texts(hash(path), std::slice::from_ref(&file.text));
            }
        }
        if self.is_unvisited(Rc::as_ptr(&way.variables.0)) {
            for (name, variable) in way.variables.0.iter() {
                if self.is_unvisited(Rc::as_ptr(variable)) {
                    self.note_texts(hash(name), &variable.elements);
                }
            }
        }
    }

    fn note_texts(&mut self, owner: u64, texts: &[Text]) {
        for (piece, origin) in texts.iter().flat_map(Text::pieces) {
            self.note((owner, piece, origin.span));
        }
    }

    fn note(&mut self, feature: impl Hash) {
        self.hashes.insert(hash((self.ending, feature)));
    }

    fn is_unvisited<Part>(&mut self, part: *const Part) -> bool {
        self.visited.insert((self.ending, part.cast()))
    }
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}
