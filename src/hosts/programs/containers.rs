//! `docker run` and `docker exec`.

use std::rc::Rc;
use std::sync::Arc;

use super::options::Options;
use super::wrappers::{self, export_setting};
use super::{Call, image_builds, is_among};
use crate::hosts::images::apply_image;
use crate::languages::ways::Way;
use crate::languages::ways::process::Container;
use crate::languages::ways::store::Variables;
use crate::model::{Context, Mount, Step, Word};
use crate::source::{AbsolutePath, Text, UNKNOWN_WORDS, has_unknown, path};

const VALUED: &str = "-a -c -e -h -l -m -p -u -v -w --add-host --cap-add --cap-drop --cgroupns --cidfile \
    --cpus --cpuset-cpus --device --dns --entrypoint --env --env-file --expose --gpus --group-add \
    --hostname --ipc --label --link --log-driver --memory --memory-swap --mount --name --net \
    --network --pid --pids-limit --platform --publish --pull --restart --runtime --security-opt \
    --shm-size --stop-signal --sysctl --tmpfs --ulimit --user --userns --volume --volumes-from --workdir";
const MOST_REMEMBERED: usize = 8;

pub(super) fn run(call: Call, mut way: Way) -> Vec<Way> {
    let words = Options::leading(call.arguments, "-H --host --context --config").1;
    let words =
        &words[words.iter().take_while(|word| is_among(word, "buildx container image")).count()..];
    way.print(&Text::unknown_words(call.span));
    let Some((subcommand, words)) = words.split_first() else { return vec![way] };
    let is_exec = match subcommand.as_str() {
        "run" | "create" => false,
        "exec" => true,
        "build" => return image_builds::run(call, words, way),
        "pull" | "login" | "images" | "ps" | "rm" | "rmi" | "stop" | "info" | "version" => {
            return vec![way];
        }
        _ if wrappers::start_of_build(call, &way).is_some() => return wrappers::unknown(call, way),
        _ => {
            way.push(Step::Opaque);
            return vec![way];
        }
    };
    let (options, rest) = split_at_image(words);
    let Some((image, command)) = rest.split_first() else { return vec![way] };
    let outer = way.context.clone();
    let is_vague =
        words[..words.len() - rest.len()].iter().any(|word| word.contains(UNKNOWN_WORDS))
            || options.values("-v --volume --mount").any(|volume| has_unknown(volume));
    let builds = way.builds();
    let mut ways = way.in_child_process(|mut way| {
        if is_exec {
            enter(image, &options, &mut way)
        } else {
            start(image, &options, &mut way)
        }
        let entry = options.value("--entrypoint").filter(|entry| !entry.is_empty());
        let command: Vec<_> = entry.into_iter().chain(command).cloned().collect();
        if command.first().is_none_or(|program| program.starts_with('-')) {
            way.push(Step::Opaque);
            return vec![way];
        }
        call.forward(&command, way)
    });
    for way in &mut ways {
        if !is_exec && !is_vague {
            discard_folders(&options, builds, way);
        }
        way.context.mounts = outer.mounts.clone();
        (way.context.os, way.context.versions) = (outer.os, outer.versions.clone());
        if is_vague {
            way.push(Step::Opaque);
        }
    }
    ways
}

/// What the builds after the first `earlier` made outside the volumes ends with the container.
fn discard_folders(options: &Options, earlier: usize, way: &mut Way) {
    let kept: Vec<_> = volumes(options).map(|(_, inside)| path::normalise(inside)).collect();
    let folder_of = |step: &Step| {
        let Step::Run(run) = step else { return None };
        let options = Options::anywhere(&run.words, "-B --build_dir");
        Some(run.context.absolute(options.value("-B --build_dir").map_or(".", Text::as_str)))
    };
    let folders = way.steps().filter_map(folder_of).take(way.builds() - earlier).flatten();
    let lost: Vec<_> = folders
        .filter(|it| {
            kept.iter().all(|at| path::below(it, at).is_none() && path::below(at, it).is_none())
        })
        .collect();
    lost.iter().for_each(|folder| way.remove_path(folder));
}

/// An unknown word is the image unless an option or something like an image follows it.
fn split_at_image(words: &[Word]) -> (Options<'_>, &[Word]) {
    let mut rest = Options::leading(words, VALUED).1;
    while let [unknown, next, ..] = rest
        && unknown.contains(UNKNOWN_WORDS)
        && (next.starts_with(['-', UNKNOWN_WORDS]) || (next.contains(':') && !next.contains(' ')))
    {
        rest = Options::leading(&rest[1..], VALUED).1;
    }
    (Options::anywhere(&words[..words.len() - rest.len()], VALUED), rest)
}

fn start(image: &Word, options: &Options, way: &mut Way) {
    let mounts: Vec<_> =
        volumes(options).flat_map(|(host, inside)| mounts_for(host, inside, way)).collect();
    Arc::make_mut(&mut way.context.mounts).extend(mounts);
    apply_image(way, image);
    way.context.directories.clear();
    apply_options(options, Variables::default(), way);
    let name = options.value("--name").cloned();
    let container =
        Container { name, context: way.context.clone(), variables: way.process.variables.clone() };
    way.machine.containers.truncate(MOST_REMEMBERED);
    way.machine.containers.insert(0, Rc::new(container));
}

fn enter(name: &Word, options: &Options, way: &mut Way) {
    let is_meant =
        |container: &&Rc<Container>| has_unknown(name) || container.name.as_deref() == Some(name);
    let Some(container) = way.machine.containers.iter().find(is_meant).cloned() else {
        apply_image(way, &Text::default());
        way.context.directories.clear();
        return apply_options(options, Variables::default(), way);
    };
    let Context { mounts, directories, os, versions, .. } = container.context.clone();
    way.context = Context { mounts, directories, os, versions, ..way.context.clone() };
    apply_options(options, container.variables.clone(), way);
}

/// Replaces the host's variables by the container's, and applies `-e` and `-w`.
fn apply_options(options: &Options, variables: Variables, way: &mut Way) {
    let host = std::mem::take(&mut way.process.variables);
    way.context.environment = Arc::default();
    for (name, variable) in variables.iter() {
        way.store(name, Some(variable.clone()));
    }
    for setting in options.values("-e --env") {
        if !export_setting(setting, way)
            && let Some(variable) = host.get(setting).filter(|variable| variable.exported)
        {
            way.store(setting, Some(variable.clone()));
        }
    }
    if let Some(folder) = options.value("-w --workdir") {
        way.change_directory(folder);
    }
}

/// Each folder of the host that the container gets, with its place inside.
fn volumes<'a>(options: &'a Options) -> impl Iterator<Item = (&'a str, &'a str)> {
    let bound = options.values("--mount").filter_map(|mount| split_mount(mount));
    options.values("-v --volume").filter_map(|volume| split_volume(volume)).chain(bound)
}

/// `host:inside[:options]`, where the host's path may start with a drive.
fn split_volume(volume: &str) -> Option<(&str, &str)> {
    let colon = volume
        .match_indices(':')
        .map(|(at, _)| at)
        .find(|at| *at != 1 || volume.starts_with('.'))?;
    Some((&volume[..colon], volume[colon + 1..].split(':').next()?))
}

fn split_mount(mount: &str) -> Option<(&str, &str)> {
    let field = |keys: &[&str]| {
        mount
            .split(',')
            .filter_map(|field| field.split_once('='))
            .find(|(key, _)| keys.contains(key))
    };
    Some((field(&["source", "src"])?.1, field(&["target", "dst", "destination"])?.1))
}

/// What the container sees at `inside`: the host's folder, and whatever is mounted below that.
fn mounts_for(host: &str, inside: &str, way: &Way) -> Vec<Mount> {
    let is_path = host.starts_with('.') || path::is_absolute(host);
    let folder = way.context.absolute(host).filter(|_| is_path && !has_unknown(inside));
    let Some((folder, inside)) = folder.zip(AbsolutePath::new(inside)) else { return Vec::new() };
    let own = way.context.locate(&folder).in_tree();
    let own = own.map(|it| Mount { at: inside.clone(), tree_path: Some(it) });
    let below = way.context.mounts.iter().take(64).filter_map(|mount| {
        let at = inside.join(path::below(&mount.at, &folder)?);
        Some(Mount { at, tree_path: mount.tree_path.clone() })
    });
    own.into_iter().chain(below).collect()
}
