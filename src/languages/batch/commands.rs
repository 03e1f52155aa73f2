//! The commands that are built into cmd.

use std::ops::Range;
use std::rc::Rc;

use super::Interpreter;
use super::expansion::Scope;
use crate::languages::ways::{Dialect, Flow, RUNNER_COMMANDS, Way};
use crate::languages::windows::{advance, environment_name, group, in_call, leave_script, native};
use crate::model::{Fault, Syntax, Word};
use crate::source::{AbsolutePath, Origin, Span, Text, UNKNOWN_WORDS, has_unknown, pattern};
use crate::syntax::batch;

/// A simple command after expansion.
struct Command<'a> {
    line: Text,
    /// In lower case; empty unless the line starts with a plain word.
    name: String,
    /// What follows the name.
    rest: Text,
    output: Option<Text>,
    parts: &'a [Range<usize>],
    span: Span,
}

impl Interpreter<'_> {
    pub(super) fn command(
        &self,
        parts: &[Range<usize>],
        scope: &Scope,
        ways: Vec<Way>,
    ) -> Vec<Way> {
        let (Some(first), Some(last)) = (parts.first(), parts.last()) else { return ways };
        let span = self.span(first.start..last.end);
        let mut raw = Text::default();
        parts.iter().for_each(|part| raw.push_slice(self.script, part.clone()));
        advance(ways, span, |ways| {
            let mut done = Vec::new();
            for (expanded, ways) in group(ways, |way| scope.expand(&raw, way)) {
                let (line, output) = batch::unescape(&expanded);
                let (name, rest) = split_name(&line);
                let command = Command { name, rest: line.part(rest), line, output, parts, span };
                if command.name == "call" && command.rest.starts_with(':') {
                    done.extend(self.subroutine(&command, ways));
                } else {
                    done.extend(ways.into_iter().flat_map(|way| self.simple(&command, way)));
                }
            }
            done
        })
    }

    fn simple(&self, command: &Command, mut way: Way) -> Vec<Way> {
        let Command { name, rest, line, span, .. } = command;
        let operands = || batch::words(rest).into_iter().filter(|word| !is_switch(word));
        let run_as = |posix: &[&str], paths: Vec<Word>, way| {
            native::run_as(self.project, posix, paths, *span, way)
        };
        self.write_output(command, &mut way);
        match name.as_str() {
            "set" => assign(rest, &mut way),
            "cd" | "chdir" | "pushd" if !rest.is_empty() => {
                return run_as(&[name], vec![folder(operands(), *span)], way);
            }
            "popd" => way.pop_directory(),
            "shift" => shift(&mut way),
            "goto" => way.flow = self.jump(rest),
            "exit" => way.flow = exit(rest, operands().next()),
            "call" => return self.call(command, way),
            "copy" | "xcopy" | "move" => return run_as(&["cp"], operands().collect(), way),
            "rd" | "rmdir" | "del" => return run_as(&["rm", "-rf"], operands().collect(), way),
            "cd" | "echo" | "setlocal" | "endlocal" | "title" | "pause" | "cls" | "dir"
            | "path" | "chcp" | "color" => {}
            _ => return self.native(line, command, way),
        }
        vec![way]
    }

    /// Keeps what goes to a file, and the commands to a CI runner.
    fn write_output(&self, command: &Command, way: &mut Way) {
        let is_echo = command.name == "echo";
        let printed = || {
            let mut text =
                if is_echo { command.rest.clone() } else { Text::unknown_words(command.span) };
            text.push_str("\n", Origin::user(command.span));
            text
        };
        if let Some(file) = &command.output {
            let appends = command.parts.iter().any(|part| self.script[part.clone()].contains(">>"));
            way.write_file(file, &printed(), appends);
        } else if is_echo && command.rest.starts_with("##") {
            way.write_file(RUNNER_COMMANDS, &printed(), true);
        }
    }

    /// A batch file without `setlocal` leaves its variables and its directory to its caller.
    fn call(&self, command: &Command, mut way: Way) -> Vec<Way> {
        let words = batch::words(&command.rest);
        let found = words.first().and_then(|program| way.find_file(self.project, program));
        let file = found
            .filter(|found| Dialect::of_extension(found) == Some(Dialect::Batch))
            .and_then(|found| self.project.sources.load(&found).ok());
        let Some(file) = file.filter(|file| {
            command.parts.len() == 1 && !file.text.to_ascii_lowercase().contains("setlocal")
        }) else {
            return self.native(&command.rest, command, way);
        };
        way.hand_over_environment();
        let outer = way.process.script.replace(AbsolutePath::of_tree(&file.path));
        let ways = with_arguments(&words[1..], command.span, vec![way], |ways| {
            super::run(self.project, &Text::whole_file(&file), ways)
        });
        leave_script(ways, outer)
    }

    fn native(&self, line: &Text, command: &Command, way: Way) -> Vec<Way> {
        let fault = |[before, after]: &[Range<usize>; 2]| {
            let mark = self.script.slice(before.end..before.end + 1);
            // In quotes, a caret is a plain character.
            let start = &self.script[before.clone()];
            if let Some((lead, _)) = start.rsplit_once('"')
                && start.matches('"').count() % 2 == 1
                && mark.as_str() == "^"
            {
                let word = &lead[lead.rfind(" -").map_or(0, |at| at + 1)..];
                return unclosed(word, &mark).so("the caret does not continue the line");
            }
            native::false_continuation(&mark, &self.script[after.clone()], '^')
        };
        let faults = command.parts.array_windows().take(1).map(fault);
        let faults: Vec<_> = faults.chain(stray_quote(line)).collect();
        native::run(self.project, batch::words(line), command.span, &faults, way)
    }

    fn jump(&self, rest: &str) -> Flow {
        let label = rest.trim_start_matches(':').split_whitespace().next().unwrap_or_default();
        match (label.to_lowercase().as_str(), &self.labels) {
            ("eof", _) => Flow::Returned,
            (label, labels) => labels.get(label).map_or(Flow::Failed, |index| Flow::Break(*index)),
        }
    }

    fn subroutine(&self, command: &Command, ways: Vec<Way>) -> Vec<Way> {
        let Flow::Break(start) = self.jump(&command.rest) else { return ways };
        let words = batch::words(&command.rest);
        with_arguments(&words[1..], command.span, ways, |ways| self.run_from(start, ways))
    }
}

/// A quote after a flag's value that nothing closes. cmd has no complaint about it, and the tool
/// tells of a flag that it swallows.
fn stray_quote(line: &Text) -> Option<Fault> {
    let (before, after) = line.rsplit_once('"').filter(|_| !line.contains("\\\""))?;
    let word = before.rsplit(' ').next().filter(|it| it.starts_with('-') && !it.contains('"'))?;
    let is_stray = before.matches('"').count().is_multiple_of(2) && !word.ends_with('=');
    let after = after.strip_prefix(' ')?.trim();
    (is_stray && !after.is_empty() && !after.contains("-D") && !has_unknown(after)).then(|| {
        let fault = unclosed(word, &line.slice(before.len()..before.len() + 1));
        fault.tolerated().so("the rest of the line becomes a part of its value")
    })
}

fn unclosed(word: &str, place: &Text) -> Fault {
    let flag = native::flag_name(word);
    Fault::new(Syntax::UnclosedQuote, place.span(), &flag).named(flag)
}

/// The command's name in lower case, and its text. `cd..`, `echo.` and `goto:eof` need no blank.
pub(super) fn split_name(line: &str) -> (String, &str) {
    let trimmed = line.trim_start();
    let end = trimmed.find(|next: char| !next.is_ascii_alphabetic()).unwrap_or(trimmed.len());
    let (name, rest) = trimmed.split_at(end);
    let name = name.to_ascii_lowercase();
    let stands_alone = rest.chars().next().is_none_or(|next| next.is_whitespace() || next == ':')
        || (matches!(name.as_str(), "cd" | "echo") && rest.starts_with(['.', '\\', '(']));
    (if stands_alone { name } else { String::new() }, rest.trim())
}

fn is_switch(word: &str) -> bool {
    word.len() <= 3 && word.starts_with('/')
}

/// The name of a folder needs no quotes around its blanks.
fn folder(words: impl Iterator<Item = Word>, span: Span) -> Text {
    let words: Vec<_> = words.map(|word| word.as_str().to_owned()).collect();
    Text::new(words.join(" "), Origin::user(span))
}

fn with_arguments(
    arguments: &[Word],
    span: Span,
    ways: Vec<Way>,
    run: impl Fn(Vec<Way>) -> Vec<Way>,
) -> Vec<Way> {
    let pass = |mut ways: Vec<Way>, arguments: &Rc<[Word]>| {
        for way in &mut ways {
            way.process.arguments = arguments.clone();
            forget_arguments(way);
        }
        ways
    };
    let call = |(outer, ways)| pass(in_call(pass(ways, &arguments.into()), span, &run), &outer);
    group(ways, |way| way.process.arguments.clone()).into_iter().flat_map(call).collect()
}

fn assign(rest: &Text, way: &mut Way) {
    let is_computed = rest.starts_with('/');
    let text = rest.get(if is_computed { 2 } else { 0 }..).unwrap_or_default().trim_start();
    let unquoted = text.strip_prefix('"').map(|text| text.rsplit_once('"').map_or(text, |it| it.0));
    let Some((name, value)) = unquoted.unwrap_or(text).split_once('=') else { return };
    let is_number = pattern!(r#"(?i-u)^/a +"?\w+ *= *(?:0|[1-9][0-9]*)"? *$"#).is_match(rest);
    if is_number {
        way.export(&environment_name(way, name.trim_end()), rest.part(value.trim()));
    } else if is_computed {
        // One expression may assign several variables.
        for target in pattern!(r"(?-u)([\w.]+) *[-+*/%&|^<>]*=").captures_iter(text) {
            way.forget(&environment_name(way, &target[1]));
        }
    } else {
        way.export(&environment_name(way, name), rest.part(value));
    }
}

fn shift(way: &mut Way) {
    if way.process.arguments.first().is_some_and(|first| !first.contains(UNKNOWN_WORDS)) {
        way.process.arguments = way.process.arguments[1..].into();
    }
    forget_arguments(way);
}

/// Drops what the way assumed about `%1` to `%9`.
fn forget_arguments(way: &mut Way) {
    (1..=9).for_each(|number| way.forget(&number.to_string()));
}

fn exit(rest: &str, code: Option<Word>) -> Flow {
    if code.is_some_and(|code| code.parse::<i64>().is_ok_and(|code| code != 0)) {
        Flow::Failed
    } else if rest.starts_with('/') {
        Flow::Returned
    } else {
        Flow::Exited
    }
}
