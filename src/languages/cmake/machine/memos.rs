//! Spares a costly statement that another evaluation has run on the same values.
//!
//! A replay leaves the machine as the statement would, so which memos there are shows in no outcome.
//! Only its count of steps may differ a little.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::recording::Recording;
use super::replay::Memo;
use super::{Flow, Machine};
use crate::languages::cmake::Subject;
use crate::languages::cmake::code::{Builtin, Command, Statement};
use crate::languages::cmake::name::digest;
use crate::languages::cmake::slice::Slice;
use crate::project::{Project, Table};

/// A statement that takes fewer steps is run as fast as it is looked up.
const LEAST_STEPS: usize = 64;
/// After so many recordings in a row that gave no memo, a statement is only run.
const MOST_FAILURES: u8 = 16;
const MOST_MEMOS_OF_A_SITE: usize = 16;
/// Of all memos, as [`Memo::size`] counts it: 8 MiB.
const LARGEST_SIZE: usize = 1 << 17;
const MOST_SITES: usize = 1 << 16;

/// What the evaluations of one project share.
#[derive(Default)]
pub struct Memos(Mutex<Sites>);

#[derive(Default)]
struct Sites {
    /// By a statement and its circumstances.
    all: FxHashMap<u64, Site>,
    size: usize,
    /// [`Project::edits`] when they were made.
    edits: usize,
}

#[derive(Default)]
struct Site {
    /// The latest first.
    memos: Arc<[Arc<Kept>]>,
    misses: usize,
    /// How many misses come before the next recording.
    patience: usize,
    /// Those that no replay has paid for.
    recordings: usize,
}

struct Kept {
    memo: Memo,
    size: usize,
    /// Since room was last made.
    is_replayed: AtomicBool,
}

#[derive(Default)]
pub struct Recall<'a> {
    /// `None` for a run that neither uses nor makes any.
    memos: Option<&'a Memos>,
    /// Of the inventory and the slice.
    digest: u64,
    /// Of the items of the loops that are running. It only keeps unlike memos apart.
    pub(super) passes: u64,
    pub has_replayed: bool,
    /// For the statement of which a memo is being made. Those inside it get none.
    pub(super) recording: Option<Box<Recording>>,
}

impl<'a> Recall<'a> {
    pub fn new(memos: &'a Memos, subject: &Subject, slice: Option<&Slice>) -> Self {
        let digest = digest((subject, slice.map(|slice| slice.digest)));
        Self { memos: Some(memos), digest, ..Self::default() }
    }
}

impl Memos {
    pub fn of(project: &Project) -> Arc<Self> {
        static MEMOS: Table<(), Memos> = Table::new(|_, ()| Memos::default());
        let memos = MEMOS.get(project, &());
        // They grow after the table has noted their basis, so any edit drops them.
        let mut sites = memos.lock();
        if sites.edits != project.edits {
            *sites = Sites { edits: project.edits, ..Sites::default() };
        }
        drop(sites);
        memos
    }

    fn at(&self, key: u64) -> Arc<[Arc<Kept>]> {
        self.lock().all.get(&key).map(|site| site.memos.clone()).unwrap_or_default()
    }

    fn note_replay(&self, key: u64) {
        if let Some(site) = self.lock().all.get_mut(&key) {
            site.recordings = site.recordings.saturating_sub(1);
            site.patience = site.patience.min(site.next_recording());
        }
    }

    /// Tells whether a memo is worth its making. A site that is met once gets none, and one whose
    /// memos never fit gets ever fewer.
    fn note_miss(&self, key: u64, can_record: bool) -> bool {
        let all = &mut self.lock().all;
        if all.len() >= MOST_SITES && !all.contains_key(&key) {
            return false;
        }
        let site = all.entry(key).or_default();
        site.misses += 1;
        let is_due = can_record && site.misses > 1 && site.misses >= site.patience;
        if is_due {
            site.recordings += 1;
            site.patience = site.next_recording();
        }
        is_due
    }

    fn keep(&self, key: u64, memo: Memo) {
        let size = memo.size();
        let mut sites = self.lock();
        sites.size += size;
        let site = sites.all.entry(key).or_default();
        let dropped = site.memos.get(MOST_MEMOS_OF_A_SITE - 1).map_or(0, |oldest| oldest.size);
        let kept = Arc::new(Kept { memo, size, is_replayed: false.into() });
        let memos = [kept].into_iter().chain(site.memos.iter().cloned());
        site.memos = memos.take(MOST_MEMOS_OF_A_SITE).collect();
        sites.size -= dropped;
        while sites.size > LARGEST_SIZE {
            sites.drop_idle_memos();
        }
    }

    /// How many are in use.
    #[cfg(test)]
    pub fn replayed(&self) -> usize {
        let sites = self.lock();
        let all = sites.all.values().flat_map(|site| &*site.memos);
        all.filter(|kept| kept.is_replayed.load(Relaxed)).count()
    }

    fn lock(&self) -> MutexGuard<'_, Sites> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Site {
    fn next_recording(&self) -> usize {
        self.misses + (1 << (self.recordings / 2).min(20))
    }
}

impl Sites {
    fn drop_idle_memos(&mut self) {
        self.size = 0;
        for site in self.all.values_mut().filter(|site| !site.memos.is_empty()) {
            let busy = site.memos.iter().filter(|kept| kept.is_replayed.swap(false, Relaxed));
            site.memos = busy.cloned().collect();
            self.size += site.memos.iter().map(|kept| kept.size).sum::<usize>();
        }
    }
}

impl Machine<'_> {
    #[inline]
    pub(super) fn recall_or_apply(&mut self, statement: &Statement) -> Flow {
        let Some((memos, command)) = self.recall.memos.zip(start_of_much_code(statement)) else {
            return self.apply_statement(statement);
        };
        let (is_costly, failures) = (command.is_costly.load(Relaxed), &command.failed_memos);
        if is_costly && failures.load(Relaxed) < MOST_FAILURES && self.has_room_for_guards() {
            return self.recall(memos, command, statement);
        }
        let steps_left = self.budget.steps_left();
        let flow = self.apply_statement(statement);
        if !is_costly && steps_left - self.budget.steps_left() >= LEAST_STEPS {
            command.is_costly.store(true, Relaxed);
        }
        flow
    }

    /// Kept apart, since few statements come here and its frame is large.
    #[inline(never)]
    fn recall(&mut self, memos: &Memos, command: &Command, statement: &Statement) -> Flow {
        let site = |machine: &Self| digest((command.span, machine.circumstances()));
        let key = site(self);
        if let Some(kept) = memos.at(key).iter().find(|kept| self.replay(&kept.memo)) {
            kept.is_replayed.store(true, Relaxed);
            memos.note_replay(key);
            self.recall.has_replayed = true;
            return Flow::Next;
        }
        if !memos.note_miss(key, self.recall.recording.is_none()) {
            return self.apply_statement(statement);
        }
        let steps_left = self.budget.steps_left();
        let (flow, memo) = self.memorise(|machine| machine.apply_statement(statement));
        let steps = steps_left - self.budget.steps_left();
        match memo.filter(|memo| site(self) == key && memo.size() <= steps) {
            _ if steps < LEAST_STEPS => {}
            Some(memo) => {
                command.failed_memos.store(0, Relaxed);
                memos.keep(key, memo);
            }
            None => _ = command.failed_memos.fetch_add(1, Relaxed),
        }
        flow
    }

    /// What any statement may read without asking. One that changes any of it gets no memo.
    fn circumstances(&self) -> impl std::hash::Hash + use<> {
        (
            self.calls.digest_of_callers(self.doubt()),
            (self.recall.digest, self.recall.passes),
            (self.store.depth(), self.policies, self.world.foreign, self.marks()),
            [self.doubt() > 0, self.may_not_run(), self.has_waiting_ways()],
            [self.conditions.is_empty(), self.request.cache_is_partial],
            [self.build.has_project, self.build.has_system],
        )
    }

    pub fn stop_recalling(&mut self) {
        self.rule_out_memo();
        self.recall.memos = None;
    }
}

fn start_of_much_code(statement: &Statement) -> Option<&Command> {
    match statement {
        Statement::Builtin(Builtin::AddSubdirectory | Builtin::Include, command)
        | Statement::Call(_, command)
        | Statement::Foreach(command, ..)
        | Statement::While(command, _) => Some(command),
        Statement::If(conditional) => Some(&conditional.branches.first()?.command),
        Statement::Builtin(..) | Statement::Block(..) | Statement::Define(_) => None,
    }
}
