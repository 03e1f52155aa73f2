//! Results that outlast the run.

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::source::{Basis, Sources, encoding};

/// How much it would cost to compute a result again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Worth {
    /// One look at one file.
    Little,
    Much,
}

pub trait Store: Sync {
    /// What an earlier run put under the key, if its basis still gets the same answers.
    fn get(&self, key: &str) -> Option<&[u8]>;

    fn put(&self, key: &str, bytes: Vec<u8>, basis: Arc<Basis>, worth: Worth);

    /// False once a file has changed during the run.
    fn is_intact(&self) -> bool;
}

impl dyn Store + '_ {
    pub fn recall<Value: DeserializeOwned>(&self, sources: &Sources, key: &str) -> Option<Value> {
        encoding::decode(sources, self.get(key)?).filter(|_| self.is_intact())
    }

    pub fn keep(
        &self,
        sources: &Sources,
        key: &str,
        value: &impl Serialize,
        basis: Arc<Basis>,
        worth: Worth,
    ) {
        if let Some(bytes) = encoding::encode(sources, value) {
            self.put(key, bytes, basis, worth);
        }
    }
}
