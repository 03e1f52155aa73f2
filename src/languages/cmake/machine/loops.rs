//! `foreach` and `while`.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::shortcuts::LoopShortcut;
use super::{Binding, Causes, Deed, Exit, Flow, Machine, Source, Word};
use crate::languages::cmake::code::{Calculation, Command, Statement};
use crate::languages::cmake::name::Name;
use crate::languages::cmake::text::{self, OPTIONAL};
use crate::source::has_unknown;

/// Passes of a loop of unknown length, after which what it changes has become unknown.
const MAX_UNKNOWN_PASSES: usize = 4;
/// Passes of a `while` loop that may already have ended, before its length counts as unknown.
const MAX_DOUBTFUL_PASSES: usize = 8;
const MAX_RANGE: usize = 100_000;

/// The values of a loop's variables for one pass.
struct Pass {
    values: Vec<Option<Arc<str>>>,
    causes: Causes,
}

impl Machine<'_> {
    pub(super) fn run_foreach(
        &mut self,
        header: &Command,
        body: &[Statement],
        calculation: Option<&Calculation>,
    ) -> Flow {
        self.span = header.span;
        let is_idle =
            calculation.is_some_and(|it| !it.has_effect && !it.reads_more) && !header.has("IN");
        if is_idle && self.survey.is_some() && !self.is_unexplored(body) {
            self.touch(&header.arguments);
            return Flow::Next;
        }
        let words = self.expand(&header.arguments);
        let (names, mut passes) = self.passes(&words);
        self.narrow_to_scan(&mut passes, body);
        let before: Vec<_> = names.iter().map(|name| self.store.variable(name).cloned()).collect();
        let run_pass = |machine: &mut Self, pass: &Pass| {
            for (name, value) in names.iter().zip(&pass.values) {
                let text = value
                    .clone()
                    .map(|value| value.strip_prefix(OPTIONAL).map_or(value.clone(), Arc::from));
                let binding = Binding {
                    text,
                    causes: pass.causes,
                    source: Source::Local,
                    ..Binding::default()
                };
                machine.store.set(machine.store.scope(), name.clone(), binding);
            }
            let outer = machine.recall.passes;
            machine.recall.passes = FxBuildHasher.hash_one((outer, pass.item()));
            let flow = machine.catch(Exit::Continue, |machine| machine.run(body));
            machine.recall.passes = outer;
            flow
        };
        let flow = self.catch(Exit::Break, |machine| {
            let mut shortcut = LoopShortcut::new(calculation, body);
            let mut flows = passes.iter().map(|pass| match pass.item() {
                _ if !machine.spend(1) => Flow::Dead,
                value if shortcut.skips(machine, value.unwrap_or_default(), pass.causes) => {
                    Flow::Next
                }
                Some(text::UNKNOWN_TEXT) => {
                    machine.repeat(names.len(), |machine| run_pass(machine, pass))
                }
                value => {
                    let is_present = (!value.is_some_and(text::has_optional)).then_some(true);
                    machine.run_when(is_present, |machine| run_pass(machine, pass))
                }
            });
            let flow = flows.find(|flow| *flow != Flow::Next).unwrap_or(Flow::Next);
            if passes.is_empty() && machine.is_unexplored(body) {
                machine.run_aside(|machine| run_pass(machine, &Pass::unknown(names.len())));
            }
            flow
        });
        for (name, before) in names.into_iter().zip(before) {
            let binding = self.after_loop(before);
            self.store.set(self.store.scope(), name, binding);
        }
        flow
    }

    fn narrow_to_scan(&mut self, passes: &mut Vec<Pass>, body: &[Statement]) {
        let Some(causes) = passes.first().map(|pass| pass.causes).filter(|it| !it.is_empty())
        else {
            return;
        };
        if !self.blame.is_from_scan(causes) {
            return self.note_deed(|| Deed::FindsNoScan(causes));
        }
        self.rule_out_memo();
        if self.only_reports_scan(body) {
            passes.retain(|pass| pass.item().is_some_and(has_unknown));
        }
        for pass in passes {
            pass.causes =
                pass.item().and_then(|item| self.causes_of_scanned(item)).unwrap_or(causes);
        }
    }

    /// Before CMP0124, a loop leaves a variable that was unset as an empty one.
    fn after_loop(&self, before: Option<Binding>) -> Binding {
        let is_scoped = self.policies.loop_variable_is_scoped;
        match before.filter(|before| before.text.is_some()) {
            Some(before) => before,
            None if is_scoped == Some(true) => Binding::untouched(),
            None => Binding { may_be_unset: is_scoped.is_none(), ..Binding::new("", Causes::NONE) },
        }
    }

    fn passes(&mut self, words: &[Word]) -> (Vec<Name>, Vec<Pass>) {
        let Some((first, items)) = words.split_first() else { return Default::default() };
        if let Some(keyword) =
            words.windows(2).position(|pair| pair[0] == "IN" && pair[1] == "ZIP_LISTS")
        {
            return self.zipped_passes(&words[..keyword], &words[keyword + 2..]);
        }
        let passes = match items.split_first() {
            Some((keyword, bounds)) if keyword == "RANGE" => {
                let causes = self.causes_of(bounds);
                range(self, bounds, causes).unwrap_or_else(|| vec![Pass::unknown(1)])
            }
            Some((keyword, items)) if keyword == "IN" => {
                let mut names_lists = false;
                let mut passes = Vec::new();
                for item in items {
                    match &**item {
                        "LISTS" | "ITEMS" => names_lists = item == "LISTS",
                        _ if names_lists => {
                            passes.extend(Pass::for_elements(&self.read_word(&item.name())))
                        }
                        _ => passes.extend(Pass::for_item(item)),
                    }
                }
                passes
            }
            _ => items.iter().flat_map(Pass::for_item).collect(),
        };
        (vec![first.name()], passes)
    }

    fn zipped_passes(&mut self, variables: &[Word], lists: &[Word]) -> (Vec<Name>, Vec<Pass>) {
        let names: Vec<Name> = match variables {
            [only] => {
                (0..lists.len()).map(|index| Name::new(format!("{}_{index}", &**only))).collect()
            }
            _ => variables.iter().map(Word::name).collect(),
        };
        let lists: Vec<Word> = lists.iter().map(|list| self.read_word(&list.name())).collect();
        if lists.iter().any(|list| has_unknown(list)) {
            let passes = vec![Pass::unknown(names.len())];
            return (names, passes);
        }
        let causes = self.causes_of(&lists);
        let columns: Vec<Vec<Arc<str>>> =
            lists.iter().map(|list| text::elements(list).map(Arc::from).collect()).collect();
        let row = |index| Pass {
            values: columns.iter().map(|column| column.get(index).cloned()).collect(),
            causes,
        };
        let rows = columns.iter().map(Vec::len).max().unwrap_or(0);
        let rows = if self.spend(rows * columns.len()) { rows } else { 0 };
        (names, (0..rows).map(row).collect())
    }

    pub(super) fn run_while(&mut self, header: &Command, body: &[Statement]) -> Flow {
        let run_pass =
            |machine: &mut Self| machine.catch(Exit::Continue, |machine| machine.run(body));
        let doubt = self.doubt();
        let flow = self.catch(Exit::Break, |machine| {
            loop {
                let verdict = machine.decide(header);
                machine.use_inputs(verdict.causes, None);
                let flow = match verdict.holds {
                    _ if !machine.spend(1) => Flow::Dead,
                    Some(false) => return Flow::Next,
                    Some(true) if machine.doubt() < doubt + MAX_DOUBTFUL_PASSES => {
                        run_pass(machine)
                    }
                    _ => return machine.repeat(0, run_pass),
                };
                if flow != Flow::Next {
                    return flow;
                }
            }
        });
        self.explore(body);
        flow
    }

    /// Runs a pass any number of times: until it changes no further variable than the last one did.
    fn repeat(&mut self, loop_variables: usize, run_pass: impl Fn(&mut Self) -> Flow) -> Flow {
        let mark = self.store.mark();
        let mut changed = loop_variables;
        for _ in 0..MAX_UNKNOWN_PASSES {
            self.run_when(None, &run_pass);
            let now = self.store.changes(mark, self.store.depth()).len();
            if now <= changed {
                break;
            }
            changed = now;
        }
        Flow::Next
    }
}

impl Pass {
    fn item(&self) -> Option<&str> {
        self.values.first()?.as_deref()
    }

    fn unknown(variables: usize) -> Self {
        Self { values: vec![Some(text::unknown()); variables], causes: Causes::NONE }
    }

    fn for_elements(list: &Word) -> Vec<Self> {
        let pass = |element| Self { values: vec![Some(Arc::from(element))], causes: list.causes };
        text::elements(list).map(pass).collect()
    }

    fn for_item(item: &Word) -> Vec<Self> {
        if item.is_quoted || !text::has_optional(item) {
            let value = if item.is_quoted { item.flattened() } else { item.text.clone() };
            return vec![Self { values: vec![Some(value)], causes: item.causes }];
        }
        Self::for_elements(item)
    }
}

fn range(machine: &mut Machine, bounds: &[Word], causes: Causes) -> Option<Vec<Pass>> {
    let bounds: Vec<i32> = bounds.iter().map(|bound| bound.parse().ok()).collect::<Option<_>>()?;
    let (start, stop, step) = match bounds[..] {
        [stop] => (0, stop, 0),
        [start, stop] => (start, stop, 0),
        [start, stop, step] => (start, stop, step),
        _ => return None,
    };
    let step = i64::from(if step != 0 {
        step
    } else if start > stop {
        -1
    } else {
        1
    });
    let last = (i64::from(stop) - i64::from(start)) / step;
    let pass = |index: i64| Pass {
        values: vec![Some((i64::from(start) + index * step).to_string().into())],
        causes,
    };
    let count = usize::try_from(last).ok()? + 1;
    machine
        .is_within(count, MAX_RANGE, "the limit of 100,000 passes of a range")
        .then(|| (0..=last).map(pass).collect())
}
