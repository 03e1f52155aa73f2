//! Passes over calculations whose results nothing reads, or that would be unknown anyway.

use super::{Binding, Causes, Machine, Question, Word};
use crate::languages::cmake::code::{Calculation, Statement};
use crate::languages::cmake::text::{self, OPTIONAL};

/// After so many passes that met something unknown, a loop's results count as unknown.
const MAX_UNSURE_PASSES: usize = 4;
/// The same for all runs of a loop together, also of one that reads computed names.
const MAX_UNSURE_PASSES_IN_ALL: usize = 64;

pub struct LoopShortcut<'c> {
    calculation: Option<&'c Calculation>,
    body: &'c [Statement],
    unsure_passes: usize,
    /// The machine's count of arms before the last pass, if that one ran.
    arms: Option<usize>,
    is_summed_up: bool,
}

impl<'c> LoopShortcut<'c> {
    pub fn new(calculation: Option<&'c Calculation>, body: &'c [Statement]) -> Self {
        Self { calculation, body, unsure_passes: 0, arms: None, is_summed_up: false }
    }

    /// Whether the pass for `item` is dealt with, and need not run.
    pub fn skips(&mut self, machine: &mut Machine, item: &str, causes: Causes) -> bool {
        let Some(calculation) = self.calculation else { return false };
        let arms = machine.branching.arms;
        let was_unsure = usize::from(self.arms.take().is_some_and(|before| before < arms));
        self.unsure_passes += was_unsure;
        let address = self.body.as_ptr().addr();
        machine.ask(|| Question::UnsurePasses(address));
        let in_all = machine.branching.unsure_passes.entry(address).or_default();
        *in_all = MAX_UNSURE_PASSES_IN_ALL.min(*in_all + was_unsure);
        let is_worn_out = *in_all >= MAX_UNSURE_PASSES_IN_ALL
            || self.unsure_passes >= MAX_UNSURE_PASSES && !calculation.reads_more;
        let has_effect = calculation.has_effect || machine.trace.is_some();
        let is_idle = !calculation.reads_more && (!has_effect || item == text::UNKNOWN_TEXT);
        let is_hopeless = match &mut machine.survey {
            None => is_worn_out,
            Some(survey) => {
                // A survey follows new names, since options may be made of them.
                let name = item.trim_start_matches(OPTIONAL);
                let is_new = survey.is_new_pass(self.body, name);
                let is_unsure = self.unsure_passes > 0 || name.len() < item.len();
                !is_new && is_unsure && !calculation.reads_more
                    || is_worn_out && !(is_new && text::is_identifier(name))
            }
        };
        if !is_idle && !is_hopeless || machine.is_unexplored(self.body) {
            (self.arms, self.is_summed_up) = (Some(arms), false);
            return false;
        }
        if !std::mem::replace(&mut self.is_summed_up, true) {
            machine.note_other_use(causes);
            machine.sum_up(calculation);
        }
        true
    }
}

impl Machine<'_> {
    /// Does the most that any number of runs of a calculation can do.
    fn sum_up(&mut self, calculation: &Calculation) {
        self.spend(calculation.reads.len() / 8);
        if calculation.reads_more {
            self.read_all_inputs();
        }
        for name in &calculation.reads {
            if self.is_given(name) || self.script.is_some() {
                self.read(name);
            }
        }
        for name in &calculation.appends_to {
            let list = self.store.variable(name).cloned();
            let list = list.unwrap_or_else(|| self.resolve(name));
            let (causes, source) = (list.causes, list.source);
            let present = list.into_text();
            let mut parts = vec![Word::new(present, causes), Word::new(text::unknown(), causes)];
            parts.retain(|part| !part.is_empty());
            parts.dedup_by(|_, first| first.rsplit(';').next() == Some(text::UNKNOWN_TEXT));
            let text = Some(self.list_of(&parts).text);
            let may_be_unset = parts.len() == 1 && parts[0] == text::UNKNOWN_TEXT;
            let binding = Binding { text, may_be_unset, causes, source, ..Binding::default() };
            self.write(self.store.scope(), name.clone(), binding);
        }
        for name in &calculation.replaces {
            self.write(self.store.scope(), name.clone(), Binding::unknown());
        }
        if calculation.has_effect {
            self.remember_groups(None, Causes::NONE);
        }
    }
}
