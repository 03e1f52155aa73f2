//! The files loaded so far, each read once.

use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use super::basis::{Change, Noted, Question};
use super::{
    DISTINCT_LENGTH, EntryKind, FileId, Files, OnceMap, ReadError, Secrets, SourceFile, Span,
    credential, pattern,
};

type Loaded = Result<Arc<SourceFile>, ReadError>;

pub struct Sources {
    pub files: Arc<dyn Files>,
    pub secrets: Arc<Secrets>,
    by_id: RwLock<Vec<Arc<SourceFile>>>,
    by_path: OnceMap<String, Loaded>,
}

impl Sources {
    pub fn new(files: Arc<dyn Files>) -> Self {
        let files: Arc<dyn Files> = Arc::new(Noted(files));
        let secrets = Arc::new(Secrets::new(files.clone()));
        Self { files, secrets, by_id: RwLock::default(), by_path: OnceMap::default() }
    }

    pub fn load(&self, path: &str) -> Loaded {
        let read = || Ok(self.add(path, self.files.read(path)?, 1, true));
        self.by_path.get_or_init(Question::Text.about(path), read)
    }

    /// The file, if something has loaded it already. A streamed log never is.
    pub fn loaded(&self, path: &str) -> Option<Arc<SourceFile>> {
        self.by_path.get(Question::Text.about(path))?.ok()
    }

    /// Registers text that no fix may touch: lines of a log, a typed command, a bundled schema.
    pub fn add_excerpt(&self, path: &str, first_line: usize, text: String) -> Arc<SourceFile> {
        self.add(path, text, first_line, false)
    }

    /// Makes the next `load` read the files again.
    pub fn forget(&mut self, change: &Change) {
        self.by_path.retain(|loaded, _| !change.concerns(loaded));
    }

    pub fn get(&self, id: FileId) -> Arc<SourceFile> {
        let file = self.by_id.read().unwrap_or_else(PoisonError::into_inner)[id.index()].clone();
        Question::Text.about(&file.path);
        file
    }

    /// `path:line`, by the tree path.
    pub fn name_place(&self, span: Span) -> String {
        let file = self.get(span.file);
        format!("{}:{}", file.path, file.position(span.start as usize).line)
    }

    /// What looks like a credential in the files that are loaded, if it is no chance part of a word.
    pub fn credentials(&self) -> Vec<String> {
        let files = self.by_id.read().unwrap_or_else(PoisonError::into_inner);
        // A mere `key` is mostly a CI cache's, and names a build folder too.
        let is_telling =
            pattern!(r"(?i-u)token|secret|pass|pwd|cred|auth|(?:api|access|private)[_-]?key");
        let lines = files.iter().flat_map(|file| file.text.lines());
        let lines = lines.filter(|line| is_telling.is_match(line));
        let values =
            lines.flat_map(|line| credential::ranges(line, false).into_iter().map(|it| &line[it]));
        values.filter(|value| value.len() >= DISTINCT_LENGTH).map(str::to_owned).collect()
    }

    pub fn is_file(&self, path: &str) -> bool {
        self.files.kind(path) == Some(EntryKind::File)
    }

    pub fn is_folder(&self, path: &str) -> bool {
        self.files.kind(path) == Some(EntryKind::Folder)
    }

    fn add(&self, path: &str, text: String, first_line: usize, editable: bool) -> Arc<SourceFile> {
        let mut by_id = self.by_id.write().unwrap_or_else(PoisonError::into_inner);
        let id = FileId(by_id.len() as u32);
        let path = path.to_owned();
        let file = Arc::new(SourceFile {
            id,
            follows_mark: self.files.is_buffer_with_mark(&path),
            is_kept_out_of_git: OnceLock::new(),
            path,
            text,
            first_line,
            editable,
            line_starts: OnceLock::new(),
        });
        by_id.push(file.clone());
        file
    }
}
