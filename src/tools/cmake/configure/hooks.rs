//! The files whose code runs along with the project's: a toolchain, a project include.

use super::Setup;
use crate::model::{Context, Fact, Fault, Flaw, LayerKind, Related, Severity};
use crate::schema::cmake::LANGUAGES;
use crate::source::{AbsolutePath, MARKERS, has_unknown, path};
use crate::tools::cmake::command_line::Definition;
use crate::tools::cmake::files::{self, Lookup};
use crate::tools::cmake::{CMAKE, Command};

pub(super) const TOOLCHAIN: &str = "CMAKE_TOOLCHAIN_FILE";
/// The variables that name them.
const HOOKS: [&str; 5] = [
    TOOLCHAIN,
    "CMAKE_PROJECT_INCLUDE",
    "CMAKE_PROJECT_INCLUDE_BEFORE",
    "CMAKE_PROJECT_TOP_LEVEL_INCLUDES",
    "CMAKE_USER_MAKE_RULES_OVERRIDE",
];

impl Setup {
    /// A toolchain for a folder that was configured with another, or with none.
    pub(super) fn late_toolchain(&self, before: Option<&Definition>) -> Option<Fact> {
        let now = self.cache.get(TOOLCHAIN).filter(|it| it.layer.kind != LayerKind::Inherited)?;
        let is_other = |before: &Definition| {
            let names = [before, now].map(|it| path::file_name(&it.value));
            names[0] != names[1] && !names.into_iter().any(has_unknown)
        };
        if now.value.trim_matches(MARKERS).is_empty() || !before.is_none_or(is_other) {
            return None;
        }
        let (pin, release) = (self.context.versions.of(CMAKE), &LANGUAGES.rereads_toolchain);
        let severity = match pin {
            Some(pin) if release.is_reached_by(&pin.version) => return None,
            Some(pin) if release.is_after(&pin.version) => Severity::Warning,
            _ => Severity::Note,
        };
        let fault = Fault::in_setting(Flaw::Ineffective, &now.flag).severity(severity);
        let reason = format!("before {release}, CMake keeps the toolchain of a configured folder");
        let fault = fault.because(reason).with(Related::Pin, pin.map(|pin| pin.span));
        Some(fault.remedy("use another build folder, or remove this one first").into())
    }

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
            let look_up = |folder: &AbsolutePath| {
                let file = self.context.canonical(&folder.join(&definition.value));
                files::look_up(command.project, &in_tree, &file)
            };
            let lookup = match (self.build.as_ref().map(look_up), look_up(&source.absolute())) {
                _ if definition.value.contains(';') => Lookup::Unreadable,
                // It is the name of a module.
                _ if *definition.name != *TOOLCHAIN
                    && !definition.value.contains(['/', '\\', '.']) =>
                {
                    Lookup::Unreadable
                }
                (Some(found @ Lookup::Found(_)), _) | (_, found @ Lookup::Found(_)) => found,
                (Some(Lookup::Absent(_)), absent) if self.is_certain() => absent,
                (None, absent) if path::is_absolute(&definition.value) => absent,
                (Some(Lookup::Absent(file)), Lookup::Unreadable) => Lookup::Absent(file),
                (_, Lookup::Absent(file)) if files::moved_to(command.project, &file).is_some() => {
                    Lookup::Absent(file)
                }
                _ => Lookup::Unreadable,
            };
            if let Lookup::Absent(file) = &lookup
                && self.is_certain()
                && definition.layer.kind != LayerKind::Inherited
            {
                let role =
                    if definition.name.as_str() == TOOLCHAIN { "toolchain file" } else { "file" };
                self.facts.extend(files::missing(command, &definition.flag, role, file));
            }
            self.hooks.push((definition.name.as_str().to_owned(), lookup));
        }
    }
}
