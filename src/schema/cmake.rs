//! CMake's own variables, modules and generators.
