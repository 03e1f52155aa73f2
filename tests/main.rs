//! The one integration binary. It drives the real program.

#![allow(clippy::unwrap_used, reason = "a test that cannot set itself up should fail")]

mod argparse;
mod bazel;
mod ci;
mod cmake;
mod cmake_language;
mod documents;
mod front_end;
mod script;
mod support;
