//! Simple commands: assignments, words and redirections, and the places where one is cut short.

use super::words::Until;
use super::{
    Assignment, Command, Cut, CutKind, Kind, LONGEST_INDEX, Parsed, Parser, Part, PartKind,
    Redirection, Simple, Value, Word, first_word, name_length,
};

const DECLARATIONS: [&str; 6] = ["export", "local", "declare", "typeset", "readonly", "let"];
/// What people run after a `;` with no blank around it.
const COMMON_COMMANDS: &str = "bash bazel break cat cd cmake continue cp ctest do done echo else \
    esac exit export fi for if ls make mkdir msbuild mv ninja nmake pip popd pushd python python3 \
    return rm set sh sudo then time true xcodebuild";

/// A here-document whose body has yet to come.
pub(super) struct HereDocument {
    index: usize,
    delimiter: String,
    is_literal: bool,
    strips_tabs: bool,
}

impl Parser<'_> {
    pub(super) fn simple(&mut self) -> Parsed<Command> {
        let mut range = self.at..self.at;
        let mut simple = Simple::default();
        let mut redirections = Vec::new();
        loop {
            self.skip_blanks();
            if self.blank_after_backslash(&mut simple, range.start) {
                continue;
            }
            match self.peek() {
                Some(b'\n' | b'#') if self.flag_on_next_line(&mut simple, range.end) => continue,
                Some(b'#') => break,
                _ if self.redirection(&mut redirections)? => {}
                _ if self.is_at_word() => self.assignment_or_word(&mut simple)?,
                _ => break,
            }
            range.end = self.at;
        }
        if range.is_empty() {
            return Err(self.unexpected());
        }
        Ok(Command { range, kind: Kind::Simple(simple), redirections })
    }

    fn assignment_or_word(&mut self, simple: &mut Simple) -> Parsed<()> {
        let program = simple.words.first().map(|word| &self.text[word.range.clone()]);
        if program.is_none_or(|program| DECLARATIONS.contains(&program))
            && let Some(assignment) = self.assignment()?
        {
            simple.assignments.push(assignment);
            return Ok(());
        }
        let mut word = self.word(Until::Blank)?;
        let is_definition = self.text[word.range.clone()].starts_with("-D")
            || simple.words.last().is_some_and(|last| &self.text[last.range.clone()] == "-D");
        while program.is_some() && self.is_at_list_separator(&word, is_definition) {
            let range = self.at..self.at + 1;
            self.at = range.end;
            let entry = self.word(Until::Blank)?;
            word.parts.push(Part { range: range.clone(), quoted: true, kind: PartKind::Literal });
            word.parts.extend(entry.parts);
            word.range.end = self.at;
            simple.cuts.push(Cut { kind: CutKind::Semicolon, range, word: simple.words.len() });
        }
        simple.words.push(word);
        Ok(())
    }

    /// Whether a `;` is next that stands within a value: `-DARCHS=80;90`.
    fn is_at_list_separator(&self, word: &Word, is_definition: bool) -> bool {
        let Some(after) = self.rest().strip_prefix(';') else { return false };
        let written = &self.text[word.range.clone()];
        let entry = first_word(after);
        let is_number = entry.starts_with(|first: char| first.is_ascii_digit());
        let is_plain = entry
            .starts_with(|first: char| first.is_ascii_alphabetic() || "/-".contains(first))
            && !entry.contains('=')
            && !entry.ends_with(".sh")
            && !COMMON_COMMANDS.split(' ').any(|command| entry.rsplit('/').next() == Some(command));
        // A switch is no list, so whatever follows it is a command.
        let is_switch = ["=ON", "=OFF", "=TRUE", "=FALSE"].iter().any(|end| written.ends_with(end));
        written.contains('=') && !is_switch && (is_number || (is_plain && is_definition))
    }

    fn assignment(&mut self) -> Parsed<Option<Assignment>> {
        let name = self.at..self.at + name_length(self.rest());
        let after = &self.text[name.end..];
        let index_length = match after.strip_prefix('[') {
            Some(index) => index
                .bytes()
                .take(LONGEST_INDEX)
                .position(|byte| byte == b']')
                .map_or(0, |at| at + 2),
            None => 0,
        };
        let append = after[index_length..].starts_with("+=");
        if name.is_empty() || !(append || after[index_length..].starts_with('=')) {
            return Ok(None);
        }
        let index =
            (index_length > 0).then(|| self.inner_word(name.end + 1..name.end + index_length - 1));
        self.at = name.end + index_length + 1 + usize::from(append);
        let value = if self.eat("(") {
            Value::Array(self.array()?)
        } else {
            Value::Scalar(self.word(Until::Blank)?)
        };
        Ok(Some(Assignment { name, index, append, value }))
    }

    fn array(&mut self) -> Parsed<Vec<Word>> {
        let opener = self.at - 1..self.at;
        let mut words = Vec::new();
        self.skip_lines();
        while self.is_at_word() {
            words.push(self.word(Until::Blank)?);
            self.skip_lines();
        }
        self.close(")", &opener)?;
        Ok(words)
    }

    /// Reads a backslash that only blanks or a comment follow. Goes on to the next line if that
    /// looks like a part of the command.
    fn blank_after_backslash(&mut self, simple: &mut Simple, command_start: usize) -> bool {
        let Some(after) = self.rest().strip_prefix('\\') else { return false };
        let beyond = after.trim_start_matches([' ', '\t']);
        let is_last = beyond.is_empty() || beyond.starts_with(['\r', '\n', '#']);
        if beyond.len() == after.len() || !is_last || simple.words.is_empty() {
            return false;
        }
        let range = self.at..self.text.len() - beyond.len();
        self.at = self.line_end(self.at);
        let next_line = self.rest().strip_prefix('\n').unwrap_or_default();
        let first_line = self.text[..command_start].rsplit('\n').next().unwrap_or_default();
        let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let goes_on = indent(next_line) > indent(first_line)
            || continues_command(&next_line[indent(next_line)..]);
        self.at += usize::from(goes_on && self.waiting.is_empty());
        simple.cuts.push(Cut {
            kind: CutKind::BlankAfterBackslash,
            range,
            word: simple.words.len(),
        });
        true
    }

    /// At the end of a command's line, goes on to a line that can only be a part of it.
    fn flag_on_next_line(&mut self, simple: &mut Simple, last_word_end: usize) -> bool {
        if simple.words.is_empty() || !self.waiting.is_empty() {
            return false;
        }
        let mut next = self.rest().trim_start();
        while next.starts_with('#') {
            next = next.split_once('\n').unwrap_or_default().1.trim_start();
        }
        if !continues_command(next) {
            return false;
        }
        self.at = self.text.len() - next.len();
        let range = last_word_end..self.at;
        let kind = match self.text[range.clone()].trim_matches([' ', '\t', '\r']) {
            "\n" => CutKind::MissingBackslash,
            _ => CutKind::Interruption,
        };
        simple.cuts.push(Cut { kind, range, word: simple.words.len() });
        true
    }

    /// Reads a redirection, if one is next.
    pub(super) fn redirection(&mut self, redirections: &mut Vec<Redirection>) -> Parsed<bool> {
        const OPERATORS: [&str; 12] =
            ["&>>", "&>", "<<<", "<<-", "<<", "<>", "<&", "<", ">>", ">&", ">|", ">"];
        let rest = self.rest();
        let (descriptor, after) =
            rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        let operator = OPERATORS.into_iter().find(|operator| after.starts_with(operator));
        let Some(operator) =
            operator.filter(|_| !after.starts_with("<(") && !after.starts_with(">("))
        else {
            return Ok(false);
        };
        self.at += descriptor.len() + operator.len();
        let word = self.required_word()?;
        let redirection = match operator {
            "<<" | "<<-" => self.announce_here_document(&word, operator == "<<-"),
            "<<<" => Redirection::HereString(word),
            "<" | "<>" | "<&" => Redirection::Read(word),
            ">&" => Redirection::Divert,
            _ => Redirection::Write { file: word, append: operator.ends_with(">>") },
        };
        if matches!(descriptor, "" | "0" | "1") {
            redirections.push(redirection);
        }
        Ok(true)
    }

    fn announce_here_document(&mut self, delimiter: &Word, strips_tabs: bool) -> Redirection {
        let written = &self.text[delimiter.range.clone()];
        let delimiter = written.replace(['\'', '"', '\\'], "");
        let index = self.script.here_documents.len();
        self.script.here_documents.push(Word::default());
        let is_literal = delimiter.len() < written.len();
        self.waiting.push(HereDocument { index, delimiter, is_literal, strips_tabs });
        Redirection::HereDocument(index)
    }

    pub(super) fn here_document_bodies(&mut self) {
        for document in std::mem::take(&mut self.waiting) {
            let mut body = self.at..self.at;
            for line in self.rest().split_inclusive('\n') {
                self.at += line.len();
                let line = if document.strips_tabs { line.trim_start_matches('\t') } else { line };
                if line.trim_end_matches(['\r', '\n']) == document.delimiter {
                    break;
                }
                body.end = self.at;
            }
            self.script.here_documents[document.index] = if document.is_literal {
                Word::of(body, PartKind::Literal)
            } else {
                let word = self.within(body.clone(), |parser| parser.word(Until::EndOfDocument));
                word.unwrap_or_else(|_| Word::of(body, PartKind::Unknown))
            };
        }
    }
}

/// Whether a line starts with what no command is called: a flag, a Bazel label or `..`.
fn continues_command(line: &str) -> bool {
    let word = first_word(line);
    let bare = word.trim_start_matches(['"', '\'']);
    let name = bare.trim_start_matches('-');
    let is_flag = (1..=2).contains(&(bare.len() - name.len()))
        && name.starts_with(|first: char| first.is_ascii_alphabetic());
    let is_label =
        name.strip_prefix("//").is_some_and(|path| path.contains(':') || path.ends_with("..."));
    (is_flag || is_label || bare == "..") && !line[word.len()..].starts_with('(')
}
