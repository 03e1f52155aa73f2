//! The value of a variable, a cache entry or a property, and where it came from.

use std::sync::Arc;

use super::blame::{Blame, Causes};
use crate::languages::cmake::{OverrideKind, alternatives, text};
use crate::source::Span;

#[derive(Clone, Debug, Default)]
pub struct Binding {
    /// `None` if it is certainly unset.
    pub text: Option<Arc<str>>,
    pub may_be_unset: bool,
    /// On some way here, the code that was followed has neither set nor unset it.
    pub may_be_untouched: bool,
    pub causes: Causes,
    pub source: Source,
    /// A cache entry from a `-D` without a type, which the project has not declared yet.
    pub is_untyped: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Source {
    /// CMake itself, or several lines.
    #[default]
    Other,
    /// It is, or may be, this entry of the request.
    Input(u32),
    /// The default of an option.
    Default,
    /// A parameter or a loop's variable.
    Local,
    /// A result of `cmake_parse_arguments`.
    Parsed,
    /// A list that is built up from nothing.
    Collected,
    Line(OverrideKind, Span),
}

impl Binding {
    pub fn new(text: impl Into<Arc<str>>, causes: Causes) -> Self {
        Self { text: Some(text.into()), causes, ..Self::default() }
    }

    pub fn unknown() -> Self {
        Self { may_be_unset: true, ..Self::new(text::unknown(), Causes::NONE) }
    }

    pub fn untouched() -> Self {
        Self { may_be_untouched: true, ..Self::default() }
    }

    pub fn is_defined(&self) -> Option<bool> {
        if self.text.is_none() { Some(false) } else { (!self.may_be_unset).then_some(true) }
    }

    pub fn truth(&self) -> Option<bool> {
        let truth = self.text.as_deref().map_or(Some(false), text::truth)?;
        (!truth || !self.may_be_unset).then_some(truth)
    }

    /// What `${X}` gives.
    pub fn into_text(self) -> Arc<str> {
        match self.text {
            Some(text) if self.may_be_unset && *text != *text::UNKNOWN_TEXT => {
                alternatives::or_empty(text)
            }
            text => text.unwrap_or_default(),
        }
    }

    pub fn either(&self, other: &Self, blame: &mut Blame) -> Self {
        let text = match (&self.text, &other.text) {
            (Some(one), Some(other)) => Some(alternatives::either(one, other)),
            (one, other) => one.clone().or_else(|| other.clone()),
        };
        let source = match (self.source, other.source) {
            (input @ Source::Input(_), _) | (_, input @ Source::Input(_)) => input,
            (Source::Collected, _) | (_, Source::Collected) => Source::Collected,
            (line @ Source::Line(..), Source::Line(..)) => line,
            (one, other) if one == other => one,
            _ => Source::Other,
        };
        Self {
            may_be_unset: text.is_some()
                && [self, other].iter().any(|arm| arm.is_defined() != Some(true)),
            may_be_untouched: self.may_be_untouched || other.may_be_untouched,
            text,
            causes: blame.both(self.causes, other.causes),
            source,
            is_untyped: self.is_untyped || other.is_untyped,
        }
    }
}
