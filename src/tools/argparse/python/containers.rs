//! Lists and dicts: making, walking, indexing and slicing them.

use std::ops::Range;

use super::Interpreter;
use super::ast::Shape;
use super::heap::{Dict, Id, Missing, Object};
use super::paths::{Flow, Place};
use super::value::{Data, Item, Value};

/// Items beyond this are unknown, since a list can double in one step.
pub const LONGEST_LIST: usize = 4096;

impl Interpreter<'_> {
    pub fn new_list(&mut self, shape: Shape, items: Vec<Item>) -> Value {
        let list = self.allocate(Object::List(shape, Vec::new()));
        self.extend_list(list, items);
        list.into()
    }

    pub fn extend_list(&mut self, list: Id, mut added: Vec<Item>) {
        self.charge(added.len() / 4 + self.total_weight(&added));
        if let Some(Object::List(Shape::Set, held)) = self.state.heap.get(list) {
            let (work, mut distinct) =
                ((held.len() + added.len()) * added.len(), Vec::<Item>::new());
            for item in added.into_iter().take(LONGEST_LIST + 1) {
                let found =
                    [held, &distinct].map(|items| self.find_among(items, &item.value).truth);
                if !found.contains(&Some(true)) {
                    distinct
                        .push(Item { optional: item.optional || found.contains(&None), ..item });
                }
            }
            added = distinct;
            self.charge(work / 16);
        }
        let Some(items) = self.state.heap.items_mut(list) else { return };
        let start = items.len();
        if start == 0 {
            *items = added;
        } else {
            items.append(&mut added);
        }
        if items.len() > LONGEST_LIST {
            items.truncate(LONGEST_LIST);
            items.push(Item::ANY);
        }
        let end = items.len();
        self.note_write(list, Place::Items(start..end));
    }

    pub fn iterate(&mut self, iterable: &Value) -> Flow<Vec<Item>> {
        if iterable.is_none() {
            return Err(self.crash(
                "TypeError",
                "'NoneType' object is not iterable".into(),
                &[iterable],
            ));
        }
        let own = self.call_special(iterable, "__iter__", &[])?;
        let items = self.elements(own.as_ref().unwrap_or(iterable));
        self.charge(items.len() / 4 + self.total_weight(&items));
        Ok(items)
    }

    fn total_weight(&self, items: &[Item]) -> usize {
        items.iter().map(|item| self.weight(&item.value)).sum()
    }

    pub fn elements(&self, iterable: &Value) -> Vec<Item> {
        let value = iterable.present();
        match (&value.data, value.id().and_then(|id| self.state.heap.get(id))) {
            (Data::Str(text), _) if text.known().is_some() => {
                let text = text.because(&value.causes, 0);
                text.matches(|_| true)
                    .map(|character| Item::certain(text.part(character)))
                    .collect()
            }
            (_, Some(Object::List(_, items))) => items.clone(),
            (_, Some(Object::Dict(dict))) => dict_items(dict, |key, _| key.clone()),
            _ if self.is_named_tuple(value) => self.field_values(value).unwrap_or(vec![Item::ANY]),
            _ => self.enum_members(value).map_or_else(|| vec![Item::ANY], <[Item]>::to_vec),
        }
    }

    pub(super) fn item(&mut self, owner: &Value, index: &Value) -> Flow {
        let causes = self.causes_of(index);
        if let Some(own) = self.call_special(owner, "__getitem__", &[index])? {
            return Ok(own);
        }
        // All that a driver can do with this type is to ask for its values.
        if owner.external_name() == Some("typing.Literal") && self.items(index).is_some() {
            return Ok(index.clone());
        }
        let is_sequence = self.items(owner).is_some() || self.is_named_tuple(owner);
        let Some(id) = owner.id().filter(|_| !is_sequence) else {
            if owner.is_none() {
                return Err(self.crash(
                    "TypeError",
                    "'NoneType' object is not subscriptable".into(),
                    &[owner],
                ));
            }
            return self.sequence_item(owner, index).map(|value| value.because(&causes));
        };
        let found = match index.known_text() {
            _ if self.state.heap.dict(id).is_some() => self.look_up(id, index)?,
            Some(name) if self.enum_members(owner).is_some() => self.member(owner, name).cloned(),
            _ => Some(Value::UNKNOWN),
        };
        found.map(|value| value.because(&causes)).ok_or_else(|| {
            let message = format!("'{}'", &*self.plain_text(index));
            self.crash("KeyError", message, &[index])
        })
    }

    fn look_up(&mut self, dict: Id, key: &Value) -> Flow<Option<Value>> {
        let found = self.entry(dict, key);
        let missing = self.state.heap.dict(dict).map(|dict| dict.missing.clone());
        let made = match missing.filter(|_| found.as_ref().is_none_or(|item| item.optional)) {
            None | Some(Missing::Error) => return Ok(found.map(|item| item.value)),
            Some(Missing::Zero) => {
                return self
                    .call_dict_method(dict, "get", &[key.clone(), 0.into()].into())
                    .map(Some);
            }
            Some(Missing::Made(factory)) => self.call(&factory, &[].into())?,
        };
        self.call_dict_method(dict, "setdefault", &[key.clone(), made].into()).map(Some)
    }

    fn sequence_item(&mut self, owner: &Value, index: &Value) -> Flow {
        if let Data::Position(list, position) = index.data {
            let items = self.items(owner).filter(|_| owner.id() == Some(list));
            return Ok(items
                .and_then(|items| items.get(position))
                .map_or(Value::UNKNOWN, |item| item.value.clone()));
        }
        let Some(index) = index.as_int() else { return Ok(Value::UNKNOWN) };
        let mut items = self.iterate(owner)?;
        if index < 0 {
            items.reverse();
        }
        let distance =
            usize::try_from(if index < 0 { !index } else { index }).unwrap_or(usize::MAX);
        if items.iter().take(distance.saturating_add(1)).any(|item| item.optional) {
            return Ok(Value::UNKNOWN);
        }
        let found = items.into_iter().nth(distance).map(|item| item.value);
        found.ok_or_else(|| self.crash("IndexError", "index out of range".into(), &[owner]))
    }

    pub(super) fn slice(&mut self, owner: &Value, bounds: &[Value; 3]) -> Value {
        let causes =
            bounds.iter().fold(owner.causes.clone(), |causes, bound| causes.and(&bound.causes));
        if let [Value { data: Data::Position(list, start), .. }, end, step] = bounds
            && owner.id() == Some(*list)
            && end.is_none()
            && step.is_none()
            && let Some(rest) = self.items(owner).and_then(|items| items.get(*start..))
        {
            return self.new_list(Shape::List, rest.to_vec());
        }
        if bounds[2].as_int().is_some_and(|step| step != 1) {
            return self.stepped_slice(owner, bounds).unwrap_or_default().because(&causes);
        }
        let sliced =
            match (&owner.present().data, owner.id().and_then(|id| self.state.heap.get(id))) {
                (Data::Str(text), _) => {
                    let markers: Vec<_> = text
                        .chars()
                        .map(|character| super::string::MARKERS.contains(&character))
                        .collect();
                    let offset = |index| {
                        text.char_indices().nth(index).map_or(text.len(), |(offset, _)| offset)
                    };
                    let range = slice_range(&markers, bounds);
                    range
                        .map_or_else(super::Str::unknown, |range| {
                            text.slice(offset(range.start)..offset(range.end))
                        })
                        .into()
                }
                (_, Some(Object::List(shape, items))) => {
                    let optional: Vec<_> = items.iter().map(|item| item.optional).collect();
                    let items = match slice_range(&optional, bounds) {
                        Some(range) => items[range].to_vec(),
                        None => vec![Item::ANY],
                    };
                    self.new_list(*shape, items)
                }
                _ => Value::UNKNOWN,
            };
        sliced.because(&causes)
    }

    fn stepped_slice(&mut self, owner: &Value, [start, end, step]: &[Value; 3]) -> Option<Value> {
        let (step, mut items) = (step.as_int().filter(|step| *step != 0)?, self.elements(owner));
        self.charge(items.len());
        let optional: Vec<_> = items.iter().map(|item| item.optional).collect();
        let range = slice_range(&optional, &[start.clone(), end.clone(), Value::NONE])?;
        let is_whole = start.is_none() && end.is_none();
        if step < 0 && !is_whole || step != -1 && optional.contains(&true) {
            return None;
        }
        if step < 0 {
            items.reverse();
        }
        let items = items.drain(range).step_by(step.unsigned_abs().try_into().ok()?).collect();
        let shape = owner.id().and_then(|id| self.state.heap.shape(id));
        let list = self.new_list(shape.unwrap_or(Shape::List), items);
        match shape {
            Some(_) => Some(list),
            None if owner.is_text() => {
                self.join(&super::Str::default(), &list).ok().map(Value::from)
            }
            None => None,
        }
    }

    pub(super) fn replace_slice(
        &mut self,
        owner: &Value,
        bounds: &[Value; 3],
        replacement: Vec<Item>,
    ) {
        let Some((id, items)) =
            owner.id().and_then(|id| Some((id, self.state.heap.items_mut(id)?)))
        else {
            return;
        };
        let optional: Vec<_> = items.iter().map(|item| item.optional).collect();
        match slice_range(&optional, bounds)
            .filter(|_| items.len() + replacement.len() <= LONGEST_LIST)
        {
            Some(range) => {
                let written = range.start..range.start + replacement.len();
                items.splice(range, replacement);
                self.note_write(id, Place::Items(written));
            }
            None => *items = vec![Item::ANY],
        }
    }

    pub fn set_item(&mut self, owner: &Value, index: Value, value: Value) {
        match owner.id() {
            Some(id) if self.state.heap.dict(id).is_some() => {
                self.set_entry(id, index, Item::certain(value))
            }
            _ => self.replace_slice(owner, &single_slice(&index), vec![Item::certain(value)]),
        }
    }

    /// What a dict holds under a key: an optional item where it may hold nothing.
    pub(super) fn entry(&mut self, dict: Id, key: &Value) -> Option<Item> {
        self.charge(self.state.heap.dict(dict)?.entries.len() / 16);
        let dict = self.state.heap.dict(dict)?;
        let mut may_hold = dict.open;
        for (other, item) in &dict.entries {
            match self.equals(other, key) {
                Some(true) => return Some(item.clone()),
                Some(false) => {}
                None => may_hold = true,
            }
        }
        may_hold.then_some(Item::ANY)
    }

    pub(super) fn set_entry(&mut self, id: Id, key: Value, mut item: Item) {
        let Some(dict) = self.state.heap.dict(id) else { return };
        let matches: Vec<_> =
            dict.entries.iter().map(|(other, _)| self.equals(other, &key)).collect();
        let index = matches.iter().position(|equal| *equal == Some(true));
        let (owner, earlier) = (dict.owner, index.map(|index| dict.entries[index].1.clone()));
        self.charge(matches.len() / 16);
        if let Some(earlier) = earlier.filter(|_| item.optional) {
            item = Item {
                value: self.either_value(&earlier.value, &item.value),
                optional: earlier.optional,
            };
        }
        match (owner.map(Value::from), key.known_text()) {
            (Some(owner), Some(name)) => {
                self.set_attribute(&owner, &name.into(), item.value.clone())
            }
            (Some(owner), None) => self.forget_members(&owner),
            (None, _) if id == self.world.environment => self.note_work([&item.value]),
            (None, _) => {}
        }
        let is_known = self.equals(&key, &key).is_some();
        let Some(dict) = self.state.heap.dict_mut(id) else { return };
        if let Some(index) = index {
            dict.entries[index].1 = item;
        } else if is_known && dict.entries.len() < LONGEST_LIST {
            dict.entries.push((key, item));
        } else {
            let overwritten =
                dict.entries.iter_mut().zip(&matches).filter(|(_, equal)| equal.is_none());
            overwritten.for_each(|((_, item), _)| item.value = Value::UNKNOWN);
            dict.open = true;
        }
        self.note_write(id, Place::Entry(index.unwrap_or(matches.len())));
    }

    /// `dict.update`, from a dict or a list of pairs.
    pub(super) fn update_dict(&mut self, id: Id, source: &Value) {
        let entries = match source.id().and_then(|source| self.state.heap.dict(source)) {
            Some(dict) => dict
                .entries
                .iter()
                .cloned()
                .chain(dict.open.then_some((Value::UNKNOWN, Item::ANY)))
                .collect(),
            None => {
                let entry = |pair: Item| match self.items(&pair.value) {
                    Some([key, value]) => {
                        let [key, value] =
                            [key, value].map(|part| part.value.clone().because(&pair.value.causes));
                        (key, Item { value, optional: pair.optional })
                    }
                    _ => (Value::UNKNOWN, Item::ANY),
                };
                self.items(source).map_or_else(
                    || vec![entry(Item::ANY)],
                    |pairs| pairs.iter().cloned().map(entry).collect::<Vec<_>>(),
                )
            }
        };
        entries.into_iter().for_each(|(key, item)| self.set_entry(id, key, item));
    }

    /// `vars(owner)`.
    pub(super) fn variables_of(&mut self, owner: &Value) -> Value {
        let Some(record) = self.record(owner) else { return Value::UNKNOWN };
        let entry = |(name, value): (&super::Name, &Value)| {
            (
                Value::text(name),
                Item { value: value.clone(), optional: record.doubtful.contains(name) },
            )
        };
        let dict = Dict {
            entries: record.members.iter().map(entry).collect(),
            // A scope may also hold what `import *` took from outside the tree.
            open: record.open || record.class().is_none(),
            owner: owner.id(),
            ..Dict::default()
        };
        self.charge(dict.entries.len());
        self.allocate(Object::Dict(dict)).into()
    }
}

/// One item for each entry of a dict, and any number more if it is open.
pub fn dict_items(dict: &Dict, mut make: impl FnMut(&Value, &Value) -> Value) -> Vec<Item> {
    let items = dict
        .entries
        .iter()
        .map(|(key, item)| Item { value: make(key, &item.value), optional: item.optional });
    items.chain(dict.open.then_some(Item::ANY)).collect()
}

/// The bounds of the slice that holds only the item at `index`.
pub fn single_slice(index: &Value) -> [Value; 3] {
    let end = match index.as_int() {
        Some(-1) => Value::NONE,
        known => known.map_or(Value::UNKNOWN, |index| index.saturating_add(1).into()),
    };
    [index.clone(), end, Value::NONE]
}

/// The range that a slice covers, unless a bound must be counted across something of unknown size.
fn slice_range(is_uncertain: &[bool], [start, end, step]: &[Value; 3]) -> Option<Range<usize>> {
    let length = is_uncertain.len();
    let resolve = |bound: &Value, default| {
        if bound.is_none() {
            return Some(default);
        }
        let index = bound.as_int()?;
        let distance =
            usize::try_from(index.unsigned_abs()).map_or(length, |distance| distance.min(length));
        let (position, crossed) = if index < 0 {
            (length - distance, length - distance..length)
        } else {
            (distance, 0..distance)
        };
        (!is_uncertain[crossed].contains(&true)).then_some(position)
    };
    let start = resolve(start, 0).filter(|_| step.is_none() || step.as_int() == Some(1))?;
    Some(start..resolve(end, length)?.max(start))
}
