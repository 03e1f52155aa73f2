//! Words the breach of a schema's constraint.

use super::blame;
use crate::model::{Breach, Finding, Rule, spelt};

pub fn check(breach: &Breach) -> Option<Finding> {
    let Breach { rule, severity, reason, .. } = breach;
    let flags = blame::trace(&breach.flags);
    let (flag, others) = flags.split_first()?;
    let (absent, given): (Vec<_>, Vec<_>) = others.iter().partition(|other| other.origin.is_none());
    let shown = spelt(flag);
    let statement = match rule {
        Rule::ConflictingOptions if !given.is_empty() => {
            format!("`{shown}` cannot be combined with {}", blame::list(given, "and"))
        }
        Rule::MissingOption if !absent.is_empty() => {
            format!("`{shown}`{} needs {}", blame::circumstances(given), blame::list(absent, "or"))
        }
        Rule::IneffectiveOption => {
            format!("`{shown}` has no effect{}", blame::circumstances(others))
        }
        Rule::DeprecatedOption => format!("`{shown}` is deprecated"),
        _ => format!("`{shown}`{}", blame::circumstances(others)),
    };
    let finding = blame::finding_at(flag, *rule, *severity, format!("{statement}: {reason}"))?;
    Some(blame::label_all(finding, others))
}
