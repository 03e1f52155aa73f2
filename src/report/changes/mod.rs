//! What `diff` and `compare` print.

mod json;
mod people;

pub use json::{write_comparison as write_comparison_json, write_diff as write_diff_json};
pub use people::{Style, write_comparison, write_diff};

use super::{Location, Locator, masking, text};
use crate::graph::JobId;
use crate::model::Value;
use crate::queries::compare::{Cause, Comparison, Difference, Held};

/// The left or earlier side, and the other. A secret of either is masked on both.
#[derive(Clone, Copy)]
pub struct Sides<'a>(pub [Locator<'a>; 2]);

struct ShownCause {
    /// As JSON names it.
    kind: &'static str,
    /// They lead up to the location.
    words: &'static str,
    location: Location,
    is_earlier: bool,
}

impl Sides<'_> {
    fn mask(self, text: &str) -> String {
        self.0[0].mask(&self.0[1].mask(text))
    }

    fn job_id(self, id: &JobId) -> String {
        self.0[0].mask(&self.0[1].job_id(id))
    }

    fn values(self, difference: &Difference) -> [Value; 2] {
        self.masked(difference, |held| held.value.clone())
    }

    fn masked(self, difference: &Difference, pick: impl Fn(&Held) -> Value) -> [Value; 2] {
        [0, 1].map(|side| {
            let Some(held) = &difference.sides[side] else { return Value::Unset };
            match masking::value(self.0[side].sources, &held.spec, &pick(held)) {
                Value::Text(text) => Value::Text(self.mask(&text)),
                Value::List(entries) => {
                    Value::List(entries.iter().map(|it| self.mask(it)).collect())
                }
                other => other,
            }
        })
    }

    fn places(self, difference: &Difference) -> [Option<Location>; 2] {
        [0, 1].map(|side| Some(self.0[side].locate(difference.sides[side].as_ref()?.place?)))
    }

    fn cause(self, difference: &Difference) -> Option<ShownCause> {
        let (kind, words, span, side) = match difference.cause? {
            Cause::Set(span) => ("set", "set at", span, 1),
            Cause::Dropped(span) => ("dropped", "was set at", span, 0),
            Cause::Declared(span) => ("declared", "declared at", span, 1),
            Cause::Undeclared(span) => ("undeclared", "was declared at", span, 0),
            Cause::Derived(span) => {
                ("derived", "follows from other options or code; declared at", span, 1)
            }
        };
        Some(ShownCause { kind, words, location: self.0[side].locate(span), is_earlier: side == 0 })
    }

    fn reasons(self, comparison: &Comparison) -> Vec<String> {
        let all =
            [1, 0].into_iter().flat_map(|side| self.0[side].reasons(&comparison.limits[side]));
        text::distinct(all.map(|reason| self.mask(&reason)))
    }
}
