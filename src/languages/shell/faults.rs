//! Faults in the text of a script.

use super::Shell;
use crate::languages::texts::is_false_blank;
use crate::languages::ways::{Way, names_build_program, too_deep};
use crate::model::{Break, Fault, Invocation, Limit, Medium, Related, Slip, Step, Syntax};
use crate::source::{Span, Text, UNKNOWN_WORDS, has_unknown, path, pattern, printable};
use crate::syntax::shell::{
    Cut, CutKind, Error, ErrorKind, Operation, Part, PartKind, Range, Simple,
};

/// The longest part of a word that a message quotes.
const LONGEST_QUOTE: usize = 80;

/// A file that holds one of these is filled in before a shell reads it.
const TEMPLATE_SIGNS: [&str; 6] = ["{{", "{% ", "{%-", "<%", "%(", "%{"];

/// A line that the shell runs by itself, although it belongs to the command before it. Each is
/// given by its words, with their places.
pub fn stray_line(before: &[(&str, Span)], line: &[(&str, Span)]) -> Option<Fault> {
    // `-D NAME=value` is one flag.
    let pair = |words: &[(&str, Span)]| match words {
        [(flag, start), (value, end)] if flag.len() == 2 && flag.starts_with('-') => {
            value.contains('=').then(|| (flag_of(&format!("{flag} {value}")), start.cover(*end)))
        }
        _ => None,
    };
    let alone = |(word, span): &(&str, Span)| (flag_of(word), *span);
    let (flag, span) = line.get(..2).and_then(pair).or(line.first().map(alone))?;
    let fault = lost(Break::NoContinuation, span, flag).so("is run as a command of its own");
    let last = before.last_chunk::<2>().and_then(|it| pair(it)).or(before.last().map(alone));
    Some(match last.filter(|(last, _)| last.starts_with('-')) {
        Some((last, end)) => {
            fault.because(format!("its last flag is `{last}`")).with(Related::End, end)
        }
        None => fault,
    })
}

pub(super) fn is_template(file: &str) -> bool {
    ["template", ".tpl.", ".tmpl.", ".in."].iter().any(|sign| path::file_name(file).contains(sign))
}

fn lost(cause: Break, span: Span, flag: String) -> Fault {
    Fault::new(Slip::Lost(cause), span, &flag).named(flag)
}

/// The flags that such a character makes a part of the word before them.
pub fn joined_flags(command: &Invocation) -> Vec<Fault> {
    let fault = |word: &Text| {
        let (before, rest) = word.split_once(is_false_blank)?;
        let blank = word[before.len()..].chars().next()?;
        let lost = rest.split(is_false_blank).find(|part| part.starts_with('-'))?;
        // A word with a real blank is quoted text, and each tool judges the names of its own flags.
        let is_name = before.is_empty() || before.starts_with("--") && !before.contains('=');
        (!word.contains(' ') && !is_name && lost.len() > 1).then_some(())?;
        let (slip, flag) = (Slip::Joined(shorten(before), Some(blank)), flag_of(lost));
        Some(Fault::new(slip, word.part(lost).span()?, &flag).named(flag).tolerated())
    };
    let is_judged = command.context.medium != Medium::Log && !command.context.expected_to_fail;
    command.words.iter().filter(|word| is_judged && !word.is_ascii()).filter_map(fault).collect()
}

impl Shell<'_> {
    pub(super) fn report_syntax_error(self, error: &Error, way: &mut Way) {
        let text = &self.script.text;
        let span = self.span(&error.range);
        let token = printable(self.source(&error.range));
        // A transcript is there to be read, and a template to be filled in.
        let is_transcript = text[error.command_start..].starts_with("$ ");
        let is_template = self.script.path.as_deref().is_some_and(is_template);
        let flag = self.flag_with_open_quote(error);
        let is_for_build = names_build_program(self.project, text)
            || flag.is_some_and(|flag| self.project.tools.may_be_run_with(flag));
        if !is_for_build || is_transcript || is_template {
            return way.push(Step::Opaque);
        }
        let complaint = match error.kind {
            ErrorKind::TooDeep => return way.push(too_deep(span)),
            ErrorKind::UnclosedQuote => format!("the quote {token} is never closed"),
            ErrorKind::Unclosed(closer) => format!("`{token}` has no matching `{closer}`"),
            ErrorKind::Unexpected if token.trim().is_empty() => "the command ends too early".into(),
            ErrorKind::Unexpected => format!("the shell does not expect `{token}` here"),
        };
        // Text from a CI file may be meant for another shell, or be completed by a template.
        let is_bash = self.script.path.is_some()
            && !self.is_for(&["zsh", "csh", "fish"])
            && !TEMPLATE_SIGNS.iter().any(|sign| text.contains(sign));
        if !is_bash
            && (error.kind != ErrorKind::UnclosedQuote || has_unknown(&text[error.range.start..]))
        {
            return way.give_up(span, Limit::Unparsed("a shell script", complaint));
        }
        let fault = match flag {
            Some(flag) => {
                Fault::new(Syntax::UnclosedQuote, span, flag_of(flag)).named(flag_of(flag))
            }
            None => Fault::new(Syntax::Unparsed, span, complaint),
        };
        way.report(fault.so("the shell stops here, and nothing further was checked"));
    }

    pub(super) fn flag_with_open_quote(&self, error: &Error) -> Option<&str> {
        (error.kind == ErrorKind::UnclosedQuote).then_some(())?;
        let before = &self.script.text[..error.range.start];
        let flag =
            pattern!(r#"(?:^|\s)(-[^\s=]*(?:=(?:"[^"\n]*"|[^\s"])*"?)?)$"#).captures(before)?;
        Some(flag.get(1)?.as_str())
    }

    /// Reports where a command that led to a build is cut short.
    pub(super) fn report_cuts(self, simple: &Simple, range: &Range, way: &mut Way) {
        if way.context.medium == Medium::Log {
            return;
        }
        let mut last = None;
        for cut in &simple.cuts {
            // A command with no continuation at all, or a list with several entries, is one fault.
            let is_repeat = last == Some(cut.kind) && cut.kind != CutKind::BlankAfterBackslash;
            last = Some(cut.kind);
            if let Some(fault) =
                self.describe(cut, simple, way.context.medium).filter(|_| !is_repeat)
            {
                way.report(fault);
            }
        }
        for part in simple.words.iter().flat_map(|word| &word.parts) {
            self.first_element_only(part, way).into_iter().for_each(|fault| way.report(fault));
        }
        for word in &simple.words {
            self.false_expansion(word, way).into_iter().for_each(|fault| way.report(fault));
        }
        let escaped_return = self.script.tree.escaped_returns.iter().find(|at| range.contains(at));
        if let Some(at) = escaped_return.filter(|_| self.script.path.is_some())
            && way.context.os != Some(crate::model::Os::Windows)
        {
            let next = simple.words.iter().find(|word| word.range.start > *at);
            let flag = next.map(|word| flag_of(self.source(&word.range))).unwrap_or_default();
            way.report(lost(Break::CarriageReturn, self.span(&(*at..at + 1)), flag));
        }
    }

    /// `FLAGS=-DA=1 -DB=1`, also after `export`: the value ends at the blank.
    pub(super) fn unquoted_assignment(self, simple: &Simple, way: &Way) -> Option<Fault> {
        let assignment = simple.assignments.last().filter(|_| way.context.medium != Medium::Log)?;
        let lost = simple.words.iter().find(|word| word.range.start > assignment.name.start)?;
        let (name, written) = (self.source(&assignment.name), self.source(&lost.range));
        let is_near =
            !self.source(&(assignment.name.end..lost.range.start)).contains(['\n', '"', '\'']);
        let holds_flag = self.script.text[assignment.name.end..].starts_with("=-");
        (is_near && holds_flag && (written.starts_with("-D") || written.starts_with("--")))
            .then_some(())?;
        let flag = flag_of(written);
        Some(Fault::new(Slip::Detached(name.to_owned()), self.span(&lost.range), &flag).named(flag))
    }

    /// A no-break space, as web pages have them, does not end the name of a build tool.
    pub(super) fn joined_program(self, word: &Range) -> Option<Fault> {
        let (program, rest) = self.source(word).split_once(is_false_blank)?;
        let blank = self.source(word)[program.len()..].chars().next();
        names_build_program(self.project, program).then_some(())?;
        let flag = flag_of(rest.split(is_false_blank).next()?);
        let fault = Fault::new(Slip::Joined(program.to_owned(), blank), self.span(word), &flag);
        Some(fault.named(flag).so("no such program"))
    }

    /// `$array`, where the other elements are flags.
    fn first_element_only(self, part: &Part, way: &Way) -> Option<Fault> {
        let PartKind::Parameter(parameter) = &part.kind else { return None };
        let name = self.source(&parameter.name);
        let lost = way.elements(name)?.iter().skip(1).find(|element| element.starts_with('-'))?;
        let is_plain = parameter.index.is_none() && matches!(parameter.operation, Operation::Value);
        if !is_plain || self.is_zsh() || way.context.medium != Medium::Script {
            return None;
        }
        let flag = flag_of(lost);
        let reason = format!("it is only the array's first element, so `{flag}` is lost");
        let fault =
            Fault::new(Slip::Misread, self.span(&part.range), format!("${name}")).named(flag);
        let fault = fault.tolerated().because(reason).with(Related::Lost, lost.span());
        Some(fault.meant(Some(format!("\"${{{name}[@]}}\"")), None))
    }

    pub(super) fn is_zsh(self) -> bool {
        self.is_for(&["zsh"])
    }

    /// Whether the `#!` line names one of these shells.
    fn is_for(self, shells: &[&str]) -> bool {
        let line = self.script.text.lines().next().unwrap_or_default();
        line.starts_with("#!") && shells.iter().any(|shell| line.contains(shell))
    }

    fn describe(self, cut: &Cut, simple: &Simple, medium: Medium) -> Option<Fault> {
        let word = simple.words.get(cut.word);
        let written = self.script.text.slice(cut.range.clone());
        match cut.kind {
            CutKind::Semicolon => Some(self.unquoted_list(&word?.range)),
            CutKind::BlankAfterBackslash => {
                let name = |word: &crate::syntax::shell::Word| flag_of(self.source(&word.range));
                let last = name(simple.words.get(cut.word.checked_sub(1)?)?);
                let span = self.span(&cut.range);
                let Some(word) = word else {
                    let fault = Fault::new(Slip::Misread, span, "\\").named(&last).tolerated();
                    let fault = fault
                        .because(format!("a blank follows it, so the command ends at `{last}`"));
                    return (medium != Medium::Docs)
                        .then(|| fault.remedy("make it the last character of its line"));
                };
                let has_comment = self.script.text[cut.range.end..].starts_with('#');
                let replaces = written.exact_span().filter(|_| !has_comment);
                let fault = lost(Break::BlankAfterMark, span, name(word));
                Some(
                    fault
                        .because(format!("the command ends at `{last}`"))
                        .meant(Some('\\'), replaces),
                )
            }
            CutKind::Interruption if medium == Medium::Docs && !written.contains('\\') => None,
            // `[...]` stands for lines with marks of their own.
            CutKind::MissingBackslash
                if self.script.text[..cut.range.start].ends_with(UNKNOWN_WORDS) =>
            {
                None
            }
            CutKind::Interruption | CutKind::MissingBackslash => {
                let words =
                    simple.words.iter().map(|it| (self.source(&it.range), self.span(&it.range)));
                let words: Vec<_> = words.collect();
                let (before, line) = words.split_at_checked(cut.word)?;
                let fault = stray_line(before, line)?;
                if written.contains('\\') {
                    return Some(Fault { flaw: Slip::Lost(Break::Interruption).into(), ..fault });
                }
                let last_character =
                    self.script.text.floor_char_boundary(cut.range.start - 1)..cut.range.start;
                let end = self
                    .script
                    .text
                    .slice(last_character)
                    .exact_span()
                    .filter(|_| cut.kind == CutKind::MissingBackslash);
                let fault = fault.meant(Some(" \\"), end.map(|end| Span { start: end.end, ..end }));
                Some(fault.remedy("end the line before with a backslash"))
            }
        }
    }

    fn unquoted_list(self, word: &Range) -> Fault {
        let written: Text = self.script.text.slice(word.clone());
        let quotable = written.exact_span().filter(|_| !written.contains(['"', '\'', '\\']));
        let fault =
            Fault::new(Slip::Unquoted, self.span(word), shorten(&written)).named(flag_of(&written));
        fault
            .because("the shell ends the command at the `;`")
            .meant(Some(format!("\"{}\"", written.as_str())), quotable)
    }
}

pub(super) fn flag_of(word: &str) -> String {
    shorten(word.trim_matches(['"', '\'']).split('=').next().unwrap_or_default())
}

fn shorten(text: &str) -> String {
    printable(&text[..text.floor_char_boundary(LONGEST_QUOTE)])
}
