//! Whose a mention is, by its name, its company and its place.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::vocabulary::{Kinship, Vocabulary, has_prefix};
use crate::model::{Mention, Page, Shape, Whereabouts};
use crate::schema::mentions::SIGNS;
use crate::source::pattern;

pub struct Claim<'a> {
    pub mention: &'a Mention,
    /// Those that it fits, the likeliest first.
    pub projects: Vec<&'a Vocabulary>,
    pub strength: Strength,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Strength {
    Likely,
    /// It has the project's prefix, which a sister project has too.
    Named,
    /// Its company outweighs a command that seems to be another project's.
    Evident,
}

/// Counts each name of a group or a page once.
#[derive(Clone, Copy, Default)]
struct Company {
    own: usize,
    /// Unknown, but with the project's prefix or a slip of its names.
    akin: usize,
    strangers: usize,
    /// Those of the strangers that are named in the project's style.
    styled: usize,
}

pub fn claims<'a>(page: &'a Page, projects: &'a [Arc<Vocabulary>]) -> Vec<Claim<'a>> {
    let weighed: Vec<_> = projects.iter().map(|project| weigh(page, project)).collect();
    let claim = |(position, mention): (usize, &'a Mention)| {
        let fits = weighed.iter().zip(projects);
        let mut fits: Vec<_> = fits.filter_map(|(all, it)| Some((all[position]?, &**it))).collect();
        // A project that has the name accepts it, even if the company speaks for another.
        let is_missed = |it: &Arc<Vocabulary>| {
            it.declares(&mention.name) && fits.iter().all(|(_, fit)| !fit.declares(&mention.name))
        };
        if projects.iter().any(is_missed) {
            return None;
        }
        fits.sort_by_key(|(strength, _)| std::cmp::Reverse(*strength));
        let strength = fits.first()?.0;
        Some(Claim { mention, projects: fits.into_iter().map(|(_, it)| it).collect(), strength })
    };
    page.groups.iter().flatten().enumerate().filter_map(claim).collect()
}

/// The evidence that each mention of the page is one project's.
fn weigh(page: &Page, project: &Vocabulary) -> Vec<Option<Strength>> {
    let key = |mention: &Mention| mention.config(page.tool).unwrap_or(&mention.name).to_owned();
    let mut kinships = FxHashMap::default();
    for mention in page.groups.iter().flatten() {
        kinships.entry(key(mention)).or_insert_with(|| project.kinship(page.tool, mention));
    }
    let company = |mentions: &mut dyn Iterator<Item = &Mention>| {
        let named = mentions.map(|mention| (key(mention), kinships[&key(mention)]));
        Company::of(named.collect::<FxHashMap<_, _>>().into_values())
    };
    // A flag without a value may be a compiler's, and a bare name anything.
    let is_telling = |it: &&Mention| {
        it.shape == Shape::Entry
            || it.shape == Shape::Flag && (it.value.is_some() || !page.tool.look.needs_value)
            || kinships[&key(it)] == Kinship::Own
    };
    let of_page = company(&mut page.groups.iter().flatten().filter(is_telling));
    let weigh_group = |group: &Vec<Mention>| {
        let of_group =
            company(&mut group.iter().filter(|it| it.shape == Shape::Row || is_telling(it)));
        let weigh = |mention: &Mention| {
            let is_tools = project.option(&mention.name).is_some_and(|it| it.declared.is_none());
            strength(page, mention, (kinships[&key(mention)], is_tools), of_group, of_page)
        };
        let is_consumers = group.iter().any(|it| project.is_found_by(&it.name));
        group.iter().map(|it| weigh(it).filter(|_| !is_consumers)).collect::<Vec<_>>()
    };
    page.groups.iter().flat_map(weigh_group).collect()
}

/// `is_tools` tells whether the name is one of the tool's own options.
fn strength(
    page: &Page,
    mention: &Mention,
    (kinship, is_tools): (Kinship, bool),
    group: Company,
    whole_page: Company,
) -> Option<Strength> {
    let Company { own, akin, strangers, styled } = group;
    let look = &page.tool.look;
    let is_among_own = own > 0 && own + akin > strangers;
    let is_surrounded = own + akin >= 2 && own > 0 && own + akin >= 2 * strangers;
    let is_marked = page.tool.flag_mark.is_some_and(|it| mention.flag(page.tool).starts_with(it))
        || SIGNS.of(page.tool).names.is_given();
    let is_given = mention.is_in_call
        && (!mention.is_doubtful() || page.is_own_recipe)
        && strangers - styled <= own + akin + 1;
    // The only stranger of its group, on a page that is about the project.
    let is_at_home = strangers <= 1
        && !mention.is_doubtful()
        && (own > 0 || look.needs_value == mention.name.contains('_'))
        && whole_page.own >= 2
        && whole_page.own + whole_page.akin >= 2 * whole_page.strangers;
    // Most programs join their words with dashes, and so may have a flag of much the same name.
    let is_unmistakable =
        mention.is_prose && mention.name.len() > 12 && !mention.name.contains('-');
    let is_in_style = kinship == Kinship::Styled
        && mention.is_switch(page.tool)
        && !mention.is_doubtful()
        && strangers - styled <= own
        && whole_page.own > whole_page.strangers - whole_page.styled;
    // Many projects have such names as `tests` and `enable-ssl`, and one fetches another.
    let is_common_ground = SIGNS.of(page.tool).call.is_given()
        && mention.is_doubtful()
        && !page.is_own_recipe
        && own < 3
        && (mention.name.len() < 16 || kinship == Kinship::Stranger);
    // In code it is a compiler's if the tool would refuse it, or if nothing in the file is the tool's.
    let is_macro = look.needs_value
        && mention.shape == Shape::Flag
        && !mention.is_prose
        && !mention.is_beside_tool
        && (mention.value.is_none() || !page.is_for_tool && own < 3);
    let is_likely = match (mention.shape, kinship) {
        _ if is_common_ground || is_macro => false,
        (Shape::Flag | Shape::Name, _) if is_in_style => true,
        // A compiler takes a name without a value.
        (Shape::Garbled, _) if mention.is_unassigned() => {
            kinship == Kinship::Own && mention.is_beside_tool
        }
        (Shape::Garbled, _) => kinship == Kinship::Own || is_tools,
        (Shape::Row, Kinship::Own) => own >= 2 && own >= strangers,
        (Shape::Row, Kinship::Slip | Kinship::Prefixed) => own >= 2 && own >= akin + strangers,
        (Shape::Row, Kinship::Stranger | Kinship::Styled) => own >= 3 * (akin + strangers),
        (Shape::Name, Kinship::Own | Kinship::Prefixed | Kinship::Slip) => true,
        (Shape::Row | Shape::Name, _) => false,
        // A sister project shares the prefix.
        (_, Kinship::Prefixed | Kinship::Slip)
            if akin >= 3
                && 2 * akin >= own
                && !page.is_own_recipe
                && !SIGNS.of(page.tool).call.is_given() =>
        {
            false
        }
        (_, Kinship::Prefixed) if mention.is_doubtful() => return Some(Strength::Likely),
        (_, Kinship::Prefixed) if own == 0 => return Some(Strength::Named),
        (_, Kinship::Prefixed) => return Some(Strength::Evident),
        (_, Kinship::Own | Kinship::Slip) if !look.is_distinct() => {
            is_surrounded || own + akin >= strangers && (mention.is_beside_tool || is_unmistakable)
        }
        (_, Kinship::Slip) if own > 0 && own >= strangers => return Some(Strength::Evident),
        (_, Kinship::Own | Kinship::Slip) => own + akin >= strangers || page.is_own_recipe,
        (_, Kinship::Common) if look.is_distinct() => {
            is_tools || mention.value.is_some() && (is_among_own || page.is_own_recipe)
        }
        (_, Kinship::Common) => is_tools && is_surrounded,
        (_, Kinship::Stranger) if !look.is_distinct() && !is_marked => own >= 3 * strangers,
        (_, Kinship::Stranger) if !look.is_distinct() => {
            is_among_own || is_at_home && mention.is_beside_tool
        }
        (_, Kinship::Stranger | Kinship::Styled) if mention.value.is_none() => {
            is_surrounded && mention.is_prose
        }
        (_, Kinship::Stranger | Kinship::Styled) => {
            is_among_own
                || page.is_own_recipe
                || is_at_home && (mention.is_beside_tool || mention.is_switch(page.tool) || own > 0)
        }
    };
    let is_told = is_given || is_advice(page, mention, kinship, group, whole_page);
    // Manuals tell how to build many other things, and such a page has few of the project's names.
    let is_on_strange_page = mention.is_prose
        && !is_among_own
        && !(page.is_main_manual && whole_page.strangers <= 2)
        && whole_page.own + whole_page.akin + 2 * whole_page.styled <= whole_page.strangers;
    let is_astray = matches!(kinship, Kinship::Stranger | Kinship::Styled)
        && (is_on_strange_page || mention.whereabouts == Whereabouts::Away);
    let is_likely = (is_likely || is_told && kinship != Kinship::Common) && !is_astray
        || is_at_home_by_name(page, mention, kinship, group);
    // A tool that has a sign for its calls has weighed the company of a command itself.
    // A project that builds on this one takes its options too, beside those with a prefix of its own.
    let is_evident = is_surrounded
        && !has_other_prefix(page, mention, kinship)
        && !mention.is_doubtful()
        && !mention.is_in_call;
    is_likely.then_some(if is_evident { Strength::Evident } else { Strength::Likely })
}

/// A manual or recipe tells how to build its own project, unless it has just fetched another. That
/// speaks for a flag which has no company.
fn is_advice(
    page: &Page,
    mention: &Mention,
    kinship: Kinship,
    group: Company,
    whole_page: Company,
) -> bool {
    let is_on_own_page = whole_page.own >= (3 * whole_page.strangers).max(2);
    let is_for_tool = if page.tool.look.is_distinct() {
        let names_other = kinship == Kinship::Stranger
            && pattern!("^[A-Za-z0-9]+_(?:ENABLE|BUILD|USE|WITH)_").is_match(&mention.name);
        let is_switch = mention.is_switch(page.tool) && !names_other;
        mention.is_prose && mention.is_beside_tool && (is_switch || kinship == Kinship::Own)
    } else {
        SIGNS.of(page.tool).names.is_given()
            && (mention.is_prose || page.is_own_recipe)
            && (is_on_own_page || kinship == Kinship::Slip || page.is_own_recipe && group.own > 0)
    };
    let outweighs_download =
        is_on_own_page && (mention.is_prose && mention.is_beside_tool || page.is_own_recipe);
    mention.shape == Shape::Flag
        && is_for_tool
        && group.strangers <= 1
        && group.akin < 3
        && (!mention.is_doubtful() || outweighs_download)
}

/// The text has just named, cloned or entered the project, and gives the flag to its tool.
fn is_at_home_by_name(page: &Page, mention: &Mention, kinship: Kinship, group: Company) -> bool {
    let look = &page.tool.look;
    let is_for_tool = mention.is_in_call || mention.is_beside_tool;
    let is_others =
        has_other_prefix(page, mention, kinship) && mention.name.contains(char::is_uppercase);
    mention.whereabouts == Whereabouts::Home
        && mention.shape == Shape::Flag
        && is_for_tool
        && !is_others
        && (mention.value.is_some() || !look.needs_value)
        && (kinship != Kinship::Common || mention.is_switch(page.tool))
        && group.strangers <= group.own + group.akin + 2
}

fn has_other_prefix(page: &Page, mention: &Mention, kinship: Kinship) -> bool {
    kinship == Kinship::Stranger && page.tool.look.is_distinct() && has_prefix(&mention.name)
}

impl Company {
    fn of(kinships: impl Iterator<Item = Kinship>) -> Self {
        let mut company = Self::default();
        for kinship in kinships {
            match kinship {
                Kinship::Own => company.own += 1,
                Kinship::Prefixed | Kinship::Slip => company.akin += 1,
                Kinship::Stranger | Kinship::Styled => company.strangers += 1,
                Kinship::Common => {}
            }
            company.styled += usize::from(kinship == Kinship::Styled);
        }
        company
    }
}
