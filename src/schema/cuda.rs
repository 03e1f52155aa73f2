//! CUDA toolkits and their architectures.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::bundled;
use super::cmake::Release;

pub static TOOLKITS: LazyLock<Toolkits> =
    LazyLock::new(|| bundled(include_str!("../../schemas/cuda.toml")));

#[derive(Deserialize)]
pub struct Toolkits {
    pub oldest: Release,
    pub newest: Release,
    /// The first toolkit that takes each letter after an architecture's number.
    pub suffixes: BTreeMap<String, Release>,
    pub architectures: BTreeMap<String, Architecture>,
}

#[derive(Deserialize)]
pub struct Architecture {
    pub since: Release,
    pub removed: Option<Release>,
}
