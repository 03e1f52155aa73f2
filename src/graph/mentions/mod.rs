//! Gives mentions to the projects that they belong to, and has the tools judge them.
//!
//! A tool gets each as a command of one flag, and so needs no code of its own for mentions.

mod case;
mod cut_lines;
mod evidence;
mod former_build;
mod readers;
mod receipts;
mod vocabulary;

use std::cmp::Reverse;
use std::sync::Arc;

pub use receipts::{Receipts, Standing};

use crate::model::{
    BadValue, Context, Detail, Fact, Flaw, Invocation, Limit, Medium, Mention, OptionSpec,
    OptionType, Page, Resolution, Shape, Tool, Word, nearest,
};
use crate::project::Project;
use crate::source::{Author, Flag, Origin, Span, Text, UNKNOWN_WORDS, path, pattern};
use crate::{hosts, tools};
use case::Strength;
use evidence::Claim;
use vocabulary::Vocabulary;

/// A mention that belongs to a project.
#[derive(Debug)]
pub struct ResolvedMention {
    pub mention: Mention,
    /// The option that it names.
    pub option: Option<Arc<OptionSpec>>,
    /// A command that gives the flag alone.
    pub invocation: Invocation,
    /// Holds only the facts that need no real command, and why the name was not judged.
    pub resolution: Resolution,
    strength: Strength,
}

/// The mentions of a file, but for those that the commands in `receipts` have settled.
pub fn of_file(project: &Project, path: &str, receipts: &Receipts) -> Vec<ResolvedMention> {
    let mut resolved = Vec::new();
    for page in hosts::mention_pages(project, path) {
        if page.groups.iter().flatten().all(|mention| receipts.settle(mention)) {
            continue;
        }
        resolved.extend(former_build::leftovers(project, &page));
        let cut_off = cut_lines::lost_flags(project, path, &page).into_iter();
        resolved.extend(cut_off.filter(|it| !receipts.settle(&it.mention)));
        let vocabularies =
            page.projects.iter().map(|file| Vocabulary::of(project, page.tool, file));
        let vocabularies: Vec<_> = vocabularies.collect();
        // A file that a project includes declares options, and sets none.
        if vocabularies.iter().any(|it| it.is_learnt_from(project, path)) {
            continue;
        }
        // The prose may go on about a flag that it has just given to another project.
        let given_away = page.groups.iter().flatten().filter(|it| receipts.give_away(it));
        let given_away: Vec<_> = given_away.map(|it| it.name.as_str()).collect();
        for claim in evidence::claims(project, &page, &vocabularies) {
            let is_others = claim.strength == Strength::Likely
                && claim.mention.is_prose
                && given_away.contains(&claim.mention.name.as_str());
            if !is_others && receipts.leave_open(Standing::of(claim.mention, claim.strength)) {
                resolved.extend(judge(project, &page, &claim));
            }
        }
    }
    // Two tools' flags may look alike, and a flag is for one build.
    resolved.sort_by_key(|it| {
        let ResolvedMention { mention, option, invocation, strength, .. } = it;
        let signs = [mention.is_in_call, mention.is_beside_tool, option.is_some()];
        // Only a flag that is cut off has no project, and that is all there is to say of it.
        let is_lost = it.resolution.project.is_none();
        (
            mention.span.start,
            Reverse((is_lost, signs, *strength, mention.is_switch(invocation.tool))),
        )
    });
    resolved.dedup_by(|next, first| {
        next.mention.span.start == first.mention.span.start
            && next.invocation.tool.look.is_distinct()
    });
    resolved
}

/// What any of the fitting projects accepts is fine. `None` if it turns out to be no mention.
fn judge(project: &Project, page: &Page, claim: &Claim) -> Option<ResolvedMention> {
    let mention = claim.mention;
    let mut verdicts = claim.projects.iter().map(|it| resolve(project, page.tool, claim, it));
    let first = verdicts.next()?;
    let is_fine = |it: &ResolvedMention| it.resolution.facts.is_empty();
    let verdict = if is_fine(&first) { first } else { verdicts.find(is_fine).unwrap_or(first) };
    let is_in_doubt = verdict.resolution.facts.iter().any(is_about_name);
    // A macro may live on under the name of an option that is gone.
    let is_no_macro =
        mention.shape == Shape::Entry || !mention.shape.is_bare() && mention.is_switch(page.tool);
    let is_retired = is_no_macro && claim.projects.iter().any(|it| it.has_retired(&mention.name));
    let is_others = is_in_doubt && !is_retired && readers::may_read(project, page.tool, mention);
    let is_forced = verdict.resolution.facts.iter().any(|it| matches!(it, Fact::Forced(_)));
    let is_others = is_others || is_forced && !is_no_macro && !mention.is_beside_tool;
    let is_idle = mention.shape == Shape::Garbled && is_fine(&verdict);
    (!is_others && !is_idle).then_some(verdict)
}

fn resolve(project: &Project, tool: Tool, claim: &Claim, owner: &Vocabulary) -> ResolvedMention {
    let mention = claim.mention;
    let option = owner.option(&mention.name).cloned();
    let value = mention.value.clone().or_else(|| value_apart(mention, option.as_deref()?));
    let is_sound = mention.shape != Shape::Garbled
        && value.as_ref().is_none_or(|value| value.known().is_none())
        && option.as_ref().is_some_and(|it| it.deprecation.is_none());
    let word = word(project, tool, mention, value);
    let invocation = command(tool, &owner.file, Some(word), mention.span);
    let mut resolution = Resolution { project: Some(owner.place(tool)), ..Resolution::default() };
    if !is_sound {
        let Resolution { facts, limits, .. } =
            tools::resolve(project, &invocation, &[], Detail::Check);
        let is_toolmakers = option.as_ref().is_some_and(|it| it.declared.is_none());
        let facts = facts.into_iter().filter_map(|it| own_fact(it, tool, mention, is_toolmakers));
        resolution.facts = facts.collect();
        resolution.limits =
            limits.into_iter().filter(|it| matches!(it, Limit::Unjudged(..))).collect();
    }
    let strength = claim.strength;
    ResolvedMention { mention: mention.clone(), option, invocation, resolution, strength }
}

/// The next word is a value only if it is close to one of the option's choices.
fn value_apart(mention: &Mention, option: &OptionSpec) -> Option<Text> {
    let OptionType::Choice(choices) = &option.option_type else { return None };
    let is_close = |word: &Text| nearest(word, choices.iter().map(String::as_str)).is_some();
    mention
        .next_word
        .clone()
        .filter(|word| !choices.iter().any(|it| it == word.as_str()) && is_close(word))
}

/// The mention as a command line would have it.
fn word(project: &Project, tool: Tool, mention: &Mention, value: Option<Text>) -> Word {
    let span = mention.span;
    if mention.shape == Shape::Garbled {
        let (written, mut word) =
            (Text::from_file(&project.sources.get(span.file), span.range()), Text::default());
        pattern!(r#"["']\s+["']"#).split(&written).for_each(|part| word.push(&written.part(part)));
        return word;
    }
    let name_start = mention.name.span().map_or(span.start, |name| name.start);
    let start = Span { end: name_start, ..span };
    let mut word = Text::new(tool.look.start, Origin::copy(start));
    word.push(&mention.name);
    let end = Span { start: span.end, ..span };
    if let Some(value) = value.or_else(|| tool.look.needs_value.then(|| Text::unknown(end))) {
        word.push_str("=", Origin::user(end));
        word.push(&value);
    }
    word
}

/// A command for the project that a file stands for, with one flag or none.
fn command(tool: Tool, project_file: &str, flag: Option<Word>, span: Span) -> Invocation {
    let nowhere = Span { end: span.start, ..span };
    let fixed = |text: &str| Text::new(text, Origin::new(nowhere, Author::Fixed));
    let word = |part: &str| match part {
        "FLAG" => flag.clone(),
        "..." => Some(fixed(&UNKNOWN_WORDS.to_string())),
        _ => Some(fixed(part)),
    };
    let words = tool.look.command.split(' ').filter_map(word).collect();
    let (program, folder) = match tool.programs.first() {
        Some(program) => (*program, path::parent(project_file)),
        None => (project_file, ""),
    };
    let context = Context::in_folder(Medium::Mention, folder);
    Invocation::new(tool, fixed(program), words, span, context)
}

/// The fact, if it is about the mention and holds whatever else the command has.
fn own_fact(mut fact: Fact, tool: Tool, mention: &Mention, is_toolmakers: bool) -> Option<Fact> {
    let is_here = |flag: &Flag| flag.span().is_some_and(|span| span.overlaps(mention.span));
    let stands = match &mut fact {
        Fact::UnknownName(unknown) => {
            unknown.flag.name = mention.flag(tool);
            // The reader's release may well have what the pinned one lacks.
            let is_of_other_release =
                mention.is_prose && tool.version_variable.is_some() && unknown.suggestion.is_none();
            is_here(&unknown.flag) && !is_of_other_release
        }
        Fact::WrongValue(wrong) => {
            wrong.flag.name = mention.flag(tool);
            // A mention's value ends at the first blank.
            let is_cut =
                |it: &String| it.split_once(' ').is_some_and(|it| it.0 == wrong.value.as_str());
            is_here(&wrong.flag) && !wrong.choices.iter().any(is_cut)
        }
        Fact::Refusal(guard) | Fact::Warning(guard) => guard.flags.iter().any(is_here),
        Fact::Fault(fault) => {
            let is_timeless = match fault.flaw {
                Flaw::Malformed(_) => mention.shape == Shape::Garbled || mention.value.is_some(),
                Flaw::Undefined { ref scope, .. } => scope.is_empty(),
                Flaw::Value(BadValue::Refused(..)) => true,
                Flaw::Deprecated(_) | Flaw::Renamed { .. } => !(mention.is_prose && is_toolmakers),
                _ => false,
            };
            let is_near = |span: Span| span.overlaps(mention.span);
            is_timeless
                && (fault.flag.as_ref().is_some_and(is_here) || fault.span.is_some_and(is_near))
        }
        Fact::Forced(forced) => {
            is_here(&forced.flag)
                && forced.because.is_empty()
                && mention.shape == Shape::Flag
                && mention.value.is_some()
        }
        Fact::Breach(_) => false,
    };
    stands.then_some(fact)
}

/// Whether the fact says that nothing has the name, which the rest of the tree may disprove.
fn is_about_name(fact: &Fact) -> bool {
    match fact {
        Fact::Fault(fault) => matches!(fault.flaw, Flaw::Undefined { .. }),
        fact => matches!(fact, Fact::UnknownName(_)),
    }
}
