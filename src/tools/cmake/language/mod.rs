//! Reads a project's CMake code.
