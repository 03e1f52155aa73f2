//! Parameter expansions: `$x`, and `${x…}` with its operators.

use super::words::Until;
use super::{
    ErrorKind, LONGEST_INDEX, Operation, Parameter, Parsed, Parser, PartKind, Range, Word,
    inside_length, name_length,
};

impl Parser<'_> {
    /// Reads what follows a dollar sign, if it is a parameter.
    pub(super) fn parameter(&mut self, quoted: bool) -> Parsed<Option<PartKind>> {
        let opener = self.at - 1..self.at + 1;
        if !self.eat("{") {
            let name = self.parameter_name(1);
            let parameter = Parameter { name, index: None, operation: Operation::Value };
            return Ok((!parameter.name.is_empty()).then(|| PartKind::Parameter(parameter.into())));
        }
        let prefix = match self.rest().as_bytes() {
            [b'#', next, ..] if *next != b'}' => Some(Operation::Length),
            [b'!', next, ..] if *next != b'}' => Some(Operation::Indirect),
            _ => None,
        };
        self.at += usize::from(prefix.is_some());
        let name = self.parameter_name(usize::MAX);
        let index = self.index();
        let operation = match (prefix, self.operation(quoted)?) {
            (None, operation) | (Some(operation), Operation::Value) => operation,
            _ => Operation::Other,
        };
        if !self.eat("}") {
            return Err((ErrorKind::Unclosed("}"), opener));
        }
        if name.is_empty() {
            // `${{ … }}` of a template.
            self.eat("}");
            return Ok(Some(PartKind::Unknown));
        }
        Ok(Some(PartKind::Parameter(Parameter { name, index, operation }.into())))
    }

    fn parameter_name(&mut self, most_digits: usize) -> Range {
        let start = self.at;
        self.at += match self.peek() {
            Some(b'@' | b'*' | b'#' | b'?' | b'$' | b'!' | b'-') => 1,
            Some(b'0'..=b'9') => {
                self.rest().bytes().take(most_digits).take_while(u8::is_ascii_digit).count()
            }
            _ => name_length(self.rest()),
        };
        start..self.at
    }

    fn index(&mut self) -> Option<Word> {
        let length = inside_length(self.rest().strip_prefix('[')?, *b"[]", LONGEST_INDEX)?;
        let inside = self.at + 1..self.at + 1 + length;
        self.at = inside.end + 1;
        Some(self.inner_word(inside))
    }

    fn operation(&mut self, quoted: bool) -> Parsed<Operation> {
        const OPERATORS: [&str; 19] = [
            ":-", ":=", ":+", ":?", "-", "=", "+", "?", ":", "##", "#", "%%", "%", "/#", "/%",
            "//", "/", "^^", ",,",
        ];
        let operator =
            OPERATORS.into_iter().find(|operator| self.eat(operator)).unwrap_or_default();
        let is_pattern = operator.starts_with(['#', '%', '/']);
        let slash = operator.starts_with('/');
        let word = self.word(Until::Brace { slash, quoted: quoted && !is_pattern })?;
        let replacement = if slash && self.eat("/") {
            self.word(Until::Brace { slash: false, quoted: false })?
        } else {
            Word::default()
        };
        let colon = operator.starts_with(':');
        Ok(match operator {
            ":-" | "-" => Operation::Default { word, colon, assign: false },
            ":=" | "=" => Operation::Default { word, colon, assign: true },
            ":+" | "+" => Operation::Alternative { word, colon },
            ":?" | "?" => Operation::Value,
            ":" => Operation::Slice(word),
            "#" | "##" | "%" | "%%" => Operation::Trim {
                pattern: word,
                from_end: operator.starts_with('%'),
                longest: operator.len() == 2,
            },
            "/" | "//" => Operation::Replace { pattern: word, replacement, all: operator == "//" },
            "/#" if word.range.is_empty() => Operation::Prefix(replacement),
            "^^" if word.range.is_empty() => Operation::Uppercase,
            ",," if word.range.is_empty() => Operation::Lowercase,
            "" if word.range.is_empty() => Operation::Value,
            _ => Operation::Other,
        })
    }
}
