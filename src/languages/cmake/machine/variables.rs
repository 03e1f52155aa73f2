//! Reads and writes variables as CMake does: the scope first, then the cache.

use std::sync::Arc;

use super::{Binding, Causes, Machine, Node, Purpose, Source, Space, Word};
use crate::languages::cmake::name::Name;
use crate::languages::cmake::{OverrideKind, text};
use crate::source::{has_unknown, path};

impl Machine<'_> {
    /// The value of a variable, for code that uses it.
    pub fn read(&mut self, name: &Name) -> Binding {
        self.note_read_for_summary(name);
        if has_unknown(name) {
            self.read_pattern(name);
            return Binding::unknown();
        }
        let binding = self.resolve(name);
        self.note_read(name, binding)
    }

    /// What `${name}` gives.
    pub fn read_word(&mut self, name: &Name) -> Word {
        let binding = self.read(name);
        let causes = binding.causes;
        Word::new(binding.into_text(), causes)
    }

    /// The text of one of CMake's own variables, where no use of it is to be recorded.
    pub fn peek(&mut self, name: &str) -> Arc<str> {
        self.resolve(&Name::new(name)).into_text()
    }

    /// The current build folder, for a caller that only hands it on to another `BINARY_DIR`.
    pub fn inherited_build_folder(&mut self) -> Arc<str> {
        let has_read = self.store.has_read_build_folder.get();
        let folder = self.peek("CMAKE_CURRENT_BINARY_DIR");
        self.store.has_read_build_folder.set(has_read);
        folder
    }

    pub(super) fn note_read(&mut self, name: &Name, mut binding: Binding) -> Binding {
        if binding.source != Source::Local {
            self.depend_on(name);
        }
        match binding.source {
            Source::Input(entry) => {
                let has_effect = matches!(self.purpose, Purpose::Effect | Purpose::Default);
                self.read_input(entry as usize, has_effect);
            }
            Source::Line(..) | Source::Collected => {
                self.read_stand_in(name, &binding);
                let is_off = binding.truth() == Some(false);
                if is_off || !binding.causes.is_empty() {
                    let is_on = binding.text.as_deref().is_some_and(text::is_true);
                    let derived =
                        Node::Derived { name: name.clone(), causes: binding.causes, is_off, is_on };
                    binding.causes = self.blame.add(derived);
                }
            }
            Source::Other | Source::Default | Source::Local | Source::Parsed => {}
        }
        if let Some(script) = &mut self.script {
            script.read.insert(name.clone());
        }
        let is_local = matches!(binding.source, Source::Local | Source::Parsed);
        if let Some(survey) = self.survey.as_mut().filter(|_| !is_local) {
            match self.purpose {
                Purpose::Message => survey.note_echo(name, self.span),
                _ => survey.note_read(name, self.span),
            }
            match self.purpose {
                Purpose::Effect => survey.uses_of(name).as_text = true,
                Purpose::Default => survey.uses_of(name).as_switch = true,
                Purpose::Condition | Purpose::Message => {}
            }
        }
        binding
    }

    /// Records, for the slice, that the running statement needs a variable.
    pub fn depend_on(&mut self, name: &Name) {
        self.slicing.has_read_stale |= self.slicing.slice.is_some_and(|slice| slice.is_stale(name));
        self.record(|graph| graph.note_read(name));
    }

    /// The value in force, with no use of it recorded.
    pub fn resolve(&mut self, name: &Name) -> Binding {
        let variable = match self.store.variable(name) {
            Some(variable) if variable.is_defined() == Some(true) => return variable.clone(),
            other => other.cloned(),
        };
        self.note_cache_lookup(name);
        let Some(variable) = variable else { return self.resolve_cached(name, true) };
        if self.survey.is_some() && is_default_location(&variable) {
            return Binding { may_be_unset: false, ..variable };
        }
        let is_own_list = self.survey.is_some() && variable.source == Source::Collected;
        let below = self.resolve_cached(name, variable.may_be_untouched && !is_own_list);
        self.overlay(variable, below)
    }

    fn resolve_cached(&mut self, name: &Name, may_be_untouched: bool) -> Binding {
        match self.store.get(Space::Cache, name).cloned() {
            Some(entry) if entry.is_defined() == Some(true) => entry,
            Some(entry) if may_be_untouched && entry.may_be_untouched => {
                let below = self.never_set(name);
                self.overlay(entry, below)
            }
            Some(entry) => entry,
            None if may_be_untouched => self.never_set(name),
            None => Binding::default(),
        }
    }

    /// `below` shows where `above` is unset.
    fn overlay(&mut self, above: Binding, below: Binding) -> Binding {
        match (&above.text, &below.text) {
            (None, None) if !above.may_be_untouched => above,
            (None, _) => below,
            (Some(_), _) => {
                Binding { may_be_unset: false, ..above }.either(&below, &mut self.blame)
            }
        }
    }

    fn never_set(&mut self, name: &Name) -> Binding {
        if let Some(binding) = self.automatic_variable(name).or_else(|| self.fetched_folder(name)) {
            return binding;
        }
        if let Some(survey) = &mut self.survey {
            survey.inputs.insert(name.clone());
        }
        let is_unknown = self.may_be_set_elsewhere(name);
        let binding = if is_unknown { Binding::unknown() } else { Binding::default() };
        if is_unknown && self.survey.is_none() {
            return binding;
        }
        Binding { causes: self.blame.add(Node::Unset(name.clone(), None)), ..binding }
    }

    /// Sets a variable in the current scope, as the running command's doing.
    pub fn assign(&mut self, name: &Word, value: Word) {
        let binding = self.written(Some(value));
        self.write(self.store.scope(), name.name(), binding);
    }

    /// Sets a variable to a result that depends on `causes`, or to an unknown one.
    pub fn assign_result(&mut self, name: &Word, result: Option<String>, causes: Causes) {
        let value = match result {
            Some(result) => self.word(&result, causes),
            None => Word::new(text::unknown(), causes),
        };
        self.assign(name, value);
    }

    /// Sets a variable to something that is not known, or perhaps unsets it.
    pub fn assign_unknown(&mut self, name: &Word) {
        self.write(self.store.scope(), name.name(), Binding::unknown());
    }

    /// Sets one of CMake's own variables.
    pub fn preset(&mut self, name: &str, binding: Binding) {
        self.store.set(self.store.scope(), Name::new(name), binding);
    }

    pub fn preset_text(&mut self, name: &str, text: &str) {
        self.preset(name, Binding::new(text, Causes::NONE));
    }

    pub fn preset_cached(&mut self, name: &str, text: &str) {
        self.store.set(Space::Cache, Name::new(name), Binding::new(text, Causes::NONE));
    }

    /// For a setting to which CMake gives a value of its own, unless it has one.
    pub fn default_to_unknown(&mut self, name: &str) {
        let name = Name::new(name);
        if self.resolve(&name).is_defined() != Some(true) {
            self.store.set(Space::Cache, name, Binding::unknown());
        }
    }

    /// The binding that the running command gives to a variable. `None` unsets it.
    pub fn written(&mut self, value: Option<Word>) -> Binding {
        self.written_as(OverrideKind::Shadowed, value)
    }

    pub fn written_as(&mut self, kind: OverrideKind, value: Option<Word>) -> Binding {
        let causes = value.as_ref().map_or(Causes::NONE, |value| value.causes);
        Binding {
            text: value.map(|value| value.text),
            causes: self.blame.both(causes, self.control()),
            source: Source::Line(kind, self.span),
            ..Binding::default()
        }
    }

    pub fn write(&mut self, space: Space, name: Name, binding: Binding) {
        self.note_replaced_flags(&name);
        if self.admit_write(&name) {
            self.trace_write(&name, &binding);
            self.store.set(space, name, binding);
        }
    }

    pub fn write_in_parent(&mut self, name: Name, binding: Binding) {
        if self.admit_write(&name) {
            self.store.set_in_parent(name, binding);
        }
    }

    /// Records a write, and says whether it goes to one known variable.
    fn admit_write(&mut self, name: &Name) -> bool {
        if has_unknown(name) {
            self.write_pattern(name);
            return false;
        }
        self.touch_input(name);
        self.record(|graph| graph.note_write(name));
        true
    }

    /// Hands variables to the scope around the one at a depth, as `PROPAGATE` does.
    pub fn propagate<'w>(&mut self, names: impl Iterator<Item = &'w Word>, depth: usize) {
        for name in names.map(Word::name) {
            self.depend_on(&name);
            let binding = self.resolve(&name);
            match depth.checked_sub(1).filter(|_| depth < self.store.depth()) {
                Some(outer) if self.admit_write(&name) => {
                    self.store.set(Space::Scope(outer), name, binding);
                }
                _ => self.write_in_parent(name, binding),
            }
        }
    }
}

/// A survey follows `if(NOT DEFINED ROOT_DIR) set(ROOT_DIR ...)` to where the default leads.
fn is_default_location(variable: &Binding) -> bool {
    variable.text.as_ref().is_some_and(|text| path::starts_in_tree(text))
}
