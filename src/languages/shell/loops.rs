//! Loops. One over known values runs as written; any other runs its body at most once.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{Shell, each};
use crate::languages::ways::merge::hash;
use crate::languages::ways::store::Variables;
use crate::languages::ways::way::Status;
use crate::languages::ways::{Flow, Split, Way, merge};
use crate::model::Step;
use crate::source::{Passage, Text, UNKNOWN_WORDS, has_unknown};
use crate::syntax::shell::{Command, Range, Word, name_length};

impl Shell<'_> {
    pub(super) fn for_loop(
        self,
        variable: &Range,
        words: Option<&[Word]>,
        body: &[Command],
        mut way: Way,
    ) -> Vec<Way> {
        let name = self.source(variable);
        let values = match words {
            Some(words) => self.fields(words, &mut way),
            None => way.process.arguments.to_vec(),
        };
        let mut done = Vec::new();
        let mut ways = vec![way];
        let place = self.span(variable);
        for (index, value) in values.into_iter().enumerate() {
            let Some(first) = ways.first() else { break };
            let around = (first.process.variables.iter())
                .filter(|(other, it)| it.passage == Passage::Matrix && ***other != *name)
                .filter_map(|(_, it)| it.elements.first().map(Text::as_str));
            let nested =
                hash((place, value.as_str(), &first.process.callers, around.collect::<Vec<_>>()));
            if index > 0 && first.budget.skips_turn(place, &value, nested) {
                ways.iter_mut().for_each(|way| way.push(Step::Opaque));
                continue;
            }
            let builds = ways.iter().map(Way::builds).max();
            let turn = |mut way: Way| {
                // A pattern that matches no wheel is handed on as it is, and fails.
                let is_pattern = (value.contains(['*', '?']) && !value.ends_with(".whl"))
                    || (value.contains("..") && value.contains('{'));
                let is_many = value.contains(UNKNOWN_WORDS);
                way.set(
                    name,
                    if is_pattern || is_many { self.unknown(variable) } else { value.clone() },
                );
                way.change(name, |variable| variable.passage = Passage::Matrix);
                if !is_many {
                    return self.list(body, vec![way]);
                }
                let before = way.process.variables.clone();
                let Split { yes, no: mut ways } = Split::undecided(way);
                ways.extend(self.list(body, yes));
                allow_for_other_turns(&before, &mut ways);
                ways
            };
            ways = each(ways, turn);
            if let Some(builder) = ways.iter().find(|way| Some(way.builds()) > builds) {
                builder.budget.note_turn(place, &value, nested);
            }
            ways = end_turn(ways, &mut done);
        }
        leave(ways, done)
    }

    pub(super) fn counting_loop(
        self,
        command: &Command,
        body: &[Command],
        mut ways: Vec<Way>,
    ) -> Vec<Way> {
        let header =
            self.source(&command.range).split_once("((").unwrap_or_default().1.trim_start();
        ways.iter_mut().for_each(|way| way.forget(&header[..name_length(header)]));
        let mut done = Vec::new();
        leave(end_turn(self.list(body, ways), &mut done), done)
    }

    /// Goes on for as long as the turns use up arguments.
    pub(super) fn while_loop(
        self,
        condition: &[Command],
        body: &[Command],
        until: bool,
        way: Way,
    ) -> Vec<Way> {
        let before = way.process.variables.clone();
        let (mut done, mut stalled) = (Vec::new(), Vec::new());
        let mut is_open_ended = false;
        let mut ways = vec![way];
        // Each turn must reach a position among the arguments that no earlier turn has had.
        let mut positions = BTreeSet::new();
        while !ways.is_empty() {
            positions.extend(ways.iter().map(position));
            let tested = self.sequence(condition, true, ways);
            let split = self.outcomes(condition.last(), tested, &mut done);
            let Split { yes, no } = if until { split.negated() } else { split };
            is_open_ended |= !yes.is_empty() && !no.is_empty();
            done.extend(no);
            ways = end_turn(self.list(body, yes), &mut done);
            stalled.extend(ways.extract_if(.., |way| positions.contains(&position(way))));
        }
        // `while true` is left only by `break`.
        let is_endless = !is_open_ended && positions.len() == 1 && done.iter().any(Way::is_running);
        done.extend(stalled.into_iter().filter(|way| {
            !is_endless || way.process.arguments.iter().any(|word| has_unknown(word))
        }));
        if is_open_ended {
            allow_for_other_turns(&before, &mut done);
        }
        leave(Vec::new(), done)
    }
}

/// How far a way has come through its arguments.
fn position(way: &Way) -> (usize, Option<usize>) {
    let index = way.variable("OPTIND").and_then(|index| index.parse::<usize>().ok());
    (way.process.arguments.len(), index.map(|index| index.min(way.process.arguments.len() + 1)))
}

/// Returns the ways that go on to the next turn, and moves the others to `done`.
fn end_turn(mut ways: Vec<Way>, done: &mut Vec<Way>) -> Vec<Way> {
    for way in &mut ways {
        way.heed_failure();
        if matches!(way.flow, Flow::Running | Flow::Continue(1)) {
            (way.flow, way.status) = (Flow::Running, Status::Success);
        }
    }
    for mut way in ways.extract_if(.., |way| !way.is_running()) {
        way.flow = match way.flow {
            Flow::Break(1) => Flow::Running,
            Flow::Break(levels) => Flow::Break(levels - 1),
            Flow::Continue(levels) => Flow::Continue(levels - 1),
            other => other,
        };
        done.push(way);
    }
    merge(ways)
}

fn leave(mut ways: Vec<Way>, done: Vec<Way>) -> Vec<Way> {
    ways.extend(done);
    ways.iter_mut().filter(|way| way.is_running()).for_each(|way| way.status = Status::Success);
    merge(ways)
}

/// After a loop over unknown values, each way has seen one turn at most. What any turn assigns
/// is therefore a mere default on the others, or unknown if it collects the values themselves.
fn allow_for_other_turns(before: &Variables, ways: &mut [Way]) {
    let mut assigned: BTreeSet<Rc<str>> = BTreeSet::new();
    let mut collecting = std::collections::BTreeMap::new();
    for (name, variable) in ways.iter().flat_map(|way| way.process.variables.iter()) {
        if before.get(name).is_some_and(|old| !Rc::ptr_eq(old, variable)) {
            assigned.insert(name.clone());
            let unknown = variable.elements.iter().find(|element| has_unknown(element));
            collecting.extend(unknown.and_then(Text::span).map(|span| (name.clone(), span)));
        }
    }
    for way in ways {
        for name in &assigned {
            if way.process.variables.get(name) != before.get(name) {
                continue;
            }
            way.change(name, |variable| match collecting.get(name) {
                Some(span) if variable.elements.iter().all(|element| element.is_empty()) => {
                    variable.elements = vec![Text::unknown_words(*span)];
                }
                _ => variable.is_default = true,
            });
        }
    }
}
