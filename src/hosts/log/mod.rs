//! CI logs.

use crate::{model::Job, project::Project, source::ReadError};
pub fn jobs(_project: &Project, _path: &str) -> Result<Vec<Job>, ReadError> {
    Ok(Vec::new())
}
