//! CMake and ctest.

mod language;

use crate::model::*;
use crate::project::Project;
use std::sync::Arc;
pub fn jobs(_project: &Project, _path: &str) -> Option<Vec<Job>> {
    None
}
pub fn available_options(_project: &Project, _invocation: &Invocation) -> Vec<Arc<OptionSpec>> {
    Vec::new()
}
pub fn declared_options(_project: &Project, _path: &str) -> Option<Vec<Arc<OptionSpec>>> {
    None
}
pub fn resolve(
    _project: &Project,
    _invocation: &Invocation,
    _earlier: &[Resolved],
    _detail: Detail,
) -> Resolution {
    Resolution {
        coverage: Coverage::Skipped("the tool is not supported".into()),
        ..Resolution::default()
    }
}
pub fn remedy(
    _project: &Project,
    _invocation: &Invocation,
    _earlier: &[Resolved],
    _artifact: &Artifact,
) -> Option<Remedy> {
    None
}
