//! The rule `conflicting-options`.

use super::blame;
use super::fault::Wording;
use crate::model::{Fault, Finding, Rule, Severity, quoted_list, spelt};
use crate::source::{Flag, Stance};

pub const DOCUMENTATION: &str = r#"Options contradict each other.

The conflict is learnt from the project's source, also where no single check names both flags: one
flag may turn on an option that a later check refuses beside the other, in the driver or in the
CMake code that it calls. A flag that the project refuses on the command's operating system is
reported here too, and so are sanitizers that the compiler refuses together.

Given `CMakeLists.txt`:

```cmake
cmake_minimum_required(VERSION 3.21)
project(demo C)
option(USE_CUDA "Use CUDA" OFF)
option(USE_ROCM "Use ROCm" OFF)
if(USE_CUDA AND USE_ROCM)
  message(FATAL_ERROR "choose one backend")
endif()
```

Wrong, in `build.sh`:

```sh
cmake -S . -B build -DUSE_CUDA=ON -DUSE_ROCM=ON
```

Right:

```sh
cmake -S . -B build -DUSE_CUDA=ON
```
"#;

pub(super) fn finding(flags: &[&Flag]) -> Option<Finding> {
    // A typed flag is blamed before a preset's variable, which others share. Then comes the one
    // that the guard names itself, which is the easiest to recognise in the project's message.
    let rank = |index: &usize| {
        let flag = flags[*index];
        (!flag.is_users(), !blame::is_typed(flag), !flag.through.is_empty())
    };
    let mut others = flags.to_vec();
    let flag = others.remove((0..flags.len()).min_by_key(rank)?);
    let message = format!(
        "`{}` cannot be combined with {}",
        spelt(flag),
        blame::list(others.iter().copied(), "and")
    );
    let drop = if others.len() == 1 { "drop one of the two" } else { "drop one of them" };
    let valued = flags.iter().filter(|flag| flag.stance == Stance::Value && flag.is_users());
    let help = match quoted_list(valued.map(|flag| &flag.name), "or").as_str() {
        "" => drop.to_owned(),
        valued => format!("give {valued} another value, or {drop}"),
    };
    let finding = blame::finding_at(flag, Rule::ConflictingOptions, Severity::Error, message)?;
    Some(blame::label_all(finding.help(help), flags.iter().copied()))
}

/// A switch that conflicts with the system, or with what the project sets itself.
pub(super) fn refused_alone(flag: &Flag) -> Option<Finding> {
    let message = format!("the project refuses `{}` in this build", spelt(flag));
    blame::finding_at(flag, Rule::ConflictingOptions, Severity::Error, message)
}

pub(super) fn word(fault: &Fault, other: &str) -> Wording {
    let message = format!("`{}` cannot be combined with `{other}`", fault.subject);
    let help = "drop or change one of the two".to_owned();
    Wording { rule: Rule::ConflictingOptions, message, help, label: "given here" }
}
