//! `--build`, `--install` and ctest: their words, and what they expect of an earlier configure.

mod configured;
mod targets;

use self::configured::Configured;
use super::command_line::{self, Item, arguments};
use super::configure::checks::BUILD_TYPES;
use super::configure::history;
use super::presets::{self, Kind};
use super::spelling::is_mistyped;
use super::{Command, artifacts, sub_builds};
use crate::model::{
    Artifact, Context, Fact, Fault, Flaw, Limit, Medium, Need, Related, Resolution, Severity, Slip,
    Word, WrongValue,
};
use crate::schema::cmake::Mode;
use crate::source::{AbsolutePath, Flag, Span, Text, UNKNOWN_WORDS, has_unknown, path, pattern};

/// What a step asks of a build folder, by its flags or its preset.
#[derive(Default)]
struct Wishes {
    /// In canonical form.
    folder: Option<AbsolutePath>,
    folder_span: Option<Span>,
    targets: Vec<Text>,
    configuration: Option<(Flag, Text)>,
    /// Something unseen may ask for more.
    is_partial: bool,
}

pub(super) fn resolve(command: Command, mode: Mode, words: &[Word]) -> Resolution {
    let context = &command.invocation.context;
    let items = command_line::parse(mode, words);
    let (folder, rest) = match items.split_first() {
        Some((Item::Positional(word) | Item::Unknown(word), rest)) if mode != Mode::Test => {
            (Some(*word), rest)
        }
        _ => (None, items.as_slice()),
    };
    let mut resolution = Resolution {
        facts: command_line::check_flags(mode, rest, context),
        ..Resolution::default()
    };
    resolution.facts.extend(check_words(mode, rest, context));
    resolution.facts.extend(clean_with_others(rest));
    resolution.facts.extend(jobs_without_dash(words).filter(|_| mode == Mode::Build));
    command_line::record_flags(mode, rest, &mut resolution);
    let has_preset = command_line::last(rest, "--preset").is_some();
    if mode != Mode::Test
        && folder.is_none()
        && !has_preset
        && resolution.facts.is_empty()
        && !command_line::hides_flags(rest)
    {
        resolution.facts.extend(lacks_folder(command, mode));
    }

    let wishes = wishes(command, mode, folder, rest, &mut resolution);
    let position =
        wishes.folder.as_ref().and_then(|folder| history::last_configure(command.earlier, folder));
    if let Some(position) = position {
        resolution.project.clone_from(&command.earlier[position].resolution.project);
    } else {
        resolution.facts.extend(wishes.configuration.as_ref().and_then(mistyped_configuration));
    }
    let drives_itself =
        ["--script", "--script-new-process", "--build-and-test", "--dashboard", "--test-action"];
    if drives_itself.iter().any(|name| command_line::last(rest, name).is_some()) {
        resolution.outputs.push(artifacts::of_script());
        let script =
            drives_itself[..3].iter().find_map(|name| command_line::last_value(rest, name));
        if let Some(script) = script {
            resolution.forwards =
                sub_builds::of_dashboard(command.project, command.invocation, script.as_str());
        }
        let script = script.filter(|_| resolution.forwards.is_empty());
        let handed = script.zip(words.iter().find(|word| word.starts_with("-D") && word.len() > 2));
        resolution.limits.extend(handed.map(|(script, word)| {
            Limit::HandedOn(command_line::name_of(word).to_owned(), script.as_str().to_owned())
        }));
    } else if context.medium != Medium::Docs {
        resolution.needs = needs(command, mode, &wishes, rest);
        if mode == Mode::Test && position.is_none() && !wishes.is_partial {
            resolution.facts.extend(in_source_folder(command, &wishes));
        }
        resolution.facts.extend(
            position
                .into_iter()
                .flat_map(|position| Configured { command, position }.check(mode, &wishes)),
        );
    }
    resolution
}

/// Plain words after a wrong one are passed over, since they may be its values.
fn check_words(mode: Mode, items: &[Item], context: &Context) -> Vec<Fact> {
    let mut facts = Vec::new();
    let mut is_in_doubt = false;
    for (position, item) in items.iter().enumerate() {
        let fact = match item {
            Item::Unrecognised(word) => {
                // A finding about `-D NAME=value` names the variable.
                let mut word = Word::clone(word);
                if let ("-D", Some(Item::Positional(definition))) =
                    (word.as_str(), items.get(position + 1))
                {
                    word.push(definition);
                }
                command_line::check_unrecognised(mode, &word, None, context)
            }
            Item::Positional(_) if is_in_doubt => None,
            Item::Positional(word) => command_line::stray_word(mode, word, None).or_else(|| {
                (mode != Mode::Test).then(|| command_line::extra_word(mode, word, None, context))?
            }),
            Item::Flag(_) | Item::Unknown(_) => None,
        };
        is_in_doubt = fact.is_some()
            || matches!(item, Item::Unknown(_))
            || is_in_doubt && matches!(item, Item::Positional(_));
        facts.extend(fact);
    }
    facts
}

/// `-- j2`
fn jobs_without_dash(words: &[Word]) -> Option<Fact> {
    let word = words.iter().skip_while(|word| word.as_str() != "--").nth(1)?;
    pattern!("^j[0-9]+$").is_match(word).then(|| {
        let fault = Fault::in_text(Slip::NoFlag, word).named(word.as_str());
        let fault = fault.because("the build tool takes it for a target");
        fault.meant(Some(format!("-{}", word.as_str())), word.exact_span()).into()
    })
}

fn lacks_folder(command: Command, mode: Mode) -> Option<Fact> {
    let span = command.invocation.words.first()?.span()?;
    let flaw = Flaw::Lacks { role: Some("a build folder"), names: Vec::new() };
    let fault = Fault::new(flaw, span, mode.command());
    let is_bare =
        |word: &Word| word.starts_with(UNKNOWN_WORDS) || pattern!("^--[a-z-]+$").is_match(word);
    let is_usage = command.invocation.words.iter().all(is_bare)
        && command.invocation.context.medium != Medium::Script;
    (!is_usage).then(|| fault.remedy("put the folder straight after the mode").into())
}

/// ctest in the source folder of a build that lies elsewhere finds no tests, and succeeds.
fn in_source_folder(command: Command, wishes: &Wishes) -> Option<Fact> {
    let context = &command.invocation.context;
    let source = wishes.folder.as_ref()?.in_tree()?;
    let mut configures =
        command.earlier.iter().filter(|it| history::configured_folder(it).is_some());
    let configure =
        configures.clone().rfind(|it| it.resolution.project.as_deref() == Some(&*source))?;
    let is_certain = context.medium == Medium::Script
        && context.directories.len() == 1
        && !context.after_opaque_step
        && configure.invocation.context.directories == context.directories
        && configures.all(|it| history::configured_folder(it).flatten().is_some())
        && !command.project.sources.is_file(&source.join("CTestTestfile.cmake"));
    let build = history::configured_folder(configure)?.filter(|_| is_certain)?;
    let build = path::below(build, wishes.folder.as_ref()?)?;
    let span = wishes.folder_span.or(command.invocation.program.span())?;
    let fault = Fault::new(Flaw::Unmade(Artifact::Tests, Vec::new()), span, "ctest").tolerated();
    let fault =
        fault.because(format!("it runs in the source folder, and the build uses `{build}`"));
    let fault = fault.with(Related::Build, configure.invocation.program.span());
    Some(fault.remedy(format!("add `--test-dir {build}`")).into())
}

/// With no configure in sight, a configuration may be any but a slip for a usual one.
fn mistyped_configuration((flag, name): &(Flag, Text)) -> Option<Fact> {
    BUILD_TYPES.iter().find(|usual| is_mistyped(name, usual))?;
    let wrong = WrongValue::new(flag, name.clone(), "");
    Some(Fact::WrongValue(WrongValue {
        choices: BUILD_TYPES.map(str::to_owned).into(),
        severity: Severity::Warning,
        ..wrong
    }))
}

fn clean_with_others(items: &[Item]) -> Option<Fact> {
    let lists = arguments(items).filter(|argument| argument.option.name() == "--target");
    let targets: Vec<_> = lists
        .flat_map(|argument| argument.values.iter().map(move |value| (argument, *value)))
        .collect();
    let (argument, clean) = targets.iter().find(|(_, value)| value.as_str() == "clean")?;
    let other =
        targets.iter().find_map(|(_, value)| value.known().filter(|name| *name != "clean"))?;
    let flag = argument.flag_with(Some(*clean));
    let fault = Fault::in_setting(Flaw::Conflict(format!("{} {other}", flag.name)), &flag);
    Some(fault.remedy("use `--clean-first`").into())
}

fn wishes(
    command: Command,
    mode: Mode,
    folder: Option<&Word>,
    items: &[Item],
    resolution: &mut Resolution,
) -> Wishes {
    let Command { project, invocation, earlier } = command;
    let context = &invocation.context;
    let mut wishes = Wishes { is_partial: command_line::hides_flags(items), ..Wishes::default() };
    let kind = Kind::of(mode);
    let preset = presets::named(kind, items);
    if let Some((flag, name)) = &preset {
        let chosen = presets::working_folder(project, context).and_then(|(context, folder)| {
            let selection = presets::Selection { kind, flag, name, folder: &folder, items };
            let chosen = selection.choose(project, &context, &mut resolution.facts);
            resolution.project = Some(folder.to_string());
            chosen
        });
        wishes.is_partial |= chosen.is_none();
        if let Some(chosen) = chosen {
            (wishes.folder, wishes.folder_span) = (chosen.build, name.span());
            (wishes.targets, wishes.configuration) = (chosen.targets, chosen.configuration);
        }
    }
    let test_folder =
        ["--test-dir", "--build-dir"].iter().find_map(|name| command_line::last_value(items, name));
    let named = folder.cloned().or(test_folder.map(|value| value.text()));
    let is_here = mode == Mode::Test && preset.is_none() && !wishes.is_partial;
    if let Some(spelt) = named.as_deref().or(is_here.then_some(".")) {
        let mut candidates = context
            .directories
            .iter()
            .filter_map(|directory| context.in_directory(directory).canonical_of(spelt));
        wishes.folder = candidates
            .find(|folder| history::last_configure(earlier, folder).is_some())
            .or_else(|| context.canonical_of(spelt));
        wishes.folder_span = named.as_ref().and_then(Text::span);
    }
    let targets = arguments(items)
        .filter(|argument| argument.option.name() == "--target")
        .flat_map(|argument| &argument.values);
    let split = |value: &command_line::Operand| -> Vec<Text> {
        value.as_str().split(';').map(|name| value.word.part(name)).collect()
    };
    let typed: Vec<_> = targets.flat_map(split).collect();
    if !typed.is_empty() {
        wishes.targets = typed;
    }
    if let Some(argument) =
        command_line::last(items, "--config").or(command_line::last(items, "--build-config"))
    {
        wishes.configuration = argument.value().map(|value| (argument.flag(), value.text()));
    }
    wishes
}

fn needs(command: Command, mode: Mode, wishes: &Wishes, items: &[Item]) -> Vec<Need> {
    let program = command.invocation.program.span().unwrap_or(command.invocation.span);
    let verb = match mode {
        Mode::Test => "runs",
        Mode::Install => "installs",
        _ => "builds",
    };
    let need = |artifact, span: Option<Span>, severity| Need {
        artifact,
        folder: wishes.folder.clone(),
        span: span.unwrap_or(program),
        verb,
        severity,
    };
    let mut needs = Vec::new();
    if mode == Mode::Test {
        // ctest passes when it finds no tests, unless `--no-tests=error` makes that a failure.
        let when_empty = command_line::last_value(items, "--no-tests").map(|value| value.as_str());
        let severity =
            if when_empty == Some("error") { Severity::Error } else { Severity::Warning };
        if when_empty != Some("ignore") {
            needs.extend(
                [Artifact::BuildFolder, Artifact::Tests]
                    .map(|artifact| need(artifact, wishes.folder_span, severity)),
            );
        }
    } else {
        needs.push(need(Artifact::BuildFolder, wishes.folder_span, Severity::Error));
    }
    for target in wishes.targets.iter().filter(|target| !has_unknown(target)) {
        needs.push(match target.as_str() {
            "test" | "RUN_TESTS" => {
                Need { verb: "runs", ..need(Artifact::Tests, target.span(), Severity::Warning) }
            }
            name => need(Artifact::Target(name.to_owned()), target.span(), Severity::Error),
        });
    }
    if let Some((_, name)) = wishes.configuration.as_ref().filter(|(_, name)| !has_unknown(name)) {
        needs.push(need(Artifact::Configuration(name.to_string()), name.span(), Severity::Error));
    }
    needs
}
