//! Findings in, edited text out.
