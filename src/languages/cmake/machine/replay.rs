//! A memo: all that one run of a statement has read and left behind, in a form that fits other runs.

use std::mem::take;
use std::sync::Arc;

use super::blame::{Excerpt, Mark, Parameters};
use super::calls::Callable;
use super::recording::Recording;
use super::store::Watch;
use super::{
    Binding, Causes, Deed, Enclosing, Flow, Machine, Question, Source, Space, Spelling, Word,
};
use crate::languages::cmake::name::Name;
use crate::source::{Basis, Span};

/// Its causes are numbered as those of its excerpt are.
pub struct Memo {
    needs: Needs,
    blame: Excerpt,
    deeds: Vec<Deed>,
    writes: Vec<(Space, Name, Binding)>,
    definitions: Vec<(Name, Vec<Arc<Callable>>)>,
    unsure_passes: Vec<(usize, usize)>,
    conditions: Vec<Enclosing>,
    spellings: Vec<Spelling>,
    alerts: Alerts,
    arms: usize,
    steps: usize,
    span: Span,
    basis: Arc<Basis>,
}

/// What a run must hold for the statement to go the same way.
struct Needs {
    /// By the position of their frame.
    arguments: Vec<(usize, Vec<Word>)>,
    values: Vec<Sighting>,
    answers: Vec<(Question, u64)>,
}

/// What was looked for, and what was found in which space.
type Sighting = ((Space, Name), Option<(Space, Binding)>);

/// How far the machine had got before the statement.
struct Outset {
    blame: Mark,
    store: usize,
    control: Causes,
    conditions: usize,
    guards: usize,
    waiting_ways: usize,
    spellings: usize,
    arms: usize,
    steps_left: usize,
}

/// That the code has read the build folder or a stale value, or has left the survey's files.
type Alerts = [bool; 3];

impl Memo {
    /// In parts of about 64 bytes.
    pub fn size(&self) -> usize {
        let Needs { values, answers, .. } = &self.needs;
        let read = values.iter().filter_map(|(_, found)| found.as_ref()?.1.text.as_ref());
        let texts = self.writes.iter().filter_map(|(.., binding)| binding.text.as_ref());
        let bytes: usize = texts.chain(read).map(|text| text.len()).sum();
        let parts = 2 * (values.len() + self.writes.len()) + answers.len() + self.deeds.len();
        8 + parts + self.spellings.len() + self.blame.size() + bytes / 64
    }
}

impl Machine<'_> {
    /// Runs a statement, and makes a memo of it if one can hold it.
    pub(super) fn memorise(&mut self, run: impl FnOnce(&mut Self) -> Flow) -> (Flow, Option<Memo>) {
        let outset = Outset {
            blame: self.blame.mark(),
            store: self.store.mark(),
            control: self.control(),
            conditions: self.conditions.len(),
            guards: self.guards.len(),
            waiting_ways: self.waiting_ways(),
            spellings: self.build.spellings.len(),
            arms: self.branching.arms,
            steps_left: self.budget.steps_left(),
        };
        let prefixes = self.world.prefixes.len();
        self.recall.recording = Some(Box::new(Recording { prefixes, ..Recording::default() }));
        self.store.start_watch();
        let earlier_alerts = self.take_alerts();
        let (flow, basis) = Basis::record(|| run(self));
        basis.clone().pass_on();
        let alerts = self.take_alerts();
        self.raise(earlier_alerts);
        self.raise(alerts);
        // Code outside the project sees an input as it stands, which a replay takes as fixed.
        let written = self.store.watch.as_mut().map(|watch| take(&mut watch.written));
        if written.iter().flatten().any(|name| self.is_given(name)) {
            self.rule_out_memo();
        }
        let Some(recording) = self.recall.recording.take() else { return (flow, None) };

        let is_whole = flow == Flow::Next
            && (self.guards.len(), self.waiting_ways()) == (outset.guards, outset.waiting_ways);
        let watch = self.store.watch.take().filter(|_| is_whole);
        let memo = watch.and_then(|watch| self.memo_of(&outset, *recording, watch, alerts, basis));

        (flow, memo)
    }

    fn memo_of(
        &self,
        outset: &Outset,
        recording: Recording,
        watch: Watch,
        alerts: Alerts,
        basis: Arc<Basis>,
    ) -> Option<Memo> {
        let mut parameters = Parameters::new();
        parameters.number(outset.control);
        let mut arguments = Vec::new();
        for position in recording.frames.into_inner() {
            let Some(frame) = self.calls.frames.get(position) else { break };
            let number =
                |word: &Word| Word { causes: parameters.number(word.causes), ..word.clone() };
            arguments.push((position, frame.arguments().iter().map(number).collect()));
        }
        let mut values = Vec::new();
        for (key, found) in watch.seen.into_inner() {
            let found = found.map(|it| {
                (it.space, Binding { causes: parameters.number(it.binding.causes), ..it.binding })
            });
            values.push((key, found));
        }
        let answers = Vec::from_iter(recording.questions.into_inner());
        let (mut definitions, mut unsure_passes) = (Vec::new(), Vec::new());
        for (question, answer) in &answers {
            match question {
                Question::Command(name) if self.answer(question) != *answer => {
                    definitions.push((name.clone(), self.calls.callables.get(name)?.clone()));
                }
                Question::UnsurePasses(body) => {
                    unsure_passes.push((*body, *self.branching.unsure_passes.get(body)?));
                }
                _ => {}
            }
        }
        let mut deeds = Vec::from_iter(recording.deeds.into_inner());
        let mut writes: Vec<_> = self.store.named_changes(outset.store).collect();
        let mut conditions = self.conditions.get(outset.conditions..)?.to_vec();
        let roots = (deeds.iter_mut().filter_map(Deed::causes))
            .chain(writes.iter_mut().map(|(.., binding)| &mut binding.causes))
            .chain(
                conditions.iter_mut().flat_map(|it| [&mut it.own, &mut it.earlier, &mut it.all]),
            );
        Some(Memo {
            blame: self.blame.excerpt(outset.blame, &parameters, roots.collect())?,
            needs: Needs { arguments, values, answers },
            deeds,
            writes,
            definitions,
            unsure_passes,
            conditions,
            spellings: self.build.spellings[outset.spellings..].to_vec(),
            alerts,
            arms: self.branching.arms - outset.arms,
            steps: outset.steps_left - self.budget.steps_left(),
            span: self.span,
            basis,
        })
    }

    /// Does what the memo's statement would do, if the memo tells that. Else it changes nothing.
    pub(super) fn replay(&mut self, memo: &Memo) -> bool {
        // What a memo that does not fit has read is nothing to the one that is being made.
        let recording = self.recall.recording.take();
        let parameters = self.meet(&memo.needs);
        self.recall.recording = recording;
        let Some(parameters) = parameters else { return false };
        let mark = self.blame.mark();
        let here = self.blame.insert(&memo.blame, parameters);
        let mut deeds = memo.deeds.clone();
        deeds.iter_mut().filter_map(Deed::causes).for_each(|causes| *causes = here(*causes));
        if !deeds.iter().all(|deed| self.allows(deed)) {
            self.blame.return_to(mark);
            return false;
        }
        let earlier_alerts = self.take_alerts();
        self.pass_on(&memo.needs);
        self.take_alerts();
        self.raise(earlier_alerts);
        self.raise(memo.alerts);
        deeds.into_iter().for_each(|deed| self.redo(deed));
        for (space, name, binding) in &memo.writes {
            let binding = Binding { causes: here(binding.causes), ..binding.clone() };
            self.store.set(*space, name.clone(), binding);
        }
        self.calls.callables.extend(memo.definitions.iter().cloned());
        self.branching.unsure_passes.extend(memo.unsure_passes.iter().copied());
        self.conditions.extend(memo.conditions.iter().map(|it| Enclosing {
            own: here(it.own),
            earlier: here(it.earlier),
            all: here(it.all),
        }));
        self.build.spellings.extend_from_slice(&memo.spellings);
        self.branching.arms += memo.arms;
        self.span = memo.span;
        memo.basis.clone().pass_on();
        self.spend(memo.steps);
        true
    }

    /// This run's causes for those that the memo's run had.
    fn meet(&self, needs: &Needs) -> Option<Parameters> {
        let mut parameters = Parameters::new();
        parameters.number(self.control());
        for (position, then) in &needs.arguments {
            let now = self.calls.frames.get(*position)?.arguments();
            let is_same = |(then, now): (&Word, &Word)| {
                (&then.text, then.is_quoted) == (&now.text, now.is_quoted)
                    && then.causes == parameters.number(now.causes)
            };
            (then.len() == now.len() && then.iter().zip(now).all(is_same)).then_some(())?;
        }
        for ((space, name), then) in &needs.values {
            match (then, self.store.glance(*space, name)) {
                (None, None) => {}
                (Some((space, then)), Some(now))
                    if *space == now.space
                        && is_alike(then, &now.binding)
                        && then.causes == parameters.number(now.binding.causes) => {}
                _ => return None,
            }
        }
        let mut answers = needs.answers.iter();
        answers.all(|(question, answer)| self.answer(question) == *answer).then_some(parameters)
    }

    /// The memo that is being made needs all that a replayed one does.
    fn pass_on(&self, needs: &Needs) {
        if self.recall.recording.is_some() {
            needs.arguments.iter().for_each(|(frame, _)| self.note_arguments_read(*frame));
            needs.values.iter().for_each(|((space, name), _)| _ = self.store.get(*space, name));
            needs.answers.iter().for_each(|(question, _)| self.ask(|| question.clone()));
        }
    }

    fn take_alerts(&mut self) -> Alerts {
        let slicing = &mut self.slicing;
        [
            self.store.has_read_build_folder.take(),
            take(&mut slicing.has_read_stale),
            take(&mut slicing.has_left_survey),
        ]
    }

    fn raise(&mut self, [has_read_build_folder, has_read_stale, has_left_survey]: Alerts) {
        *self.store.has_read_build_folder.get_mut() |= has_read_build_folder;
        self.slicing.has_read_stale |= has_read_stale;
        self.slicing.has_left_survey |= has_left_survey;
    }
}

/// But for their causes. An input only ever stands under its own name, so its position says nothing.
fn is_alike(one: &Binding, other: &Binding) -> bool {
    let shape = |binding: &Binding| {
        let Binding { text: _, causes: _, may_be_unset, may_be_untouched, source, is_untyped } =
            *binding;
        let source = if matches!(source, Source::Input(_)) { Source::Input(0) } else { source };
        (may_be_unset, may_be_untouched, source, is_untyped)
    };
    shape(one) == shape(other) && one.text == other.text
}
