//! CI logs. They are streamed, and only the lines that hold a command are kept.

mod bazel;
mod line;
mod replay;
mod trace;

use std::io::{BufRead, Read};
use std::sync::Arc;

use crate::model::{Finding, Job, Severity, Step};
use crate::project::Project;
use crate::schema::LogNote;
use crate::source::{ReadError, Text};
use line::{Form, Line};

/// The rest of a longer line is read as further lines.
const LONGEST_LINE: u64 = 16 << 20;
/// Each command looks back over the earlier ones of its job, so a long log is cut into several.
const COMMANDS_IN_A_JOB: usize = 256;

pub fn jobs(project: &Project, path: &str) -> Result<Vec<Job>, ReadError> {
    let mut stream = project.sources.files.stream(path)?;
    let mut reader =
        Reader { project, path, entries: Vec::new(), jobs: Vec::new(), notes: Vec::new() };
    let notes: Vec<_> = project.schemas.log_notes().collect();
    let mut number = 1;
    let mut bytes = Vec::new();
    loop {
        bytes.clear();
        let length = stream.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut bytes);
        if length.map_err(|cause| ReadError::Other(cause.to_string()))? == 0 {
            return Ok(reader.finish());
        }
        let text = String::from_utf8_lossy(&bytes);
        let line = Line::new(number, text.trim_end_matches(['\r', '\n']));
        reader.read(&line);
        notes.iter().for_each(|note| reader.explain(note, &line));
        number += usize::from(bytes.ends_with(b"\n"));
    }
}

struct Reader<'a> {
    project: &'a Project,
    path: &'a str,
    /// Kept until the job ends, since Bazel announces its version and rc lines after the command.
    entries: Vec<Entry>,
    jobs: Vec<Job>,
    notes: Vec<Step>,
}

enum Entry {
    Command(Box<Logged>),
    /// A command that cannot be a build command, and was not kept.
    Other,
}

struct Logged {
    text: Text,
    form: Form,
    announcements: bazel::Announcements,
}

impl Reader<'_> {
    fn read(&mut self, line: &Line) {
        let last = self.entries.iter_mut().rev().find_map(|entry| match entry {
            Entry::Command(logged) => Some(logged),
            Entry::Other => None,
        });
        let keep = || line.keep(self.project, self.path);
        if let Some(last) = last {
            if last.form.continues_in(line, &last.text) {
                let kept = keep();
                if let Some(origin) = kept.origin_of(0..0) {
                    last.text.push_str("\n", origin);
                }
                last.text.push(&kept.slice(line.content_start()..kept.len()));
                return;
            }
            last.form.close();
            if last.announcements.read(line, keep) {
                return;
            }
        }
        let mut kept = None;
        for (range, form) in line.commands() {
            if form.is_open() || trace::matters(&line.text[range.clone()]) {
                let text =
                    kept.get_or_insert_with(|| line.keep(self.project, self.path)).slice(range);
                self.add(Logged { text, form, announcements: bazel::Announcements::default() });
            } else if !trace::is_harmless(&line.text[range])
                && !matches!(self.entries.last(), Some(Entry::Other))
            {
                self.entries.push(Entry::Other);
            }
        }
    }

    fn add(&mut self, logged: Logged) {
        if self.entries.len() >= COMMANDS_IN_A_JOB {
            self.end_job();
        }
        self.entries.push(Entry::Command(Box::new(logged)));
    }

    fn explain(&mut self, note: &LogNote, line: &Line) {
        let Some(found) = note.pattern.captures(&line.text) else { return };
        let mut message = String::new();
        found.expand(&note.message, &mut message);
        let is_said = |step: &Step| matches!(step, Step::Fault(said) if said.message == message);
        let span = || line.keep(self.project, self.path).slice(found.get_match().range()).span();
        if !self.notes.iter().any(is_said)
            && let Some(span) = span()
        {
            let finding = Finding::new(note.rule, Severity::Note, span, message);
            self.notes.push(Step::Fault(Arc::new(Finding { help: note.help.clone(), ..finding })));
        }
    }

    fn finish(mut self) -> Vec<Job> {
        self.end_job();
        self.jobs.push(Job { name: String::new(), steps: self.notes });
        self.jobs
    }

    fn end_job(&mut self) {
        self.jobs.push(replay::job(self.project, std::mem::take(&mut self.entries)));
    }
}
