//! A resolved job in, findings out.

use crate::model::Rule;

/// A rule's user documentation, in Markdown. Its first line is a summary.
pub fn documentation(_rule: Rule) -> &'static str {
    ""
}
