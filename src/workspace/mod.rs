//! A project's files on a real disk.
