//! Decides which rule a project's own error or warning belongs to.

use super::{
    Subject, blame, conflicting_options, deprecated_option, ineffective_option, invalid_value,
    missing_option,
};
use crate::model::{Finding, Guard, Limit, Medium, Severity, cut_short, remark};
use crate::source::{Flag, Stance, single_spaced};

pub fn check_refusal(subject: Subject, guard: &Guard) -> Option<Finding> {
    let decisive = blame::trace(&guard.flags);
    let all = blame::trace(guard.all_flags());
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
        return Some(give_reason(invalid_value::refused(only)?, guard));
    } else if asking.len() > 1 {
        conflicting_options::finding(&asking)?
    } else if !lacking(&all).is_empty() {
        missing_option::finding(subject, &asking, &lacking(&all))?
    } else if is_guess(subject) {
        // The cause is how the project is built, which a command for an outer project changes.
        return None;
    } else {
        return Some(give_reason(conflicting_options::refused_alone(asking.first()?)?, guard));
    };
    Some(quote(finding, guard, "refused here"))
}

fn is_guess(subject: Subject) -> bool {
    subject.resolution.limits.contains(&Limit::GuessedProject)
        || subject.written.context.medium == Medium::Mention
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
        .all(|other| (other.name == flag.name) == remark::mention(&guard.message, other).is_some())
}

/// Adds the project's line, labelled with its own words.
fn quote(finding: Finding, guard: &Guard, label: &str) -> Finding {
    finding.cause(guard.span, format!("{label}{}", quotation(&guard.message)))
}

/// Where one flag is refused, the project's words are the only reason that can be given.
fn give_reason(mut finding: Finding, guard: &Guard) -> Finding {
    finding.message += &quotation(&guard.message);
    finding.cause(guard.span, "refused here")
}

pub(super) fn quotation(message: &str) -> String {
    const LONGEST: usize = 240;
    let words = single_spaced(message);
    if words.is_empty() { words } else { format!(": \"{}\"", cut_short(&words, LONGEST)) }
}
