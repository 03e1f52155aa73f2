//! The rule `invalid-value`.

use super::blame;
use super::fault::{Wording, correction_or};
use crate::model::{
    BadValue, Fault, Finding, Fix, Rule, Severity, WrongValue, did_you_mean, nearest, quoted_list,
    spelt, varying_part,
};
use crate::source::{Author, Flag};

pub const DOCUMENTATION: &str = r#"The value has the wrong type, is not among the choices, or is missing or not allowed.

CMake checks neither booleans nor choices: `OF` and `flase` are true, and a choice in the wrong
case falls into the project's `else()`. A value that the project's own code refuses is reported
here too.

Given `CMakeLists.txt`:

```cmake
cmake_minimum_required(VERSION 3.21)
project(demo C)
option(USE_GPU "Run on the GPU" OFF)
```

Wrong, in `build.sh`:

```sh
cmake -S . -B build -DUSE_GPU=OF
```

Right:

```sh
cmake -S . -B build -DUSE_GPU=OFF
```
"#;

pub(super) fn check(wrong: &WrongValue) -> Option<Finding> {
    let WrongValue { flag, value, choices, .. } = wrong;
    let origin = value.origin().or(flag.origin.clone())?;
    let suggestion = choices
        .iter()
        .map(String::as_str)
        .find(|choice| choice.eq_ignore_ascii_case(value))
        .or_else(|| nearest(value, choices.iter().map(String::as_str)));
    let (span, severity) = match &origin.author {
        Author::User => (varying_part(value, suggestion).unwrap_or(origin.span), wrong.severity),
        Author::Fixed => (origin.span, Severity::Note),
        // A driver that chooses a wrong value by itself is at fault, not its caller.
        Author::Driver(_) => return None,
    };
    let name = &flag.name;
    let verdict = match suggestion {
        Some(choice) if choice.eq_ignore_ascii_case(value) => {
            format!("the choice is spelt `{choice}`")
        }
        _ if wrong.expected.is_empty() => format!("expected {}", quoted_list(choices, "or")),
        _ => format!("expected {}", wrong.expected),
    };
    let shown = if value.is_empty() { "the empty text".to_owned() } else { format!("`{value}`") };
    let message = format!("{shown} is not a value of `{name}`: {verdict}");
    let mut finding = Finding::new(Rule::InvalidValue, severity, span, message)
        .flag(name)
        .label(wrong.consequence.as_deref().unwrap_or("not accepted"))
        .related(wrong.declared, "declared here");
    if let Some(choice) = suggestion {
        let fix = Fix::change_to(choice, value.exact_span());
        finding = finding.help(did_you_mean(choice)).fix(fix);
    }
    Some(finding)
}

/// A value at which the project's own code stops.
pub(super) fn refused(flag: &Flag) -> Option<Finding> {
    let message = format!("the project refuses `{}`", spelt(flag));
    let severity = blame::severity_for(flag, Severity::Error);
    Some(
        Finding::new(Rule::InvalidValue, severity, flag.value_span()?, message)
            .flag(&flag.name)
            .label("not accepted"),
    )
}

pub(super) fn word(fault: &Fault, value: &BadValue) -> Wording {
    let flag = fault.name.as_ref().unwrap_or(&fault.subject);
    let message = match value {
        BadValue::Missing(1) => format!("`{flag}` needs a value"),
        BadValue::Missing(count) => format!("`{flag}` needs {count} values"),
        BadValue::Swallowed(next) => format!("`{flag}` has no value, so it takes `{next}` for one"),
        BadValue::Unwanted(value) => format!("`{flag}` takes no value, but is given `{value}`"),
        BadValue::Negated(other) => format!("`{flag}` is not allowed: `{other}` is not a boolean"),
        BadValue::Refused(value, _) => format!("`{value}` is not a value of `{flag}`"),
        BadValue::Unshown => format!("the value of `{flag}` is refused"),
        BadValue::Misread(value) => format!("`{value}` does not mean what it says to `{flag}`"),
    };
    let (help, label) = match value {
        BadValue::Missing(_) | BadValue::Swallowed(_) => {
            ("give the value, or drop the flag".to_owned(), "value missing")
        }
        BadValue::Unwanted(_) => (correction_or(fault, "drop the value"), "takes no value"),
        BadValue::Negated(other) => (format!("leave `{other}` out"), "not accepted"),
        BadValue::Refused(_, choices) if choices.is_empty() => (String::new(), "not accepted"),
        BadValue::Refused(_, all) => (format!("use {}", quoted_list(all, "or")), "not accepted"),
        BadValue::Unshown => (String::new(), "not accepted"),
        BadValue::Misread(_) => (String::new(), "misread"),
    };
    Wording { rule: Rule::InvalidValue, message, help, label }
}
