//! Commands that hold other commands.

use std::sync::Arc;

use super::words::Until;
use super::{
    CaseArm, Command, ErrorKind, Kind, List, Parsed, Parser, Range, Word, ends_word, inside_length,
};

/// Of a function.
const LONGEST_NAME: usize = 1024;

impl Parser<'_> {
    pub(super) fn command(&mut self) -> Parsed<Command> {
        self.skip_blanks();
        self.skip_time_keyword();
        let start = self.at;
        let Some(kind) = self.compound()? else {
            return self.simple();
        };
        let mut command = Command::new(start..self.at, kind);
        self.skip_blanks();
        while self.redirection(&mut command.redirections)? {
            self.skip_blanks();
        }
        Ok(command)
    }

    fn skip_time_keyword(&mut self) {
        let start = self.at;
        if self.eat_token("time") {
            self.skip_blanks();
            if self.peek() != Some(b'(') && !matches!(self.token(), "{" | "for" | "if" | "while") {
                self.at = start;
            }
        }
    }

    fn compound(&mut self) -> Parsed<Option<Kind>> {
        if let Some(expression) = self.arithmetic() {
            return Ok(Some(Kind::Arithmetic(expression)));
        }
        if self.is_at_closer() {
            return Err(self.unexpected());
        }
        let token = if self.peek() == Some(b'(') { "(" } else { self.token() };
        let opener = self.at..self.at + token.len();
        self.at = opener.end;
        Ok(Some(match token {
            "(" => Kind::Subshell(self.list_until(")", &opener)?),
            "{" => Kind::Group(self.list_until("}", &opener)?),
            "if" => self.conditional(&opener)?,
            "while" | "until" => {
                let condition = self.list()?;
                Kind::While { condition, body: self.loop_body(&opener)?, until: token == "until" }
            }
            "for" | "select" => self.for_loop(&opener)?,
            "case" => self.case(&opener)?,
            "[[" => self.test(&opener)?,
            "function" => {
                let name = self.required_word()?.range;
                self.eat_empty_parentheses();
                self.function(name)?
            }
            _ => {
                let rest = self.rest().bytes().take(LONGEST_NAME);
                self.at += rest.take_while(|byte| !ends_word(*byte) && byte.is_ascii()).count();
                let name = opener.start..self.at;
                if self.text[name.clone()].contains(['=', '$', '"', '\''])
                    || !self.eat_empty_parentheses()
                {
                    self.at = opener.start;
                    return Ok(None);
                }
                self.function(name)?
            }
        }))
    }

    /// Reads `((…))`, if that is next, and returns its inside.
    pub(super) fn arithmetic(&mut self) -> Option<Range> {
        /// Keeps a long run of parentheses from being scanned again and again.
        const LONGEST: usize = 2000;
        let inside = self.rest().strip_prefix("((")?;
        let length = inside_length(inside, *b"()", LONGEST)?;
        inside[length..].strip_prefix("))")?;
        let range = self.at + 2..self.at + 2 + length;
        self.at = range.end + 2;
        Some(range)
    }

    pub(super) fn list_until(&mut self, closer: &'static str, opener: &Range) -> Parsed<List> {
        let list = self.list()?;
        self.close(closer, opener)?;
        Ok(list)
    }

    fn conditional(&mut self, opener: &Range) -> Parsed<Kind> {
        let mut arms = Vec::new();
        loop {
            arms.push((self.list_until("then", opener)?, self.list()?));
            if !self.eat_token("elif") {
                break;
            }
        }
        let otherwise = if self.eat_token("else") { self.list()? } else { Vec::new() };
        self.close("fi", opener)?;
        Ok(Kind::If { arms, otherwise })
    }

    fn for_loop(&mut self, opener: &Range) -> Parsed<Kind> {
        self.skip_blanks();
        if self.arithmetic().is_some() {
            return Ok(Kind::Count(self.loop_body(opener)?));
        }
        let variable = self.required_word()?.range;
        self.skip_lines();
        let words = if self.eat_token("in") { Some(self.words_of_line()?) } else { None };
        Ok(Kind::For { variable, words, body: self.loop_body(opener)? })
    }

    fn words_of_line(&mut self) -> Parsed<Vec<Word>> {
        let mut words = Vec::new();
        loop {
            self.skip_blanks_and_comment();
            if matches!(self.peek(), None | Some(b'\n' | b';')) {
                return Ok(words);
            }
            words.push(self.required_word()?);
        }
    }

    fn loop_body(&mut self, opener: &Range) -> Parsed<List> {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines();
        if self.eat_token("{") {
            return self.list_until("}", opener);
        }
        self.close("do", opener)?;
        self.list_until("done", opener)
    }

    fn case(&mut self, opener: &Range) -> Parsed<Kind> {
        let subject = self.required_word()?;
        self.skip_lines();
        self.close("in", opener)?;
        let mut arms = Vec::new();
        loop {
            self.skip_lines();
            if self.peek().is_none() || self.token() == "esac" {
                break;
            }
            let (patterns, body) = (self.patterns(opener)?, self.list()?);
            let falls_through = self.eat(";&");
            arms.push(CaseArm { patterns, body, falls_through });
            if !(falls_through || self.eat(";;&") || self.eat(";;")) {
                break;
            }
        }
        self.close("esac", opener)?;
        Ok(Kind::Case { subject, arms })
    }

    fn patterns(&mut self, opener: &Range) -> Parsed<Vec<Word>> {
        self.eat("(");
        let mut patterns = Vec::new();
        loop {
            patterns.push(self.required_word()?);
            self.skip_blanks();
            if !self.eat("|") {
                self.close(")", opener)?;
                return Ok(patterns);
            }
        }
    }

    fn test(&mut self, opener: &Range) -> Parsed<Kind> {
        let mut words: Vec<Word> = Vec::new();
        loop {
            self.skip_lines();
            let start = self.at;
            if self.eat_token("]]") {
                return Ok(Kind::Test(words));
            } else if self.peek().is_none() {
                return Err((ErrorKind::Unclosed("]]"), opener.clone()));
            }
            let is_regex = words.last().is_some_and(|last| &self.text[last.range.clone()] == "=~");
            let word = if is_regex {
                self.word(Until::EndOfRegex)?
            } else if ["&&", "||", "(", ")", "<", ">"].iter().any(|operator| self.eat(operator)) {
                Word { range: start..self.at, parts: Vec::new() }
            } else {
                self.required_word()?
            };
            words.push(word);
        }
    }

    fn eat_empty_parentheses(&mut self) -> bool {
        let blanks = [' ', '\t'];
        let inside = self.rest().trim_start_matches(blanks).strip_prefix('(');
        let after = inside.and_then(|inside| inside.trim_start_matches(blanks).strip_prefix(')'));
        after.inspect(|after| self.at = self.text.len() - after.len()).is_some()
    }

    fn function(&mut self, name: Range) -> Parsed<Kind> {
        self.skip_lines();
        Ok(Kind::Function { name, body: Arc::new(self.nested(Self::command)?) })
    }
}
