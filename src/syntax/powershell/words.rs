//! Commands, their bare words, and strings.

use super::cursor::{Parsed, Parser, ends_word, is_double_quote, is_quote, is_single_quote};
use super::{Argument, Command, Error, Kind, Node, Trap};
use crate::source::is_word_character;
use crate::syntax::continuation::false_continuation;

impl Parser<'_> {
    pub fn command(&mut self) -> Parsed {
        let start = self.at;
        let is_sourced = [". ", ".\t"].iter().any(|operator| self.eat(operator));
        self.eat("&");
        if self.at_statement_end() {
            return Err(Error::Unexpected(self.at));
        }
        self.arguments(start, Command { is_sourced, arguments: Vec::new(), output: None })
    }

    /// An expression before a redirection is the command `echo` with one argument.
    pub fn redirected(&mut self, value: Node) -> Parsed {
        let start = value.range.start;
        let letters = "echo".chars().map(|letter| self.node(start, Kind::Escape(letter)));
        let echo = self.node(start, Kind::Word(letters.collect()));
        let arguments = [echo, value].map(|node| Argument { node, trap: None }).into();
        self.arguments(start, Command { is_sourced: false, arguments, output: None })
    }

    fn arguments(&mut self, start: usize, mut command: Command) -> Parsed {
        let mut end = self.at;
        while !self.at_statement_end() {
            if self.at_redirection() {
                command.output = self.redirection()?.or(command.output);
            } else if let Some(length) = false_continuation(self.rest()) {
                let node = Node { range: self.at..self.at + 1, kind: Kind::Literal };
                command.arguments.push(Argument { node, trap: Some(Trap::FalseContinuation) });
                self.at += length;
            } else if self.eat("--%") {
                // The rest of the line goes to the program unparsed.
                let from = self.at;
                self.take_while(|character| !matches!(character, '\r' | '\n' | '|'));
                command
                    .arguments
                    .push(Argument { node: self.node(from, Kind::Unknown), trap: None });
            } else {
                let from = self.at;
                let node = self.list()?;
                let trap = trap_in(&self.text[from..self.at], from);
                command.arguments.push(Argument { node, trap });
            }
            end = self.at;
        }
        Ok(Node { range: start..end, kind: Kind::Command(command) })
    }

    pub fn at_redirection(&self) -> bool {
        matches!(self.rest().as_bytes(), [b'>', ..] | [b'1'..=b'6' | b'*', b'>', ..])
    }

    /// The file that is written, if it is not another stream.
    fn redirection(&mut self) -> Parsed<Option<Box<Node>>> {
        self.take_while(|character| character != '>');
        self.take_while(|character| character == '>');
        if self.eat("&") {
            self.bump();
            return Ok(None);
        }
        self.skip_blanks();
        Ok(Some(self.word()?.into()))
    }

    /// Words with commas between them. Without blanks, a native program gets them as one.
    fn list(&mut self) -> Parsed {
        let start = self.at;
        let mut items = vec![self.word()?];
        loop {
            let end = self.at;
            self.skip_blanks();
            if !self.eat(",") {
                self.at = end;
                break;
            }
            self.skip_lines();
            items.push(self.word()?);
        }
        if items.len() > 1 {
            return Ok(self.node(start, Kind::Array(items)));
        }
        items.pop().ok_or(Error::Unexpected(start))
    }

    pub fn word(&mut self) -> Parsed {
        self.nested(|parser| {
            let start = parser.at;
            let rest = parser.rest();
            let openers = ["(", "$(", "@(", "@{", "{", "@\"", "@'"];
            if rest.starts_with(is_quote) || openers.iter().any(|open| rest.starts_with(open)) {
                return parser.primary().and_then(|value| parser.postfix(value));
            }
            if let Some(sigil @ ('$' | '@')) = parser.bump() {
                let name = parser.variable_name();
                let is_whole = parser.peek().is_none_or(|next| ends_word(next) || next == ',');
                if sigil == '@' && is_whole {
                    return Ok(parser.node(start, Kind::Splat(name)));
                }
                if sigil == '$' && (is_whole || parser.at_member() || parser.peek() == Some('[')) {
                    return parser.postfix(parser.node(start, Kind::Variable(name)));
                }
            }
            parser.at = start;
            parser.bare_word()
        })
    }

    fn bare_word(&mut self) -> Parsed {
        let start = self.at;
        let mut parts = Vec::new();
        while let Some(next) = self.peek() {
            let ends_item = next == ','
                && self.rest()[1..].starts_with(|after: char| {
                    after.is_whitespace() || is_quote(after) || after == '$'
                });
            let is_continuation = ["`\n", "`\r"].iter().any(|end| self.rest().starts_with(end));
            if ends_word(next) || ends_item || is_continuation {
                break;
            }
            if is_quote(next) {
                parts.push(self.string(start)?);
            } else {
                self.expandable_part(&mut parts)?;
            }
        }
        if parts.is_empty() {
            return Err(Error::Unexpected(start));
        }
        Ok(self.node(start, Kind::Word(parts)))
    }

    /// A quoted string in the word that starts at `word_start`.
    pub fn string(&mut self, word_start: usize) -> Parsed {
        let start = self.at;
        let expands = self.bump().is_some_and(is_double_quote);
        let closes = if expands { is_double_quote } else { is_single_quote };
        let mut parts = Vec::new();
        loop {
            let next = self.peek().ok_or(Error::UnclosedQuote(word_start..start))?;
            if closes(next) {
                self.bump();
                if !self.peek().is_some_and(closes) {
                    return Ok(self.node(start, Kind::Word(parts)));
                }
                self.literal_part(&mut parts);
            } else if expands {
                self.expandable_part(&mut parts)?;
            } else {
                self.literal_part(&mut parts);
            }
        }
    }

    /// A here-string, after its `@`.
    pub fn here_string(&mut self, start: usize) -> Parsed {
        let quote = self.bump().filter(|quote| is_quote(*quote)).ok_or(Error::Unexpected(start))?;
        self.take_while(|character| character != '\n');
        let body_start = self.at + 1;
        let closer = format!("\n{quote}@");
        let Some(length) = self.rest().find(&closer) else {
            self.at = self.text.len();
            return Err(Error::Unexpected(start));
        };
        let end = self.at + length;
        let body_end = self.text[..end].strip_suffix('\r').map_or(end, str::len);
        let mut parts = Vec::new();
        self.at = body_start;
        while self.at < body_end {
            if is_double_quote(quote) {
                self.expandable_part(&mut parts)?;
            } else {
                self.literal_part(&mut parts);
            }
        }
        self.at = self.at.max(end + closer.len());
        Ok(self.node(start, Kind::Word(parts)))
    }

    /// One variable, subexpression, escape or plain character.
    fn expandable_part(&mut self, parts: &mut Vec<Node>) -> Parsed<()> {
        let start = self.at;
        let after_dollar = self.rest().strip_prefix('$').and_then(|rest| rest.chars().next());
        if after_dollar.is_some_and(|next| is_word_character(next) || "({".contains(next)) {
            parts.push(self.nested(Self::primary)?);
        } else if self.eat("`") && (self.eat("n") || self.eat("r")) {
            parts.push(self.node(start, Kind::Escape('\n')));
        } else {
            self.literal_part(parts);
        }
        Ok(())
    }

    fn literal_part(&mut self, parts: &mut Vec<Node>) {
        let start = self.at;
        self.bump();
        match parts.last_mut() {
            Some(Node { range, kind: Kind::Literal }) if range.end == start => range.end = self.at,
            _ => parts.push(self.node(start, Kind::Literal)),
        }
    }
}

/// The name of a parameter runs up to a dot or a colon. A quote in it makes it a plain word.
fn trap_in(word: &str, offset: usize) -> Option<Trap> {
    if !word.strip_prefix('-')?.starts_with(char::is_alphabetic) {
        return None;
    }
    let stops = |character| is_quote(character) || ".:[,({`".contains(character);
    let (name, rest) = word.split_at(word.find(stops).unwrap_or(word.len()));
    // `$<CONFIG>` is meant for CMake.
    let starts_variable = |next: char| is_word_character(next) || "{(".contains(next);
    if !name.contains('=') || rest.starts_with(|next| is_quote(next) || next == '`') {
        None
    } else if name.match_indices('$').any(|(at, _)| word[at + 1..].starts_with(starts_variable)) {
        Some(Trap::Unexpanded)
    } else {
        rest.starts_with('.').then_some(Trap::SplitAtDot(offset + name.len()))
    }
}
