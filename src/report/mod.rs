//! The output formats.

pub mod azure;
pub mod changes;
mod closing;
pub mod concise;
pub mod coverage;
mod entries;
pub mod explanation;
pub mod github;
pub mod gitlab;
pub mod json;
mod location;
pub mod masking;
pub mod options;
mod outcome;
pub mod patch;
pub mod pretty;
pub mod sarif;
mod snippet;
pub mod statistics;
pub mod text;
pub mod uses;

pub use location::{Location, Locator, file_uri};
pub use outcome::{Diagnostic, ListedCommand, Outcome};
