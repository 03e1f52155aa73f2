//! Bazel.

use crate::model::*;
use crate::project::Project;
use std::sync::Arc;
pub fn jobs(_project: &Project, _path: &str) -> Option<Vec<Job>> {
    None
}
pub fn available_options(_project: &Project, _invocation: &Invocation) -> Vec<Arc<OptionSpec>> {
    Vec::new()
}
pub fn resolve(_project: &Project, _invocation: &Invocation, _detail: Detail) -> Resolution {
    Resolution {
        coverage: Coverage::Skipped("the tool is not supported".into()),
        ..Resolution::default()
    }
}
