//! Everything that the stages know of one project.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashSet;

use crate::config::Config;
use crate::schema::Schemas;
use crate::source::{Memo, ReadError, SourceFile, Sources};

pub struct Project {
    pub sources: Sources,
    pub config: Config,
    pub schemas: Schemas,
    /// Results that depend on one file's text alone, keyed by its id: parse trees.
    pub parsed: Memo,
    /// What the tools learn from several files: inventories, evaluations, rc graphs.
    pub learnt: Memo,
    learnt_from: Mutex<FxHashSet<String>>,
}

impl Project {
    /// Fails, with a message for the user, if one of the project's own schemas is wrong.
    pub fn new(sources: Sources, config: Config) -> Result<Self, String> {
        Ok(Self {
            schemas: Schemas::load(&sources, &config)?,
            sources,
            config,
            parsed: Memo::default(),
            learnt: Memo::default(),
            learnt_from: Mutex::default(),
        })
    }

    /// Loads a file for a result that is kept in `learnt`.
    pub fn learn_from(&self, path: &str) -> Result<Arc<SourceFile>, ReadError> {
        let mut learnt_from = self.learnt_from.lock().unwrap_or_else(PoisonError::into_inner);
        if !learnt_from.contains(path) {
            learnt_from.insert(path.to_owned());
        }
        drop(learnt_from);
        self.sources.load(path)
    }

    /// Whether something that a checkout lacks is generated, or lies in a submodule.
    pub fn may_appear(&self, tree_path: &str) -> bool {
        self.config.is_in_submodule(tree_path) || self.sources.files.is_ignored(tree_path)
    }

    /// Drops what rests on a file whose text changed. A file that appears or vanishes needs a
    /// new project.
    pub fn forget(&mut self, path: &str) {
        self.sources.forget(path);
        let learnt_from = self.learnt_from.get_mut().unwrap_or_else(PoisonError::into_inner);
        if learnt_from.contains(path) {
            learnt_from.clear();
            self.learnt = Memo::default();
        }
    }
}
