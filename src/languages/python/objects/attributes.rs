//! Reading and setting attributes.

use std::sync::Arc;

use crate::languages::python::Interpreter;
use crate::languages::python::control::Flow;
use crate::languages::python::outcome::{Assignment, Event};
use crate::languages::python::values::{
    Arguments, Binding, Causes, Closure, Data, Id, Item, Name, Object, Record, Role, Root, Value,
};

impl Interpreter<'_> {
    pub fn record(&self, value: &Value) -> Option<&Record> {
        self.state.heap.record(value.id()?)
    }

    pub fn record_mut(&mut self, id: Id) -> Option<&mut Record> {
        self.state.heap.record_mut(id)
    }

    /// What the object itself holds under a name.
    pub fn member(&self, owner: &Value, name: &str) -> Option<&Value> {
        self.record(owner)?.members.get(name)
    }

    /// A copy of all that the object itself holds.
    pub fn members(&self, owner: &Value) -> Vec<(Name, Value)> {
        let members = self.record(owner).into_iter().flat_map(|record| record.members.iter());
        members.map(|(name, value)| (name.clone(), value.clone())).collect()
    }

    pub fn items(&self, value: &Value) -> Option<&[Item]> {
        self.state.heap.items(value.id()?)
    }

    pub fn new_instance<'a>(
        &mut self,
        class: Value,
        members: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> Id {
        let members = members.into_iter().map(|(name, value)| (name.into(), value)).collect();
        self.allocate(Object::Record(Record::new(Role::Instance { class }, members)))
    }

    pub fn attribute(&mut self, owner: &Value, name: &Name) -> Flow {
        let present = owner.present();
        match &present.data {
            Data::External(module) => Ok(self.external_attribute(module, name)),
            Data::Path(text) if &**name == "parents" => Ok(self.path_parents(text)),
            Data::Path(_) => Ok(self
                .path_attribute(present, name)
                .unwrap_or_else(|| builtin_method(present, name))),
            Data::None => Err(self.crash(
                "AttributeError",
                format!("'NoneType' object has no attribute '{name}'"),
                &[owner],
            )),
            Data::Declaration(declaration) => Ok(declaration.attribute(name)),
            Data::Str(_) => Ok(builtin_method(present, name)),
            Data::Object(_) if self.record(present).is_none() => Ok(builtin_method(present, name)),
            Data::Object(_) => self.record_attribute(present, name),
            Data::Function(closure) if &**name == "__name__" => {
                Ok(Value::text(&closure.function.name))
            }
            Data::Function(closure) if closure.binding == Binding::Property => {
                Ok(builtin_method(present, name))
            }
            _ => Ok(Value::UNKNOWN),
        }
    }

    /// `@name.setter` and `@name.deleter`.
    pub fn extend_property(property: &Closure, role: &str, function: Value) -> Value {
        let setter = if role == "setter" { Some(function) } else { property.setter.clone() };
        Data::Function(Arc::new(Closure { setter, ..property.clone() })).into()
    }

    /// An assignment in the source, which a property may take over.
    pub fn assign_attribute(&mut self, owner: &Value, name: &Name, value: Value) -> Flow {
        let class = self.record(owner).and_then(Record::class);
        if let Some(Data::Function(property)) =
            class.and_then(|class| self.inherited(class, name, 0)).map(|member| member.data)
            && let Some(setter) = &property.setter
        {
            return self.call(setter, &[owner.clone(), value].into());
        }
        self.set_attribute(owner, name, value);
        Ok(Value::NONE)
    }

    fn record_attribute(&mut self, owner: &Value, name: &Name) -> Flow {
        let Some(record) = self.record(owner) else { return Ok(Value::UNKNOWN) };
        match (&record.role, record.members.get(name)) {
            (Role::Class { name: class, .. }, _) if &**name == "__name__" => Ok(Value::text(class)),
            (Role::Class { .. }, _) if &**name == "__subclasses__" => {
                Ok(builtin_method(owner, name))
            }
            (Role::Class { .. }, _) => match self.inherited(owner, name, 0) {
                Some(member) => self.bind(member, None, owner),
                None => Ok(Value::UNKNOWN),
            },
            (_, Some(member)) => Ok(member.clone()),
            (Role::Scope { .. }, None) => Ok(Value::UNKNOWN),
            (Role::Instance { .. }, None) if &**name == "__dict__" => Ok(self.variables_of(owner)),
            (Role::Instance { class }, None) if &**name == "__class__" => Ok(class.clone()),
            (Role::Instance { .. }, None) if record.is_namespace() => {
                if record.open {
                    return Ok(Value::UNKNOWN);
                }
                Err(self.crash(
                    "AttributeError",
                    format!("'Namespace' object has no attribute '{name}'"),
                    &[&Value::NONE.because(&self.why_lacking(owner, name))],
                ))
            }
            (Role::Instance { class }, None) => {
                // `super()` gives a stand-in that looks further up, for the same instance.
                let stands_for = record
                    .members
                    .get("__self__")
                    .filter(|_| class.external_name() == Some("super"));
                let (instance, class) = match stands_for.zip(record.members.get("__thisclass__")) {
                    Some((instance, class)) => (instance.clone(), class.clone()),
                    None => (owner.clone(), class.clone()),
                };
                let member = match stands_for {
                    Some(_) => self.inherited_after(&instance, &class, name),
                    None => self.inherited(&class, name, 0),
                };
                match member {
                    Some(member) => self.bind(member, Some(&instance), &class),
                    None if self.has_library_method(&instance, name) => {
                        Ok(builtin_method(&instance, name))
                    }
                    None if self.library_class(owner).is_some() => Ok(Value::UNKNOWN),
                    None => Ok(self
                        .call_special(owner, "__getattr__", &[&Value::text(name)])?
                        .unwrap_or_default()),
                }
            }
        }
    }

    fn bind(&mut self, member: Value, instance: Option<&Value>, class: &Value) -> Flow {
        let Data::Function(closure) = &member.data else { return Ok(member) };
        let bound =
            |first: &Value| Data::Method(Arc::new((first.clone(), member.data.clone()))).into();
        match (closure.binding, instance) {
            (Binding::Class, _) => Ok(bound(class)),
            (Binding::Instance, Some(instance)) => Ok(bound(instance)),
            (Binding::Property, Some(instance)) => {
                self.call(&member, &Arguments::from([instance.clone()]))
            }
            _ => Ok(member),
        }
    }

    /// A method that the project's own class gives an instance.
    pub fn own_method(&self, instance: &Value, name: &str) -> Option<Value> {
        let method = self.inherited(self.record(instance)?.class()?, name, 0)?;
        matches!(method.data, Data::Function(_))
            .then(|| Data::Method(Arc::new((instance.present().clone(), method.data))).into())
    }

    /// Any attribute may have been set.
    pub fn forget_members(&mut self, owner: &Value) {
        if let Some(record) = owner.id().and_then(|id| self.record_mut(id)) {
            record.members.iter_mut().for_each(|(_, member)| *member = Value::UNKNOWN);
            record.open = true;
        }
    }

    /// The flags that explain why a namespace has no such attribute.
    pub fn why_lacking(&self, owner: &Value, name: &str) -> Causes {
        let lacks = |record: &Record| record.holds_options && !record.members.contains_key(name);
        if self.record(owner).is_some_and(lacks) {
            self.parsing.absent_command.clone()
        } else {
            Causes::NONE
        }
    }

    pub fn has_attribute(&self, owner: &Value, name: &str) -> Option<bool> {
        let record = self.record(owner)?;
        if record.members.contains_key(name) {
            return record.doubtful.iter().all(|doubtful| &**doubtful != name).then_some(true);
        }
        let class = record.class()?;
        if self.inherited(class, name, 0).is_some() {
            return Some(true);
        }
        (!record.open
            && self.inherited(class, "__getattr__", 0).is_none()
            && (record.is_namespace() || self.external_base(class).is_none()))
        .then_some(false)
    }

    pub fn set_attribute(&mut self, owner: &Value, name: &Name, value: Value) {
        self.revise_parser(owner, name, &value);
        match (owner.external_name(), &**name) {
            (Some("sys"), "argv") => self.world.argv = value.clone(),
            (Some("sys"), "path") => self.world.search_path = value.clone(),
            _ => {}
        }
        let (Some(id), Some(record)) = (owner.id(), self.record(owner)) else { return };
        if record.holds_options && !self.parsing.is_under_way {
            // A flag that says the same as the driver stays the cause.
            let is_restated = |earlier: &Value| {
                earlier.is_same(&value)
                    && earlier
                        .causes
                        .iter()
                        .any(|cause| cause.is_given() && cause.through.is_empty())
            };
            if record.members.get(name).is_some_and(is_restated) {
                return;
            }
            let causes = self.causes_of(&value);
            let assignment = Assignment {
                dest: name.clone(),
                causes,
                blame: self.blame(),
                follows_work: self.has_worked_under_condition(),
                used: self.effects.used.clone(),
                span: self.at,
            };
            self.record_event(Event::Assigned(assignment));
            let causes = self.passed_through(&value.causes, name);
            return self.set_member(id, name, Value { causes, ..value });
        }
        self.set_member(id, name, value);
    }

    /// The causes of a value that is stored in `dest`: other flags now act through it.
    fn passed_through(&self, causes: &Causes, dest: &Name) -> Causes {
        let is_own = |root: &Root| match root {
            Root::Given(index) => self
                .parsing
                .occurrences
                .get(*index)
                .is_some_and(|given| given.argument.dest == *dest),
            Root::Absent(absent) => absent == dest,
            Root::Leftover(_) => false,
        };
        causes.filtered(|cause| is_own(&cause.root)).and(&causes.through(dest))
    }
}

fn builtin_method(receiver: &Value, name: &Name) -> Value {
    Data::Method(Arc::new((receiver.clone(), Data::External(name.clone())))).into()
}
