//! Windows batch files.
//!
//! cmd expands `%NAME%` before it splits a command into words, so the tree keeps each simple
//! command as raw text, and [`words`] splits it once it is expanded.

use std::ops::Range;

use super::continuation::{CONTINUATIONS, false_continuation};
use crate::source::{MAX_NESTING, Text, UNKNOWN, UNKNOWN_WORDS};

#[derive(Debug)]
pub struct Script {
    pub statements: Vec<Statement>,
    /// Where the nesting passes the limit. Nothing after that is read.
    pub too_deep: Option<usize>,
}

#[derive(Debug)]
pub enum Statement {
    /// In lower case, without the colon.
    Label(String),
    /// The raw text of a command, continuations and redirections included. It has several parts
    /// where a line ends in a [`false_continuation`], which lies between them.
    Command(Vec<Range<usize>>),
    /// Statements in parentheses, or joined by `&`, `&&` or `|`. What follows `||` is left out.
    Block(Vec<Statement>),
    If {
        negated: bool,
        test: Test,
        then: Box<Statement>,
        otherwise: Option<Box<Statement>>,
    },
    /// `is_plain` is false where the items name files, commands or numbers to go through.
    For {
        variable: char,
        is_plain: bool,
        items: Range<usize>,
        body: Box<Statement>,
    },
}

#[derive(Debug)]
pub enum Test {
    Equal { left: Range<usize>, right: Range<usize>, ignore_case: bool },
    Defined(Range<usize>),
    Other(Range<usize>),
}

impl Statement {
    /// The simple commands within, in their order.
    pub fn commands(&self) -> Vec<&[Range<usize>]> {
        match self {
            Self::Label(_) => Vec::new(),
            Self::Command(parts) => vec![parts],
            Self::Block(statements) => statements.iter().flat_map(Self::commands).collect(),
            Self::If { then, otherwise, .. } => {
                std::iter::once(then).chain(otherwise).flat_map(|arm| arm.commands()).collect()
            }
            Self::For { body, .. } => body.commands(),
        }
    }
}

impl Test {
    pub fn range(&self) -> Range<usize> {
        match self {
            Self::Equal { left, right, .. } => left.start..right.end,
            Self::Defined(range) | Self::Other(range) => range.clone(),
        }
    }
}

pub fn parse(text: &str) -> Script {
    let mut parser = Parser::new(text);
    Script { statements: parser.statements(), too_deep: parser.too_deep }
}

/// A command without its carets and redirections, and the file that it writes.
pub fn unescape(command: &Text) -> (Text, Option<Text>) {
    let (mut plain, mut output) = (Text::default(), None);
    let mut parser = Parser::new(command);
    loop {
        let piece = parser.take_until(|byte| b"^<>".contains(&byte), false);
        let stream = command[piece.clone()].strip_suffix(['1', '2']).filter(|before| {
            parser.rest().starts_with('>') && before.ends_with(char::is_whitespace)
        });
        plain.push_slice(command, piece.start..piece.end - usize::from(stream.is_some()));
        if parser.rest().is_empty() {
            return (plain, output);
        } else if parser.eat("^") {
            let _ = parser.eat("\r\n") || parser.eat("\n");
            let escaped = parser.rest().chars().next().map_or(0, char::len_utf8);
            plain.push_slice(command, parser.at..parser.at + escaped);
            parser.at += escaped;
        } else if parser.eat(">>") || parser.eat(">") {
            let target = command.slice(parser.token());
            output = if target.starts_with('&') { output } else { words(&target).pop() };
        } else {
            parser.at += 1;
            parser.token();
        }
    }
}

/// Splits a command line as a native program does: at blanks outside quotes, with `\"` for a quote.
pub fn words(line: &Text) -> Vec<Text> {
    let mut words = Vec::new();
    let mut word: Option<Text> = None;
    let mut quoted = false;
    let mut characters = line.char_indices().peekable();
    while let Some((at, character)) = characters.next() {
        if character.is_ascii_whitespace() && !quoted {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_with(|| line.slice(at..at));
        // A closing quote after a folder's name is taken as meant, unless it ends an inner pair.
        let is_escape = line[at..].strip_prefix("\\\"").is_some_and(|after| {
            !quoted
                || word.matches('"').count() % 2 == 1
                || after.starts_with(|next: char| !next.is_ascii_whitespace())
        });
        match character {
            '\\' if is_escape => {
                characters.next();
                word.push_slice(line, at + 1..at + 2);
            }
            '"' => quoted = !quoted,
            UNKNOWN_WORDS if quoted => {
                let unknown = line.origin_of(at..at).map(|origin| Text::new(UNKNOWN, origin));
                word.push(&unknown.unwrap_or_default());
            }
            _ => word.push_slice(line, at..at + character.len_utf8()),
        }
    }
    words.extend(word);
    words
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    open_blocks: usize,
    too_deep: Option<usize>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, at: 0, depth: 0, open_blocks: 0, too_deep: None }
    }

    /// The statements up to the end of the text or of the open block.
    fn statements(&mut self) -> Vec<Statement> {
        let mut statements = Vec::new();
        loop {
            self.at = self.text.len() - self.rest().trim_start().len();
            if self.rest().is_empty() || (self.open_blocks > 0 && self.eat(")")) {
                return statements;
            }
            if self.eat(":") {
                let label = self.rest_of_line().split_whitespace().next().unwrap_or_default();
                statements.push(Statement::Label(label.to_lowercase()));
            } else {
                statements.push(self.chain());
            }
        }
    }

    fn chain(&mut self) -> Statement {
        let mut chain = vec![self.statement()];
        loop {
            self.skip_blanks();
            if self.eat("||") {
                self.statement();
            } else if self.eat("&&") || self.eat("&") || self.eat("|") {
                chain.push(self.statement());
            } else {
                return Statement::Block(chain);
            }
        }
    }

    fn statement(&mut self) -> Statement {
        if self.depth >= MAX_NESTING {
            self.too_deep.get_or_insert(self.at);
            self.at = self.text.len();
        }
        self.depth += 1;
        self.skip_blanks();
        self.eat("@");
        let statement = if self.eat("(") {
            self.open_blocks += 1;
            let statements = self.statements();
            self.open_blocks -= 1;
            Statement::Block(statements)
        } else if self.eat_keyword("rem") || self.eat("::") {
            self.rest_of_line();
            Statement::Block(Vec::new())
        } else if self.eat_keyword("if") {
            self.conditional()
        } else if self.eat_keyword("for") {
            self.repetition()
        } else {
            self.command()
        };
        self.depth -= 1;
        statement
    }

    fn command(&mut self) -> Statement {
        let mut parts = Vec::new();
        let mut start = self.at;
        let in_block = self.open_blocks > 0;
        loop {
            self.take_until(|byte| b"&|\n".contains(&byte) || (in_block && byte == b')'), true);
            let part = self.text[start..self.at].trim_end();
            if part.ends_with('>') && self.eat("&") {
                continue;
            }
            let mark = part.strip_suffix(CONTINUATIONS).filter(|before| before.ends_with(' '));
            let mark = mark.map(|before| start + before.len());
            match mark.and_then(|mark| Some((mark, false_continuation(&self.text[mark..])?))) {
                Some((mark, length)) => {
                    parts.push(start..mark);
                    start = mark + length;
                    self.at = start;
                }
                None => {
                    parts.push(start..start + part.len());
                    return Statement::Command(parts);
                }
            }
        }
    }

    fn conditional(&mut self) -> Statement {
        let ignore_case = self.eat_keyword("/i");
        let mut negated = self.eat_keyword("not");
        let start = self.at;
        let test = if self.eat_keyword("defined") {
            Test::Defined(self.token())
        } else if ["exist", "errorlevel"].iter().any(|keyword| self.eat_keyword(keyword)) {
            self.token();
            Test::Other(start..self.at)
        } else {
            self.skip_blanks();
            let left = self.take_until(|byte| byte == b'=' || byte.is_ascii_whitespace(), true);
            self.skip_blanks();
            let is_unequal = self.eat_keyword("neq");
            negated ^= is_unequal;
            if is_unequal || self.eat("==") || self.eat_keyword("equ") {
                Test::Equal { left, right: self.token(), ignore_case }
            } else {
                self.token();
                self.token();
                Test::Other(start..self.at)
            }
        };
        let then = self.chain().into();
        let otherwise = self.eat_keyword("else").then(|| self.chain().into());
        Statement::If { negated, test, then, otherwise }
    }

    fn repetition(&mut self) -> Statement {
        let header = &self.text[self.take_until(|byte| b"(\n".contains(&byte), true)];
        let variable = header.rsplit_once('%').and_then(|(_, name)| name.chars().next());
        let Some(variable) = variable.filter(|_| self.eat("(")) else {
            return Statement::Block(Vec::new());
        };
        let items = self.take_until(|byte| byte == b')', true);
        self.eat(")");
        self.eat_keyword("do");
        let is_plain = header.trim_start().starts_with('%');
        Statement::For { variable, is_plain, items, body: self.chain().into() }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn rest_of_line(&mut self) -> &'a str {
        let line = self.rest().split('\n').next().unwrap_or_default();
        self.at += line.len();
        line
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        self.at += if found { token.len() } else { 0 };
        found
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        let found = self.rest().split_at_checked(keyword.len()).is_some_and(|(word, after)| {
            word.eq_ignore_ascii_case(keyword)
                && after.chars().next().is_none_or(|next| next.is_whitespace() || next == '(')
        });
        self.at += if found { keyword.len() } else { 0 };
        found
    }

    fn skip_blanks(&mut self) {
        while [" ", "\t", "\r", "^\n", "^\r\n"].iter().any(|blank| self.eat(blank)) {}
    }

    fn token(&mut self) -> Range<usize> {
        self.skip_blanks();
        self.take_until(|byte| byte.is_ascii_whitespace(), true)
    }

    /// Moves to the first byte outside quotes that `stops`. A quote ends with its line.
    fn take_until(&mut self, stops: impl Fn(u8) -> bool, skip_escapes: bool) -> Range<usize> {
        let start = self.at;
        let bytes = self.text.as_bytes();
        let mut quoted = false;
        while let Some(&byte) = bytes.get(self.at) {
            quoted = (quoted != (byte == b'"')) && byte != b'\n';
            if !quoted && stops(byte) {
                break;
            }
            self.at += match &bytes[self.at..] {
                [b'^', b'\r', b'\n', ..] if skip_escapes && !quoted => 3,
                [b'^', _, ..] if skip_escapes && !quoted => 2,
                _ => 1,
            };
        }
        start..self.at
    }
}
