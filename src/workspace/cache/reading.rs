//! Asks the last run's questions again, and keeps the results whose answers are the same.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ledger::ask;
use super::{Contents, Kept, Ledger, Subject};
use crate::project::Haystack;
use crate::source::{Basis, Files, Question, Questions};

struct Verdict {
    /// Those that get another answer now.
    failed: Questions,
    /// A file that a search would have met then, as it is now.
    is_searched: bool,
    has_same_stamp: bool,
}

/// What a file of the cache is still good for.
#[derive(Default)]
pub struct Earlier {
    /// The results by their keys, each with whether this run has used it.
    pub held: FxHashMap<String, (Kept, AtomicBool)>,
    /// The keys of the others.
    pub dropped: Vec<String>,
    /// How many files have another stamp now.
    pub touched: usize,
}

/// `None` if the settings have changed.
pub fn what_holds(ledger: &Ledger, contents: &Contents) -> Option<Earlier> {
    let Contents { subjects, nodes, settings, results } = contents;
    let mut verdicts: Vec<_> = subjects.par_iter().map(|it| judge(ledger, it)).collect();
    for position in found_anew(ledger, subjects, &verdicts) {
        verdicts[position].failed = verdicts[position].failed.with(Question::Search);
    }
    let names: Vec<Arc<str>> = subjects.iter().map(|subject| subject.name.into()).collect();
    let mut bases: Vec<Option<Arc<Basis>>> = Vec::with_capacity(nodes.len());
    for node in nodes {
        let question = |&(subject, asked): &(usize, Questions)| {
            let holds = !verdicts.get(subject)?.failed.overlaps(asked);
            holds.then(|| (names[subject].clone(), asked))
        };
        let results = node.results.iter().map(|at| bases.get(*at)?.clone()).collect::<Option<_>>();
        let basis = results.and_then(|results| {
            Some(Basis::new(node.questions.iter().map(question).collect::<Option<_>>()?, results))
        });
        bases.push(basis.map(Arc::new));
    }
    bases.get(*settings)?.as_ref()?;
    let touched = verdicts.iter().filter(|verdict| !verdict.has_same_stamp).count();
    let mut earlier = Earlier { touched, ..Earlier::default() };
    earlier.held.reserve(results.len());
    for &(key, node, bytes) in results {
        match bases.get(node)?.clone() {
            Some(basis) => {
                let kept = Kept { basis, bytes: bytes.to_vec() };
                earlier.held.insert(key.to_owned(), (kept, AtomicBool::new(false)));
            }
            None => earlier.dropped.push(key.to_owned()),
        }
    }
    Some(earlier)
}

/// Whether other files answer all the questions of these bases as the project's do.
pub fn agree(ledger: &Ledger, others: &dyn Files, mut bases: Vec<&Basis>) -> bool {
    let (mut seen, mut questions) = (FxHashSet::default(), FxHashSet::default());
    while let Some(basis) = bases.pop() {
        bases.extend(basis.results().filter(|result| seen.insert(result.number())));
        for (subject, asked) in basis.questions() {
            questions.extend(asked.iter().map(|question| (question, &**subject)));
        }
    }
    questions.into_par_iter().all(|(question, subject)| {
        ask(others, question, subject)
            .is_some_and(|it| Some(it) == ledger.answer(question, subject))
    })
}

fn judge(ledger: &Ledger, subject: &Subject) -> Verdict {
    let Subject { name, is_walked, answers, .. } = subject;
    let is_read = *is_walked || answers.iter().any(|(question, _)| question.is_about_content());
    let has_same_stamp = !is_read || ledger.stamp(name) == subject.stamp;
    let is_untouched = has_same_stamp && subject.stamp.is_some();
    let (mut failed, mut has_same_text) = (Questions::default(), is_untouched);
    for &(question, answer) in answers {
        if is_untouched && question.is_about_content() {
            ledger.note(question, name, answer);
        } else if ledger.answer(question, name) != Some(answer) {
            failed = failed.with(question);
        } else if question == Question::Text {
            has_same_text = true;
        }
    }
    Verdict { failed, is_searched: *is_walked && has_same_text, has_same_stamp }
}

/// The positions of the words that were searched for, and stand in a new or changed file.
fn found_anew(ledger: &Ledger, subjects: &[Subject], verdicts: &[Verdict]) -> Vec<usize> {
    let is_word = |at: &usize| subjects[*at].answers.iter().any(|it| it.0 == Question::Search);
    let words: Vec<_> = (0..subjects.len()).filter(is_word).collect();
    if words.is_empty() {
        return words;
    }
    let searched = subjects.iter().zip(verdicts).filter(|(_, verdict)| verdict.is_searched);
    let searched: FxHashSet<_> = searched.map(|(subject, _)| subject.name).collect();
    let others = ledger.all().par_iter().filter(|file| !searched.contains(file.as_str()));
    let found_in = |file: &String| {
        let text = Haystack::new(ledger.read(file).unwrap_or_default());
        words.iter().copied().filter(move |word| text.holds(subjects[*word].name))
    };
    others.flat_map_iter(found_in).collect()
}
