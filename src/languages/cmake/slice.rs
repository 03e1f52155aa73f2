//! The part of a project that can bear on a finding, so that evaluations run nothing else.
//!
//! The survey records what each statement reads and writes. A statement is needed if it is
//! essential (an option, a guard, a target, an include), encloses a needed one, or writes a
//! variable that a needed one reads. A computed name can defeat this, so an evaluation that reads
//! what it has skipped is run again in full.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::name::{Name, digest};
use super::text;
use crate::source::Span;

/// A statement or a variable, by its hash. A collision only keeps more code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Vertex(u64);

#[derive(Debug, Default)]
pub struct Graph {
    /// What must run, or be right, for each vertex to be so.
    needs: FxHashMap<Vertex, FxHashSet<Vertex>>,
    statements: FxHashMap<Vertex, Span>,
    written: FxHashMap<Vertex, Name>,
    /// The statements that read a partly known name, by that name.
    patterns: FxHashMap<String, FxHashSet<Vertex>>,
    essential: FxHashSet<Vertex>,
    /// The statements around those that spell a sanitizer, and in the end all that they need.
    sanitizing: FxHashSet<Vertex>,
    /// The statements that set `CMAKE_MATCH_<n>`, and the last of them to run.
    matchers: FxHashSet<Vertex>,
    last_matcher: Option<Vertex>,
    /// The statements that are running, the outermost first.
    running: Vec<Vertex>,
    /// The values that are read now go nowhere.
    pub ignores_reads: bool,
}

#[derive(Debug)]
pub struct Slice {
    /// Equal slices have the same.
    pub digest: u64,
    /// The bit that [`bit_of`] names for each, which is found faster than a hash.
    skipped: Vec<Vec<u64>>,
    /// The statements that may set `CMAKE_MATCH_<n>`.
    matching: FxHashSet<Vertex>,
    /// The variables that skipped statements may write.
    stale: FxHashSet<Vertex>,
}

impl Vertex {
    pub fn variable(name: &Name) -> Self {
        Self(FxBuildHasher.hash_one(name))
    }

    fn statement(span: Span) -> Self {
        Self(FxBuildHasher.hash_one(span))
    }
}

impl Graph {
    pub fn enter(&mut self, span: Span) {
        let statement = Vertex::statement(span);
        self.statements.insert(statement, span);
        self.link(Some(statement), self.current());
        self.running.push(statement);
    }

    pub fn leave(&mut self) {
        self.running.pop();
    }

    pub fn current(&self) -> Option<Vertex> {
        self.running.last().copied()
    }

    pub fn note_essential(&mut self) {
        self.essential.extend(self.current());
    }

    /// An evaluation must come to the running statement, though it need not run it.
    pub fn note_surroundings(&mut self) {
        self.essential.extend(self.running.iter().rev().nth(1));
    }

    /// Whether the running statement reads the variable.
    pub fn is_read_now(&self, name: &Name) -> bool {
        let needs = self.current().and_then(|statement| self.needs.get(&statement));
        needs.is_some_and(|needs| needs.contains(&Vertex::variable(name)))
    }

    pub fn note_sanitizing(&mut self) {
        self.sanitizing.extend(self.running.iter().rev().skip(1));
    }

    /// Whether a variable may decide if the project turns on a sanitizer.
    pub fn sanitizes_by(&self, name: &str) -> bool {
        self.sanitizing.contains(&Vertex::variable(&Name::new(name)))
    }

    pub fn note_read(&mut self, name: &Name) {
        self.link(self.current().filter(|_| !self.ignores_reads), Some(Vertex::variable(name)));
    }

    pub fn note_pattern_read(&mut self, pattern: &str) {
        const MOST_PATTERNS: usize = 200;
        if let Some(reader) =
            self.current().filter(|_| !self.ignores_reads && self.patterns.len() < MOST_PATTERNS)
        {
            self.patterns.entry(pattern.to_owned()).or_default().insert(reader);
        }
    }

    /// Links the readers of partly known names, now that all variables are known.
    pub fn finish(mut self) -> Self {
        for (pattern, readers) in &self.patterns {
            let stand_in = Vertex(FxBuildHasher.hash_one(pattern));
            let fitting = self.written.iter().filter(|(_, name)| text::fits(pattern, name));
            self.needs.entry(stand_in).or_default().extend(fitting.map(|(variable, _)| *variable));
            for reader in readers {
                self.needs.entry(*reader).or_default().insert(stand_in);
            }
        }
        self.sanitizing = self.reach(self.sanitizing.iter().copied(), |_| true);
        self
    }

    pub fn note_write(&mut self, name: &Name) {
        self.written.entry(Vertex::variable(name)).or_insert_with(|| name.clone());
        self.link(Some(Vertex::variable(name)), self.current());
    }

    /// The running statement leaves `owner`, which is `None` for the top file.
    pub fn note_exit(&mut self, owner: Option<Vertex>) {
        match owner {
            Some(_) => self.link(owner, self.current()),
            None => self.note_essential(),
        }
    }

    /// Nearly every pattern writes the groups, so they are traced to the last one alone.
    pub fn note_match(&mut self) {
        self.last_matcher = self.current();
        self.matchers.extend(self.last_matcher);
    }

    pub fn note_group_read(&mut self) {
        self.link(self.current(), self.last_matcher);
    }

    pub fn is_written(&self, variable: Vertex) -> bool {
        self.written.contains_key(&variable)
    }

    /// The slice in which these variables are right too.
    pub fn slice(&self, variables: impl Iterator<Item = Vertex>) -> Slice {
        let needed = self.reach(self.essential.iter().copied().chain(variables), |_| true);
        let matching =
            self.reach(self.matchers.iter().copied(), |it| self.statements.contains_key(it));
        let mut skipped: Vec<Vec<u64>> = Vec::new();
        for (_, span) in self.statements.iter().filter(|(it, _)| !needed.contains(it)) {
            let (file, word, bit) = bit_of(*span);
            skipped.resize(skipped.len().max(file + 1), Vec::new());
            let words = &mut skipped[file];
            words.resize(words.len().max(word + 1), 0);
            words[word] |= bit;
        }
        let mut stale: Vec<_> =
            self.written.keys().filter(|it| !needed.contains(it)).copied().collect();
        stale.sort_unstable();
        let digest = digest((&skipped, &stale));
        Slice { digest, skipped, matching, stale: stale.into_iter().collect() }
    }

    fn link(&mut self, from: Option<Vertex>, to: Option<Vertex>) {
        if let Some((from, to)) = from.zip(to) {
            self.needs.entry(from).or_default().insert(to);
        }
    }

    fn reach(
        &self,
        starts: impl Iterator<Item = Vertex>,
        is_followed: impl Fn(&Vertex) -> bool,
    ) -> FxHashSet<Vertex> {
        let (mut reached, mut pending) = (FxHashSet::default(), starts.collect::<Vec<_>>());
        while let Some(vertex) = pending.pop() {
            if is_followed(&vertex) && reached.insert(vertex) {
                pending.extend(self.needs.get(&vertex).into_iter().flatten());
            }
        }
        reached
    }
}

impl Slice {
    /// `None` if the statement has to run, and else whether it may set `CMAKE_MATCH_<n>`.
    pub fn skips(&self, span: Span) -> Option<bool> {
        let (file, word, bit) = bit_of(span);
        let is_skipped = self.skipped.get(file)?.get(word)? & bit != 0;
        is_skipped.then(|| self.matching.contains(&Vertex::statement(span)))
    }

    pub fn is_stale(&self, name: &Name) -> bool {
        self.stale.contains(&Vertex::variable(name))
    }
}

/// The file, word and bit that stand for a statement.
fn bit_of(statement: Span) -> (usize, usize, u64) {
    const SHORTEST_STATEMENT: usize = "a()".len();
    let slot = statement.start as usize / SHORTEST_STATEMENT;
    (statement.file.index(), slot / 64, 1 << (slot % 64))
}
