//! The rule `config-cycle`.

pub const DOCUMENTATION: &str = r#"Configs, presets or imports include themselves.

The tool stops as soon as it expands one of them. For CMake, one cycle makes the whole presets file
unreadable.

Given `.bazelversion`:

```text
7.7.1
```

Wrong, in `.bazelrc`:

```text
build:fast --config=ci
build:ci --config=fast
```

Right:

```text
build:fast --jobs=8
build:ci --config=fast
```
"#;
