//! Keeps as few ways as cover every branch.
//!
//! Independent branches are not multiplied. Each is kept on the plainest way that takes it, so a
//! finding holds whenever that one branch is taken, and forty branches give forty-one ways.

mod features;
mod twins;

use super::arms::Alternatives;
use super::way::Status;
use super::{Flow, Way};
use crate::model::{Job, Step};
use crate::source::{Span, Text};
use features::{Features, News, covering, differing_variables};
use twins::unite_equal;

pub use features::{features, fingerprint, hash};

/// Beyond this, branches share ways.
pub const MOST_PLAIN_WAYS: usize = 96;

/// Joins the ways after a branch. They must stem from one job and one matrix leg.
pub fn merge(mut ways: Vec<Way>) -> Vec<Way> {
    if ways.len() < 2 {
        return ways;
    }
    // A way that has ended for good is only compared once more, for its job.
    if ways.iter().any(|way| way.is_retired) {
        let retired: Vec<_> = ways.extract_if(.., |way| way.is_retired).collect();
        ways = merge(ways);
        ways.extend(retired);
        return ways;
    }
    ways.sort_by_key(|way| way.choices.detours);
    ways[0].spend_on(ways.len() * 64);
    let differing = differing_variables(&ways);
    let mut ways = unite_equal(ways, &differing);
    if ways.len() == 1 {
        return ways;
    }
    let mut news = covering(ways.iter(), &differing);
    if news.iter().filter(|news| **news != News::Nothing).count() > MOST_PLAIN_WAYS {
        let busiest_first = std::iter::once(&ways[0]).chain(ways[1..].iter().rev());
        news = covering(busiest_first, &differing);
        news[1..].reverse();
    }
    let mut followed = 0;
    for (way, news) in ways.iter_mut().zip(&news) {
        if *news == News::PastSteps && way.is_running() {
            followed += 1;
            if followed > way.budget.spare_ways() {
                way.retire();
            }
        }
    }
    let mut news = news.into_iter();
    ways.retain(|_| news.next() != Some(News::Nothing));
    let most = ways[0].budget.most_ways();
    let mut surplus = ways.iter_mut().filter(|way| way.is_running()).skip(most);
    if let Some(first) = surplus.next() {
        first.meet_limit(whereabouts(first), most, "ways through a script");
        first.retire();
        surplus.for_each(Way::retire);
    }
    ways
}

/// The jobs of ways that have come to their end, without those that check nothing new.
pub fn into_jobs(mut ways: Vec<Way>, name: &str) -> Vec<Job> {
    ways.sort_by_key(|way| (way.flow == Flow::Failed && !way.is_retired, way.choices.detours));
    let limits: Vec<_> = ways.iter().flat_map(Way::take_limits).collect();
    let mut seen = Features::default();
    ways.retain(|way| seen.add_steps(way) && way.steps().any(is_worth_checking));
    let alternatives = Alternatives::of(&ways);
    let plainly_assumed = ways.iter().take(1).flat_map(Way::assumed).collect();
    let assumed: Vec<_> = ways.iter().map(|way| way.assumed_beyond(&plainly_assumed)).collect();
    let job = |(way, assumed)| Job { assumed, ..alternatives.job(way, name) };
    ways.into_iter().zip(assumed).map(job).chain(limits).collect()
}

fn is_worth_checking(step: &Step) -> bool {
    matches!(step, Step::Run(_) | Step::Fault(_) | Step::Unchecked { .. })
}

fn whereabouts(way: &Way) -> Option<Span> {
    let values = way
        .all_variables()
        .filter_map(|(name, elements)| Some((name, elements.iter().find_map(Text::span)?)));
    let built = || {
        way.steps().find_map(|step| match step {
            Step::Run(run) => Some(run.span),
            _ => None,
        })
    };
    way.process
        .branch
        .or(way.process.callers.last().copied())
        .or_else(|| Some(values.min()?.1))
        .or_else(built)
}

/// Lets only those ways go on after a called script that the caller could tell apart. The others
/// took a branch that depends on the environment, and their build commands are all they add.
pub fn retire_detours(ways: &mut [Way]) {
    let mut seen = Features::default();
    let plainest = ways
        .iter()
        .filter(|way| way.is_running())
        .map(|way| (way.builds() == 0, way.choices.detours))
        .min();
    ways.sort_by_key(|way| (way.builds() == 0, way.choices.detours));
    for way in ways.iter_mut().filter(|way| way.is_running()) {
        if !seen.add_result(way) && Some((way.builds() == 0, way.choices.detours)) != plainest {
            way.retire();
        }
    }
}

/// Runs a statement whose status nothing tests. Each way that comes by again, in a function or
/// a loop, would otherwise bring all the statement's branches with it once more.
pub fn sparingly(span: Span, ways: Vec<Way>, run: impl Fn(Vec<Way>) -> Vec<Way>) -> Vec<Way> {
    let Some(budget) = ways.first().map(|way| way.budget.clone()) else { return ways };
    if budget.has_split_enough(span) && ways.iter().all(|way| way.streams.output.is_none()) {
        let plainly = |way: Way| {
            let builds = way.builds();
            keep_plainest(run(vec![way]), builds)
        };
        return ways.into_iter().flat_map(plainly).collect();
    }
    let count = ways.len();
    let ways = run(ways);
    if ways.len() > count {
        budget.note_split(span);
    }
    ways
}

/// Of the ways that stem from one, which had run `builds` commands, lets only the plainest go on.
fn keep_plainest(mut ways: Vec<Way>, builds: usize) -> Vec<Way> {
    let ends = |way: &Way| {
        matches!(way.flow, Flow::Failed | Flow::Exited) || way.status == Status::Aborted
    };
    ways.sort_by_key(|way| {
        (ends(way), way.builds() == builds, !way.is_running(), way.choices.detours)
    });
    let mut others = ways.split_off(ways.len().min(1));
    others.retain(|way| way.builds() > builds);
    others.iter_mut().for_each(Way::retire);
    ways.extend(others);
    ways
}
