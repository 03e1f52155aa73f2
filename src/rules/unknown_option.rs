//! The rule `unknown-option`.

use super::fault::{Wording, suggestion_or};
use super::{Subject, blame};
use crate::model::{
    Fault, Finding, Fix, Retired, Rule, Severity, UnknownName, are_opposed, did_you_mean,
    quoted_list, varying_part,
};

pub const DOCUMENTATION: &str = r#"Neither the tool nor the project defines or reads the option.

argparse and Bazel stop at such a flag. CMake goes on and builds without it, so a typo or a
renamed option can stay unnoticed for months. Beside a dependency or toolchain that flaglint can
neither read nor look up, only names that are clearly the project's are reported. A name that
something unseen reads can be declared in flaglint.toml.

Given `CMakeLists.txt`:

```cmake
cmake_minimum_required(VERSION 3.21)
project(demo C)
option(USE_GPU "Run on the GPU" OFF)
```

Wrong, in `build.sh`:

```sh
cmake -S . -B build -DUSE_GUP=ON
```

Right:

```sh
cmake -S . -B build -DUSE_GPU=ON
```
"#;

pub(super) fn check(subject: Subject, unknown: &UnknownName) -> Option<Finding> {
    let retired =
        subject.project.retirement(subject.resolution.project.as_deref(), &unknown.flag.name);
    let advised = retired.map(|retired| with_history(unknown, retired));
    let unknown = advised.as_ref().unwrap_or(unknown);
    let UnknownName { flag, name, owner, suggestion, .. } = unknown;
    // What a driver adds may be meant for a dependency, unless it was the project's own.
    let is_composed = flag.causes().is_some();
    if is_composed && retired.is_none() || blame::is_declared(subject, &flag.name) {
        return None;
    }
    let severity = if flag.is_users() || is_composed { unknown.severity } else { Severity::Note };
    let span = varying_part(name, suggestion.as_deref()).or(flag.span())?;
    let message = format!("`{}` is not an option of {owner}", flag.name);
    let mut finding = Finding::new(Rule::UnknownOption, severity, span, message)
        .flag(&flag.name)
        .label("unknown option");
    if let Some(suggestion) = suggestion {
        let fix = Fix::change_to(suggestion, name.exact_span());
        finding = finding
            .help(did_you_mean(suggestion))
            .related(unknown.declared, format!("`{suggestion}` is declared here"))
            .fix(fix);
    }
    finding.help = unknown.help.clone().or(finding.help);
    Some(blame::label_name(finding, flag))
}

/// What the change shows outweighs a guess from the spelling.
fn with_history(unknown: &UnknownName, retired: &Retired) -> UnknownName {
    let Retired { name, revision, successor, declared, .. } = retired;
    let start = unknown.name.strip_suffix(name.as_str()).unwrap_or_default();
    let meant = successor.as_ref().map(|successor| format!("{start}{successor}"));
    let is_opposite = successor.as_ref().is_some_and(|successor| are_opposed(name, successor));
    let advice = match &meant {
        Some(meant) if is_opposite => format!("it gave way to `{meant}`, which says the opposite"),
        Some(meant) => format!("it has been renamed to `{meant}`"),
        None => "it has been removed: drop it, or see `flaglint options`".to_owned(),
    };
    UnknownName {
        suggestion: meant.filter(|_| !is_opposite),
        declared: *declared,
        help: Some(format!("`{revision}` declared it, but {advice}")),
        ..unknown.clone()
    }
}

pub(super) fn word(fault: &Fault, role: &str, owner: &str) -> Wording {
    let message = format!("`{}` is not {role} of {owner}", fault.subject);
    Wording { rule: Rule::UnknownOption, message, help: suggestion_or(fault, ""), label: "unknown" }
}

pub(super) fn word_ambiguous(fault: &Fault, candidates: &[String]) -> Wording {
    let message =
        format!("`{}` is ambiguous: it could be {}", fault.subject, quoted_list(candidates, "or"));
    let help = "write the name in full".to_owned();
    Wording { rule: Rule::UnknownOption, message, help, label: "fits several options" }
}
