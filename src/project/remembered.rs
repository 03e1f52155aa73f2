//! Results that are computed once, and kept until something that they rest on changes.

use std::any::Any;
use std::hash::Hash;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use super::{Interruption, Project};
use crate::source::{Basis, Change, OnceMap};

/// Of `static` tables in the program.
const MOST_TABLES: usize = 128;

/// One kind of result, declared as a `static` beside its user.
///
/// Its function can capture nothing, so a result rests only on its key, on the configuration and
/// schemas, and on the files and other tables that it asks, all of which note that in its [`Basis`].
pub struct Table<Key: ?Sized, Value> {
    compute: fn(&Project, &Key) -> Value,
    slot: OnceLock<usize>,
}

/// One project's entries of every table.
pub struct Remembered([OnceLock<Box<dyn AnyEntries>>; MOST_TABLES]);

type Entries<Key, Value> = OnceMap<Key, (Arc<Value>, Arc<Basis>)>;

trait AnyEntries: Any + Send + Sync {
    fn forget(&mut self, change: &mut Change);
}

impl<Key: ?Sized, Value> Table<Key, Value> {
    pub const fn new(compute: fn(&Project, &Key) -> Value) -> Self {
        Self { compute, slot: OnceLock::new() }
    }
}

impl<Key, Value> Table<Key, Value>
where
    Key: Eq + Hash + ToOwned<Owned: Eq + Hash + Send + Sync + 'static> + ?Sized,
    Value: Send + Sync + 'static,
{
    pub fn get(&self, project: &Project, key: &Key) -> Arc<Value> {
        let (value, basis) = self.entries(project).get_or_init(key, || self.entry(project, key));
        basis.pass_on();
        value
    }

    /// For a function that starts parallel work. Threads that ask at once all compute the result.
    pub fn get_without_waiting(&self, project: &Project, key: &Key) -> Arc<Value> {
        let entries = self.entries(project);
        let entry = entries.get(key).unwrap_or_else(|| self.entry(project, key));
        let (value, basis) = entries.get_or_init(key, || entry);
        basis.pass_on();
        value
    }

    fn entry(&self, project: &Project, key: &Key) -> (Arc<Value>, Arc<Basis>) {
        Basis::record(|| Arc::new((self.compute)(project, key)))
    }

    fn entries<'a>(&self, project: &'a Project) -> &'a Entries<Key::Owned, Value> {
        static SLOTS: AtomicUsize = AtomicUsize::new(0);
        project.interruption.iter().for_each(Interruption::obey);
        let slot = *self.slot.get_or_init(|| SLOTS.fetch_add(1, Ordering::Relaxed));
        let empty = || Box::new(Entries::<Key::Owned, Value>::default()) as _;
        let entries: &dyn Any = &**project.remembered.0[slot].get_or_init(empty);
        entries.downcast_ref().expect("a slot belongs to one table")
    }
}

impl Remembered {
    pub fn new() -> Self {
        Self([const { OnceLock::new() }; MOST_TABLES])
    }

    pub fn forget(&mut self, mut change: Change) {
        self.0.iter_mut().filter_map(OnceLock::get_mut).for_each(|it| it.forget(&mut change));
    }
}

impl<Key, Value> AnyEntries for Entries<Key, Value>
where
    Key: Eq + Hash + Send + Sync + 'static,
    Value: Send + Sync + 'static,
{
    fn forget(&mut self, change: &mut Change) {
        self.retain(|_, (_, basis)| !change.affects(basis));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;
    use crate::source::{MemoryFiles, Sources};

    static LENGTHS: Table<str, usize> =
        Table::new(|project, path| project.sources.load(path).map_or(0, |file| file.text.len()));
    static SUMS: Table<str, usize> =
        Table::new(|project, paths| paths.split(' ').map(|it| *LENGTHS.get(project, it)).sum());

    #[test]
    fn an_edit_drops_only_what_rests_on_it() {
        let files = MemoryFiles::new([("a", "1"), ("b", "22"), ("c", "333")]);
        let mut project =
            Project::new(Sources::new(Arc::new(files)), Config::default(), &crate::tools::SPECS)
                .unwrap();
        let mut kept_after = |path: &str| {
            let keys = ["a b", "b c", "c absent"];
            let before = keys.map(|key| SUMS.get(&project, key));
            project.forget(&[path]);
            [0, 1, 2].map(|it| Arc::ptr_eq(&before[it], &SUMS.get(&project, keys[it])))
        };
        assert_eq!(kept_after("a"), [false, true, true]);
        // The second sum found this length remembered, and never read the file itself.
        assert_eq!(kept_after("b"), [false, false, true]);
        assert_eq!(kept_after("absent"), [true, true, false]);
        assert_eq!(kept_after("unread"), [true, true, true]);
    }
}
