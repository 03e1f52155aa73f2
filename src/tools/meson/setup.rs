//! `meson setup` and `meson configure`: their folders, and the layers that set their options.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::command_line::Line;
use super::declared::{Declared, OPTIONS_FILES};
use super::judge::Judge;
use super::options::{Assignment, builtin};
use super::release::InUse;
use super::{MESON, machine_files, values};
use crate::model::{
    Artifact, Detail, Fact, Fault, Flaw, Forced, Invocation, Layer, LayerKind, Limit, Medium,
    OptionState, Output, Place, Presence, Product, Related, Resolution, Resolved, Slip, Value,
    nearest,
};
use crate::project::Project;
use crate::schema::meson::MESON_TABLE;
use crate::source::{AbsolutePath, Flag, Text, TreePath, has_unknown, path};
use crate::tools::ownership::{self, Affinity, Owner, project_file};

pub fn resolve(
    project: &Project,
    invocation: &Invocation,
    earlier: &[Resolved],
    mut line: Line,
    detail: Detail,
) -> Resolution {
    let build = build_folder(project, invocation, &line);
    let last = build.as_ref().and_then(|build| last_setup(invocation, earlier, build));
    let owner = match last.filter(|_| line.command == "configure") {
        Some(last) => last.resolution.project.as_ref().map(|folder| {
            let is_adopted = last.resolution.limits.contains(&Limit::GuessedProject);
            Owner { folder: TreePath::new(folder), is_adopted, is_certain: !is_adopted }
        }),
        None => owner(project, invocation, &line),
    };
    let declared = owner.as_ref().map(|owner| Declared::of(project, &owner.folder));
    let product = Product { artifact: Artifact::BuildFolder, presence: Presence::Made };
    let resolution = Resolution {
        project: owner.as_ref().map(|owner| owner.folder.to_string()),
        outputs: vec![Output { folder: build, products: [product].into() }],
        limits: Owner::limit(owner.as_ref()).into_iter().collect(),
        facts: std::mem::take(&mut line.facts),
        accounted: std::mem::take(&mut line.accounted),
        ..Resolution::default()
    };
    let mut judge =
        Judge { project, invocation, owner: owner.as_ref().zip(declared.clone()), resolution };
    judge
        .resolution
        .facts
        .extend(stray_word(invocation, &line).into_iter().chain(given_both_ways(&mut line)));
    if let Some(declared) = &declared {
        check_files(&mut judge, declared);
        advise_definitions(&mut judge.resolution, declared);
    }
    match (last, &declared) {
        (Some(last), _) => inherit(&mut judge.resolution, last),
        (None, Some(declared)) => judge.inherit(&declared.defaults),
        (None, None) => {}
    }
    let is_plain = line.command == "setup" && !line.has("--reconfigure") && !line.has("--wipe");
    // A configured folder ignores new machine files, and in older releases new values too.
    let ignoring = last.filter(|_| is_plain && !line.is_open);
    match ignoring {
        Some(last) => ignore_machine_files(&mut judge, &line, last),
        None => apply_machine_files(&mut judge, &line),
    }
    let release = InUse::of(&invocation.context);
    match ignoring.zip(release.before(MESON_TABLE.first_that.updates_configured_folders)) {
        Some((last, pin)) => {
            ignore_options(&mut judge, &line, last, &format!("Meson {}", pin.version))
        }
        None => judge.apply(&line.assignments),
    }
    let mut resolution = judge.resolution;
    let is_fresh = last.is_some() || is_plain;
    for option in
        declared.iter().flat_map(|it| it.options.values()).filter(|_| detail.lists_all_options())
    {
        let value = if is_fresh { option.spec.default.clone() } else { Value::Unknown };
        let state = || OptionState { spec: option.spec.clone(), value, settings: Vec::new() };
        resolution.options.entry(option.spec.name.clone()).or_insert_with(state);
    }
    forget_what_the_build_type_sets(&mut resolution);
    resolution
}

/// The folders that the command names, where the working directory fills in for one left out.
fn folders(line: &Line) -> [&str; 2] {
    match &line.operands[..] {
        [] if line.command == "setup" && !line.is_open => [".", ".."],
        [] => [".", "."],
        [only] => [only, "."],
        [first, second, ..] => [first, second],
    }
}

fn build_folder(project: &Project, invocation: &Invocation, line: &Line) -> Option<AbsolutePath> {
    let context = &invocation.context;
    let is_source = |folder: &str| {
        let mut places = context.candidates(folder);
        places.any(
            |(_, it)| matches!(it, Place::Tree(it) if project_file(project, MESON, &it).is_some()),
        )
    };
    let [first, second] = folders(line);
    let folder = if line.command == "setup" && is_source(first) { second } else { first };
    let is_named = !line.is_open || !line.operands.is_empty() && !is_source(folder);
    context.canonical_of(folder).filter(|it| is_named && !it.contains('*'))
}

pub fn owner(project: &Project, invocation: &Invocation, line: &Line) -> Option<Owner> {
    let context = &invocation.context;
    let places = |folder| context.candidates(folder).map(|(_, place)| place).collect::<Vec<_>>();
    let is_project = |it: &str| project_file(project, MESON, it).is_some();
    let places = if line.command == "configure" {
        // Its build folder was set up out of sight, most likely within the source.
        let folder = folders(line)[0];
        let around = |place| match place {
            Place::Tree(it) if context.medium == Medium::Docs || path::parent(&it).is_empty() => {
                path::upwards(&it)
                    .find(|it| is_project(it))
                    .map_or(Place::Unknown, |it| Place::Tree(TreePath::new(it)))
            }
            Place::Tree(_) => Place::Unknown,
            other => other,
        };
        places(folder).into_iter().map(around).collect()
    } else {
        let [first, second] = folders(line).map(|folder| match has_unknown(folder) {
            true => vec![Place::Unknown],
            false => places(folder),
        });
        [first, second].concat()
    };
    let is_telling = |it: &&Assignment| !it.name.contains(':') && builtin(&it.name).is_none();
    let affinity = |folder: &str| {
        let declared = Declared::of(project, folder);
        let all = line.assignments.iter().filter(is_telling);
        let all = all.map(|it| (it, declared.options.get(it.name.as_str())));
        let misfits =
            all.clone().filter(|(it, own)| own.is_some_and(|own| !values::fits(own, &it.value)));
        Affinity { misfits: misfits.count(), ..Affinity::of(all.map(|(_, own)| own.is_some())) }
    };
    let owner = ownership::owner(project, invocation, &places, affinity)?;
    // A word that is not known may be the source folder, where fewer than two are named.
    let may_be_elsewhere = line.command == "configure" || line.is_open && line.operands.len() < 2;
    let Affinity { own, strangers, .. } = affinity(&owner.folder);
    let is_certain = owner.is_certain && (!may_be_elsewhere || own > strangers);
    (!may_be_elsewhere || strangers <= own + 1).then_some(Owner { is_certain, ..owner })
}

/// The last command of the job that left this build folder configured.
fn last_setup<'a>(
    now: &Invocation,
    earlier: &'a [Resolved],
    build: &AbsolutePath,
) -> Option<&'a Resolved> {
    let configures = |it: &&Resolved| {
        it.invocation.tool == MESON
            && it.resolution.outputs.iter().any(|it| it.folder.as_ref() == Some(build))
    };
    let last = earlier.iter().rfind(configures).filter(|_| now.context.medium != Medium::Docs)?;
    let (then, state) = (&last.invocation.context, build.join("meson-private/coredata.dat"));
    let mut removed = now.context.removed.iter().skip(then.removed.len());
    (!then.expected_to_fail && !removed.any(|it| now.context.may_delete(it, &state)))
        .then_some(last)
}

fn inherit(resolution: &mut Resolution, last: &Resolved) {
    resolution.limits.extend((!last.is_whole()).then_some(Limit::UnseenSettings));
    for state in last.resolution.options.values() {
        let Some(mut setting) = state.settings.last().cloned() else { continue };
        if setting.layer.kind == LayerKind::CommandLine {
            setting.layer.name = Arc::from("an earlier command");
        }
        setting.layer = Layer::new(LayerKind::Inherited, setting.layer.name);
        resolution.set(&state.spec, setting).value = state.value.clone();
    }
}

fn check_files(judge: &mut Judge, declared: &Declared) {
    judge.resolution.limits.extend(declared.errors.iter().map(|(at, _)| Limit::SyntaxError(*at)));
    judge.resolution.limits.extend(declared.gap.clone());
    judge.resolution.limits.dedup();
    let invocation = judge.invocation;
    if declared.needs_new_name {
        let since = MESON_TABLE.first_that.reads_new_options_file;
        let fault = |it| Fault::new(it, invocation.program.span(), OPTIONS_FILES[0]);
        let fault = InUse::of(&invocation.context)
            .lacks(since, fault)
            .filter(|_| judge.owner.as_ref().is_some_and(|it| it.0.is_certain));
        judge.resolution.facts.extend(fault.map(Fact::from));
    }
}

/// `--enable-docs` and `--docs=true` are habits from other tools.
fn advise_definitions(resolution: &mut Resolution, declared: &Declared) {
    for fact in &mut resolution.facts {
        let Fact::UnknownName(unknown) = fact else { continue };
        let name = unknown.name.trim_start_matches('-');
        let subject = ["enable-", "disable-", "with-", "without-"]
            .iter()
            .find_map(|it| name.strip_prefix(it));
        let (name, all) = (subject.unwrap_or(name), || declared.options.keys().map(String::as_str));
        if let Some(option) = all().find(|it| *it == name).or_else(|| nearest(name, all())) {
            unknown.suggestion = None;
            unknown.help = Some(format!("a project's option is given as `-D{option}=VALUE`"));
        }
    }
}

fn machine_files_of<'a>(
    line: &'a Line,
    name: &'a str,
) -> impl Iterator<Item = (&'a Flag, &'a Text)> {
    line.flags.iter().filter(move |it| it.0 == name).map(|(_, flag, file)| (flag, file))
}

fn apply_machine_files(judge: &mut Judge, line: &Line) {
    // In a cross build, the native files are about the machine that builds.
    let name = if line.has("--cross-file") { "--cross-file" } else { "--native-file" };
    for own in ["--native-file", "--cross-file"] {
        for file in machine_files_of(line, own) {
            let assignments = machine_files::read(
                judge.project,
                &judge.invocation.context,
                file,
                &mut judge.resolution,
            );
            judge.apply(if own == name { &assignments } else { &[] });
        }
    }
}

fn ignore_machine_files(judge: &mut Judge, line: &Line, last: &Resolved) {
    let files =
        machine_files_of(line, "--native-file").chain(machine_files_of(line, "--cross-file"));
    let is_new = |file: &str| {
        last.is_whole() && !last.invocation.words.iter().any(|word| word.ends_with(file))
    };
    for (flag, _) in files.filter(|(_, file)| file.known().is_some_and(is_new)) {
        ignore(judge, flag, "Meson", "use another build folder", last);
    }
}

fn ignore_options(judge: &mut Judge, line: &Line, last: &Resolved, release: &str) {
    for Assignment { flag, name, value, .. } in &line.assignments {
        let declaration = judge.declaration(name);
        let set = judge.resolution.options.get(name.as_str()).map(|state| &state.value);
        let (before, wanted) =
            (set.unwrap_or(&declaration.spec.default), values::meaning(&declaration, value));
        if last.is_whole() && before.is_known() && wanted.is_known() && *before != wanted {
            ignore(judge, flag, release, "add `--reconfigure`", last);
        }
    }
}

fn ignore(judge: &mut Judge, flag: &Flag, release: &str, remedy: &'static str, last: &Resolved) {
    let span = last.invocation.span;
    let file = judge.project.sources.get(span.file);
    // After `||`, a second setup runs only where the first one failed.
    if !file
        .text
        .get(span.end as usize..)
        .is_some_and(|rest| rest.trim_start_matches([' ', '\\', '\r', '\n']).starts_with("||"))
    {
        judge.resolution.facts.push(Fact::Forced(Forced {
            flag: flag.clone(),
            reason: format!("{release} ignores it for a folder that is already configured"),
            remedy: Some(remedy),
            because: Vec::new(),
            span: Some(span),
        }));
    }
}

fn stray_word(invocation: &Invocation, line: &Line) -> Option<Fact> {
    let word = line.operands.get(if line.command == "setup" { 2 } else { 1 })?;
    let is_certain = !line.is_open
        && invocation.context.medium != Medium::Docs
        && line.operands.iter().all(|it| it.known().is_some());
    let before =
        invocation.words.array_windows().find(|[_, own]| own == word).map(|[it, _]| it.to_string());
    is_certain.then(|| Fault::in_text(Slip::Stray(before), word).named(word).into())
}

/// Takes out each long flag whose option is also defined, so that it is no repeat as well.
fn given_both_ways(line: &mut Line) -> Vec<Fact> {
    let definitions = line.assignments.iter().filter(|it| !it.is_long_flag());
    let definitions: FxHashMap<_, _> =
        definitions.map(|it| (it.name.as_str().to_owned(), it.flag.clone())).collect();
    let clashes =
        |it: &mut Assignment| it.is_long_flag() && definitions.contains_key(it.name.as_str());
    let fact = |long: Assignment| {
        let other = &definitions[long.name.as_str()];
        let fault = Fault::in_flag(Flaw::Conflict(other.name.clone()), &long.flag);
        let fault = fault.because("Meson takes an option in only one of the two forms");
        Fact::from(if other.is_users() {
            fault.with(Related::OtherFlag, other.span()).remedy("drop one of the two")
        } else {
            fault.remedy(format!(
                "the backend gives the other: write `{}={}`",
                other.name, long.value
            ))
        })
    };
    line.assignments.extract_if(.., clashes).map(fact).collect()
}

/// The build type sets `debug` and `optimization`, and they it, by rules that differ between releases.
fn forget_what_the_build_type_sets(resolution: &mut Resolution) {
    let is_typed = |name: &str| {
        let last = resolution.options.get(name).and_then(|state| state.settings.last());
        last.is_some_and(|it| it.layer.kind == LayerKind::CommandLine)
    };
    let stale: &[&str] = match is_typed("buildtype") {
        true => &["debug", "optimization"],
        false if is_typed("debug") || is_typed("optimization") => &["buildtype"],
        false => &[],
    };
    for name in stale.iter().filter(|it| !is_typed(it)).collect::<Vec<_>>() {
        resolution.options.entry((*name).to_owned()).and_modify(|it| it.value = Value::Unknown);
    }
}
