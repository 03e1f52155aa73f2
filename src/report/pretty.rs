//! The reports for a terminal.

use std::io::{self, Write};

use indexmap::IndexSet;

use super::entries::{self, Entry, Likeness};
use super::snippet::{self, Mark};
use super::text::{self, Colour, shortened, tag};
use super::{Diagnostic, Location, Locator, Outcome};
use crate::config::ConfigError;
use crate::model::{Coverage, Finding, Severity};

const LONGEST_MESSAGE: usize = 500;
const MOST_MARKS: usize = 5;

pub fn write_check(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    let mut entries = entries::of(outcome).into_iter().peekable();
    while let Some(Entry { likeness, members }) = entries.next() {
        match (likeness, &members[..]) {
            (Likeness::RepeatsIn(path), _) => write_repeats(out, path, &members)?,
            (Likeness::Cause { .. }, _) => write_cause(out, &members)?,
            (Likeness::InLog { .. }, [first, .., last]) => {
                write_diagnostic(out, first)?;
                let (count, line) = (members.len(), last.location.start.line);
                writeln!(out, "  {count} times in this log, the last on line {line}")?;
            }
            _ => {
                write_diagnostic(out, members[0])?;
                places(&members[1..]).try_for_each(|place| writeln!(out, "  also at {place}"))?;
            }
        }
        let is_list = |likeness| matches!(likeness, Likeness::RepeatsIn(_));
        if !(is_list(likeness) && entries.peek().is_some_and(|next| is_list(next.likeness))) {
            writeln!(out)?;
        }
    }
    writeln!(out, "{}", outcome.closing_lines())
}

fn write_repeats(out: &mut dyn Write, path: &str, repeats: &[&Diagnostic]) -> io::Result<()> {
    let Finding { severity, rule, .. } = repeats[0].finding;
    let (count, path) = (text::count(repeats.len(), "repeat"), text::one_line(path));
    writeln!(out, "{}: {count} in {path}", tag(severity, rule.name()))?;
    let by_message = entries::fold(repeats.iter().copied(), |it| Likeness::Wording {
        message: &it.finding.message,
        help: None,
    });
    for Entry { members, .. } in by_message {
        let message = shortened(&members[0].finding.message, LONGEST_MESSAGE);
        let noun = if members.len() == 1 { "line" } else { "lines" };
        writeln!(out, "  {message}: {noun} {}", lines(&members))?;
    }
    let others = repeats.iter().filter_map(|it| Some((&it.related.first()?.0, &it.location)));
    let elsewhere = others.filter(|(other, own)| other.path != own.path);
    let elsewhere: IndexSet<_> = elsewhere.map(|(other, _)| other.to_string()).collect();
    (elsewhere.iter().take(MOST_MARKS))
        .try_for_each(|place| writeln!(out, "  {}", Colour::Dim.paint(format!("see {place}"))))
}

fn write_cause(out: &mut dyn Write, members: &[&Diagnostic]) -> io::Result<()> {
    let Some((location, label)) = entries::cause(members[0]) else { return Ok(()) };
    let Finding { severity, rule, .. } = members[0].finding;
    let message = format!("{} have one cause", text::count(members.len(), "finding"));
    writeln!(out, "{}", heading(severity, rule.name(), &message))?;
    write!(out, "{}", snippet::draw(&[Mark { location, label }]))?;
    for Entry { members, .. } in entries::fold(members.iter().copied(), entries::wording) {
        let Finding { message, help, .. } = &members[0].finding;
        writeln!(out, "  {}", Colour::Bold.paint(shortened(message, LONGEST_MESSAGE)))?;
        places(&members).try_for_each(|place| writeln!(out, "    at {place}"))?;
        help.iter().try_for_each(|help| writeln!(out, "  {}", help_line(help)))?;
    }
    Ok(())
}

/// `path:3, 17` for each file.
fn places(members: &[&Diagnostic]) -> impl Iterator<Item = String> {
    let files = members.chunk_by(|one, next| one.location.path == next.location.path);
    files.map(|file| format!("{}:{}", text::one_line(&file[0].location.path), lines(file)))
}

fn lines(members: &[&Diagnostic]) -> String {
    let lines: IndexSet<_> = members.iter().map(|it| it.location.start.line.to_string()).collect();
    Vec::from_iter(lines).join(", ")
}

pub fn write_list(out: &mut dyn Write, outcome: &Outcome) -> io::Result<()> {
    for command in &outcome.commands {
        let verdict = match command.coverage {
            Coverage::Full => Colour::Green.paint("checked in full"),
            Coverage::Partial => Colour::Yellow.paint("checked in part"),
            Coverage::Skipped => Colour::Dim.paint("skipped"),
        };
        let mut reasons = text::some_of(&command.reasons);
        let first = reasons.next().map(|reason| format!(": {reason}")).unwrap_or_default();
        writeln!(out, "{}: {verdict}{first}", Colour::Bold.paint(&command.location))?;
        reasons.try_for_each(|reason| writeln!(out, "  {reason}"))?;
        writeln!(out, "  $ {}", shortened(&command.text, 96))?;
        let project =
            command.project.as_ref().map(|path| format!("project {}", text::one_line(path)));
        let details: Vec<_> = project.into_iter().chain(text::in_jobs(&command.jobs)).collect();
        if !details.is_empty() {
            writeln!(out, "  {}", Colour::Dim.paint(details.join(", ")))?;
        }
    }
    for mentions in outcome.mentions.chunk_by(|one, next| one.location.path == next.location.path) {
        let flags = text::count(mentions.len(), "flag");
        writeln!(out, "{}: {flags} outside commands", Colour::Bold.paint(&mentions[0].location))?;
        let names: Vec<_> = mentions.iter().map(|mention| mention.flag.as_str()).collect();
        writeln!(out, "  {}", Colour::Dim.paint(shortened(&names.join(" "), 96)))?;
        let reasons: Vec<_> = mentions.iter().filter_map(|it| it.reason.clone()).collect();
        text::some_of(&reasons).try_for_each(|reason| writeln!(out, "  {reason}"))?;
    }
    let gap = if outcome.commands.is_empty() && outcome.mentions.is_empty() { "" } else { "\n" };
    writeln!(out, "{gap}{}", outcome.coverage_sentence())
}

pub fn config_error(locator: Locator, error: &ConfigError) -> String {
    let location = error.span.map(|span| locator.locate(span));
    let frame = location.map(|location| snippet::draw(&[Mark { location: &location, label: "" }]));
    let help = error.help.as_deref().map(|help| help_line(&locator.mask(help)));
    let heading = heading(Severity::Error, "configuration", &locator.mask(&error.message));
    format!("{heading}\n{}{}", frame.unwrap_or_default(), help.unwrap_or_default())
}

fn write_diagnostic(out: &mut dyn Write, diagnostic: &Diagnostic) -> io::Result<()> {
    let Diagnostic { finding, location, related, .. } = diagnostic;
    writeln!(out, "{}", heading(finding.severity, finding.rule.name(), &finding.message))?;
    let mut marks = vec![Mark { location, label: &finding.primary.message }];
    let mut notes = Vec::new();
    for (location, label) in related {
        if marks.len() < MOST_MARKS && marks.iter().all(|mark| fits_beside(mark.location, location))
        {
            marks.push(Mark { location, label });
        } else {
            notes.push(location.after(label));
        }
    }
    // Beside a labelled mark, miette draws a line that leads nowhere under an unlabelled one.
    if marks.len() > 1 {
        marks.iter_mut().filter(|mark| mark.label.is_empty()).for_each(|mark| mark.label = "here");
    }
    write!(out, "{}", snippet::draw(&marks))?;
    // An rc section is a job too, and its name stands on the line just drawn.
    let line = &location.file.text[location.file.line_range_at(location.range.start)];
    let mut jobs = finding.jobs.clone();
    jobs.retain(|job| line.split_whitespace().next() != Some(job));
    if let Some(jobs) = text::in_jobs(&jobs) {
        match notes.last_mut().filter(|last| last.len() + jobs.len() < 96) {
            Some(last) => *last += &format!(", {jobs}"),
            None => notes.push(jobs),
        }
    }
    notes.iter().try_for_each(|note| writeln!(out, "  {note}"))?;
    finding.help.iter().try_for_each(|help| writeln!(out, "{}", help_line(help)))
}

fn fits_beside(drawn: &Location, other: &Location) -> bool {
    let (left, right) = (snippet::drawn_range(drawn), snippet::drawn_range(other));
    drawn.file.id == other.file.id
        && left.start != right.start
        && (left.end <= right.start || right.end <= left.start)
}

fn heading(severity: Severity, code: &str, message: &str) -> String {
    format!("{}: {}", tag(severity, code), Colour::Bold.paint(shortened(message, LONGEST_MESSAGE)))
}

fn help_line(help: &str) -> String {
    format!("  {} {}", Colour::Cyan.paint("help:"), shortened(help, LONGEST_MESSAGE))
}
