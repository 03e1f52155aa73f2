//! PowerShell scripts.
