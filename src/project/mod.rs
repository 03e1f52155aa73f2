//! Everything that the stages know of one project.

mod interruption;
mod remembered;
mod search;
mod store;

use std::sync::Arc;

pub use interruption::Interruption;
pub use remembered::Table;
pub use search::{Haystack, search};
pub use store::{Store, Worth};

use crate::config::Config;
use crate::model::{Context, Medium, Place, Retired, Tools, bare_name};
use crate::schema::Schemas;
use crate::source::{Change, Sources, TreePath, path};
use remembered::Remembered;

pub struct Project {
    pub sources: Sources,
    pub config: Config,
    pub schemas: Schemas,
    pub tools: &'static Tools,
    /// Filled in by `--since` and by the server, before the check that follows a change.
    pub retired: Vec<Retired>,
    /// Set by the server, while it checks what a newer edit may outdate.
    pub interruption: Option<Interruption>,
    /// Set by the server, which asks about a document's jobs many times between two edits.
    pub keeps_jobs: bool,
    /// How often changed files have been forgotten.
    pub edits: usize,
    remembered: Remembered,
}

impl Project {
    /// Fails, with a message for the user, if one of the project's own schemas is wrong.
    pub fn new(sources: Sources, config: Config, tools: &'static Tools) -> Result<Self, String> {
        let schemas = Schemas::load(&sources, &config)?;
        Ok(Self {
            sources,
            config,
            schemas,
            tools,
            retired: Vec::new(),
            interruption: None,
            keeps_jobs: false,
            edits: 0,
            remembered: Remembered::new(),
        })
    }

    /// The files that a walk of the whole project meets.
    pub fn own_files(&self) -> Vec<String> {
        self.config.included(self.sources.files.all(), "").cloned().collect()
    }

    /// The first bytes of a file, by which several hosts tell its kind.
    pub fn head(&self, path: &str) -> Arc<String> {
        static HEADS: Table<str, String> = Table::new(|it, path| it.sources.files.head(path));
        HEADS.get(self, path)
    }

    /// The option that a flag was, for the project at this tree path.
    pub fn retirement(&self, project: Option<&str>, flag: &str) -> Option<&Retired> {
        self.retired.iter().find(|it| it.name == bare_name(flag) && project == Some(&it.project))
    }

    /// Whether something that a checkout lacks is generated, or lies in a submodule.
    pub fn may_appear(&self, tree_path: &str) -> bool {
        self.config.is_in_submodule(tree_path) || self.sources.files.is_ignored(tree_path)
    }

    /// The tree path of a file that a command names, if the checkout lacks it and no earlier step
    /// can have made it.
    pub fn certainly_lacks(&self, context: &Context, file: &str) -> Option<TreePath> {
        let Place::Tree(tree_path) = context.locate(file) else { return None };
        let absolute = context.absolute(file)?;
        let is_fresh = context.medium == Medium::Script
            && context.directories.len() == 1
            && !context.directory_is_guess
            && !context.after_opaque_step
            && context.removed.is_empty()
            && context.written.keys().all(|written| path::below(&absolute, written).is_none());
        let is_same = |other: &String| other.eq_ignore_ascii_case(&tree_path);
        (is_fresh
            && !self.may_appear(&tree_path)
            && !self.files_like(&[&tree_path]).into_iter().any(is_same))
        .then_some(tree_path)
    }

    /// Drops what rests on files whose text changed. A file that appears or vanishes needs a
    /// new project.
    pub fn forget(&mut self, paths: &[&str]) {
        self.edits += 1;
        let change = Change::of_texts(paths);
        self.sources.forget(&change);
        self.remembered.forget(change);
    }
}
