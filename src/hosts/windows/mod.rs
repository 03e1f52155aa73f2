//! PowerShell and batch scripts.

use super::Reading;
use crate::project::Project;
pub fn jobs(_project: &Project, _path: &str) -> Reading {
    None
}
use super::script::Way;
use crate::source::Text;
pub fn run_powershell(_project: &Project, _script: &Text, ways: Vec<Way>) -> Vec<Way> {
    ways
}
pub fn run_batch(_project: &Project, _script: &Text, ways: Vec<Way>) -> Vec<Way> {
    ways
}
