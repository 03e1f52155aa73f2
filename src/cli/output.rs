//! The standard streams.

use std::io::{self, Write};

use super::Status;
use crate::analysis::Problem;
use crate::report::one_line;

/// Prints on standard output, in colour where that is wanted. A closed pipe is no error.
pub fn print(render: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), String> {
    let mut text = Vec::new();
    let mut out = anstream::stdout().lock();
    match render(&mut text).and_then(|()| out.write_all(&text)).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the output: {error}"))
        }
        _ => Ok(()),
    }
}

/// Prints on standard error. If that fails, there is nowhere left to say so.
pub fn tell(text: &str) {
    let _ = writeln!(anstream::stderr(), "{text}");
}

pub fn complain(message: &str) {
    let lines: Vec<_> = message.lines().map(one_line).collect();
    tell(&format!("flaglint: {}", lines.join("\n")));
}

/// Says what could not be checked.
pub fn report_problems(problems: &[Problem]) -> Status {
    for Problem { path, line, message, .. } in problems {
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        complain(&one_line(&format!("{path}{line}: {message}")));
    }
    if problems.iter().any(|problem| problem.fatal) { Status::Failure } else { Status::Clean }
}
