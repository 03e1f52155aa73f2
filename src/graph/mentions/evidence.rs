//! Which of the projects around a page each of its mentions belongs to.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::case::{Case, Company, Strength};
use super::vocabulary::{Kinship, Vocabulary};
use crate::model::{Mention, Page, Shape};
use crate::project::Project;

pub struct Claim<'a> {
    pub mention: &'a Mention,
    /// Those that it fits, the likeliest first.
    pub projects: Vec<&'a Vocabulary>,
    pub strength: Strength,
}

pub fn claims<'a>(
    tree: &Project,
    page: &'a Page,
    projects: &'a [Arc<Vocabulary>],
) -> Vec<Claim<'a>> {
    let weighed: Vec<_> = projects.iter().map(|project| weigh(tree, page, project)).collect();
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
fn weigh(tree: &Project, page: &Page, project: &Vocabulary) -> Vec<Option<Strength>> {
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
            let option = project.option(&mention.name).map(Arc::as_ref);
            let kinship = kinships[&key(mention)];
            Case { page, mention, kinship, option, group: of_group, whole_page: of_page }.strength()
        };
        let is_consumers = group.iter().any(|it| project.is_found_by(tree, &it.name));
        group.iter().map(|it| weigh(it).filter(|_| !is_consumers)).collect::<Vec<_>>()
    };
    page.groups.iter().flat_map(weigh_group).collect()
}
