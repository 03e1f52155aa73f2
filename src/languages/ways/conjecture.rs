//! Tells a configuration that a script offers from one that only joins the outcomes of its tests.
//!
//! One choice is an offer. Nothing shows that anybody makes two at once, or that a value which
//! matches one pattern fails another.

use std::rc::Rc;

use super::merge::hash;
use super::{Claim, Way};
use crate::model::{Artifact, Invocation, Pin, Presence, Step};
use crate::source::pattern;

#[derive(Clone, Debug, Default)]
pub struct Conjecture {
    holds: bool,
    /// The way has entered no arm since its last choice, as after `[ … ] || exit`. What follows is
    /// then that choice's arm.
    pub is_past_guard: bool,
    has_chosen: bool,
    /// The tests that could not be decided.
    tests: Rc<Vec<Test>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Test {
    variable: u64,
    subject: u64,
    is_equation: bool,
    /// Its outcome for a known value can be worked out.
    is_understood: bool,
    is_choice: bool,
    builds: usize,
}

impl Test {
    /// An equation names the value, which settles the other test.
    fn may_contradict(&self, other: &Self) -> bool {
        let is_settled = self.subject == other.subject
            && (self.is_equation && other.is_understood || other.is_equation && self.is_understood);
        self.variable == other.variable && !is_settled && (self.is_choice || other.is_choice)
    }
}

impl Conjecture {
    /// The [`name_key`]s of the variables whose tests the way has chosen an outcome of.
    pub fn chosen_variables(&self) -> impl Iterator<Item = u64> {
        self.tests.iter().filter(|test| test.is_choice).map(|test| test.variable)
    }

    /// `None` unless they are all that has changed.
    pub fn tests_since(&self, earlier: &Self) -> Option<&[Test]> {
        let is_same = (self.holds, self.is_past_guard) == (earlier.holds, earlier.is_past_guard);
        self.tests.get(earlier.tests.len()..).filter(|_| is_same)
    }
}

/// The same for a name in any case.
pub fn name_key(name: &str) -> u64 {
    name.bytes().fold(0, |sum, byte| hash((sum, byte.to_ascii_lowercase())))
}

impl Way {
    /// Notes the plain outcomes of tests, where the way has made no choice about their variables.
    pub fn note_plain_tests<'a>(&mut self, tests: impl Iterator<Item = &'a Test>) {
        let builds = self.builds();
        let tests = tests.map(|test| Test { builds, ..*test });
        Rc::make_mut(&mut self.choices.conjecture.tests).extend(tests);
    }

    /// Notes that the way has left the plainest path.
    pub fn note_choice(&mut self, cost: u32) {
        self.choices.detours += cost;
        self.choices.conjecture.holds |= self.choices.conjecture.has_chosen;
        (self.choices.conjecture.has_chosen, self.choices.conjecture.is_past_guard) = (true, true);
    }

    /// Notes the outcome of a test that could not be decided.
    pub fn note_test(&mut self, subject: &str, claim: Option<&Claim>, is_choice: bool) {
        let references = pattern!(r"(?-u)\$\((\w+)[):]|[$%!]\{?(?:env:)?(\w+)");
        let reference = subject.contains(['$', '%', '!']).then(|| references.captures(subject));
        let reference = reference.flatten();
        let name = reference.and_then(|found| found.get(1).or(found.get(2)));
        let test = Test {
            variable: name_key(name.map_or(subject, |name| name.as_str())),
            subject: hash(subject),
            is_equation: matches!(claim, Some(Claim::Equals(_))),
            is_understood: !matches!(claim, None | Some(Claim::Holds(_))),
            is_choice,
            builds: self.builds(),
        };
        let rival =
            self.choices.conjecture.tests.iter().find(|earlier| earlier.may_contradict(&test));
        self.choices.conjecture.holds |= rival.is_some();
        // The value that really leads here may have built something else.
        if rival.is_some_and(|earlier| earlier.builds < test.builds) {
            self.provide(Artifact::Tests, Presence::Maybe, None);
            self.push(Step::Opaque);
        }
        if !self.choices.conjecture.tests.contains(&test) {
            self.spend_on(self.choices.conjecture.tests.len());
            Rc::make_mut(&mut self.choices.conjecture.tests).push(test);
        }
    }

    /// Tells a command that it rests on a conjecture, and takes away the pins of unrelated arms.
    pub fn mark_conjecture(&self, command: &mut Invocation) {
        if !self.choices.conjecture.holds {
            return;
        }
        command.is_conjecture = true;
        command.branch =
            self.process.branch.or(self.choices.conjecture.is_past_guard.then_some(command.span));
        let pieces = || command.words.iter().flat_map(|word| word.pieces());
        let is_unrelated = |pin: &mut Pin| {
            let arm = self.choices.arms.iter().find(|arm| arm.body.contains(pin.span));
            arm.is_some_and(|arm| !pieces().any(|(_, origin)| arm.body.contains(origin.span)))
        };
        command.context.versions.cuda.take_if(is_unrelated);
        command.context.versions.tools.retain(|_, pin| !is_unrelated(pin));
    }
}
