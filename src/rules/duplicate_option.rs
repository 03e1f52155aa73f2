//! The rule `duplicate-option`.

use super::blame;
use crate::model::{Finding, Fix, Rule, Setting, Severity};

pub const DOCUMENTATION: &str = r#"The same setting is given twice with the same value.

A repeat does no harm until somebody edits one copy. It is reported within one command line, as
wrappers and actions compose it, within one section of an rc file, and within one preset. Flags
that accumulate, such as `--copt`, may repeat. `--fix` removes the later copy.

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

pub(super) fn finding(first: &Setting, second: &Setting) -> Option<Finding> {
    let (kept, repeat) = if second.flag.is_users() { (first, second) } else { (second, first) };
    if !repeat.flag.is_users() {
        return None;
    }
    let shown = blame::spelt(&repeat.flag);
    let message = if kept.flag.name == repeat.flag.name {
        format!("`{shown}` is given twice")
    } else {
        format!("`{shown}` repeats `{}`", blame::spelt(&kept.flag))
    };
    let label = if kept.flag.is_users() { "first given here" } else { "this already passes it" };
    let is_one_text = kept.flag.span() == repeat.flag.span();
    let fix = repeat
        .extent
        .filter(|_| !is_one_text)
        .map(|extent| Fix::safe(format!("Remove the repeated `{shown}`"), extent, ""));
    let finding = Finding::new(
        Rule::DuplicateOption,
        Severity::Warning,
        blame::place_of_setting(repeat)?,
        message,
    )
    .flag(&repeat.flag.name)
    .label(if is_one_text { "reaches the command twice" } else { "repeated here" })
    .related(blame::place_of_setting(kept), label)
    .help(if is_one_text { "pass this text only once" } else { "remove this copy" })
    .fix(fix);
    Some(finding)
}
