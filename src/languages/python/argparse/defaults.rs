//! What a namespace holds before any word is applied to it.

use super::Occurrence;
use crate::languages::python::Interpreter;
use crate::languages::python::control::Flow;
use crate::languages::python::values::{
    Argument, Constant, Grammar, Id, Item, SUPPRESS, Shape, Value,
};

impl Interpreter<'_> {
    /// The first argument that names a dest supplies its default.
    pub(super) fn set_defaults(
        &mut self,
        grammar: &Grammar,
        namespace: Id,
        open: bool,
        occurrences: &[Occurrence],
    ) -> Flow {
        let has_unknown_defaults = grammar.defaults.iter().any(|(dest, ..)| &**dest == SUPPRESS);
        let mut record = self.record(&namespace.into()).cloned();
        let Some(record) = &mut record else { return Ok(Value::NONE) };
        let is_prefilled = record.open;
        record.members.reserve(grammar.entries.len());
        record.open |= grammar.open || has_unknown_defaults || open && !grammar.commands.is_empty();
        for (index, entry) in
            grammar.entries.iter().enumerate().filter(|(_, entry)| entry.argument.has_dest())
        {
            let argument = &entry.argument;
            let inherited =
                record.class().and_then(|class| self.inherited(class, &argument.dest, 0));
            let default =
                inherited.map_or_else(|| grammar.effective_default(index), Constant::Value);
            let is_suppressed = default.as_value().and_then(Value::known_text) == Some(SUPPRESS);
            record.open |= open && is_suppressed;
            if is_suppressed || record.members.contains_key(&argument.dest) {
                continue;
            }
            let is_typed = occurrences
                .iter()
                .any(|found| found.argument.dest == argument.dest && found.is_typed());
            let value = match is_typed {
                true => self.thaw(&default),
                false if open || has_unknown_defaults || is_prefilled => Value::UNKNOWN,
                false => self.converted_constant(argument, &default)?,
            };
            record.doubtful.extend((!entry.certain && !is_typed).then(|| argument.dest.clone()));
            let value = self.default_of(argument, value);
            record.members.insert(argument.dest.clone(), value);
        }
        for (dest, value, _) in
            grammar.defaults.iter().rev().filter(|(dest, ..)| &**dest != SUPPRESS)
        {
            if !record.members.contains_key(dest) {
                record.members.insert(dest.clone(), value.clone());
            }
        }
        if let Some(stored) = self.record_mut(namespace) {
            std::mem::swap(stored, record);
        }
        Ok(Value::NONE)
    }

    /// A default, and each of its items, is there because the option is absent, unless another
    /// flag chose it.
    fn default_of(&mut self, argument: &Argument, value: Value) -> Value {
        if value.causes.any_given() {
            return value;
        }
        let absent = argument.absence();
        let items = self.items(&value).filter(|items| !items.is_empty() && !argument.accumulates());
        let with_cause = |item: &Item| Item {
            value: item.value.clone().because(absent),
            optional: item.optional,
        };
        match items.map(|items| items.iter().map(with_cause).collect()) {
            Some(items) => self.new_list(Shape::List, items).because(absent),
            None => value.because(absent),
        }
    }
}
