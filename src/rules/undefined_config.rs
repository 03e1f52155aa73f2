//! The rule `undefined-config`.

pub const DOCUMENTATION: &str = r#"Nothing defines this `--config` or preset.

A Bazel config must be defined for a command that the one being run inherits from, and a CMake
preset must be of the right kind and not hidden. Beside a `try-import` whose file is absent, the
finding is a warning, since that file may define the config.

Given `.bazelversion`:

```text
7.7.1
```

Wrong, in `.bazelrc`:

```text
build:release --stamp
build:ci --config=relase
```

Right:

```text
build:release --stamp
build:ci --config=release
```
"#;
