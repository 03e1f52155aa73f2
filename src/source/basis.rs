//! What a result was computed from. Every look at the project's files notes itself here.

use std::cell::RefCell;
use std::io::BufRead;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{EntryKind, Files, ReadError};

/// A result holds for as long as all its questions, and those of its results, get the same answers.
#[derive(Default)]
pub struct Basis {
    number: u64,
    /// By the tree path or word that they are about. Those that found nothing count too.
    questions: FxHashMap<Arc<str>, Questions>,
    results: FxHashMap<u64, Arc<Basis>>,
    /// Whoever uses the result has noted fewer questions that stand for these.
    is_narrowed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Question {
    Text,
    Stream,
    Head,
    Mark,
    Kind,
    Link,
    Obstacle,
    Listing,
    KeptOutOfGit,
    Tracked,
    Ignored,
    RepositoryNames,
    /// The project's files that are like a pattern (`path::like`), as all are like the empty one.
    FilesLike,
    /// Whether the file is one of the project's.
    Walked,
    /// Its answer stands unless one of the project's files is new or changed, and holds the word.
    Search,
    /// No later run can ask it: the result has met a secret, a log or a bug.
    Unrepeatable,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Questions(u16);

/// Work that one result spreads over several threads. Each part must run in [`Team::work`], or what
/// it asks would be lost, or noted for another result. Dropping the team hands it all on.
#[derive(Default)]
pub struct Team(Mutex<Basis>);

/// Tells the results that rest on the text of some files, and looks at each only once.
pub struct Change<'a> {
    paths: FxHashSet<&'a str>,
    verdicts: FxHashMap<u64, bool>,
}

/// The files as the stages get them, so that none can look unnoticed.
pub(super) struct Noted(pub Arc<dyn Files>);

thread_local! {
    /// Of the innermost result that this thread is computing.
    static CURRENT: RefCell<Option<Basis>> = const { RefCell::new(None) };
}

impl Basis {
    pub fn new(questions: FxHashMap<Arc<str>, Questions>, results: Vec<Arc<Self>>) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let results = results.into_iter().map(|result| (result.number, result)).collect();
        Self {
            number: COUNT.fetch_add(1, Ordering::Relaxed),
            questions,
            results,
            is_narrowed: false,
        }
    }

    pub fn record<Value>(compute: impl FnOnce() -> Value) -> (Value, Arc<Self>) {
        let (value, basis) = Self::gather(compute);
        (value, Arc::new(basis))
    }

    /// Runs a wide query whose caller notes, with [`Question::about`], what its answer turns on.
    pub fn narrowed<Value>(compute: impl FnOnce() -> Value) -> Value {
        let (value, basis) = Self::gather(compute);
        Arc::new(Self { is_narrowed: true, ..basis }).pass_on();
        value
    }

    fn gather<Value>(compute: impl FnOnce() -> Value) -> (Value, Self) {
        /// Comes back after a panic too.
        struct Outer(Option<Basis>);
        impl Drop for Outer {
            fn drop(&mut self) {
                CURRENT.set(self.0.take());
            }
        }
        let _outer = Outer(CURRENT.replace(Some(Self::new(FxHashMap::default(), Vec::new()))));
        let value = compute();
        (value, CURRENT.take().unwrap_or_default())
    }

    /// The result that is being computed uses the one with this basis.
    pub fn pass_on(self: Arc<Self>) {
        if !self.questions.is_empty() || !self.results.is_empty() {
            CURRENT.with_borrow_mut(|it| it.as_mut()?.results.insert(self.number, self));
        }
    }

    /// No other basis of this run has it.
    pub fn number(&self) -> u64 {
        self.number
    }

    pub fn questions(&self) -> impl Iterator<Item = (&Arc<str>, Questions)> {
        self.questions.iter().map(|(subject, questions)| (subject, *questions))
    }

    /// Without those that were narrowed.
    pub fn results(&self) -> impl Iterator<Item = &Self> {
        self.results.values().filter(|result| !result.is_narrowed).map(|result| &**result)
    }

    /// The tree paths of the files whose content it rests on.
    pub fn texts_read(&self) -> FxHashSet<Arc<str>> {
        let (mut waiting, mut seen, mut paths) =
            (vec![self], FxHashSet::default(), FxHashSet::default());
        while let Some(basis) = waiting.pop() {
            waiting.extend(basis.results().filter(|result| seen.insert(result.number)));
            let read = basis.questions().filter(|(_, asked)| asked.are_about_content());
            paths.extend(read.map(|(path, _)| path.clone()));
        }
        paths
    }

    fn absorb(&mut self, other: Self) {
        for (subject, questions) in other.questions {
            self.questions.entry(subject).or_default().0 |= questions.0;
        }
        self.results.extend(other.results);
    }
}

impl Question {
    const ALL: [Self; 16] = [
        Self::Text,
        Self::Stream,
        Self::Head,
        Self::Mark,
        Self::Kind,
        Self::Link,
        Self::Obstacle,
        Self::Listing,
        Self::KeptOutOfGit,
        Self::Tracked,
        Self::Ignored,
        Self::RepositoryNames,
        Self::FilesLike,
        Self::Walked,
        Self::Search,
        Self::Unrepeatable,
    ];

    /// Notes that the result which is being computed asks this.
    pub fn about(self, subject: &str) -> &str {
        CURRENT.with_borrow_mut(|basis| {
            let Some(Basis { questions, .. }) = basis else { return };
            match questions.get_mut(subject) {
                Some(asked) => *asked = asked.with(self),
                None => _ = questions.insert(subject.into(), Questions::default().with(self)),
            }
        });
        subject
    }

    /// Whether a file's bytes alone decide the answer.
    pub fn is_about_content(self) -> bool {
        matches!(self, Self::Text | Self::Stream | Self::Head | Self::Mark)
    }
}

impl Questions {
    pub fn with(self, question: Question) -> Self {
        Self(self.0 | (1 << question as u16))
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether any of them is.
    pub fn are_about_content(self) -> bool {
        self.iter().any(Question::is_about_content)
    }

    pub fn iter(self) -> impl Iterator<Item = Question> {
        Question::ALL.into_iter().filter(move |it| self.overlaps(Self::default().with(*it)))
    }
}

impl Team {
    pub fn work<Value>(&self, part: impl FnOnce() -> Value) -> Value {
        let (value, basis) = Basis::gather(part);
        self.0.lock().unwrap_or_else(PoisonError::into_inner).absorb(basis);
        value
    }
}

impl Drop for Team {
    fn drop(&mut self) {
        let asked = std::mem::take(self.0.get_mut().unwrap_or_else(PoisonError::into_inner));
        CURRENT.with_borrow_mut(|basis| basis.as_mut().map(|basis| basis.absorb(asked)));
    }
}

impl<'a> Change<'a> {
    pub fn of_texts(paths: &[&'a str]) -> Self {
        Self { paths: paths.iter().copied().collect(), verdicts: FxHashMap::default() }
    }

    pub fn concerns(&self, path: &str) -> bool {
        self.paths.contains(path)
    }

    pub fn affects(&mut self, basis: &Basis) -> bool {
        if let Some(verdict) = self.verdicts.get(&basis.number) {
            return *verdict;
        }
        let reads = |asked: &Questions| asked.are_about_content();
        let reads_one = if self.paths.len() < basis.questions.len() {
            self.paths.iter().filter_map(|path| basis.questions.get(*path)).any(reads)
        } else {
            basis.questions.iter().any(|(subject, asked)| self.concerns(subject) && reads(asked))
        };
        let verdict = reads_one || basis.results.values().any(|result| self.affects(result));
        self.verdicts.insert(basis.number, verdict);
        verdict
    }
}

impl Files for Noted {
    fn read(&self, path: &str) -> Result<String, ReadError> {
        self.0.read(Question::Text.about(path))
    }

    fn stream(&self, path: &str) -> Result<Box<dyn BufRead + '_>, ReadError> {
        self.0.stream(Question::Stream.about(path))
    }

    fn has_byte_order_mark(&self, path: &str) -> bool {
        self.0.has_byte_order_mark(Question::Mark.about(path))
    }

    fn is_buffer_with_mark(&self, path: &str) -> bool {
        self.0.is_buffer_with_mark(Question::Text.about(path))
    }

    fn head(&self, path: &str) -> String {
        self.0.head(Question::Head.about(path))
    }

    fn kind(&self, path: &str) -> Option<EntryKind> {
        self.0.kind(Question::Kind.about(path))
    }

    fn link_target(&self, path: &str) -> Option<String> {
        self.0.link_target(Question::Link.about(path))
    }

    fn obstacle(&self, path: &str) -> Option<ReadError> {
        self.0.obstacle(Question::Obstacle.about(path))
    }

    fn list(&self, path: &str) -> Vec<String> {
        self.0.list(Question::Listing.about(path))
    }

    fn is_kept_out_of_git(&self, path: &str) -> bool {
        self.0.is_kept_out_of_git(Question::KeptOutOfGit.about(path))
    }

    fn is_tracked(&self, path: &str) -> bool {
        self.0.is_tracked(Question::Tracked.about(path))
    }

    fn is_ignored(&self, path: &str) -> bool {
        self.0.is_ignored(Question::Ignored.about(path))
    }

    fn all(&self) -> &[String] {
        Question::FilesLike.about("");
        self.0.all()
    }

    fn repository_names(&self) -> &[String] {
        Question::RepositoryNames.about("");
        self.0.repository_names()
    }
}
