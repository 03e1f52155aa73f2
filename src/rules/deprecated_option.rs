//! The rule `deprecated-option`.

use super::{blame, guard};
use crate::model::{Finding, Guard, Rule, Severity};
use crate::source::Flag;

pub const DOCUMENTATION: &str = r#"The option is deprecated or renamed in the version in use.

Bazel's and CMake's own flags are judged by the pinned version. A project's options are deprecated
where its code warns or stops with words that say so.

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

const SIGNS: [&str; 9] = [
    "deprecat",
    "obsolete",
    "renamed",
    "no longer",
    "been removed",
    "was removed",
    "be removed",
    "replaced by",
    "superseded",
];

/// The given flag that a project's message calls deprecated, if it does so.
pub(super) fn flag_meant<'a>(guard: &Guard, decisive: &'a [Flag]) -> Option<&'a Flag> {
    let message = guard.message.to_lowercase();
    // The driver, not its caller, chose the name of a word that it composed.
    let is_composed = guard.flags.iter().all(|flag| flag.causes().is_some());
    if is_composed || !SIGNS.iter().any(|sign| message.contains(sign)) {
        return None;
    }
    let given: Vec<_> =
        decisive.iter().filter(|flag| flag.is_users() && flag.through.is_empty()).collect();
    let named =
        given.iter().filter_map(|flag| Some((guard::mentions(&guard.message, flag)?, *flag)));
    match (named.min_by_key(|(position, _)| *position), given.as_slice()) {
        (Some((_, first)), _) => Some(first),
        (None, [only]) if decisive.len() == 1 => Some(only),
        (None, _) => None,
    }
}

pub(super) fn finding(flag: &Flag, severity: Severity) -> Option<Finding> {
    let state = if severity == Severity::Error { "no longer supported" } else { "deprecated" };
    let message = format!("`{}` is {state} in this project", blame::spelt(flag));
    Some(
        Finding::new(Rule::DeprecatedOption, severity, flag.span()?, message)
            .flag(&flag.name)
            .label(state),
    )
}
