//! The rule `unsupported-version`.

pub const DOCUMENTATION: &str = r#"Toolkit, architecture, action or tool versions do not go together.

CUDA architectures are checked against the toolkit that a flag, path or image names, a CUDA version
against the action that installs it, and a presets file against the pinned CMake. A release that is
newer than flaglint's tables gets no finding.

Given `CMakeLists.txt`:

```cmake
cmake_minimum_required(VERSION 3.21)
project(demo CUDA)
add_library(demo demo.cu)
```

Wrong, in `Dockerfile`:

```dockerfile
FROM nvidia/cuda:13.0.0-devel-ubuntu24.04
WORKDIR /src
COPY . .
RUN cmake -S . -B build -DCMAKE_CUDA_ARCHITECTURES=60
```

Right:

```dockerfile
FROM nvidia/cuda:13.0.0-devel-ubuntu24.04
WORKDIR /src
COPY . .
RUN cmake -S . -B build -DCMAKE_CUDA_ARCHITECTURES=80
```
"#;
