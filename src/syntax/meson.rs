//! As much of Meson's language as declarations take: calls, and the literals that they are given.

use std::ops::Range;

use crate::source::{MAX_NESTING, Text, is_name_character, pattern};

#[derive(Clone, Debug)]
pub enum Literal {
    /// A string without its quotes, a number or a boolean.
    Scalar(Text),
    List(Vec<Literal>),
    Dictionary(Vec<(Text, Literal)>),
    /// Any other expression.
    Computed,
}

#[derive(Debug)]
pub struct Call {
    pub function: Text,
    pub positional: Vec<Literal>,
    pub keywords: Vec<(Text, Literal)>,
}

#[derive(Clone, Debug)]
pub struct Error {
    pub offset: usize,
    pub message: &'static str,
}

/// The calls of these functions, wherever they stand, up to the first error.
pub fn calls_of(code: &Text, functions: &[&str]) -> (Vec<Call>, Option<Error>) {
    let mut parser = Parser::new(code);
    let mut calls = Vec::new();
    let mut previous = "";
    while let Some(token) = parser.advance() {
        let word = &code[token.clone()];
        if functions.contains(&word) && previous != "." && parser.take("(") {
            calls.push(parser.call(token));
        }
        previous = word;
    }
    (calls, parser.error)
}

/// The same for a file that may hold nothing else.
pub fn only_calls(code: &Text, function: &str) -> (Vec<Call>, Option<Error>) {
    let mut parser = Parser::new(code);
    let mut calls = Vec::new();
    while let Some(token) = parser.advance() {
        if code[token.clone()] != *function || !parser.take("(") {
            parser.fail(token.start, "only declarations of options may stand here");
            break;
        }
        let call = parser.call(token.clone());
        if !matches!(call.positional[..], [Literal::Scalar(_)]) {
            parser.fail(token.start, "an option needs one name, and a comma after it");
        }
        calls.extend(parser.error.is_none().then_some(call));
    }
    (calls, parser.error)
}

/// A text that is one expression.
pub fn literal(code: &Text) -> Literal {
    let mut parser = Parser::new(code);
    let literal = parser.sum(0);
    if parser.next.is_some() || parser.error.is_some() { Literal::Computed } else { literal }
}

/// Whether a meson.build is the first of a project, which starts with `project()`.
pub fn starts_project(code: &str) -> bool {
    let mut lines = code.lines().map(str::trim_start);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with('#'));
    first.and_then(|it| it.strip_prefix("project")).is_some_and(|it| it.trim().starts_with('('))
}

impl Call {
    pub fn keyword(&self, name: &str) -> Option<&Literal> {
        self.keywords.iter().find(|(key, _)| key.as_str() == name).map(|(_, value)| value)
    }

    pub fn first(&self) -> Option<&Text> {
        self.positional.first()?.scalar()
    }
}

impl Literal {
    pub fn scalar(&self) -> Option<&Text> {
        if let Self::Scalar(text) = self { Some(text) } else { None }
    }

    /// Meson takes one value wherever it takes a list.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { std::slice::from_ref(self) }
    }
}

struct Parser<'a> {
    code: &'a Text,
    next: Option<Range<usize>>,
    error: Option<Error>,
}

impl<'a> Parser<'a> {
    fn new(code: &'a Text) -> Self {
        let mut parser = Self { code, next: Some(0..0), error: None };
        parser.advance();
        parser
    }

    fn peek(&self) -> &'a str {
        self.next.clone().map_or("", |token| &self.code[token])
    }

    fn advance(&mut self) -> Option<Range<usize>> {
        let token = self.next.take()?;
        let mut rest = self.code[token.end..].trim_start();
        while rest.starts_with(['#', '\\']) {
            rest = rest.split_once('\n').map_or("", |(_, after)| after).trim_start();
        }
        let start = self.code.len() - rest.len();
        let length = match rest.chars().next() {
            None => return Some(token),
            Some('\'') if rest.starts_with("'''") => rest[3..].find("'''").map(|end| end + 6),
            Some('\'') => pattern!(r"^'(?s:[^'\\]|\\.)*'").find(rest).map(|found| found.end()),
            Some(first) if is_name_character(first) => {
                rest.find(|it: char| !is_name_character(it)).or(Some(rest.len()))
            }
            Some(first) => Some(first.len_utf8()),
        };
        match length {
            Some(length) => self.next = Some(start..start + length),
            None => self.fail(start, "a quote is never closed"),
        }
        Some(token)
    }

    fn take(&mut self, token: &str) -> bool {
        self.peek() == token && self.advance().is_some()
    }

    fn fail(&mut self, offset: usize, message: &'static str) {
        self.error.get_or_insert(Error { offset, message });
        self.next = None;
    }

    fn call(&mut self, name: Range<usize>) -> Call {
        let (positional, keywords) = self.arguments(name.start, ")", 0);
        Call { function: self.code.slice(name), positional, keywords }
    }

    /// What stands between a bracket that was opened at `start`, and its closer.
    fn arguments(
        &mut self,
        start: usize,
        closer: &str,
        depth: usize,
    ) -> (Vec<Literal>, Vec<(Text, Literal)>) {
        let (mut positional, mut keywords) = (Vec::new(), Vec::new());
        if depth > MAX_NESTING {
            self.fail(start, "brackets nest deeper than the limit of 200 levels");
        }
        while !self.take(closer) {
            let Some(first) = self.next.clone().filter(|_| !")]}".contains(self.peek())) else {
                self.fail(start, "a bracket is never closed");
                break;
            };
            let value = self.expression(depth);
            if self.take(":") {
                let key = value.scalar().cloned().unwrap_or_else(|| self.code.slice(first));
                keywords.push((key, self.expression(depth)));
            } else {
                positional.push(value);
            }
            if let Some(colon) = self.next.clone().filter(|_| self.peek() == ":") {
                self.fail(colon.start, "a comma is missing");
            }
            self.take(",");
        }
        (positional, keywords)
    }

    /// Reads up to the comma, colon or bracket that ends an argument.
    fn expression(&mut self, depth: usize) -> Literal {
        let mut value = self.sum(depth);
        let mut open_conditions = 0;
        loop {
            match self.peek() {
                "?" => open_conditions += 1,
                ":" if open_conditions > 0 => open_conditions -= 1,
                "" | "," | ":" | ")" | "]" | "}" => return value,
                _ => {}
            }
            value = Literal::Computed;
            if !self.take(":") {
                self.operand(depth);
            }
        }
    }

    fn sum(&mut self, depth: usize) -> Literal {
        let mut sum = self.operand(depth);
        while self.take("+") {
            match (&mut sum, self.operand(depth)) {
                (Literal::Scalar(text), Literal::Scalar(more)) => text.push(&more),
                (Literal::List(items), Literal::List(more)) => items.extend(more),
                _ => sum = Literal::Computed,
            }
        }
        sum
    }

    fn operand(&mut self, depth: usize) -> Literal {
        let word = self.peek();
        let is_end = ["", ",", ":", ")", "]", "}"].contains(&word);
        let Some(token) = (!is_end).then(|| self.advance()).flatten() else {
            return Literal::Computed;
        };
        let is_number = |word: &str| word.starts_with(|it: char| it.is_ascii_digit());
        match word {
            "[" => Literal::List(self.arguments(token.start, "]", depth + 1).0),
            "{" => Literal::Dictionary(self.arguments(token.start, "}", depth + 1).1),
            "(" => self.arguments(token.start, ")", depth + 1).0.pop().unwrap_or(Literal::Computed),
            "-" if is_number(self.peek()) => {
                let mut number = self.code.slice(token);
                number.push(&self.code.part(self.peek()));
                self.advance();
                Literal::Scalar(number)
            }
            "true" | "false" | "True" | "False" => Literal::Scalar(self.code.slice(token)),
            _ if is_number(word) => Literal::Scalar(self.code.slice(token)),
            _ if word.starts_with('\'') => {
                let quotes = if word.starts_with("'''") { 3 } else { 1 };
                Literal::Scalar(self.code.slice(token.start + quotes..token.end - quotes))
            }
            _ => Literal::Computed,
        }
    }
}
