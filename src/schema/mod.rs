//! Facts that a project's source cannot tell, from schemas/ and the project's own schemas.

pub mod action;
pub mod autoconf;
pub mod bazel;
pub mod cmake;
pub mod compilers;
pub mod complaint;
pub mod constraint;
pub mod cuda;
pub mod dependencies;
mod document;
pub mod driver;
pub mod mentions;
pub mod meson;

pub use document::{LogNote, Schemas, ends_with_path};

fn bundled<Table: serde::de::DeserializeOwned>(text: &str) -> Table {
    toml::from_str(text).expect("a bundled table is valid")
}
