//! `set`, `unset`, and the commands that declare options.

use super::{after, has, keyword};
use crate::languages::cmake::code::{Code, Command, Statement};
use crate::languages::cmake::machine::{
    Binding, Causes, Effect, Flow, Machine, Node, Purpose, Source, Space, Word,
};
use crate::languages::cmake::name::Name;
use crate::languages::cmake::{Declaration, OverrideKind, text};
use crate::model::Opener;
use crate::source::{Span, UNKNOWN, has_unknown, path};

/// A `set(CACHE)` or its like.
struct Declaring<'w> {
    name: Name,
    value: Word,
    cache_type: &'w str,
    help: &'w str,
    force: bool,
    command: Option<&'w Command>,
}

impl Machine<'_> {
    pub fn set(&mut self, words: &[Word], command: Option<&Command>) {
        let Some((name, rest)) = words.split_first().filter(|(name, _)| !name.starts_with("ENV{"))
        else {
            return;
        };
        if let Some(name) = name.strip_prefix("CACHE{").and_then(|name| name.strip_suffix('}')) {
            let (settings, values) =
                rest.split_at(rest.iter().position(|word| word == "VALUE").unwrap_or(rest.len()));
            let value = self.list_of(values.get(1..).unwrap_or_default());
            let [cache_type, help] = ["TYPE", "HELP"].map(|name| keyword(after(settings, name), 0));
            let force = has(settings, "FORCE");
            return self.declare(Declaring {
                name: Name::new(name),
                value,
                cache_type,
                help,
                force,
                command,
            });
        }
        self.note_early_setting(name);
        if rest.iter().all(|word| word != "CACHE") {
            self.forget_filled(name);
        }
        let force = rest.len() > 3 && keyword(rest, rest.len() - 1) == "FORCE";
        // An unknown word after the help can only be `FORCE`, or nothing.
        let may_force =
            matches!(rest, [.., cache, _, _, last] if cache == "CACHE" && has_unknown(last));
        if may_force && let Some((_, sure)) = words.split_last() {
            self.set(sure, command);
            return self.write(Space::Cache, name.name(), Binding::unknown());
        }
        match &rest[..rest.len() - usize::from(force)] {
            [values @ .., scope] if scope == "PARENT_SCOPE" && !force => {
                let value = (!values.is_empty()).then(|| self.list_of(values));
                let binding = self.written(value);
                self.write_in_parent(name.name(), binding);
            }
            [values @ .., cache, cache_type, help] if cache == "CACHE" => {
                let value = self.list_of(values);
                self.declare(Declaring {
                    name: name.name(),
                    value,
                    cache_type,
                    help,
                    force,
                    command,
                });
            }
            _ => {
                let value = (!rest.is_empty()).then(|| self.list_of(rest));
                let may_be_unset =
                    rest.iter().all(|word| !word.is_quoted && text::may_be_empty(word));
                self.note_set(name, value.as_ref(), command);
                let mut binding = self.written(value);
                binding.may_be_unset = may_be_unset && binding.text.is_some();
                self.write(self.store.scope(), name.name(), binding);
            }
        }
    }

    pub(super) fn unset(&mut self, words: &[Word], command: Option<&Command>) {
        let Some(name) = words.first().filter(|name| !name.starts_with("ENV{")).map(Word::name)
        else {
            return;
        };
        let entry = name.strip_prefix("CACHE{").and_then(|rest| rest.strip_suffix('}'));
        let (name, scope) = match entry {
            Some(entry) => (Name::new(entry), "CACHE"),
            None => (name.clone(), keyword(words, 1)),
        };
        let binding = self.written(None);
        match scope {
            "PARENT_SCOPE" => self.write_in_parent(name, binding),
            "CACHE" => {
                self.log_cache_write(&name, None, "", true, command);
                self.forget_filled(&name);
                let binding = self.written_as(OverrideKind::Forced, None);
                self.write(Space::Cache, name, binding);
            }
            _ => self.write(self.store.scope(), name, binding),
        }
    }

    pub(super) fn option(&mut self, words: &[Word], command: Option<&Command>) {
        let Some(name) = words.first().map(Word::name) else { return };
        let value = match words.get(2) {
            Some(value) if has_unknown(value) => Word::new(text::unknown(), value.causes),
            Some(value) => Word::new(if text::is_true(value) { "ON" } else { "OFF" }, value.causes),
            None => Word::new("OFF", Causes::NONE),
        };
        let help = keyword(words, 1);
        let declaring = Declaring {
            name: name.clone(),
            value,
            cache_type: "BOOL",
            help,
            force: false,
            command,
        };
        self.note_declaration(&declaring);
        let is_variable = self.store.variable(&name).map_or(Some(false), Binding::is_defined);
        let keeps_variable = self.policies.option_keeps_variable;
        let is_skipped = match (keeps_variable, is_variable) {
            (Some(false), _) | (_, Some(false)) => Some(false),
            (one, other) => one.and(other),
        };
        self.run_when(is_skipped.map(|is_skipped| !is_skipped), |machine| {
            if keeps_variable == Some(false) {
                machine.note_cleared(&declaring.name, &declaring.value, true);
            }
            machine.store_declared(declaring, Some(false));
            Flow::Next
        });
    }

    /// `cmake_dependent_option(name help default conditions fallback)`.
    pub(super) fn dependent_option(&mut self, words: &[Word]) {
        let [name, help, default, conditions, fallback] = words else {
            return self.option(words, None);
        };
        let (is_available, causes) = self.all_hold(conditions);
        let declare = |machine: &mut Self| {
            machine.option(&[name.clone(), help.clone(), default.clone()], None);
            machine.copy_variable_to_cache(&name.name());
            Flow::Next
        };
        let fall_back = |machine: &mut Self| {
            machine.note_declared(&name.name());
            machine.keep_for_later(&name.name());
            let value =
                Some(Word::new(fallback.text.clone(), causes)).filter(|value| !value.is_empty());
            let binding = machine.written_as(OverrideKind::Dependent, value);
            machine.write(machine.store.scope(), name.name(), binding);
            Flow::Next
        };
        match is_available.filter(|_| self.survey.is_none()) {
            Some(true) => declare(self),
            Some(false) => fall_back(self),
            None => self.run_either(declare, fall_back),
        };
    }

    /// What `set(X "${X}" CACHE BOOL "" FORCE)` does.
    fn copy_variable_to_cache(&mut self, name: &Name) {
        if self.store.variable(name).is_some_and(|variable| variable.text.is_some()) {
            let binding = self.resolve(name);
            self.write(Space::Cache, name.clone(), Binding { is_untyped: false, ..binding });
            self.uncover_cache(name, self.policies.cache_keeps_variable, Some(true));
        }
    }

    /// A dependent option that falls back keeps the given value in the cache, as `INTERNAL`.
    fn keep_for_later(&mut self, name: &Name) {
        // The module takes a variable that holds its own name for an unset one.
        if self.resolve(name).text == Some(name.text()) {
            return;
        }
        match self.store.get(Space::Cache, name).filter(|entry| entry.is_untyped).cloned() {
            Some(entry) => {
                self.write(Space::Cache, name.clone(), Binding { is_untyped: false, ..entry })
            }
            None => self.copy_variable_to_cache(name),
        }
    }

    /// Decides a list of conditions. Where some fail, the causes are theirs.
    fn all_hold(&mut self, conditions: &Word) -> (Option<bool>, Causes) {
        let (mut all, mut failed) = (Some(true), Causes::NONE);
        let mut is_hopeless = false;
        for condition in text::elements(conditions).filter(|condition| !condition.is_empty()) {
            let words = self.words_of_condition(&condition);
            let verdict = self.decide_words(&words);
            self.use_inputs(verdict.causes, None);
            match verdict.holds {
                Some(false) => {
                    all = Some(false);
                    is_hopeless |= verdict.causes.is_empty();
                    failed = self.blame.both(failed, verdict.causes);
                }
                None if all == Some(true) => all = None,
                _ => {}
            }
        }
        (all, if is_hopeless { Causes::NONE } else { failed })
    }

    fn words_of_condition(&mut self, condition: &str) -> Vec<Word> {
        if !condition.contains(['"', '(', '$', '\\']) {
            return condition
                .split_whitespace()
                .map(|word| Word::new(word, Causes::NONE))
                .collect();
        }
        match &Code::composed(&format!("condition({condition})"), self.span).body[..] {
            [Statement::Call(_, command)] => {
                self.expand_for(Purpose::Condition, &command.arguments)
            }
            _ => vec![Word::new(text::unknown(), Causes::NONE)],
        }
    }

    /// `find_program` and its kin search only while their variable holds no result.
    pub(super) fn find_file(
        &mut self,
        words: &[Word],
        cache_type: &str,
        command: Option<&Command>,
    ) {
        let Some(name) = words.first().map(Word::name) else { return };
        let value = Word::new(text::unknown(), Causes::NONE);
        let declaring =
            Declaring { name: name.clone(), value, cache_type, help: "", force: false, command };
        if !has(words, "NO_CACHE") {
            self.note_declaration(&declaring);
        }
        if self.read(&name).truth() != Some(true) {
            self.write(self.store.scope(), name.clone(), Binding::untouched());
            self.write(Space::Cache, name, Binding::unknown());
        }
    }

    /// Declares an option on behalf of one of CMake's modules.
    pub(super) fn module_option(&mut self, name: &str, default: &str) {
        self.option(&[name, "", default].map(|text| Word::new(text, Causes::NONE)), None);
    }

    fn declare(&mut self, declaring: Declaring) {
        self.note_declaration(&declaring);
        self.note_set(&declaring.name, Some(&declaring.value), None);
        if !declaring.force && declaring.cache_type != "INTERNAL" && declaring.command.is_some() {
            self.note_default(&declaring.name, &declaring.value);
            if self.policies.cache_keeps_variable == Some(false) {
                self.note_cleared(&declaring.name, &declaring.value, false);
            }
        }
        self.store_declared(declaring, self.policies.cache_keeps_variable);
    }

    fn store_declared(&mut self, declaring: Declaring, keeps_variable: Option<bool>) {
        let Declaring { name, value, cache_type, force, command, .. } = &declaring;
        let is_untyped = self
            .store
            .get(Space::Cache, name)
            .is_some_and(|it| it.is_untyped && it.is_defined() == Some(true));
        let overwrites = *force || *cache_type == "INTERNAL" && !is_untyped;
        self.log_cache_write(name, Some(value), cache_type, overwrites, *command);
        if has_unknown(name) {
            return self.write(Space::Cache, name.clone(), Binding::unknown());
        }
        let existing =
            self.store.get(Space::Cache, name).cloned().unwrap_or_else(Binding::untouched);
        let (binding, is_written) = match existing.is_defined() {
            Some(true) if existing.is_untyped && !force => {
                (typed(existing, cache_type), Some(true))
            }
            _ if overwrites => {
                (self.written_as(OverrideKind::Forced, Some(value.clone())), Some(true))
            }
            Some(true) => return,
            _ => self.first_value(&declaring, existing),
        };
        self.write(Space::Cache, name.clone(), binding);
        self.uncover_cache(name, keeps_variable, is_written);
    }

    /// The entry for an option that is not certainly cached, and whether the default is what counts.
    fn first_value(&mut self, declaring: &Declaring, existing: Binding) -> (Binding, Option<bool>) {
        let Declaring { name, value, .. } = declaring;
        let unset = self.blame.add(Node::Unset(name.clone(), Some(value.flattened())));
        if self.survey.is_some() {
            let text =
                if path::starts_in_tree(value) { value.text.clone() } else { text::unknown() };
            return (Binding { source: Source::Default, ..Binding::new(text, unset) }, Some(true));
        }
        if existing.may_be_untouched && self.may_be_cached_elsewhere(name) {
            return (
                Binding { source: existing.source, ..Binding::new(text::unknown(), Causes::NONE) },
                None,
            );
        }
        let mut default = Binding::new(value.text.clone(), self.blame.both(unset, value.causes));
        default.source =
            if existing.source == Source::Other { Source::Default } else { existing.source };
        match existing.text {
            Some(_) => (
                Binding { may_be_unset: false, ..existing }.either(&default, &mut self.blame),
                None,
            ),
            None => (default, Some(true)),
        }
    }

    /// Under the old policies, writing a cache entry removes the variable that would hide it.
    fn uncover_cache(
        &mut self,
        name: &Name,
        keeps_variable: Option<bool>,
        is_written: Option<bool>,
    ) {
        let is_hidden = self.store.variable(name).is_some_and(|variable| variable.text.is_some());
        if is_hidden && keeps_variable != Some(true) {
            self.run_when(keeps_variable.and(is_written), |machine| {
                machine.write(machine.store.scope(), name.clone(), Binding::untouched());
                Flow::Next
            });
        }
    }

    fn note_declared(&mut self, name: &Name) {
        if has_unknown(name) {
            return self.read_pattern(name);
        }
        self.touch_input(name);
        self.declare_name(name);
        self.note_effect(|| Effect::Declares(name.clone()));
    }

    fn note_declaration(&mut self, declaring: &Declaring) {
        self.note_declared(&declaring.name);
        if &*declaring.name == text::UNKNOWN_TEXT && declaring.cache_type == "BOOL" {
            self.open_world(Opener::Eval);
        }
        if self.survey.is_some() && !has_unknown(&declaring.name) {
            let declaration = Declaration {
                cache_type: declaring.cache_type.to_owned(),
                default: text::known(&declaring.value).map(str::to_owned),
                help: crate::source::printable(declaring.help),
                choices: Vec::new(),
                span: self.name_span(declaring.command),
            };
            self.note_declared_option(&declaring.name, declaration);
        }
    }

    fn name_span(&self, command: Option<&Command>) -> Span {
        match command.and_then(|command| command.arguments.first()) {
            Some(name) if name.literal().is_some() => name.span,
            _ => self.written_at(),
        }
    }
}

/// A relative path is made absolute from the working directory, which is not known here.
fn typed(untyped: Binding, cache_type: &str) -> Binding {
    let is_relative = |text: &str| !text::is_false(text) && !path::is_absolute(text);
    let text = untyped.text.map(|text| match cache_type.ends_with("PATH") && is_relative(&text) {
        true => format!("{UNKNOWN}/{}", path::file_name(&path::normalise(&text))).into(),
        false => text,
    });
    Binding { text, is_untyped: false, ..untyped }
}
