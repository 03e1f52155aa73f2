//! The command line.

/// Runs flaglint on the arguments of this process.
pub fn run() -> std::process::ExitCode {
    std::process::ExitCode::from(2)
}
