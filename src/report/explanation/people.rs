//! The forms of `explain` that people read.

use std::io::{self, Write};

use super::{chain, composition};
use crate::model::{Finding, LayerKind, Limit, OptionState, Resolved};
use crate::queries::explain::Explanation;
use crate::report::text::{self, Colour, one_line, shortened};
use crate::report::{Locator, masking};
use crate::source::Span;

const WIDTH: usize = 300;
/// A variant that shares more options than this with the first shows only the others.
const MOST_REPEATED: usize = 4;
/// The same for another command, with which it is less natural to be compared.
const MOST_REPEATED_ELSEWHERE: usize = 20;

/// An option with its value, or a list of compiler flags, and the lines that account for it.
#[derive(PartialEq)]
struct Block {
    name: String,
    /// What follows the name.
    rest: String,
    lines: Vec<String>,
}

/// What has been printed whole, so that a later command may refer to it.
struct Printed<'a> {
    command: &'a Resolved,
    /// Of the written command that led to it.
    place: Span,
    blocks: Vec<Block>,
}

pub fn write_pretty(
    out: &mut dyn Write,
    locator: Locator,
    explanations: &[Explanation],
    with_defaults: bool,
) -> io::Result<()> {
    let place = |explanation: &Explanation| explanation.command.invocation.span;
    let (mut gap, mut printed) = ("", Vec::<Printed>::new());
    for variants in explanations.chunk_by(|one, next| place(one) == place(next)) {
        for (position, variant) in variants.iter().enumerate() {
            let mut title = (variants.len() > 1).then(|| title(locator, variants, position));
            for explanation @ Explanation { command, .. } in with_forwarded(variant) {
                write!(out, "{}", std::mem::replace(&mut gap, "\n"))?;
                write_heading(out, locator, explanation, title.take())?;
                let (blocks, hints) = blocks(locator, explanation, with_defaults);
                let this = Printed { command, place: place(variant), blocks };
                match model_for(locator, &this, &printed) {
                    Some((model, name)) => write_changes(out, &this.blocks, &model.blocks, &name)?,
                    None => {
                        this.blocks.iter().try_for_each(|it| write_block(out, it, &it.lines))?;
                        hints.iter().try_for_each(|hint| writeln!(out, "  {hint}"))?;
                        printed.extend((position == 0).then_some(this));
                    }
                }
            }
        }
    }
    if explanations.is_empty() {
        writeln!(out, "No build command found.")?;
    }
    Ok(())
}

/// An earlier command that shares so much with this one that only the rest is worth printing.
fn model_for<'a>(
    locator: Locator,
    this: &Printed,
    printed: &'a [Printed<'a>],
) -> Option<(&'a Printed<'a>, String)> {
    let is_akin = |it: &&Printed| it.command.invocation.tool == this.command.invocation.tool;
    printed.iter().rev().filter(is_akin).find_map(|model| {
        let shared = this.blocks.iter().filter(|block| model.blocks.contains(block)).count();
        if model.place == this.place {
            return (shared > MOST_REPEATED).then(|| (model, "in variant 1".to_owned()));
        }
        (shared > MOST_REPEATED_ELSEWHERE)
            .then(|| (model, format!("first shown for {}", locator.locate(model.place))))
    })
}

fn write_block(out: &mut dyn Write, block: &Block, lines: &[String]) -> io::Result<()> {
    writeln!(out, "  {}{}", Colour::Bold.paint(&block.name), block.rest)?;
    lines.iter().try_for_each(|line| writeln!(out, "      {}", Colour::Dim.paint(line)))
}

fn write_changes(
    out: &mut dyn Write,
    blocks: &[Block],
    model: &[Block],
    name: &str,
) -> io::Result<()> {
    let (repeated, changed): (Vec<_>, Vec<_>) = blocks.iter().partition(|it| model.contains(it));
    for block in changed {
        let earlier = model.iter().find(|it| it.name == block.name).map_or(&[][..], |it| &it.lines);
        let (shared, mut own): (Vec<_>, Vec<_>) =
            block.lines.iter().cloned().partition(|line| earlier.contains(line));
        if shared.len() < 2 {
            write_block(out, block, &block.lines)?;
            continue;
        }
        let dropped = earlier.iter().filter(|line| !block.lines.contains(line));
        own.extend(dropped.map(|line| format!("not {line}")));
        own.push(format!("and {} as {name}", text::count(shared.len(), "setting")));
        write_block(out, block, &own)?;
    }
    let names = model.iter().map(|block| block.name.as_str());
    let dropped: Vec<_> = names.filter(|name| blocks.iter().all(|it| it.name != *name)).collect();
    if !dropped.is_empty() {
        writeln!(out, "  not set here: {}", dropped.join(", "))?;
    }
    writeln!(out, "  {} options as {name}: FILE:LINE and --job show one whole", repeated.len())
}

/// Those to show, and a line for each kind that is left out.
fn blocks(locator: Locator, about: &Explanation, with_all: bool) -> (Vec<Block>, Vec<String>) {
    const MOST_LISTS: usize = 4;
    let of_option = |state: &OptionState| {
        let remark = if state.settings.is_empty() { " (default)" } else { "" };
        Block {
            name: one_line(&state.spec.name),
            rest: format!(" = {}{remark}", value(locator, state)),
            lines: chain::describe(locator, state),
        }
    };
    let mut blocks: Vec<_> = shown_options(about, with_all).into_iter().map(of_option).collect();
    let mut hints = Vec::new();
    if let hidden @ 1.. = about.options.len() - blocks.len() {
        let options = text::count(hidden, "other option");
        hints.push(format!("{options} that no flag sets: --defaults shows the values"));
    }
    if about.is_narrowed {
        return (blocks, hints);
    }
    let mut lists = composition::shown(locator, &about.command.resolution);
    if !with_all && lists.len() > MOST_LISTS {
        let hidden = text::count(lists.split_off(MOST_LISTS).len(), "other list");
        hints.push(format!("{hidden} of compiler flags: --defaults shows them"));
    }
    blocks.extend(lists.iter().map(|list| Block {
        name: one_line(&list.name),
        rest: ":".to_owned(),
        lines: list.describe().map(|line| shortened(&one_line(&line), WIDTH)).collect(),
    }));
    (blocks, hints)
}

/// Tells a variant from the first, and the first from the second, by its job and its words.
fn title(locator: Locator, variants: &[Explanation], position: usize) -> String {
    let (variant, other) = (&variants[position], &variants[usize::from(position == 0)]);
    let only_in = |one: &Explanation, other: &Explanation, lead: &str| {
        let (own, others) = (&one.command.invocation, &other.command.invocation.words);
        // A word may be a secret only beside its flag, so the masked line has the say.
        let line = text::command_line(locator.sources, own);
        let words =
            own.words.iter().filter(|it| others.iter().all(|its| its.as_str() != it.as_str()));
        let words: Vec<_> = words.map(|it| one_line(it)).filter(|it| line.contains(it)).collect();
        (!words.is_empty()).then(|| format!(", {lead} {}", shortened(&words.join(" "), 200)))
    };
    let words = only_in(variant, other, "with").or_else(|| only_in(other, variant, "without"));
    let job = variant.job_ids.first().map(|id| format!(": {}", one_line(&locator.job_id(id))));
    let (job, words) = (job.unwrap_or_default(), words.unwrap_or_default());
    format!("variant {} of {}{job}{words}", position + 1, variants.len())
}

/// A line for each option, which starts with the place of the command.
pub fn write_concise(
    out: &mut dyn Write,
    locator: Locator,
    explanations: &[Explanation],
    with_defaults: bool,
) -> io::Result<()> {
    for explanation @ Explanation { command, .. } in explanations.iter().flat_map(with_forwarded) {
        let (location, tool) = (locator.locate(command.invocation.span), command.invocation.tool);
        for state in shown_options(explanation, with_defaults) {
            let (name, value) = (one_line(&state.spec.name), value(locator, state));
            writeln!(out, "{location}: {}: {name} = {value}", tool.name)?;
        }
    }
    Ok(())
}

fn value(locator: Locator, state: &OptionState) -> String {
    text::value(&masking::value(locator.sources, &state.spec, &state.value))
}

fn with_forwarded<'a>(first: &'a Explanation<'a>) -> impl Iterator<Item = &'a Explanation<'a>> {
    std::iter::successors(Some(first), |explanation| explanation.forwarded.as_deref())
}

fn write_heading(
    out: &mut dyn Write,
    locator: Locator,
    about: &Explanation,
    title: Option<String>,
) -> io::Result<()> {
    let Resolved { invocation, driver, limits, .. } = about.command;
    let location = locator.locate(invocation.span);
    let lead = if driver.is_some() { "which runs" } else { "$" };
    let command =
        Colour::Bold.paint(shortened(&text::command_line(locator.sources, invocation), 96));
    writeln!(out, "{lead} {command}")?;
    let place = location.is_in_a_file().then(|| format!("at {location}"));
    let place: Vec<_> = place
        .into_iter()
        .chain(text::in_jobs(&masking::texts(locator.sources, &about.jobs)))
        .collect();
    if !place.is_empty() {
        writeln!(out, "{}", Colour::Cyan.paint(place.join(", ")))?;
    }
    if let Some(title) = title {
        writeln!(out, "{}", Colour::Cyan.paint(title))?;
    }
    for finding in &about.findings {
        let Finding { severity, rule, message, primary, .. } =
            masking::finding(locator.sources, finding.clone());
        let kind = text::tag(severity, rule.name());
        let location = Some(locator.locate(primary.span)).filter(|it| it.is_in_a_file());
        let place = location.map(|location| format!(" ({location})")).unwrap_or_default();
        writeln!(out, "{kind}: {}{place}", one_line(&message))?;
    }
    // What a command runs has no bearing on its own options.
    let mut limits = limits.clone();
    limits.retain(|limit| !about.is_narrowed || !matches!(limit, Limit::Forwarded(..)));
    text::write_incomplete(out, &locator.reasons(&limits))
}

/// What was typed comes first, then what follows from it or from stored flags, then the rest.
fn shown_options<'a>(explanation: &Explanation<'a>, with_defaults: bool) -> Vec<&'a OptionState> {
    let is_typed = |state: &OptionState| {
        let mut settings = state.settings.iter();
        settings.any(|each| each.layer.kind == LayerKind::CommandLine && each.flag.is_users())
    };
    let is_asked_for = |state: &OptionState| chain::links(state).any(|link| link.is_asked_for());
    let mut shown = explanation.options.clone();
    shown.retain(|state| with_defaults || is_asked_for(state));
    shown.sort_by_cached_key(|state| (!is_typed(state), !is_asked_for(state)));
    shown
}
