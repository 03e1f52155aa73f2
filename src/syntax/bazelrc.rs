//! Bazel rc files.
