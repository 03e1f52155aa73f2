//! Enums.

use crate::languages::python::Interpreter;
use crate::languages::python::control::Flow;
use crate::languages::python::values::{Data, Dict, Id, Item, Object, Role, Shape, Str, Value};

/// The member that lists an enum's members. No Python name has a space.
const ENUM_MEMBERS: &str = "enum members";

impl Interpreter<'_> {
    pub fn make_enum(&mut self, id: Id) {
        let class = Value::from(id);
        let is_text = self.derives_from(&class, |base| base == "enum.StrEnum");
        let is_counted = matches!(self.external_base(&class), Some("enum.Enum" | "enum.IntEnum"))
            && self.inherited(&class, "_generate_next_value_", 0).is_none();
        let mut members = Vec::new();
        for (name, value) in self.members(&class) {
            let value = match value.external_name() {
                _ if name.starts_with('_')
                    || name.contains(' ')
                    || matches!(value.data, Data::Function(_)) =>
                {
                    continue;
                }
                _ if self.inherited(&class, "__new__", 0).is_some() => Value::UNKNOWN,
                Some("enum.auto") if !is_text && !is_counted => Value::UNKNOWN,
                Some("enum.auto") if is_text => Value::text(&name.to_lowercase()),
                Some("enum.auto") => {
                    let number = |last: &Item| self.member(&last.value, "value")?.as_int();
                    let next = members.last().map_or(Some(0), number);
                    next.and_then(|it| it.checked_add(1)).map_or(Value::UNKNOWN, Value::from)
                }
                _ => value,
            };
            let member =
                self.new_instance(class.clone(), [("name", Value::text(&name)), ("value", value)]);
            self.set_member(id, &name, member.into());
            members.push(Item::certain(member));
        }
        let entry = |item: &Item| Some((self.member(&item.value, "name")?.clone(), item.clone()));
        let by_name =
            Dict { entries: members.iter().filter_map(entry).collect(), ..Dict::default() };
        let by_name = self.allocate(Object::Dict(by_name));
        self.set_member(id, &"__members__".into(), by_name.into());
        let members = self.new_list(Shape::Tuple, members);
        self.set_member(id, &ENUM_MEMBERS.into(), members);
    }

    pub fn enum_members(&self, class: &Value) -> Option<&[Item]> {
        self.items(self.member(class, ENUM_MEMBERS)?)
    }

    /// The value of an enum's member.
    pub fn enum_value(&self, member: &Value) -> Option<&Value> {
        self.enum_members(self.record(member)?.class()?)?;
        self.member(member, "value")
    }

    /// The string or number that a member of `class Kind(str, Enum)` and the like also is.
    pub fn mixed_in_value(&self, member: &Value) -> Option<&Value> {
        let is_mixed = |base: &str| matches!(base, "str" | "int" | "enum.StrEnum" | "enum.IntEnum");
        self.enum_value(member).filter(|_| self.derives_from(&self.class_of(member), is_mixed))
    }

    pub fn enum_member_with_value(&mut self, members: &[Item], wanted: &Value) -> Flow {
        for member in members {
            let value = self.enum_value(&member.value).cloned().unwrap_or_default();
            let takes_others = self.own_method(&member.value, "_missing_").is_some()
                || self.derives_from(&self.class_of(&member.value), |base| base.ends_with("Flag"));
            match self.equals(&value, wanted).map(|equal| equal || member.value.is_same(wanted)) {
                Some(true) => return Ok(member.value.clone().because(&self.causes_of(wanted))),
                Some(false) if !takes_others => {}
                _ => return Ok(Value::UNKNOWN),
            }
        }
        let message = format!("'{}' is not a valid member", &*self.plain_text(wanted));
        Err(self.crash("ValueError", message, &[wanted]))
    }

    /// `str(member)`, where all releases of Python agree on it.
    pub fn enum_text(&self, member: &Value) -> Option<Str> {
        let value = self.enum_value(member)?;
        let text = match (self.library_class(member)?, &self.record(&self.class_of(member))?.role) {
            ("enum.StrEnum", _) => self.plain_text(value),
            ("enum.Enum", Role::Class { name, .. }) => {
                Str::new(&format!("{name}.{}", self.member(member, "name")?.known_text()?))
            }
            _ => return None,
        };
        Some(text.because(&member.causes, 0))
    }
}
