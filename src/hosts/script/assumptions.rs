//! Conditions that cannot be decided: a way takes both outcomes, and each remembers its own.

use std::rc::Rc;

use super::Way;
use crate::source::{Text, has_unknown};

/// What a condition says about its subject.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Claim {
    /// The subject has this value, which is known and may be empty.
    Equals(Text),
    /// Any other test, in words that are the same for the same test.
    Holds(String),
}

#[derive(Debug)]
pub(super) struct Assumption {
    /// A variable's name, or the text of any other expression.
    pub subject: Rc<str>,
    pub claim: Claim,
    pub outcome: bool,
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
        detour.detours += 1;
        Self { yes: vec![detour], no: vec![way] }
    }

    pub fn negated(self) -> Self {
        Self { yes: self.no, no: self.yes }
    }

    pub fn extend(&mut self, other: Self) {
        self.yes.extend(other.yes);
        self.no.extend(other.no);
    }
}

impl Claim {
    pub(super) fn as_str(&self) -> &str {
        match self {
            Self::Equals(value) => value,
            Self::Holds(test) => test,
        }
    }
}

impl Way {
    /// Tests a claim. If the subject is a variable with a certain value, or the way has met the
    /// claim before, that decides it; otherwise the way splits.
    pub fn split(self, subject: &str, claim: Claim) -> Split {
        if let Some(outcome) = self.decides(subject, &claim) {
            return Split::decided(self, outcome);
        }
        let default = self.default_of(subject).map(|default| default.as_str().to_owned());
        let plain = match &claim {
            Claim::Equals(value) => default.as_deref().unwrap_or("") == value.as_str(),
            Claim::Holds(_) => false,
        };
        self.split_preferring(subject, claim, plain)
    }

    /// Splits the way. `plain` is the outcome for a user who chooses nothing.
    pub(super) fn split_preferring(mut self, subject: &str, claim: Claim, plain: bool) -> Split {
        let mut detour = self.clone();
        detour.detours += 1;
        detour.assume(subject, claim.clone(), !plain);
        detour.withdraw_default(subject);
        self.assume(subject, claim, plain);
        let split = Split { yes: vec![self], no: vec![detour] };
        if plain { split } else { split.negated() }
    }

    pub(super) fn decides(&self, subject: &str, claim: &Claim) -> Option<bool> {
        if let Claim::Equals(wanted) = claim
            && (self.default_of(subject).is_none() || self.assumed_value(subject).is_some())
            && let Some(value) = self.variable(subject).filter(|value| !has_unknown(value))
        {
            return Some(value.as_str() == wanted.as_str());
        }
        let same = |assumption: &&Rc<Assumption>| {
            *assumption.subject == *subject
                && assumption.claim.as_str() == claim.as_str()
                && std::mem::discriminant(&assumption.claim) == std::mem::discriminant(claim)
        };
        self.assumptions.iter().find(same).map(|assumption| assumption.outcome)
    }

    /// The value that the way took an unknown variable to have.
    pub(super) fn assumed_value(&self, subject: &str) -> Option<Text> {
        self.assumptions.iter().find_map(|assumption| match &assumption.claim {
            Claim::Equals(value) if assumption.outcome && *assumption.subject == *subject => {
                Some(value.clone())
            }
            _ => None,
        })
    }

    pub(super) fn default_of(&self, name: &str) -> Option<&Text> {
        self.variables.get(name).filter(|variable| variable.is_default)?.elements.first()
    }

    /// Drops what was assumed about the variables that were assigned since `earlier`.
    pub(super) fn forget_assumptions_since(&mut self, earlier: &Self) {
        let variables = &self.variables;
        self.assumptions.retain(|assumption| {
            let subject = &assumption.subject;
            !subject.starts_with(|first: char| first.is_ascii_digit() || first == '#')
                && variables.get(subject) == earlier.variables.get(subject)
        });
        for assumption in &earlier.assumptions {
            if !self.assumptions.iter().any(|kept| Rc::ptr_eq(kept, assumption)) {
                self.assumptions.push(assumption.clone());
            }
        }
    }

    pub(super) fn assume(&mut self, subject: &str, claim: Claim, outcome: bool) {
        self.assumptions.push(Rc::new(Assumption { subject: subject.into(), claim, outcome }));
    }

    /// The way has just assumed that a default does not hold, so whatever was made of it is
    /// no longer known.
    fn withdraw_default(&mut self, name: &str) {
        let Some(default) = self.default_of(name).and_then(Text::span) else { return };
        let replacement = self.assumed_value(name).unwrap_or_else(|| Text::unknown(default));
        let holds_default =
            |text: &Text| text.pieces().any(|(_, origin)| default.contains(origin.span));
        for (other, variable) in self.variables.0.clone().iter() {
            if **other == *name {
                self.change(name, |variable| {
                    variable.elements = vec![Text::unknown(default)];
                    variable.is_default = false;
                });
            } else if variable.elements.iter().any(holds_default) {
                self.change(other, |variable| {
                    for element in &mut variable.elements {
                        *element = replace_pieces(element, default, &replacement);
                    }
                });
            }
        }
        let was_used = self.steps().any(|step| match step {
            crate::model::Step::Run(invocation) => invocation.words.iter().any(holds_default),
            _ => false,
        });
        if was_used {
            self.push(crate::model::Step::Opaque);
        }
    }
}

fn replace_pieces(text: &Text, written_at: crate::source::Span, replacement: &Text) -> Text {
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
