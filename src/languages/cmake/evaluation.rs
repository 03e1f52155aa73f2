//! Configures a project with one cache, and reads the outcome off the machine.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::code::Code;
use super::machine::{Binding, Flow, Machine, Memos, Recall, Source};
use super::name::Name;
use super::slice::{Slice, Vertex};
use super::{Entry, Inventory, Outcome, Override, OverrideKind, Request, Subject, text};
use crate::model::{Presence, Value};
use crate::project::{Project, Table};
use crate::source::{AbsolutePath, has_unknown, path};

/// The settings whose value later commands depend on, whoever sets them.
const ALWAYS_REPORTED: [&str; 3] =
    ["CMAKE_BUILD_TYPE", "CMAKE_CONFIGURATION_TYPES", "CMAKE_CUDA_ARCHITECTURES"];

/// The build folder of whoever asks first. It is no part of the key that holds it.
#[derive(Clone, Eq)]
struct AnyFolder(Option<AbsolutePath>);

impl PartialEq for AnyFolder {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Hash for AnyFolder {
    fn hash<State: Hasher>(&self, _: &mut State) {}
}

/// Configures the project, as far as that can be done without running anything. Requests that
/// differ only in their build folders share an evaluation, unless it has read the folder.
pub fn evaluate(project: &Project, subject: &Subject, request: &Request) -> Arc<Outcome> {
    static IN_FOLDER: Table<(Subject, Request), Outcome> =
        Table::new(|project, (subject, request)| {
            run(project, &subject.inventory(project), request)
        });
    static IN_ANY_FOLDER: Table<(Subject, Request, AnyFolder), Arc<Outcome>> =
        Table::new(|project, (subject, request, AnyFolder(build))| {
            let request = Request { build: build.clone(), ..request.clone() };
            IN_FOLDER.get(project, &(subject.clone(), request))
        });
    let (subject, mut request) = (subject.clone(), request.clone());
    let folder = AnyFolder(request.build.take());
    let key = (subject, request, folder);
    let first = IN_ANY_FOLDER.get(project, &key);
    if !first.has_read_build_folder {
        return Arc::clone(&first);
    }
    let (subject, request, AnyFolder(build)) = key;
    IN_FOLDER.get(project, &(subject, Request { build, ..request }))
}

fn run(project: &Project, inventory: &Inventory, request: &Request) -> Outcome {
    // Skipped code may use an input, which only a whole run can rule out.
    let is_declared = |entry: &usize| {
        let Entry { name, value, .. } = &request.cache[*entry];
        text::is_true(value) && inventory.declarations.contains_key(name.as_str())
    };
    let sliced = slice_for(project, inventory, request)
        .map(|slice| run_with(project, inventory, request, Some(&slice)));
    match sliced {
        Some((outcome, true))
            if outcome.overrides.is_empty() && !outcome.unread.iter().any(is_declared) =>
        {
            outcome
        }
        _ => run_with(project, inventory, request, None).0,
    }
}

/// By the undeclared inputs that it must keep.
static SLICES: Table<(Subject, Vec<Vertex>), Option<Arc<Slice>>> =
    Table::new(|project, (subject, inputs)| {
        let inventory = subject.inventory(project);
        let reported = inventory.declarations.keys().map(|name| &**name).chain(ALWAYS_REPORTED);
        Some(
            inventory
                .graph
                .as_ref()?
                .slice(reported.map(vertex).chain(inputs.iter().copied()))
                .into(),
        )
    });

fn vertex(name: &str) -> Vertex {
    Vertex::variable(&Name::new(name))
}

fn slice_for(project: &Project, inventory: &Inventory, request: &Request) -> Option<Arc<Slice>> {
    let compared = inventory.uses.get("CMAKE_BUILD_TYPE").map_or(&[][..], |it| &it.compared_with);
    // Whether it is missed shows only where the comparison runs.
    let may_be_missed = |entry: &Entry| {
        entry.name == "CMAKE_BUILD_TYPE"
            && !compared.contains(&entry.value)
            && compared.iter().any(|it| it.eq_ignore_ascii_case(&entry.value))
    };
    let graph = inventory.graph.as_ref().filter(|_| !request.cache.iter().any(may_be_missed))?;

    let names = request.cache.iter().map(|entry| entry.name.as_str());
    let undeclared = names.filter(|name| !inventory.declarations.contains_key(*name));
    let mut inputs: Vec<_> = undeclared.map(vertex).filter(|it| graph.is_written(*it)).collect();
    inputs.sort_unstable();
    Option::clone(&SLICES.get(project, &(inventory.subject.clone(), inputs)))
}

/// Also tells whether the slice held all that the run has read.
fn run_with(
    project: &Project,
    inventory: &Inventory,
    request: &Request,
    slice: Option<&Slice>,
) -> (Outcome, bool) {
    let top = path::join(&request.source, "CMakeLists.txt");
    let Some((_, start)) = Code::load(project, &top) else {
        return (Outcome { may_make_more: true, ..Outcome::default() }, true);
    };
    let memos = Memos::of(project);
    let configure = |recalls: bool| {
        let mut machine = Machine::new(project, request, None, start);
        machine.slicing.slice = slice;
        machine.slicing.inventory = Some(inventory);
        machine.slicing.summaries = inventory.summaries.as_deref();
        if inventory.graph.is_none() {
            machine.expect_vast_project();
        } else if recalls {
            machine.recall = Recall::new(&memos, &inventory.subject, slice);
        }
        (machine.include_file(&top, false), machine)
    };
    let (mut flow, mut machine) = configure(true);
    // Where a run meets its limit must not depend on the runs before it.
    if machine.recall.has_replayed && machine.budget.is_half_spent() {
        (flow, machine) = configure(false);
    }
    let has_ended = flow == Flow::Next && machine.budget.exhausted.is_none();
    let is_open = !machine.world.openings.is_empty() || !has_ended;
    let asked = || (0..request.cache.len()).filter(|entry| request.cache[*entry].is_asked);
    let unread =
        asked().filter(|entry| !machine.inputs.given[*entry].is_touched && !is_open).collect();
    let exhausted = machine.budget.exhausted;
    let values = values(&mut machine);
    let overrides = asked().filter_map(|entry| find_override(&mut machine, entry));
    // A run that stops early might have put a value back later, but not a dependent option's.
    let is_final = |found: &Override| {
        has_ended || found.kind == OverrideKind::Dependent && exhausted.is_none()
    };
    let overrides = overrides.filter(is_final).collect();
    let build_type = machine.inputs.position(&Name::new("CMAKE_BUILD_TYPE"));
    let missed_build_type = build_type.and_then(|it| machine.inputs.given[it].case_miss.take());
    let guards = machine.take_guards();
    let build = machine.build;
    let tests = build.added_tests.zip(build.enabled_testing);
    let is_surveyed = has_ended && inventory.graph.is_some() && !machine.slicing.has_left_survey;
    let flag_uses = build.flag_statements.iter().flat_map(|(span, is_asked)| {
        inventory.flag_uses.get(span).into_iter().flatten().map(|it| (it.clone(), *is_asked))
    });
    let outcome = Outcome {
        flag_uses: is_surveyed.then(|| flag_uses.collect()),
        has_read_build_folder: machine.store.has_read_build_folder.get(),
        values,
        guards,
        overrides,
        unread,
        missed_build_type,
        idle_settings: build.idle_settings,
        selects_runtime: build.selects_runtime,
        targets: build.targets.into_values().collect(),
        sub_builds: build.sub_builds,
        may_make_more: build.may_make_more || !has_ended,
        tests: tests.map(|(added, enabled)| if added == enabled { added } else { Presence::Maybe }),
        languages: build.languages,
        required_packages: build.required_packages,
        has_ended,
        has_left_survey: machine.slicing.has_left_survey,
        openings: machine.world.openings,
        lost_includes: machine.world.lost_includes,
        exhausted: exhausted.or(machine.budget.met_limit),
    };
    (outcome, !machine.slicing.has_read_stale)
}

fn values(machine: &mut Machine) -> FxHashMap<Arc<str>, Value> {
    let given = machine.inputs.given.iter().map(|input| &input.name);
    let names: Vec<Name> = given
        .chain(machine.inputs.declared.keys())
        .cloned()
        .chain(ALWAYS_REPORTED.map(Name::new))
        .collect();
    names.into_iter().map(|name| (name.text(), value(machine, &name))).collect()
}

fn value(machine: &mut Machine, name: &Name) -> Value {
    machine.depend_on(name);
    let inner = machine.inputs.declared.get(name).cloned().flatten();
    let inner =
        inner.filter(|inner| matches!(inner.source, Source::Line(OverrideKind::Dependent, _)));
    let binding = inner.unwrap_or_else(|| machine.resolve(name));
    match binding.text {
        _ if machine.budget.exhausted.is_some() => Value::Unknown,
        None => Value::Unset,
        Some(text) if binding.may_be_unset || has_unknown(&text) => Value::Unknown,
        Some(text) => Value::Text(text.to_string()),
    }
}

fn find_override(machine: &mut Machine, entry: usize) -> Option<Override> {
    let input = &machine.inputs.given[entry];
    let (name, given) = (input.name.clone(), text::known(&machine.request.cache[entry].value)?);
    let declared = machine.inputs.declared.get(&name);
    let is_own = declared.is_some() && !name.starts_with("CMAKE_");
    if input.is_used || input.is_exposed && !is_own || given.is_empty() {
        return None;
    }
    // A variable of an inner scope counts if it is all that the code has ever read.
    let stand_in = match &input.stand_ins[..] {
        [only] if is_own && !input.is_exposed => Some(only.clone()),
        _ => None,
    };
    let inner = declared.cloned().flatten().or(stand_in);
    let binding: Binding = inner.unwrap_or_else(|| machine.resolve(&name));
    let (Source::Line(kind, span), causes) = (binding.source, binding.causes) else { return None };
    let value = binding.into_text();
    if has_unknown(&value) || keeps_meaning(given, &value) {
        return None;
    }
    let mut because = machine.list_causes(causes, &[]);
    because.retain(|cause| *cause.name != *name);
    Some(Override { entry, kind, value: value.to_string(), span, because })
}

fn keeps_meaning(given: &str, value: &str) -> bool {
    if text::is_true(value) || text::is_false(value) {
        return text::is_false(given) == text::is_false(value);
    }
    value.eq_ignore_ascii_case(given) || value.split([';', ' ']).any(|part| part == given)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;
    use crate::source::{MemoryFiles, Sources};

    #[test]
    fn build_folders_share_an_evaluation_unless_it_reads_them() {
        let is_shared = |code: &str| {
            let files = MemoryFiles::new([
                ("CMakeLists.txt", "project(p)\nadd_subdirectory(a)"),
                ("a/CMakeLists.txt", code),
            ]);
            let project = Project::new(
                Sources::new(Arc::new(files)),
                Config::default(),
                &crate::tools::SPECS,
            )
            .unwrap();
            let [one, other] = ["/one", "/other"].map(|build| {
                let request = Request { build: AbsolutePath::new(build), ..Request::default() };
                evaluate(&project, &Subject::project(""), &request)
            });
            Arc::ptr_eq(&one, &other)
        };
        assert!(is_shared("option(GPU \"\" OFF)"));
        for folder in ["${CMAKE_BINARY_DIR}", "${CMAKE_CURRENT_BINARY_DIR}", "$CACHE{p_BINARY_DIR}"]
        {
            assert!(!is_shared(&format!("set(OUT {folder} CACHE PATH \"\")")), "{folder}");
        }
    }
}
