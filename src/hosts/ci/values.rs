//! Makes and reads the scalar values of expressions.

use std::cell::Cell;
use std::ops::Range;

use crate::languages::texts::LONGEST_VALUE;
use crate::source::{Hop, Origin, Passage, Span, Text, has_unknown};
use crate::syntax::yaml::{Node, Type};

/// A list or map with more becomes unknown, so that doubling it again and again is harmless.
const MOST_SCALARS: usize = 1 << 14;

pub fn string(text: Text, span: Span) -> Node {
    Node::scalar(Type::String, text, span)
}

/// A value that is written nowhere, and is known from the expression at `origin`.
pub fn computed(kind: Type, value: &str, origin: &Origin) -> Node {
    Node::scalar(kind, Text::new(value, origin.clone()), origin.span)
}

pub fn boolean(value: bool, origin: &Origin) -> Node {
    computed(Type::Boolean, if value { "true" } else { "false" }, origin)
}

pub fn null(origin: &Origin) -> Node {
    computed(Type::Null, "", origin)
}

/// Any value at all, which in a script may be any number of words.
pub fn unknown(span: Span) -> Node {
    string(Text::unknown_words(span), span)
}

pub fn is_unknown(value: &Node) -> bool {
    has_unknown(value.as_str())
}

pub fn is_true(value: &Node) -> bool {
    value.as_str().eq_ignore_ascii_case("true")
}

/// A scalar's text, which is empty for null. A list or map is unknown.
pub fn text_of(value: &Node) -> Text {
    match value.text() {
        Some(text) if value.kind() == Some(Type::Null) => text.slice(0..0),
        Some(text) => text.clone(),
        None => Text::unknown_words(value.span()),
    }
}

pub fn trimmed(text: &Text) -> Text {
    text.part(text.trim())
}

/// The value once it has been substituted at `span`.
pub fn through(value: &Node, passage: Passage, name: &str, span: Span) -> Node {
    let scalars = Cell::new(0);
    if value.any_text(&|_| scalars.replace(scalars.get() + 1) > MOST_SCALARS) {
        return unknown(span);
    }
    let hop = Hop { passage, name: name.into(), span };
    value.map_scalars(&mut |scalar| match (scalar.kind(), scalar.text()) {
        (Some(kind), Some(text)) => Node::scalar(kind, text.through(&hop), scalar.span()),
        _ => scalar.clone(),
    })
}

/// The value below a chain of keys and indexes: null if there is none.
pub fn descend(value: &Node, keys: &[&str], site: &Origin) -> Node {
    let Some((key, rest)) = keys.split_first() else { return value.clone() };
    if is_unknown(value) {
        return unknown(site.span);
    }
    let item = key.parse().ok().and_then(|index: usize| value.items().get(index));
    match value.get_ignoring_case(key).or(item) {
        Some(child) => descend(child, rest, site),
        None => null(site),
    }
}

/// The place of a range of the text, from its first piece to its last.
pub fn place(text: &Text, range: Range<usize>) -> Option<Origin> {
    let mut origins = text.pieces_in(range).map(|(_, origin)| origin);
    let mut first = origins.next()?;
    first.span = origins.last().map_or(first.span, |last| first.span.cover(last.span));
    Some(first)
}

/// The text with each of the ranges, which come in order, replaced.
pub fn splice(
    text: &Text,
    ranges: impl IntoIterator<Item = Range<usize>>,
    mut replacement: impl FnMut(Range<usize>, &Origin) -> Text,
) -> Text {
    let mut spliced = Text::default();
    let mut done = 0;
    for range in ranges {
        let Some(origin) = place(text, range.clone()) else { continue };
        spliced.push_slice(text, done..range.start);
        done = range.end;
        spliced.push(&replacement(range, &origin));
        if spliced.len() > LONGEST_VALUE.max(text.len()) {
            return Text::unknown_words(origin.span);
        }
    }
    if done < text.len() || done == 0 {
        spliced.push_slice(text, done..text.len());
    }
    spliced
}

/// The ranges of each `${{ … }}`, which GitHub and Azure both write.
pub fn placeholders(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let start = done + text[done..].find("${{")?;
        let mut is_quoted = false;
        let length = text.as_bytes()[start..].windows(2).position(|pair| {
            is_quoted ^= pair[0] == b'\'';
            !is_quoted && pair == b"}}"
        })?;
        done = start + length + 2;
        Some(start..done)
    })
}

/// What stands between the braces of a placeholder.
pub fn inside(text: &Text, placeholder: Range<usize>) -> Text {
    text.part(text[placeholder.start + 3..placeholder.end - 2].trim())
}

/// The expression, and its place, if the text is one placeholder and nothing else.
pub fn sole_expression(text: &Text) -> Option<(Text, Origin)> {
    let range = placeholders(text).next().filter(|range| range.len() == text.trim().len())?;
    Some((inside(text, range.clone()), place(text, range)?))
}

/// The value of a literal in single quotes, within which a quote is doubled.
pub fn unquote(literal: &Text) -> Text {
    let inner = literal.part(literal.get(1..literal.len().saturating_sub(1)).unwrap_or(literal));
    let second_quotes = inner.match_indices("''").map(|(start, _)| start + 1..start + 2);
    splice(&inner, second_quotes, |_, _| Text::default())
}

/// Fills `{0}`, `{1}` and so on. A doubled brace stands for itself.
pub fn format(template: &Text, arguments: &[Text]) -> Text {
    let mut done = 0;
    let fields = std::iter::from_fn(|| {
        let start = done + template[done..].find(['{', '}'])?;
        let rest = &template[start..];
        let is_doubled = rest.starts_with("{{") || rest.starts_with("}}");
        done = start + if is_doubled { 2 } else { rest.find('}')? + 1 };
        Some(start..done)
    });
    splice(template, fields, |field, origin| match &template[field.clone()] {
        "{{" | "}}" => template.slice(field.start..field.start + 1),
        number => {
            let index = number.trim_matches(['{', '}']).parse::<usize>().ok();
            let argument = index.and_then(|index| arguments.get(index)).cloned();
            argument.unwrap_or_else(|| Text::unknown_words(origin.span))
        }
    })
}

pub fn entry(key: &str, value: &Node) -> (Node, Node) {
    (computed(Type::String, key, &Origin::user(value.span())), value.clone())
}
