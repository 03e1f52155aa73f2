//! Checks the words that a Python script itself spells out, on all its paths at once.

use std::sync::Arc;

use super::forward::{any_words, context_of, rc_words, settle};
use super::launch::{self, Script};
use crate::languages::python::{Command, Event, Goal, Source, Str};
use crate::model::{Context, Invocation, Job, Medium, Names, Step, Tool};
use crate::project::Project;
use crate::source::{
    AbsolutePath, Author, Origin, Span, Text, UNKNOWN, UNKNOWN_WORDS, has_unknown, path,
};
use crate::tools::bazel::BAZEL;
use crate::tools::cmake::CMAKE;

pub fn jobs(project: &Project, tree_path: &str) -> Option<Vec<Job>> {
    let is_setup = path::file_name(tree_path) == "setup.py";
    if path::extension(tree_path) != "py" {
        return None;
    }
    let is_driver = is_setup || project.config.is_driver(tree_path);
    // Tests run builds that are meant to fail, on projects that they write themselves.
    if !is_driver && tree_path.contains("test") {
        return None;
    }
    let text = &project.sources.files.read(tree_path).ok()?;
    if !is_driver && !text.contains("subprocess") && !text.contains("os.system") {
        return None;
    }
    let uses_bazel = is_driver && text.contains("bazel") && text.contains("--")
        || text.contains("\"bazel")
        || text.contains("'bazel");
    if !(uses_bazel || text.contains("cmake") && text.contains("-D")) {
        return None;
    }
    // Bazel runs anywhere in its workspace, but a relative path for CMake needs the real folder.
    let folder = path::parent(tree_path);
    let directory =
        if is_setup { Some(folder) } else { (uses_bazel || folder.is_empty()).then_some("") };
    let context = Context {
        directories: directory.map(AbsolutePath::of_tree).into_iter().collect(),
        ..Context::at_root(Medium::Stored)
    };
    let script = Script::alone(tree_path, context);
    let mut invocations: Vec<Invocation> = Vec::new();
    for words in launches(project, tree_path, text.contains("add_subparsers")) {
        let outcome = script.run_for(project, words, Goal::Run);
        let direct = outcome.commands().map(|(tool, command, _)| (tool, command.clone()));
        let wrapped = outcome.events.iter().filter_map(|(event, _)| unwrapped(project, event));
        for (tool, command) in direct.chain(wrapped) {
            for invocation in invocations_of(tool, &command, &script.context) {
                if !invocations.contains(&invocation) {
                    invocations.push(invocation);
                }
            }
        }
    }
    let job = |invocation| Job::new("", vec![Step::Run(Arc::new(invocation))]);
    Some(invocations.into_iter().map(job).collect())
}

/// The build among the words of another program, which may run it anywhere, and add flags.
fn unwrapped(project: &Project, event: &Event) -> Option<(Tool, Command)> {
    let Event::Handed(command) = event else { return None };
    let (start, tool) = command.words.windows(2).enumerate().find_map(|(start, pair)| {
        let tool = project.tools.of_program(&pair[0].0)?;
        tool.openings.has(&pair[1].0).then_some((start, tool))
    })?;
    let words = command.words[start + 1..].iter().cloned().chain([(any_words(), false)]).collect();
    Some((tool, Command { words, directory: Str::unknown(), ..Command::clone(command) }))
}

/// Unknown words, after each subcommand if there are any.
fn launches(project: &Project, tree_path: &str, has_subcommands: bool) -> Vec<Vec<String>> {
    let grammar = has_subcommands.then(|| launch::grammar(project, tree_path, None)).flatten();
    let names = grammar
        .iter()
        .flat_map(|grammar| &grammar.commands)
        .filter_map(|command| command.names.first());
    let launches: Vec<_> =
        names.map(|name| vec![name.clone(), UNKNOWN_WORDS.to_string()]).collect();
    if launches.is_empty() { vec![vec![UNKNOWN_WORDS.to_string()]] } else { launches }
}

fn invocations_of(tool: Tool, command: &Command, context: &Context) -> Vec<Invocation> {
    let invocation = |words: Vec<Str>| {
        let program = Text::new(tool.name, Origin::user(command.span));
        let words = words.iter().map(|word| as_written(word, command.span)).collect();
        // What the script did before the call is not known in full.
        let context = Context { after_opaque_step: true, ..context_of(command, context) };
        Invocation::new(tool, program, words, command.span, context)
    };
    match tool {
        _ if tool == CMAKE && command.words.iter().any(|(word, _)| word.starts_with("-D")) => {
            vec![invocation(configure_words(command))]
        }
        _ if tool == BAZEL => bazel_commands(command).into_iter().map(invocation).collect(),
        _ => Vec::new(),
    }
}

/// A definition or generator with an unknown value may be absent, so it never meets its like.
fn configure_words(command: &Command) -> Vec<Str> {
    let words = settle(CMAKE, &command.words);
    let name = |index: usize| match words[index].strip_prefix("-D") {
        Some(rest) => rest.split([':', '=']).next().filter(|name| !name.is_empty()),
        None if &*words[index] == "-G" => Some("the flag for the generator"),
        None => (index > 0 && &*words[index - 1] == "-G").then_some("the generator"),
    };
    let names: Vec<_> = (0..words.len()).map(name).collect();
    let is_superseded =
        |index: usize| names[index].is_some() && names[index + 1..].contains(&names[index]);
    words
        .iter()
        .enumerate()
        .filter(|(index, _)| !is_superseded(*index))
        .map(|(_, word)| word.clone())
        .collect()
}

/// Flags from different paths may exclude each other, so each gets a command of its own.
fn bazel_commands(command: &Command) -> Vec<Vec<Str>> {
    let is_verb = |(word, optional): &(Str, bool)| !optional && !word.starts_with('-');
    let Some(verb) = command
        .words
        .iter()
        .position(is_verb)
        .filter(|verb| command.words[*verb].0.known().is_some())
    else {
        return Vec::new();
    };
    // The word after one of these is another program's flag.
    let passes_on = |word: &str| {
        word.starts_with("--") && !word.contains('=') && Names("*opt *opts *_arg *_args").has(word)
    };
    let pairs = command.words[verb..].windows(2).take_while(|pair| &*pair[1].0 != "--");
    let own = pairs.filter(|pair| !passes_on(&pair[0].0)).map(|pair| pair[1].clone());
    let is_spelt_out = |word: &Str| {
        word.starts_with("--") && is_literal(word, word.find('=').unwrap_or(word.len()))
    };
    let flags = own.chain(rc_words(command)).map(|(word, _)| word).filter(is_spelt_out);
    let names_rc = command.words[..verb].iter().any(|(word, _)| word.starts_with("--bazelrc"));
    let alone = |flag: Str| -> Vec<Str> {
        let startup = (names_rc && flag.starts_with("--config")).then(any_words);
        startup.into_iter().chain([command.words[verb].0.clone(), flag, any_words()]).collect()
    };
    flags.map(alone).collect()
}

/// Whether the first `length` bytes are written in the source.
fn is_literal(word: &Str, length: usize) -> bool {
    let mut pieces =
        word.pieces().iter().filter(|piece| !piece.range.is_empty() && piece.range.start < length);
    pieces.all(|piece| matches!(piece.source, Source::Literal(_))) && !has_unknown(&word[..length])
}

/// The script's author is the user here, and answers for its literals.
fn as_written(word: &Str, call: Span) -> Text {
    let mut text = Text::new("", Origin::new(call, Author::Driver([].into())));
    for piece in word.pieces() {
        let part = &word[piece.range.clone()];
        let origin = match piece.source {
            Source::Literal(span) => Origin::copy(span),
            _ if part.starts_with([UNKNOWN, UNKNOWN_WORDS]) && piece.range.start == 0 => {
                Origin::user(call)
            }
            _ => Origin::new(call, Author::Driver([].into())),
        };
        text.push_str(part, origin);
    }
    text
}
