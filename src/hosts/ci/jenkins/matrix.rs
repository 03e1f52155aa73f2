//! The cells of a declarative `matrix`, from its tokens.

use super::is_string;
use crate::hosts::ci::legs::MOST_LEGS as MOST_CELLS;
use crate::model::Limit;

/// The most combinations that are looked at in search of those that are not excluded.
const MOST_COMBINATIONS: usize = 1 << 12;

/// A matrix whose settings have more is read once, with unknown values.
const MOST_TOKENS: usize = 1 << 10;

/// The string tokens of each axis's name and of its value.
type Cell<'a> = Vec<(&'a str, &'a str)>;

struct Axis<'a> {
    name: &'a str,
    values: Vec<&'a str>,
    /// It was written with `notValues`.
    is_negated: bool,
}

/// How many statements a block has, with the one that closes it.
pub fn length_of_block(statements: &[&[&str]]) -> usize {
    let ends = statements.iter().map(|statement| statement.last().copied().unwrap_or_default());
    closing(ends).map_or(statements.len(), |last| last + 1)
}

/// Stops one cell past the limit. An axis that a condition reads is left out, since Groovy is not
/// evaluated and some of its values may never reach a step. Also gives a limit that was met.
pub fn cells<'a>(tokens: &[&'a str]) -> (Vec<Cell<'a>>, Option<Limit>) {
    if ["axes", "excludes", "when"]
        .iter()
        .any(|it| blocks(tokens, it).flatten().nth(MOST_TOKENS).is_some())
    {
        return (
            vec![Cell::new()],
            Some(Limit::Exceeded("the matrix", MOST_TOKENS, "words in its settings")),
        );
    }
    let excludes: Vec<_> = blocks(tokens, "exclude").map(axes).collect();
    let is_excluded =
        |cell: &Cell| excludes.iter().any(|axes| axes.iter().all(|it| it.matches(cell)));
    let mut cells = vec![Cell::new()];
    for axis in blocks(tokens, "axes").flat_map(axes).filter(|axis| !axis.values.is_empty()) {
        let with_each = |cell: &Cell<'a>| -> Vec<_> {
            axis.values.iter().map(|value| [&cell[..], &[(axis.name, *value)]].concat()).collect()
        };
        cells = cells.iter().flat_map(with_each).take(MOST_COMBINATIONS).collect();
    }
    let limit = (cells.len() == MOST_COMBINATIONS).then_some(Limit::Exceeded(
        "the matrix",
        MOST_COMBINATIONS,
        "combinations",
    ));
    let conditions = tested(tokens).concat();
    let names = cells.iter().take(1).flatten().map(|(name, _)| *name);
    let tested: Vec<_> = names.filter(|name| conditions.contains(content(name))).collect();
    let mut kept = Vec::new();
    for mut cell in cells.into_iter().filter(|cell| !is_excluded(cell)) {
        cell.retain(|(name, _)| !tested.contains(name));
        if kept.len() <= MOST_CELLS && !kept.contains(&cell) {
            kept.push(cell);
        }
    }
    let is_cut = kept.len() > MOST_CELLS;
    kept.truncate(MOST_CELLS);
    (kept, is_cut.then_some(Limit::Exceeded("the matrix", MOST_CELLS, "cells")).or(limit))
}

impl Axis<'_> {
    fn matches(&self, cell: &Cell) -> bool {
        let is_listed = |value| self.values.iter().any(|listed| content(listed) == content(value));
        cell.iter().any(|(name, value)| {
            content(name) == content(self.name) && is_listed(value) != self.is_negated
        })
    }
}

fn axes<'a>(tokens: &[&'a str]) -> Vec<Axis<'a>> {
    let axis = |tokens: &[&'a str]| {
        let mut strings = tokens.iter().copied().filter(|token| is_string(token));
        Some(Axis {
            name: strings.next()?,
            values: strings.collect(),
            is_negated: tokens.contains(&"notValues"),
        })
    };
    blocks(tokens, "axis").filter_map(axis).collect()
}

/// The tokens of all conditions.
fn tested<'a>(tokens: &[&'a str]) -> Vec<&'a str> {
    let headers = tokens
        .split(|token| matches!(*token, "{" | "}"))
        .flat_map(|header| header.iter().skip_while(|it| !matches!(**it, "if" | "switch")));
    blocks(tokens, "when").flatten().chain(headers).copied().collect()
}

/// What stands within each outermost `keyword { … }`.
fn blocks<'t, 'a>(mut tokens: &'t [&'a str], keyword: &str) -> impl Iterator<Item = &'t [&'a str]> {
    std::iter::from_fn(move || {
        let start = tokens.array_windows().position(|pair| *pair == [keyword, "{"])? + 2;
        let body;
        (body, tokens) = tokens[start..].split_at(closing(tokens[start..].iter().copied())?);
        Some(body)
    })
}

/// The position of the first brace that closes more than was opened.
fn closing<'a>(mut tokens: impl Iterator<Item = &'a str>) -> Option<usize> {
    let mut depth = 0;
    tokens.position(|token| {
        depth += isize::from(token == "{") - isize::from(token == "}");
        depth < 0
    })
}

fn content(string: &str) -> &str {
    string.trim_matches(['"', '\''])
}
