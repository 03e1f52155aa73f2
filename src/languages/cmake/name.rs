//! Names of variables and commands, hashed once.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

#[derive(Clone, Debug, Eq)]
pub struct Name {
    hash: u64,
    text: Arc<str>,
}

impl Name {
    #[inline]
    pub fn new(text: impl Into<Arc<str>>) -> Self {
        let text = text.into();
        Self { hash: FxBuildHasher.hash_one(text.as_bytes()), text }
    }

    #[inline]
    pub fn text(&self) -> Arc<str> {
        self.text.clone()
    }

    #[inline]
    pub fn is_build_folder(&self) -> bool {
        self.text.as_bytes().last_chunk() == Some(b"BINARY_DIR")
    }
}

impl PartialEq for Name {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && (Arc::ptr_eq(&self.text, &other.text) || self.text == other.text)
    }
}

impl Hash for Name {
    #[inline]
    fn hash<State: Hasher>(&self, state: &mut State) {
        state.write_u64(self.hash);
    }
}

impl Deref for Name {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.text
    }
}

/// A hash that is good enough to stand for the value.
pub fn digest(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}
