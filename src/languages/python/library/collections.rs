//! The methods of lists, sets and dicts.

use crate::languages::python::Interpreter;
use crate::languages::python::control::Flow;
use crate::languages::python::objects::{dict_items, single_slice};
use crate::languages::python::values::{
    Arguments, Causes, Data, Id, Item, Missing, Object, Operator, Shape, Value, Verdict,
};

impl Interpreter<'_> {
    pub(super) fn call_list_method(&mut self, id: Id, name: &str, arguments: &Arguments) -> Flow {
        let (list, first) = (Value::from(id), arguments.required(0));
        let whole = [Value::NONE; 3];
        match name {
            "append" | "add" => self.extend_list(id, vec![Item::certain(first)]),
            "extend" | "update" => {
                for source in &arguments.positional {
                    let items = self.iterate(&source.value)?;
                    self.extend_list(id, items);
                }
            }
            "insert" => self.replace_slice(
                &list,
                &[first.clone(), first, Value::NONE],
                vec![Item::certain(arguments.required(1))],
            ),
            "clear" => self.replace_slice(&list, &whole, Vec::new()),
            "reverse" => {
                self.state.heap.items_mut(id).into_iter().for_each(|items| items.reverse())
            }
            "discard" => self.remove_item(id, &first),
            "remove" => {
                let items = self.iterate(&list)?;
                let is_there = self.find_among(&items, &first).truth;
                if is_there == Some(false) {
                    let is_set = self.state.heap.shape(id) == Some(Shape::Set);
                    let class = if is_set { "KeyError" } else { "ValueError" };
                    let message = format!("'{}' cannot be removed", &*self.plain_text(&first));
                    return Err(self.crash(class, message, &[&first]));
                }
                self.exceptions.outside_calls += usize::from(is_there.is_none());
                self.remove_item(id, &first);
            }
            "pop" => {
                let index = arguments.at(0).cloned().unwrap_or((-1).into());
                let item = self.item(&list, &index)?;
                self.replace_slice(&list, &single_slice(&index), Vec::new());
                return Ok(item);
            }
            "sort" => {
                let items = self.iterate(&list)?;
                let sorted = self.sort(items, arguments)?.unwrap_or_else(|| vec![Item::ANY]);
                self.state
                    .heap
                    .items_mut(id)
                    .into_iter()
                    .for_each(|items| items.clone_from(&sorted));
            }
            "difference_update" | "intersection_update" | "symmetric_difference_update" => {
                self.replace_slice(&list, &whole, vec![Item::ANY]);
            }
            "union" | "intersection" | "difference" => {
                let mut set = self.copy(&list, 1);
                for other in &arguments.positional {
                    set = match other.optional {
                        true => Value::UNKNOWN,
                        false => self.query_list(&set, name, &other.value)?,
                    };
                }
                return Ok(set);
            }
            _ => return self.query_list(&list, name, &first),
        }
        Ok(Value::NONE)
    }

    fn query_list(&mut self, list: &Value, name: &str, first: &Value) -> Flow {
        let items = self.iterate(list)?;
        Ok(match name {
            "copy" => self.copy(list, 1),
            "index" => self.index_of(list, &items, first)?,
            "count" => {
                let counts = items.iter().map(|item| {
                    self.equals(&item.value, first).filter(|equal| !(*equal && item.optional))
                });
                let count: Option<i64> = counts.map(|equal| equal.map(i64::from)).sum();
                let equal =
                    items.iter().filter(|item| self.equals(&item.value, first) == Some(true));
                equal.fold(count.map_or(Value::UNKNOWN, Value::from), |count, item| {
                    count.because(&item.value.causes)
                })
            }
            "issuperset" => {
                let other = self.call_external("set", &[first.clone()].into())?;
                self.query_list(&other, "issubset", list)?
            }
            "union" => {
                let other = self.iterate(first)?;
                self.new_list(Shape::Set, [items, other].concat())
            }
            "issubset" => {
                let other = self.iterate(first)?;
                self.charge(items.len() * other.len() / 8);
                let is_included = |item: &Item| match self.find_among(&other, &item.value) {
                    found if item.optional && found.truth != Some(true) => Verdict::UNKNOWN,
                    found => {
                        Verdict::new(found.truth, found.causes.and(&self.causes_of(&item.value)))
                    }
                };
                let all = Verdict::new(true, Causes::NONE);
                items.iter().map(is_included).fold(all, |all, next| all.combine(next, false)).into()
            }
            "intersection" | "difference" => {
                let other = self.iterate(first)?;
                self.select_items(items, &other, name == "intersection")
            }
            "isdisjoint" => {
                let shared = self.query_list(list, "intersection", first)?;
                self.verdict(&shared).negated().into()
            }
            _ => Value::UNKNOWN,
        })
    }

    /// An unknown item is taken not to be the one sought, where a later one certainly is.
    fn index_of(&mut self, list: &Value, items: &[Item], wanted: &Value) -> Flow {
        let found = items
            .iter()
            .position(|item| !item.optional && self.equals(&item.value, wanted) == Some(true));
        match (found, list.id()) {
            (Some(index), Some(id)) if items[..index].iter().any(|item| item.optional) => {
                Ok(Data::Position(id, index).into())
            }
            (Some(index), _) => Ok(Value::from(index as i64).because(&self.causes_of(wanted))),
            _ if self.find_among(items, wanted).truth.is_none() => {
                Ok(self.call_unknown(&Arguments::default()))
            }
            _ => Err(self.crash(
                "ValueError",
                format!("'{}' is not in the list", &*self.plain_text(wanted)),
                &[wanted],
            )),
        }
    }

    fn remove_item(&mut self, id: Id, wanted: &Value) {
        let items = self.state.heap.items(id).unwrap_or_default();
        let matches: Vec<_> = items.iter().map(|item| self.equals(&item.value, wanted)).collect();
        let Some(items) = self.state.heap.items_mut(id) else { return };
        match matches.iter().position(|equal| *equal == Some(true)) {
            Some(index) => drop(items.remove(index)),
            None => items
                .iter_mut()
                .zip(matches)
                .for_each(|(item, equal)| item.optional |= equal.is_none()),
        }
    }

    pub fn call_dict_method(&mut self, id: Id, name: &str, arguments: &Arguments) -> Flow {
        let key = arguments.required(0);
        match name {
            "get" | "pop" | "setdefault" => {
                let default =
                    arguments.at(1).or(arguments.named("default")).cloned().unwrap_or(Value::NONE);
                let value = match self.entry(id, &key) {
                    Some(item) if item.optional => self.either_value(&item.value, &default),
                    Some(item) => item.value,
                    None if name == "pop" && arguments.positional.len() == 1 => {
                        let message = format!("'{}'", &*self.plain_text(&key));
                        return Err(self.crash("KeyError", message, &[&key]));
                    }
                    None => default,
                };
                match name {
                    "setdefault" => self.set_entry(id, key.clone(), Item::certain(value.clone())),
                    "pop" => self.remove_entry(id, &key),
                    _ => {}
                }
                Ok(value.because(&self.causes_of(&key)))
            }
            "keys" | "values" | "items" => Ok(self.dict_view(id, name)),
            "copy" => Ok(self.copy(&id.into(), 1)),
            // A `Counter` adds where a dict replaces.
            "update"
                if self
                    .state
                    .heap
                    .dict(id)
                    .is_some_and(|dict| matches!(dict.missing, Missing::Zero)) =>
            {
                for item in self.iterate(&key)? {
                    let count = self.item(&id.into(), &item.value)?;
                    let more = if self.items(&key).is_some() { 1.into() } else { Value::UNKNOWN };
                    let value = self.binary(
                        &count,
                        Operator::Add,
                        &more.because(&self.causes_of(&item.value)),
                    )?;
                    self.set_entry(id, item.value, Item { value, optional: item.optional });
                }
                Ok(Value::NONE)
            }
            "update" => {
                for source in &arguments.positional {
                    self.update_dict(id, &source.value);
                }
                if arguments.open {
                    self.set_entry(id, Value::UNKNOWN, Item::ANY);
                }
                for (name, value) in &arguments.keywords {
                    self.set_entry(id, Value::text(name), Item::certain(value.clone()));
                }
                Ok(Value::NONE)
            }
            _ => {
                self.remove_entry(id, &Value::UNKNOWN);
                Ok(Value::UNKNOWN)
            }
        }
    }

    fn remove_entry(&mut self, id: Id, key: &Value) {
        let Some(dict) = self.state.heap.dict(id) else { return };
        let kept = dict.entries.iter().filter_map(|(other, item)| {
            let equal = self.equals(other, key);
            let item =
                Item { value: item.value.clone(), optional: item.optional || equal.is_none() };
            (equal != Some(true)).then(|| (other.clone(), item))
        });
        let kept: Vec<_> = kept.collect();
        self.charge(kept.len() / 4);
        if let Some(dict) = self.state.heap.dict_mut(id) {
            dict.entries = kept;
        }
    }

    fn dict_view(&mut self, id: Id, view: &str) -> Value {
        let dict = self.state.heap.dict(id).cloned().unwrap_or_default();
        let items = dict_items(&dict, |key, value| match view {
            "keys" => key.clone(),
            "values" => value.clone(),
            _ => self.new_list(
                Shape::Tuple,
                vec![Item::certain(key.clone()), Item::certain(value.clone())],
            ),
        });
        self.new_list(Shape::List, items)
    }

    /// Copies lists, dicts and instances down to `depth` levels.
    pub fn copy(&mut self, value: &Value, depth: usize) -> Value {
        let object = value.id().filter(|_| depth > 0 && self.enum_value(value).is_none());
        let Some(mut object) = object.and_then(|id| self.state.heap.get(id)).cloned() else {
            return value.clone();
        };
        let members: Vec<&mut Value> = match &mut object {
            Object::List(_, items) => items.iter_mut().map(|item| &mut item.value).collect(),
            Object::Dict(dict) => {
                dict.owner = None;
                dict.entries.iter_mut().map(|(_, item)| &mut item.value).collect()
            }
            Object::Record(record) if record.class().is_some() => {
                record.members.iter_mut().map(|(_, member)| member).collect()
            }
            Object::Record(_) => return value.clone(),
        };
        self.charge(members.len());
        for member in members.into_iter().filter(|member| member.id().is_some()) {
            *member = self.step(|this| Ok(this.copy(member, depth - 1))).unwrap_or_default();
        }
        Value::from(self.allocate(object)).because(&value.causes)
    }
}
