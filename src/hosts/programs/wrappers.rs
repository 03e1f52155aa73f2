//! Programs that run another command.

use super::options::Options;
use super::{Call, is_among, python, scripts};
use crate::languages::shell;
use crate::languages::ways::{SHELLS, Way};
use crate::model::tool::Cross;
use crate::model::{Fault, Medium, Slip, Word};
use crate::source::{Text, UNKNOWN, UNKNOWN_WORDS, has_unknown, path};
use crate::syntax::shell::name_length;

/// The names of wrappers that change nothing, their options that take a value, and the number of
/// operands before the command.
const PLAIN: [(&str, &str, usize); 10] = [
    ("builtin call caffeinate chronic emconfigure emmake exec nohup setsid unbuffer winpty", "", 0),
    ("retry travis_retry intercept-build bear arch", "--output", 0),
    ("time gtime", "-f -o", 0),
    ("nice ionice", "-n -c", 0),
    ("stdbuf", "-i -o -e", 0),
    ("xcrun", "--sdk -sdk", 0),
    ("xvfb-run", "-s -n", 0),
    ("scan-build", "-o --use-cc --use-analyzer --exclude -enable-checker -disable-checker", 0),
    (
        "build-wrapper-linux-x86-64 build-wrapper-macosx-x86 build-wrapper-win-x86-64",
        "--out-dir",
        0,
    ),
    ("timeout gtimeout taskset flock setarch gosu su-exec", "-k -s --signal", 1),
];
/// Those that do the same with their subcommand `run`.
const RUNNERS: &str = "conda hatch mamba micromamba pdm pipenv pipx pixi poetry uv";

/// The command that a wrapper runs unchanged.
pub(super) fn wrapped(call: Call<'_>) -> Option<&[Word]> {
    let arguments = call.arguments;
    if let Some((_, valued, operands)) = PLAIN.iter().find(|(names, ..)| is_among(call.name, names))
    {
        return Options::leading(arguments, valued)
            .1
            .get(*operands..)
            .filter(|inner| !inner.is_empty());
    }
    let first = arguments.first()?;
    match call.name {
        "command" if !first.starts_with('-') => Some(arguments),
        "travis_wait" => Some(&arguments[usize::from(first.parse::<u32>().is_ok())..]),
        "nix" => arguments.splitn(2, |it| is_among(it, "-c --command")).nth(1),
        "uvx" | "npx" => Some(Options::leading(arguments, "--from --with --python").1),
        name if is_among(name, RUNNERS) && first.as_str() == "run" => Some(
            Options::leading(
                &arguments[1..],
                "-n --name -p --prefix -e --environment --with --python --extra --group --spec",
            )
            .1,
        ),
        // `$SUDO cmake`, `$LAUNCHER python build.py`.
        name if has_unknown(name) && call.program.chars().count() == 1 => {
            let next = path::file_name(first);
            let is_program = call.project.tools.of_program(next).is_some()
                || python::is_interpreter(next)
                || SHELLS.contains(&next)
                || next.ends_with(".py");
            is_program.then_some(arguments)
        }
        _ => None,
    }
}

/// Where a build, or a script that is given flags, starts among the arguments of a program that is not known.
pub(super) fn start_of_build(call: Call, way: &Way) -> Option<usize> {
    const TAKE_NAMES: &str = "echo printf which type grep rg man help whereis apt apt-get brew \
        choco conda dnf pip pip3 yum cp mv ln find git tar write-host log info warn error die";
    const FURTHEST: usize = 8;
    let starts_build = |[program, first]: &[Word; 2]| {
        call.project.tools.of_program(program).is_some_and(|tool| tool.openings.has(first))
    };
    let has_flags = |words: &[Word]| {
        let is_flag = |word: &Word, mark| word.starts_with(mark) && word.contains('=');
        words.iter().any(|word| call.project.tools.flag_marks().any(|mark| is_flag(word, mark)))
    };
    let starts_script = |start: &usize| {
        let (program, name) = (&call.arguments[*start], path::file_name(&call.arguments[*start]));
        name.ends_with(".sh")
            && has_flags(&call.arguments[start + 1..])
            && scripts::is_script(Call { program, name, ..call }, way)
    };
    let start = (call.arguments.array_windows().take(FURTHEST).position(starts_build))
        .or_else(|| (0..call.arguments.len().min(FURTHEST)).find(starts_script))?;
    (!is_among(call.name, TAKE_NAMES) && !call.name.starts_with(['-', '#'])).then_some(start)
}

/// Whether a Python script that is no driver is handed a build after `--`.
pub(super) fn is_python_wrapper(call: Call, way: &Way) -> bool {
    let follows_dashes = |start: usize| start > 1 && call.arguments[start - 1].as_str() == "--";
    call.arguments
        .first()
        .is_some_and(|it| it.ends_with(".py") && !call.project.config.is_driver(it))
        && start_of_build(call, way).is_some_and(follows_dashes)
}

/// A wrapper that is not known may add flags, and one that takes arguments may go elsewhere.
pub(super) fn unknown(call: Call, mut way: Way) -> Vec<Way> {
    let start = start_of_build(call, &way).unwrap_or(call.arguments.len());
    let (own, command) = call.arguments.split_at(start);
    // In a page, such a line may be prose.
    if way.context.medium != Medium::Docs
        && let Some(fault) = swallowed_build(call, own, command)
    {
        way.report(fault);
    }
    let words = [command, &[Text::unknown_words(call.span)]].concat();
    way.in_child_process(|mut way| {
        let is_plain = |word: &Word| word.starts_with('-') || word.parse::<u32>().is_ok();
        if !own.iter().all(is_plain) {
            way.context.directories.clear();
        }
        way.context.expected_to_fail |= call.name.contains("fail") || call.name == "not";
        call.forward(&words, way)
    })
}

/// A build that has been joined to the command before it, which takes only a folder.
fn swallowed_build(call: Call, own: &[Word], command: &[Word]) -> Option<Fault> {
    let [program, first, ..] = command else { return None };
    let is_plain = own.iter().filter(|it| !it.starts_with('-')).count() == 1
        && !own.iter().any(|it| it.contains(UNKNOWN_WORDS));
    (is_among(call.name, "cd mkdir pushd") && is_plain && first.starts_with(['-', '.']))
        .then_some(())?;
    let fault = Fault::in_text(Slip::Stray(None), program).named(program);
    let fault = fault.because(format!("it is passed to `{}`, and not run", call.name));
    Some(fault.tolerated().remedy("add `&&` before it, or keep the lines apart"))
}

/// A tool's own `env` or `chdir`.
pub(super) fn portable(call: Call, way: Way) -> Vec<Way> {
    let utility = call.tool().and_then(|tool| tool.utility(call.arguments));
    let Some((name, arguments @ [folder, rest @ ..])) = utility else { return vec![way] };
    if name == "env" {
        return with_environment(Call { arguments, ..call }, way);
    }
    way.in_child_process(|mut way| {
        way.change_directory(folder);
        call.forward(rest, way)
    })
}

/// `env` and `sudo`.
pub(super) fn with_environment(call: Call, way: Way) -> Vec<Way> {
    let (options, mut words) = Options::leading(call.arguments, "-u -g -C --chdir --unset --user");
    way.in_child_process(|mut way| {
        while let Some((word, rest)) = words.split_first()
            && (export_setting(word, &mut way)
                || (word.as_str().chars().eq([UNKNOWN_WORDS]) && !rest.is_empty()))
        {
            words = rest;
        }
        for name in options.values("-u --unset").filter(|_| call.name == "env") {
            way.unset(name);
        }
        if let Some(folder) = options.value("-C --chdir") {
            way.change_directory(folder);
        }
        if words.is_empty() {
            way.print(&Text::unknown_words(call.span));
        }
        call.forward(words, way)
    })
}

/// Exports `NAME=value`, if the word has that form.
pub(super) fn export_setting(word: &Word, way: &mut Way) -> bool {
    let (name, rest) = word.split_at(name_length(word));
    let value = rest.strip_prefix('=').filter(|_| !name.is_empty());
    value.inspect(|value| way.export(name, word.part(value))).is_some()
}

/// What the program adds to a tool's command, if it is a launcher for cross builds.
pub(super) fn launched(call: Call) -> Option<&'static Cross> {
    let mut all = call.project.tools.iter().filter_map(|tool| tool.cross.as_ref());
    all.find(|cross| cross.launchers.has(call.name) && !call.arguments.is_empty())
}

pub(super) fn launch(call: Call, way: Way) -> Vec<Way> {
    let mut words = Options::leading(call.arguments, "").1.to_vec();
    launched(call).inspect(|cross| add_toolchain(call, cross, cross.launched_file, &mut words));
    call.forward(&words, way)
}

pub(super) fn add_toolchain(call: Call, cross: &Cross, file: &str, words: &mut Vec<Word>) {
    if !words.iter().any(|word| cross.unless.has(word)) {
        words.push(call.added(format!("{}{UNKNOWN}{file}", cross.flag)));
    }
}

/// `xargs` adds what it reads.
pub(super) fn with_more_words(call: Call, mut way: Way) -> Vec<Way> {
    let (options, command) = Options::leading(call.arguments, "-I -n -P -L -d -a");
    let mut words = command.to_vec();
    if words.is_empty() {
        way.print(&Text::unknown_words(call.span));
    } else if let Some(placeholder) = options.value("-I").filter(|it| !it.is_empty()) {
        let unknown = Text::unknown(call.span);
        words = words
            .iter()
            .map(|word| {
                shell::replace(word, placeholder, &unknown, true).unwrap_or(unknown.clone())
            })
            .collect();
    } else {
        words.push(Text::unknown_words(call.span));
    }
    call.forward(&words, way)
}
