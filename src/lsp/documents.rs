//! The open documents, and their projects, which are kept from one edit to the next.

use std::collections::{BTreeMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types as lsp;

use super::{convert, dependents};
use crate::config::{self, Config};
use crate::filter::baseline::{self, Baseline};
use crate::filter::{self, Scope};
use crate::graph::{Declarer, Target};
use crate::project::{Interruption, Project};
use crate::queries::retired;
use crate::rules::{self, Report};
use crate::source::{Files, Sources, mask_by_look};
use crate::workspace::{self, Workspace};

/// A project holds on to every text that it has seen, so it starts afresh now and then.
const EDITS_BEFORE_RELOAD: usize = 300;

/// Documents go by their real location, since one file has many URIs.
pub struct Documents {
    open: BTreeMap<PathBuf, Document>,
    /// By root.
    projects: BTreeMap<PathBuf, Result<Loaded, Broken>>,
    /// Those whose diagnostics may be out of date, the most urgent first.
    stale: VecDeque<PathBuf>,
    workspace_folders: Vec<PathBuf>,
    /// The client tells of changes on disk.
    is_watched: bool,
}

pub struct Document {
    pub uri: lsp::Uri,
    pub version: i32,
    text: String,
    /// What the disk held when the document was opened.
    pub original: String,
    /// The projects that it may declare options of, as they were before its first edit.
    declarers: Option<Vec<Declarer>>,
    root: PathBuf,
}

pub struct Loaded {
    pub workspace: Arc<Workspace>,
    pub project: Project,
    pub baseline: Baseline,
    edits: usize,
}

/// Why a project's configuration, schemas or baseline cannot be loaded.
pub struct Broken {
    pub location: PathBuf,
    pub range: lsp::Range,
    pub message: String,
}

impl Documents {
    pub fn new(workspace_folders: Vec<PathBuf>, is_watched: bool) -> Self {
        let (open, projects, stale) = Default::default();
        Self { open, projects, stale, workspace_folders, is_watched }
    }

    pub fn get(&self, location: &Path) -> Option<&Document> {
        self.open.get(location)
    }

    /// As the client spells it, if the file is open.
    pub fn uri(&self, location: &Path) -> lsp::Uri {
        self.get(location).map_or_else(|| convert::uri(location), |open| open.uri.clone())
    }

    pub fn next_stale(&mut self) -> Option<PathBuf> {
        self.stale.pop_front()
    }

    /// The project of an open document.
    pub fn project(&mut self, location: &Path) -> Option<&mut Result<Loaded, Broken>> {
        let root = &self.open.get(location)?.root;
        Some(self.projects.entry(root.clone()).or_insert_with(|| Loaded::new(root, &self.open)))
    }

    /// Tells a document's project which options the edits to the open documents have removed.
    pub fn note_retired(&mut self, location: &Path) {
        self.project(location);
        let Some(root) = self.open.get(location).map(|it| it.root.clone()) else { return };
        let Some(Ok(Loaded { workspace, project, .. })) = self.projects.get_mut(&root) else {
            return;
        };
        let mut all = Vec::new();
        for (location, document) in self.open.iter_mut().filter(|(_, it)| it.root == root) {
            let path = workspace.tree_path(location);
            let before =
                document.declarers.get_or_insert_with(|| dependents::declarers(project, &path));
            if !before.is_empty() && document.text != document.original {
                all.extend(retired::between(before, &dependents::declarers(project, &path), &path));
            }
        }
        project.retired = all;
    }

    /// `None` if the check was interrupted. The document then waits for its turn again.
    pub fn until_interrupted<Result>(
        &mut self,
        location: &Path,
        interruption: &Interruption,
        check: impl FnOnce(&mut Self) -> Result,
    ) -> Option<Result> {
        let arm = |documents: &mut Self, interruption: Option<Interruption>| {
            if let Some(Ok(loaded)) = documents.project(location) {
                loaded.project.interruption = interruption;
            }
        };
        arm(self, Some(interruption.clone()));
        let result = catch_unwind(AssertUnwindSafe(|| check(self)));
        arm(self, None);
        match result {
            Ok(result) => return Some(result),
            Err(payload) if !Interruption::has_caused(&*payload) => resume_unwind(payload),
            Err(_) => self.stale.push_front(location.to_owned()),
        }
        None
    }

    pub fn open(&mut self, item: lsp::TextDocumentItem) {
        let Some(location) = convert::location(&item.uri.0) else { return };
        let folders = self.workspace_folders.iter().filter(|folder| location.starts_with(folder));
        let root = workspace::find_root(&location)
            .or(folders.max().map(PathBuf::as_path))
            .or(location.parent());
        let Some(root) = root.map(Path::to_owned) else { return };
        if !self.is_watched || !location.exists() {
            self.projects.remove(&root);
        }
        let original = Workspace::new(root.clone());
        let original = original.read(&original.tree_path(&location)).unwrap_or_default();
        let lsp::TextDocumentItem { uri, version, text, .. } = item;
        let document = Document { uri, version, text, original, declarers: None, root };
        self.open.insert(location.clone(), document);
        self.touch(&location);
    }

    pub fn change(&mut self, changed: lsp::DidChangeTextDocumentParams) {
        use lsp::TextDocumentContentChangeEvent as Change;
        let uri = &changed.text_document.text_document_identifier.uri;
        let Some(location) = convert::location(&uri.0) else { return };
        let Some(Document { text, version, .. }) = self.open.get_mut(&location) else { return };
        *version = changed.text_document.version;
        for change in changed.content_changes {
            match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => *text = whole.text,
                Change::TextDocumentContentChangePartial(part) => {
                    let start = convert::offset(text, part.range.start);
                    let end = convert::offset(text, part.range.end).max(start);
                    text.replace_range(start..end, &part.text);
                }
            }
        }
        self.touch(&location);
    }

    /// Without a watcher, a save is the moment to catch up with the disk.
    pub fn saved(&mut self) {
        if !self.is_watched {
            self.drop_projects();
            self.stale = self.open.keys().cloned().collect();
        }
    }

    pub fn close(&mut self, uri: &lsp::Uri) {
        let Some(location) = convert::location(&uri.0) else { return };
        self.open.remove(&location);
        self.projects.retain(|root, _| self.open.values().any(|document| document.root == *root));
        if !location.exists() {
            self.drop_projects();
        }
        self.touch(&location);
    }

    pub fn changed_on_disk(&mut self, event: &lsp::FileEvent) {
        let Some(location) = convert::location(&event.uri.0) else { return };
        let matters = |(root, loaded): (&PathBuf, &Result<Loaded, Broken>)| {
            location.starts_with(root) && !loaded.as_ref().is_ok_and(|it| it.is_noise(&location))
        };
        if !self.projects.iter().any(matters) {
            return;
        }
        if event.kind != lsp::FileChangeType::Changed {
            self.projects.retain(|root, _| !location.starts_with(root));
        }
        self.touch(&location);
    }

    pub fn drop_projects(&mut self) {
        self.projects.clear();
    }

    /// Tells the projects that a file's text changed. Any open document may rest on it.
    fn touch(&mut self, location: &Path) {
        let text = self.open.get(location).map(|document| document.text.as_str());
        self.projects.retain(|root, loaded| {
            !location.starts_with(root) || loaded.as_mut().is_ok_and(|it| it.update(location, text))
        });
        self.stale.retain(|stale| stale != location);
        self.stale.push_front(location.to_owned());
        for (other, document) in &self.open {
            if location.starts_with(&document.root) && !self.stale.contains(other) {
                self.stale.push_back(other.clone());
            }
        }
    }
}

impl Loaded {
    fn new(root: &Path, open: &BTreeMap<PathBuf, Document>) -> Result<Self, Broken> {
        let workspace = Arc::new(Workspace::new(root.to_owned()));
        for (location, document) in open.iter().filter(|(location, _)| location.starts_with(root)) {
            workspace.set_buffer(&workspace.tree_path(location), &document.text);
        }
        let sources = Sources::new(workspace.clone());
        let broken = |name, range, message: String| Broken {
            location: root.join(name),
            range,
            message: mask_by_look(&message),
        };
        let config = Config::load(&sources).map_err(|error| {
            let range = error.span.map(|at| convert::range(&sources.get(at.file), at.range()));
            let help = error.help.map(|help| format!("; {help}")).unwrap_or_default();
            broken(config::FILE_NAME, range.unwrap_or_default(), error.message + &help)
        })?;
        let baseline = Baseline::load(&sources)
            .map_err(|message| broken(baseline::FILE_NAME, lsp::Range::default(), message))?;
        let mut project = Project::new(sources, config, &crate::tools::SPECS)
            .map_err(|message| broken(config::FILE_NAME, lsp::Range::default(), message))?;
        project.keeps_jobs = true;
        Ok(Self { workspace, project, baseline, edits: 0 })
    }

    /// A document is checked as in a walk: not at all if it is excluded or of no known kind.
    pub fn target(&self, location: &Path) -> Target {
        let path = Some(self.workspace.tree_path(location));
        let walked = path.filter(|path| !self.project.config.excludes(path));
        Target::Files { named: Vec::new(), walked: walked.into_iter().collect() }
    }

    /// What `flaglint check` would report.
    pub fn report(&self, target: &Target) -> Report {
        let mut report = rules::check(&self.project, target);
        filter::apply(&self.project, &Scope::default(), &mut report);
        self.baseline.hide(&self.project.sources, &mut report.findings);
        report
    }

    /// Takes in a buffer's text, or else the disk's. False if the project must be loaded again.
    fn update(&mut self, location: &Path, text: Option<&str>) -> bool {
        let path = self.workspace.tree_path(location);
        match text {
            Some(text) => self.workspace.set_buffer(&path, text),
            None => self.workspace.remove_overlay(&path),
        }
        self.project.forget(&[&path]);
        self.edits += 1;
        let is_setting = [config::FILE_NAME, config::SUBMODULES_FILE, baseline::FILE_NAME]
            .contains(&path.as_str())
            || self.project.config.schemas.contains(&path);
        !is_setting && self.edits < EDITS_BEFORE_RELOAD
    }

    /// Git and a running build change thousands of files that no finding rests on.
    fn is_noise(&self, location: &Path) -> bool {
        let path = self.workspace.tree_path(location);
        self.project.sources.loaded(&path).is_none()
            && (path.starts_with(".git/") || self.workspace.is_ignored(&path))
    }
}
