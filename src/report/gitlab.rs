//! GitLab's code quality report.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::{Diagnostic, Outcome};
use crate::model::Severity;

pub fn write(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    super::json::write(out, &outcome.diagnostics.iter().map(issue).collect::<Vec<_>>())
}

fn issue(diagnostic: &Diagnostic) -> Value {
    let Diagnostic { finding, location, .. } = diagnostic;
    json!({
        "description": diagnostic.headline(),
        "check_name": finding.rule.name(),
        "fingerprint": diagnostic.fingerprint(),
        "severity": match finding.severity {
            Severity::Error => "major",
            Severity::Warning => "minor",
            Severity::Note => "info",
        },
        "location": {
            "path": location.path,
            "lines": {"begin": location.start.line, "end": location.end.line},
        },
    })
}
