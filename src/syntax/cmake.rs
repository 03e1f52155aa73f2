//! The CMake language.
