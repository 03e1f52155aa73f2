//! Decides which rule a project's own error or warning belongs to.

use super::blame::{self, bare_name};
use super::{
    Subject, conflicting_options, deprecated_option, ineffective_option, invalid_value,
    missing_option,
};
use crate::model::{Finding, Guard, Severity};
use crate::source::{Flag, Stance};

pub fn check_refusal(subject: Subject, guard: &Guard) -> Option<Finding> {
    let decisive = blame::trace(&guard.flags);
    let all = blame::trace(guard.flags.iter().chain(&guard.enclosing));
    let asks =
        |flag: &&Flag| matches!(flag.stance, Stance::On | Stance::Value) && flag.origin.is_some();
    let asking: Vec<_> = all.iter().filter(asks).collect();
    let lacking =
        |flags: &[Flag]| flags.iter().filter(|flag| !asks(flag)).cloned().collect::<Vec<_>>();

    let finding = if let Some(flag) = deprecated_option::flag_meant(guard, &decisive) {
        deprecated_option::finding(flag, Severity::Error)?
    } else if !lacking(&decisive).is_empty() {
        missing_option::finding(subject, &asking, &lacking(&decisive))?
    } else if let [only] = decisive.as_slice()
        && only.stance == Stance::Value
        && (asking.len() == 1 || names_only(guard, only, &asking))
    {
        invalid_value::refused(only)?
    } else if asking.len() > 1 {
        conflicting_options::finding(&asking)?
    } else if !lacking(&all).is_empty() {
        missing_option::finding(subject, &asking, &lacking(&all))?
    } else {
        conflicting_options::refused_alone(subject, asking.first()?)?
    };
    Some(quote(finding, guard, "refused here"))
}

pub fn check_warning(guard: &Guard) -> Option<Finding> {
    let decisive = blame::trace(&guard.flags);
    let finding = match deprecated_option::flag_meant(guard, &decisive) {
        Some(flag) => deprecated_option::finding(flag, Severity::Warning)?,
        None => ineffective_option::from_warning(guard)?,
    };
    Some(quote(finding, guard, "the project warns here"))
}

/// Whether the message speaks of this flag, and of none of the others.
fn names_only(guard: &Guard, flag: &Flag, others: &[&Flag]) -> bool {
    others
        .iter()
        .all(|other| (other.name == flag.name) == mentions(&guard.message, other).is_some())
}

/// Where a message names a flag as a whole word.
pub fn mentions(message: &str, flag: &Flag) -> Option<usize> {
    let name = bare_name(flag);
    let is_part = |character: char| character.is_alphanumeric() || character == '_';
    message.match_indices(name).map(|(start, _)| start).find(|start| {
        let before = &message[..*start];
        !name.is_empty()
            && (!before.ends_with(is_part) || before.ends_with("-D"))
            && !message[start + name.len()..].starts_with(is_part)
    })
}

/// Adds the project's own words and line.
fn quote(finding: Finding, guard: &Guard, label: &str) -> Finding {
    const LONGEST: usize = 240;
    let words = guard.message.split_whitespace().collect::<Vec<_>>().join(" ");
    let shown = &words[..words.floor_char_boundary(LONGEST)];
    let cut = if shown.len() < words.len() { "…" } else { "" };
    let label =
        if shown.is_empty() { label.to_owned() } else { format!("{label}: \"{shown}{cut}\"") };
    finding.related(guard.span, label)
}
