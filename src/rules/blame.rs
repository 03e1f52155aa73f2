//! Traces words back to the flags that the user wrote, and names those flags in messages.

use super::Subject;
use crate::model::{
    Finding, Resolution, Rule, Setting, Severity, bare_name, is_narrower, quoted_list, spelt,
};
use crate::source::{Author, Flag, Origin, Passage, Span, Stance};

/// Replaces each word that a driver composed by the driver's flags behind it, each once.
pub fn trace<'a>(flags: impl IntoIterator<Item = &'a Flag>) -> Vec<Flag> {
    let mut traced: Vec<Flag> = Vec::new();
    for flag in flags {
        let behind = match flag.causes() {
            None => vec![flag.clone()],
            Some(causes) => causes.iter().map(|cause| acting_through(cause, flag)).collect(),
        };
        for flag in behind {
            if traced.iter().all(|known| (&known.name, known.span()) != (&flag.name, flag.span())) {
                traced.push(flag);
            }
        }
    }
    traced
}

fn acting_through(cause: &Flag, word: &Flag) -> Flag {
    let mut cause = cause.clone();
    cause.through.push(bare_name(&word.name).to_owned());
    cause
}

/// The driver's flags behind `word` that are left with no effect on this command, when the
/// words for which `is_undone` holds have none. A flag may also tint side words, such as a list
/// of features, so it is enough that the word which bears its name is undone.
pub fn wholly_undone(
    resolution: &Resolution,
    word: &Flag,
    is_undone: impl Fn(&Flag) -> bool,
) -> Option<Flag> {
    let is_behind = |cause: &Flag, word: &Flag| {
        word.causes().is_some_and(|causes| causes.iter().any(|other| other.origin == cause.origin))
    };
    let words = || resolution.settings().map(|setting| &setting.flag);
    let mut typed = word.causes()?.iter().filter(|cause| cause.is_users());
    let undone = typed.find(|cause| {
        let is_namesake = word.stance == Stance::On
            && word
                .name
                .to_lowercase()
                .ends_with(&format!("_{}", bare_name(&cause.name).replace('-', "_")));
        is_namesake || words().filter(|word| is_behind(cause, word)).all(&is_undone)
    })?;
    Some(acting_through(undone, word))
}

/// A fault in a tool's grammar stands if the user can do something about it.
pub fn check_fault(subject: Subject, mut finding: Finding, flag: Option<&Flag>) -> Option<Finding> {
    if finding.rule == Rule::UnknownOption
        && finding.flag.as_deref().is_some_and(|name| is_declared(subject, name))
    {
        return None;
    }
    let Some(flag) = flag else { return Some(finding) };
    match flag.origin.as_ref().map(|origin| &origin.author) {
        None | Some(Author::User) => {}
        Some(_) if flag.users_value().is_some_and(|it| it.span.contains(finding.primary.span)) => {}
        Some(Author::Fixed) => finding.severity = Severity::Note,
        Some(Author::Driver(causes)) => {
            // Of a driver's words, only a value that one of its flags chose can be the caller's fault.
            let is_about_value = matches!(
                finding.rule,
                Rule::UndefinedConfig | Rule::UnsupportedVersion | Rule::ConflictingOptions
            );
            let cause = causes.iter().find(|cause| cause.is_users()).filter(|_| is_about_value)?;
            let composed = std::mem::replace(&mut finding.primary.span, cause.span()?);
            finding.message = format!("{}, which comes from `{}`", finding.message, spelt(cause));
            finding.primary.message.clear();
            finding.fix = None;
            finding = finding.flag(&cause.name).cause(composed, "composed here");
        }
    }
    Some(finding)
}

/// Whether the configuration vouches for a name.
pub fn is_declared(subject: Subject, name: &str) -> bool {
    subject.project.config.knows_option(bare_name(name))
}

/// Where a finding about a flag's value belongs: at the value if that is written apart from the
/// name, as in a matrix, and else at the name.
pub fn place(flag: &Flag) -> Option<Span> {
    let name = flag.origin.as_ref()?;
    let apart = |value: &&Origin| !name.is_users() || !value.hops().eq(name.hops());
    Some(flag.users_value().filter(apart).unwrap_or(name).span)
}

pub fn list<'a>(flags: impl IntoIterator<Item = &'a Flag>, conjunction: &str) -> String {
    quoted_list(flags.into_iter().map(spelt), conjunction)
}

/// What to write in order to supply a flag that is absent or off.
pub fn wanted(flag: &Flag) -> String {
    if flag.origin.is_none() { spelt(flag) } else { flag.name.clone() }
}

/// " with `a` and without `b`", or nothing.
pub fn circumstances<'a>(flags: impl IntoIterator<Item = &'a Flag>) -> String {
    let (absent, given): (Vec<_>, Vec<_>) =
        flags.into_iter().partition(|flag| flag.origin.is_none());
    let with = (!given.is_empty()).then(|| format!(" with {}", list(given, "and")));
    let without = (!absent.is_empty()).then(|| format!(" without {}", list(absent, "or")));
    with.into_iter().chain(without).collect::<Vec<_>>().join(" and")
}

/// A label that says how a flag takes part.
pub fn role(flag: &Flag) -> String {
    match (flag.through.is_empty(), flag.stance) {
        (true, Stance::Off) => "turned off here".to_owned(),
        (true, _) => "given here".to_owned(),
        (false, Stance::On) => format!("turns on {}", quoted_list(&flag.through, "and")),
        (false, _) => format!("decides {}", quoted_list(&flag.through, "and")),
    }
}

/// A finding that stands at a flag, and says there how the flag takes part.
pub fn finding_at(flag: &Flag, rule: Rule, severity: Severity, message: String) -> Option<Finding> {
    let finding = Finding::new(rule, severity_for(flag, severity), place(flag)?, message);
    Some(finding.flag(&flag.name).label(role(flag)))
}

/// Labels the flags of a finding, at their names too where their values are written elsewhere.
pub fn label_all<'a>(finding: Finding, flags: impl IntoIterator<Item = &'a Flag>) -> Finding {
    flags
        .into_iter()
        .fold(finding, |finding, flag| label_name(finding.related(place(flag), role(flag)), flag))
}

/// Shows where a flag is written, for a finding that points at its value or at a part of its name.
pub fn label_name(finding: Finding, flag: &Flag) -> Finding {
    let is_shown = |name: &Span| name.contains(finding.primary.span);
    let name = flag.span().filter(|name| flag.is_users() && !is_shown(name));
    finding.related(name, "used here")
}

/// A flag that only an action wrote is not this project's to fix.
pub fn severity_for(flag: &Flag, severity: Severity) -> Severity {
    if flag.is_users() || flag.users_value().is_some() { severity } else { Severity::Note }
}

/// Whether it stands on a command line, and is not a preset's or a script's variable.
pub fn is_typed(flag: &Flag) -> bool {
    flag.name.starts_with('-')
}

/// The winner comes from a caller, a matrix leg or a branch that the loser does not depend on,
/// so the loser is a default that others use.
pub fn is_layering(loser: &Flag, winner: &Flag) -> bool {
    is_known_narrower(&winner.origin, &loser.origin)
}

pub fn is_known_narrower(origin: &Option<Origin>, than: &Option<Origin>) -> bool {
    matches!((origin, than), (Some(origin), Some(than)) if is_narrower(origin, than))
}

/// Whether only some legs or branches have the flag.
pub fn is_one_of_several(flag: &Flag) -> bool {
    let varies = |it: &Origin| it.came_through(Passage::Matrix) || it.came_through(Passage::Branch);
    flag.origin.as_ref().is_some_and(varies)
}

/// An entry of a keyed option stands where its key does, since one flag may carry many.
pub fn place_of_setting(setting: &Setting) -> Option<Span> {
    if setting.key.is_some() { setting.flag.value_span() } else { setting.flag.span() }
}
