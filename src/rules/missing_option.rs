//! The rule `missing-option`.

use super::fault::Wording;
use super::{Subject, blame};
use crate::model::{Fault, Finding, Medium, Rule, Severity, quoted_list};
use crate::source::Flag;

pub const DOCUMENTATION: &str = r#"A required option, or one that another needs, is absent or off.

flaglint runs the project's own checks on the given flags, so it finds a requirement wherever the
code states it. Nothing is called missing beside an unknown word that might hold it.

Given `CMakeLists.txt`:

```cmake
cmake_minimum_required(VERSION 3.21)
project(demo C)
option(USE_GPU "Run on the GPU" OFF)
option(USE_TENSOR_CORES "Use tensor cores" OFF)
if(USE_TENSOR_CORES AND NOT USE_GPU)
  message(FATAL_ERROR "tensor cores need the GPU")
endif()
```

Wrong, in `build.sh`:

```sh
cmake -S . -B build -DUSE_TENSOR_CORES=ON
```

Right:

```sh
cmake -S . -B build -DUSE_TENSOR_CORES=ON -DUSE_GPU=ON
```
"#;

/// `lacking` are absent or off, and the project stops because of it.
pub(super) fn finding(subject: Subject, asking: &[&Flag], lacking: &[Flag]) -> Option<Finding> {
    let needed = quoted_list(lacking.iter().map(blame::wanted), "or");
    let turned_off = lacking.iter().find(|flag| flag.is_users());
    let state = if turned_off.is_some() { "turned off" } else { "not given" };
    let finding = if let Some(flag) = asking.iter().find(|flag| flag.is_users()).or(asking.first())
    {
        let verb = if asking.len() == 1 { "needs" } else { "together need" };
        let message = format!(
            "{} {verb} {needed}, which is {state}",
            blame::list(asking.iter().copied(), "and")
        );
        let severity = blame::severity_for(turned_off.unwrap_or(flag), Severity::Error);
        // A preset or a script that others share is not at fault for what one command turns off.
        let typed = turned_off.filter(|off| blame::is_typed(off) && !blame::is_typed(flag));
        let (blamed, label) = match typed {
            Some(off) => (off, blame::role(off)),
            None => (*flag, format!("needs {needed}")),
        };
        Finding::new(Rule::MissingOption, severity, blame::place(blamed)?, message)
            .flag(&blamed.name)
            .label(label)
            .help(format!(
                "{} {needed}, or drop `{}`",
                if turned_off.is_some() { "turn on" } else { "add" },
                flag.name
            ))
    } else if let Some(flag) = turned_off {
        let (given, absent): (Vec<_>, Vec<_>) = lacking.iter().partition(|it| it.origin.is_some());
        let mut message = format!("the project refuses {}", blame::list(given, "with"));
        message += &blame::circumstances(absent);
        blame::finding_at(flag, Rule::MissingOption, Severity::Error, message)?
    } else {
        required(subject, lacking.first()?, &needed)?
    };
    Some(blame::label_all(finding, asking.iter().copied().chain(lacking)))
}

/// No given flag is at fault, so the command must be whole and certainly this project's.
fn required(subject: Subject, flag: &Flag, needed: &str) -> Option<Finding> {
    let Subject { written, is_forwarded, .. } = subject;
    if is_forwarded || matches!(written.context.medium, Medium::Docs | Medium::Log) {
        return None;
    }
    let span = written.program.span().unwrap_or(written.span);
    let message = format!("the project needs {needed}, which is not given");
    Some(
        Finding::new(Rule::MissingOption, Severity::Error, span, message)
            .flag(&flag.name)
            .help(format!("add {needed}")),
    )
}

pub(super) fn word(fault: &Fault, role: Option<&str>, names: &[String]) -> Wording {
    let needed = match (role, quoted_list(names, "or")) {
        (None, listed) => listed,
        (Some(role), _) if names.is_empty() => role.to_owned(),
        (Some(role), listed) => format!("{role} ({listed})"),
    };
    let message = format!("`{}` needs {needed}, which is not given", fault.subject);
    Wording {
        rule: Rule::MissingOption,
        message,
        help: format!("add {needed}"),
        label: "incomplete",
    }
}
