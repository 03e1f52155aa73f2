//! Splits a Bazel rc file into lines of words as Bazel does, and notes where that loses text.

use std::ops::Range;

use crate::source::Text;

#[derive(Debug, Default)]
pub struct RcText {
    /// The logical lines that hold a word.
    pub lines: Vec<Line>,
    pub traps: Vec<Trap>,
}

#[derive(Debug)]
pub struct Line {
    pub words: Vec<Text>,
    /// It was meant to continue the line before it, whose trap says so.
    pub is_cut_off: bool,
}

/// Text that Bazel reads, without a word, in a way that its author cannot have meant.
#[derive(Debug)]
pub struct Trap {
    pub kind: TrapKind,
    pub text: Text,
    /// The last word that starts with a dash, up to the trap.
    pub flag: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrapKind {
    /// The text is a comment that starts in the middle of a word.
    HashInWord,
    /// The text is a line that a backslash joined to a comment.
    SwallowedLine,
    /// The text is a backslash with blanks between it and the line's end.
    BlankAfterBackslash,
    /// The text is a backslash that escapes a letter or digit, and so vanishes.
    LostBackslash,
    /// The text runs from a quote to the end of the line.
    UnclosedQuote,
    /// The text is a pair of quotes with nothing between them.
    EmptyWord,
    /// The text follows a lone CR in a comment, and so looks like a line of its own.
    CarriageReturn,
}

pub fn parse(text: &Text) -> RcText {
    let mut reader = Reader { text, at: 0, words: Vec::new(), parsed: RcText::default() };
    let mut is_cut_off = false;
    while reader.at < text.len() {
        let traps_before = reader.parsed.traps.len();
        reader.read_line();
        if !reader.words.is_empty() {
            reader.parsed.lines.push(Line { words: std::mem::take(&mut reader.words), is_cut_off });
        }
        let traps = &reader.parsed.traps[traps_before..];
        is_cut_off = traps.iter().any(|trap| trap.kind == TrapKind::BlankAfterBackslash);
    }
    reader.parsed
}

struct Reader<'a> {
    text: &'a Text,
    at: usize,
    /// Of the current line.
    words: Vec<Text>,
    parsed: RcText,
}

impl Reader<'_> {
    fn read_line(&mut self) {
        while let Some(byte) = self.peek() {
            match byte {
                b'\n' => {
                    self.at += 1;
                    return;
                }
                b' ' | b'\t' | b'\r' => self.at += 1,
                b'#' => self.skip_comment(),
                _ => self.read_word(),
            }
        }
    }

    fn read_word(&mut self) {
        let start = self.at;
        let mut word = Text::default();
        let mut open_quote: Option<(u8, usize)> = None;
        let mut traps = Vec::new();
        while let Some(byte) = self.peek() {
            match (byte, open_quote) {
                (b'\n', _) | (b' ' | b'\t' | b'\r' | b'#', None) => break,
                _ if self.rest_is_blank(self.at) => break,
                (b'\\', _) => traps.extend(self.read_escape(&mut word)),
                (b'"' | b'\'', None) => {
                    open_quote = Some((byte, self.at));
                    self.at += 1;
                }
                (_, Some((quote, _))) if byte == quote => {
                    open_quote = None;
                    self.at += 1;
                }
                _ => self.read_plain(&mut word),
            }
        }
        if let Some((_, quote_at)) = open_quote {
            traps.push((TrapKind::UnclosedQuote, quote_at..self.at));
        } else if word.is_empty() && traps.is_empty() {
            traps.push((TrapKind::EmptyWord, start..self.at));
        } else if self.peek() == Some(b'#') && !word.is_empty() {
            let comment = self.at..self.physical_end(self.at);
            let ends_switch = word.starts_with('-') && !word.contains('=');
            if !(ends_switch && self.text[comment.clone()].starts_with("# ")) {
                traps.push((TrapKind::HashInWord, comment));
            }
        }
        if !word.is_empty() {
            self.words.push(word);
        }
        traps.dedup_by_key(|(kind, _)| *kind);
        traps.into_iter().for_each(|(kind, range)| self.add_trap(kind, range));
    }

    /// Takes one character, and those after it that mean nothing special anywhere.
    fn read_plain(&mut self, word: &mut Text) {
        let rest = &self.text.as_bytes()[self.at + 1..];
        let is_special = |byte: &u8| matches!(byte, 0..=b' ' | b'#' | b'\\' | b'"' | b'\'');
        let end = self.at + 1 + rest.iter().position(is_special).unwrap_or(rest.len());
        word.push_slice(self.text, self.at..end);
        self.at = end;
    }

    fn read_escape(&mut self, word: &mut Text) -> Option<(TrapKind, Range<usize>)> {
        let backslash = self.at..self.at + 1;
        self.at += 1;
        let escaped = self.peek()?;
        if self.rest_is_blank(self.at) {
            return Some((TrapKind::BlankAfterBackslash, backslash));
        }
        self.read_plain(word);
        escaped.is_ascii_alphanumeric().then_some((TrapKind::LostBackslash, backslash))
    }

    /// Lines are joined before comments are cut, so a comment runs on past each backslash.
    fn skip_comment(&mut self) {
        let mut may_lose_text = true;
        loop {
            let end = self.physical_end(self.at);
            self.note_carriage_return(end);
            let is_continued = self.text[..end].ends_with('\\');
            let newline = self.text[end..].find('\n').map(|offset| end + offset);
            let Some(newline) = newline.filter(|_| is_continued) else {
                self.at = newline.unwrap_or(self.text.len());
                return;
            };
            self.at = newline + 1;
            let line = &self.text[self.at..self.physical_end(self.at)];
            let content = line.trim_start();
            let start = self.at + line.len() - content.len();
            let content = content.trim_end_matches([' ', '\t', '\\']);
            // One `#` may be meant to switch off a whole continued line.
            let continues_comment = self.words.is_empty() && content.starts_with('-');
            if may_lose_text
                && !content.is_empty()
                && !content.starts_with('#')
                && !continues_comment
            {
                self.add_trap(TrapKind::SwallowedLine, start..start + content.len());
                may_lose_text = false;
            }
        }
    }

    fn note_carriage_return(&mut self, end: usize) {
        let comment = &self.text[self.at..end.max(self.at)];
        let mut seeming_lines = comment.split('\r').skip(1).map(str::trim);
        if let Some(lost) = seeming_lines.find(|line| !line.is_empty() && !line.starts_with('#')) {
            let text = self.text.part(lost);
            self.parsed.traps.push(Trap { kind: TrapKind::CarriageReturn, text, flag: None });
        }
    }

    /// The next byte, past any backslash that ends a line.
    fn peek(&mut self) -> Option<u8> {
        loop {
            match self.text.as_bytes()[self.at..] {
                [b'\\', b'\n', ..] => self.at += 2,
                [b'\\', b'\r', b'\n', ..] => self.at += 3,
                [byte, ..] => return Some(byte),
                [] => return None,
            }
        }
    }

    /// Bazel strips a line before it splits it, so even quoted blanks at its end are lost.
    fn rest_is_blank(&self, from: usize) -> bool {
        /// Keeps a long run of quoted blanks from taking quadratic time.
        const LONGEST_RUN: usize = 256;
        let rest = &self.text.as_bytes()[from..];
        match rest.iter().take(LONGEST_RUN).find(|byte| !matches!(byte, b' ' | b'\t' | b'\r')) {
            Some(byte) => *byte == b'\n',
            None => rest.len() <= LONGEST_RUN,
        }
    }

    /// The end of the physical line, before its CR or LF.
    fn physical_end(&self, from: usize) -> usize {
        let rest = &self.text[from..];
        let line = &rest[..memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len())];
        from + line.strip_suffix('\r').unwrap_or(line).len()
    }

    fn add_trap(&mut self, kind: TrapKind, range: Range<usize>) {
        let flag = self.words.iter().rev().take(2).find(|word| word.starts_with('-'));
        let flag = flag.and_then(|word| word.split('=').next()).map(str::to_owned);
        self.parsed.traps.push(Trap { kind, text: self.text.slice(range), flag });
    }
}
