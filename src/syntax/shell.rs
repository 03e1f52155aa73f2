//! POSIX and bash scripts.
