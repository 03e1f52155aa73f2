//! Hands a fault to its rule, and makes a finding of that rule's words.

use super::{
    config_cycle, conflicting_options, deprecated_option, duplicate_option, guard,
    ineffective_option, invalid_value, malformed_argument, misplaced_option, missing_artifact,
    missing_file, missing_option, overridden_option, syntax_error, undefined_config,
    unknown_option, unsupported_version,
};
use crate::model::{Fault, Finding, Fix, Flaw, Related, Rule, Slip, did_you_mean};

/// What a rule says of a fault. The fault's own reason follows the message, and its remedy and
/// consequence replace the help and the label.
pub(super) struct Wording {
    pub rule: Rule,
    pub message: String,
    /// May be empty, as may the label.
    pub help: String,
    pub label: &'static str,
}

pub(super) fn finding(fault: &Fault) -> Option<Finding> {
    let Wording { rule, mut message, help, label } = wording(fault);
    message.extend(fault.reason.iter().map(|reason| format!(": {reason}")));
    let mut finding = Finding::new(rule, fault.severity, fault.span?, message)
        .label(fault.consequence.unwrap_or(label))
        .fix(fix(fault));
    finding.flag.clone_from(&fault.name);
    finding.help = (malformed_argument::stray_mark(fault).or(fault.remedy.clone()))
        .or(Some(help).filter(|help| !help.is_empty()));
    if fault.flaw == (Flaw::Renamed { is_everywhere: false }) {
        finding.doubt_fix("a release that the project may use lacks that name");
    }
    Some(
        fault
            .related
            .iter()
            .fold(finding, |finding, (part, span)| finding.related(*span, role(part))),
    )
}

pub(super) fn rule(fault: &Fault) -> Rule {
    wording(fault).rule
}

fn wording(fault: &Fault) -> Wording {
    match &fault.flaw {
        Flaw::Unknown { role, owner } => unknown_option::word(fault, role, owner),
        Flaw::Ambiguous(candidates) => unknown_option::word_ambiguous(fault, candidates),
        Flaw::Value(value) => invalid_value::word(fault, value),
        Flaw::Lacks { role, names } => missing_option::word(fault, *role, names),
        Flaw::Conflict(other) => conflicting_options::word(fault, other),
        Flaw::Repeated | Flaw::Runaway(_) => duplicate_option::word(fault),
        Flaw::Overridden(winner) => overridden_option::word(fault, winner),
        Flaw::Ineffective => ineffective_option::word(fault),
        Flaw::Deprecated(_) | Flaw::Renamed { .. } => deprecated_option::word(fault),
        Flaw::Misplaced(placement) => misplaced_option::word(fault, placement),
        Flaw::Malformed(slip) => malformed_argument::word(fault, slip),
        Flaw::Undefined { role, scope } => undefined_config::word(fault, role, scope),
        Flaw::Unusable(role) => undefined_config::word_unusable(fault, role),
        Flaw::Cycle { role, through } => config_cycle::word(fault, role, through),
        Flaw::MissingFile(role) => missing_file::word(fault, role),
        Flaw::Unmade(artifact, made) => missing_artifact::word(fault, artifact, made),
        Flaw::Version(mismatch) => unsupported_version::word(fault, mismatch),
        Flaw::Syntax(syntax) => syntax_error::word(fault, syntax),
        Flaw::Explained(rule) => {
            Wording { rule: *rule, message: fault.subject.clone(), help: String::new(), label: "" }
        }
    }
}

fn fix(fault: &Fault) -> Option<Fix> {
    let (meant, span) = (fault.meant.as_ref()?, fault.replaces?);
    let title = match fault.flaw {
        Flaw::Malformed(Slip::Lost(_)) => "Continue the line".to_owned(),
        Flaw::Malformed(Slip::Unquoted) => "Quote the argument".to_owned(),
        _ if meant.is_empty() => format!("Remove `{}`", fault.subject),
        _ => format!("Change to `{meant}`"),
    };
    Some(Fix { safe: matches!(fault.flaw, Flaw::Renamed { .. }), ..Fix::guess(title, span, meant) })
}

fn role(part: &Related) -> String {
    let role = match part {
        Related::OtherFlag => "given here",
        Related::FirstCopy => "first given here",
        Related::Winner => "this one wins",
        Related::Declaration => "declared here",
        Related::Requirement => "required here",
        Related::Pin => "the version in use",
        Related::Link => "part of the cycle",
        Related::Lost => "never reaches the command",
        Related::End => "the command ends here",
        Related::Added => "added here",
        Related::Filled => "filled in here",
        Related::Policies => "sets the policies",
        Related::Build => "the build",
        Related::Refusal(words) => return format!("refused here{}", guard::quotation(words)),
    };
    role.to_owned()
}

/// The subject in backticks, and its flag unless that is a part of it.
pub(super) fn subject_of(fault: &Fault) -> String {
    match fault.name.as_ref().filter(|name| !fault.subject.contains(*name)) {
        Some(name) => format!("`{}` of `{name}`", fault.subject),
        None => format!("`{}`", fault.subject),
    }
}

/// The help for a name that may be misspelt.
pub(super) fn suggestion_or(fault: &Fault, otherwise: &str) -> String {
    fault.meant.as_deref().map_or(otherwise.to_owned(), did_you_mean)
}

/// The help where the right text is beyond doubt.
pub(super) fn correction_or(fault: &Fault, otherwise: &str) -> String {
    fault.meant.as_ref().map_or(otherwise.to_owned(), |meant| format!("write `{meant}`"))
}
