//! Meson's own flags and options, over its releases.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::bundled;

pub static MESON_TABLE: LazyLock<MesonTable> =
    LazyLock::new(|| bundled(include_str!("../../schemas/meson.toml")));

/// A major and a minor number. The default stands for all releases that the table covers.
pub type Release = [u32; 2];

#[derive(Deserialize)]
pub struct MesonTable {
    pub newest: Release,
    pub commands: Vec<String>,
    pub languages: Vec<String>,
    /// What may follow a language's name and an underscore.
    pub compiler_options: Vec<String>,
    pub first_that: Behaviours,
    pub standards: BTreeMap<String, Vec<String>>,
    pub options: BTreeMap<String, Builtin>,
    /// By command, for those that take part in a build.
    pub flags: BTreeMap<String, BTreeMap<String, ToolFlag>>,
}

#[derive(Deserialize)]
pub struct Behaviours {
    pub refuses_unknown_options: Release,
    pub updates_configured_folders: Release,
    pub reads_new_options_file: Release,
}

#[derive(Deserialize)]
pub struct Builtin {
    #[serde(rename = "type")]
    pub kind: String,
    pub default: Option<String>,
    #[serde(default)]
    pub choices: Vec<String>,
    /// The choices that came after the option.
    #[serde(default)]
    pub later_choices: BTreeMap<String, Release>,
    pub least: Option<i64>,
    pub most: Option<i64>,
    #[serde(default)]
    pub since: Release,
}

#[derive(Deserialize)]
pub struct ToolFlag {
    pub takes: Takes,
    #[serde(default)]
    pub since: Release,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Takes {
    Nothing,
    One,
    Optional,
}
