//! Whether a name is clearly meant for the project, whatever else may read the cache.

use std::sync::Arc;

use super::builtins;
use super::packages::is_package_hint;
use crate::languages::cmake::{Declaration, Inventory, Package};
use crate::model::{Medium, heir, successor};
use crate::schema::cmake::VARIABLES;
use crate::tools::cmake::configure::Setup;
use crate::tools::cmake::spelling::{Switch, is_slip};

/// How strongly the names speak for a command being this project's.
pub fn affinity(inventory: &Inventory, names: &[&str]) -> usize {
    let weight = |name: &&str| {
        if builtins::is_common(name) {
            0
        } else if inventory.knows(name) {
            2
        } else {
            let is_near = || inventory.names.keys().any(|known| is_slip(name, known));
            let is_renamed = || successor(name, &declared(inventory)).is_some();
            usize::from(has_own_prefix(inventory, name) || is_near() || is_renamed())
        }
    };
    names.iter().map(weight).sum()
}

pub fn declared(inventory: &Inventory) -> Vec<&str> {
    inventory.declarations.keys().map(|name| &**name).collect()
}

pub fn switches(inventory: &Inventory) -> Vec<&str> {
    let switches = inventory.declarations.iter().filter(|(_, it)| it.cache_type == "BOOL");
    switches.map(|(name, _)| &**name).collect()
}

/// Whether so many flags are the project's options that the command can be for no other project.
pub fn is_evidently_meant(setup: &Setup, inventory: &Inventory) -> bool {
    let (own, other): (Vec<_>, Vec<_>) =
        telling_names(setup).partition(|name| inventory.declarations.contains_key(*name));
    own.len() >= 3 && own.len() >= 3 * other.len()
        || own.len() >= 2 && other.len() == 1 && !setup.context.has_other_projects()
}

/// Whether the names belie the guess that led to the project: most of a page's are strange to it,
/// or the only telling ones bear another project's name.
pub fn is_belied(setup: &Setup, inventory: &Inventory) -> bool {
    if !setup.context.directory_is_guess && !setup.is_adopted {
        return false;
    }
    let is_akin = |name: &&str| {
        inventory.knows(name)
            || has_own_prefix(inventory, name)
            || present_name(inventory, name).is_some()
    };
    let (own, strange): (Vec<_>, Vec<_>) = telling_names(setup).partition(is_akin);
    let names_other = |name: &&str| {
        let verb_follows = name.split_once('_').is_some_and(|(_, it)| Switch::named(it).is_some());
        verb_follows && Switch::named(name).is_none()
    };
    // An old script may well hold more dead flags than living ones.
    setup.context.medium == Medium::Docs && strange.len() > own.len()
        || own.is_empty() && strange.len() > 1 && strange.iter().any(names_other)
}

/// The command's names, but for those that any project may be given.
fn telling_names(setup: &Setup) -> impl Iterator<Item = &str> {
    let names = setup.cache.fresh().map(|definition| definition.name.as_str());
    names.filter(|name| !builtins::is_common(name) && !is_package_hint(name))
}

/// Whether the name starts as the project's own options do.
pub fn has_own_prefix(inventory: &Inventory, name: &str) -> bool {
    const GENERIC: [&str; 10] =
        ["USE", "WITH", "ENABLE", "DISABLE", "BUILD", "CMAKE", "HAVE", "NO", "INSTALL", "TEST"];
    let upper = name.to_ascii_uppercase();
    let starts_with = |name: &str, prefix: &str| {
        name.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
            && name[prefix.len()..].starts_with('_')
    };
    let Some((first, _)) = upper.split_once('_').filter(|(first, _)| !GENERIC.contains(first))
    else {
        return false;
    };
    let is_named_so =
        inventory.project_names.iter().any(|project| starts_with(name, &project.replace('-', "_")));
    // A dependency may share the first word of the project's name, but hardly all.
    let whole = inventory.project_names.first().map(|it| it.replace('-', "_"));
    if whole.is_some_and(|it| it.contains('_') && starts_with(name, &it)) {
        return true;
    }
    let is_dependencys = |dependency: &String| {
        dependency.eq_ignore_ascii_case(first) || starts_with(name, &dependency.replace('-', "_"))
    };
    // A plugin for `libx` shares its prefix with that library.
    let is_librarys = |package: &Package| {
        package.name.strip_prefix("lib").is_some_and(|it| it.eq_ignore_ascii_case(first))
            && inventory.project_names.iter().all(|it| !it.eq_ignore_ascii_case(&package.name))
    };
    if inventory.dependencies.iter().any(is_dependencys)
        || inventory.packages.iter().any(is_librarys)
    {
        return false;
    }
    // What the project sets and never reads is meant for a dependency.
    let is_switch = |(name, declared): &(&Arc<str>, &Declaration)| {
        declared.cache_type == "BOOL" && inventory.uses.contains_key(*name)
    };
    let switches = inventory.declarations.iter().filter(is_switch);
    let sharing = switches.clone().filter(|(other, _)| starts_with(other, first)).count();
    // A second prefix needs no such share, unless a package or dependency may have lent it.
    let is_lent = || {
        let packages = inventory.packages.iter().map(|package| &package.name);
        packages.chain(&inventory.dependencies).any(|it| it.to_ascii_uppercase().contains(first))
    };
    is_named_so || sharing >= 2 && sharing * 3 >= switches.count() || sharing >= 3 && !is_lent()
}

/// The option that a name evidently stands for.
pub fn present_name<'a>(inventory: &'a Inventory, name: &str) -> Option<&'a str> {
    renamed(inventory, name).or_else(|| heir(name, &declared(inventory)))
}

/// The option that a name is but for a last word that it lacks, or for the project's prefix, which
/// it lacks or has one letter off.
pub fn renamed<'a>(inventory: &'a Inventory, name: &str) -> Option<&'a str> {
    let (first, rest) = name.split_once('_')?;
    let differs_in_prefix = |(prefix, own): (&str, &str)| {
        own == name || own == rest && prefix.len() > 3 && strsim::osa_distance(prefix, first) == 1
    };
    // Two words are too common a start.
    let lacks_word = |(start, _): (&str, &str)| start == name && rest.contains('_');
    let is_meant = |(known, declared): &(&Arc<str>, &Declaration)| {
        known.split_once('_').is_some_and(differs_in_prefix) && has_own_prefix(inventory, known)
            || declared.cache_type == "BOOL" && known.rsplit_once('_').is_some_and(lacks_word)
    };
    inventory.declarations.iter().find(is_meant).map(|(known, _)| &**known)
}

/// CMake's variable that a name is with its language put first, as in `CXX_CMAKE_FLAGS`.
pub fn reordered_builtin(name: &str) -> Option<&'static str> {
    let (first, rest) = name
        .split_once("_CMAKE_")
        .filter(|(first, _)| VARIABLES.languages.iter().any(|it| it == first))?;
    let meant = format!("CMAKE_{first}_{rest}");
    builtins::documented_names().iter().find(|known| **known == meant).map(String::as_str)
}
