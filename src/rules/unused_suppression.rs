//! The rule `unused-suppression`.

pub const DOCUMENTATION: &str = r#"A suppression comment hides nothing.

The fault that it was written for is gone, and the comment would hide the next one.

Given `CMakeLists.txt`:

```cmake
cmake_minimum_required(VERSION 3.21)
project(demo C)
option(USE_GPU "Run on the GPU" OFF)
```

Wrong, in `build.sh`:

```sh
# flaglint: ignore[unknown-option]
cmake -S . -B build -DUSE_GPU=ON
```

Right:

```sh
cmake -S . -B build -DUSE_GPU=ON
```
"#;
