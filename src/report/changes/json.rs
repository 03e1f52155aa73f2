//! The JSON of `diff` and `compare`. Fields may be added, never changed.

use std::io::{self, Write};

use serde_json::{Value as Json, json};

use super::{ShownCause, Sides};
use crate::model::Value;
use crate::queries::compare::{Comparison, Difference};
use crate::queries::diff::{Change, Diff, JobDiff};
use crate::report::json::{Line, VERSION, value, write};

const TIMES: [&str; 2] = ["before", "after"];

pub fn write_diff(out: &mut dyn Write, sides: Sides, diff: &Diff) -> io::Result<()> {
    let declared = |difference: &Difference| {
        let mut entry = option(sides, difference, TIMES);
        entry["change"] = name(Change::of(&difference.sides), "default").into();
        entry["declared"] =
            json!(sides.places(difference).into_iter().flatten().last().map(Line::from));
        let setters =
            diff.jobs.iter().filter(|it| it.comparison.orphans.contains(&difference.name));
        entry["still_set_by"] = setters.map(|job| sides.job_id(&job.id)).collect();
        entry
    };
    let in_force = |difference: &Difference| {
        let mut entry = option(sides, difference, TIMES);
        entry["cause"] = sides.cause(difference).map_or(Json::Null, |ShownCause { kind, location, .. }| {
            json!({"kind": kind, "path": location.path, "line": location.start.line})
        });
        entry
    };
    let changed = |job: &JobDiff| {
        let change = name(job.change?, "changed");
        let options: Vec<_> = job.comparison.differences.iter().map(in_force).collect();
        let mut entry = json!({"id": sides.job_id(&job.id), "change": change, "options": options});
        if let Some((id, comparison)) = &job.replaces {
            let options: Vec<_> = comparison.differences.iter().map(in_force).collect();
            entry["replaces"] = json!({"id": sides.job_id(id), "options": options});
        }
        Some(entry)
    };
    let partial = diff.jobs.iter().filter(|job| !job.comparison.is_whole()).map(|job| {
        let (unknown, reasons) = (unknown(sides, &job.comparison), sides.reasons(&job.comparison));
        json!({"id": sides.job_id(&job.id), "unknown": unknown, "reasons": reasons})
    });
    let unchecked = (diff.problems.iter())
        .map(|it| json!({"path": sides.0[1].path(&it.path), "message": it.message}));
    let document = json!({
        "version": VERSION,
        "options": diff.options.iter().map(declared).collect::<Json>(),
        "jobs": diff.jobs.iter().filter_map(changed).collect::<Json>(),
        "partial": partial.collect::<Json>(),
        "unchecked": unchecked.collect::<Json>(),
    });
    write(out, &document)
}

pub fn write_comparison(
    out: &mut dyn Write,
    sides: Sides,
    comparison: &Comparison,
) -> io::Result<()> {
    let entry = |difference: &Difference| {
        let mut entry = option(sides, difference, ["left", "right"]);
        let [left, right] = sides.places(difference).map(|place| place.map(Line::from));
        entry["origins"] = json!({"left": left, "right": right});
        entry
    };
    let document = json!({
        "version": VERSION,
        "options": comparison.differences.iter().map(entry).collect::<Json>(),
        "unknown": unknown(sides, comparison),
        "reasons": sides.reasons(comparison),
    });
    write(out, &document)
}

fn option(sides: Sides, difference: &Difference, keys: [&str; 2]) -> Json {
    let mut entry = json!({"name": sides.mask(&difference.name), "tool": difference.tool.name});
    for (key, shown) in keys.into_iter().zip(sides.values(difference)) {
        entry[key] = value(&shown);
        entry["known"][key] = (shown != Value::Unknown).into();
    }
    entry
}

fn unknown(sides: Sides, comparison: &Comparison) -> Vec<String> {
    comparison.unknown.iter().map(|name| sides.mask(name)).collect()
}

fn name(change: Change, otherwise: &'static str) -> &'static str {
    match change {
        Change::Added => "added",
        Change::Removed => "removed",
        Change::Changed => otherwise,
    }
}
