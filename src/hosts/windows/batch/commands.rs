//! The commands that are built into cmd.

use std::ops::Range;

use super::Interpreter;
use super::expansion::Scope;
use crate::hosts::script::{Flow, Way};
use crate::hosts::windows::{environment_name, native, too_deep};
use crate::model::{Finding, Word};
use crate::source::{MAX_NESTING, Origin, Span, Text};
use crate::syntax::batch;

impl Interpreter<'_> {
    pub(super) fn command(&self, parts: &[Range<usize>], scope: &Scope, mut way: Way) -> Vec<Way> {
        let (Some(first), Some(last)) = (parts.first(), parts.last()) else { return vec![way] };
        let span = self.span(first.start..last.end);
        if !way.spend(span) {
            return vec![way];
        }
        let mut raw = Text::default();
        parts.iter().for_each(|part| raw.push_slice(self.script, part.clone()));
        let (line, output) = batch::unescape(&scope.expand(&raw, &way));
        let (name, rest) = split_name(&line);
        let operands = || batch::words(&rest).into_iter().filter(|word| !is_switch(word));
        if let Some(file) = output {
            let mut text = if name == "echo" { rest.clone() } else { Text::unknown_words(span) };
            text.push_str("\n", Origin::user(span));
            way.write_file(&file, &text, raw.contains(">>"));
        }
        match name.as_str() {
            "set" => assign(&rest, &mut way),
            "cd" | "chdir" => way.change_directory(&folder(operands())),
            "pushd" => way.push_directory(&folder(operands())),
            "popd" => way.pop_directory(),
            "shift" => shift(&mut way),
            "goto" => way.flow = self.jump(&rest),
            "exit" => way.flow = exit(&rest, operands().next()),
            "call" if rest.starts_with(':') => return self.subroutine(&rest, span, way),
            "call" => return self.native(&rest, parts, span, way),
            "copy" | "xcopy" | "move" => {
                return native::run_as(self.project, &["cp"], operands(), span, way);
            }
            "rd" | "rmdir" | "del" => {
                return native::run_as(self.project, &["rm", "-rf"], operands(), span, way);
            }
            "echo" if rest.starts_with("##") => {
                let mut text = rest.clone();
                text.push_str("\n", Origin::user(span));
                way.write_file("/dev/stdout", &text, true);
            }
            "echo" | "setlocal" | "endlocal" | "md" | "mkdir" | "title" | "pause" | "cls"
            | "dir" | "type" | "where" | "path" | "chcp" | "color" => {}
            _ => return self.native(&line, parts, span, way),
        }
        vec![way]
    }

    fn native(&self, line: &Text, parts: &[Range<usize>], span: Span, way: Way) -> Vec<Way> {
        let fault = |[before, after]: &[Range<usize>; 2]| -> Option<Finding> {
            let mark = self.script.slice(before.end..before.end + 1);
            native::false_continuation(&mark, &self.script[after.clone()], "cmd", '^')
        };
        let faults: Vec<_> = parts.array_windows().take(1).filter_map(fault).collect();
        native::run(self.project, batch::words(line), span, &faults, way)
    }

    fn jump(&self, rest: &str) -> Flow {
        let label = rest.trim_start_matches(':').split_whitespace().next().unwrap_or_default();
        match (label.to_lowercase().as_str(), &self.labels) {
            ("eof", _) => Flow::Returned,
            (label, labels) => labels.get(label).map_or(Flow::Failed, |index| Flow::Break(*index)),
        }
    }

    fn subroutine(&self, rest: &Text, span: Span, mut way: Way) -> Vec<Way> {
        let Flow::Break(start) = self.jump(rest) else { return vec![way] };
        if way.callers.len() >= MAX_NESTING {
            way.push(too_deep(span));
            way.flow = Flow::Failed;
            return vec![way];
        }
        let arguments = batch::words(rest).into_iter().skip(1).collect();
        let outer = std::mem::replace(&mut way.arguments, arguments);
        forget_arguments(&mut way);
        way.callers.push(span);
        let mut ways = self.run_from(start, vec![way]);
        for way in &mut ways {
            way.callers.pop();
            way.arguments = outer.clone();
            forget_arguments(way);
            if way.flow == Flow::Returned {
                way.flow = Flow::Running;
            }
        }
        ways
    }
}

/// The command's name in lower case, and its text. `cd..`, `echo.` and `goto:eof` need no blank.
fn split_name(line: &Text) -> (String, Text) {
    let trimmed = line.trim_start();
    let end = trimmed.find(|next: char| !next.is_ascii_alphabetic()).unwrap_or(trimmed.len());
    let (name, rest) = trimmed.split_at(end);
    let name = name.to_ascii_lowercase();
    let stands_alone = rest.chars().next().is_none_or(|next| next.is_whitespace() || next == ':')
        || (matches!(name.as_str(), "cd" | "echo") && rest.starts_with(['.', '\\', '(']));
    (if stands_alone { name } else { String::new() }, line.part(rest.trim()))
}

fn is_switch(word: &str) -> bool {
    word.len() <= 3 && word.starts_with('/')
}

/// The name of a folder needs no quotes around its blanks.
fn folder(words: impl Iterator<Item = Word>) -> String {
    words.map(|word| word.as_str().to_owned()).collect::<Vec<_>>().join(" ")
}

fn assign(rest: &Text, way: &mut Way) {
    let is_computed = rest.starts_with('/');
    let text = rest.get(if is_computed { 2 } else { 0 }..).unwrap_or_default().trim_start();
    let unquoted = text.strip_prefix('"').map(|text| text.rsplit_once('"').map_or(text, |it| it.0));
    let Some((name, value)) = unquoted.unwrap_or(text).split_once('=') else { return };
    if is_computed {
        way.forget(&environment_name(way, name.trim_end_matches([' ', '+', '-', '*', '/'])));
    } else {
        way.export(&environment_name(way, name), rest.part(value));
    }
}

fn shift(way: &mut Way) {
    if way.arguments.first().is_some_and(|first| !first.contains(crate::source::UNKNOWN_WORDS)) {
        way.arguments = way.arguments[1..].into();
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
