//! Lays out the results that may be written down, with the answers that they rest on.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Contents, Kept, Ledger, Node, Subject};
use crate::source::{Basis, Files, Question, Questions, Sources, mask_by_look};
use crate::workspace::contains;

pub struct Writer<'a> {
    ledger: &'a Ledger,
    sources: &'a Sources,
    /// Also those that reach no build command, and so were not learnt.
    credentials: Vec<String>,
    /// With all that the nodes ask about each.
    subjects: IndexMap<&'a str, Questions, FxBuildHasher>,
    nodes: IndexSet<Node, FxBuildHasher>,
    results: Vec<(&'a str, usize, &'a [u8])>,
    /// By the number of a basis: whether it may be written, and then its node.
    verdicts: FxHashMap<u64, bool>,
    positions: FxHashMap<u64, usize>,
    admitted: FxHashMap<(&'a str, Questions), bool>,
}

impl<'a> Writer<'a> {
    pub fn new(ledger: &'a Ledger, sources: &'a Sources) -> Self {
        let credentials = sources.credentials();
        let (subjects, nodes, results, verdicts, positions, admitted) = Default::default();
        Self {
            ledger,
            sources,
            credentials,
            subjects,
            nodes,
            results,
            verdicts,
            positions,
            admitted,
        }
    }

    /// False if the result may not be written. Nothing of it is then.
    pub fn add(&mut self, key: &'a str, kept: &'a Kept) -> bool {
        let is_fit = self.is_fit(&kept.basis) && !self.sources.secrets.occur_in(&kept.bytes);
        if is_fit {
            let node = self.node(&kept.basis);
            self.results.push((key, node, &kept.bytes));
        }
        is_fit
    }

    pub fn finish(mut self, settings: &'a Basis) -> Option<Contents<'a>> {
        let settings = self.is_fit(settings).then(|| self.node(settings))?;
        let ledger = self.ledger;
        let all = ledger.all();
        all.iter().for_each(|file| _ = self.subjects.entry(file).or_default());
        let subject = |(name, mut asked): (&'a str, Questions)| {
            let is_walked = contains(all, name);
            // It spares a later search the file, should only its stamp change.
            if is_walked
                && ledger.noted(Question::Text, name).is_some()
                && !ledger.is_kept_out_of_git(name)
            {
                asked = asked.with(Question::Text);
            }
            let is_read = is_walked || asked.are_about_content();
            let answers = asked.iter().map(|it| Some((it, ledger.answer(it, name)?)));
            let answers = answers.collect::<Option<_>>()?;
            let stamp = is_read.then(|| ledger.stamp(name)).flatten();
            Some(Subject { name, is_walked, stamp, answers })
        };
        Some(Contents {
            subjects: self.subjects.into_iter().map(subject).collect::<Option<_>>()?,
            nodes: self.nodes.into_iter().collect(),
            settings,
            results: self.results,
        })
    }

    fn is_fit(&mut self, basis: &'a Basis) -> bool {
        if let Some(verdict) = self.verdicts.get(&basis.number()) {
            return *verdict;
        }
        let verdict = basis.questions().all(|(name, asked)| self.admits(name, asked))
            && basis.results().all(|result| self.is_fit(result));
        self.verdicts.insert(basis.number(), verdict);
        verdict
    }

    fn admits(&mut self, name: &'a str, asked: Questions) -> bool {
        let (ledger, secrets, credentials) =
            (self.ledger, &self.sources.secrets, &self.credentials);
        *self.admitted.entry((name, asked)).or_insert_with(|| {
            // A path that is not there was made of a script's words, which may be anything.
            let is_harmless = contains(ledger.all(), name)
                || mask_by_look(name) == name
                    && !secrets.occur_in(name.as_bytes())
                    && !credentials.iter().any(|it| name.contains(it));
            is_harmless
                && asked.iter().all(|question| match question {
                    Question::Unrepeatable => false,
                    Question::Stream if ledger.stamp(name).is_none() => false,
                    _ => !question.is_about_content() || !ledger.is_kept_out_of_git(name),
                })
        })
    }

    /// Equal bases share a node, whichever run computed them.
    fn node(&mut self, basis: &'a Basis) -> usize {
        if let Some(position) = self.positions.get(&basis.number()) {
            return *position;
        }
        let mut results: Vec<_> = basis.results().map(|result| self.node(result)).collect();
        results.sort_unstable();
        results.dedup();
        let mut questions = Vec::new();
        for (name, asked) in basis.questions() {
            let entry = self.subjects.entry(name);
            questions.push((entry.index(), asked));
            let all = entry.or_default();
            *all = all.and(asked);
        }
        questions.sort_unstable();
        let position = self.nodes.insert_full(Node { questions, results }).0;
        self.positions.insert(basis.number(), position);
        position
    }
}
