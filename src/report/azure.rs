//! Logging commands, which Azure Pipelines shows as issues of the run.

use std::io::{self, Write};

use super::text::inert;
use super::{Diagnostic, Outcome};
use crate::model::Severity;

pub fn write(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    for diagnostic @ Diagnostic { finding, location, .. } in &outcome.diagnostics {
        let (rule, message) = (finding.rule.name(), diagnostic.headline());
        // Azure knows only errors and warnings, so a note is a plain line of the log.
        if finding.severity == Severity::Note {
            writeln!(out, "{location}:{}: note: {message} [{rule}]", location.start.column)?;
            continue;
        }
        write!(out, "##vso[task.logissue type={};", finding.severity.name())?;
        if location.is_in_a_file() {
            let path = escape(&inert(&location.path)).replace(';', "%3B").replace(']', "%5D");
            let (line, column) = (location.start.line, location.start.column);
            write!(out, "sourcepath={path};linenumber={line};columnnumber={column};")?;
        }
        writeln!(out, "code={rule};]{}", escape(&message))?;
    }
    Ok(())
}

/// Keeps the agent from decoding a `%0A` that the user's file holds.
fn escape(text: &str) -> String {
    text.replace('%', "%AZP25")
}
