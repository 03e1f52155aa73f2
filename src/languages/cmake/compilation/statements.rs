//! The statements that bear on a judged flag. The survey finds them, and an evaluation notes which
//! it reaches, so that most commands need no run that composes their flags.

use crate::languages::cmake::code::{Command, Piece};
use crate::languages::cmake::machine::{Causes, Deed, Effect, Machine};
use crate::languages::cmake::name::Name;
use crate::languages::cmake::slice::Graph;
use crate::schema::compilers::COMPILERS;
use crate::source::{Span, UNKNOWN};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FlagUse {
    /// It ends in an unknown piece where a variable completes it.
    Spells(String),
    /// A variable of flags gets a value that is not made from its old one. The name may be a pattern.
    Replaces(String),
}

impl Machine<'_> {
    /// For a survey's first visit to a command.
    pub fn note_judged_flags(&mut self, command: &Command) {
        for argument in &command.arguments {
            for (position, piece) in argument.pieces.iter().enumerate() {
                let Piece::Text(text) = piece else { continue };
                let goes_on = position + 1 < argument.pieces.len();
                for flag in judged_flags(text, goes_on) {
                    self.note_flag_use(command.span, FlagUse::Spells(flag));
                }
            }
        }
    }

    pub fn note_replaced_flags(&mut self, name: &Name) {
        let is_replaced = |graph: &Graph| {
            name.starts_with("CMAKE_") && name.contains("_FLAGS") && !graph.is_read_now(name)
        };
        if self.survey.as_ref().is_some_and(|survey| is_replaced(&survey.graph)) {
            self.note_flag_use(self.span, FlagUse::Replaces(name.to_string()));
        }
    }

    /// For every statement that a run comes to, even one that it skips.
    pub fn reach_flag_statement(&mut self, span: Span) {
        let surveyed = self.survey.as_ref().map(|survey| &survey.inventory);
        if surveyed.or(self.slicing.inventory).is_some_and(|it| it.flag_uses.contains_key(&span)) {
            self.note_flag_statement(span, Some(self.control()));
            self.record(Graph::note_surroundings);
            self.note_effect(|| Effect::TouchesFlags(span));
        }
    }

    /// `control` is why the statement is reached, if that is known.
    pub fn note_flag_statement(&mut self, span: Span, control: Option<Causes>) {
        self.note_deed(|| Deed::ReachesFlags(span, control));
        let is_asked = self.build.flag_statements.get(&span) == Some(&true)
            || control.is_none_or(|control| {
                let (causes, _) = self.blame.list(control, &[], &self.request.cache);
                causes.iter().any(|cause| cause.entry.is_some())
            });
        self.build.flag_statements.insert(span, is_asked);
    }

    fn note_flag_use(&mut self, span: Span, found: FlagUse) {
        let Some(survey) = &mut self.survey else { return };
        let known = survey.inventory.flag_uses.entry(span).or_default();
        if !known.contains(&found) {
            known.push(found);
        }
        self.reach_flag_statement(span);
    }
}

/// Also those inside generator expressions.
fn judged_flags(text: &str, goes_on: bool) -> impl Iterator<Item = String> {
    let starts = memchr::memchr2_iter(b'-', b'/', text.as_bytes());
    starts.filter_map(move |start| {
        let (before, rest) = text.split_at(start);
        if before.ends_with(|it: char| it.is_ascii_alphanumeric() || "-_".contains(it))
            || !COMPILERS.may_be_judged(rest)
        {
            return None;
        }
        let is_list = rest.starts_with(&COMPILERS.sanitizers.add);
        let ends = |it: char| it.is_whitespace() || ";>\"'".contains(it) || it == ',' && !is_list;
        let flag = rest.split(ends).next()?;
        match goes_on && flag.len() == rest.len() {
            true => Some(format!("{flag}{UNKNOWN}")),
            false => COMPILERS.is_judged(flag).then(|| flag.to_owned()),
        }
    })
}
