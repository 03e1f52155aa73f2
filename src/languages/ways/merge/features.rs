//! What a way shows: the pieces of its commands and variables, and its outcomes.

use std::hash::{BuildHasher, Hash};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::languages::ways::way::Status;
use crate::languages::ways::{Flow, Way};
use crate::model::{Limit, Step};
use crate::source::Text;

/// What a way shows that those before it do not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum News {
    Nothing,
    /// Only what later steps expect of these steps is left to check on it.
    PastSteps,
    State,
}

/// The variables that matter and that not all the ways share.
pub fn differing_variables(ways: &[Way]) -> FxHashSet<Rc<str>> {
    let mut differing = FxHashSet::default();
    let Some((first, others)) = ways.split_first() else { return differing };
    for other in others.iter().filter(|other| other.flow != Flow::Failed) {
        for (name, _, theirs) in first.process.variables.differences(&other.process.variables) {
            if theirs.is_some() && !differing.contains(name) && !other.is_idle(name) {
                differing.insert(name.clone());
            }
        }
    }
    differing
}

pub fn covering<'a>(
    ways: impl Iterator<Item = &'a Way>,
    differing: &FxHashSet<Rc<str>>,
) -> Vec<News> {
    let mut seen = Features::default();
    seen.hashes.reserve(256);
    ways.map(|way| seen.add(way, differing)).collect()
}

/// Each piece of a step, as a hash.
pub fn features(step: &Step) -> Vec<u64> {
    match step {
        Step::Run(invocation) => {
            let context = &invocation.context;
            let command = hash((invocation.span, &invocation.callers));
            let place = hash((command, &context.directories, context.os, &context.versions));
            pieces(command, &invocation.words).chain([place]).collect()
        }
        Step::Needs(need) => vec![hash(need)],
        Step::Fault(fault) => vec![hash((fault.span, &fault.flaw, &fault.subject))],
        // A limit is named once, wherever each way met it.
        Step::Unchecked { span, limit } if matches!(**limit, Limit::Exceeded(..)) => {
            vec![hash((span.file, limit))]
        }
        Step::Unchecked { span, .. } => vec![hash(span)],
        Step::Makes(_) | Step::Opaque => Vec::new(),
    }
}

fn pieces(owner: u64, texts: &[Text]) -> impl Iterator<Item = u64> {
    texts.iter().flat_map(Text::spans).map(move |piece| hash((owner, piece)))
}

/// What the ways so far show: each piece of each command and variable, and each outcome.
#[derive(Default)]
pub struct Features {
    hashes: FxHashSet<u64>,
    /// Shared parts that need no second look.
    visited: FxHashSet<(Ending, *const ())>,
    /// Of the way being added. A way that has ended covers nothing for one that goes on.
    ending: Ending,
}

type Ending = Option<(Flow, Status)>;

impl Features {
    fn add(&mut self, way: &Way, variables: &FxHashSet<Rc<str>>) -> News {
        self.ending = Some((way.flow, way.status));
        let has_new_steps = self.add_steps(way);
        let before = self.hashes.len();
        self.note(());
        if way.flow != Flow::Failed {
            self.add_state(way, variables);
        }
        match (self.hashes.len() > before, has_new_steps) {
            (true, _) => News::State,
            (false, true) => News::PastSteps,
            (false, false) => News::Nothing,
        }
    }

    pub fn add_steps(&mut self, way: &Way) -> bool {
        let before = self.hashes.len();
        let mut next = way.last_step.as_ref();
        while let Some(taken) = next.filter(|taken| self.is_unvisited(Rc::as_ptr(taken))) {
            taken.features.iter().for_each(|feature| self.note_hash(*feature));
            next = taken.earlier.as_ref();
        }
        self.hashes.len() > before
    }

    /// Whether the caller of a script that the way has left could tell it from those so far.
    pub fn add_result(&mut self, way: &Way) -> bool {
        let before = self.hashes.len();
        self.ending = Some((way.flow, way.status));
        self.note_texts(1, way.streams.output.as_slice());
        self.note(());
        self.add_written(way);
        self.hashes.len() > before
    }

    fn add_state(&mut self, way: &Way, variables: &FxHashSet<Rc<str>>) {
        let context = &way.context;
        self.note(&context.directories);
        self.note((context.os, &context.versions));
        if self.is_unvisited(way.process.arguments.as_ptr()) {
            self.note_texts(0, &way.process.arguments);
        }
        self.note_texts(1, way.streams.output.as_slice());
        for assumption in &way.choices.assumptions {
            let feature = hash((self.ending, assumption.feature));
            if !self.hashes.contains(&feature) && !way.is_idle(&assumption.subject) {
                self.hashes.insert(feature);
            }
        }
        self.add_written(way);
        for name in variables {
            if let Some(variable) = way.process.variables.get(name)
                && self.is_unvisited(Rc::as_ptr(variable))
            {
                self.note_texts(hash(name), &variable.elements);
            }
        }
    }

    fn add_written(&mut self, way: &Way) {
        if self.is_unvisited(Arc::as_ptr(&way.context.written)) {
            for (path, file) in way.context.written.iter() {
                self.note_texts(hash(path), std::slice::from_ref(&file.text));
            }
        }
    }

    fn note_texts(&mut self, owner: u64, texts: &[Text]) {
        pieces(owner, texts).for_each(|piece| self.note_hash(piece));
    }

    fn note(&mut self, feature: impl Hash) {
        self.note_hash(hash(feature));
    }

    fn note_hash(&mut self, feature: u64) {
        self.hashes.insert(hash((self.ending, feature)));
    }

    fn is_unvisited<Part>(&mut self, part: *const Part) -> bool {
        self.visited.insert((self.ending, part.cast()))
    }
}

pub fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// Sums up a way's steps, given the sum of those before `step`.
pub fn fingerprint(earlier: u64, step: &Step) -> u64 {
    match step {
        Step::Opaque => earlier,
        Step::Run(invocation) => {
            let words: Vec<_> = invocation.words.iter().map(Text::as_str).collect();
            hash((earlier, invocation.span, words, &invocation.context.directories))
        }
        _ => hash((earlier, step)),
    }
}
