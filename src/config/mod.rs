//! The settings of flaglint.toml.

use crate::model::Version;

pub const FILE_NAME: &str = "flaglint.toml";

#[derive(Clone, Debug, Default)]
pub struct Config {
    /// Beats every pin in the project.
    pub bazel_version: Option<Version>,
    /// Beats every pin in the project.
    pub cmake_version: Option<Version>,
    /// Tree paths of Python scripts that are drivers although their names do not say so.
    pub drivers: Vec<String>,
    /// Tree paths of the project's own schemas.
    pub schemas: Vec<String>,
    /// Leaves out the bundled schemas of projects, but not those of tools and actions.
    pub without_bundled_project_schemas: bool,
}

impl Config {
    /// Whether the user declared this option's name, given without dashes or `-D`.
    pub fn knows_option(&self, _name: &str) -> bool {
        false
    }

    /// Whether a walk leaves this tree path out.
    pub fn excludes(&self, _path: &str) -> bool {
        false
    }

    /// Whether a Python script counts as a driver wherever it is called.
    pub fn is_driver(&self, path: &str) -> bool {
        let name = crate::source::path::file_name(path);
        (name.ends_with(".py") && name.to_ascii_lowercase().contains("build"))
            || self.drivers.iter().any(|driver| driver == path)
    }
}
