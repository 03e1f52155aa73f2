//! The rule `missing-file`.

pub const DOCUMENTATION: &str = r#"An import, `-C` script, toolchain file or argument file is not there.

Only paths inside the project are judged. Files that an earlier step writes, and files in another
repository's checkout, are not reported.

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
