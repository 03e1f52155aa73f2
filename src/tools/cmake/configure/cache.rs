//! The cache that a configure starts with, and the settings that made it.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::model::{
    Fact, Fault, Flaw, Layer, LayerKind, OptionState, OptionType, Related, Resolution, Setting,
    Slip, Value, spelt,
};
use crate::source::{Flag, Stance, has_unknown, wildcards};
use crate::tools::cmake::command_line::{Argument, Definition};
use crate::tools::cmake::options::{self, Catalogue};

#[derive(Default)]
pub struct Cache {
    /// No list is empty, and the last of each is in force.
    definitions: IndexMap<String, Vec<Definition>, FxBuildHasher>,
    /// Something unseen may have set other names.
    pub is_partial: bool,
    /// An earlier configure has filled it.
    pub is_reused: bool,
    /// As in [`crate::languages::cmake::Request::leftovers`].
    pub leftovers: Vec<String>,
}

impl Cache {
    pub fn set(&mut self, definition: Definition) {
        self.all_of(&definition.name).push(definition);
    }

    /// Records a definition that loses to those that are there, and gives them only its type.
    pub fn offer(&mut self, definition: Definition) {
        let all = self.all_of(&definition.name);
        if let Some(untyped) = all.last_mut().filter(|winner| winner.cache_type.is_none()) {
            untyped.cache_type.clone_from(&definition.cache_type);
        }
        all.insert(0, definition);
    }

    fn all_of(&mut self, name: &str) -> &mut Vec<Definition> {
        // They are large, and few names have a second one.
        self.definitions.entry(name.to_owned()).or_insert_with(|| Vec::with_capacity(1))
    }

    pub fn remove(&mut self, name: &str) {
        self.definitions.shift_remove(name);
    }

    /// Takes the definition in force out of the contest between settings: its value lives on.
    pub fn retire(&mut self, name: &str) {
        if let Some(last) = self.definitions.get_mut(name).and_then(|all| all.last_mut()) {
            last.layer.kind = LayerKind::Inherited;
        }
    }

    /// Applies a `-D`.
    pub fn define(&mut self, argument: &Argument, facts: &mut Vec<Fact>) -> Option<&Definition> {
        let Some(mut definition) = Definition::parse(argument, Layer::command_line()) else {
            let operand = argument.value()?;
            self.is_partial |= has_unknown(operand.as_str());
            facts.extend(lacks_value(argument));
            return None;
        };
        let trap = if definition.flag.is_users() {
            definition.trap()
        } else {
            definition.joined_by_driver()
        };
        if let Some(trap) = trap {
            facts.push(trap);
            definition.is_malformed = true;
        }
        let all = self.all_of(&definition.name);
        all.push(definition);
        all.last()
    }

    /// Applies a `-U`.
    pub fn undefine(&mut self, argument: &Argument, facts: &mut Vec<Fact>) {
        let Some(pattern) = argument.value().and_then(|value| value.known()) else { return };
        let unset = argument.flag();
        if pattern.contains('=') {
            let meant = if argument.word.len() > 2 { "-DU" } else { "-D" };
            let fault =
                Fault::in_flag(Slip::Misread, &unset).showing(format!("-U{pattern}")).tolerated();
            let fault = fault.because("it removes variables, and defines none");
            return facts
                .push(fault.remedy(format!("write `{meant}{pattern}`, or drop the value")).into());
        }
        let undone = self.in_force().filter(|definition| {
            definition.layer.kind == LayerKind::CommandLine
                && wildcards::matches(pattern, &definition.name)
        });
        facts.extend(undone.map(|Definition { flag, .. }| {
            let fault = Fault::in_setting(Flaw::Overridden(spelt(&unset)), flag).tolerated();
            let remedy = "move `-U` before the definition, or drop one of the two";
            Fact::from(fault.with(Related::Winner, unset.span()).remedy(remedy))
        }));
        self.definitions.retain(|name, _| !wildcards::matches(pattern, name));
    }

    pub fn get(&self, name: &str) -> Option<&Definition> {
        self.definitions.get(name)?.last()
    }

    /// The value in force, unless it is unknown or empty.
    pub fn value(&self, name: &str) -> Option<&str> {
        self.get(name)?.value.known().filter(|value| !value.is_empty())
    }

    /// The definition in force at a position of [`Self::in_force`].
    pub fn at(&self, position: usize) -> Option<&Definition> {
        self.definitions.get_index(position)?.1.last()
    }

    pub fn in_force(&self) -> impl Iterator<Item = &Definition> {
        self.definitions.values().filter_map(|all| all.last())
    }

    /// The definitions that this command brings, also those that lose, if they are well formed.
    pub fn fresh(&self) -> impl Iterator<Item = &Definition> {
        let is_fresh = |definition: &&Definition| {
            definition.layer.kind != LayerKind::Inherited && !definition.is_malformed
        };
        self.definitions.values().flatten().filter(is_fresh)
    }

    /// Lists each variable with its settings and the value that it is given.
    pub fn record(self, catalogue: Option<&Catalogue>, resolution: &mut Resolution) {
        resolution.options.reserve(self.definitions.len());
        for (name, definitions) in self.definitions {
            let spec = options::of_variable(&name, catalogue);
            let given = definitions.last().and_then(|last| last.value.known());
            let value = given.map_or(Value::Unknown, |given| Value::Text(given.to_owned()));
            let may_be_switch = spec.option_type == OptionType::Bool || spec.declared.is_none();
            let settings = definitions.into_iter().map(|definition| {
                let meaning = match (definition.value.known(), definition.flag.stance) {
                    (Some(text), Stance::On | Stance::Off) if may_be_switch && !text.is_empty() => {
                        Value::Bool(definition.flag.stance == Stance::On)
                    }
                    _ => Value::Text(definition.value.as_str().to_owned()),
                };
                let Definition { flag, layer, extent, .. } = definition;
                Setting { flag, key: None, meaning, layer, extent }
            });
            resolution
                .options
                .insert(name, OptionState { spec, value, settings: settings.collect() });
        }
    }
}

fn lacks_value(argument: &Argument) -> Option<Fact> {
    let operand = argument.value()?;
    let text = operand.known()?;
    let flag = Flag::given(format!("-D{text}"), Stance::On, operand.text().origin());
    Some(Fault::in_flag(Slip::Unassigned, &flag).into())
}
