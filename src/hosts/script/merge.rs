//! Keeps as few ways as cover every branch.
//!
//! Independent branches are not multiplied. Each is kept on the plainest way that takes it, so a
//! finding holds whenever that one branch is taken, and forty branches give forty-one ways.

use std::hash::{BuildHasher, Hash};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::arms::Alternatives;
use super::way::Status;
use super::{Flow, Way};
use crate::model::{Job, Step};
use crate::source::{Span, Text, has_unknown};

/// Beyond this, branches share ways.
const MOST_PLAIN_WAYS: usize = 96;

/// Joins the ways after a branch. They must stem from one job and one matrix leg.
pub fn merge(mut ways: Vec<Way>) -> Vec<Way> {
    if ways.len() < 2 {
        return ways;
    }
    // A way that has ended for good is only compared once more, for its job.
    if ways.iter().any(|way| way.is_retired) {
        let retired: Vec<_> = ways.extract_if(.., |way| way.is_retired).collect();
        ways = merge(ways);
        ways.extend(retired);
        return ways;
    }
    ways.sort_by_key(|way| way.detours);
    ways[0].spend_on(ways.len() * 64);
    let differing = differing_variables(&ways);
    let mut ways = unite_equal(ways, &differing);
    if ways.len() == 1 {
        return ways;
    }
    let mut news = covering(ways.iter(), &differing);
    if news.iter().filter(|news| **news != News::Nothing).count() > MOST_PLAIN_WAYS {
        let busiest_first = std::iter::once(&ways[0]).chain(ways[1..].iter().rev());
        news = covering(busiest_first, &differing);
        news[1..].reverse();
    }
    let mut followed = 0;
    for (way, news) in ways.iter_mut().zip(&news) {
        if *news == News::PastSteps && way.is_running() {
            followed += 1;
            if followed > way.budget.spare_ways() {
                way.retire();
            }
        }
    }
    let mut news = news.into_iter();
    ways.retain(|_| news.next() != Some(News::Nothing));
    let most = ways[0].budget.most_ways();
    let mut surplus = ways.iter_mut().filter(|way| way.is_running()).skip(most);
    if let Some(first) = surplus.next() {
        note_limit(first);
        first.retire();
        surplus.for_each(Way::retire);
    }
    ways
}

/// The jobs of ways that have come to their end, without those that check nothing new.
pub fn into_jobs(mut ways: Vec<Way>, name: &str) -> Vec<Job> {
    ways.sort_by_key(|way| (way.flow == Flow::Failed && !way.is_retired, way.detours));
    let mut seen = Features::default();
    ways.retain(|way| seen.add_steps(way) && way.steps().any(is_worth_checking));
    let alternatives = Alternatives::of(&ways);
    ways.into_iter().map(|way| alternatives.job(way, name)).collect()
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
        let reason = "the script has more ways through it than the limit, and some were left here";
        way.push(Step::Unchecked { span, reason: reason.into() });
    }
}

/// Lets only those ways go on after a called script that the caller could tell apart. The others
/// took a branch that depends on the environment, and their build commands are all they add.
pub(super) fn retire_detours(ways: &mut [Way]) {
    let mut seen = Features::default();
    let plainest = ways
        .iter()
        .filter(|way| way.is_running())
        .map(|way| (way.builds() == 0, way.detours))
        .min();
    ways.sort_by_key(|way| (way.builds() == 0, way.detours));
    for way in ways.iter_mut().filter(|way| way.is_running()) {
        let before = seen.hashes.len();
        seen.ending = Some((way.flow, way.status));
        seen.note_texts(1, way.output.as_slice());
        seen.note(());
        seen.add_written(way);
        if seen.hashes.len() == before && Some((way.builds() == 0, way.detours)) != plainest {
            way.retire();
        }
    }
}

/// Runs a statement whose status nothing tests. Each way that comes by again, in a function or
/// a loop, would otherwise bring all the statement's branches with it once more.
pub fn sparingly(span: Span, ways: Vec<Way>, run: impl Fn(Vec<Way>) -> Vec<Way>) -> Vec<Way> {
    let Some(budget) = ways.first().map(|way| way.budget.clone()) else { return ways };
    if budget.has_split_enough(span) && ways.iter().all(|way| way.output.is_none()) {
        let plainly = |way: Way| {
            let builds = way.builds();
            keep_plainest(run(vec![way]), builds)
        };
        return ways.into_iter().flat_map(plainly).collect();
    }
    let count = ways.len();
    let ways = run(ways);
    if ways.len() > count {
        budget.note_split(span);
    }
    ways
}

/// Of the ways that stem from one, which had run `builds` commands, lets only the plainest go on.
fn keep_plainest(mut ways: Vec<Way>, builds: usize) -> Vec<Way> {
    let ends = |way: &Way| {
        matches!(way.flow, Flow::Failed | Flow::Exited) || way.status == Status::Aborted
    };
    ways.sort_by_key(|way| (ends(way), way.builds() == builds, !way.is_running(), way.detours));
    let mut others = ways.split_off(ways.len().min(1));
    others.retain(|way| way.builds() > builds);
    others.iter_mut().for_each(Way::retire);
    ways.extend(others);
    ways
}

/// Ways that differ in nothing that matters become one.
fn unite_equal(ways: Vec<Way>, differing: &FxHashSet<Rc<str>>) -> Vec<Way> {
    // Most pairs differ in a known value, which the hashes of those values tell quickly.
    let values = |way: &Way| -> Vec<Option<u64>> {
        let known = |name: &Rc<str>| way.elements(name).filter(|it| !is_unknown(it));
        let texts = |all: &[Text]| all.iter().fold(0, |sum, text| hash((sum, text.as_str())));
        differing.iter().map(|name| known(name).map(texts)).collect()
    };
    let mut united: Vec<(Way, Vec<Option<u64>>)> = Vec::with_capacity(ways.len());
    for way in ways {
        let own = if way.flow == Flow::Failed { Vec::new() } else { values(&way) };
        let covers = |kept: &[Option<u64>]| {
            kept.iter().zip(&own).all(|(kept, own)| own.is_none() || kept == own)
        };
        let twin = (united.iter_mut())
            .filter(|(kept, values)| covers(values) && same_state(kept, &way))
            .find_map(|(kept, _)| Some((loose_variables(kept, &way)?, kept)));
        match twin {
            Some((loose, twin)) => absorb(twin, &way, &loose),
            None => united.push((way, own)),
        }
    }
    united.into_iter().map(|(way, _)| way).collect()
}

fn is_unknown(elements: &[Text]) -> bool {
    matches!(elements, [only] if has_unknown(only) && only.chars().count() == 1)
}

/// A variable in which two ways differ, although one way can stand for both.
enum Loose {
    /// The other way does not know its value, so the plainer way's is a default.
    Default(Rc<str>),
    /// It reaches no build command. It becomes unknown, which is safe even if it does.
    Idle(Rc<str>),
}

/// `None` if the ways differ in a variable that matters.
fn loose_variables(plain: &Way, other: &Way) -> Option<Vec<Loose>> {
    let (ours, theirs) = (&plain.variables.0, &other.variables.0);
    if Rc::ptr_eq(ours, theirs) || plain.flow == Flow::Failed {
        return Some(Vec::new());
    }
    let mut loose = Vec::new();
    let mut theirs = theirs.iter().peekable();
    for (name, variable) in ours.iter() {
        while let Some((only_theirs, _)) = theirs.next_if(|(other, _)| *other < name) {
            plain.is_idle(only_theirs).then_some(())?;
        }
        match theirs.next_if(|(other, _)| *other == name).map(|(_, it)| it) {
            Some(same) if same == variable => {}
            Some(it)
                if it.elements != variable.elements
                    && (!is_unknown(&it.elements) || variable.elements.is_empty()) =>
            {
                loose.push(plain.is_idle(name).then(|| Loose::Idle(name.clone()))?);
            }
            _ => loose.push(Loose::Default(name.clone())),
        }
    }
    theirs.all(|(name, _)| plain.is_idle(name)).then_some(loose)
}

/// Makes `plain` stand for both ways. It assumes only what both did.
fn absorb(plain: &mut Way, other: &Way, loose: &[Loose]) {
    if other.steps().next() == Some(&Step::Opaque) {
        plain.push(Step::Opaque);
    }
    if other.context.removed.len() > plain.context.removed.len() {
        plain.context.removed = other.context.removed.clone();
    }
    let shared = |from: &Way, other: &Way| {
        let mut assumptions = from.assumptions.clone();
        assumptions.retain(|it| {
            other.assumptions.iter().any(|same| Rc::ptr_eq(same, it))
                || other.decides(&it.subject, &it.claim) == Some(it.outcome)
        });
        assumptions
    };
    let more = shared(other, plain);
    plain.assumptions = shared(plain, other);
    for variable in loose {
        match variable {
            Loose::Default(name) => plain.change(name, |variable| variable.is_default = true),
            Loose::Idle(name) => plain.forget(name),
        }
    }
    if plain.arms != other.arms {
        Rc::make_mut(&mut plain.arms).retain(|arm| other.arms.contains(arm));
    }
    for assumption in more {
        if plain.decides(&assumption.subject, &assumption.claim).is_none() {
            plain.assumptions.push(assumption);
        }
    }
}

fn same_state(left: &Way, right: &Way) -> bool {
    (left.flow, left.status) == (right.flow, right.status)
        && left.fingerprint() == right.fingerprint()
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

/// What a way shows that those before it do not.
#[derive(Clone, Copy, PartialEq, Eq)]
enum News {
    Nothing,
    /// Only what later steps expect of these steps is left to check on it.
    PastSteps,
    State,
}

/// The variables that matter and that not all the ways share.
fn differing_variables(ways: &[Way]) -> FxHashSet<Rc<str>> {
    let mut differing = FxHashSet::default();
    let Some((first, others)) = ways.split_first() else { return differing };
    for other in others.iter().filter(|other| other.flow != Flow::Failed) {
        let mut ours = first.variables.0.iter().peekable();
        let is_shared = Rc::ptr_eq(&first.variables.0, &other.variables.0);
        for (name, variable) in other.variables.0.iter().take_while(|_| !is_shared) {
            while ours.next_if(|(own, _)| !Rc::ptr_eq(own, name) && *own < name).is_some() {}
            let is_same =
                ours.peek().is_some_and(|(own_name, own)| *own_name == name && *own == variable);
            if !is_same && !other.is_idle(name) {
                differing.insert(name.clone());
            }
        }
    }
    differing
}

fn covering<'a>(ways: impl Iterator<Item = &'a Way>, differing: &FxHashSet<Rc<str>>) -> Vec<News> {
    let mut seen = Features::default();
    seen.hashes.reserve(256);
    ways.map(|way| seen.add(way, differing)).collect()
}

/// Each piece of a step, as a hash.
pub(super) fn features(step: &Step) -> Vec<u64> {
    match step {
        Step::Run(invocation) => {
            let context = &invocation.context;
            let command = hash((invocation.span, &invocation.callers));
            let place = hash((command, &context.directories, context.os, &context.versions));
            pieces(command, &invocation.words).chain([place]).collect()
        }
        Step::Needs(need) => vec![hash(need)],
        Step::Fault(fault) => vec![hash((fault.primary.span, &fault.message))],
        // A limit is named once, wherever each way met it.
        Step::Unchecked { span, reason } if reason.contains("limit") => {
            vec![hash((span.file, reason))]
        }
        Step::Unchecked { span, .. } => vec![hash(span)],
        Step::Makes(_) | Step::Opaque => Vec::new(),
    }
}

fn pieces(owner: u64, texts: &[Text]) -> impl Iterator<Item = u64> {
    let all = texts.iter().flat_map(Text::pieces);
    all.map(move |(piece, origin)| hash((owner, piece, origin.span)))
}

/// What the ways so far show: each piece of each command and variable, and each outcome.
#[derive(Default)]
struct Features {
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

    fn add_steps(&mut self, way: &Way) -> bool {
        let before = self.hashes.len();
        let mut next = way.last_step.as_ref();
        while let Some(taken) = next.filter(|taken| self.is_unvisited(Rc::as_ptr(taken))) {
            taken.features.iter().for_each(|feature| self.note_hash(*feature));
            next = taken.earlier.as_ref();
        }
        self.hashes.len() > before
    }

    fn add_state(&mut self, way: &Way, variables: &FxHashSet<Rc<str>>) {
        let context = &way.context;
        self.note(&context.directories);
        self.note((context.os, &context.versions));
        if self.is_unvisited(way.arguments.as_ptr()) {
            self.note_texts(0, &way.arguments);
        }
        self.note_texts(1, way.output.as_slice());
        for assumption in &way.assumptions {
            if self.is_unvisited(Rc::as_ptr(assumption)) && !way.is_idle(&assumption.subject) {
                self.note((&assumption.subject, assumption.claim.as_str(), assumption.outcome));
            }
        }
        self.add_written(way);
        for name in variables {
            if let Some(variable) = way.variables.get(name)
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

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}
