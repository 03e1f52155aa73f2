//! What becomes of the user's cache entries, and of the options that the project declares.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::world::is_specific;
use super::{Binding, Causes, Deed, Machine, Node, Purpose, Question, Source, Space, Word};
use crate::languages::cmake::name::Name;
use crate::languages::cmake::text;
use crate::source::{Span, UNKNOWN_WORDS, has_unknown};

#[derive(Default)]
pub struct Inputs {
    /// In the order of the request.
    pub given: Vec<Input>,
    positions: FxHashMap<Name, usize>,
    /// With the value that hid an option at the end of the inner folder that declares it.
    pub declared: IndexMap<Name, Option<Binding>, FxBuildHasher>,
}

pub struct Input {
    pub name: Name,
    /// The project's code reads, declares or sets it.
    pub is_touched: bool,
    /// The given value may have had an effect.
    pub is_used: bool,
    /// CMake, or code that was not followed, may have read the given value.
    pub is_exposed: bool,
    /// What the code has read in its place.
    pub stand_ins: Vec<Binding>,
    /// A constant from which it differs by its letter case, and the comparison.
    pub case_miss: Option<(String, Span)>,
}

impl Inputs {
    pub fn contains(&self, name: &Name) -> bool {
        self.positions.contains_key(name)
    }

    pub fn position(&self, name: &Name) -> Option<usize> {
        self.positions.get(name).copied()
    }
}

impl Machine<'_> {
    pub(super) fn load_inputs(&mut self) {
        for name in &self.request.leftovers {
            self.preset_cached(name, text::UNKNOWN_TEXT);
        }
        for (position, entry) in self.request.cache.iter().enumerate() {
            let name = Name::new(entry.name.as_str());
            let value = match has_unknown(&entry.value) {
                true => entry.value.replace(UNKNOWN_WORDS, text::UNKNOWN_TEXT).into(),
                false => Arc::from(entry.value.as_str()),
            };
            let binding = Binding {
                source: Source::Input(position as u32),
                is_untyped: entry.cache_type.as_ref().is_none_or(|name| name == "UNINITIALIZED"),
                ..Binding::new(value, self.blame.add(Node::Input(position)))
            };
            self.store.set(Space::Cache, name.clone(), binding);
            self.inputs.positions.insert(name.clone(), position);
            self.inputs.given.push(Input {
                name,
                is_touched: false,
                is_used: false,
                is_exposed: false,
                stand_ins: Vec::new(),
                case_miss: None,
            });
        }
    }

    pub fn is_given(&self, name: &Name) -> bool {
        self.ask(|| Question::IsGiven(name.clone()));
        self.inputs.contains(name)
    }

    /// The code declares or sets a name, which may be an input's.
    pub fn touch_input(&mut self, name: &Name) {
        self.ask(|| Question::IsGiven(name.clone()));
        if let Some(position) = self.inputs.position(name) {
            self.inputs.given[position].is_touched = true;
            self.rule_out_memo();
        }
    }

    pub(super) fn read_input(&mut self, position: usize, has_effect: bool) {
        self.note_deed(|| Deed::Reads(self.inputs.given[position].name.clone(), has_effect));
        self.inputs.given[position].is_touched = true;
        self.inputs.given[position].is_used |= has_effect;
    }

    pub(super) fn read_all_inputs(&mut self) {
        self.note_deed(|| Deed::ReadsAll);
        for input in &mut self.inputs.given {
            (input.is_touched, input.is_used) = (true, true);
        }
    }

    pub(super) fn read_stand_in(&mut self, name: &Name, binding: &Binding) {
        const MOST_STAND_INS: usize = 8;
        self.ask(|| Question::IsGiven(name.clone()));
        let Some(position) = self.inputs.position(name) else { return };
        self.rule_out_memo();
        let stand_ins = &mut self.inputs.given[position].stand_ins;
        if stand_ins.len() < MOST_STAND_INS && stand_ins.iter().all(|it| it.text != binding.text) {
            stand_ins.push(binding.clone());
        }
    }

    pub fn declare_name(&mut self, name: &Name) {
        self.ask(|| Question::IsDeclared(name.clone()));
        self.note_deed(|| Deed::Declares(name.clone()));
        self.inputs.declared.entry(name.clone()).or_default();
    }

    /// Records that the inputs which a condition read directly have had an effect.
    pub fn use_inputs(&mut self, causes: Causes, except: Option<&Arc<[Name]>>) {
        if causes.is_empty() {
            return;
        }
        self.note_deed(|| Deed::Uses(causes, except.cloned()));
        self.blame.visit(causes, false, |node, _| {
            if let Node::Input(position) = node {
                let input = &mut self.inputs.given[*position];
                input.is_used = input.is_used || except.is_none_or(|it| !it.contains(&input.name));
            }
        });
    }

    /// Records a comparison of an input that fails for its letter case alone.
    pub fn note_case_miss(&mut self, left: &Word, right: &Word) {
        if left.text == right.text || !left.eq_ignore_ascii_case(right) {
            return;
        }
        self.rule_out_memo();
        for (given, constant) in [(left, right), (right, left)] {
            self.blame.visit(given.causes, false, |node, is_recased| {
                if let (Node::Input(position), false) = (node, is_recased) {
                    self.inputs.given[*position]
                        .case_miss
                        .get_or_insert((constant.to_string(), self.span));
                }
            });
        }
    }

    /// Records that something outside the project's code may now read the inputs that start so.
    pub fn expose_inputs(&mut self, start: &'static str) {
        self.note_deed(|| Deed::Exposes(start));
        self.expose_inputs_if(|name| name.starts_with(start));
    }

    /// The caller notes a deed of its own, or rules out a memo.
    pub fn expose_inputs_if(&mut self, is_read: impl Fn(&str) -> bool) {
        for input in
            self.inputs.given.iter_mut().filter(|input| !input.is_exposed && is_read(&input.name))
        {
            let held = |space| self.store.glance(space, &input.name).map(|entry| &entry.binding);
            let variable = held(self.store.scope()).filter(|it| it.is_defined() == Some(true));
            let seen = variable.or_else(|| held(Space::Cache));
            input.is_exposed = seen.is_some_and(|seen| !matches!(seen.source, Source::Line(..)));
        }
    }

    /// Reads a variable whose name is only partly known.
    pub fn read_pattern(&mut self, pattern: &Name) {
        self.note_deed(|| Deed::ReadsPattern(pattern.clone()));
        let is_specific = is_specific(pattern);
        for input in self.inputs.given.iter_mut().filter(|input| text::fits(pattern, &input.name)) {
            input.is_touched = true;
            input.is_used |= is_specific;
        }
        if let Some(survey) = &mut self.survey {
            if self.purpose != Purpose::Message {
                survey.note_pattern(pattern);
            }
            if is_specific {
                survey.graph.note_pattern_read(pattern);
            }
        }
    }

    /// Keeps what hides the options that an inner folder declared, before its scope ends.
    pub fn close_folder(&mut self, first_declared: usize) {
        if self.doubt() > 0 {
            return;
        }
        let mut hides_any = false;
        for (name, hiding) in &mut self.inputs.declared[first_declared..] {
            let variable = self.store.variable(name).filter(|it| it.is_defined() == Some(true));
            if hiding.is_none() {
                *hiding = variable.cloned();
            }
            hides_any |= hiding.is_some();
        }
        if hides_any {
            self.rule_out_memo();
        }
    }
}
