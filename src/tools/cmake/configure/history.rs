//! What an earlier configure of the same folder left in the cache.

use super::{Cache, Learnt, Setup, checks};
use crate::model::{
    Artifact, Context, Layer, LayerKind, Medium, Presence, Resolution, Resolved, Value,
};
use crate::source::{AbsolutePath, Text, UNKNOWN};
use crate::tools::cmake::{Command, Form, form};

/// Each configure is read again for the next, so a long run of them is cut short.
const LONGEST_RUN: usize = 8;

/// The position of the last command that configured a folder.
pub fn last_configure(earlier: &[Resolved], folder: &AbsolutePath) -> Option<usize> {
    earlier.iter().rposition(|command| configured_folder(command) == Some(Some(folder)))
}

/// `None` unless the command is a configure, and `Some(None)` if its folder is not known.
pub fn configured_folder(command: &Resolved) -> Option<Option<&AbsolutePath>> {
    let output = command.resolution.outputs.first()?;
    let first = output.products.first()?;
    let is_configure = first.artifact == Artifact::BuildFolder && first.presence == Presence::Made;
    is_configure.then_some(output.folder.as_ref())
}

/// The cache with which a configure of `build` starts. `depth` counts the configures after it.
pub fn cache_of(command: Command, build: Option<&AbsolutePath>, depth: usize) -> Cache {
    let context = &command.invocation.context;
    let mut cache = Cache::default();
    // A page's commands may be alternatives, so none inherits another's cache.
    if context.medium == Medium::Docs {
        return cache;
    }
    let own = command.earlier.iter().filter(|earlier| !is_of_another_project(&earlier.resolution));
    let mut folders = own.filter_map(configured_folder);
    cache.is_partial = folders.any(|folder| folder.is_none() || build.is_none());
    let Some(build) = build else { return cache };
    let Some(position) = last_configure(command.earlier, build) else {
        let cache_file = build.join("CMakeCache.txt");
        cache.is_partial |= context.written.keys().any(|it| context.canonical(it) == cache_file);
        return cache;
    };
    let then = &command.earlier[position].invocation.context;
    if was_removed(build, then, context, &command.earlier[position..]) || then.expected_to_fail {
        return cache;
    }
    cache.is_reused = true;
    let earlier = (depth < LONGEST_RUN).then(|| Setup::of_earlier(command, position, depth + 1));
    let Some(earlier) = earlier.flatten() else {
        cache.is_partial = true;
        return cache;
    };
    cache.is_partial |= earlier.cache.is_partial;
    if let Some(Learnt { inventory, outcome }) = Learnt::of(command.project, &earlier) {
        let left = inventory.declarations.iter().filter(|(name, declaration)| {
            match (outcome.values.get(*name), &declaration.default) {
                (Some(Value::Text(value)), Some(default)) => value != default,
                (value, _) => value.is_some(),
            }
        });
        cache.leftovers = left.map(|(name, _)| name.to_string()).collect();
    }
    for definition in earlier.cache.in_force() {
        let mut inherited = definition.clone();
        inherited.layer = Layer::new(LayerKind::Inherited, "an earlier configure");
        // A step that was not followed may have emptied the folder.
        if context.after_opaque_step
            && let Some(origin) = definition.value.origin()
        {
            inherited.value = Text::new(UNKNOWN, origin);
        }
        cache.set(inherited);
    }
    cache
}

/// It sets variables that led to no project of this tree, and no two projects share a build folder.
fn is_of_another_project(resolution: &Resolution) -> bool {
    let is_foreign = |name: &String| !name.starts_with('-') && !checks::is_common(name);
    resolution.project.is_none() && resolution.options.keys().any(is_foreign)
}

/// Whether a step between two commands may have deleted the cache in `build`.
fn was_removed(build: &AbsolutePath, then: &Context, now: &Context, between: &[Resolved]) -> bool {
    let cache_file = build.join("CMakeCache.txt");
    let by_cmake = between.iter().flat_map(|Resolved { invocation, .. }| {
        let paths = match form(invocation) {
            Form::Utility([utility, paths @ ..])
                if utility.starts_with("remove")
                    || ["rm", "rename"].contains(&utility.as_str()) =>
            {
                paths
            }
            _ => &[],
        };
        paths
            .iter()
            .map(|word| invocation.context.absolute(word).as_deref().unwrap_or("/*").to_owned())
    });
    let mut removed = now.removed.iter().skip(then.removed.len()).cloned().chain(by_cmake);
    removed.any(|removed| now.may_delete(&removed, &cache_file))
}
