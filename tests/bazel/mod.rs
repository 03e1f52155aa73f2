//! Tests of bazel.
