//! The variables of a way.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::Way;
use super::store::Variables;
use crate::languages::texts::LONGEST_VALUE;
use crate::model::Word;
use crate::source::{Hop, Passage, Span, Text};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// One for a plain variable.
    pub elements: Vec<Text>,
    pub exported: bool,
    /// The value holds only unless whoever starts the script chooses another.
    pub is_default: bool,
    /// How the value reaches the places that use it.
    pub passage: Passage,
}

impl Variables {
    pub fn inherited(environment: &BTreeMap<String, Text>) -> Self {
        let inherit =
            |value: &Text| Variable { exported: true, ..Variable::new(vec![value.clone()]) };
        environment.iter().map(|(name, value)| (name.as_str(), inherit(value))).collect()
    }

    /// Those that a child process sees.
    pub fn exported(&self) -> Self {
        let exported = self.iter().filter(|(_, variable)| variable.exported);
        let inherit =
            |variable: &Variable| Variable { passage: Passage::Argument, ..variable.clone() };
        exported.map(|(name, variable)| (&**name, inherit(variable))).collect()
    }
}

impl Variable {
    fn new(elements: Vec<Text>) -> Self {
        Self { elements, exported: false, is_default: false, passage: Passage::Variable }
    }
}

impl Way {
    /// The value, or an array's first element. `None` if it is not known whether it is set.
    pub fn variable(&self, name: &str) -> Option<Text> {
        self.note_read(name);
        let stored = || {
            Some(self.process.variables.get(name)?.elements.first().cloned().unwrap_or_default())
        };
        self.assumed_value(name).or_else(stored)
    }

    /// The value as it is substituted at `span`: with its hop, or unknown.
    pub fn substitute(&self, name: &str, span: Span) -> Text {
        match self.variable(name) {
            Some(value) => value.through(&self.hop(name, span)),
            None => Text::unknown(span),
        }
    }

    /// The elements of an array. A plain variable has one.
    pub fn elements(&self, name: &str) -> Option<&[Word]> {
        self.note_read(name);
        Some(&self.process.variables.get(name)?.elements)
    }

    pub fn all_variables(&self) -> impl Iterator<Item = (&str, &[Word])> {
        self.process.variables.iter().map(|(name, variable)| (&**name, &variable.elements[..]))
    }

    /// The hop that a variable's value takes when it is substituted at `span`.
    pub fn hop(&self, name: &str, span: Span) -> Hop {
        let passage =
            self.process.variables.get(name).map_or(Passage::Variable, |found| found.passage);
        Hop { passage, name: name.into(), span }
    }

    /// Assigns a variable. One that was exported stays so.
    pub fn set(&mut self, name: &str, value: Text) {
        self.set_elements(name, vec![value]);
    }

    pub fn set_elements(&mut self, name: &str, elements: Vec<Word>) {
        let old = self.process.variables.get(name);
        let exported = old.is_some_and(|old| old.exported);
        let mut elements = self.capped(elements);
        self.spend_on(elements.iter().map(|element| element.len() + 32).sum());
        if let Some(span) = self.process.branch {
            let hop = Hop { passage: Passage::Branch, name: name.into(), span };
            mark_new_pieces(&mut elements, old.map_or(&[], |old| &old.elements), &hop);
        }
        self.store(name, Some(Rc::new(Variable { exported, ..Variable::new(elements) })));
    }

    /// Assigns a value that holds unless whoever starts the script chooses another, as `ARG` and
    /// `${X:-v}` give. Commands use it, while [`Way::split`] also tries the other outcome.
    pub fn set_default(&mut self, name: &str, value: Text) {
        if let Some(written) = value.span() {
            self.note_default(written);
        }
        self.set(name, value);
        self.change(name, |variable| variable.is_default = true);
    }

    /// Sets and exports a variable.
    pub fn export(&mut self, name: &str, value: Text) {
        self.set(name, value);
        self.mark_exported(name);
    }

    pub fn mark_exported(&mut self, name: &str) {
        self.change(name, |variable| variable.exported = true);
    }

    /// Makes the environment a caller's choice, for a script that runs in its caller's process.
    pub fn hand_over_environment(&mut self) {
        for name in self.context.environment.clone().keys() {
            self.change(name, |variable| variable.passage = Passage::Argument);
        }
    }

    /// Makes a variable certainly empty.
    pub fn unset(&mut self, name: &str) {
        self.store(name, Some(Rc::new(Variable::new(Vec::new()))));
    }

    /// Makes it unknown again whether a variable is set.
    pub fn forget(&mut self, name: &str) {
        self.store(name, None);
    }

    /// Forgets the variables that hold one plain word, which a file of settings may replace.
    pub fn forget_plain_values(&mut self) {
        for (name, variable) in self.process.variables.clone().iter() {
            if matches!(&variable.elements[..], [only] if only.chars().all(char::is_alphanumeric)) {
                self.forget(name);
            }
        }
    }

    pub fn store(&mut self, name: &str, variable: Option<Rc<Variable>>) {
        self.forget_assumptions_on(name);
        self.replace(name, variable);
    }

    /// Changes a variable, if it is set, and leaves what is assumed about it alone.
    pub fn change(&mut self, name: &str, change: impl FnOnce(&mut Variable)) {
        if let Some(old) = self.process.variables.get(name) {
            let mut variable = Variable::clone(old);
            change(&mut variable);
            self.replace(name, Some(Rc::new(variable)));
        }
    }

    fn replace(&mut self, name: &str, variable: Option<Rc<Variable>>) {
        let exported = variable.as_ref().filter(|variable| variable.exported);
        if let Some(value) = exported.and_then(|variable| variable.elements.first()) {
            Arc::make_mut(&mut self.context.environment).insert(name.to_owned(), value.clone());
        } else if self.context.environment.contains_key(name) {
            Arc::make_mut(&mut self.context.environment).remove(name);
        }
        self.process.variables.put(name, variable);
    }

    /// What outgrows the limit becomes unknown.
    fn capped(&self, elements: Vec<Text>) -> Vec<Text> {
        let size: usize = elements.iter().map(|element| element.len() + 16).sum();
        if size <= LONGEST_VALUE {
            return elements;
        }
        let span = elements.iter().find_map(Text::span);
        self.meet_limit(span, LONGEST_VALUE, "bytes in a value");
        span.map(Text::unknown_words).into_iter().collect()
    }
}

/// Adds the hop to the pieces that the old value did not hold.
fn mark_new_pieces(elements: &mut [Text], old: &[Text], hop: &Hop) {
    let known: rustc_hash::FxHashSet<_> =
        old.iter().flat_map(Text::spans).map(|(_, span)| span).collect();
    for element in elements {
        *element = element.map_origins(|origin| {
            if known.contains(&origin.span) { origin.clone() } else { origin.through(hop.clone()) }
        });
    }
}
