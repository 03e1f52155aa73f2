//! Conditions that cannot be decided: a way takes both outcomes, and each remembers its own.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Way;
use super::merge::hash;
use super::variables::Variable;
use crate::model::Step;
use crate::source::{Span, Text, has_unknown, partial, wildcards};

/// What a condition says about its subject.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Claim {
    /// The subject has this value, which is known and may be empty.
    Equals(Text),
    /// The subject matches this shell pattern.
    Matches(String),
    /// The subject is a part of this text.
    Within(String),
    /// Any other test, in words that are the same for the same test.
    Holds(String),
}

#[derive(Debug)]
pub struct Assumption {
    /// A variable's name, or the text of any other expression.
    pub subject: Rc<str>,
    pub claim: Claim,
    pub outcome: bool,
    /// The subject's hash, by which it is found.
    key: u64,
    /// The same for all that make the same claim, and for all that also give it the same outcome.
    question: u64,
    pub feature: u64,
}

/// Forgetting only costs precision, and keeps very long scripts quick.
pub const MOST_ASSUMPTIONS: usize = 256;

/// Starts a subject that only its place tells from another.
const PLACE: &str = "<place>";

/// A subject for what has no words of its own. It stays out of a job's id, which outlasts edits.
pub fn subject_at(span: Span) -> String {
    format!("{PLACE}{span:?}")
}

/// The ways on which a condition is true, and those on which it is false.
#[derive(Debug, Default)]
pub struct Split {
    pub yes: Vec<Way>,
    pub no: Vec<Way>,
}

impl Split {
    pub fn decided(way: Way, outcome: bool) -> Self {
        let yes = Self { yes: vec![way], no: Vec::new() };
        if outcome { yes } else { yes.negated() }
    }

    /// Both outcomes of a condition that is not worth remembering.
    pub fn undecided(way: Way) -> Self {
        let mut detour = way.clone();
        detour.note_choice(1);
        Self { yes: vec![detour], no: vec![way] }
    }

    /// For a test of whether a file is there: where it is, something has made it.
    pub fn on_file(mut self) -> Self {
        self.yes.iter_mut().filter(|way| way.builds() > 0).for_each(|way| way.push(Step::Opaque));
        self
    }

    pub fn negated(self) -> Self {
        Self { yes: self.no, no: self.yes }
    }

    pub fn extend(&mut self, other: Self) {
        self.yes.extend(other.yes);
        self.no.extend(other.no);
    }
}

impl Assumption {
    pub fn is_about_arguments(&self) -> bool {
        self.subject.starts_with(|first: char| first.is_ascii_digit() || "#@*?".contains(first))
    }
}

impl Claim {
    pub fn as_str(&self) -> &str {
        match self {
            Self::Equals(value) => value,
            Self::Matches(test) | Self::Within(test) | Self::Holds(test) => test,
        }
    }

    /// Whether the claim is true of a value, which may hold unknown pieces.
    pub fn accepts(&self, value: &str) -> Option<bool> {
        match self {
            Self::Equals(wanted) if !has_unknown(value) => Some(value == wanted.as_str()),
            Self::Equals(wanted) => (!partial::could_be(value, wanted)).then_some(false),
            Self::Matches(pattern) => wildcards::decide(pattern, value),
            Self::Within(whole) => (!has_unknown(value)).then(|| whole.contains(value)),
            Self::Holds(_) => None,
        }
    }
}

impl Way {
    /// Tests a claim. If the subject is a variable with a certain value, or the way has met the
    /// claim before, that decides it; otherwise the way splits.
    pub fn split(self, subject: &str, claim: Claim) -> Split {
        let default = self.default_of(subject).map_or("", |default| default.as_str());
        let plain = claim.accepts(default).unwrap_or(false);
        self.split_preferring(subject, claim, plain)
    }

    /// For a test whose outcome the variable's present value gives. That is certain, unless the value is a default.
    pub fn split_on_value(self, variable: &str, test: String, outcome: bool) -> Split {
        if self.default_of(variable).is_none() || self.assumed_value(variable).is_some() {
            return Split::decided(self, outcome);
        }
        self.split_preferring(variable, Claim::Holds(test), outcome)
    }

    /// Splits on a claim, where `plain` is the outcome for a user who chooses nothing.
    pub fn split_preferring(mut self, subject: &str, claim: Claim, plain: bool) -> Split {
        /// A way on which the script itself replaced the default has more of its consequences.
        const COST_OF_WITHDRAWING_A_DEFAULT: u32 = 4;
        if let Some(outcome) = self.decides(subject, &claim) {
            return Split::decided(self, outcome);
        }
        let mut detour = self.clone();
        detour.note_choice(self.default_of(subject).map_or(1, |_| COST_OF_WITHDRAWING_A_DEFAULT));
        detour.note_test(subject, Some(&claim), true);
        self.note_test(subject, Some(&claim), false);
        detour.assume(subject, claim.clone(), !plain);
        detour.withdraw_default(subject);
        self.assume(subject, claim, plain);
        let split = Split { yes: vec![self], no: vec![detour] };
        if plain { split } else { split.negated() }
    }

    /// The outcome of a claim, if the way need not split for it.
    pub fn decides(&self, subject: &str, claim: &Claim) -> Option<bool> {
        if (self.default_of(subject).is_none() || self.assumed_value(subject).is_some())
            && let Some(outcome) = self.variable(subject).and_then(|value| claim.accepts(&value))
        {
            return Some(outcome);
        }
        if matches!(claim, Claim::Equals(value) if self.rules_out(subject, value)) {
            return Some(false);
        }
        let question = hash((subject, claim.as_str()));
        let is_same = |it: &Assumption| {
            it.question == question
                && it.claim.as_str() == claim.as_str()
                && std::mem::discriminant(&it.claim) == std::mem::discriminant(claim)
        };
        self.find_assumption(subject, is_same).map(|assumption| assumption.outcome)
    }

    fn find_assumption(
        &self,
        subject: &str,
        is_wanted: impl Fn(&Assumption) -> bool,
    ) -> Option<&Assumption> {
        let key = hash(subject);
        let mut all = self.choices.assumptions.iter().map(|assumption| &**assumption);
        all.find(|it| it.key == key && is_wanted(it) && *it.subject == *subject)
    }

    /// Stands for all that the way assumes.
    pub fn assumed_features(&self) -> FxHashSet<u64> {
        self.choices.assumptions.iter().map(|assumption| assumption.feature).collect()
    }

    pub fn forget_assumptions_on(&mut self, subject: &str) {
        let key = hash(subject);
        self.choices.assumptions.retain(|it| it.key != key || *it.subject != *subject);
    }

    /// Each subject with what the way assumes about it.
    pub fn assumed(&self) -> impl Iterator<Item = (&str, (&Claim, bool))> {
        self.choices.assumptions.iter().map(|it| (&*it.subject, (&it.claim, it.outcome)))
    }

    /// What else the way has assumed, in words that hold no position.
    pub(super) fn assumed_beyond(&self, shared: &FxHashSet<(&str, (&Claim, bool))>) -> Vec<String> {
        let own = self.assumed().filter(|it| !shared.contains(it));
        let spell = |(subject, (claim, outcome)): (&str, (&Claim, bool))| {
            let sign = if matches!(claim, Claim::Equals(_)) { '=' } else { '~' };
            format!("{subject}{}{sign}{}", if outcome { "" } else { "!" }, claim.as_str())
        };
        let spelt = own.map(spell).filter(|words| !words.contains(PLACE));
        spelt.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Whether the way has assumed something that this value would contradict.
    pub fn rules_out(&self, subject: &str, value: &str) -> bool {
        self.find_assumption(subject, |it| it.claim.accepts(value) == Some(!it.outcome)).is_some()
    }

    /// The value that the way took an unknown variable to have.
    pub fn assumed_value(&self, subject: &str) -> Option<Text> {
        let gives_value = |it: &Assumption| it.outcome && matches!(it.claim, Claim::Equals(_));
        let Claim::Equals(value) = &self.find_assumption(subject, gives_value)?.claim else {
            return None;
        };
        Some(value.clone())
    }

    pub fn default_of(&self, name: &str) -> Option<&Text> {
        self.process.variables.get(name).filter(|variable| variable.is_default)?.elements.first()
    }

    /// Drops what was assumed about the variables that were assigned since `earlier`.
    pub fn forget_assumptions_since(&mut self, earlier: &Self) {
        self.forget_assumptions_on_arguments();
        if !self.choices.assumptions.is_empty() {
            let changed = self.process.variables.differences(&earlier.process.variables);
            let changed: FxHashSet<_> = changed.into_iter().map(|(name, ..)| name).collect();
            self.choices.assumptions.retain(|it| !changed.contains(&it.subject));
        }
        for assumption in &earlier.choices.assumptions {
            if !self.choices.assumptions.iter().any(|kept| Rc::ptr_eq(kept, assumption)) {
                self.choices.assumptions.push(assumption.clone());
            }
        }
    }

    /// What a child process has assumed about the defaults that it got from `outer` and withdrew.
    pub(super) fn doubts_on_defaults(&self, outer: &Self) -> Vec<Rc<Assumption>> {
        let is_withdrawn = |assumption: &&Rc<Assumption>| {
            let Some(default) = outer.default_of(&assumption.subject) else { return false };
            let variable = self.process.variables.get(&assumption.subject);
            let now = variable.filter(|it| !it.is_default).and_then(|it| it.elements.first());
            now.is_some_and(|now| now.known().is_none() && now.span() == default.span())
        };
        self.choices.assumptions.iter().filter(is_withdrawn).cloned().collect()
    }

    pub(super) fn take_over_doubts(&mut self, doubts: Vec<Rc<Assumption>>) {
        doubts.iter().for_each(|it| self.forget_assumptions_on(&it.subject));
        self.assume_all(doubts.iter().cloned());
        doubts.iter().for_each(|it| self.withdraw_default(&it.subject));
    }

    pub fn forget_assumptions_on_arguments(&mut self) {
        self.choices.assumptions.retain(|assumption| !assumption.is_about_arguments());
    }

    pub fn assume(&mut self, subject: &str, claim: Claim, outcome: bool) {
        let (key, question) = (hash(subject), hash((subject, claim.as_str())));
        let (subject, feature) = (subject.into(), hash((question, outcome)));
        self.assume_all([Rc::new(Assumption { subject, claim, outcome, key, question, feature })]);
    }

    pub fn assume_all(&mut self, more: impl IntoIterator<Item = Rc<Assumption>>) {
        let all = &mut self.choices.assumptions;
        all.extend(more);
        all.drain(..all.len().saturating_sub(MOST_ASSUMPTIONS));
    }

    /// The way has just assumed that a default does not hold, so whatever was made of it is
    /// no longer known.
    fn withdraw_default(&mut self, name: &str) {
        let Some(default) = self.default_of(name).and_then(Text::span) else { return };
        self.spend_on(self.process.variables.count() * 16);
        let supposed = self.assumed_value(name);
        let replacement = supposed.clone().unwrap_or_else(|| Text::unknown(default));
        // Unknown values from one place, such as an option's argument, need not be the same.
        let known = self.default_of(name).and_then(Text::known).map(str::to_owned);
        let holds_default = |text: &Text| {
            known.is_some() && text.spans().any(|(_, written)| default.contains(written))
        };
        let withdraw = |variable: &mut Variable| {
            (variable.elements, variable.is_default) = (vec![Text::unknown(default)], false);
        };
        for (other, variable) in self.process.variables.clone().iter() {
            let is_copy = |only: &Text| known.as_deref() == Some(only) && holds_default(only);
            if **other == *name {
                self.change(name, withdraw);
            } else if let Some(value) = &supposed
                && variable.is_default
                && !variable.exported
                && matches!(&variable.elements[..], [only] if is_copy(only))
            {
                // As an assumption, it keeps no ways apart that a test of several values unites.
                self.change(other, withdraw);
                self.forget_assumptions_on(other);
                self.assume(other, Claim::Equals(value.clone()), true);
            } else if variable.elements.iter().any(holds_default) {
                self.change(other, |variable| {
                    for element in &mut variable.elements {
                        *element = replace_pieces(element, default, &replacement);
                    }
                });
            }
        }
        let was_used = self.steps().any(|step| match step {
            Step::Run(invocation) => invocation.words.iter().any(holds_default),
            _ => false,
        });
        if was_used {
            self.push(Step::Opaque);
        }
    }
}

fn replace_pieces(text: &Text, written_at: Span, replacement: &Text) -> Text {
    let mut replaced = Text::default();
    for (piece, origin) in text.pieces() {
        if origin.span == written_at {
            replaced.push(replacement);
        } else if written_at.contains(origin.span) {
            replaced.push(&Text::unknown(origin.span));
        } else {
            replaced.push_str(piece, origin);
        }
    }
    replaced
}
