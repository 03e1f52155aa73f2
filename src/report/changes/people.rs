//! The forms of `diff` and `compare` that people read: for a terminal, and in Markdown.

use std::io::{self, Write};

use indexmap::{IndexMap, IndexSet};

use super::Sides;
use crate::graph::JobId;
use crate::model::{Value, first_of, quoted_list};
use crate::queries::compare::{Cause, Comparison, Difference, Held};
use crate::queries::diff::{Change, Diff};
use crate::report::Location;
use crate::report::text::{self, Colour, count, shortened};

const WIDTH: usize = 200;
const MOST_JOBS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Terminal,
    Markdown,
}

/// One option's change, with the jobs that share it and the lines that cause it in them.
#[derive(Default)]
struct Shared {
    jobs: IndexSet<String>,
    causes: IndexSet<String>,
    /// A flag is its cause in some job, and not a declaration.
    is_written: bool,
}

pub fn write_diff(
    out: &mut dyn Write,
    sides: Sides,
    diff: &Diff,
    revision: &str,
    style: Style,
) -> io::Result<()> {
    let revision = style.quote(revision);
    let at = |location: &Location, is_earlier: bool| {
        let place = style.quote(&location.to_string());
        if is_earlier { format!("{place} in {revision}") } else { place }
    };
    let with = |change| diff.jobs.iter().filter(move |job| job.change == change);
    let declared = diff.options.iter().map(|option| {
        let name = style.quote(&sides.mask(&option.name));
        let [before, after] = sides.values(option).map(|it| style.quote(&text::value(&it)));
        let jobs = |lead: &str, fits: &dyn Fn(&Comparison) -> bool| {
            let number = diff.jobs.iter().filter(|job| fits(&job.comparison)).count();
            if number == 0 { String::new() } else { format!("{lead} {}", count(number, "job")) }
        };
        let is_left = |it: &Comparison| it.differences.iter().any(|it| only_echoes(it, option));
        let is_orphan = |it: &Comparison| it.orphans.contains(&option.name);
        let words = match Change::of(&option.sides) {
            Change::Added => format!("is new, with default {after}{}", jobs(" in", &is_left)),
            Change::Removed => format!("is removed{}", jobs(", but still set in", &is_orphan)),
            Change::Changed => format!("has a new default: {before} → {after}"),
        };
        let [old, new] = sides.places(option);
        let place = new.map(|it| at(&it, false)).or(old.map(|it| at(&it, true)));
        format!("{name} {words} {}", style.aside(&place.unwrap_or_default()))
    });
    style.section(out, "Options", declared.collect())?;

    let mut changes: IndexMap<String, Shared> = IndexMap::new();
    let replaced = || diff.jobs.iter().filter_map(|job| Some((&job.id, job.replaces.as_ref()?)));
    let changed = with(Some(Change::Changed)).map(|job| (&job.id, &job.comparison));
    for (id, comparison) in changed.chain(replaced().map(|(id, (_, it))| (id, it))) {
        let id = sides.job_id(id);
        let is_news = |it: &&Difference| !diff.options.iter().any(|option| only_echoes(it, option));
        let mut news: Vec<_> = comparison.differences.iter().filter(is_news).collect();
        // One unknown word may cloud every option, and a line for each would bury the rest.
        if let vague @ 4.. = news.iter().filter(|it| is_vague(it)).count() {
            news.retain(|it| !is_vague(it));
            let line = format!("{vague} other options are unknown before or after");
            changes.entry(line).or_default().jobs.insert(id.clone());
        }
        for difference in news {
            let shared = changes.entry(change(sides, difference, style)).or_default();
            shared.jobs.insert(id.clone());
            shared.is_written |=
                matches!(difference.cause, Some(Cause::Set(_) | Cause::Dropped(_)));
            let cause = sides.cause(difference);
            shared.causes.extend(
                cause.map(|it| format!("{} {}", it.words, at(&it.location, it.is_earlier))),
            );
        }
    }
    // What somebody wrote comes before what follows from it.
    changes.sort_by(|_, one, _, other| other.is_written.cmp(&one.is_written));
    let mut by_jobs: IndexMap<Vec<String>, Vec<String>> = IndexMap::new();
    for (change, Shared { jobs, causes, .. }) in changes {
        let causes = first_of(causes.into_iter().collect(), 2).join(", ");
        let line = format!("{change} {}", style.aside(&causes));
        by_jobs.entry(jobs.into_iter().collect()).or_default().push(line);
    }
    let listed =
        |ids: Vec<String>| first_of(ids.iter().map(|id| style.quote(id)).collect(), MOST_JOBS);
    for (jobs, mut lines) in by_jobs {
        let title = format!("Changed in {}", count(jobs.len(), "job"));
        lines.extend(listed(jobs).into_iter().map(|id| format!("  in {id}")));
        style.section(out, &title, lines)?;
    }
    let quoted = |id| style.quote(&sides.job_id(id));
    let legs = replaced().map(|(new, (old, _))| format!("{} → {}", quoted(old), quoted(new)));
    let title = format!("Replaced {}", count(replaced().count(), "job"));
    style.section(out, &title, first_of(legs.collect(), MOST_JOBS))?;
    let is_unpaired = |id: &&JobId| replaced().all(|(new, (old, _))| new != *id && old != *id);
    for (change, title) in [(Change::Added, "Added"), (Change::Removed, "Removed")] {
        let ids: Vec<_> = with(Some(change))
            .map(|job| &job.id)
            .filter(is_unpaired)
            .map(|id| sides.job_id(id))
            .collect();
        style.section(out, &format!("{title} {}", count(ids.len(), "job")), listed(ids))?;
    }
    let problems = (diff.problems.iter())
        .map(|it| format!("{} {}", style.quote(&sides.0[1].path(&it.path)), it.message));
    style.section(out, "Not compared", problems.collect())?;

    let partial = with(None).filter(|job| !job.comparison.is_whole()).count();
    let (options, jobs) =
        (diff.options.len(), diff.jobs.len() - with(None).count() - replaced().count());
    match (options, jobs) {
        (0, 0) => writeln!(out, "Found no change against {revision}.")?,
        _ => {
            let (options, jobs) = (count(options, "option"), count(jobs, "job"));
            writeln!(out, "Found changes to {options} and {jobs} against {revision}.")?;
        }
    }
    if partial > 0 {
        let jobs = count(partial, if jobs > 0 { "other job" } else { "job" });
        writeln!(out, "{jobs} may have changed in what is unknown: `--format json` says why.")?;
    }
    Ok(())
}

pub fn write_comparison(
    out: &mut dyn Write,
    sides: Sides,
    comparison: &Comparison,
) -> io::Result<()> {
    let style = Style::Terminal;
    for difference in &comparison.differences {
        let name = Colour::Bold.paint(style.quote(&sides.mask(&difference.name)));
        writeln!(out, "{name} {}", style.aside(difference.tool.name))?;
        let values = shown_values(sides, difference);
        let shown = values.into_iter().zip(sides.places(difference));
        for (label, (value, place)) in ["left: ", "right:"].into_iter().zip(shown) {
            let place = style.aside(&place.map(|it| it.to_string()).unwrap_or_default());
            writeln!(out, "{}", format!("  {label} {} {place}", style.quote(&value)).trim_end())?;
        }
    }
    writeln!(out, "Found {}.", count(comparison.differences.len(), "difference"))?;
    let unknown = (!comparison.unknown.is_empty()).then(|| {
        sides.mask(&format!("neither side has a known {}", quoted_list(&comparison.unknown, "or")))
    });
    let reasons: Vec<_> = unknown.into_iter().chain(sides.reasons(comparison)).collect();
    text::write_incomplete(out, &reasons)
}

fn change(sides: Sides, difference: &Difference, style: Style) -> String {
    let [before, after] = shown_values(sides, difference).map(|it| style.quote(&it));
    format!(
        "{} {}: {before} → {after}",
        difference.tool.name,
        style.quote(&sides.mask(&difference.name))
    )
}

/// Whether an option differs only by something unknown that is not its own flag or declaration.
fn is_vague(difference: &Difference) -> bool {
    matches!(difference.cause, None | Some(Cause::Derived(_)))
        && difference.values().contains(&&Value::Unknown)
}

/// Whether a job's change says no more than that an option, which nothing sets, came or went.
fn only_echoes(change: &Difference, option: &Difference) -> bool {
    let is_left = |(held, default): (&Option<Held>, &Option<Held>)| match (held, default) {
        (Some(held), Some(default)) => {
            held.given.is_empty() && (held.value == default.value || held.value == Value::Unknown)
        }
        (held, default) => held.is_none() && default.is_none(),
    };
    change.name == option.name
        && Change::of(&option.sides) != Change::Changed
        && change.sides.iter().zip(&option.sides).all(is_left)
}

/// Two unknown values are told apart by what they are given.
fn shown_values(sides: Sides, difference: &Difference) -> [String; 2] {
    let values = sides.values(difference);
    if !values.iter().any(|it| it.is_known() && *it != Value::Unset) {
        let given = sides.masked(difference, |held| Value::List(held.given.clone()));
        let shown = without_shared_entries(given.clone());
        if shown[0] != shown[1] {
            return [0, 1].map(|side| match &given[side] {
                Value::List(entries) if !entries.is_empty() => {
                    format!("(unknown, given {})", shown[side])
                }
                _ => text::value(&values[side]),
            });
        }
    }
    without_shared_entries(values)
}

/// A long list would hide its one new entry, and differ from job to job.
fn without_shared_entries(values: [Value; 2]) -> [String; 2] {
    if let [Value::List(one), Value::List(other)] = &values
        && one.iter().any(|entry| other.contains(entry))
    {
        let own = [(one, other), (other, one)].map(|(own, other)| {
            let entries = own.iter().filter(|entry| !other.contains(entry)).cloned();
            std::iter::once("…".to_owned()).chain(entries).collect::<Vec<_>>()
        });
        if own[0] != own[1] {
            return own.map(|entries| text::value(&Value::List(entries)));
        }
    }
    values.map(|value| text::value(&value))
}

impl Style {
    /// The project's text, with nothing that a terminal or a page would obey.
    fn quote(self, text: &str) -> String {
        let text = shortened(text, WIDTH);
        if self == Self::Terminal {
            return text;
        }
        if !text.contains(['`', '<', '[', '|']) {
            return format!("`{text}`");
        }
        let escape = |it: char| match it {
            '-' | '=' | ',' | '/' => it.to_string(),
            _ if it.is_ascii_punctuation() => format!("&#{};", u32::from(it)),
            _ => it.to_string(),
        };
        format!("<code>{}</code>", text.chars().map(escape).collect::<String>())
    }

    fn aside(self, text: &str) -> String {
        match self {
            _ if text.is_empty() => String::new(),
            Self::Terminal => Colour::Dim.paint(format!("({text})")),
            Self::Markdown => format!("({text})"),
        }
    }

    /// An empty section is left out.
    fn section(self, out: &mut dyn Write, title: &str, lines: Vec<String>) -> io::Result<()> {
        if lines.is_empty() {
            return Ok(());
        }
        match self {
            Self::Terminal => writeln!(out, "{}", Colour::Bold.paint(title))?,
            Self::Markdown => writeln!(out, "### {title}\n")?,
        }
        for line in &lines {
            match self {
                Self::Terminal => writeln!(out, "  {}", line.trim_end())?,
                Self::Markdown => writeln!(out, "- {}", line.trim())?,
            }
        }
        writeln!(out)
    }
}
