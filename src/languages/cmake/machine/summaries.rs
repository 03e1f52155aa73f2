//! Spares the code that may not run at all, where the survey has shown all that it can leave behind.
//!
//! Nothing in such code is a finding. A function is passed over if it leaves nothing, and a large
//! find module makes unknown what it writes.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::calls::Callable;
use super::{Binding, Flow, Foreign, Machine, Question, Space};
use crate::languages::cmake::Opening;

use crate::languages::cmake::name::Name;
use crate::source::{Span, has_unknown};

/// What CMake sets for the time that a file runs.
pub const LIST_VARIABLES: [&str; 3] =
    ["CMAKE_CURRENT_LIST_FILE", "CMAKE_CURRENT_LIST_DIR", "CMAKE_FIND_PACKAGE_NAME"];
/// A shorter find module is run, which tells more of its results.
const STEPS_OF_A_LARGE_MODULE: usize = 5_000;

/// By the start of a function or file. `None` for one that does more than a summary can say.
pub type Summaries = FxHashMap<Span, Option<Summary>>;

/// Covers every time that the survey ran the code.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// With their last values in the survey.
    writes: IndexMap<(Place, Name), Binding, FxBuildHasher>,
    effects: IndexSet<Effect, FxBuildHasher>,
    /// Of a large find module. A name may be partly unknown.
    reads: FxHashSet<Name>,
    marks: Marks,
    most_steps: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Function,
    FindModule,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Place {
    Scope,
    Cache,
    Property,
}

/// What code leaves behind, other than values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    Declares(Name),
    Defines(Arc<Callable>),
    Imports(Name),
    Opens(Opening),
    OpensPrefix(String),
    RunsUnseen(Foreign),
    TouchesFlags(Span),
    WritesFile(String),
    WritesPattern(Name),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Marks {
    has_modules: bool,
    has_unread_package: bool,
    may_make_more: bool,
}

/// What a survey keeps in order to sum code up.
#[derive(Default)]
pub struct EffectLog {
    pub summaries: Summaries,
    effects: Vec<Effect>,
    /// Counts the effects that no summary holds, such as a target or a test.
    lasting: usize,
    /// While a find module runs: the steps that were left when each name was last read.
    read_at: FxHashMap<Name, usize>,
    open_modules: usize,
}

impl Machine<'_> {
    pub fn note_effect(&mut self, effect: impl FnOnce() -> Effect) {
        if let Some(survey) = &mut self.survey {
            survey.log.effects.push(effect());
        }
    }

    pub fn note_read_for_summary(&mut self, name: &Name) {
        if let Some(survey) = self.survey.as_mut().filter(|it| it.log.open_modules > 0) {
            survey.log.read_at.insert(name.clone(), self.budget.steps_left());
        }
    }

    /// The code that is running does what neither a summary nor a memo holds.
    pub fn note_lasting_effect(&mut self) {
        self.rule_out_summary();
        self.rule_out_memo();
    }

    pub fn rule_out_summary(&mut self) {
        if let Some(survey) = &mut self.survey {
            survey.log.lasting += 1;
        }
    }

    /// Runs a function or a find module, unless its summary will do.
    pub fn run_or_sum_up(
        &mut self,
        unit: Unit,
        start: Span,
        run: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let is_large = |it: &&Summary| it.most_steps >= STEPS_OF_A_LARGE_MODULE;
        if let Some(survey) = &self.survey {
            // A second search for a package shows no new name.
            let known = survey.log.summaries.get(&start).and_then(Option::as_ref);
            return match known.filter(|_| unit == Unit::FindModule).filter(is_large).cloned() {
                Some(summary) => self.apply_summary(&summary),
                None => self.run_and_sum_up(unit, start, run),
            };
        }
        let summaries = self.slicing.summaries.filter(|_| self.may_not_run());
        let summary = summaries.and_then(|all| all.get(&start)?.as_ref());
        let summary = match unit {
            Unit::Function => summary.filter(|it| self.slicing.slice.is_some() && self.is_idle(it)),
            Unit::FindModule => summary.filter(is_large).filter(|it| !self.blurs(it)),
        };
        match summary {
            Some(summary) => self.apply_summary(summary),
            None => run(self),
        }
    }

    fn run_and_sum_up(
        &mut self,
        unit: Unit,
        start: Span,
        run: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let position = |machine: &Self| {
            let log = machine.survey.as_ref().map(|survey| &survey.log);
            log.map_or((0, 0), |log| (log.effects.len(), log.lasting))
        };
        let (first_effect, lasting) = position(self);
        let (mark, steps, doubt, policies) =
            (self.store.mark(), self.budget.steps_left(), self.doubt(), self.policies);
        let outer = self.replace_marks(Marks::default());
        let is_module = usize::from(unit == Unit::FindModule);
        self.survey.iter_mut().for_each(|it| it.log.open_modules += is_module);
        let flow = run(self);
        self.survey.iter_mut().for_each(|it| it.log.open_modules -= is_module);
        let marks = self.replace_marks(outer);
        self.add_marks(marks);

        // A function's caller chooses the names that it writes, so no two calls are alike.
        let is_whole = flow == Flow::Next
            && position(self).1 == lasting
            && (self.doubt(), self.policies) == (doubt, policies)
            && (unit == Unit::FindModule || self.store.mark() == mark);
        let writes = is_whole.then(|| self.writes_since(mark)).flatten();
        let (start_steps, steps) = (steps, steps - self.budget.steps_left());
        let Some(log) = self.survey.as_mut().map(|survey| &mut survey.log) else { return flow };
        let known = log.summaries.entry(start).or_insert_with(|| Some(Summary::default()));
        match known.as_mut().zip(writes) {
            Some((summary, writes)) => {
                summary.writes.extend(writes);
                summary.effects.extend(log.effects[first_effect..].iter().cloned());
                if unit == Unit::FindModule && steps >= STEPS_OF_A_LARGE_MODULE {
                    let own = log.read_at.iter().filter(|(_, left)| **left <= start_steps);
                    summary.reads.extend(own.map(|(name, _)| name.clone()));
                }
                summary.marks = summary.marks.with(marks);
                summary.most_steps = summary.most_steps.max(steps);
            }
            None => *known = None,
        }
        flow
    }

    /// `None` if the code has written to a scope around the current one.
    fn writes_since(&self, mark: usize) -> Option<Vec<((Place, Name), Binding)>> {
        let own = self
            .store
            .named_changes(mark)
            .filter(|(_, name, _)| !LIST_VARIABLES.contains(&&**name));
        let place = |space| match space {
            Space::Cache => Some(Place::Cache),
            Space::Property => Some(Place::Property),
            Space::Scope(_) => (space == self.store.scope()).then_some(Place::Scope),
        };
        own.map(|(space, name, binding)| Some(((place(space)?, name), binding))).collect()
    }

    fn is_idle(&self, summary: &Summary) -> bool {
        let is_done = |effect: &Effect| match effect {
            Effect::TouchesFlags(_) => true,
            Effect::Opens(opening) => {
                self.ask(|| Question::IsOpen(opening.clone()));
                self.world.openings.contains(opening)
            }
            Effect::RunsUnseen(foreign) => *foreign <= self.world.foreign,
            _ => false,
        };
        self.marks().with(summary.marks) == self.marks() && summary.effects.iter().all(is_done)
    }

    /// Whether the summary would make unknown what the code itself may leave known: an option,
    /// one of CMake's settings, or a judged flag.
    fn blurs(&self, summary: &Summary) -> bool {
        let is_known_setting = |(place, name): &(Place, Name)| {
            let binding = self.store.get(self.space_of(*place), name);
            self.ask(|| Question::IsDeclared(name.clone()));
            (name.starts_with("CMAKE_") || self.inputs.declared.contains_key(name))
                && *place != Place::Property
                && (binding.or_else(|| self.store.get(Space::Cache, name))).is_some_and(|it| {
                    !it.may_be_unset && it.text.as_deref().is_some_and(|it| !has_unknown(it))
                })
        };
        let is_composed =
            |effect: &Effect| self.trace.is_some() && matches!(effect, Effect::TouchesFlags(_));
        summary.writes.keys().any(is_known_setting) || summary.effects.iter().any(is_composed)
    }

    fn apply_summary(&mut self, summary: &Summary) -> Flow {
        self.spend(summary.writes.len() / 4);
        self.add_marks(summary.marks);
        for name in &summary.reads {
            if self.survey.is_some() {
                self.note_read_for_summary(name);
            } else if has_unknown(name) || self.is_given(name) {
                self.read(name);
            }
        }
        for effect in &summary.effects {
            self.note_effect(|| effect.clone());
            match effect {
                Effect::Declares(name) => self.declare_name(name),
                Effect::Defines(callable) => self.add_callable(callable.in_doubt()),
                Effect::Imports(name) => self.import_target(name, false),
                Effect::Opens(opening) => self.add_opening(opening),
                Effect::OpensPrefix(prefix) => self.open_prefix(prefix),
                Effect::RunsUnseen(foreign) => {
                    self.world.foreign = self.world.foreign.max(*foreign);
                    self.expose_inputs("");
                }
                Effect::TouchesFlags(span) => self.note_flag_statement(*span, None),
                Effect::WritesFile(name) => self.add_written_file(name),
                Effect::WritesPattern(pattern) if self.survey.is_none() => {
                    self.write_pattern(pattern)
                }
                Effect::WritesPattern(_) => {}
            }
        }
        for ((place, name), surveyed) in &summary.writes {
            let is_read = !self.slicing.slice.is_some_and(|slice| slice.is_stale(name));
            let is_given = self.is_given(name);
            self.touch_input(name);
            if self.survey.is_some() {
                self.store.set(self.space_of(*place), name.clone(), surveyed.clone());
            } else if is_read || is_given {
                let unknown = Binding { may_be_untouched: true, ..Binding::unknown() };
                self.store.set(self.space_of(*place), name.clone(), unknown);
            }
        }
        Flow::Next
    }

    fn space_of(&self, place: Place) -> Space {
        match place {
            Place::Scope => self.store.scope(),
            Place::Cache => Space::Cache,
            Place::Property => Space::Property,
        }
    }

    pub(super) fn marks(&self) -> Marks {
        Marks {
            has_modules: self.world.has_modules,
            has_unread_package: self.world.has_unread_package,
            may_make_more: self.build.may_make_more,
        }
    }

    fn replace_marks(&mut self, marks: Marks) -> Marks {
        let earlier = self.marks();
        self.world.has_modules = marks.has_modules;
        self.world.has_unread_package = marks.has_unread_package;
        self.build.may_make_more = marks.may_make_more;
        earlier
    }

    fn add_marks(&mut self, marks: Marks) {
        self.replace_marks(self.marks().with(marks));
    }
}

impl Marks {
    fn with(self, other: Self) -> Self {
        Self {
            has_modules: self.has_modules || other.has_modules,
            has_unread_package: self.has_unread_package || other.has_unread_package,
            may_make_more: self.may_make_more || other.may_make_more,
        }
    }
}
