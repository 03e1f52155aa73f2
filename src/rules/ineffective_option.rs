//! The rule `ineffective-option`.

use super::fault::Wording;
use super::{Subject, blame};
use crate::model::{Fact, Fault, Finding, Forced, Guard, Rule, Severity, remark, spelt};
use crate::source::{Flag, Stance};

pub const DOCUMENTATION: &str = r#"The option is accepted but has no effect.

The project forces it to another value, hides it behind a plain variable, or reads it only together
with an option that is off; or the tool keeps the flag as a no-op. The build succeeds, without what
was asked for. A setting in the project's own code is reported if it comes too late, or if a
subproject clears it.

Given `CMakeLists.txt`:

```cmake
cmake_minimum_required(VERSION 3.21)
project(demo C)
include(CMakeDependentOption)
option(USE_GPU "Run on the GPU" OFF)
cmake_dependent_option(USE_MULTI_GPU "Use several GPUs" OFF "USE_GPU" OFF)
```

Wrong, in `build.sh`:

```sh
cmake -S . -B build -DUSE_MULTI_GPU=ON
```

Right:

```sh
cmake -S . -B build -DUSE_MULTI_GPU=ON -DUSE_GPU=ON
```
"#;

pub(super) fn check(subject: Subject, forced: &Forced) -> Option<Finding> {
    let is_forced = |word: &Flag| {
        let is_this =
            |other: &Forced| (&other.flag.name, other.flag.span()) == (&word.name, word.span());
        subject
            .resolution
            .facts
            .iter()
            .any(|fact| matches!(fact, Fact::Forced(other) if is_this(other)))
    };
    let flag = match forced.flag.causes() {
        Some(_) => blame::wholly_undone(subject.resolution, &forced.flag, is_forced)?,
        None => forced.flag.clone(),
    };
    let because = blame::trace(&forced.because);
    // A shared flag that one leg or caller switches off still works for the others.
    let is_chosen_apart =
        |other: &Flag| blame::is_known_narrower(&other.value_origin, &flag.value_origin);
    if because.iter().any(|other| blame::is_layering(&flag, other) || is_chosen_apart(other)) {
        return None;
    }
    let mut finding = finding(&flag, &forced.reason, &because)?;
    if let Some(remedy) = forced.remedy {
        finding = finding.help(format!("{remedy}, or remove it"));
    }
    Some(finding.cause(forced.span, "decided here"))
}

/// A warning in which the project says that it ignores a flag.
pub(super) fn from_warning(warning: &Guard) -> Option<Finding> {
    let given = blame::trace(warning.all_flags());
    let mut asking = given.iter().filter(|flag| flag.is_users() && flag.stance != Stance::Off);
    let flag = asking.find(|flag| remark::calls_ignored(&warning.message, flag))?;
    finding(flag, "the project says that it ignores it", &blame::trace(&warning.flags))
}

fn finding(flag: &Flag, reason: &str, because: &[Flag]) -> Option<Finding> {
    if !flag.is_users() {
        return None;
    }
    let others = || because.iter().filter(|other| other.name != flag.name);
    let circumstances = blame::circumstances(others());
    let message = format!("`{}` has no effect{circumstances}: {reason}", spelt(flag));
    let help = if circumstances.is_empty() {
        "remove it"
    } else {
        "remove it, or change the flags that it depends on"
    };
    let finding =
        Finding::new(Rule::IneffectiveOption, Severity::Warning, blame::place(flag)?, message)
            .flag(&flag.name)
            .label("has no effect")
            .help(help);
    Some(blame::label_all(finding, others()))
}

pub(super) fn word(fault: &Fault) -> Wording {
    let message = format!("`{}` has no effect", fault.subject);
    Wording {
        rule: Rule::IneffectiveOption,
        message,
        help: "remove it".to_owned(),
        label: "has no effect",
    }
}
