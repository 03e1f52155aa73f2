//! The sentences that end a report for people.

use super::outcome::{Counts, Summary};
use super::text::{self, count};
use super::{ListedCommand, Outcome};
use crate::model::{Cause, Failure, Severity};

impl Outcome {
    /// What was found and what was checked, for people.
    pub fn closing_lines(&self) -> String {
        let mut reasons = self.commands.iter().flat_map(|command| &command.reasons);
        let hint = match reasons.next() {
            None => String::new(),
            Some(only) if reasons.all(|reason| reason == only) => {
                format!(" Reason: {}.", text::shortened(only, 200))
            }
            Some(_) => " `flaglint list` says why.".to_owned(),
        };
        let failures: String = self.failures().map(failure_lines).collect();
        format!("{}\n{}{hint}{failures}", self.findings_sentence(), self.coverage_sentence())
    }

    pub fn coverage_sentence(&self) -> String {
        let place = if self.files > 0 {
            format!(" in {}", count(self.files, "file"))
        } else {
            String::new()
        };
        let shares = |Counts { commands, partial, skipped }| {
            let full = commands - partial - skipped;
            listed(&[(full, "in full"), (partial, "in part"), (skipped, "skipped")])
        };
        let (run, stored) = (self.counts(|it| !it.is_stored), self.counts(|it| it.is_stored));
        let of_run = match run.commands {
            0 => format!("No build command found{place}."),
            number => format!("Checked {}{place}: {}.", count(number, "command"), shares(run)),
        };
        let is_list = |it: &ListedCommand| it.is_stored && it.tool.config_option.is_none();
        let of_commands = match stored.commands {
            0 => of_run,
            number if self.commands.iter().any(is_list) => {
                let lists = count(number, "stored list");
                format!("{of_run} Checked {lists} of flags: {}.", shares(stored))
            }
            1 => format!("{of_run} Checked 1 rc section or preset: {}.", shares(stored)),
            number => {
                format!("{of_run} Checked {number} rc sections or presets: {}.", shares(stored))
            }
        };
        let Summary { mentions, unjudged_mentions, .. } = self.summary();
        let flags = count(mentions, "flag");
        match (mentions, unjudged_mentions) {
            (0, _) => of_commands,
            (_, 0) => format!("{of_commands} Checked {flags} outside commands."),
            (_, open) => format!("{of_commands} Checked {flags} outside commands: {open} in part."),
        }
    }

    fn findings_sentence(&self) -> String {
        let findings = || self.diagnostics.iter().map(|diagnostic| &diagnostic.finding);
        let counts = [Severity::Error, Severity::Warning, Severity::Note].map(|severity| {
            (findings().filter(|each| each.severity == severity).count(), severity)
        });
        let found: Vec<_> = (counts.into_iter().filter(|(number, _)| *number > 0))
            .map(|(number, severity)| count(number, severity.name()))
            .collect();
        let fixes =
            |safe| findings().flat_map(|each| &each.fix).filter(move |fix| fix.safe == safe);
        let asides = listed(&[
            (self.fixed, "fixed"),
            (fixes(true).count(), "fixable with --fix"),
            (fixes(false).count(), "fixable with --fix --unsafe-fixes"),
            (self.suppressed, "suppressed"),
            (self.in_baseline, "in the baseline"),
            (self.not_new, "not new"),
        ]);
        let found = if found.is_empty() { "no faults".to_owned() } else { found.join(", ") };
        let added = match self.comments_added {
            0 => String::new(),
            number => format!("Added {}. ", count(number, "comment")),
        };
        if asides.is_empty() {
            format!("{added}Found {found}.")
        } else {
            format!("{added}Found {found} ({asides}).")
        }
    }
}

/// Each starts with a line break.
fn failure_lines((path, Failure { text, line, cause, .. }): (&str, &Failure)) -> String {
    const LONGEST: usize = 400;
    let path = text::one_line(path);
    let verdict = match cause {
        Cause::Flag(fault) => {
            return format!("\n{path} failed on a flag: {}.", text::shortened(fault, LONGEST));
        }
        Cause::Other => "what stopped it is not a flag",
        Cause::Unknown => "shows too little to tell why: it is not a flag that a tool refused",
    };
    let text = text::shortened(text, LONGEST);
    format!("\n{path} failed, and {verdict}.\nIts first error, on line {line}: {text}")
}

/// `2 in full, 1 in part`, leaving out the zeros.
fn listed(counts: &[(usize, &str)]) -> String {
    let present = counts.iter().filter(|(number, _)| *number > 0);
    present.map(|(number, words)| format!("{number} {words}")).collect::<Vec<_>>().join(", ")
}
