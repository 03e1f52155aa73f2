//! Words: quotes, escapes and substitutions.

use super::{ErrorKind, Parsed, Parser, Part, PartKind, Range, Word, ends_word};

/// What ends the text being read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Until {
    Blank,
    /// A blank outside parentheses.
    EndOfRegex,
    DoubleQuote,
    /// The `}` of a parameter, or also a `/` within it.
    Brace {
        slash: bool,
        quoted: bool,
    },
    EndOfDocument,
    EndOfText,
}

impl Until {
    fn is_quoted(self) -> bool {
        matches!(self, Self::DoubleQuote | Self::EndOfDocument | Self::Brace { quoted: true, .. })
    }
}

impl Word {
    pub(super) fn of(range: Range, kind: PartKind) -> Self {
        Self { parts: vec![Part { range: range.clone(), quoted: true, kind }], range }
    }
}

impl Parser<'_> {
    pub(super) fn is_at_word(&self) -> bool {
        self.peek().is_some_and(|byte| !ends_word(byte)) || self.is_at_process_substitution()
    }

    fn is_at_process_substitution(&self) -> bool {
        matches!(self.rest().as_bytes(), [b'<' | b'>', b'(', ..])
    }

    pub(super) fn required_word(&mut self) -> Parsed<Word> {
        self.skip_blanks();
        if self.is_at_word() { self.word(Until::Blank) } else { Err(self.unexpected()) }
    }

    /// The word that fills `range`, such as an array's index.
    pub(super) fn inner_word(&mut self, range: Range) -> Word {
        let word = self.within(range.clone(), |parser| parser.word(Until::EndOfText));
        word.unwrap_or_else(|_| Word::of(range, PartKind::Unknown))
    }

    pub(super) fn word(&mut self, until: Until) -> Parsed<Word> {
        let start = self.at;
        let mut parts = Vec::new();
        self.nested(|parser| parser.parts(until, &mut parts))?;
        if until == Until::EndOfRegex && start == self.at {
            return Err(self.unexpected());
        }
        Ok(Word { range: start..self.at, parts })
    }

    fn parts(&mut self, until: Until, parts: &mut Vec<Part>) -> Parsed<()> {
        let quoted = until.is_quoted();
        let start = self.at;
        // Parentheses of a regex or of a pattern such as `@(a|b)`.
        let mut open = 0_usize;
        while let Some(byte) = self.peek() {
            match (byte, until) {
                (b'"', Until::DoubleQuote)
                | (b'}', Until::Brace { .. })
                | (b'/', Until::Brace { slash: true, .. }) => break,
                (b'\\', _) => self.escape(until, parts),
                (b'\'', _) if !quoted => self.single_quoted(parts)?,
                (b'"', _) if until != Until::EndOfDocument => self.double_quoted(parts)?,
                (b'$', _) => self.dollar(quoted, parts)?,
                (b'`', _) => self.backquoted(quoted, parts)?,
                (_, Until::Blank) if self.is_at_process_substitution() => {
                    let opener = self.at..self.at + 2;
                    self.at = opener.end;
                    self.list_until(")", &opener)?;
                    parts.push(Part {
                        range: opener.start..self.at,
                        quoted: true,
                        kind: PartKind::Unknown,
                    });
                }
                (_, Until::Blank | Until::EndOfRegex) if ends_word(byte) => {
                    let is_regex = until == Until::EndOfRegex;
                    match byte {
                        b'(' if is_regex
                            || self.text[start..self.at].ends_with(['?', '*', '+', '@', '!']) =>
                        {
                            open += 1
                        }
                        b')' if open > 0 => open -= 1,
                        b'|' | b'<' | b'>' if is_regex => {}
                        _ if open > 0 && byte != b'\n' => {}
                        _ => break,
                    }
                    self.literal_character(false, parts);
                }
                _ => self.literal_character(quoted, parts),
            }
        }
        Ok(())
    }

    /// Reads one character, and the plain ones after it.
    fn literal_character(&mut self, quoted: bool, parts: &mut Vec<Part>) {
        let is_plain =
            |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | 0x80..);
        let start = self.at;
        self.at += 1 + self.rest().bytes().skip(1).take_while(is_plain).count();
        push_literal(parts, start..self.at, quoted);
    }

    fn escape(&mut self, until: Until, parts: &mut Vec<Part>) {
        if self.eat_continuation() {
            return;
        }
        let start = self.at;
        self.at += 1;
        let Some(escaped) = self.rest().chars().next() else { return };
        let is_special = matches!(escaped, '$' | '`' | '\\')
            || (escaped == '"' && until != Until::EndOfDocument)
            || (matches!(escaped, '}' | '/') && matches!(until, Until::Brace { .. }));
        self.at += escaped.len_utf8();
        let keeps_backslash = until.is_quoted() && !is_special;
        push_literal(parts, start + usize::from(!keeps_backslash)..self.at, true);
    }

    fn single_quoted(&mut self, parts: &mut Vec<Part>) -> Parsed<()> {
        let start = self.at + 1;
        let length =
            self.text[start..].find('\'').ok_or((ErrorKind::UnclosedQuote, self.at..start))?;
        push_literal(parts, start..start + length, true);
        self.at = start + length + 1;
        Ok(())
    }

    fn double_quoted(&mut self, parts: &mut Vec<Part>) -> Parsed<()> {
        let opener = self.at..self.at + 1;
        self.at = opener.end;
        if self.peek() == Some(b'"') {
            push_literal(parts, self.at..self.at, true);
        }
        self.parts(Until::DoubleQuote, parts)?;
        if self.eat("\"") { Ok(()) } else { Err((ErrorKind::UnclosedQuote, opener)) }
    }

    /// `$'…'`, after its dollar sign.
    fn quoted_with_escapes(&mut self, parts: &mut Vec<Part>) -> Parsed<()> {
        let opener = self.at..self.at + 1;
        self.at = opener.end;
        push_literal(parts, self.at..self.at, true);
        while !self.eat("'") {
            let start = self.at;
            let is_escape = self.eat("\\");
            let next =
                self.rest().chars().next().ok_or((ErrorKind::UnclosedQuote, opener.clone()))?;
            self.at += next.len_utf8();
            let kind = match next {
                _ if !is_escape => {
                    push_literal(parts, start..self.at, true);
                    continue;
                }
                'n' => PartKind::Character('\n'),
                't' => PartKind::Character('\t'),
                '\\' | '\'' | '"' => PartKind::Character(next),
                _ => PartKind::Unknown,
            };
            parts.push(Part { range: start..self.at, quoted: true, kind });
        }
        Ok(())
    }

    fn dollar(&mut self, quoted: bool, parts: &mut Vec<Part>) -> Parsed<()> {
        let start = self.at;
        self.at += 1;
        let kind = if let Some(expression) = self.arithmetic() {
            PartKind::Arithmetic(expression)
        } else if self.eat("(") {
            PartKind::Substitution(self.list_until(")", &(start..self.at))?)
        } else if let Some(kind) = self.parameter(quoted)? {
            kind
        } else {
            match self.peek() {
                Some(b'\'') if !quoted => self.quoted_with_escapes(parts)?,
                Some(b'"') if !quoted => {}
                _ => push_literal(parts, start..self.at, quoted),
            }
            return Ok(());
        };
        parts.push(Part { range: start..self.at, quoted, kind });
        Ok(())
    }

    fn backquoted(&mut self, quoted: bool, parts: &mut Vec<Part>) -> Parsed<()> {
        let start = self.at;
        let mut escaped = false;
        let length = self.rest().bytes().skip(1).position(|byte| {
            let closes = byte == b'`' && !escaped;
            escaped = byte == b'\\' && !escaped;
            closes
        });
        let inside =
            start + 1..start + 1 + length.ok_or((ErrorKind::UnclosedQuote, start..start + 1))?;
        self.at = inside.end + 1;
        let is_nested = self.text[inside.clone()].contains('`');
        let list =
            self.within(inside, |parser| parser.list().ok().filter(|_| parser.peek().is_none()));
        let kind = list.filter(|_| !is_nested).map_or(PartKind::Unknown, PartKind::Substitution);
        parts.push(Part { range: start..self.at, quoted, kind });
        Ok(())
    }
}

fn push_literal(parts: &mut Vec<Part>, range: Range, quoted: bool) {
    match parts.last_mut() {
        Some(Part { range: last, quoted: same, kind: PartKind::Literal })
            if last.end == range.start && *same == quoted =>
        {
            last.end = range.end;
        }
        _ => parts.push(Part { range, quoted, kind: PartKind::Literal }),
    }
}
