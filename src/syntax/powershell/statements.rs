//! Blocks, control flow, functions and pipelines.

use std::sync::Arc;

use super::cursor::{Parsed, Parser, ends_word};
use super::{Body, Error, Jump, Kind, Node, Parameter};

impl Parser<'_> {
    /// An optional `param` block and the statements after it.
    pub fn body(&mut self, closer: Option<&str>) -> Parsed<Body> {
        let start = self.at;
        self.skip_lines();
        while self.peek() == Some('[') && self.skip_brackets().is_ok() {
            self.skip_lines();
        }
        let declared = self.eat_keyword("param").then(|| self.parameters().ok()).flatten();
        if declared.is_none() {
            self.at = start;
        }
        Ok(Body { parameters: declared.unwrap_or_default(), statements: self.statements(closer)? })
    }

    /// Only the top level recovers from an error, at the next line.
    pub fn statements(&mut self, closer: Option<&str>) -> Parsed<Vec<Node>> {
        let mut statements = Vec::new();
        loop {
            self.skip_separators();
            if closer.map_or(self.rest().is_empty(), |closer| self.eat(closer)) {
                return Ok(statements);
            }
            let start = self.at;
            match self.statement() {
                Ok(statement) => statements.push(statement),
                Err(error) if closer.is_some() => return Err(error),
                Err(error) => {
                    self.error.get_or_insert(error);
                    self.take_while(|character| character != '\n');
                    statements.push(self.node(start, Kind::Unknown));
                }
            }
        }
    }

    pub fn statement(&mut self) -> Parsed {
        self.nested(|parser| {
            parser.skip_lines();
            let start = parser.at;
            let keyword = parser.take_while(|character| !ends_word(character));
            let Some(kind) = parser.after_keyword(&keyword.to_ascii_lowercase())? else {
                parser.at = start;
                return parser.chain();
            };
            Ok(parser.node(start, kind))
        })
    }

    fn after_keyword(&mut self, keyword: &str) -> Parsed<Option<Kind>> {
        Ok(Some(match keyword {
            "if" => self.conditional()?,
            "switch" => self.switch()?,
            "foreach" => self.for_each()?,
            "for" | "while" => {
                self.skip_brackets()?;
                Kind::Loop(self.block()?.into())
            }
            "do" => {
                let body = self.block()?;
                if self.eat_keyword("while") || self.eat_keyword("until") {
                    self.skip_brackets()?;
                }
                Kind::Loop(body.into())
            }
            "try" => self.attempt()?,
            "function" | "filter" => self.function()?,
            "begin" | "process" | "end" => self.block()?.kind,
            "class" | "enum" | "trap" => {
                self.skip_to_block()?;
                Kind::Block(Vec::new())
            }
            "break" => self.jump(Jump::Break)?,
            "continue" => self.jump(Jump::Continue)?,
            "return" => self.jump(Jump::Return)?,
            "exit" => self.jump(Jump::Exit)?,
            "throw" => self.jump(Jump::Throw)?,
            _ => return Ok(None),
        }))
    }

    fn block(&mut self) -> Parsed {
        self.expect("{")?;
        let start = self.at;
        let statements = self.statements(Some("}"))?;
        Ok(self.node(start, Kind::Block(statements)))
    }

    /// Skips a header and the block after it.
    fn skip_to_block(&mut self) -> Parsed<()> {
        self.take_while(|character| character != '{');
        self.skip_brackets().map(drop)
    }

    fn parenthesised(&mut self) -> Parsed {
        self.expect("(")?;
        let inner = self.statement()?;
        self.expect(")")?;
        Ok(inner)
    }

    fn conditional(&mut self) -> Parsed<Kind> {
        let mut clauses = vec![(self.parenthesised()?, self.block()?)];
        while self.eat_keyword("elseif") {
            clauses.push((self.parenthesised()?, self.block()?));
        }
        let otherwise = self.eat_keyword("else").then(|| self.block()).transpose()?;
        Ok(Kind::If { clauses, otherwise: otherwise.map(Box::new) })
    }

    fn switch(&mut self) -> Parsed<Kind> {
        let is_plain = self.take_while(|character| character != '(').trim().is_empty();
        let subject = self.parenthesised()?.into();
        self.expect("{")?;
        let mut clauses = Vec::new();
        loop {
            self.skip_separators();
            if self.eat("}") {
                return Ok(Kind::Switch { subject, is_plain, clauses });
            }
            let pattern = (!self.eat_keyword("default")).then(|| self.word()).transpose()?;
            clauses.push((pattern, self.block()?));
        }
    }

    fn for_each(&mut self) -> Parsed<Kind> {
        self.expect("(")?;
        self.expect("$")?;
        let variable = self.variable_name();
        self.eat_keyword("in");
        let items = self.statement()?.into();
        self.expect(")")?;
        Ok(Kind::ForEach { variable, items, body: self.block()?.into() })
    }

    /// The handlers are left out: they run only once a build has failed.
    fn attempt(&mut self) -> Parsed<Kind> {
        let body = self.block()?.into();
        while self.eat_keyword("catch") {
            self.skip_to_block()?;
        }
        let finally = self.eat_keyword("finally").then(|| self.block()).transpose()?;
        Ok(Kind::Try { body, finally: finally.map(Box::new) })
    }

    fn function(&mut self) -> Parsed<Kind> {
        self.skip_lines();
        let name = self.take_while(|character| !ends_word(character));
        let name = name.rsplit(':').next().unwrap_or(name).to_lowercase();
        self.skip_lines();
        let declared = (self.peek() == Some('(')).then(|| self.parameters()).transpose()?;
        self.expect("{")?;
        let mut body = self.body(Some("}"))?;
        body.parameters.extend(declared.into_iter().flatten());
        Ok(Kind::Function(name, Arc::new(body)))
    }

    fn parameters(&mut self) -> Parsed<Vec<Parameter>> {
        self.expect("(")?;
        let mut parameters = Vec::new();
        while self.expect(")").is_err() {
            let mut attributes = String::new();
            while self.peek() == Some('[') {
                attributes += &self.skip_brackets()?.to_ascii_lowercase();
                self.skip_lines();
            }
            let start = self.at;
            self.expect("$")?;
            let name = self.variable_name();
            let range = start..self.at;
            let default = self.expect("=").is_ok().then(|| self.expression(false)).transpose()?;
            parameters.push(Parameter {
                name,
                range,
                default,
                is_switch: attributes.contains("[switch]"),
                takes_rest: attributes.contains("valuefromremainingarguments"),
            });
            self.skip_lines();
            self.eat(",");
        }
        Ok(parameters)
    }

    fn jump(&mut self, jump: Jump) -> Parsed<Kind> {
        let value = (!self.at_statement_end()).then(|| self.statement()).transpose()?;
        Ok(Kind::Jump(jump, value.map(Box::new)))
    }

    /// Pipelines joined by `&&`. What follows `||` is left out, like a handler.
    fn chain(&mut self) -> Parsed {
        let start = self.at;
        let mut chain = self.pipeline()?;
        loop {
            self.skip_blanks();
            let kind = if self.eat("&&") {
                Kind::Block(vec![chain, self.pipeline()?])
            } else if self.eat("||") {
                self.pipeline()?;
                continue;
            } else {
                return Ok(chain);
            };
            self.deepen()?;
            chain = self.node(start, kind);
        }
    }

    fn pipeline(&mut self) -> Parsed {
        self.skip_lines();
        let start = self.at;
        let first = if self.at_expression() { self.assignment()? } else { self.command()? };
        let mut stages = vec![first];
        while self.eat_pipe() {
            self.skip_lines();
            stages.push(self.command()?);
        }
        if stages.len() == 1 {
            return stages.pop().ok_or(Error::Unexpected(start));
        }
        Ok(self.node(start, Kind::Pipeline(stages)))
    }

    fn eat_pipe(&mut self) -> bool {
        let start = self.at;
        self.skip_lines();
        let found = !self.rest().starts_with("||") && self.eat("|");
        if !found {
            self.at = start;
        }
        found
    }

    /// An expression, which may be assigned to or written to a file.
    fn assignment(&mut self) -> Parsed {
        let start = self.at;
        let target = self.expression(true)?;
        self.skip_blanks();
        let operator = self.peek().unwrap_or('=');
        if ["=", "+=", "-=", "*=", "/=", "%=", "??="].iter().any(|token| self.eat(token)) {
            let value = self.statement()?.into();
            return Ok(self.node(start, Kind::Assign { target: target.into(), operator, value }));
        }
        if !self.at_redirection() {
            return Ok(target);
        }
        self.redirected(target)
    }
}
