//! Windows batch files.
