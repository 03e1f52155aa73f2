//! Results that are computed once and shared between threads.

use std::any::{Any, TypeId};
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

/// One table for each pair of key and value types, so that a stage needs no field of its own.
#[derive(Default)]
pub struct Memo {
    tables: Mutex<FxHashMap<TypeId, Box<dyn Any + Send>>>,
}

type Table<Key, Value> = FxHashMap<Key, Arc<OnceLock<Arc<Value>>>>;

impl Memo {
    /// Other threads that want the same key wait for `compute`. It may ask for other keys, but
    /// never in a cycle, and must not start parallel work: both would deadlock.
    pub fn get<Key, Value>(&self, key: Key, compute: impl FnOnce() -> Value) -> Arc<Value>
    where
        Key: Eq + Hash + Send + 'static,
        Value: Send + Sync + 'static,
    {
        let cell = self
            .tables
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(TypeId::of::<(Key, Value)>())
            .or_insert_with(|| Box::new(Table::<Key, Value>::default()))
            .downcast_mut::<Table<Key, Value>>()
            .expect("a table is stored under its own type")
            .entry(key)
            .or_default()
            .clone();
        cell.get_or_init(|| Arc::new(compute())).clone()
    }
}
