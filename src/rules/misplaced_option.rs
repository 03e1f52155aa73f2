//! The rule `misplaced-option`.

pub const DOCUMENTATION: &str = r#"A real flag stands in the wrong place or on the wrong command.

Examples are a `-D` on `cmake --build`, a Bazel startup option after the command, and a
subcommand's option before the subcommand.

Given `CMakeLists.txt`:

```cmake
cmake_minimum_required(VERSION 3.21)
project(demo C)
option(USE_GPU "Run on the GPU" OFF)
```

Wrong, in `build.sh`:

```sh
cmake -S . -B build
cmake --build build -DUSE_GPU=ON
```

Right:

```sh
cmake -S . -B build -DUSE_GPU=ON
cmake --build build
```
"#;
