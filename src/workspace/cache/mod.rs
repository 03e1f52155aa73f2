//! The cache on disk: results with their bases, one file for each project, build and command line.

mod digest;
mod folder;
mod ledger;
mod reading;
mod writing;

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError};
use std::{env, fs};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::project::{Store, Worth};
use crate::source::{Basis, Files, Question, Questions, Sources};
use digest::{Digest, Stamp};
use folder::Slot;
pub use ledger::Ledger;
pub(super) use ledger::ask;
use reading::Earlier;

/// To write the file anew takes longer than to look again at one in so many of its results.
const RESULTS_A_SPARED_CHANGE: usize = 100;

pub struct Cache {
    slot: Slot,
    ledger: Arc<Ledger>,
    /// Of the configuration and the schemas, on which every result rests.
    settings: Arc<Basis>,
    earlier: Earlier,
    fresh: Mutex<FxHashMap<String, (Kept, Worth)>>,
}

pub struct Kept {
    bytes: Vec<u8>,
    basis: Arc<Basis>,
}

/// What a file of the cache holds.
#[derive(Default, Serialize, Deserialize)]
struct Contents<'a> {
    /// All that was asked about, and all the project's files.
    #[serde(borrow)]
    subjects: Vec<Subject<'a>>,
    /// Each comes after those that it rests on.
    nodes: Vec<Node>,
    settings: usize,
    /// Each with its key and its node.
    #[serde(borrow)]
    results: Vec<(&'a str, usize, &'a [u8])>,
}

#[derive(Serialize, Deserialize)]
struct Subject<'a> {
    name: &'a str,
    is_walked: bool,
    /// While it is the same, so are the answers about the content.
    stamp: Option<Stamp>,
    answers: Vec<(Question, Digest)>,
}

/// A basis, with positions for its subjects and results.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Node {
    questions: Vec<(usize, Questions)>,
    results: Vec<usize>,
}

impl Cache {
    /// The stages must see the files through `ledger` alone. `None` if there can be no cache.
    pub fn open(ledger: Arc<Ledger>, settings: Arc<Basis>) -> Option<Self> {
        let program = fs::metadata(env::current_exe().ok()?).ok()?;
        let build = (Stamp::of(&program), program.len(), program.modified().ok()?);
        let call = (env::current_dir().ok()?, env::args_os().skip(1).collect::<Vec<_>>());
        let root = ledger.workspace.root();
        let slot = Slot::new(root, digest::hash(&(env!("CARGO_PKG_VERSION"), build, root, call)))?;
        let bytes = slot.read().unwrap_or_default();
        let contents = postcard::from_bytes(&bytes).ok();
        let earlier = contents.and_then(|it| reading::what_holds(&ledger, &it)).unwrap_or_default();
        Some(Self { slot, ledger, settings, earlier, fresh: Mutex::default() })
    }

    /// Whether the result under the key would be the same for other files.
    pub fn holds_among(&self, key: &str, others: &dyn Files) -> bool {
        let fresh = self.fresh.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = fresh.get(key).map(|it| &it.0).or_else(|| Some(&self.earlier.held.get(key)?.0));
        kept.is_some_and(|it| reading::agree(&self.ledger, others, vec![&self.settings, &it.basis]))
    }

    /// Call it once the run knows all its secrets. A failure only makes the next run cold.
    pub fn save(&self, sources: &Sources) {
        let fresh = self.fresh.lock().unwrap_or_else(PoisonError::into_inner);
        let Earlier { held, dropped, touched } = &self.earlier;
        let is_little = (touched + fresh.len()) * RESULTS_A_SPARED_CHANGE < held.len()
            && fresh.values().all(|(_, worth)| *worth == Worth::Little)
            && dropped.iter().all(|key| fresh.contains_key(key));
        if is_little {
            _ = self.slot.touch();
            return;
        }
        let mut writer = writing::Writer::new(&self.ledger, sources);
        let mut is_news = *touched > 0 || !dropped.is_empty() || held.is_empty();
        for (key, (kept, _)) in fresh.iter() {
            is_news |= writer.add(key, kept);
        }
        if !is_news {
            _ = self.slot.touch();
            return;
        }
        for (key, (kept, is_used)) in held {
            if is_used.load(Ordering::Relaxed) && !fresh.contains_key(key) {
                writer.add(key, kept);
            }
        }
        let bytes =
            writer.finish(&self.settings).and_then(|it| postcard::to_extend(&it, Vec::new()).ok());
        if let Some(bytes) = bytes.filter(|_| self.ledger.is_intact()) {
            _ = self.slot.write(&bytes);
        }
    }
}

impl Store for Cache {
    fn get(&self, key: &str) -> Option<&[u8]> {
        let (kept, is_used) = self.earlier.held.get(key)?;
        is_used.store(true, Ordering::Relaxed);
        Some(&kept.bytes)
    }

    fn put(&self, key: &str, bytes: Vec<u8>, basis: Arc<Basis>, worth: Worth) {
        let mut fresh = self.fresh.lock().unwrap_or_else(PoisonError::into_inner);
        fresh.insert(key.to_owned(), (Kept { bytes, basis }, worth));
    }

    fn is_intact(&self) -> bool {
        self.ledger.is_intact()
    }
}
