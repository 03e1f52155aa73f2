//! The shell language as bash reads it.
//!
//! Markers for unknown text are ordinary word characters, and a carriage return is a blank.

mod compound;
mod parameters;
mod quotes;
mod simple;
mod tree;
mod words;

pub use tree::{
    Assignment, CaseArm, Command, Cut, CutKind, Error, ErrorKind, Joiner, Kind, List, Operation,
    Parameter, Part, PartKind, Range, Redirection, Script, Simple, Value, Word,
};

use crate::source::{MAX_NESTING, is_name_character};

/// Each error may cost a pass over the rest of the text.
pub const MOST_ERRORS: usize = 32;
/// Of an array. It keeps a long run of brackets from being scanned again and again.
const LONGEST_INDEX: usize = 200;
/// The words that end a list of commands.
const CLOSERS: [&str; 8] = ["then", "elif", "else", "fi", "do", "done", "esac", "}"];

pub fn parse(text: &str) -> Script {
    let mut script = read(text);
    quotes::trace_back(text, &mut script, |mended| read(mended).errors.is_empty());
    script
}

fn read(text: &str) -> Script {
    let mut parser =
        Parser { text, at: 0, depth: 0, waiting: Vec::new(), script: Script::default() };
    loop {
        parser.skip_lines();
        let command_start = parser.at;
        if parser.peek().is_none() || parser.script.errors.len() == MOST_ERRORS {
            return parser.script;
        }
        match parser.terminated_command() {
            Ok(command) => parser.script.commands.push(command),
            Err((kind, range)) => {
                parser.script.errors.push(Error { kind, range, command_start });
                parser.waiting.clear();
                parser.depth = 0;
                parser.at = parser.line_end(command_start);
            }
        }
    }
}

/// The length of the variable's name that `text` starts with.
pub fn name_length(text: &str) -> usize {
    if text.starts_with(|first: char| first.is_ascii_digit()) {
        return 0;
    }
    text.bytes().take_while(|byte| is_name_character(*byte)).count()
}

type Parsed<Tree> = Result<Tree, (ErrorKind, Range)>;

struct Parser<'a> {
    /// Cut short while the inside of backquotes or of a here-document is read.
    text: &'a str,
    at: usize,
    depth: usize,
    /// The here-documents that start after this line.
    waiting: Vec<simple::HereDocument>,
    script: Script,
}

impl<'a> Parser<'a> {
    fn list(&mut self) -> Parsed<List> {
        self.nested(|parser| {
            let mut commands = Vec::new();
            loop {
                parser.skip_lines();
                if parser.is_at_closer() {
                    return Ok(commands);
                }
                commands.push(parser.terminated_command()?);
            }
        })
    }

    fn is_at_closer(&self) -> bool {
        matches!(self.rest().as_bytes(), [] | [b')', ..] | [b';', b';' | b'&', ..])
            || CLOSERS.contains(&self.token())
    }

    fn terminated_command(&mut self) -> Parsed<Command> {
        let command = self.chain()?;
        self.skip_blanks_and_comment();
        if self.is_at_closer() || self.peek() == Some(b'\n') || self.eat(";") || self.eat("&") {
            Ok(command)
        } else {
            Err(self.unexpected())
        }
    }

    fn chain(&mut self) -> Parsed<Command> {
        let first = self.pipeline()?;
        let mut links = Vec::new();
        let mut range = first.range.clone();
        loop {
            self.skip_blanks();
            let joiner = if self.eat("&&") {
                Joiner::And
            } else if self.eat("||") {
                Joiner::Or
            } else if links.is_empty() {
                return Ok(first);
            } else {
                return Ok(Command::new(range, Kind::Chain(Box::new(first), links)));
            };
            self.skip_lines();
            let next = self.pipeline()?;
            range.end = next.range.end;
            links.push((joiner, next));
        }
    }

    fn pipeline(&mut self) -> Parsed<Command> {
        self.skip_blanks();
        let start = self.at;
        if self.eat_token("!") {
            let negated = self.nested(Self::pipeline)?;
            return Ok(Command::new(start..negated.range.end, Kind::Not(Box::new(negated))));
        }
        let first = self.command()?;
        if !self.eat_pipe() {
            return Ok(first);
        }
        let mut commands = vec![first];
        loop {
            self.skip_lines();
            let next = self.command()?;
            let end = next.range.end;
            commands.push(next);
            if !self.eat_pipe() {
                return Ok(Command::new(start..end, Kind::Pipeline(commands)));
            }
        }
    }

    fn eat_pipe(&mut self) -> bool {
        self.skip_blanks();
        !self.rest().starts_with("||") && (self.eat("|&") || self.eat("|"))
    }

    fn nested<Tree>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<Tree>) -> Parsed<Tree> {
        if self.depth >= MAX_NESTING {
            return Err((ErrorKind::TooDeep, self.at..self.at));
        }
        self.depth += 1;
        let tree = parse(self);
        self.depth -= 1;
        tree
    }

    /// Parses `range` as if it were all the text, and leaves the position alone.
    fn within<Tree>(&mut self, range: Range, parse: impl FnOnce(&mut Self) -> Tree) -> Tree {
        let outer = (self.text, self.at, std::mem::take(&mut self.waiting));
        (self.text, self.at) = (&self.text[..range.end], range.start);
        let tree = parse(self);
        (self.text, self.at, self.waiting) = outer;
        tree
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    /// The start of the next word: enough to tell a keyword.
    fn token(&self) -> &'a str {
        const ENOUGH: usize = 64;
        let rest = self.rest();
        let length = rest.bytes().take(ENOUGH).take_while(|byte| !ends_word(*byte)).count();
        let token = &rest[..rest.floor_char_boundary(length)];
        token.strip_suffix('\\').unwrap_or(token)
    }

    fn eat(&mut self, expected: &str) -> bool {
        let found = self.rest().starts_with(expected);
        self.at += if found { expected.len() } else { 0 };
        found
    }

    fn eat_token(&mut self, expected: &str) -> bool {
        self.token() == expected && self.eat(expected)
    }

    /// Reads the token that closes `opener`.
    fn close(&mut self, closer: &'static str, opener: &Range) -> Parsed<()> {
        if self.eat_token(closer) || (closer == ")" && self.eat(closer)) {
            Ok(())
        } else if self.peek().is_none() {
            Err((ErrorKind::Unclosed(closer), opener.clone()))
        } else {
            Err(self.unexpected())
        }
    }

    fn unexpected(&self) -> (ErrorKind, Range) {
        let end = self.text.ceil_char_boundary(self.at + self.token().len().max(1));
        (ErrorKind::Unexpected, self.at..end)
    }

    fn line_end(&self, from: usize) -> usize {
        self.text[from..].find('\n').map_or(self.text.len(), |length| from + length)
    }

    fn eat_continuation(&mut self) -> bool {
        if self.rest().starts_with("\\\r\n") {
            self.script.escaped_returns.push(self.at);
        }
        self.eat("\\\n") || self.eat("\\\r\n")
    }

    fn skip_blanks(&mut self) {
        loop {
            match self.peek() {
                Some(b' ' | b'\t' | b'\r') => self.at += 1,
                Some(b'\\') if self.eat_continuation() => {}
                _ => return,
            }
        }
    }

    fn skip_blanks_and_comment(&mut self) {
        self.skip_blanks();
        if self.peek() == Some(b'#') {
            self.at = self.line_end(self.at);
        }
    }

    fn skip_lines(&mut self) {
        self.skip_blanks_and_comment();
        while self.eat("\n") {
            self.here_document_bodies();
            self.skip_blanks_and_comment();
        }
    }
}

impl Command {
    fn new(range: Range, kind: Kind) -> Self {
        Self { range, kind, redirections: Vec::new() }
    }
}

fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

fn first_word(text: &str) -> &str {
    &text[..text.bytes().take_while(|byte| !ends_word(*byte)).count()]
}

/// How far it is to the bracket that closes an open one.
fn inside_length(inside: &str, [open, close]: [u8; 2], longest: usize) -> Option<usize> {
    let mut depth = 0;
    inside.bytes().take(longest).position(|byte| {
        depth += i32::from(byte == open) - i32::from(byte == close);
        depth < 0
    })
}
