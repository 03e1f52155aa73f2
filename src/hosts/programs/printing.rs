//! Programs whose output is known.

use super::options::Options;
use super::{Call, filters};
use crate::languages::shell;
use crate::languages::texts::{concatenate, join_words};
use crate::languages::ways::way::Status;
use crate::languages::ways::{RUNNER_COMMANDS, Way};
use crate::model::{Os, Place, Word};
use crate::source::{AbsolutePath, Text, UNKNOWN, UNKNOWN_WORDS, has_unknown, path};

/// Those that are run here, and write to no file by themselves.
pub(super) const PRINTERS: &str = "arch basename cat command dirname echo getconf mktemp nproc \
    printf pwd readlink realpath sed tr uname which";
/// Azure Pipelines reads such a line as a command.
const AZURE_COMMAND: &str = "##vso[";

/// Runs the program if it does nothing but print.
pub(super) fn run(call: Call, way: &mut Way) -> bool {
    let options = Options::anywhere(call.arguments, "");
    let first = options.operands.first().copied();
    let line = match call.name {
        "awk" | "cut" | "sed" | "tr"
            if let Some(text) =
                way.streams.input.as_ref().and_then(|input| filters::apply(call, input)) =>
        {
            way.print(&text);
            return true;
        }
        "echo" | "printf" | "cat" | "tee" | "tr" => {
            let text =
                stream(call, &options, way).unwrap_or_else(|| Text::unknown_words(call.span));
            if text.starts_with(AZURE_COMMAND) && way.streams.output.is_none() {
                way.write_file(RUNNER_COMMANDS, &text, true);
            }
            way.print(&text);
            way.status = Status::Success;
            return true;
        }
        "pwd" => Some(way.read_directory(call.span)),
        "dirname" => first.and_then(|file| folder_name(call, file)),
        "basename" => first.and_then(|file| base_name(file, options.operands.get(1).copied())),
        "realpath" | "readlink" | "greadlink" | "grealpath" => first
            .and_then(|file| absolute(call, file, way))
            .inspect(|_| way.status = Status::Success),
        "cygpath" | "wslpath" => first.cloned(),
        "which" | "command" => {
            way.status = Status::Unknown;
            first.map(|it| concatenate([Text::unknown(call.span), call.computed("/"), it.clone()]))
        }
        "git" if call.arguments.iter().any(|word| word.as_str() == "--show-toplevel") => {
            top_level(call, way)
        }
        "uname" if call.arguments.iter().all(|word| word.as_str() == "-s") => {
            way.context.os.map(|os| call.computed(kernel_name(os)))
        }
        "mktemp" if first.is_none() || call.arguments.iter().any(|it| it.as_str() == "-t") => {
            Some(call.computed(format!("/tmp/tmp.{}", call.span.start)))
        }
        "uname" | "mktemp" | "nproc" | "getconf" | "arch" => None,
        _ => return false,
    };
    if way.streams.output.is_some() {
        way.print(&line.unwrap_or_else(|| Text::unknown(call.span)));
        way.print(&call.computed("\n"));
    }
    true
}

fn stream(call: Call, options: &Options, way: &mut Way) -> Option<Text> {
    let input = way.streams.input.as_deref().cloned();
    match call.name {
        "echo" => {
            let is_option = |word: &&Word| matches!(word.as_str(), "-n" | "-e" | "-ne" | "-en");
            let (switches, words) =
                call.arguments.split_at(call.arguments.iter().take_while(is_option).count());
            let mut text = join_words(words, call.span);
            if switches.iter().any(|switch| switch.contains('e')) {
                text = with_line_ends(call, &text)?;
            }
            if !switches.iter().any(|switch| switch.contains('n')) {
                text.push(&call.computed("\n"));
            }
            Some(text)
        }
        "printf" => format(call),
        "cat" if options.operands.is_empty() => input,
        "cat" => {
            way.streams.output.as_ref()?;
            let texts: Option<Vec<_>> =
                options.operands.iter().map(|file| way.read_file(call.project, file)).collect();
            texts.map(concatenate)
        }
        "tee" => {
            let text = input.unwrap_or_else(|| Text::unknown_words(call.span));
            options
                .operands
                .iter()
                .for_each(|file| way.save_output(file, &text, options.has("-a --append")));
            Some(text)
        }
        _ => None,
    }
}

/// `printf` with `%s`, `%d` and `%q` only.
fn format(call: Call) -> Option<Text> {
    const MOST_ROUNDS: usize = 256;
    let words = call.arguments;
    let (template, mut values) =
        words[usize::from(words.first()?.as_str() == "--")..].split_first()?;
    let template = with_line_ends(call, template)?;
    let mut text = Text::default();
    for _ in 0..MOST_ROUNDS {
        let mut pieces = template.split('%');
        text.push(&template.part(pieces.next()?));
        for piece in pieces {
            if let Some((value, rest)) = values.split_first() {
                let is_special = |it: char| !it.is_alphanumeric() && !"-_=./:,+".contains(it);
                let needs_quotes = piece.starts_with('q') && value.contains(is_special);
                let quote = call.computed(if needs_quotes && !value.starts_with(UNKNOWN_WORDS) {
                    "'"
                } else {
                    ""
                });
                (!needs_quotes || !value.contains('\'')).then_some(())?;
                [&quote, value, &quote].into_iter().for_each(|part| text.push(part));
                values = rest;
            }
            text.push(&template.part(piece.strip_prefix(['s', 'd', 'q'])?));
        }
        if values.is_empty() || !template.contains('%') {
            return Some(text);
        }
    }
    None
}

fn with_line_ends(call: Call, text: &Text) -> Option<Text> {
    shell::replace(text, "\\n", &call.computed("\n"), true)
}

fn folder_name(call: Call, file: &Word) -> Option<Text> {
    let trimmed = file.trim_end_matches('/');
    match path::parent(trimmed) {
        _ if trimmed.ends_with([UNKNOWN, UNKNOWN_WORDS]) => None,
        "" => Some(call.computed(".")),
        "/" => Some(call.computed("/")),
        parent => Some(file.part(parent)),
    }
}

/// The name of the project's own folder is not known.
fn base_name(file: &Word, suffix: Option<&Word>) -> Option<Text> {
    let name = file
        .trim_end_matches('/')
        .rsplit('/')
        .next()
        .filter(|_| !path::ends_in_root_name(file.trim_end_matches('/')))?;
    Some(file.part(suffix.and_then(|suffix| name.strip_suffix(suffix.as_str())).unwrap_or(name)))
}

fn absolute(call: Call, file: &Word, way: &mut Way) -> Option<Text> {
    if has_unknown(file) || call.arguments.iter().any(|word| word.starts_with("--relative")) {
        return None;
    }
    let directory =
        if path::is_absolute(file) { Text::default() } else { way.read_directory(call.span) };
    Some(call.computed(path::join(directory.known()?, file)))
}

fn top_level(call: Call, way: &Way) -> Option<Text> {
    let is_in_tree = matches!(way.context.locate("."), Place::Tree(_));
    is_in_tree.then(|| call.computed(AbsolutePath::project().as_str()))
}

fn kernel_name(os: Os) -> String {
    match os {
        Os::Linux => "Linux".to_owned(),
        Os::Macos => "Darwin".to_owned(),
        Os::Windows => format!("MINGW64_NT-{UNKNOWN}"),
    }
}
