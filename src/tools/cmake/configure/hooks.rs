//! The files whose code runs along with the project's: a toolchain, a project include.

use super::Setup;
use crate::model::{Context, LayerKind};
use crate::source::path;
use crate::tools::cmake::Command;
use crate::tools::cmake::command_line::Definition;
use crate::tools::cmake::files::{self, Lookup};

/// The variables that name them.
const HOOKS: [&str; 5] = [
    "CMAKE_TOOLCHAIN_FILE",
    "CMAKE_PROJECT_INCLUDE",
    "CMAKE_PROJECT_INCLUDE_BEFORE",
    "CMAKE_PROJECT_TOP_LEVEL_INCLUDES",
    "CMAKE_USER_MAKE_RULES_OVERRIDE",
];

impl Setup {
    /// A relative path is tried in the build folder, and then in the source folder.
    pub(super) fn find_hooks(&mut self, command: Command) {
        let Some(source) = &self.source else { return };
        let is_hook = |definition: &&Definition| {
            let name = definition.name.as_str();
            !definition.value.is_empty()
                && (HOOKS.contains(&name)
                    || name.starts_with("CMAKE_PROJECT_") && name.contains("_INCLUDE"))
        };
        let in_tree = Context {
            written: self.context.written.clone(),
            os: self.context.os,
            ..Context::at_root(self.context.medium)
        };
        for definition in self.cache.in_force().filter(is_hook) {
            let look_up = |folder: &str| {
                let file = self.context.canonical(&path::join(folder, &definition.value));
                files::look_up(command.project, &in_tree, &file)
            };
            let lookup =
                match (self.build.as_deref().map(look_up), look_up(&path::from_tree(source))) {
                    _ if definition.value.contains(';') => Lookup::Unreadable,
                    (Some(found @ Lookup::Found(_)), _) | (_, found @ Lookup::Found(_)) => found,
                    (Some(Lookup::Absent(_)), absent) if self.is_certain() => absent,
                    (None, absent) if path::is_absolute(&definition.value) => absent,
                    (Some(Lookup::Absent(file)), Lookup::Unreadable) => Lookup::Absent(file),
                    _ => Lookup::Unreadable,
                };
            if let Lookup::Absent(file) = &lookup
                && self.is_certain()
                && definition.layer.kind != LayerKind::Inherited
            {
                let role =
                    if definition.name.as_str() == HOOKS[0] { "toolchain file" } else { "file" };
                self.facts.extend(files::missing(command, &definition.flag, role, file));
            }
            self.hooks.push((definition.name.as_str().to_owned(), lookup));
        }
    }
}
