//! Operators and the values that they join.

use std::sync::Arc;

use super::cursor::{Parsed, Parser, ends_word, is_quote};
use super::{Error, Kind, Node};
use crate::source::{UNKNOWN, is_word_character};

/// How tightly the comma binds, which is tighter than any other binary operator.
const COMMA: u8 = 6;

impl Parser<'_> {
    /// Whether a statement that starts here is an expression rather than a command.
    pub fn at_expression(&self) -> bool {
        let Some(first) = self.peek() else { return false };
        let word = self.rest().split(ends_word).next().unwrap_or_default();
        is_quote(first)
            || matches!(first, '$' | '@' | '(' | '[' | '{' | '!' | ',' | '+')
            || is_unary_operator(word)
            || word.split(['.', ',']).next().is_some_and(|number| number.parse::<i64>().is_ok())
    }

    /// Commas separate the entries of a parameter list, so there they make no array.
    pub fn expression(&mut self, commas: bool) -> Parsed {
        self.skip_lines();
        let start = self.at;
        let condition = self.binary(0, commas)?;
        self.skip_blanks();
        if !self.eat("? ") {
            return Ok(condition);
        }
        let chosen = self.nested(|parser| parser.expression(false))?;
        self.expect(":")?;
        let otherwise = Some(self.nested(|parser| parser.expression(false))?.into());
        Ok(self.node(start, Kind::If { clauses: vec![(condition, chosen)], otherwise }))
    }

    fn binary(&mut self, weakest: u8, commas: bool) -> Parsed {
        self.nested(|parser| {
            parser.skip_lines();
            let start = parser.at;
            let mut left = parser.unary()?;
            while let Some((operator, strength)) = parser.operator(weakest, commas) {
                let kind = if strength == COMMA {
                    let mut items = vec![left, parser.unary()?];
                    while parser.operator(COMMA, true).is_some() {
                        items.push(parser.unary()?);
                    }
                    Kind::Array(items)
                } else {
                    parser.deepen()?;
                    Kind::Binary(left.into(), operator, parser.binary(strength + 1, commas)?.into())
                };
                left = parser.node(start, kind);
            }
            Ok(left)
        })
    }

    /// Takes a binary operator that binds at least as tightly as `weakest`.
    fn operator(&mut self, weakest: u8, commas: bool) -> Option<(String, u8)> {
        let before = self.at;
        self.skip_blanks();
        let start = self.at;
        if self.bump() == Some('-') {
            self.take_while(|character| character.is_ascii_alphabetic());
        } else if self.text[start..].starts_with("..") || self.text[start..].starts_with("??") {
            self.bump();
        }
        let operator = self.text[start..self.at].to_ascii_lowercase();
        let strength = match operator.as_str() {
            _ if self.peek() == Some('=') => None,
            "-and" | "-or" | "-xor" => Some(1),
            "+" | "-" => Some(3),
            "*" | "/" | "%" => Some(4),
            "-f" | ".." | "??" => Some(5),
            "," if commas => Some(COMMA),
            named => named.starts_with('-').then_some(2),
        };
        let strength = strength.filter(|strength| *strength >= weakest);
        if strength.is_none() {
            self.at = before;
        }
        Some((operator, strength?))
    }

    fn unary(&mut self) -> Parsed {
        self.nested(|parser| {
            parser.skip_lines();
            let start = parser.at;
            match parser.peek() {
                Some('!' | ',' | '+' | '-') => {
                    if parser.bump() == Some('-') {
                        parser.take_while(|character| character.is_ascii_alphabetic());
                    }
                }
                Some('[') => {
                    parser.skip_brackets()?;
                    let operand = parser.rest().trim_start_matches(' ').chars().next();
                    if !operand
                        .is_some_and(|next| is_quote(next) || "$@([0123456789".contains(next))
                    {
                        return parser.postfix(parser.node(start, Kind::Unknown));
                    }
                }
                _ => return parser.primary().and_then(|value| parser.postfix(value)),
            }
            let operator = parser.text[start..parser.at].to_ascii_lowercase();
            let operand = parser.unary()?;
            Ok(parser.node(start, Kind::Unary(operator, operand.into())))
        })
    }

    pub fn primary(&mut self) -> Parsed {
        let start = self.at;
        if self.peek().is_some_and(is_quote) {
            return self.string(start);
        }
        let kind = if self.eat("(") || self.eat("$(") {
            Kind::Block(self.statements(Some(")"))?)
        } else if self.eat("@(") {
            Kind::Array(self.statements(Some(")"))?)
        } else if self.eat("@{") {
            self.table()?
        } else if self.eat("{") {
            Kind::ScriptBlock(Arc::new(self.body(Some("}"))?))
        } else if self.eat("$") {
            Kind::Variable(self.variable_name())
        } else if self.eat("@") {
            return self.here_string(start);
        } else if self.peek().is_some_and(|first| first.is_ascii_digit() || first == UNKNOWN) {
            self.take_while(|character| character.is_alphanumeric() || character == UNKNOWN);
            if !self.rest().starts_with("..") && self.eat(".") {
                self.take_while(char::is_alphanumeric);
            }
            Kind::Literal
        } else {
            return Err(Error::Unexpected(start));
        };
        Ok(self.node(start, kind))
    }

    /// Members, calls and indexes, which follow their value without a blank.
    pub fn postfix(&mut self, mut value: Node) -> Parsed {
        let start = value.range.start;
        loop {
            let kind = if self.eat("++") || self.eat("--") {
                let changed = self.node(start, Kind::Unknown).into();
                Kind::Assign { target: value.into(), operator: '=', value: changed }
            } else if self.eat("[") {
                let index = self.expression(true)?;
                self.expect("]")?;
                Kind::Index(value.into(), index.into())
            } else if self.at_member() && (self.eat("::") || self.eat(".")) {
                self.member(value)?
            } else {
                return Ok(value);
            };
            self.deepen()?;
            value = self.node(start, kind);
        }
    }

    pub fn at_member(&self) -> bool {
        let name = self.rest().strip_prefix('.').or_else(|| self.rest().strip_prefix("::"));
        name.is_some_and(|name| {
            name.starts_with(|first| is_word_character(first) || is_quote(first) || first == '$')
        })
    }

    fn member(&mut self, value: Node) -> Parsed<Kind> {
        let name = self.take_while(is_word_character).to_lowercase();
        if name.is_empty() {
            self.primary()?;
        }
        let mut arguments = None;
        if self.eat("(") {
            let arguments = arguments.insert(Vec::new());
            while self.expect(")").is_err() {
                self.eat(",");
                arguments.push(self.expression(false)?);
            }
        }
        Ok(Kind::Member(value.into(), name, arguments))
    }

    fn table(&mut self) -> Parsed<Kind> {
        let mut entries = Vec::new();
        loop {
            self.skip_separators();
            if self.eat("}") {
                return Ok(Kind::Table(entries));
            }
            let start = self.at;
            let is_bare = !self.take_while(is_word_character).is_empty();
            let key = if is_bare { self.node(start, Kind::Literal) } else { self.unary()? };
            self.expect("=")?;
            entries.push((key, self.statement()?));
        }
    }

    /// The name after a `$`.
    pub fn variable_name(&mut self) -> String {
        let start = self.at;
        let name = if self.eat("{") {
            let name = self.take_while(|character| character != '}');
            self.eat("}");
            name
        } else if self.eat("?") {
            "?"
        } else {
            self.take_while(is_word_character);
            if self.rest().strip_prefix(':').is_some_and(|rest| rest.starts_with(is_word_character))
            {
                self.bump();
                self.take_while(is_word_character);
            }
            &self.text[start..self.at]
        };
        name.to_lowercase()
    }
}

fn is_unary_operator(word: &str) -> bool {
    let starts =
        |operator: &str| word.split('$').next().is_some_and(|w| w.eq_ignore_ascii_case(operator));
    ["-not", "-join", "-split", "-bnot"].into_iter().any(starts)
}
