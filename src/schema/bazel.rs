//! Bazel's own flags, by version.
