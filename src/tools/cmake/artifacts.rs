//! What a configure leaves in its build folder, and which flag would add something that it lacks.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::configure::{Learnt, Setup, checks};
use super::words::{Among, is_spelt};
use super::{Command, script};
use crate::languages::cmake::{
    self, Entry, GuardKind, Inventory, NamePattern, Outcome, Request, Subject, Target, TargetKind,
};
use crate::model::Medium;
use crate::model::{Artifact, Invocation, Output, Presence, Product, Remedy, Resolved, Value};
use crate::project::{Project, Table};
use crate::source::{Stance, has_unknown};

/// Each try is a whole evaluation.
const MOST_TRIES: usize = 24;

/// A configure, and the configurations that its generator makes.
type Configure = (Subject, Request, Vec<(Artifact, Presence)>);

static PRODUCTS: Table<Option<Configure>, Arc<[Product]>> = Table::new(|project, configure| {
    let mut all = IndexMap::from([(Artifact::BuildFolder, Presence::Made)]);
    if let Some((subject, request, configurations)) = configure {
        let (inventory, outcome) =
            (subject.inventory(project), cmake::evaluate(project, subject, request));
        let unmade =
            if is_complete(&inventory, &outcome) { Presence::Absent } else { Presence::Maybe };
        all.extend(products(&inventory, &outcome, unmade));
        allow_for_custom_commands(project, &inventory, &mut all);
        all.extend(configurations.iter().cloned());
    }
    all.into_iter().map(|(artifact, presence)| Product { artifact, presence }).collect()
});

/// The build folder is always the first product.
pub(super) fn output(project: &Project, setup: &Setup, learnt: Option<&Learnt>) -> Output {
    let is_real = setup.is_certain() && setup.context.medium != Medium::Mention;
    let key = learnt.filter(|_| is_real).map(|Learnt { inventory, outcome }| {
        (inventory.subject.clone(), setup.request(), configurations(setup, inventory, outcome))
    });
    let products = PRODUCTS.get(project, &key);
    Output { folder: setup.build.clone(), products: Arc::clone(&products) }
}

/// A script that CMake or ctest runs may configure any folder.
pub(super) fn of_script() -> Output {
    let product = Product { artifact: Artifact::BuildFolder, presence: Presence::Maybe };
    Output { folder: None, products: Arc::new([product]) }
}

/// The file for `make` or `ninja`, which a known generator writes or does not.
pub(super) fn build_files(setup: &Setup) -> Option<Output> {
    let generator = &setup.cache.value("CMAKE_GENERATOR").and_then(checks::generator_named)?.name;
    let products = [("Makefile", "Make"), ("build.ninja", "Ninja")].map(|(file, sign)| Product {
        artifact: Artifact::BuildFile(file),
        presence: if generator.contains(sign) { Presence::Made } else { Presence::Absent },
    });
    Some(Output { folder: setup.build.clone(), products: products.into() })
}

fn is_complete(inventory: &Inventory, outcome: &Outcome) -> bool {
    let is_astray =
        outcome.lost_includes.iter().any(|span| inventory.followed_includes.contains(span));
    outcome.has_ended && !is_astray && refusal(outcome).is_none()
}

/// `unmade` is the presence of what the evaluation did not come to.
fn products(
    inventory: &Inventory,
    outcome: &Outcome,
    unmade: Presence,
) -> IndexMap<Artifact, Presence> {
    let computed: Vec<_> = (outcome.targets.iter())
        .flat_map(|target| [Some(&target.name), target.output_name.as_ref()])
        .flatten()
        .filter(|name| has_unknown(name))
        .map(|name| NamePattern(name.clone()))
        .collect();
    let mut products = IndexMap::new();
    for (artifact, _) in inventory.targets.iter().chain(&outcome.targets).flat_map(artifacts_of) {
        let (Artifact::Target(name) | Artifact::Library { name, .. }) = &artifact else { continue };
        let may_be_computed = computed.iter().any(|pattern| pattern.matches(name));
        products.insert(artifact, if may_be_computed { Presence::Maybe } else { unmade });
    }
    for (artifact, presence) in outcome.targets.iter().flat_map(artifacts_of) {
        if presence != Presence::Absent && products.get(&artifact) != Some(&Presence::Made) {
            products.insert(artifact, presence);
        }
    }
    if let Some(tests) = outcome.tests.or(inventory.has_tests.then_some(unmade)) {
        products.insert(Artifact::Tests, tests);
    }
    products
}

/// A library of a kind that no target has may be put together by a command of the project's.
fn allow_for_custom_commands(
    project: &Project,
    inventory: &Inventory,
    products: &mut IndexMap<Artifact, Presence>,
) {
    let (never, possible): (Vec<_>, Vec<_>) = (inventory.targets.iter().flat_map(artifacts_of))
        .partition(|(_, presence)| *presence == Presence::Absent);
    if never.is_empty() || !is_spelt(project, "add_custom_command", Among::AllCode) {
        return;
    }
    let possible: FxHashSet<_> = possible.into_iter().map(|(artifact, _)| artifact).collect();
    for (artifact, _) in never.into_iter().filter(|(it, _)| !possible.contains(it)) {
        if let Some(presence @ Presence::Absent) = products.get_mut(&artifact) {
            *presence = Presence::Maybe;
        }
    }
}

/// A library is listed in both kinds, since a flag as a rule chooses between them.
fn artifacts_of(target: &Target) -> Vec<(Artifact, Presence)> {
    let mut artifacts = Vec::new();
    if !has_unknown(&target.name) {
        artifacts.push((Artifact::Target(target.name.clone()), target.presence));
    }
    let (shared, fixed) = match target.kind {
        TargetKind::SharedLibrary => (target.presence, Presence::Absent),
        TargetKind::StaticLibrary => (Presence::Absent, target.presence),
        TargetKind::Library => (Presence::Maybe, Presence::Maybe),
        TargetKind::Executable | TargetKind::Other => return artifacts,
    };
    let name = target.output_name.as_ref().unwrap_or(&target.name);
    if !has_unknown(name) {
        let library = |shared| Artifact::Library { name: name.clone(), shared };
        artifacts.extend([(library(true), shared), (library(false), fixed)]);
        // With an empty `PREFIX`, the target `libx` is the library `x`.
        let unprefixed = name.strip_prefix("lib").filter(|rest| !rest.is_empty());
        for (shared, presence) in [(true, shared), (false, fixed)] {
            let name = unprefixed.filter(|_| presence != Presence::Absent).map(str::to_owned);
            artifacts
                .extend(name.map(|name| (Artifact::Library { name, shared }, Presence::Maybe)));
        }
    }
    artifacts
}

/// Listed only for a generator that is known to hold several.
fn configurations(
    setup: &Setup,
    inventory: &Inventory,
    outcome: &Outcome,
) -> Vec<(Artifact, Presence)> {
    let generator = setup.cache.value("CMAKE_GENERATOR").and_then(checks::generator_named);
    let Some(generator) = generator.filter(|generator| generator.multi_config) else {
        return Vec::new();
    };
    let usual = checks::BUILD_TYPES;
    let made: Vec<&str> = match outcome.values.get("CMAKE_CONFIGURATION_TYPES") {
        Some(Value::Text(listed)) if !listed.is_empty() => listed.split(';').collect(),
        _ if setup.cache.is_partial
            || inventory.knows("CMAKE_CONFIGURATION_TYPES")
            || setup.cache.get("CMAKE_CONFIGURATION_TYPES").is_some()
            || setup.context.environment.contains_key("CMAKE_CONFIGURATION_TYPES") =>
        {
            return Vec::new();
        }
        _ if generator.name.ends_with(checks::MULTI_CONFIG_NINJA) => usual[..3].to_vec(),
        _ => usual.to_vec(),
    };
    let presence = |name: &str| match made.iter().find(|it| it.eq_ignore_ascii_case(name)) {
        _ if made.contains(&name) => Presence::Made,
        // MSBuild takes a name in any case.
        Some(_) if generator.name.starts_with("Visual Studio") => Presence::Made,
        _ => Presence::Absent,
    };
    let names = made.iter().copied().chain(usual);
    names.map(|name| (Artifact::Configuration(name.to_owned()), presence(name))).collect()
}

fn refusal(outcome: &Outcome) -> Option<&cmake::Guard> {
    outcome.guards.iter().find(|guard| matches!(guard.kind, GuardKind::Fatal | GuardKind::Error))
}

/// Turns over one switch at a time, the likeliest first, until the artifact appears. A switch that
/// only makes the evaluation lose its way is no remedy.
pub fn remedy(
    project: &Project,
    invocation: &Invocation,
    earlier: &[Resolved],
    artifact: &Artifact,
) -> Option<Remedy> {
    let invocation = &*script::innermost(invocation);
    let setup = Setup::of(Command { project, invocation, earlier }, 0)?;
    let flag_for = |name: &str, is_on| {
        setup.cache.get(name).map_or_else(|| checks::absent(name, is_on), |it| it.flag.clone())
    };
    let decisive = match artifact {
        Artifact::Configuration(_) => Some("CMAKE_CONFIGURATION_TYPES"),
        Artifact::BuildFile(_) => Some("CMAKE_GENERATOR"),
        _ => None,
    };
    if let Some(variable) = decisive {
        return Some(Remedy { flags: vec![flag_for(variable, None)], refused: None });
    }
    let learnt = Learnt::of(project, &setup)?;
    let request = setup.request();
    let mut refused_remedy = None;
    for (name, is_related) in switches(&setup, &learnt, artifact).into_iter().take(MOST_TRIES) {
        let is_on = matches!(learnt.outcome.values.get(name), Some(Value::Text(value)) if !cmake::is_false(value));
        let value = if is_on { "OFF" } else { "ON" }.to_owned();
        let mut cache = request.cache.to_vec();
        match cache.iter_mut().find(|entry| entry.name == name) {
            Some(entry) => entry.value = value,
            None => cache.push(Entry {
                name: name.to_owned(),
                cache_type: None,
                value,
                is_asked: false,
            }),
        }
        let changed = Request { cache: cache.into(), ..request.clone() };
        let outcome = cmake::evaluate(project, &learnt.inventory.subject, &changed);
        let flag = flag_for(name, Some(is_on));
        if let Some(guard) = refusal(&outcome) {
            let rivals =
                checks::flags_of(&setup.cache, &[&guard.causes[..], &guard.enclosing].concat());
            let rivals: Vec<_> = rivals
                .into_iter()
                .filter(|it| it.origin.is_some() && it.name != flag.name)
                .collect();
            if is_related && !rivals.is_empty() && refused_remedy.is_none() {
                refused_remedy =
                    Some(Remedy { flags: vec![flag], refused: Some((rivals, guard.span)) });
            }
        } else if products(&learnt.inventory, &outcome, Presence::Absent)
            .get(artifact)
            .is_some_and(|it| *it != Presence::Absent)
        {
            return Some(Remedy { flags: vec![flag], refused: None });
        }
    }
    refused_remedy
}

/// The boolean variables by promise, each with whether its name speaks of the artifact.
fn switches<'a>(setup: &'a Setup, learnt: &'a Learnt, artifact: &Artifact) -> Vec<(&'a str, bool)> {
    let subject = match artifact {
        Artifact::Target(name) => name.to_uppercase(),
        Artifact::Library { name, .. } => format!("{}_SHARED_STATIC", name.to_uppercase()),
        _ => "TEST".to_owned(),
    };
    let is_project_name =
        |word: &&str| learnt.inventory.project_names.iter().any(|it| it.eq_ignore_ascii_case(word));
    let words: Vec<_> =
        subject.split(['_', '-']).filter(|word| word.len() > 2 && !is_project_name(word)).collect();
    let given = setup
        .cache
        .in_force()
        .filter(|it| it.flag.stance != Stance::Value)
        .map(|it| it.name.as_str());
    let declared = learnt
        .inventory
        .declarations
        .iter()
        .filter(|(_, it)| it.cache_type == "BOOL")
        .map(|(name, _)| &**name);
    let is_related = |name: &str| {
        words.iter().any(|word| name.to_uppercase().contains(word.trim_end_matches('S')))
    };
    let all: IndexMap<_, _> = (given.chain(["BUILD_SHARED_LIBS", "BUILD_TESTING"]).chain(declared))
        .map(|name| (name, is_related(name)))
        .collect();
    let mut ranked: Vec<_> = all.into_iter().collect();
    ranked.sort_by_key(|(name, is_related)| {
        (!is_related, !setup.cache.get(name).is_some_and(|it| it.flag.is_users()))
    });
    ranked
}
