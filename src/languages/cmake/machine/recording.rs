//! What a statement asks of the machine and does to it, beside variables, while a memo is made.
//!
//! Whatever a command reads must be a [`Question`] or one of the circumstances in `memos.rs`, and
//! whatever it leaves must be a [`Deed`]. Any other command calls [`Machine::rule_out_memo`].

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::world::is_result_of;
use super::{Causes, Machine};
use crate::languages::cmake::name::Name;
use crate::languages::cmake::{Opening, TargetKind};
use crate::model::Presence;
use crate::source::Span;

#[derive(Default)]
pub struct Recording {
    /// With their first answers. Code that changes an answer asks first, so these held at the start.
    pub questions: RefCell<IndexMap<Question, u64, FxBuildHasher>>,
    pub deeds: RefCell<IndexSet<Deed, FxBuildHasher>>,
    /// The positions of the frames whose arguments were read.
    pub frames: RefCell<BTreeSet<usize>>,
    /// How many prefixes were open at the start. The code opens the others whenever it runs.
    pub prefixes: usize,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Question {
    Command(Name),
    HasManyConfigurations,
    IsDeclared(Name),
    IsForgotten(Name),
    IsGiven(Name),
    IsOpen(Opening),
    MayBeCached(Name),
    MayBeSet(Name),
    Target(Name),
    /// Of the loop whose body has this address.
    UnsurePasses(usize),
}

/// A call of the machine's, which changes nothing when it is made again.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Deed {
    AddsTest(Presence),
    Declares(Name),
    Exposes(&'static str),
    /// These three are no changes, but what the statement has found and must find again.
    FindsNoChoice(String, Causes),
    FindsNoScan(Causes),
    /// A prefix, and the names of its results.
    FindsOnly(String, Vec<Name>),
    Imports(Name, bool),
    Makes(Name, TargetKind, Presence, Span),
    Opens(Opening),
    OpensPrefix(String),
    ReachesFlags(Span, Option<Causes>),
    Reads(Name, bool),
    ReadsAll,
    ReadsPattern(Name),
    Uses(Causes, Option<Arc<[Name]>>),
    WritesFile(String),
}

impl Deed {
    pub(super) fn causes(&mut self) -> Option<&mut Causes> {
        match self {
            Self::FindsNoChoice(_, causes) | Self::FindsNoScan(causes) | Self::Uses(causes, _) => {
                Some(causes)
            }
            Self::ReachesFlags(_, causes) => causes.as_mut(),
            _ => None,
        }
    }
}

impl Machine<'_> {
    /// No memo is made of the statements that are running.
    pub fn rule_out_memo(&mut self) {
        self.recall.recording = None;
        self.store.watch = None;
    }

    #[inline]
    pub fn ask(&self, question: impl FnOnce() -> Question) {
        if let Some(recording) = &self.recall.recording {
            self.note_question(recording, question());
        }
    }

    fn note_question(&self, recording: &Recording, question: Question) {
        // The answer comes from the code that has asked, which asks again.
        let Ok(mut questions) = recording.questions.try_borrow_mut() else { return };
        questions.entry(question).or_insert_with_key(|question| self.answer(question));
    }

    #[inline]
    pub fn note_deed(&self, deed: impl FnOnce() -> Deed) {
        if let Some(recording) = &self.recall.recording {
            recording.deeds.borrow_mut().insert(deed());
        }
    }

    pub(super) fn note_arguments_read(&self, frame: usize) {
        if let Some(recording) = &self.recall.recording {
            recording.frames.borrow_mut().insert(frame);
        }
    }

    pub(super) fn answer(&self, question: &Question) -> u64 {
        let number = |answer: Option<bool>| answer.map_or(2, u64::from);
        match question {
            Question::Command(name) => self.calls.digest_of(name),
            Question::HasManyConfigurations => number(self.has_many_configurations()),
            Question::IsDeclared(name) => self.inputs.declared.contains_key(name).into(),
            Question::IsForgotten(pattern) => self.world.has_forgotten(pattern).into(),
            Question::IsGiven(name) => self.inputs.contains(name).into(),
            Question::IsOpen(opening) => self.world.openings.contains(opening).into(),
            Question::MayBeCached(name) => self.may_be_cached_elsewhere(name).into(),
            Question::MayBeSet(name) => {
                let earlier = self.recall.recording.as_ref().map(|recording| recording.prefixes);
                self.may_be_set_by(name, earlier.unwrap_or(self.world.prefixes.len())).into()
            }
            Question::Target(name) => {
                let made = self.build.targets.get(name).map(|it| it.presence == Presence::Made);
                number(made) * 3 + number(self.build.references.get(name).copied())
            }
            Question::UnsurePasses(body) => {
                self.branching.unsure_passes.get(body).map_or(0, |passes| *passes as u64)
            }
        }
    }

    pub(super) fn allows(&self, deed: &Deed) -> bool {
        match deed {
            Deed::FindsNoChoice(name, causes) => !self.is_chosen(name, *causes),
            Deed::FindsNoScan(causes) => !self.blame.is_from_scan(*causes),
            Deed::FindsOnly(prefix, results) => self
                .store
                .names(|name| is_result_of(prefix, name) && !results.contains(name))
                .0
                .is_empty(),
            _ => true,
        }
    }

    pub(super) fn redo(&mut self, deed: Deed) {
        match deed {
            Deed::AddsTest(presence) => self.add_test(presence),
            Deed::Declares(name) => self.declare_name(&name),
            Deed::Exposes(start) => self.expose_inputs(start),
            Deed::FindsNoChoice(..) | Deed::FindsNoScan(_) | Deed::FindsOnly(..) => {
                self.note_deed(|| deed)
            }
            Deed::Imports(name, is_certain) => self.import_target(&name, is_certain),
            Deed::Makes(name, kind, presence, span) => {
                self.make_target(&name, kind, presence, span)
            }
            Deed::Opens(opening) => self.add_opening(&opening),
            Deed::OpensPrefix(prefix) => self.add_prefix(&prefix),
            Deed::ReachesFlags(span, control) => self.note_flag_statement(span, control),
            Deed::Reads(name, has_effect) => {
                if let Some(position) = self.inputs.position(&name) {
                    self.read_input(position, has_effect);
                }
            }
            Deed::ReadsAll => self.read_all_inputs(),
            Deed::ReadsPattern(pattern) => self.read_pattern(&pattern),
            Deed::Uses(causes, except) => self.use_inputs(causes, except.as_ref()),
            Deed::WritesFile(name) => self.add_written_file(&name),
        }
    }
}
