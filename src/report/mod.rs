//! The output formats.

pub mod concise;
pub mod explanation;
pub mod json;
mod location;
mod outcome;
mod text;

pub use location::{Location, Locator};
pub use outcome::{Diagnostic, ListedCommand, Outcome};
pub use text::one_line;
