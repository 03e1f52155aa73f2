//! What every script of Autoconf's takes, and the options that the Autotools' macros add.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Deserializer};

use super::bundled;

pub static AUTOCONF_TABLE: LazyLock<AutoconfTable> =
    LazyLock::new(|| bundled(include_str!("../../schemas/autoconf.toml")));

#[derive(Deserialize)]
pub struct AutoconfTable {
    /// Those of Autoconf, Automake and Libtool.
    pub core_macros: Words,
    /// Those of other packages, of which a tree may hold another version.
    pub other_macros: Words,
    pub flags: BTreeMap<String, ToolFlag>,
    /// By macro, the shell variables of its options, with a blank between each two.
    pub options: BTreeMap<String, String>,
}

#[derive(Deserialize)]
pub struct ToolFlag {
    pub takes: Takes,
    pub aliases: Words,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Takes {
    Nothing,
    Text,
    /// An absolute path.
    Folder,
}

pub struct Words(FxHashSet<Box<str>>);

impl Words {
    pub fn has(&self, word: &str) -> bool {
        self.0.contains(word)
    }
}

impl<'de> Deserialize<'de> for Words {
    fn deserialize<From: Deserializer<'de>>(from: From) -> Result<Self, From::Error> {
        Ok(Self(String::deserialize(from)?.split_whitespace().map(Box::from).collect()))
    }
}
