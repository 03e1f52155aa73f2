//! Drivers: their options and constraints.
