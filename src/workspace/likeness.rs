//! Tells whether a result that was computed from the files on disk holds for a revision too.

use std::sync::{Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use super::cache::ask;
use super::{Revision, contains};
use crate::project::Haystack;
use crate::source::{Basis, Files, OnceMap, Question};

pub struct Likeness<'a> {
    revision: &'a Revision,
    /// By the number of a basis.
    verdicts: Mutex<FxHashMap<u64, bool>>,
    answers: OnceMap<(Question, String), bool>,
    /// The revision's texts that no file on disk has.
    own_texts: OnceLock<Vec<Haystack>>,
}

impl<'a> Likeness<'a> {
    pub fn new(revision: &'a Revision) -> Self {
        let (verdicts, answers, own_texts) = Default::default();
        Self { revision, verdicts, answers, own_texts }
    }

    pub fn holds_for(&self, basis: &Basis) -> bool {
        let verdicts = || self.verdicts.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(verdict) = verdicts().get(&basis.number()) {
            return *verdict;
        }
        let agree = |question, subject: &str| {
            let key = (question, subject.to_owned());
            self.answers.get_or_init(&key, || self.agree(question, subject))
        };
        let verdict = (basis.questions())
            .all(|(subject, asked)| asked.iter().all(|question| agree(question, subject)))
            && basis.results().all(|result| self.holds_for(result));
        verdicts().insert(basis.number(), verdict);
        verdict
    }

    fn agree(&self, question: Question, subject: &str) -> bool {
        let (revision, disk) = (self.revision, self.revision.disk());
        if question != Question::Search {
            let answer = ask(revision, question, subject);
            return answer.is_some() && answer == ask(disk, question, subject);
        }
        let own_text = |file: &String| {
            let text = revision.read(file).ok()?;
            let is_shared =
                contains(disk.all(), file) && disk.read(file).is_ok_and(|it| it == text);
            (!is_shared).then(|| Haystack::new(text))
        };
        let own_texts = || revision.all().iter().filter_map(own_text).collect();
        !self.own_texts.get_or_init(own_texts).iter().any(|text| text.holds(subject))
    }
}
