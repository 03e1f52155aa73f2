//! The rule `syntax-error`.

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
