//! The answers that the project's files gave in this run.

use std::fs;
use std::hash::Hash;
use std::io::BufRead;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use super::digest::{Digest, Stamp};
use crate::source::{EntryKind, Files, Question, ReadError, path};
use crate::workspace::{Workspace, contains};

/// The workspace remembers most answers itself. The others are noted here as they are given, since
/// a second look might find a file that has changed.
pub struct Ledger {
    pub(super) workspace: Arc<Workspace>,
    start: SystemTime,
    pages: Mutex<FxHashMap<Arc<str>, Page>>,
    /// A question got two answers.
    is_torn: AtomicBool,
}

#[derive(Default)]
struct Page {
    answers: Vec<(Question, Digest)>,
    stamp: Option<Option<Stamp>>,
}

impl Ledger {
    pub fn new(workspace: Arc<Workspace>) -> Self {
        let (pages, is_torn) = Default::default();
        Self { workspace, start: SystemTime::now(), pages, is_torn }
    }

    pub(super) fn is_intact(&self) -> bool {
        !self.is_torn.load(Ordering::Relaxed)
    }

    /// `None` if a later run could not tell whether it gets the same.
    pub(super) fn answer(&self, question: Question, subject: &str) -> Option<Digest> {
        let ask = || ask(&*self.workspace, question, subject);
        match question {
            Question::Stream => Some(Digest::of(&self.stamp(subject)?)),
            Question::Search => Some(Digest::default()),
            Question::Text
            | Question::Head
            | Question::Mark
            | Question::Link
            | Question::Listing => {
                self.noted(question, subject).or_else(|| Some(self.note(question, subject, ask()?)))
            }
            _ => ask(),
        }
    }

    pub(super) fn noted(&self, question: Question, subject: &str) -> Option<Digest> {
        self.pages().get(subject)?.answers.iter().find(|it| it.0 == question).map(|it| it.1)
    }

    pub(super) fn note(&self, question: Question, subject: &str, answer: Digest) -> Digest {
        self.edit(subject, |page| match page.answers.iter().find(|it| it.0 == question) {
            Some((_, earlier)) if *earlier != answer => self.is_torn.store(true, Ordering::Relaxed),
            Some(_) => {}
            None => page.answers.push((question, answer)),
        });
        answer
    }

    /// `None` unless it vouches for all that this run reads in the file. As in git, a file that was
    /// written just before the run has to be read again by the next.
    pub(super) fn stamp(&self, path: &str) -> Option<Stamp> {
        if let Some(known) = self.pages().get(path).and_then(|page| page.stamp) {
            return known;
        }
        let is_file = self.workspace.entry(path) == Ok(EntryKind::File);
        let metadata = is_file.then(|| fs::metadata(self.workspace.root.join(path)).ok()).flatten();
        let stamp = metadata.as_ref().and_then(Stamp::of).filter(|it| it.is_settled(self.start));
        self.edit(path, |page| page.stamp = Some(stamp));
        stamp
    }

    /// A fix on trial is not what the file holds.
    fn observe<Answer: Hash>(&self, question: Question, path: &str, answer: Answer) -> Answer {
        if self.workspace.overlay(path).is_none() {
            self.note(question, path, Digest::of(&answer));
        }
        answer
    }

    fn edit(&self, subject: &str, edit: impl FnOnce(&mut Page)) {
        let mut pages = self.pages();
        match pages.get_mut(subject) {
            Some(page) => edit(page),
            None => edit(pages.entry(subject.into()).or_default()),
        }
    }

    fn pages(&self) -> MutexGuard<'_, FxHashMap<Arc<str>, Page>> {
        self.pages.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// `None` for what the files cannot answer at once.
pub fn ask(files: &dyn Files, question: Question, subject: &str) -> Option<Digest> {
    Some(match question {
        Question::Text => Digest::of(&files.read(subject)),
        Question::Head => Digest::of(&files.head(subject)),
        Question::Mark => Digest::of(&files.has_byte_order_mark(subject)),
        Question::Kind => Digest::of(&files.kind(subject)),
        Question::Link => Digest::of(&files.link_target(subject)),
        Question::Obstacle => Digest::of(&files.obstacle(subject)),
        Question::Listing => Digest::of(&files.list(subject)),
        Question::KeptOutOfGit => Digest::of(&files.is_kept_out_of_git(subject)),
        Question::Tracked => Digest::of(&files.is_tracked(subject)),
        Question::Ignored => Digest::of(&files.is_ignored(subject)),
        Question::RepositoryNames => Digest::of(files.repository_names()),
        Question::FilesLike => {
            let is_like = path::like(subject);
            Digest::of(&Vec::from_iter(files.all().iter().filter(|file| is_like(file))))
        }
        Question::Walked => Digest::of(&contains(files.all(), subject)),
        Question::Stream | Question::Search | Question::Unrepeatable => return None,
    })
}

impl Files for Ledger {
    fn read(&self, path: &str) -> Result<String, ReadError> {
        self.observe(Question::Text, path, self.workspace.read(path))
    }

    fn head(&self, path: &str) -> String {
        self.observe(Question::Head, path, self.workspace.head(path))
    }

    fn has_byte_order_mark(&self, path: &str) -> bool {
        self.observe(Question::Mark, path, self.workspace.has_byte_order_mark(path))
    }

    fn link_target(&self, path: &str) -> Option<String> {
        self.observe(Question::Link, path, self.workspace.link_target(path))
    }

    fn list(&self, folder: &str) -> Vec<String> {
        self.observe(Question::Listing, folder, self.workspace.list(folder))
    }

    fn stream(&self, path: &str) -> Result<Box<dyn BufRead + '_>, ReadError> {
        self.workspace.stream(path)
    }

    fn obstacle(&self, path: &str) -> Option<ReadError> {
        self.workspace.obstacle(path)
    }

    fn is_kept_out_of_git(&self, path: &str) -> bool {
        self.workspace.is_kept_out_of_git(path)
    }

    fn is_tracked(&self, path: &str) -> bool {
        self.workspace.is_tracked(path)
    }

    fn kind(&self, path: &str) -> Option<EntryKind> {
        self.workspace.kind(path)
    }

    fn all(&self) -> &[String] {
        self.workspace.all()
    }

    fn is_ignored(&self, path: &str) -> bool {
        self.workspace.is_ignored(path)
    }

    fn repository_names(&self) -> &[String] {
        self.workspace.repository_names()
    }
}
