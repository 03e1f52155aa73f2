//! The arms that a way has taken, and what the others would add to its commands.
//!
//! Ways do not combine independent branches, so a command may lack a flag that a second branch
//! would give it. Such a flag is optional, and never reported as missing.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Way;
use crate::model::{Invocation, Job, Step, Word};
use crate::source::{Passage, Span};

/// Forgetting the oldest only makes more flags optional.
const MOST_REMEMBERED: usize = 128;

/// One of the arms of an `if` or `case`, which exclude each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arm {
    pub choice: Span,
    pub body: Span,
}

impl Arm {
    /// Runs the arm, so that what it assigns is marked as conditional.
    pub fn run(self, mut ways: Vec<Way>, body: impl FnOnce(Vec<Way>) -> Vec<Way>) -> Vec<Way> {
        for way in ways.iter_mut().filter(|_| self.choice != self.body) {
            let arms = Rc::make_mut(&mut way.choices.arms);
            arms.retain(|arm| arm.choice != self.choice);
            arms.truncate(MOST_REMEMBERED);
            arms.insert(0, self);
        }
        ways.iter_mut().for_each(|way| way.choices.conjecture.is_past_guard = false);
        with_setting(ways, |way| &mut way.process.branch, Some(self.body), body)
    }

    fn excludes(self, place: Span) -> bool {
        self.choice.contains(place) && !self.body.contains(place)
    }
}

/// Runs `body` while a field, which all the ways agree on, has another value.
pub fn with_setting<Value: Clone>(
    mut ways: Vec<Way>,
    field: fn(&mut Way) -> &mut Value,
    value: Value,
    body: impl FnOnce(Vec<Way>) -> Vec<Way>,
) -> Vec<Way> {
    let Some(outer) = ways.first_mut().map(|way| field(way).clone()) else { return ways };
    ways.iter_mut().for_each(|way| *field(way) = value.clone());
    ways = body(ways);
    ways.iter_mut().for_each(|way| *field(way) = outer.clone());
    ways
}

impl Way {
    /// Whether the way has taken one of the arms of a choice.
    pub fn has_chosen(&self, choice: Span) -> bool {
        self.choices.arms.iter().any(|arm| arm.choice == choice)
    }

    /// Another turn of a loop may take another arm.
    pub fn forget_arms_within(&mut self, repetition: Span) {
        if self.choices.arms.iter().any(|arm| repetition.contains(arm.choice)) {
            Rc::make_mut(&mut self.choices.arms).retain(|arm| !repetition.contains(arm.choice));
        }
    }

    /// Notes the place of a value that whoever starts the script may replace.
    pub fn note_default(&mut self, written: Span) {
        if !self.choices.defaults.contains(&written) {
            let defaults = Rc::make_mut(&mut self.choices.defaults);
            defaults.truncate(MOST_REMEMBERED);
            defaults.insert(0, written);
        }
    }
}

/// A command as it is written, with the calls that lead to it.
type Site = (Span, Vec<Span>);

/// The flags that only some ways give to each command.
#[derive(Default)]
pub struct Alternatives(FxHashMap<Site, Flags>);

#[derive(Default)]
struct Flags {
    /// Those of the plainest way that no branch gave. A way without one has replaced it.
    basic: FxHashSet<String>,
    /// The others, each with the places on every route by which it came.
    conditional: FxHashMap<String, FxHashSet<Vec<Span>>>,
}

impl Alternatives {
    /// The plainest way comes first.
    pub fn of(ways: &[Way]) -> Self {
        let mut all = Self::default();
        let mut seen = FxHashSet::default();
        let commands = ways.iter().filter(|_| ways.len() > 1).flat_map(|way| commands(way.steps()));
        for command in commands.filter(|command| seen.insert(Arc::as_ptr(command))) {
            let is_first = !all.0.contains_key(&site(command));
            let known = all.0.entry(site(command)).or_default();
            for word in flags(command) {
                if is_first && !came_through_branch(word) {
                    known.basic.insert(word.as_str().to_owned());
                } else if !known.basic.contains(word.as_str()) {
                    let routes = known.conditional.entry(word.as_str().to_owned()).or_default();
                    routes.insert(places(word));
                }
            }
        }
        all
    }

    /// The way's job, in which each command knows its optional flags.
    pub fn job(&self, way: Way, name: &str) -> Job {
        let (arms, defaults, is_detour) =
            (way.choices.arms.clone(), way.choices.defaults.clone(), way.choices.detours > 0);
        let mut job = way.into_job(name);
        // What another turn of a loop gives is not optional: it belongs to that turn.
        let mut own: FxHashMap<Site, FxHashSet<String>> = FxHashMap::default();
        for command in commands(job.steps.iter()).filter(|_| !self.0.is_empty()) {
            let words = flags(command).map(|word| word.as_str().to_owned());
            own.entry(site(command)).or_default().extend(words);
        }
        for step in &mut job.steps {
            let Step::Run(command) = step else { continue };
            let site = site(command);
            let Some((known, own)) = self.0.get(&site).zip(own.get(&site)) else { continue };
            let is_excluded = |place: &Span| arms.iter().any(|arm| arm.excludes(*place));
            let is_open = |route: &Vec<Span>| !route.iter().any(is_excluded);
            let added = (known.conditional.iter())
                .filter(|(word, routes)| !own.contains(*word) && routes.iter().any(is_open))
                .map(|(word, _)| word.clone());
            // Whoever chose this branch may have replaced a default as well.
            let is_default = |place: &Span| defaults.iter().any(|it| it.contains(*place));
            let replaceable = flags(command)
                .filter(|word| is_detour && places(word).iter().any(is_default))
                .map(|word| word.as_str().to_owned());
            let mut optional: Vec<_> = added.chain(replaceable).collect();
            if !optional.is_empty() {
                optional.sort();
                Arc::make_mut(command).optional = optional;
            }
        }
        job
    }
}

fn commands<'a>(
    steps: impl Iterator<Item = &'a Step>,
) -> impl Iterator<Item = &'a Arc<Invocation>> {
    steps.filter_map(|step| match step {
        Step::Run(command) => Some(command),
        _ => None,
    })
}

fn site(command: &Invocation) -> Site {
    (command.span, command.callers.clone())
}

fn flags(command: &Invocation) -> impl Iterator<Item = &Word> {
    command.words.iter().filter(|word| word.starts_with('-') || word.contains('='))
}

fn came_through_branch(word: &Word) -> bool {
    word.pieces().any(|(_, origin)| origin.hops().any(|hop| hop.passage == Passage::Branch))
}

fn places(word: &Word) -> Vec<Span> {
    let mut places = Vec::new();
    for (_, origin) in word.pieces() {
        places.push(origin.span);
        places.extend(origin.hops().map(|hop| hop.span));
    }
    places
}
