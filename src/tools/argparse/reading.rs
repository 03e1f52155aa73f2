//! Gives the words and flags of an outcome the origins that they have in one command.

use std::ops::Range;

use super::launch::Script;

use crate::languages::python::argparse::{Action, Argument, Constant, Entry, Mistake, Occurrence};
use crate::languages::python::{Cause, Causes, Event, Outcome, Root, Source, Str};
use crate::model::Invocation;
use crate::project::Project;
use crate::source::{Author, Flag, Origin, Span, Stance, Text};

pub struct Reading<'a> {
    pub project: &'a Project,
    pub invocation: &'a Invocation,
    pub outcome: &'a Outcome,
    /// The driver's name in messages.
    pub owner: &'a str,
    /// `None` where a schema stands in for the source.
    pub script: Option<&'a Script>,
}

impl Script {
    pub fn reading<'a>(
        &'a self,
        project: &'a Project,
        invocation: &'a Invocation,
        outcome: &'a Outcome,
    ) -> Reading<'a> {
        Reading { project, invocation, outcome, owner: &self.tree_path, script: Some(self) }
    }
}

impl Reading<'_> {
    /// The text, where all that the user did not type is the driver's.
    pub fn text(&self, string: &Str) -> Text {
        self.text_with(string, self.invocation.span, &Causes::NONE, 0..string.len())
    }

    /// Only the pieces within `typed` can be the user's. The others stand at their literal or else
    /// at `fallback`, and owe themselves to `further` and the causes of the whole string.
    pub fn text_with(
        &self,
        string: &Str,
        fallback: Span,
        further: &Causes,
        typed: Range<usize>,
    ) -> Text {
        let mut author = None;
        let mut text = Text::default();
        for piece in string.pieces() {
            if let Source::Word { index, offset } = piece.source
                && typed.start <= piece.range.start
                && piece.range.end <= typed.end
                && let Some(word) = self.word(index)
            {
                text.push_slice(word, offset..offset + piece.range.len());
                continue;
            }
            let author = author.get_or_insert_with(|| {
                // A word that a flag asked for is not owed to the flags that did not prevent it.
                let all = string.causes().and(further);
                let causes = if all.any_given() { all.filtered(Cause::is_given) } else { all };
                Author::Driver(self.flags(&causes).into_iter().flat_map(typed_behind).collect())
            });
            let span = if let Source::Literal(span) = piece.source { span } else { fallback };
            text.push_str(&string[piece.range.clone()], Origin::new(span, author.clone()));
        }
        if text.spans().next().is_none() {
            text.push_str("", Origin::new(fallback, Author::Driver([].into())));
        }
        text
    }

    /// An unknown word counts only as an option's value, and a flag that no parser takes only if
    /// the driver stops, or passes it on.
    pub fn accounted(&self) -> Vec<bool> {
        let mut accounted: Vec<_> =
            self.invocation.words.iter().map(|it| it.known().is_some()).collect();
        let mut mark = |word: &Str, is_read: bool| {
            for piece in word.pieces() {
                if let Source::Word { index, .. } = piece.source
                    && index < accounted.len()
                {
                    accounted[index] = is_read;
                }
            }
        };
        let last = self.outcome.parses().next_back().filter(|_| self.outcome.failure.is_none());
        for mistake in last.iter().flat_map(|parse| &parse.leftovers).flatten() {
            if let Mistake::Unknown(word) = mistake {
                mark(word, false);
            }
        }
        let named = self.outcome.occurrences.iter().filter(|it| it.name.is_some());
        named.flat_map(|it| it.words.iter().chain(&it.values)).for_each(|word| mark(word, true));
        for (event, _) in &self.outcome.events {
            if let Event::Ran(_, command) | Event::Handed(command) = event {
                let known = command
                    .words
                    .iter()
                    .filter(|(word, _)| word.starts_with('-') && word.known().is_some());
                known.for_each(|(word, _)| mark(word, true));
            }
        }
        accounted
    }

    fn word(&self, index: usize) -> Option<&Text> {
        let typed = &self.invocation.words;
        typed.get(index).or_else(|| self.outcome.file_lines.get(index - typed.len()))
    }

    pub fn flags(&self, causes: &Causes) -> Vec<Flag> {
        causes.iter().filter_map(|cause| self.cause(cause)).collect()
    }

    pub fn cause(&self, cause: &Cause) -> Option<Flag> {
        let flag = match &cause.root {
            Root::Given(index) => self.flag(self.outcome.occurrences.get(*index)?),
            Root::Absent(dest) => Flag::absent(self.name_that_changes(dest)?),
            Root::Leftover(_) => return None,
        };
        Some(Flag { through: cause.through.iter().map(|dest| dest.to_string()).collect(), ..flag })
    }

    pub fn flag(&self, occurrence: &Occurrence) -> Flag {
        self.flag_with(occurrence, &occurrence.values)
    }

    /// An occurrence's flag with some of its values.
    pub fn flag_with(&self, occurrence: &Occurrence, values: &[Str]) -> Flag {
        let argument = &occurrence.argument;
        let mut value = Text::default();
        for (index, word) in values.iter().map(|word| self.text(word)).enumerate() {
            if let Some(origin) = value.origin().filter(|_| index > 0) {
                value.push_str(" ", origin);
            }
            value.push(&word);
        }
        let flag = match &occurrence.name {
            Some((typed, full)) => {
                let is_negated =
                    matches!(argument.action, Action::Boolean) && full.starts_with("--no-");
                let stance = if !values.is_empty() {
                    Stance::Value
                } else if is_negated {
                    Stance::Off
                } else {
                    Stance::On
                };
                // A member of a cluster has no dash of its own.
                let name = if typed.starts_with(char::is_alphanumeric) { full } else { &**typed };
                Flag::given(crate::source::printable(name), stance, self.text(typed).origin())
            }
            None if matches!(argument.action, Action::Subcommands) => {
                return Flag::given(value.to_string(), Stance::On, value.origin());
            }
            None => Flag::given(argument.name(), Stance::Value, value.origin()),
        };
        let flag = Flag { value_is_apart: occurrence.words.len() > 1, ..flag };
        if values.is_empty() { flag } else { flag.with_value(&value) }
    }

    /// The entries of the parsers that took part, the latest parse first.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.outcome
            .parses()
            .rev()
            .flat_map(|parse| &parse.grammars)
            .flat_map(|grammar| &grammar.entries)
    }

    /// The option that would move a dest off its default.
    fn name_that_changes(&self, dest: &str) -> Option<&str> {
        let usual = self.argument_for(dest)?;
        let mut grammars = self.outcome.parses().rev().flat_map(|parse| &parse.grammars);
        let default = grammars.find_map(|grammar| grammar.default_of(dest));
        let Some(default) = default.as_ref().and_then(Constant::as_value) else {
            return Some(usual.name());
        };
        let sharing =
            self.entries().map(|entry| &*entry.argument).filter(|argument| &*argument.dest == dest);
        let changing =
            std::iter::once(usual).chain(sharing).find_map(|argument| match argument.action {
                Action::Boolean if default.as_int() == Some(1) => {
                    argument.names.last().map(String::as_str)
                }
                Action::StoreConst
                    if argument.constant.as_value().is_some_and(|own| own.is_same(default)) =>
                {
                    None
                }
                _ => Some(argument.name()),
            });
        changing.or(Some(usual.name()))
    }

    /// The argument that stands for a dest: the one named after it, or else the first.
    pub fn argument_for(&self, dest: &str) -> Option<&Argument> {
        let mut sharing = self
            .entries()
            .map(|entry| &*entry.argument)
            .filter(|argument| &*argument.dest == dest && !matches!(argument.action, Action::Exit));
        let is_namesake = |argument: &&Argument| {
            argument.name().trim_start_matches('-').replace('-', "_") == dest
        };
        let first = sharing.next()?;
        Some(std::iter::once(first).chain(sharing).find(is_namesake).unwrap_or(first))
    }
}

/// Where another driver wrote a flag, the flags of that driver's caller are to blame.
fn typed_behind(flag: Flag) -> Vec<Flag> {
    let through = |cause: &Flag| [&flag.through[..], &cause.through].concat();
    let behind = |cause: &Flag| Flag { through: through(cause), ..cause.clone() };
    flag.causes()
        .map(|causes| causes.iter().map(behind).collect())
        .unwrap_or_else(|| vec![flag.clone()])
}
