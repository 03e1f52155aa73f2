//! Variables, the cache and properties, with a journal that undoes one arm of a branch.

use std::cell::{Cell, RefCell};
use std::mem::replace;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Binding, Blame};
use crate::languages::cmake::alternatives;
use crate::languages::cmake::name::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Space {
    Cache,
    Property,
    /// By its depth, from 0 for the top folder.
    Scope(usize),
}

/// A name's position in the store, and a space.
type Key = (usize, Space);
/// What one arm changed, with the last value of each, in the order of the keys.
pub type Changes = Vec<(Key, Binding)>;

#[derive(Default)]
pub struct Store {
    /// The build folder gets into a run only through the variables that end in `BINARY_DIR`.
    pub has_read_build_folder: Cell<bool>,
    /// Strings of flags that differ between two arms keep the flags that they share.
    pub merges_flags: bool,
    pub watch: Option<Watch>,
    /// A name's entries are in the order of their spaces, so one search serves all scopes.
    entries: IndexMap<Name, Vec<Entry>, FxBuildHasher>,
    depth: usize,
    journal: Vec<(Key, Option<Entry>)>,
    writes: usize,
    /// How many writes came before the latest mark that may yet be undone to.
    floor: usize,
}

#[derive(Clone)]
pub struct Entry {
    pub space: Space,
    pub binding: Binding,
    /// How many writes came before it.
    age: usize,
}

pub struct Checkpoint {
    pub mark: usize,
    outer_floor: usize,
}

/// What the code since some moment has read of the values before it, and which names it has set.
pub struct Watch {
    writes: usize,
    depth: usize,
    pub seen: RefCell<IndexMap<(Space, Name), Option<Entry>, FxBuildHasher>>,
    pub written: FxHashSet<Name>,
}

impl Store {
    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn scope(&self) -> Space {
        Space::Scope(self.depth)
    }

    /// A scope sees the variables of those around it.
    pub fn get(&self, space: Space, name: &Name) -> Option<&Binding> {
        self.note_read(space, name, self.glance(space, name))
    }

    /// The same for a caller on whom the running code does not depend.
    pub fn glance(&self, space: Space, name: &Name) -> Option<&Entry> {
        in_sight(self.entries.get(name)?, space)
    }

    fn at(&self, (position, space): Key) -> Option<&Binding> {
        let (name, entries) = self.entries.get_index(position)?;
        self.note_read(space, name, in_sight(entries, space))
    }

    fn note_read<'e>(
        &self,
        space: Space,
        name: &Name,
        found: Option<&'e Entry>,
    ) -> Option<&'e Binding> {
        if name.is_build_folder() {
            self.has_read_build_folder.set(true);
        }
        if let Some(watch) = &self.watch {
            watch.note(space, name, found);
        }
        found.map(|entry| &entry.binding)
    }

    pub fn variable(&self, name: &Name) -> Option<&Binding> {
        self.get(self.scope(), name)
    }

    /// Whether the name has ever been a variable in sight or a cache entry.
    pub fn holds(&self, name: &Name) -> bool {
        self.variable(name).is_some() || self.get(Space::Cache, name).is_some()
    }

    /// Those of the names that were ever set which pass, and the steps to find them.
    pub fn names(&self, passes: impl Fn(&Name) -> bool) -> (Vec<Name>, usize) {
        let names = self.entries.keys().filter(|name| passes(name));
        (names.cloned().collect(), self.entries.len() / 64)
    }

    pub fn set(&mut self, space: Space, name: Name, binding: Binding) {
        let entries = self.entries.entry(name);
        let position = entries.index();
        entries.or_insert_with(|| Vec::with_capacity(1));
        self.set_at((position, space), binding);
    }

    fn set_at(&mut self, key @ (position, space): Key, binding: Binding) {
        if let Some((watch, (name, _))) = self.watch.as_mut().zip(self.entries.get_index(position))
            && !watch.written.contains(name)
        {
            watch.written.insert(name.clone());
        }
        let mut earlier = self.exchange(key, Some(Entry { space, binding, age: self.writes }));
        drop_passing_text(&mut earlier, self.floor);
        self.writes += 1;
        self.journal.push((key, earlier));
    }

    fn exchange(&mut self, (position, space): Key, entry: Option<Entry>) -> Option<Entry> {
        let entries = &mut self.entries[position];
        match (entries.binary_search_by_key(&space, |it| it.space), entry) {
            (Ok(at), Some(entry)) => return Some(replace(&mut entries[at], entry)),
            (Ok(at), None) => return Some(entries.remove(at)),
            (Err(at), Some(entry)) => entries.insert(at, entry),
            (Err(_), None) => {}
        }
        None
    }

    /// The current scope keeps the value that it sees.
    pub fn set_in_parent(&mut self, name: Name, binding: Binding) {
        let Some(parent) = self.depth.checked_sub(1) else { return };
        let found = self.glance(self.scope(), &name);
        let seen = self.note_read(self.scope(), &name, found);
        if found.is_none_or(|entry| entry.space != self.scope()) {
            let seen = seen.cloned().unwrap_or_else(Binding::untouched);
            self.set(self.scope(), name.clone(), seen);
        }
        self.set(Space::Scope(parent), name, binding);
    }

    /// Returns the mark for `leave_scope`.
    pub fn enter_scope(&mut self) -> usize {
        self.depth += 1;
        self.mark()
    }

    pub fn leave_scope(&mut self, mark: usize) {
        let scope = self.scope();
        for ((position, _), _) in self.journal.extract_if(mark.., |((_, space), _)| *space == scope)
        {
            self.entries[position].pop_if(|entry| entry.space == scope);
        }
        self.depth -= 1;
    }

    pub fn mark(&self) -> usize {
        self.journal.len()
    }

    /// A mark that may be undone to, until it is released.
    pub fn checkpoint(&mut self) -> Checkpoint {
        Checkpoint { mark: self.mark(), outer_floor: replace(&mut self.floor, self.writes) }
    }

    pub fn release(&mut self, Checkpoint { mark, outer_floor }: Checkpoint) {
        self.floor = outer_floor;
        for (_, earlier) in &mut self.journal[mark..] {
            drop_passing_text(earlier, outer_floor);
        }
    }

    /// What has changed since `mark`, in scopes down to `depth`.
    pub fn changes(&self, mark: usize, depth: usize) -> Changes {
        let keys = self.journal[mark..].iter().map(|(key, _)| *key);
        let mut keys: Vec<_> = keys.filter(|(_, space)| *space <= Space::Scope(depth)).collect();
        keys.sort_unstable();
        keys.dedup();
        keys.into_iter().filter_map(|key| Some((key, self.at(key)?.clone()))).collect()
    }

    /// The same in all scopes, by name.
    pub fn named_changes(&self, mark: usize) -> impl Iterator<Item = (Space, Name, Binding)> {
        let changes = self.changes(mark, self.depth).into_iter();
        changes.filter_map(|((position, space), binding)| {
            Some((space, self.entries.get_index(position)?.0.clone(), binding))
        })
    }

    /// Returns to the state at `mark`, and gives what had changed.
    pub fn undo(&mut self, mark: usize) -> Changes {
        let mut changes = Changes::with_capacity(self.journal.len() - mark);
        while self.journal.len() > mark
            && let Some((key, earlier)) = self.journal.pop()
        {
            changes.extend(self.exchange(key, earlier).map(|latest| (key, latest.binding)));
        }
        changes.sort_by_key(|(key, _)| *key);
        changes.dedup_by_key(|(key, _)| *key);
        changes
    }

    /// The changes that stand for either arm. Both start from the present state.
    pub fn merge(&self, one: Changes, other: Changes, blame: &mut Blame) -> Changes {
        let untouched = Binding::untouched();
        let present =
            |key: Key| self.at(key).or_else(|| self.cached_flags(key.0)).unwrap_or(&untouched);
        let mut merged = Changes::with_capacity(one.len() + other.len());
        let mut add = |key, one: Option<&Binding>, other: Option<&Binding>| {
            let [one, other] = [one, other].map(|arm| arm.unwrap_or_else(|| present(key)));
            merged.push((key, self.either(one, other, blame)));
        };
        let mut other = other.iter().peekable();
        for (key, binding) in &one {
            while let Some((earlier, rival)) = other.next_if(|(own, _)| own < key) {
                add(*earlier, None, Some(rival));
            }
            add(*key, Some(binding), other.next_if(|(own, _)| own == key).map(|(_, rival)| rival));
        }
        other.for_each(|(key, rival)| add(*key, None, Some(rival)));
        merged
    }

    /// The flags in the cache show where an arm leaves their variable alone.
    fn cached_flags(&self, position: usize) -> Option<&Binding> {
        let (name, _) = self.entries.get_index(position).filter(|_| self.merges_flags)?;
        let is_flags = name.starts_with("CMAKE_") && name.contains("_FLAGS");
        self.at((position, Space::Cache)).filter(|_| is_flags)
    }

    fn either(&self, one: &Binding, other: &Binding, blame: &mut Blame) -> Binding {
        let merged = one.either(other, blame);
        let texts = one.text.as_ref().zip(other.text.as_ref()).filter(|_| self.merges_flags);
        let flags = texts.and_then(|(one, other)| alternatives::either_flags(one, other));
        Binding { text: flags.or(merged.text), ..merged }
    }

    pub fn apply(&mut self, changes: Changes) {
        changes.into_iter().for_each(|(key, binding)| self.set_at(key, binding));
    }

    pub fn start_watch(&mut self) {
        let (seen, written) = Default::default();
        self.watch = Some(Watch { writes: self.writes, depth: self.depth, seen, written });
    }
}

impl Watch {
    fn note(&self, space: Space, name: &Name, found: Option<&Entry>) {
        if found.is_none_or(|entry| entry.age < self.writes) {
            let key = (space.min(Space::Scope(self.depth)), name.clone());
            self.seen.borrow_mut().entry(key).or_insert_with(|| found.cloned());
        }
    }
}

/// No undoing ends at a value that was written above the floor. Were its text kept, the journal
/// would hold every stage of a growing list.
#[inline]
fn drop_passing_text(earlier: &mut Option<Entry>, floor: usize) {
    if let Some(entry) = earlier.as_mut().filter(|entry| entry.age >= floor) {
        entry.binding.text = None;
    }
}

#[inline]
fn in_sight(entries: &[Entry], space: Space) -> Option<&Entry> {
    let nearest = entries.iter().rfind(|entry| entry.space <= space)?;
    (nearest.space == space || matches!(nearest.space, Space::Scope(_))).then_some(nearest)
}
