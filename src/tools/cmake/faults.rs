//! Short ways to state the facts that all modes meet.

use crate::model::{Fact, Finding, Fix, Forced, Rule, Severity, WrongValue};
use crate::source::{Flag, Span, Text};

/// A finding about a flag, whoever wrote it.
pub fn fault(finding: Finding, flag: &Flag) -> Fact {
    Fact::Fault { finding: finding.flag(&flag.name), flag: Some(flag.clone()) }
}

/// A finding at a flag's name.
pub fn at_flag(rule: Rule, severity: Severity, flag: &Flag, message: String) -> Option<Finding> {
    Some(Finding::new(rule, severity, flag.span()?, message))
}

/// A finding at a flag's value, or at its name if the user wrote only that.
pub fn at_value(rule: Rule, severity: Severity, flag: &Flag, message: String) -> Option<Finding> {
    let value = flag.value_origin.as_ref().filter(|origin| origin.is_users());
    Some(Finding::new(rule, severity, value.map(|origin| origin.span).or(flag.span())?, message))
}

/// A value at which CMake stops, until the caller says more.
pub fn wrong_value(flag: &Flag, value: Text, expected: &str) -> WrongValue {
    WrongValue {
        flag: flag.clone(),
        value,
        expected: expected.to_owned(),
        choices: Vec::new(),
        consequence: None,
        declared: None,
        severity: Severity::Error,
    }
}

pub fn ineffective(flag: &Flag, reason: impl Into<String>, because: Option<&Flag>) -> Fact {
    let because = because.cloned().into_iter().collect();
    let reason = reason.into();
    Fact::Forced(Forced { flag: flag.clone(), reason, remedy: None, because, span: None })
}

/// A flag that would have its effect if it were given in another way.
pub fn misplaced(flag: &Flag, reason: &str, remedy: &'static str) -> Fact {
    let (reason, remedy) = (reason.to_owned(), Some(remedy));
    Fact::Forced(Forced { flag: flag.clone(), reason, remedy, because: Vec::new(), span: None })
}

/// Advises other text, with a fix if the old text has a span of its own.
pub fn replace(finding: Finding, old: Option<Span>, new: &str) -> Finding {
    finding.help(format!("use `{new}`")).fix(Fix::change_to(new, old))
}
