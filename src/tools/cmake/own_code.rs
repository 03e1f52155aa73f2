//! A project's code as jobs, with no caller: its sub-builds, and its slips with options.

use std::sync::Arc;

use indexmap::IndexSet;

use super::spelling::is_mistyped;
use super::sub_builds;
use crate::languages::cmake::{Declaration, Inventory, Subject, is_false, is_true};
use crate::model::{Context, Fault, Flaw, Job, Medium, Opener, Reference, Related, Slip, Step};
use crate::project::Project;
use crate::source::{path, pattern};
use crate::syntax::cmake::is_top_list;

pub fn jobs(project: &Project, file: &str) -> Option<Vec<Job>> {
    let folder = path::parent(file);
    let is_project = |above: &str| project.sources.is_file(&path::join(above, "CMakeLists.txt"));
    if path::file_name(file) != "CMakeLists.txt"
        || path::upwards(folder).skip(1).any(is_project)
        || !is_top_list(&project.sources.load(file).ok()?.text)
    {
        return None;
    }
    let inventory = Subject::project(folder).inventory(project);
    let context = Context::at_root(Medium::Stored);
    let configures = inventory.sub_builds.iter();
    let configures = configures.map(|it| sub_builds::invocation(project, it, &[], &context));
    let spelt_out = configures.filter(|it| {
        it.words.iter().any(|word| word.origin().is_some_and(|origin| origin.is_users()))
    });
    let faults =
        slips(project, &inventory).into_iter().chain(misplaced_defaults(project, &inventory));
    let faults = faults.chain(arguments_of_fetches(project, &inventory));
    let steps: IndexSet<_> = (spelt_out.map(|it| Step::Run(Arc::new(it))))
        .chain(faults.map(|it| Step::Fault(Arc::new(it))))
        .collect();
    (!steps.is_empty()).then(|| steps.into_iter().map(|step| Job::new("", vec![step])).collect())
}

/// `option(NAME ON)`, whose second argument is the help text.
fn misplaced_defaults(project: &Project, inventory: &Inventory) -> Vec<Fault> {
    let fault = |(name, declared): (&Arc<str>, &Declaration)| {
        is_true(&declared.help).then_some(())?;
        let file = project.sources.get(declared.span.file);
        let (before, rest) = file.text.split_at_checked(declared.span.start as usize)?;
        let sets_it = |other: &String| {
            let text = project.sources.files.read(other).unwrap_or_default();
            let text = if *other == file.path { before } else { &text };
            inventory.files.iter().any(|it| project.sources.get(*it).path == *other)
                && text.contains(&format!("set({name} "))
        };
        let is_misplaced = pattern!(r"(?i-u)\boption\s*\(\s*$")
            .is_match(before.rsplit('\n').next()?)
            && pattern!(r#"(?-u)^\w+\s+[A-Za-z]+\s*[)"]"#).is_match(rest)
            && declared.default.as_deref().is_some_and(is_false)
            && !project.files_spelling(name).iter().any(sets_it);
        let reason =
            format!("`{}` stands where its help text belongs, so it is off", declared.help);
        let fault = Fault::new(Slip::Misread, declared.span, name).named(name).because(reason);
        let remedy = "put a help text before the default, if it should be on";
        is_misplaced.then(|| fault.tolerated().remedy(remedy))
    };
    inventory.declarations.iter().filter_map(fault).collect()
}

/// `FetchContent_Declare` takes the keywords of `ExternalProject_Add`, and configures nothing.
fn arguments_of_fetches(project: &Project, inventory: &Inventory) -> Vec<Fault> {
    let call = pattern!(
        r#"(?m)^[ \t]*(?i-u:FetchContent_Declare)[ \t]*\((?:[^()#]|#[^\n]*\n)*?\sCMAKE_(?:CACHE_)?ARGS\s+"?(-D ?[[:word:]]+)"#
    );
    let files =
        inventory.openings.iter().filter(|it| it.kind == Opener::Fetch).map(|it| it.span.file);
    let mut faults = Vec::new();
    for file in files.collect::<IndexSet<_>>().into_iter().map(|it| project.sources.get(it)) {
        for flag in call.captures_iter(&file.text).filter_map(|parts| parts.get(1)) {
            let fault = Fault::new(Flaw::Ineffective, file.span(flag.range()), flag.as_str());
            let fault = fault.named(flag.as_str()).tolerated();
            let fault = fault.because("FetchContent runs no configure to give it to");
            let remedy = "remove it, or set the variable before the dependency is added";
            faults.push(fault.remedy(remedy));
        }
    }
    faults
}

/// The tests of a name that nothing sets, and that is one keystroke from an option.
fn slips(project: &Project, inventory: &Inventory) -> Vec<Fault> {
    let switches = || inventory.declarations.iter().filter(|(_, it)| it.cache_type == "BOOL");
    let tested = inventory.uses.iter().filter(|(name, uses)| {
        uses.as_switch && !inventory.declarations.contains_key(*name) && !inventory.may_set(name)
    });
    let mut faults = Vec::new();
    for (name, _) in tested {
        let Some((meant, declared)) = switches().find(|(known, _)| is_mistyped(name, known)) else {
            continue;
        };
        let readers: Vec<_> = inventory.references.iter().filter(|it| it.name == *name).collect();
        // A name that a document or a script spells too is an input, if an undeclared one.
        let is_reader = |file: &String| {
            readers.iter().any(|it| project.sources.get(it.span.file).path == *file)
        };
        let found: Option<Vec<_>> = readers.iter().map(|it| slip(project, it, meant)).collect();
        let found = found
            .filter(|_| project.files_spelling(name).iter().all(is_reader))
            .unwrap_or_default();
        faults.extend(found.into_iter().map(|it| it.with(Related::Declaration, declared.span)));
    }
    faults.sort_by_key(|fault| fault.span.map(|span| span.start));
    faults
}

/// `None` unless the reader is a condition, and none that carries an old name over to the new.
fn slip(project: &Project, reader: &Reference, meant: &str) -> Option<Fault> {
    let (file, name) = (project.sources.get(reader.span.file), &*reader.name);
    let code = file.text.get(reader.span.range())?;
    let command = code.split('(').next()?.trim().to_ascii_lowercase();
    let mut body = file.text.get(reader.span.start as usize..)?.lines().take(4);
    let carries_over = |line: &str| line.contains(meant) && !line.trim_start().starts_with("end");
    if !["if", "elseif"].contains(&command.as_str()) || body.any(carries_over) {
        return None;
    }
    let start = reader.span.start as usize + code.find(name)?;
    let span = file.span(start..start + name.len());
    let flaw = Flaw::Unknown { role: "an option", owner: "this CMake project".to_owned() };
    let fault = Fault::new(flaw, span, name).named(name).tolerated();
    let fault = fault.because("nothing sets it");
    // No condition means a name that ends in a comma.
    Some(match meant.ends_with(|last: char| last.is_ascii_alphanumeric()) {
        true => fault.meant(Some(meant), Some(span)),
        false => fault.remedy(format!("correct the declaration, which names it `{meant}`")),
    })
}
