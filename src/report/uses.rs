//! What `uses` prints. Fields of its JSON may be added, never changed.

use std::io::{self, Write};

use indexmap::IndexSet;
use serde::Serialize;

use super::json::Line;
use super::text::{self, Colour, one_line, shortened};
use super::{Locator, json, masking, options};
use crate::model::Value;
use crate::queries::uses::{Assignment, Uses};
use crate::source::Span;

const MOST_JOBS: usize = 5;

pub fn write_pretty(out: &mut dyn Write, locator: Locator, uses: &Uses) -> io::Result<()> {
    writeln!(out, "{}", Colour::Bold.paint(one_line(&locator.mask(&uses.name))))?;
    for (_, spec) in uses.options.iter().filter(|(_, spec)| spec.declared.is_some()) {
        let kind = options::describe(locator.sources, spec);
        writeln!(out, "  {}: {kind}", options::spellings(spec))?;
        if let Some(description) = options::description(locator.sources, spec) {
            writeln!(out, "  {description}")?;
        }
    }
    for (heading, spans) in [("declared", &uses.declared), ("read", &uses.read)] {
        write_places(out, locator, heading, spans)?;
    }
    let heading = if uses.set.is_empty() { "nothing was seen to set it" } else { "set" };
    writeln!(out, "\n{}", Colour::Bold.paint(heading))?;
    for assignment in &uses.set {
        let causes = masking::texts(locator.sources, &Vec::from_iter(&assignment.causes));
        let causes = (!causes.is_empty()).then(|| format!(", from {}", causes.join(", ")));
        let causes = shortened(&causes.unwrap_or_default(), 200);
        let place = Colour::Cyan.paint(locator.locate(assignment.span));
        writeln!(out, "  {place}  {}{causes}", text::value(&value(locator, assignment)))?;
        // The one way through a script or a page is named by the place already.
        let file = locator.sources.get(assignment.span.file);
        let jobs = assignment.jobs.iter();
        let jobs: Vec<_> =
            jobs.filter(|it| !it.within.is_empty() || *it.file != *file.path).collect();
        for job in jobs.iter().take(MOST_JOBS) {
            writeln!(out, "      {}", Colour::Dim.paint(one_line(&locator.job_id(job))))?;
        }
        if jobs.len() > MOST_JOBS {
            let rest = text::count(jobs.len() - MOST_JOBS, "more job");
            writeln!(out, "      and {rest}: --format json lists all")?;
        }
    }
    write_places(out, locator, "mentioned", &uses.mentioned)
}

fn write_places(
    out: &mut dyn Write,
    locator: Locator,
    heading: &str,
    spans: &[Span],
) -> io::Result<()> {
    if !spans.is_empty() {
        writeln!(out, "\n{}", Colour::Bold.paint(heading))?;
    }
    for Line { path, line } in places(locator, spans) {
        writeln!(out, "  {}", Colour::Cyan.paint(format!("{}:{line}", one_line(&path))))?;
    }
    Ok(())
}

pub fn write_json(out: &mut dyn Write, locator: Locator, uses: &Uses) -> io::Result<()> {
    let set = uses.set.iter().map(|assignment| JsonAssignment {
        place: locator.locate(assignment.span).into(),
        value: json::value(&value(locator, assignment)),
        known: assignment.value != Value::Unknown,
        jobs: assignment.jobs.iter().map(|job| locator.job_id(job)).collect(),
        causes: assignment.causes.iter().map(|cause| locator.mask(cause)).collect(),
    });
    let mut specs = uses.options.iter().map(|(_, spec)| spec);
    let document = Document {
        version: json::VERSION,
        name: locator.mask(&uses.name),
        description: specs.find_map(|spec| options::description(locator.sources, spec)),
        declared: places(locator, &uses.declared),
        read: places(locator, &uses.read),
        set: set.collect(),
        mentioned: places(locator, &uses.mentioned),
    };
    json::write(out, &document)
}

fn value(locator: Locator, assignment: &Assignment) -> Value {
    masking::value(locator.sources, &assignment.spec, &assignment.value)
}

/// Each line once.
fn places(locator: Locator, spans: &[Span]) -> IndexSet<Line> {
    spans.iter().map(|span| locator.locate(*span).into()).collect()
}

#[derive(Serialize)]
struct Document {
    version: u32,
    name: String,
    description: Option<String>,
    declared: IndexSet<Line>,
    read: IndexSet<Line>,
    set: Vec<JsonAssignment>,
    mentioned: IndexSet<Line>,
}

#[derive(Serialize)]
struct JsonAssignment {
    #[serde(flatten)]
    place: Line,
    value: serde_json::Value,
    known: bool,
    jobs: Vec<String>,
    causes: Vec<String>,
}
