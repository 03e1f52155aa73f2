//! Looks a workspace's own build settings up in its BUILD files.
//!
//! Macros can declare any target, so a name is only called unknown when it nearly matches one
//! that is there, or when the BUILD file loads nothing.

mod file;

use std::sync::Arc;

use super::arguments::normalise_label;
use super::specs;
use super::workspace::{self, Site};
use crate::model::{OptionSpec, nearest};
use crate::project::{Project, Table};
use crate::source::{Span, is_word_character, path};
use file::{StarlarkFile, Target, read};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SettingType {
    Bool,
    Integer,
    Text,
    Choice(Vec<String>),
    /// Each use adds an entry.
    Repeatable,
    Unknown,
}

pub enum Lookup {
    Found {
        setting_type: SettingType,
        declared: Option<Span>,
    },
    /// The package has no such target. It may have one that was meant.
    NoTarget {
        meant: Option<(String, Span)>,
    },
    /// The folder has no BUILD file. A label in another may have been meant.
    NoPackage {
        meant: Option<String>,
    },
}

impl Target {
    /// A setting usually stands beside a `config_setting` of a similar name.
    fn may_be_setting(&self) -> bool {
        const STARTS: [&str; 4] = ["config_setting", "constraint_", "filegroup", "platform"];
        const ENDS: [&str; 3] = ["_binary", "_library", "_test"];
        !STARTS.iter().any(|start| self.rule.starts_with(start))
            && !ENDS.iter().any(|end| self.rule.ends_with(end))
    }
}

const BUILD_FILES: [&str; 2] = ["BUILD.bazel", "BUILD"];

/// The build settings that the BUILD files of the workspace at a tree path declare.
pub fn declared(project: &Project, root: &str) -> Arc<Vec<Arc<OptionSpec>>> {
    static DECLARED: Table<str, Vec<Arc<OptionSpec>>> = Table::new(|project, root| {
        let files = &project.sources.files;
        let may_declare = |file: &&String| {
            BUILD_FILES.contains(&path::file_name(file))
                && path::below(file, root).is_some()
                && !project.config.excludes(file)
                && files.read(file).is_ok_and(|text| text.contains("build_setting_default"))
                && workspace::around(project, path::parent(file))
                    .is_some_and(|it| *it.root == *root)
        };
        let mut all = Vec::new();
        for file in project.files_like(&BUILD_FILES).into_iter().filter(may_declare) {
            let folder = path::parent(file);
            let Some(package) = package(project, folder) else { continue };
            let package_name = path::below(folder, root).unwrap_or_default();
            for (name, target) in &package.declarations.targets {
                let Some(default) = target.default.clone() else { continue };
                let kind = setting_type(target, || helpers(project, root, folder, &package));
                let spec = specs::starlark(&format!("//{package_name}:{name}"), Some(&kind));
                all.push(Arc::new(OptionSpec { default, declared: Some(target.span), ..spec }));
            }
        }
        all
    });
    DECLARED.get(project, root)
}

pub fn type_of(project: &Project, site: &Site, label: &str) -> SettingType {
    match look_up(project, site, label) {
        Lookup::Found { setting_type, .. } => setting_type,
        Lookup::NoTarget { .. } | Lookup::NoPackage { .. } => SettingType::Unknown,
    }
}

pub fn look_up(project: &Project, site: &Site, label: &str) -> Lookup {
    let unchecked = Lookup::Found { setting_type: SettingType::Unknown, declared: None };
    let label = normalise_label(label);
    let local = label.strip_prefix("//").and_then(|rest| rest.split_once(':'));
    let Some(((package_name, name), workspace)) = local.zip(site.workspace.as_ref()) else {
        return unchecked;
    };
    let folder = path::join(&workspace.root, package_name);
    let Some(package) = package(project, &folder) else {
        if project.may_appear(&path::join(&folder, "BUILD")) {
            return unchecked;
        }
        let meant = similar_package(project, &folder)
            .and_then(|meant| Some(format!("//{}:{name}", path::below(&meant, &workspace.root)?)));
        return Lookup::NoPackage { meant };
    };
    let helpers = || helpers(project, &workspace.root, &folder, &package);
    if let Some(target) = package.declarations.targets.get(name) {
        return Lookup::Found {
            setting_type: setting_type(target, helpers),
            declared: Some(target.span),
        };
    }
    // A macro may hold the name.
    let helpers = helpers();
    let mut texts = helpers.iter().map(|helper| &helper.file.text).chain([&package.file.text]);
    if !package.declarations.is_closed && texts.any(|text| holds_word(text, name)) {
        return unchecked;
    }
    let mut computed = helpers.iter().chain([&package]).flat_map(|it| &it.declarations.computed);
    if computed.any(|parts| !parts.is_empty() && parts.iter().all(|part| name.contains(part))) {
        return unchecked;
    }
    let targets = || helpers.iter().chain([&package]).flat_map(|it| &it.declarations.targets);
    let settings = targets().filter(|(_, target)| target.may_be_setting());
    let meant = nearest(name, settings.map(|(name, _)| name.as_str())).and_then(|meant| {
        let (_, target) = targets().find(|(name, _)| *name == meant)?;
        Some((format!("//{package_name}:{meant}"), target.span))
    });
    let is_retired = project.retirement(Some(&workspace.root), &label).is_some();
    if meant.is_some() || package.declarations.is_closed || is_retired {
        Lookup::NoTarget { meant }
    } else {
        unchecked
    }
}

fn package(project: &Project, folder: &str) -> Option<Arc<StarlarkFile>> {
    BUILD_FILES.iter().find_map(|name| read(project, &path::join(folder, name)))
}

/// The `.bzl` files in a package's folder, and those of the workspace that it loads.
fn helpers(
    project: &Project,
    root: &str,
    folder: &str,
    package: &StarlarkFile,
) -> Vec<Arc<StarlarkFile>> {
    let names =
        project.sources.files.list(folder).into_iter().filter(|name| name.ends_with(".bzl"));
    let loaded = package.declarations.loads.iter().filter_map(|label| {
        let local = normalise_label(label).strip_prefix("//")?.replace(':', "/");
        Some(path::join(root, local.trim_start_matches('/')))
    });
    let paths = names.map(|name| path::join(folder, &name)).chain(loaded);
    paths.filter_map(|path| read(project, &path)).collect()
}

fn similar_package(project: &Project, folder: &str) -> Option<String> {
    let siblings = project.sources.files.list(path::parent(folder));
    let meant = nearest(path::file_name(folder), siblings.iter().map(String::as_str))?;
    Some(path::join(path::parent(folder), meant)).filter(|meant| package(project, meant).is_some())
}

fn setting_type(target: &Target, helpers: impl Fn() -> Vec<Arc<StarlarkFile>>) -> SettingType {
    let own = |helper: &Arc<StarlarkFile>| helper.declarations.rules.get(&target.rule).cloned();
    match target.rule.as_str() {
        "bool_flag" => SettingType::Bool,
        "int_flag" => SettingType::Integer,
        "string_flag" if !target.values.is_empty() => SettingType::Choice(target.values.clone()),
        "string_flag" | "label_flag" => SettingType::Text,
        _ => helpers().iter().find_map(own).unwrap_or(SettingType::Unknown),
    }
}

fn holds_word(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(start, _)| {
        !text[..start].ends_with(is_word_character)
            && !text[start + word.len()..].starts_with(is_word_character)
    })
}
