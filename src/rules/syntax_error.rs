//! The rule `syntax-error`.

use super::fault::{Wording, subject_of, suggestion_or};
use crate::model::{Fault, Rule, Syntax};

pub const DOCUMENTATION: &str = r#"The real tool could not read the file.

flaglint reports this for the files that it reads flags from: workflows, presets, rc files, `-C`
scripts and shell scripts with a build command. The other files are still checked.

Given `CMakeLists.txt`:

```cmake
cmake_minimum_required(VERSION 3.21)
project(demo C)
option(USE_GPU "Run on the GPU" OFF)
```

Wrong, in `CMakePresets.json`:

```json
{"version": 3, "configurePresets": [{"name": "default"},]}
```

Right:

```json
{"version": 3, "configurePresets": [{"name": "default"}]}
```
"#;

pub(super) fn word(fault: &Fault, syntax: &Syntax) -> Wording {
    let subject = &fault.subject;
    let (message, help) = match syntax {
        Syntax::Unparsed => (subject.clone(), "correct it: nothing from here on is read"),
        Syntax::UnclosedQuote => (
            format!("the quote in `{subject}` is never closed"),
            "add the quote that this command lacks, or remove the one too many",
        ),
        Syntax::Invalid(role) => {
            (format!("the {role} {} is not valid", subject_of(fault)), "correct it")
        }
        Syntax::DefinedTwice(role) => {
            (format!("the {role} `{subject}` is defined twice"), "merge the two, or rename one")
        }
        Syntax::Incomplete(role, field) => {
            (format!("the {role} `{subject}` has no `{field}`"), "add it")
        }
    };
    Wording { rule: Rule::SyntaxError, message, help: suggestion_or(fault, help), label: "" }
}
