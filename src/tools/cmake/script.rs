//! The modes that involve no project: `-P` runs a script, and `-E` a small utility.

use std::borrow::Cow;
use std::sync::Arc;

use super::command_line::{self, Definition, Item, arguments};
use super::configure::{Cache, checks};
use super::files::{self, Lookup};
use super::{Command, artifacts};
use crate::languages::cmake::{self, GuardKind, Request, Subject};
use crate::model::{
    Fact, Fault, Invocation, Layer, Limit, Pin, Placement, Resolution, Severity, UnknownName, Word,
    nearest,
};
use crate::schema::cmake::{COMMANDS, Mode};
use crate::source::{AbsolutePath, Flag, MAX_NESTING, Stance};
use crate::tools::SPECS;
use crate::tools::cmake::{CMAKE, CTEST};

/// `-PREFIX=/usr` is a definition that lost its `D`, not a script.
pub fn is_selector(word: &str) -> bool {
    word.starts_with("-P") && (word.starts_with("-P=") || !word.contains('='))
}

pub fn resolve(command: Command) -> Resolution {
    let Command { project, invocation, .. } = command;
    let context = &invocation.context;
    let end = invocation.words.iter().position(|word| word.as_str() == "--");
    let items = command_line::parse(
        Mode::Configure,
        &invocation.words[..end.unwrap_or(invocation.words.len())],
    );
    let is_script = |item: &Item| matches!(item, Item::Flag(argument) if argument.name == "-P");
    let (before, after) = items.split_at(items.iter().rposition(is_script).map_or(0, |at| at + 1));
    let mut facts = command_line::check_flags(Mode::Configure, before, context);
    for item in before {
        if let Item::Unrecognised(word) = item {
            let fault = command_line::misspelt_definition(word, Severity::Warning);
            facts.extend(fault.map(Fact::from));
        }
    }
    let mut resolution =
        Resolution { facts, outputs: vec![artifacts::of_script()], ..Resolution::default() };
    let mut cache = Cache::default();
    for argument in arguments(before).filter(|argument| argument.name == "-D") {
        cache.define(argument, &mut resolution.facts);
    }

    let mut inventory = None;
    if let Some(selector) = command_line::last(before, "-P")
        && let Some(name) = selector.value()
    {
        let found = context.directories.iter().map(|directory| {
            (directory, files::look_up(project, &context.in_directory(directory), name.as_str()))
        });
        match found.min_by_key(|(_, lookup)| !matches!(lookup, Lookup::Found(_))) {
            Some((directory, Lookup::Found(script))) => {
                inventory = Some(
                    Subject::script(&script, &context.canonical(directory)).inventory(project),
                );
                resolution.facts.extend(refusal(command, &script, directory, &cache, before));
                resolution.project = Some(script.to_string());
            }
            Some((_, Lookup::Absent(script))) if !script.ends_with("install.cmake") => {
                resolution.facts.extend(files::missing(
                    command,
                    &selector.flag(),
                    "script",
                    &script,
                ));
            }
            _ => {}
        }
    }
    match &inventory {
        Some(inventory) => checks::script_names(&cache, inventory, &mut resolution),
        None => resolution.limits.push(Limit::Absent("its script".into())),
    }
    let reads_arguments =
        inventory.is_some_and(|script| script.knows("CMAKE_ARGC") || script.knows("CMAKE_ARGV3"));
    if !reads_arguments {
        resolution.facts.extend(arguments(after).filter_map(too_late));
    }
    cache.record(None, &mut resolution);
    resolution
}

/// The error at which the script stops for the sake of a definition.
fn refusal(
    command: Command,
    script: &str,
    directory: &AbsolutePath,
    cache: &Cache,
    items: &[Item],
) -> Option<Fact> {
    let context = &command.invocation.context;
    let request = Request {
        source: context.canonical(directory).in_tree()?,
        os: context.os,
        cache: cache.in_force().map(Definition::entry).collect(),
        cache_is_partial: cache.is_partial
            || command_line::hides_flags(items)
            || command_line::last(items, "-C").is_some(),
        ..Request::default()
    };
    let outcome = cmake::run_script(command.project, script, &request);
    let guard = outcome
        .guards
        .iter()
        .find(|guard| guard.kind == GuardKind::Fatal && !guard.causes.is_empty())?;
    // A definition after `-P` is reported as misplaced.
    let is_last = command
        .invocation
        .words
        .iter()
        .rev()
        .take_while(|word| !is_selector(word))
        .all(|word| !word.starts_with("-D"));
    is_last.then(|| Fact::Refusal(checks::blamed(cache, guard)))
}

fn too_late(argument: &command_line::Argument) -> Option<Fact> {
    let definition = Definition::parse(argument, Layer::command_line());
    let flag = definition.filter(|_| argument.name == "-D")?.flag;
    let fault = Fault::in_flag(Placement::Before("`-P`".to_owned()), &flag).tolerated();
    Some(fault.because("the script does not see it").into())
}

pub fn resolve_utility(words: &[Word], pin: Option<&Pin>) -> Resolution {
    let names = || COMMANDS.tools.iter().map(String::as_str);
    // CMake has undocumented utilities too, so only a near miss is certain to be wrong.
    let misspelt =
        words.first().filter(|word| names().all(|name| name != word.as_str())).and_then(|word| {
            Some(Fact::UnknownName(UnknownName {
                suggestion: Some(nearest(word.known()?, names())?.to_owned()),
                flag: Flag::given(word.as_str(), Stance::On, word.origin()),
                name: word.clone(),
                owner: "`cmake -E`".to_owned(),
                declared: None,
                help: None,
                severity: COMMANDS.severity_of_unlisted(pin),
            }))
        });
    Resolution { facts: misspelt.into_iter().collect(), ..Resolution::default() }
}

/// The cmake or ctest command that `-E env`, `-E chdir` and `-E time` run, or else this one.
pub fn innermost(invocation: &Invocation) -> Cow<'_, Invocation> {
    let mut current = Cow::Borrowed(invocation);
    for _ in 0..MAX_NESTING {
        let Some(inner) = nested(&current) else { break };
        current = Cow::Owned(inner);
    }
    current
}

fn nested(invocation: &Invocation) -> Option<Invocation> {
    let [selector, utility, rest @ ..] = invocation.words.as_slice() else { return None };
    if invocation.tool != CMAKE || selector.as_str() != "-E" {
        return None;
    }
    let mut context = invocation.context.clone();
    let own_words = match utility.as_str() {
        "time" => 0,
        "chdir" => {
            let folder = rest.first()?;
            let moved = |directory| invocation.context.in_directory(directory).absolute(folder);
            context.directories = invocation.context.directories.iter().filter_map(moved).collect();
            1
        }
        "env" => {
            let settings =
                rest.iter().take_while(|word| word.starts_with("--") || word.contains('='));
            for (word, (name, value)) in
                settings.clone().filter_map(|word| Some((word, word.split_once('=')?)))
            {
                Arc::make_mut(&mut context.environment).insert(name.to_owned(), word.part(value));
            }
            settings.count()
        }
        _ => return None,
    };
    let (program, words) = rest.get(own_words..)?.split_first()?;
    let tool = SPECS.of_program(program).filter(|tool| [CMAKE, CTEST].contains(tool))?;
    Some(Invocation::new(tool, program.clone(), words.to_vec(), invocation.span, context))
}
