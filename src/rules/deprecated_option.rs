//! The rule `deprecated-option`.

use super::fault::Wording;
use crate::model::{
    Fault, Finding, Flaw, Guard, Invocation, Rule, Severity, quoted_list, remark, spelt,
};
use crate::project::Project;
use crate::source::Flag;

pub const DOCUMENTATION: &str = r#"The option is deprecated or renamed in the version in use.

Bazel's and CMake's own flags are judged by the pinned version. A project's options are deprecated
where its code warns or stops with words that say so. A script that goes on to `grep` for that
warning tests the old names, and gets no finding.

Given `.bazelversion`:

```text
7.7.1
```

Wrong, in `.bazelrc`:

```text
build --local_ram_resources=4096
```

Right:

```text
build --local_resources=memory=4096
```
"#;

/// The given flag that a project's message calls deprecated, if it does so.
pub(super) fn flag_meant<'a>(guard: &Guard, decisive: &'a [Flag]) -> Option<&'a Flag> {
    // The driver, not its caller, chose the name of a word that it composed.
    if guard.flags.iter().all(|flag| flag.causes().is_some()) {
        return None;
    }
    let mut given = decisive.iter().filter(|flag| flag.is_users());
    // Behind another variable, a flag is meant only if the message names it.
    given.find(|flag| {
        remark::deprecates(guard, flag, decisive.len() == 1 && flag.through.is_empty())
    })
}

pub(super) fn finding(flag: &Flag, severity: Severity) -> Option<Finding> {
    let state = if severity == Severity::Error { "no longer supported" } else { "deprecated" };
    let message = format!("`{}` is {state} in this project", spelt(flag));
    Some(
        Finding::new(Rule::DeprecatedOption, severity, flag.span()?, message)
            .flag(&flag.name)
            .label(state),
    )
}

/// Whether the script goes on to search the output for the warning: it tests the old names.
pub(super) fn is_awaited(project: &Project, command: &Invocation) -> bool {
    const REACH_IN_LINES: usize = 50;
    let file = project.sources.get(command.span.file);
    let rest = file.text.get(command.span.end as usize..).unwrap_or_default();
    rest.lines().take(REACH_IN_LINES).any(|line| {
        let line = line.trim_start().trim_start_matches("if ! ");
        line.starts_with("grep ")
            && !line.contains(" -v")
            && line.to_lowercase().contains("deprecat")
    })
}

pub(super) fn word(Fault { flaw, subject, meant, .. }: &Fault) -> Wording {
    let message = match (flaw, meant) {
        (Flaw::Deprecated(release), _) => format!("`{subject}` is deprecated as of {release}"),
        (_, new) => format!("`{subject}` is an old name of {}", quoted_list(new, "and")),
    };
    let help = meant.as_ref().map_or("remove it".to_owned(), |new| format!("use `{new}` instead"));
    Wording { rule: Rule::DeprecatedOption, message, help, label: "deprecated" }
}
