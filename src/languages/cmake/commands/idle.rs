//! The project's own settings that never act: too late, cleared again, or under an old policy.

use crate::languages::cmake::code::Conditional;
use crate::languages::cmake::machine::{Binding, Causes, Machine, Source, Space, Word};
use crate::languages::cmake::name::Name;
use crate::languages::cmake::slice::Graph;
use crate::languages::cmake::{IdleKind, IdleSetting, OverrideKind, text};
use crate::model::Os;
use crate::schema::cmake::LANGUAGES;
use crate::source::{AbsolutePath, Span, has_unknown, path};

pub const RUNTIME: &str = "CMAKE_MSVC_RUNTIME_LIBRARY";
const TOOLCHAIN: &str = "CMAKE_TOOLCHAIN_FILE";

impl Machine<'_> {
    /// Notes the entries that CMake now creates by itself: for a language, or else for `project`.
    pub(super) fn note_filled(&mut self, language: Option<&str>) {
        let due = LANGUAGES.filled.iter().filter(|(_, filled)| match filled.language.as_deref() {
            Some("*") => language.is_some(),
            own => own == language,
        });
        for (name, filled) in due {
            let is_new =
                |policy: &String| self.policies.setting(policy).is_some_and(|it| *it == Some(true));
            let applies = filled.policy.as_ref().is_none_or(is_new);
            // A generator with several configurations leaves the build type alone.
            let has_many =
                self.has_many_configurations().unwrap_or(self.request.os == Some(Os::Windows));
            let applies = applies && !(has_many && name == "CMAKE_BUILD_TYPE");
            let variable = Name::new(name.as_str());
            if !self.store.holds(&variable) && applies && self.filled_at(name).is_none() {
                let source = Source::Line(OverrideKind::Forced, self.span);
                let mark = Binding { source, ..Binding::new("", Causes::NONE) };
                self.store.set(Space::Property, mark_of(name), mark);
            }
        }
    }

    /// After `unset(CACHE)` or a value of the project's own, a default may apply again.
    pub(super) fn forget_filled(&mut self, name: &str) {
        if LANGUAGES.filled.contains_key(name) {
            self.store.set(Space::Property, mark_of(name), Binding::default());
        }
    }

    fn filled_at(&self, name: &str) -> Option<Span> {
        let mark = self.store.get(Space::Property, &mark_of(name))?;
        let Source::Line(_, span) = mark.source else { return None };
        (!mark.may_be_unset).then_some(span)
    }

    /// A `set(CACHE)` without `FORCE`.
    pub(super) fn note_default(&mut self, name: &Name, value: &Word) {
        if !LANGUAGES.filled.contains_key(&**name) {
            return;
        }
        self.depend_on(name);
        // One that repeats the value in force only gives the entry a help text.
        let in_force = self.resolve(name).into_text();
        if !value.trim().is_empty() && *in_force != **value && **value != *text::UNKNOWN_TEXT {
            self.note_late(name, self.span);
        }
    }

    /// An `if` that gives a variable a value only where it has none.
    pub fn note_guarded_default(&mut self, conditional: &Conditional) {
        let Some((first, others)) = conditional.branches.split_first() else { return };
        let otherwise = others.last().filter(|last| last.is_else && others.len() == 1);
        let sets = first.sets.iter().map(|(name, _)| (name, true));
        let sets = sets.chain(otherwise.iter().flat_map(|it| &*it.sets).map(|it| (&it.0, false)));
        for (name, is_first) in sets.filter(|(name, _)| name.starts_with("CMAKE_")) {
            let Some(filled) = LANGUAGES.filled.get(&**name) else { continue };
            let words = first.command.arguments.iter();
            let words: Vec<&str> = words.map(|it| it.literal().map_or("", |word| word)).collect();
            let asks_for_none = |term: &[&str]| match *term {
                ["NOT", "DEFINED", tested] => tested == &**name,
                ["NOT", tested] | [tested, "STREQUAL", ""] => tested == &**name && filled.is_true,
                _ => false,
            };
            let is_default = match is_first {
                true if words.iter().any(|word| ["OR", "("].contains(word)) => false,
                true => words.split(|word| *word == "AND").any(asks_for_none),
                false => {
                    first.sets.iter().all(|(set, _)| set != name)
                        && asks_for_none(&[&["NOT"], &words[..]].concat())
                }
            };
            if is_default {
                self.record(Graph::note_essential);
                self.depend_on(name);
                self.note_late(name, conditional.span);
            }
        }
    }

    fn note_late(&mut self, name: &Name, span: Span) {
        // The branch may be the one for a generator that leaves the build type alone.
        let may_be_empty = **name == *"CMAKE_BUILD_TYPE"
            && self.has_many_configurations().is_none()
            && self.doubt() > 0;
        if let Some(filled) = self.filled_at(name).filter(|_| !may_be_empty)
            && !matches!(self.resolve(name).source, Source::Line(..))
        {
            self.note_idle(IdleKind::LateDefault, name, span, Some(filled));
        }
    }

    /// Any `set` of the variables that only the first `project` heeds.
    pub(super) fn note_early_setting(&mut self, name: &str) {
        let kind = match name {
            TOOLCHAIN if self.build.has_system => IdleKind::LateToolchain,
            RUNTIME => IdleKind::OldRuntimePolicy,
            _ => return,
        };
        self.record(Graph::note_essential);
        self.note_idle(kind, name, self.span, None);
    }

    /// Under an old policy, a declaration is about to remove the variable that hides its entry.
    pub(super) fn note_cleared(&mut self, name: &Name, default: &Word, is_option: bool) {
        let Some(Binding {
            text: Some(value), source: Source::Line(_, span), may_be_unset, ..
        }) = self.store.variable(name).cloned()
        else {
            return;
        };
        let differs = match is_option {
            true => text::is_false(&value) != text::is_false(default),
            false => !value.eq_ignore_ascii_case(default) && !is_same_switch(&value, default),
        };
        let is_known = !may_be_unset && !has_unknown(&value) && !has_unknown(default);
        let is_cached = self.store.get(Space::Cache, name).is_some_and(|it| it.text.is_some());
        if !differs || !is_known || is_cached || self.doubt() > 0 {
            return;
        }
        self.rule_out_memo();
        if !self.is_top_projects(self.span) {
            let policy = if is_option { "CMP0077" } else { "CMP0126" };
            self.note_idle(IdleKind::Cleared(policy), name, span, Some(self.span));
        }
    }

    /// What a subproject does to itself is not the top project's to mend.
    fn note_idle(&mut self, kind: IdleKind, name: &str, span: Span, other: Option<Span>) {
        self.note_lasting_effect();
        let is_new = self.build.idle_settings.iter().all(|known| known.span != span);
        if is_new && self.survey.is_none() && self.is_top_projects(span) {
            self.build.idle_settings.push(IdleSetting { kind, name: name.to_owned(), span, other });
        }
    }

    fn is_top_projects(&self, span: Span) -> bool {
        let file = AbsolutePath::of_tree(&self.project.sources.get(span.file).path);
        self.build.subprojects.iter().all(|folder| path::below(&file, folder).is_none())
    }
}

fn is_same_switch(one: &str, other: &str) -> bool {
    [text::is_true, text::is_false].iter().any(|test| test(one) && test(other))
}

fn mark_of(name: &str) -> Name {
    Name::new(format!("filling of {name}"))
}
