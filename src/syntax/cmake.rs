//! The CMake language as a flat list of commands.

use std::ops::Range;

use crate::source::is_name_character;

#[derive(Debug, PartialEq, Eq)]
pub struct Command {
    pub name: Range<usize>,
    /// Inner parentheses are unquoted arguments of their own.
    pub arguments: Vec<Argument>,
    /// From the name to the closing parenthesis.
    pub range: Range<usize>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Argument {
    pub quoting: Quoting,
    /// Without the quotes or brackets.
    pub range: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    Unquoted,
    Quoted,
    Bracket,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Error {
    pub message: &'static str,
    pub range: Range<usize>,
}

/// The commands before the first error, and that error.
pub fn parse(text: &str) -> (Vec<Command>, Option<Error>) {
    let mut lexer = Lexer { text, position: 0 };
    let mut commands = Vec::new();
    loop {
        match lexer.next_command() {
            Ok(Some(command)) => commands.push(command),
            Ok(None) => return (commands, None),
            Err(error) => return (commands, Some(error)),
        }
    }
}

struct Lexer<'a> {
    text: &'a str,
    position: usize,
}

impl Lexer<'_> {
    fn next_command(&mut self) -> Result<Option<Command>, Error> {
        let previous_end = self.position;
        self.skip_blanks_and_comments()?;
        let start = self.position;
        match self.peek() {
            None => return Ok(None),
            Some(first) if first.is_ascii_alphabetic() || first == b'_' => {}
            Some(_) => return Err(self.error_at(start, "expected the name of a command")),
        }
        self.skip_while(is_name_character);
        let name = start..self.position;
        if previous_end > 0 && !self.text[previous_end..start].contains('\n') {
            return Err(Error { message: "a command must start on a new line", range: name });
        }
        self.skip_while(|byte| matches!(byte, b' ' | b'\t' | b'\r'));
        if self.peek() != Some(b'(') {
            return Err(Error { message: "expected `(` after the command's name", range: name });
        }
        self.position += 1;
        let arguments = self.arguments(&name)?;
        Ok(Some(Command { name, arguments, range: start..self.position }))
    }

    fn arguments(&mut self, name: &Range<usize>) -> Result<Vec<Argument>, Error> {
        let mut arguments = Vec::new();
        let mut depth = 0_usize;
        loop {
            self.skip_blanks_and_comments()?;
            let start = self.position;
            let argument = match self.peek() {
                None => {
                    let message = "the command has no closing `)`";
                    return Err(Error { message, range: name.clone() });
                }
                Some(b')') if depth == 0 => {
                    self.position += 1;
                    return Ok(arguments);
                }
                Some(parenthesis @ (b'(' | b')')) => {
                    depth = if parenthesis == b'(' { depth + 1 } else { depth - 1 };
                    self.position += 1;
                    Argument { quoting: Quoting::Unquoted, range: start..self.position }
                }
                Some(b'"') => self.quoted()?,
                Some(_) => match self.bracket()? {
                    Some(range) => Argument { quoting: Quoting::Bracket, range },
                    None => self.unquoted()?,
                },
            };
            arguments.push(argument);
        }
    }

    fn quoted(&mut self) -> Result<Argument, Error> {
        let start = self.position;
        self.position += 1;
        while let Some(offset) = memchr::memchr2(b'"', b'\\', self.rest()) {
            self.position += offset + 1;
            if self.text.as_bytes()[self.position - 1] == b'"' {
                let range = start + 1..self.position - 1;
                return Ok(Argument { quoting: Quoting::Quoted, range });
            }
            self.position += 1;
        }
        Err(self.error_at(start, "the quote is never closed"))
    }

    /// The content of `[=[ ... ]=]`, if one starts here.
    fn bracket(&mut self) -> Result<Option<Range<usize>>, Error> {
        let Some(after) = self.rest().strip_prefix(b"[") else { return Ok(None) };
        let equals = after.iter().take_while(|byte| **byte == b'=').count();
        if after.get(equals) != Some(&b'[') {
            return Ok(None);
        }
        let start = self.position + equals + 2;
        let closing = format!("]{}]", "=".repeat(equals));
        let Some(length) = self.text[start..].find(&closing) else {
            return Err(self.error_at(self.position, "the bracket is never closed"));
        };
        self.position = start + length + closing.len();
        let content = &self.text[start..start + length];
        let content =
            content.strip_prefix("\r\n").or(content.strip_prefix('\n')).unwrap_or(content);
        Ok(Some(start + length - content.len()..start + length))
    }

    fn unquoted(&mut self) -> Result<Argument, Error> {
        let start = self.position;
        loop {
            self.position += match self.rest() {
                [] | [b' ' | b'\t' | b'\r' | b'\n' | b'(' | b')' | b'#', ..] => break,
                [b'\\'] | [b'\\', b'\n', ..] | [b'\\', b'\r', b'\n', ..] => {
                    let message = "a backslash cannot end a line outside quotes";
                    return Err(self.error_at(self.position, message));
                }
                [b'\\', ..] => 2,
                [b'"', rest @ ..] => match inner_quotes_length(rest) {
                    Some(length) => length,
                    None => break,
                },
                rest => make_variable_length(rest).unwrap_or(1),
            };
        }
        Ok(Argument { quoting: Quoting::Unquoted, range: start..self.position })
    }

    fn skip_blanks_and_comments(&mut self) -> Result<(), Error> {
        loop {
            self.skip_while(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n'));
            if self.peek() != Some(b'#') {
                return Ok(());
            }
            self.position += 1;
            if self.bracket()?.is_none() {
                self.position += memchr::memchr(b'\n', self.rest()).unwrap_or(self.rest().len());
            }
        }
    }

    fn skip_while(&mut self, is_skipped: impl Fn(u8) -> bool) {
        self.position += self.rest().iter().take_while(|byte| is_skipped(**byte)).count();
    }

    fn rest(&self) -> &[u8] {
        self.text.as_bytes().get(self.position..).unwrap_or_default()
    }

    fn peek(&self) -> Option<u8> {
        self.rest().first().copied()
    }

    fn error_at(&self, start: usize, message: &'static str) -> Error {
        Error { message, range: start..self.text.ceil_char_boundary(start + 1) }
    }
}

/// Quotes within an unquoted argument, as in `-DX="a b"`, are part of it if they close on the line.
fn inner_quotes_length(after_quote: &[u8]) -> Option<usize> {
    let mut index = 0;
    loop {
        index += match after_quote.get(index..)? {
            [b'"', ..] => return Some(index + 2),
            [] | [b'(' | b')' | b'#' | b'\r' | b'\n', ..] => return None,
            [b'\\', ..] => 2,
            rest => make_variable_length(rest).unwrap_or(1),
        };
    }
}

/// The length of a `$(NAME)`, whose parentheses do not count.
fn make_variable_length(bytes: &[u8]) -> Option<usize> {
    let name = bytes.strip_prefix(b"$(")?;
    let length = name.iter().take_while(|byte| is_name_character(**byte)).count();
    (name.get(length) == Some(&b')')).then_some(length + 3)
}

/// Whether a `CMakeLists.txt` can be configured by itself, and is no mere subdirectory.
pub fn is_top_list(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let declares = |line: &str| line.trim_start().replace(" (", "(").starts_with("project(");
    // A macro may declare the project.
    let may_call_one = || ["project", "include", "find_package"].iter().any(|it| text.contains(it));
    text.contains("cmake_minimum_required") && may_call_one() || text.lines().any(declares)
}

#[cfg(test)]
mod tests {
    use super::parse;

    fn arguments(text: &str) -> Vec<&str> {
        let (commands, error) = parse(text);
        assert_eq!(error, None);
        let arguments = commands.into_iter().flat_map(|command| command.arguments);
        arguments.map(|argument| &text[argument.range]).collect()
    }

    #[test]
    fn quotes_inside_a_word_stay_in_it() {
        assert_eq!(arguments(r#"f(-DX="a b" $(V)x "c\"d")"#), [r#"-DX="a b""#, "$(V)x", r#"c\"d"#]);
    }

    #[test]
    fn brackets_hide_their_content() {
        assert_eq!(
            arguments("#[[ f(a)\n]]\ng([=[\r\n]] é]=] #[[x]] (b)) # c"),
            ["]] é", "(", "b", ")"]
        );
    }

    #[test]
    fn an_error_keeps_the_commands_before_it() {
        for broken in ["g(", "g(\"a)", "g([[a)", "g", "é", "g(a \\\n)", "g(\"\\"] {
            let (commands, error) = parse(&format!("f()\n{broken}"));
            assert_eq!(commands.len(), 1, "{broken}");
            assert!(error.is_some_and(|error| error.range.start >= 4), "{broken}");
        }
    }
}
