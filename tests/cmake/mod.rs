//! Tests of cmake.
