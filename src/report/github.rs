//! Workflow commands, which GitHub Actions shows as annotations.

use std::io::{self, Write};

use super::text::inert;
use super::{Diagnostic, Location, Outcome};
use crate::model::Severity;

pub fn write(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    for diagnostic @ Diagnostic { finding, location, .. } in &outcome.diagnostics {
        let command = match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "notice",
        };
        // The job's log shows the message alone, so that names the place too.
        let mut lines = vec![format!("{location}: {}", diagnostic.headline())];
        lines.extend(diagnostic.details());
        let message = lines.join("\n").replace('%', "%25").replace('\n', "%0A");
        let rule = finding.rule.name();
        writeln!(out, "::{command} title=flaglint ({rule}){}::{message}", place(location))?;
    }
    Ok(())
}

fn place(location: &Location) -> String {
    let Location { path, start, end, .. } = location;
    if !location.is_in_a_file() {
        return String::new();
    }
    let file = inert(path).replace('%', "%25").replace(':', "%3A").replace(',', "%2C");
    let lines = format!(",file={file},line={},endLine={}", start.line, end.line);
    // GitHub refuses columns on an annotation of several lines.
    if start.line < end.line {
        return lines;
    }
    format!("{lines},col={},endColumn={}", start.column, end.column)
}
