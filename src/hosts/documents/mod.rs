//! Files that embed commands: docs, Dockerfiles, Makefiles, Jenkinsfiles, pyproject.toml.

use super::Reading;
use crate::project::Project;
pub fn jobs(_project: &Project, _path: &str) -> Reading {
    None
}
