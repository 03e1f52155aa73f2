//! Classes: inheritance, instances, dataclasses and enums.

use std::sync::Arc;

use super::Interpreter;
use super::ast::{Class, Shape};
use super::calls::Arguments;
use super::exceptions::{external_derives, is_exception_name};
use super::heap::{Id, Object, Record, Role, Table};
use super::paths::Flow;
use super::value::{Data, Item, Name, Value};

/// More classes than any real hierarchy has.
const MOST_ANCESTORS: usize = 32;
/// The member that lists an enum's members. No Python name has a space.
const ENUM_MEMBERS: &str = "enum members";
/// The variable through which `super()` finds the class that a method is defined in.
const DEFINING_CLASS: &str = "__class__";

impl Interpreter<'_> {
    pub(super) fn define_class(&mut self, class: &Class) -> Flow {
        let bases = self.evaluate_items(&class.bases)?.into_iter().map(|item| item.value).collect();
        let outer = self.frame.scope;
        let scope = self.new_scope(Some(outer), Table::default());
        self.frame.scope = scope;
        let ending = self.run_block(&class.body);
        self.frame.scope = outer;
        ending?;
        // Methods do not see the names of the class's body.
        let members =
            self.state.heap.record_mut(scope).map(|scope| std::mem::take(&mut scope.members));
        let role = Role::Class {
            name: class.name.clone(),
            bases,
            fields: class.fields.clone(),
            is_dataclass: false,
        };
        let id = self.allocate(Object::Record(Record::new(role, members.unwrap_or_default())));
        self.set_member(scope, &DEFINING_CLASS.into(), id.into());
        if self.derives_from(&id.into(), |base| base.starts_with("enum.")) {
            self.make_enum(id);
        }
        Ok(id.into())
    }

    /// The class and those that it derives from, in the order in which they are searched.
    fn ancestors<'a>(&'a self, class: &'a Value) -> impl Iterator<Item = &'a Value> {
        let (mut first, mut waiting) = (Some(class), Vec::new());
        std::iter::from_fn(move || {
            let class = first.take().or_else(|| waiting.pop())?;
            if let Some(Role::Class { bases, .. }) = self.record(class).map(|record| &record.role) {
                waiting.extend(bases.iter().rev());
            }
            Some(class)
        })
        .take(MOST_ANCESTORS)
    }

    pub(super) fn inherited(&self, class: &Value, name: &str, skipped: usize) -> Option<Value> {
        self.ancestors(class).skip(skipped).find_map(|class| self.member(class, name)).cloned()
    }

    /// The first class from outside the tree that gives this one any behaviour.
    pub fn external_base<'a>(&'a self, class: &'a Value) -> Option<&'a str> {
        let outside = self.ancestors(class).filter(|class| class.is_unknown());
        outside
            .map(|class| class.external_name().unwrap_or(""))
            .find(|name| !matches!(*name, "object" | "abc.ABC"))
    }

    fn derives_from(&self, class: &Value, is_wanted: impl Fn(&str) -> bool) -> bool {
        self.ancestors(class).filter_map(Value::external_name).any(is_wanted)
    }

    /// The name of the class from outside the tree that an instance rests on.
    pub fn library_class(&self, instance: &Value) -> Option<&str> {
        self.external_base(self.record(instance)?.class()?)
    }

    pub fn is_external_instance(&self, instance: &Value, class: &str) -> bool {
        self.library_class(instance) == Some(class)
    }

    pub(super) fn class_of(&self, value: &Value) -> Value {
        Value::external(match &value.data {
            Data::None => "NoneType",
            Data::Bool(_) => "bool",
            Data::Int(_) => "int",
            Data::Float(_) => "float",
            Data::Str(_) => "str",
            Data::Path(_) => "pathlib.Path",
            Data::Object(id) => match self.state.heap.get(*id) {
                Some(Object::List(Shape::List, _)) => "list",
                Some(Object::List(Shape::Tuple, _)) => "tuple",
                Some(Object::List(Shape::Set, _)) => "set",
                Some(Object::Dict(_)) => "dict",
                Some(Object::Record(record)) => return record.class().cloned().unwrap_or_default(),
                None => return Value::UNKNOWN,
            },
            _ => return Value::UNKNOWN,
        })
    }

    /// `isinstance`, where `wanted` may be a tuple of classes.
    pub(super) fn is_instance(&self, value: &Value, wanted: &Value) -> Option<bool> {
        let class = self.class_of(value);
        let alone = [Item::certain(wanted.clone())];
        let mut verdict = Some(false);
        for wanted in self.items(wanted).unwrap_or(&alone) {
            for ancestor in self.ancestors(&class) {
                match is_class(ancestor, &wanted.value) {
                    Some(true) => return Some(true),
                    Some(false) => {}
                    None => verdict = None,
                }
            }
        }
        verdict
    }

    pub(super) fn instantiate(&mut self, class: &Value, arguments: &Arguments) -> Flow {
        if let Some(members) = self.enum_members(class).map(<[Item]>::to_vec) {
            return self.enum_member_with_value(&members, &arguments.required(0));
        }
        let instance = Value::from(self.new_instance(class.clone(), []));
        if self.derives_from(class, is_exception_name) {
            self.call_builtin_method(&instance, "__init__", arguments)?;
        }
        if let Some(initialise) = self.own_method(&instance, "__init__") {
            self.call(&initialise, arguments)?;
        } else if let Some(fields) = self.fields_of(class) {
            self.fill_fields(&instance, class, &fields, arguments)?;
        } else {
            self.call_builtin_method(&instance, "__init__", arguments)?;
        }
        Ok(instance)
    }

    /// `super()` inside the running method.
    pub(super) fn parent_view(&mut self) -> Value {
        let first = self.frame.function.as_ref().and_then(|function| function.parameters.first());
        let instance = first.map_or(Value::UNKNOWN, |parameter| self.variable(&parameter.name));
        let class = self.variable(&DEFINING_CLASS.into());
        self.new_instance(
            Value::external("super"),
            [("__self__", instance), ("__thisclass__", class)],
        )
        .into()
    }

    pub(super) fn make_dataclass(&mut self, class: Value) -> Value {
        let record = class.id().and_then(|id| self.state.heap.record_mut(id));
        if let Some(Role::Class { is_dataclass, .. }) = record.map(|record| &mut record.role) {
            *is_dataclass = true;
        }
        class
    }

    pub(super) fn named_tuple(&mut self, name: &str, fields: Arc<[Name]>) -> Value {
        let bases = vec![Value::external("typing.NamedTuple")];
        let role = Role::Class { name: name.into(), bases, fields, is_dataclass: false };
        self.allocate(Object::Record(Record::new(role, Table::default()))).into()
    }

    /// The fields of a dataclass or named tuple, inherited ones first.
    fn fields_of(&self, class: &Value) -> Option<Vec<Name>> {
        let mut has_fields = self.derives_from(class, |base| base == "typing.NamedTuple");
        let mut all: Vec<Name> = Vec::new();
        for ancestor in self.ancestors(class) {
            if let Some(Role::Class { fields, is_dataclass, .. }) =
                self.record(ancestor).map(|record| &record.role)
            {
                has_fields |= is_dataclass;
                all.retain(|field| !fields.contains(field));
                all.splice(0..0, fields.iter().cloned());
            }
        }
        has_fields.then_some(all)
    }

    fn fill_fields(
        &mut self,
        instance: &Value,
        class: &Value,
        fields: &[Name],
        arguments: &Arguments,
    ) -> Flow {
        for (index, field) in fields.iter().enumerate() {
            let default =
                self.inherited(class, field, 0).filter(|_| !arguments.open).unwrap_or_default();
            let value = match arguments.named(field).or_else(|| arguments.at(index)) {
                Some(given) => given.clone(),
                None if !self.is_external_instance(&default, "dataclasses.field") => default,
                None => match self.member(&default, "default_factory").cloned() {
                    Some(factory) => self.call(&factory, &Arguments::default())?,
                    None => self.member(&default, "default").cloned().unwrap_or_default(),
                },
            };
            self.set_attribute(instance, field, value);
        }
        let finish = self.own_method(instance, "__post_init__");
        finish.map_or(Ok(Value::NONE), |finish| self.call(&finish, &Arguments::default()))
    }

    fn make_enum(&mut self, id: Id) {
        let class = Value::from(id);
        let is_text = self.derives_from(&class, |base| base == "enum.StrEnum");
        let mut members = Vec::new();
        for (name, value) in
            self.record(&class).map(|record| record.members.clone()).unwrap_or_default()
        {
            let value = match value.external_name() {
                _ if name.starts_with('_') || matches!(value.data, Data::Function(_)) => continue,
                Some("enum.auto") if is_text => Value::text(&name.to_lowercase()),
                Some("enum.auto") => Value::from(members.len() as i64 + 1),
                _ => value,
            };
            let member =
                self.new_instance(class.clone(), [("name", Value::text(&name)), ("value", value)]);
            self.set_member(id, &name, member.into());
            members.push(Item::certain(member));
        }
        let members = self.new_list(Shape::Tuple, members);
        self.set_member(id, &ENUM_MEMBERS.into(), members);
    }

    pub(super) fn enum_members(&self, class: &Value) -> Option<&[Item]> {
        self.items(self.member(class, ENUM_MEMBERS)?)
    }

    /// The value of an enum's member.
    pub(super) fn enum_value(&self, member: &Value) -> Option<&Value> {
        self.enum_members(self.record(member)?.class()?)?;
        self.member(member, "value")
    }

    /// The string or number that a member of `class Kind(str, Enum)` and the like also is.
    pub(super) fn mixed_in_value(&self, member: &Value) -> Option<&Value> {
        let is_mixed = |base: &str| matches!(base, "str" | "int" | "enum.StrEnum" | "enum.IntEnum");
        self.enum_value(member).filter(|_| self.derives_from(&self.class_of(member), is_mixed))
    }

    fn enum_member_with_value(&mut self, members: &[Item], wanted: &Value) -> Flow {
        for member in members {
            let value = self.enum_value(&member.value).cloned().unwrap_or_default();
            match self.equals(&value, wanted).map(|equal| equal || member.value.is_same(wanted)) {
                Some(true) => return Ok(member.value.clone().because(&self.causes_of(wanted))),
                Some(false) if self.own_method(&member.value, "_missing_").is_none() => {}
                _ => return Ok(Value::UNKNOWN),
            }
        }
        let message = format!("'{}' is not a valid member", &*self.plain_text(wanted));
        Err(self.crash("ValueError", message, &[wanted]))
    }
}

/// Whether one class is another, or derives from it outside the tree.
fn is_class(class: &Value, wanted: &Value) -> Option<bool> {
    let is_plain =
        |name: &str| !name.contains('.') || name == "pathlib.Path" || is_exception_name(name);
    match (&class.data, &wanted.data) {
        (_, Data::External(wanted)) if &**wanted == "object" => Some(true),
        (Data::External(class), Data::External(wanted)) => match (&**class, &**wanted) {
            ("bool", "int") | ("pathlib.Path", "os.PathLike" | "pathlib.PurePath") => Some(true),
            (class, wanted) if external_derives(class, wanted) => Some(true),
            (_, wanted) => (is_plain(wanted) || wanted == "os.PathLike").then_some(false),
        },
        (Data::Object(_) | Data::External(_), Data::Object(_) | Data::External(_)) => {
            Some(class.is_same(wanted))
        }
        _ => None,
    }
}
