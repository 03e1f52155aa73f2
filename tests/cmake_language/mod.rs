//! Tests of cmake_language.
