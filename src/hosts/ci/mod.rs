//! CI configuration in YAML.

use super::Reading;
use crate::project::Project;
pub fn jobs(_project: &Project, _path: &str) -> Reading {
    None
}
