//! The rule `duplicate-option`.

use super::{Subject, blame};
use crate::model::{Finding, Fix, OtherCopy, Rule, Setting, Severity, Word, spelt};
use crate::source::{UNKNOWN, UNKNOWN_WORDS};

pub const DOCUMENTATION: &str = r#"The same setting is given twice with the same value.

A repeat does no harm until somebody edits one copy. It is reported within one command line, as
wrappers and actions compose it, within one section of an rc file, and within one preset. Flags
that accumulate, such as `--copt`, may repeat. `--fix` removes the later copy, or the first if other
commands rely on the later one. Where they rely on both, nothing is reported.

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
    if !repeat.flag.is_users() {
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
    let may_restore = has_unknown_between(&subject.written.words, first, second);
    let removal = |setting: &Setting| {
        let extent = setting.extent.filter(|_| setting.flag.is_users() && !may_restore)?;
        Some(Fix::safe(format!("Remove the repeated `{shown}`"), extent, ""))
    };
    finding.other_copy = Some(Box::new(OtherCopy { span, removal: removal(kept) }));
    let help = if may_restore && kept.flag.is_users() {
        "remove the first copy: this one may undo what stands between them"
    } else {
        "remove this copy"
    };
    Some(finding.label("repeated here").help(help).fix(removal(repeat)))
}

/// Whether a word between two settings may set any option.
fn has_unknown_between(words: &[Word], first: &Setting, second: &Setting) -> bool {
    let is_unknown = |word: &Word| word.starts_with([UNKNOWN, UNKNOWN_WORDS]);
    let from_first = words.iter().skip_while(|word| !first.is_written_in(word));
    words.iter().any(is_unknown)
        && from_first.take_while(|word| !second.is_written_in(word)).any(is_unknown)
}
