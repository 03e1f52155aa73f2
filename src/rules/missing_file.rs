//! The rule `missing-file`.

use super::fault::{Wording, subject_of, suggestion_or};
use crate::model::{Fault, Rule};

pub const DOCUMENTATION: &str = r#"An import, `-C` script, toolchain file or argument file is not there.

Only paths inside the project are judged. Files that an earlier step writes, and files in another
repository's checkout, are not reported. A path in any other value is reported only if it is one
slip away from a path of the tree.

Given `.bazelversion`:

```text
7.7.1
```

Wrong, in `.bazelrc`:

```text
import %workspace%/user.bazelrc
```

Right:

```text
try-import %workspace%/user.bazelrc
```
"#;

pub(super) fn word(fault: &Fault, role: &str) -> Wording {
    let message = format!("the {role} {} does not exist", subject_of(fault));
    let help = suggestion_or(fault, "correct the path, or add the file");
    Wording { rule: Rule::MissingFile, message, help, label: "no such file" }
}
