//! The targets, tests and languages that a run sets up.

use super::{after, has, keyword};
use crate::languages::cmake::machine::{Binding, Machine, Node, Space, Word};
use crate::languages::cmake::machine::{Deed, Effect, Question};
use crate::languages::cmake::name::Name;
use crate::languages::cmake::{Target, TargetKind, text};
use crate::model::{Os, Presence};
use crate::source::{Span, has_unknown};

impl Machine<'_> {
    pub(super) fn add_executable(&mut self, words: &[Word]) {
        self.trace_new_target(true, words);
        self.add_target(words, TargetKind::Executable);
    }

    pub(super) fn add_other_target(&mut self, words: &[Word]) {
        self.add_target(&words[..words.len().min(1)], TargetKind::Other);
    }

    pub(super) fn add_library(&mut self, words: &[Word]) {
        let kind = match keyword(words, 1) {
            "STATIC" => TargetKind::StaticLibrary,
            "SHARED" | "MODULE" => TargetKind::SharedLibrary,
            "OBJECT" | "INTERFACE" | "ALIAS" | "UNKNOWN" => TargetKind::Other,
            other if text::may_be_empty(other) => TargetKind::Library,
            _ => match self.read(&Name::new("BUILD_SHARED_LIBS")).into_text() {
                shared if has_unknown(&shared) => TargetKind::Library,
                shared if text::is_true(&shared) => TargetKind::SharedLibrary,
                _ => TargetKind::StaticLibrary,
            },
        };
        self.trace_new_target(false, words);
        self.add_target(words, kind);
    }

    fn add_target(&mut self, words: &[Word], kind: TargetKind) {
        let Some(name) = words.first().map(Word::name) else { return };
        let presence = self.presence();
        if has(&words[..words.len().min(3)], "IMPORTED") || keyword(words, 1) == "ALIAS" {
            self.note_effect(|| Effect::Imports(name.clone()));
            return self.import_target(&name, presence == Presence::Made);
        }
        self.rule_out_summary();
        self.expose_inputs("CMAKE_");
        self.build.may_make_more |= has_unknown(&name);
        // Whatever a library is called, its `OUTPUT_NAME` may make it one that a step expects.
        let is_library = !matches!(kind, TargetKind::Executable | TargetKind::Other);
        if has_unknown(&name) && self.survey.is_none() && !is_library {
            return;
        }
        self.make_target(&name, kind, presence, self.written_at());
    }

    pub fn import_target(&mut self, name: &Name, is_certain: bool) {
        self.ask(|| Question::Target(name.clone()));
        self.note_deed(|| Deed::Imports(name.clone(), is_certain));
        *self.build.references.entry(name.clone()).or_default() |= is_certain;
    }

    pub fn make_target(&mut self, name: &Name, kind: TargetKind, presence: Presence, span: Span) {
        self.ask(|| Question::Target(name.clone()));
        self.note_deed(|| Deed::Makes(name.clone(), kind, presence, span));
        let made = || Target { name: name.to_string(), kind, output_name: None, presence, span };
        let target = self.build.targets.entry(name.clone()).or_insert_with(made);
        if target.kind != kind {
            target.kind = TargetKind::Library;
        }
    }

    pub(super) fn set_target_properties(&mut self, words: &[Word]) {
        let properties = after(words, "PROPERTIES");
        let targets = &words[..words.len().saturating_sub(properties.len() + 1)];
        for pair in properties.windows(2) {
            self.trace_property(targets, &pair[0], &pair[1..]);
            self.set_target_property(targets, &pair[0], &pair[1]);
        }
    }

    pub(super) fn set_target_property(&mut self, targets: &[Word], property: &str, value: &Word) {
        if !property.contains("OUTPUT_NAME") {
            return;
        }
        self.note_lasting_effect();
        let is_plain = property == "OUTPUT_NAME" && !value.contains("$<");
        let is_certain = self.doubt() == 0;
        for name in targets {
            if let Some(target) = self.build.targets.get_mut(&name.name()) {
                let is_known = is_plain
                    && (is_certain
                        || target.presence == Presence::Maybe && target.output_name.is_none());
                target.output_name =
                    Some(if is_known { value.flattened() } else { text::unknown() }.to_string());
            }
        }
    }

    pub fn is_target(&self, name: &Word) -> Option<bool> {
        let name = name.name();
        self.ask(|| Question::Target(name.clone()));
        let made = self.build.targets.get(&name).map(|target| target.presence == Presence::Made);
        match made.or_else(|| self.build.references.get(&name).copied()) {
            Some(is_certain) => is_certain.then_some(true),
            None => (self.is_all_in_sight() && !self.build.may_make_more && !has_unknown(&name))
                .then_some(false),
        }
    }

    pub fn add_test(&mut self, presence: Presence) {
        self.rule_out_summary();
        self.note_deed(|| Deed::AddsTest(presence));
        self.build.added_tests = Some(likelier(self.build.added_tests, presence));
    }

    /// Tests that only an inner folder enables are found only from that folder.
    pub(super) fn enable_testing(&mut self) {
        self.note_lasting_effect();
        let presence = if self.store.depth() == 0 { self.presence() } else { Presence::Maybe };
        self.build.enabled_testing = Some(likelier(self.build.enabled_testing, presence));
    }

    pub(super) fn enable_languages(&mut self, words: &[Word]) {
        self.note_lasting_effect();
        let presence = self.presence();
        for language in words.iter().filter(|word| *word != "NONE" && *word != "OPTIONAL") {
            let language = language.trim_start_matches(text::OPTIONAL);
            let presence = if has(words, language) { presence } else { Presence::Maybe };
            if self.build.languages.is_empty() {
                self.build.selects_runtime = self.policies.runtime_is_selected;
            }
            self.note_filled(Some(language));
            self.trace_language(language);
            match self.build.languages.iter_mut().find(|(known, _)| known == language) {
                Some((_, known)) => *known = likelier(Some(*known), presence),
                None => self.build.languages.push((language.to_owned(), presence)),
            }
            self.expose_inputs_if(|name| name.starts_with("CMAKE_") && name.contains("_COMPILER"));
            if language == "CUDA" {
                self.default_to_unknown("CMAKE_CUDA_ARCHITECTURES");
                if let Some(survey) = &mut self.survey {
                    // The search for the compiler takes this module's hints.
                    survey.inventory.modules.insert("FindCUDAToolkit".to_owned());
                }
            }
            self.default_build_type();
        }
    }

    /// Microsoft's compiler starts with `Debug`; the others with an empty build type.
    fn default_build_type(&mut self) {
        if self.resolve(&Name::new("CMAKE_BUILD_TYPE")).text.is_some() {
            return;
        }
        if self.request.os.is_none_or(|os| os == Os::Windows) {
            self.default_to_unknown("CMAKE_BUILD_TYPE");
        } else if self.has_many_configurations() != Some(true) {
            let name = Name::new("CMAKE_BUILD_TYPE");
            let unset = self.blame.add(Node::Unset(name.clone(), Some("".into())));
            self.store.set(Space::Cache, name, Binding::new("", unset));
        }
    }

    pub(super) fn presence(&self) -> Presence {
        if self.doubt() == 0 && self.survey.is_none() { Presence::Made } else { Presence::Maybe }
    }
}

fn likelier(earlier: Option<Presence>, presence: Presence) -> Presence {
    earlier.filter(|earlier| *earlier == Presence::Made).unwrap_or(presence)
}
