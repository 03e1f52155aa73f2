//! The parser's position, and the small tokens.

use super::{Error, Kind, Node};
use crate::source::MAX_NESTING;

pub type Parsed<T = Node> = Result<T, Error>;

pub struct Parser<'a> {
    pub text: &'a str,
    pub at: usize,
    pub error: Option<Error>,
    depth: usize,
}

pub fn is_single_quote(character: char) -> bool {
    matches!(character, '\'' | '‘' | '’')
}

pub fn is_double_quote(character: char) -> bool {
    matches!(character, '"' | '“' | '”')
}

pub fn is_quote(character: char) -> bool {
    is_single_quote(character) || is_double_quote(character)
}

pub fn ends_word(character: char) -> bool {
    character.is_whitespace() || matches!(character, ';' | '|' | '&' | '(' | ')' | '{' | '}')
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, error: None, depth: 0 }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub fn bump(&mut self) -> Option<char> {
        let character = self.peek()?;
        self.at += character.len_utf8();
        Some(character)
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        self.at += if found { token.len() } else { 0 };
        found
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        self.skip_lines();
        if self.eat(token) { Ok(()) } else { Err(Error::Unexpected(self.at)) }
    }

    pub fn take_while(&mut self, accept: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|character| !accept(character)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Takes a keyword, which may stand on a later line. Stays put if it is not there.
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        let start = self.at;
        self.skip_lines();
        let found = self.take_while(|character| !ends_word(character));
        let matches = found.eq_ignore_ascii_case(keyword);
        if !matches {
            self.at = start;
        }
        matches
    }

    /// Skips blanks, comments and continuations, but no end of a line.
    pub fn skip_blanks(&mut self) {
        loop {
            self.take_while(|character| character.is_whitespace() && character != '\n');
            if self.eat("<#") {
                self.at += self.rest().find("#>").map_or(self.rest().len(), |end| end + 2);
            } else if self.eat("#") {
                self.take_while(|character| character != '\n');
            } else if self.at_idle_backtick() {
                self.at += 1;
            } else if !self.eat("`\n") && !self.eat("`\r\n") {
                return;
            }
        }
    }

    /// Between two words of a line, as folded YAML leaves it, a backtick is a blank.
    fn at_idle_backtick(&self) -> bool {
        let after = self.rest().strip_prefix("` ");
        after.is_some_and(|it| !it.trim_start_matches([' ', '\t']).starts_with(['\r', '\n', '#']))
    }

    pub fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            self.skip_blanks();
        }
    }

    pub fn skip_separators(&mut self) {
        self.skip_lines();
        while self.eat(";") {
            self.skip_lines();
        }
    }

    pub fn at_statement_end(&mut self) -> bool {
        self.skip_blanks();
        matches!(self.peek(), None | Some('\n' | ';' | ')' | '}' | '|' | '&'))
    }

    /// Skips a bracketed type, attribute or header, and returns it with its brackets.
    pub fn skip_brackets(&mut self) -> Parsed<&'a str> {
        let start = self.at;
        let mut open = 0_usize;
        loop {
            self.skip_lines();
            if self.peek().is_some_and(is_quote) {
                self.string(self.at)?;
                continue;
            }
            match self.bump().ok_or(Error::Unexpected(start))? {
                '[' | '(' | '{' => open += 1,
                ']' | ')' | '}' if open > 1 => open -= 1,
                ']' | ')' | '}' => return Ok(&self.text[start..self.at]),
                _ => {}
            }
        }
    }

    pub fn node(&self, start: usize, kind: Kind) -> Node {
        Node { range: start..self.at, kind }
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        let result = self.deepen().and_then(|()| parse(self));
        self.depth = depth;
        result
    }

    /// Counts one more level of the tree, until the enclosing `nested` ends.
    pub fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_NESTING { Err(Error::TooDeep(self.at)) } else { Ok(()) }
    }
}
