//! What an occurrence does to the namespace: conversion, choices, and the action.

use super::{Applied, Mistake, Occurrence, Parse, ValueFault};
use crate::languages::python::Interpreter;
use crate::languages::python::control::Flow;
use crate::languages::python::values::{
    Action, Argument, Causes, Constant, Id, Item, Nargs, Root, Shape, Str, Value,
};
use crate::model::Medium;

impl Interpreter<'_> {
    pub(super) fn apply_occurrence(
        &mut self,
        occurrence: &Occurrence,
        parser: &Value,
        namespace: Id,
        parse: &mut Parse,
    ) -> Flow {
        let argument = &occurrence.argument;
        let index = self.parsing.occurrences.len();
        self.parsing.occurrences.push(occurrence.clone());
        let causes = Causes::of(if occurrence.is_typed() {
            Root::Given(index)
        } else {
            Root::Absent(argument.dest.clone())
        });
        let given = self.given_value(occurrence, &causes, parse)?.because(&causes);
        if !occurrence.is_typed() && given.known_text() == Some(super::SUPPRESS) {
            return Ok(Value::NONE);
        }
        let earlier =
            self.member(&namespace.into(), &argument.dest).cloned().unwrap_or(Value::NONE);
        let own = match &argument.action {
            Action::StoreConst | Action::AppendConst => {
                self.thaw(&argument.constant).because(&causes)
            }
            Action::Boolean => Value::from(
                occurrence.name.as_ref().is_some_and(|(_, name)| !name.starts_with("--no-")),
            ),
            _ => given,
        };
        if occurrence.is_typed() {
            parse.settings.push(Applied { occurrence: index, value: self.export(&own) });
        }
        let stored = match &argument.action {
            Action::Append | Action::AppendConst => {
                self.appended(&earlier, vec![Item::certain(own)])?
            }
            Action::Extend if own.is_none() => earlier,
            Action::Extend => {
                let items = self.iterate(&own)?;
                self.appended(&earlier, items)?
            }
            Action::Count if earlier.is_none() => 1.into(),
            Action::Count => {
                earlier.as_int().map_or(Value::UNKNOWN, |count| count.saturating_add(1).into())
            }
            Action::Custom(action) => match self.own_method(action, "__call__") {
                Some(method) => {
                    let name = occurrence
                        .name
                        .as_ref()
                        .map_or(Value::NONE, |(_, name)| Value::text(name).because(&causes));
                    return self.because(causes, |this| {
                        this.call(&method, &[parser.clone(), namespace.into(), own, name].into())
                    });
                }
                None => Value::UNKNOWN,
            },
            _ => own,
        };
        if argument.has_dest() {
            self.set_member(namespace, &argument.dest, stored.because(&causes));
        }
        Ok(Value::NONE)
    }

    fn appended(&mut self, earlier: &Value, added: Vec<Item>) -> Flow {
        let earlier = if earlier.is_none() { Vec::new() } else { self.iterate(earlier)? };
        Ok(self.new_list(Shape::List, [earlier, added].concat()))
    }

    /// The value that argparse hands to the action.
    fn given_value(&mut self, occurrence: &Occurrence, causes: &Causes, parse: &mut Parse) -> Flow {
        let argument = &occurrence.argument;
        let mut items = Vec::new();
        for word in &occurrence.values {
            let (mut value, mut fault) = self.checked_value(argument, word, causes)?;
            if self.launch.context.medium == Medium::Docs
                && fault.is_some()
                && argument.is_placeholder(word)
            {
                (value, fault) = (Value::UNKNOWN, None);
            }
            let mistake = |fault| Mistake::WrongValue {
                occurrence: occurrence.clone(),
                value: word.clone(),
                fault,
            };
            parse.mistakes.extend(fault.map(mistake));
            items.push(Item::certain(value.because(causes)));
        }
        // A positional without words gets its default, which `set_defaults` may have changed.
        let grammars = parse.grammars.iter().rev().filter(|_| !occurrence.is_typed());
        let mut defaults = grammars.filter_map(|grammar| {
            let is_own = |entry: &super::Entry| std::sync::Arc::ptr_eq(&entry.argument, argument);
            Some(grammar.effective_default(grammar.entries.iter().position(is_own)?))
        });
        let default = defaults.next().unwrap_or_default();
        let has_default = default.as_value().is_none_or(|default| !default.is_none());
        match (argument.nargs, items.first()) {
            (Nargs::One | Nargs::Optional, Some(only)) => Ok(only.value.clone()),
            (Nargs::One | Nargs::Optional, None) if occurrence.open_ended => Ok(Value::UNKNOWN),
            (Nargs::Optional, None) if argument.is_positional() => {
                self.converted_constant(argument, &default)
            }
            (Nargs::Optional, None) => self.converted_constant(argument, &argument.constant),
            (Nargs::Any, None) if has_default => Ok(self.thaw(&default)),
            _ => {
                items.extend(occurrence.open_ended.then_some(Item::ANY));
                Ok(self.new_list(Shape::List, items))
            }
        }
    }

    /// A default or const, which goes through `type` if it is a string.
    pub(super) fn converted_constant(&mut self, argument: &Argument, constant: &Constant) -> Flow {
        let value = self.thaw(constant);
        match &argument.convert {
            Some(convert) if value.is_text() && value.known_text() != Some(super::SUPPRESS) => {
                Ok(self.attempt(|this| this.call(convert, &[value].into()))?.unwrap_or_default())
            }
            _ => Ok(value),
        }
    }

    pub(super) fn thaw(&mut self, constant: &Constant) -> Value {
        match constant {
            Constant::Value(value) => value.clone(),
            Constant::List(values) => {
                self.new_list(Shape::List, values.iter().cloned().map(Item::certain).collect())
            }
        }
    }

    fn checked_value(
        &mut self,
        argument: &Argument,
        word: &Str,
        causes: &Causes,
    ) -> Flow<(Value, Option<ValueFault>)> {
        let mut value = Value::from(word.clone()).because(causes);
        let type_name = argument.convert.as_ref().and_then(Value::external_name);
        if let Some(convert) = &argument.convert {
            match (self.attempt(|this| this.call(convert, &[value].into()))?, type_name) {
                (Ok(converted), _) => value = converted,
                (Err(_), Some("int")) => {
                    return Ok((Value::UNKNOWN, Some(ValueFault::Type("an integer"))));
                }
                (Err(_), Some("float")) => {
                    return Ok((Value::UNKNOWN, Some(ValueFault::Type("a number"))));
                }
                (Err(_), _) if !argument.choice_words.is_empty() => {
                    return Ok((
                        Value::UNKNOWN,
                        Some(ValueFault::Choices(argument.choice_words.clone())),
                    ));
                }
                (Err(message), _) => {
                    return Ok((Value::UNKNOWN, Some(ValueFault::Refused(message))));
                }
            }
        }
        let choices = argument.choices.as_ref().map(|choices| self.thaw(choices));
        if let Some(choices) = choices.filter(|_| argument.nargs != Nargs::Remainder)
            && self.contains(&choices, &value)?.truth == Some(false)
        {
            return Ok((
                value,
                Some(ValueFault::Choices(self.choice_words(&choices).unwrap_or_default())),
            ));
        }
        let surprise = if type_name == Some("bool")
            && matches!(word.to_lowercase().as_str(), "false" | "0" | "no" | "off")
        {
            Some("`type=bool` reads every word but the empty one as true")
        } else if matches!((&argument.action, argument.nargs), (Action::Extend, Nargs::One))
            && value.known_text().is_some_and(|text| text.len() > 1)
        {
            Some("`action=\"extend\"` without `nargs` splits it into characters")
        } else {
            None
        };
        Ok((value, surprise.map(ValueFault::Surprise)))
    }
}
