//! Parsers: text in, a tree and its errors out. None knows what the text means.

pub mod batch;
pub mod bazelrc;
pub mod cmake;
pub mod comment_line;
pub mod continuation;
pub mod json;
pub mod meson;
pub mod outline;
pub mod powershell;
pub mod shell;
pub mod toml;
pub mod yaml;
