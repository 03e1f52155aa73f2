//! Classes: inheritance, instances, and the hooks with which classes register themselves.

use crate::languages::python::Interpreter;
use crate::languages::python::control::{Flow, external_derives, is_exception_name};
use crate::languages::python::values::{
    Arguments, Class, Data, Id, Item, Object, Record, Role, Shape, Table, Value,
};

/// More classes than any real hierarchy has.
const MOST_ANCESTORS: usize = 32;
/// The members that hold a class's direct subclasses and its metaclass. No Python name has a space.
pub const SUBCLASSES: &str = "the subclasses";
const METACLASS: &str = "the metaclass";
/// The variable through which `super()` finds the class that a method is defined in.
const DEFINING_CLASS: &str = "__class__";

impl Interpreter<'_> {
    pub fn define_class(&mut self, class: &Class) -> Flow {
        let bases: Vec<_> =
            self.evaluate_items(&class.bases)?.into_iter().map(|item| item.value).collect();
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
            bases: bases.clone(),
            fields: class.fields.clone(),
            is_dataclass: false,
        };
        let id = self.allocate(Object::Record(Record::new(role, members.unwrap_or_default())));
        self.set_member(scope, &DEFINING_CLASS.into(), id.into());
        if self.derives_from(&id.into(), |base| base.starts_with("enum.")) {
            self.make_enum(id);
        }
        self.annotate(id, class)?;
        for (base, owner) in bases.iter().filter_map(|base| Some((base, base.id()?))) {
            let known = self.member(base, SUBCLASSES).and_then(|known| self.items(known));
            let all = [known.unwrap_or_default(), &[Item::certain(id)]].concat();
            let all = self.new_list(Shape::List, all);
            self.set_member(owner, &SUBCLASSES.into(), all);
        }
        self.run_class_hooks(id, class).map(|_| id.into())
    }

    /// A metaclass and `__init_subclass__` run for what they record. The class stays as it is.
    fn run_class_hooks(&mut self, id: Id, class: &Class) -> Flow {
        let (defined, mut arguments) = (Value::from(id), Arguments::default());
        for (name, value) in &class.keywords {
            match (&**name, self.evaluate(value)?) {
                ("metaclass", metaclass) => self.set_member(id, &METACLASS.into(), metaclass),
                (_, value) => arguments.keywords.push((name.clone(), value)),
            }
        }
        if let Some(hook) = self.inherited(&defined, "__init_subclass__", 1) {
            self.call(&hook, &arguments.after(defined.clone()))?;
        }
        let Some(metaclass) = self.inherited(&defined, METACLASS, 0) else {
            return Ok(Value::NONE);
        };
        for (hook, first) in [("__new__", &metaclass), ("__init__", &defined)] {
            if let Some(hook) = self.inherited(&metaclass, hook, 0) {
                let (name, members) = (Value::text(&class.name), self.variables_of(&defined));
                self.call(&hook, &[first.clone(), name, Value::UNKNOWN, members].into())?;
            }
        }
        Ok(Value::NONE)
    }

    /// Calls a special method such as `__getitem__`, if the project's own class has it.
    pub fn call_special(
        &mut self,
        instance: &Value,
        name: &str,
        operands: &[&Value],
    ) -> Flow<Option<Value>> {
        let Some(method) = self.own_method(instance, name) else { return Ok(None) };
        let positional = operands.iter().map(|operand| Item::certain((*operand).clone())).collect();
        self.call(&method, &Arguments { positional, ..Arguments::default() }).map(Some)
    }

    /// The class and those that it derives from, in the order in which they are searched.
    pub fn ancestors<'a>(&'a self, class: &'a Value) -> impl Iterator<Item = &'a Value> {
        // A base that several classes share comes after them all.
        let is_last = move |(position, ancestor): &(usize, &Value)| {
            *position == 0
                || !self
                    .depth_first(class)
                    .skip(position + 1)
                    .any(|it| it.id().is_some() && it.id() == ancestor.id())
        };
        self.depth_first(class).enumerate().filter(is_last).map(|(_, ancestor)| ancestor)
    }

    /// What `super()` finds for an instance or a class, in a method of `defining`.
    pub fn inherited_after(&self, instance: &Value, defining: &Value, name: &str) -> Option<Value> {
        let class = self.record(instance).and_then(Record::class).unwrap_or(instance);
        let mut later = self.ancestors(class).skip_while(|it| it.id() != defining.id()).skip(1);
        let found = later.find_map(|class| self.member(class, name)).cloned();
        found.or_else(|| self.inherited(defining, name, 1))
    }

    fn depth_first<'a>(&'a self, class: &'a Value) -> impl Iterator<Item = &'a Value> {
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

    pub fn inherited(&self, class: &Value, name: &str, skipped: usize) -> Option<Value> {
        self.ancestors(class).skip(skipped).find_map(|class| self.member(class, name)).cloned()
    }

    /// The first class from outside the tree that gives this one any behaviour.
    pub fn external_base<'a>(&'a self, class: &'a Value) -> Option<&'a str> {
        let outside = self.ancestors(class).filter(|class| class.is_unknown());
        outside
            .map(|class| class.external_name().unwrap_or(""))
            .find(|name| !matches!(*name, "object" | "abc.ABC"))
    }

    pub fn derives_from(&self, class: &Value, is_wanted: impl Fn(&str) -> bool) -> bool {
        self.ancestors(class).filter_map(Value::external_name).any(is_wanted)
    }

    /// The name of the class from outside the tree that an instance rests on.
    pub fn library_class(&self, instance: &Value) -> Option<&str> {
        self.external_base(self.record(instance)?.class()?)
    }

    pub fn is_external_instance(&self, instance: &Value, class: &str) -> bool {
        self.library_class(instance) == Some(class)
    }

    pub fn class_of(&self, value: &Value) -> Value {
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
                Some(Object::List(Shape::Iterator, _)) | None => return Value::UNKNOWN,
            },
            _ => return Value::UNKNOWN,
        })
    }

    /// `isinstance`, where `wanted` may be a tuple of classes.
    pub fn is_instance(&self, value: &Value, wanted: &Value) -> Option<bool> {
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

    pub fn instantiate(&mut self, class: &Value, arguments: &Arguments) -> Flow {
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
    pub fn parent_view(&mut self) -> Value {
        let first = self.frame.function.as_ref().and_then(|function| function.parameters.first());
        let instance = first.map_or(Value::UNKNOWN, |parameter| self.variable(&parameter.name));
        let class = self.variable(&DEFINING_CLASS.into());
        self.new_instance(
            Value::external("super"),
            [("__self__", instance), ("__thisclass__", class)],
        )
        .into()
    }
}

/// Whether one class is another, or derives from it outside the tree.
fn is_class(class: &Value, wanted: &Value) -> Option<bool> {
    let is_plain =
        |name: &str| !name.contains('.') || name == "pathlib.Path" || is_exception_name(name);
    match (&class.data, &wanted.data) {
        (_, Data::External(wanted)) if &**wanted == "object" => Some(true),
        (Data::External(class), Data::External(wanted)) => match (&**class, &**wanted) {
            ("bool" | "enum.IntEnum" | "enum.IntFlag", "int")
            | ("enum.StrEnum", "str")
            | ("typing.NamedTuple", "tuple")
            | ("pathlib.Path", "os.PathLike" | "pathlib.PurePath") => Some(true),
            (class, wanted) if external_derives(class, wanted) => Some(true),
            (_, wanted) => (is_plain(wanted) || wanted == "os.PathLike").then_some(false),
        },
        (Data::Object(_) | Data::External(_), Data::Object(_) | Data::External(_)) => {
            Some(class.is_same(wanted))
        }
        _ => None,
    }
}
