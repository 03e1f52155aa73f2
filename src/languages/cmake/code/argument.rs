//! Arguments, split into text and references ahead of any evaluation.

use std::mem::take;
use std::sync::Arc;

use crate::languages::cmake::name::Name;
use crate::source::{MAX_NESTING, Span, UNKNOWN};
use crate::syntax::cmake::Quoting;

#[derive(Debug)]
pub struct Argument {
    pub pieces: Box<[Piece]>,
    /// Quoted or in brackets: it stays one argument, and a condition takes it as text.
    pub is_quoted: bool,
    /// Whatever the variables hold, it is neither split nor dropped.
    pub is_one_word: bool,
    /// It starts as a `-D` or a `NAME=value` does.
    pub is_setting: bool,
    pub span: Span,
}

#[derive(Debug)]
pub enum Piece {
    /// With escapes resolved, except `\;`. A name, since conditions and `set` use it as one.
    Text(Name),
    Variable(Name),
    /// A reference whose name is computed, or that is not to an ordinary variable.
    Reference(Domain, Box<[Piece]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    Variable,
    Cache,
    Environment,
}

const OPENERS: [(&str, Domain); 3] =
    [("${", Domain::Variable), ("$CACHE{", Domain::Cache), ("$ENV{", Domain::Environment)];

impl Argument {
    pub fn new(text: &str, quoting: Quoting, span: Span) -> Self {
        let is_plain = memchr::memchr3(b'$', b'\\', b'\r', text.as_bytes()).is_none();
        let pieces: Box<[Piece]> = match quoting {
            _ if is_plain => Box::new([Piece::Text(Name::new(text))]),
            Quoting::Bracket => Box::new([Piece::Text(Name::new(text.replace("\r\n", "\n")))]),
            _ => pieces(&mut { text }, 0),
        };
        let is_quoted = quoting != Quoting::Unquoted;
        let is_one_word = is_quoted || is_plain && !text.is_empty() && !text.contains(';');
        let start = if let Some(Piece::Text(start)) = pieces.first() { &**start } else { "" };
        let is_setting = start.starts_with("-D")
            || start.starts_with(|first: char| first.is_ascii_uppercase())
                && !is_quoted
                && start.contains('=');
        Self { pieces, is_quoted, is_one_word, is_setting, span }
    }

    #[inline]
    pub fn literal(&self) -> Option<&Name> {
        match &*self.pieces {
            [Piece::Text(text)] => Some(text),
            _ => None,
        }
    }
}

/// Reads to the end of the text or, inside a reference, to its closing brace.
fn pieces(rest: &mut &str, depth: usize) -> Box<[Piece]> {
    let mut found = Vec::new();
    let mut text = String::new();
    let flush = |text: &mut String, found: &mut Vec<Piece>| {
        if !text.is_empty() {
            found.push(Piece::Text(Name::new(Arc::from(take(text)))));
        }
    };
    while let Some(special) = rest.find(['$', '\\', '}', '\r']) {
        text.push_str(&rest[..special]);
        *rest = &rest[special..];
        if let Some((opener, domain)) = OPENERS.iter().find(|(opener, _)| rest.starts_with(opener))
        {
            *rest = &rest[opener.len()..];
            if depth >= MAX_NESTING {
                text.push(UNKNOWN);
                continue;
            }
            flush(&mut text, &mut found);
            found.push(reference(*domain, pieces(rest, depth + 1)));
        } else if depth > 0 && rest.starts_with('}') {
            *rest = &rest[1..];
            flush(&mut text, &mut found);
            return found.into();
        } else {
            take_character(rest, &mut text);
        }
    }
    text.push_str(take(rest));
    flush(&mut text, &mut found);
    found.into()
}

fn reference(domain: Domain, name: Box<[Piece]>) -> Piece {
    match (domain, &*name) {
        (Domain::Variable, [Piece::Text(name)]) => Piece::Variable(name.clone()),
        _ => Piece::Reference(domain, name),
    }
}

/// Moves one character or escape sequence from `rest` to `text`.
fn take_character(rest: &mut &str, text: &mut String) {
    const SEQUENCES: [(&str, &str); 7] = [
        ("\\;", "\\;"),
        ("\\n", "\n"),
        ("\\t", "\t"),
        ("\\r", "\r"),
        ("\\\n", ""),
        ("\\\r\n", ""),
        ("\r\n", "\n"),
    ];
    if let Some((written, meant)) = SEQUENCES.iter().find(|(written, _)| rest.starts_with(written))
    {
        text.push_str(meant);
        *rest = &rest[written.len()..];
        return;
    }
    let mut characters = rest.strip_prefix('\\').unwrap_or(rest).chars();
    text.extend(characters.next());
    *rest = characters.as_str();
}
