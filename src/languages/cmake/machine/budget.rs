//! Bounds the work of one run, and notes the limits that it meets.

use std::sync::Arc;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::Machine;
use crate::model::Opener;

const MAX_STEPS: usize = 2_000_000;
/// Where the survey did not get through, no command will, and options are decided near the start.
const MAX_STEPS_IN_A_VAST_PROJECT: usize = 300_000;
/// A survey runs once for a project, and through all of it.
const MAX_SURVEY_STEPS: usize = 6_000_000;

#[derive(Default)]
pub struct Budget {
    steps_left: usize,
    /// The limit that was reached.
    pub exhausted: Option<&'static str>,
    /// The first limit that left a value unknown or a message out, while the evaluation went on.
    pub met_limit: Option<&'static str>,
    /// Those whose compiling is paid for.
    pub patterns: FxHashMap<Arc<str>, Option<Arc<Regex>>>,
}

impl Budget {
    pub fn new(is_survey: bool) -> Self {
        Self { steps_left: if is_survey { MAX_SURVEY_STEPS } else { MAX_STEPS }, ..Self::default() }
    }

    pub fn steps_left(&self) -> usize {
        self.steps_left
    }

    pub fn is_half_spent(&self) -> bool {
        self.steps_left < MAX_STEPS / 2
    }
}

impl Machine<'_> {
    pub fn expect_vast_project(&mut self) {
        self.budget.steps_left = MAX_STEPS_IN_A_VAST_PROJECT;
    }

    /// Takes from the budget, and says whether any is left.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> bool {
        self.budget.steps_left = self.budget.steps_left.saturating_sub(steps);
        if self.budget.steps_left == 0 {
            self.exhaust("the limit on evaluation steps");
        }
        self.budget.steps_left > 0
    }

    /// Tells whether an amount is within a limit, and notes the limit if it is not.
    pub fn is_within(&mut self, amount: usize, most: usize, limit: &'static str) -> bool {
        if amount > most {
            self.budget.met_limit.get_or_insert(limit);
            self.rule_out_memo();
        }
        amount <= most
    }

    /// Ends the evaluation.
    pub fn exhaust(&mut self, limit: &'static str) {
        self.rule_out_memo();
        if self.budget.exhausted.is_none() {
            self.budget.exhausted = Some(limit);
            self.open_world(Opener::Limit);
        }
        self.budget.steps_left = 0;
    }
}
