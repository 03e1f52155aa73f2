//! The rule `malformed-argument`.

pub const DOCUMENTATION: &str = r#"The text does not reach the tool as the flag that it looks like.

This covers `-DX` without `=`, a Unicode dash, two flags in one quoted word, an unquoted `;`, a
broken line continuation, and a comment that swallows flags.

Given `CMakeLists.txt`:

```cmake
cmake_minimum_required(VERSION 3.21)
project(demo C)
option(USE_GPU "Run on the GPU" OFF)
```

Wrong, in `build.sh`:

```sh
cmake -S . -B build -DUSE_GPU ON
```

Right:

```sh
cmake -S . -B build -DUSE_GPU=ON
```
"#;
