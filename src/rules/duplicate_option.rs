//! The rule `duplicate-option`.

use super::fault::Wording;
use super::{Subject, blame, removal};
use crate::model::{Fault, Finding, Fix, Flaw, OtherCopy, Rule, Setting, Severity, spelt};
use crate::source::Origin;

pub const DOCUMENTATION: &str = r#"The same setting is given twice with the same value.

A repeat does no harm until somebody edits one copy. It is reported within one command line, as
wrappers and actions compose it, within one section of an rc file, and within one preset. Flags
that accumulate, such as `--copt`, may repeat. `--fix` removes a copy that nothing else reads.
Where other commands rely on both, nothing is reported.

Given `CMakeLists.txt`:

```cmake
cmake_minimum_required(VERSION 3.21)
project(demo C)
option(USE_GPU "Run on the GPU" OFF)
```

Wrong, in `build.sh`:

```sh
cmake -S . -B build -DUSE_GPU=ON -DUSE_GPU=ON
```

Right:

```sh
cmake -S . -B build -DUSE_GPU=ON
```
"#;

pub(super) fn finding(subject: Subject, first: &Setting, second: &Setting) -> Option<Finding> {
    let (kept, repeat) = if second.flag.is_users() { (first, second) } else { (second, first) };
    // A fixed value after a variable one is there for the runs in which the two differ.
    let hops = |it: &Option<Origin>| it.iter().flat_map(Origin::hops).count();
    let varies = |it: &Setting| hops(&it.flag.value_origin) > hops(&it.flag.origin);
    if !repeat.flag.is_users() || varies(first) && !varies(second) {
        return None;
    }
    let shown = spelt(&repeat.flag);
    let message = if kept.flag.name == repeat.flag.name {
        format!("`{shown}` is given twice")
    } else {
        format!("`{shown}` repeats `{}`", spelt(&kept.flag))
    };
    let label = if kept.flag.is_users() { "first given here" } else { "this already passes it" };
    let mut finding = Finding::new(
        Rule::DuplicateOption,
        Severity::Warning,
        blame::place_of_setting(repeat)?,
        message,
    )
    .flag(&repeat.flag.name);
    let span = blame::place_of_setting(kept)?;
    finding = finding.related(span, label);
    if span == finding.primary.span {
        return Some(finding.label("reaches the command twice").help("pass this text only once"));
    }
    finding = finding.label("repeated here");
    if removal::has_unread_between(subject, first, second) {
        finding.other_copy = Some(Box::new(OtherCopy { span, removal: None }));
        let help = "keep the later copy if it undoes what stands between them, which may need the \
                    first one too";
        return Some(finding.help(help));
    }
    let own = removal::fix(subject, repeat, kept, &shown);
    let other = removal::fix(subject, kept, repeat, &shown);
    finding.other_copy = Some(Box::new(OtherCopy { span, removal: other.clone() }));
    let is_safe = |fix: &Option<Fix>| fix.as_ref().is_some_and(|fix| fix.safe);
    // Nothing else reads the command's own text.
    if is_safe(&other) && removal::is_own(subject, kept) && !removal::is_own(subject, repeat) {
        return Some(
            finding.help("remove the first copy: this one may have other uses").fix(other),
        );
    }
    Some(with_removal(finding, "remove this copy", own))
}

/// Advises a removal, with a warning if it is a guess.
pub(super) fn with_removal(finding: Finding, help: &str, removal: Option<Fix>) -> Finding {
    let is_guess = removal.as_ref().is_some_and(|fix| !fix.safe);
    let mut finding = finding.help(help).fix(removal);
    if is_guess {
        finding.doubt_fix("the copy that stays may not always be there");
    }
    finding
}

pub(super) fn word(Fault { flaw, subject, .. }: &Fault) -> Wording {
    let (message, help) = match flaw {
        Flaw::Runaway(limit) => (
            format!("with `{subject}`, the expansion {limit}"),
            "a config is expanded each time that it is named; include each one once",
        ),
        _ => (format!("`{subject}` is given twice"), "remove this copy"),
    };
    Wording { rule: Rule::DuplicateOption, message, help: help.to_owned(), label: "repeated here" }
}
