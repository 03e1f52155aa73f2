//! Properties of the whole run and of cache entries. Those of folders and targets are unknown.

use super::{after, has, keyword};
use crate::languages::cmake::OverrideKind;
use crate::languages::cmake::machine::{Binding, Causes, Machine, Space, Word};
use crate::languages::cmake::name::Name;

impl Machine<'_> {
    pub(super) fn set_property(&mut self, words: &[Word]) {
        let Some((property, values)) = after(words, "PROPERTY").split_first() else { return };
        let owners = words.get(1..words.len() - values.len() - 2).unwrap_or_default();
        match keyword(words, 0) {
            "GLOBAL" => self.store_property(property.name(), owners, values),
            "TARGET" => {
                self.trace_property(owners, property, values);
                values.iter().take(1).for_each(|it| self.set_target_property(owners, property, it));
            }
            "CACHE" => {
                for entry in owners.iter().filter(|owner| !owner.starts_with("APPEND")) {
                    self.set_entry_property(entry, property, owners, values);
                }
            }
            _ => {}
        }
    }

    fn set_entry_property(
        &mut self,
        entry: &Word,
        property: &str,
        options: &[Word],
        values: &[Word],
    ) {
        let value = self.list_of(values);
        match property {
            "VALUE" if has(options, "APPEND") || has(options, "APPEND_STRING") => {
                self.read(&entry.name());
                self.write(Space::Cache, entry.name(), Binding::unknown());
            }
            "VALUE" => {
                let binding = self.written_as(OverrideKind::Forced, Some(value));
                self.write(Space::Cache, entry.name(), binding);
            }
            "STRINGS" => {
                self.note_choices(entry, &value);
                self.store_property(choices_of(entry), options, values);
            }
            _ => {}
        }
    }

    fn store_property(&mut self, name: Name, options: &[Word], values: &[Word]) {
        let earlier = self.store.get(Space::Property, &name).cloned().unwrap_or_default();
        let earlier_causes = earlier.causes;
        let mut parts = vec![Word::new(earlier.into_text(), earlier_causes), self.list_of(values)];
        let value = if has(options, "APPEND_STRING") {
            self.concatenate(&parts, "")
        } else {
            parts.drain(..usize::from(!has(options, "APPEND")));
            parts.retain(|part| !part.is_empty());
            self.list_of(&parts)
        };
        let binding = self.written(Some(value));
        self.store.set(Space::Property, name, binding);
    }

    pub(super) fn get_property(&mut self, words: &[Word]) {
        let (Some(name), [property, options @ ..]) = (words.first(), after(words, "PROPERTY"))
        else {
            return;
        };
        let binding = match (keyword(words, 1), &**property) {
            ("CACHE", "VALUE") if has(options, "SET") => {
                let entry = self.read_cached(&words[2].name());
                let causes = self.causes_of_lookup(&entry, words[2].causes);
                entry
                    .is_defined()
                    .map(|is_set| Binding::new(if is_set { "1" } else { "0" }, causes))
            }
            _ if !options.is_empty() => None,
            (_, "VARIABLES" | "CACHE_VARIABLES") => return self.scan_variables(name),
            ("GLOBAL", _) => self.global_property(property),
            ("CACHE", "VALUE") => Some(self.read_cached(&words[2].name())),
            ("CACHE", "STRINGS") => {
                self.store.get(Space::Property, &choices_of(&words[2])).cloned()
            }
            ("CACHE", _) => {
                self.note_name(&words[2].name());
                self.touch_input(&words[2].name());
                None
            }
            _ => None,
        };
        self.assign_property(name, binding);
    }

    /// Also `get_directory_property`.
    pub(super) fn get_cmake_property(&mut self, words: &[Word]) {
        let [name, .., property] = words else { return };
        if property == "VARIABLES" || property == "CACHE_VARIABLES" {
            return self.scan_variables(name);
        }
        if has(words, "DEFINITION") {
            self.read(&property.name());
        }
        self.assign_unknown(name);
    }

    fn global_property(&self, property: &Word) -> Option<Binding> {
        if property == "GENERATOR_IS_MULTI_CONFIG" {
            return self
                .has_many_configurations()
                .map(|has_many| Binding::new(if has_many { "1" } else { "0" }, Causes::NONE));
        }
        self.store.get(Space::Property, &property.name()).cloned()
    }

    fn assign_property(&mut self, name: &Word, binding: Option<Binding>) {
        let Some(binding) = binding else { return self.assign_unknown(name) };
        let causes = binding.causes;
        self.assign(name, Word::new(binding.into_text(), causes));
    }
}

fn choices_of(entry: &str) -> Name {
    Name::new(format!("choices of {entry}"))
}
