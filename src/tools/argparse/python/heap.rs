//! Mutable objects, in a store that is cheap to copy at an unknown condition.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::ast::Shape;
use super::value::{Item, Name, Value};

const CHUNK: usize = 16;

/// Ids rise over a whole run, so two paths never give the same one to different objects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id(pub usize);

pub type Table = IndexMap<Name, Value, FxBuildHasher>;

#[derive(Clone, Debug)]
pub enum Object {
    List(Shape, Vec<Item>),
    Dict(Dict),
    Record(Record),
}

#[derive(Clone, Debug, Default)]
pub struct Dict {
    pub entries: Vec<(Value, Item)>,
    /// It may have further keys.
    pub open: bool,
    /// The object whose attributes it shows, for the result of `vars`.
    pub owner: Option<Id>,
}

/// Anything with named members.
#[derive(Clone, Debug)]
pub struct Record {
    pub role: Role,
    pub members: Table,
    /// It may have further members.
    pub open: bool,
    /// The members that only some paths have set.
    pub doubtful: Vec<Name>,
}

#[derive(Clone, Debug)]
pub enum Role {
    /// The variables of a module, or of a call within another scope.
    Scope {
        parent: Option<Id>,
    },
    Class {
        name: Name,
        bases: Vec<Value>,
        fields: Arc<[Name]>,
        is_dataclass: bool,
    },
    Instance {
        class: Value,
    },
}

type Chunk = [Option<Arc<Object>>; CHUNK];

/// Copies share whatever neither has changed.
#[derive(Clone, Debug, Default)]
pub struct Heap(Arc<Vec<Option<Arc<Chunk>>>>);

impl Record {
    pub fn new(role: Role, members: Table) -> Self {
        Self { role, members, open: false, doubtful: Vec::new() }
    }

    pub fn class(&self) -> Option<&Value> {
        match &self.role {
            Role::Instance { class } => Some(class),
            _ => None,
        }
    }

    pub fn is_namespace(&self) -> bool {
        self.class().and_then(Value::external_name) == Some("argparse.Namespace")
    }
}

impl Heap {
    pub fn get(&self, id: Id) -> Option<&Object> {
        self.0.get(id.0 / CHUNK)?.as_ref()?[id.0 % CHUNK].as_deref()
    }

    pub fn get_mut(&mut self, id: Id) -> Option<&mut Object> {
        self.slot(id).as_mut().map(Arc::make_mut)
    }

    pub fn set(&mut self, id: Id, object: Arc<Object>) {
        *self.slot(id) = Some(object);
    }

    pub fn remove(&mut self, id: Id) {
        *self.slot(id) = None;
        let chunk = &mut Arc::make_mut(&mut self.0)[id.0 / CHUNK];
        chunk.take_if(|chunk| chunk.iter().all(Option::is_none));
    }

    pub fn record(&self, id: Id) -> Option<&Record> {
        match self.get(id)? {
            Object::Record(record) => Some(record),
            _ => None,
        }
    }

    pub fn record_mut(&mut self, id: Id) -> Option<&mut Record> {
        match self.get_mut(id)? {
            Object::Record(record) => Some(record),
            _ => None,
        }
    }

    pub fn items(&self, id: Id) -> Option<&[Item]> {
        match self.get(id)? {
            Object::List(_, items) => Some(items),
            _ => None,
        }
    }

    pub fn items_mut(&mut self, id: Id) -> Option<&mut Vec<Item>> {
        match self.get_mut(id)? {
            Object::List(_, items) => Some(items),
            _ => None,
        }
    }

    pub fn dict(&self, id: Id) -> Option<&Dict> {
        match self.get(id)? {
            Object::Dict(dict) => Some(dict),
            _ => None,
        }
    }

    pub fn dict_mut(&mut self, id: Id) -> Option<&mut Dict> {
        match self.get_mut(id)? {
            Object::Dict(dict) => Some(dict),
            _ => None,
        }
    }

    /// The work of one copy, for the step budget.
    pub fn cost(&self) -> usize {
        self.0.len() / CHUNK
    }

    /// The objects of `other` that this heap lacks, or holds in another state.
    pub fn differences<'a>(&self, other: &'a Self) -> Vec<(Id, &'a Arc<Object>)> {
        fn same<Shared>(own: Option<&Option<Arc<Shared>>>, theirs: &Arc<Shared>) -> bool {
            own.and_then(Option::as_ref).is_some_and(|own| Arc::ptr_eq(own, theirs))
        }
        let mut differences = Vec::new();
        if Arc::ptr_eq(&self.0, &other.0) {
            return differences;
        }
        for (number, theirs) in other.0.iter().enumerate() {
            let own = self.0.get(number);
            let Some(theirs) = theirs.as_ref().filter(|theirs| !same(own, theirs)) else {
                continue;
            };
            for (index, object) in theirs.iter().enumerate() {
                let own = own.and_then(Option::as_ref).map(|chunk| &chunk[index]);
                if let Some(object) = object.as_ref().filter(|object| !same(own, object)) {
                    differences.push((Id(number * CHUNK + index), object));
                }
            }
        }
        differences
    }

    fn slot(&mut self, id: Id) -> &mut Option<Arc<Object>> {
        let chunks = Arc::make_mut(&mut self.0);
        if chunks.len() <= id.0 / CHUNK {
            chunks.resize(id.0 / CHUNK + 1, None);
        }
        &mut Arc::make_mut(chunks[id.0 / CHUNK].get_or_insert_default())[id.0 % CHUNK]
    }
}
