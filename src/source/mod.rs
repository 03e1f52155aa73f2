//! Files by id, spans, and text that remembers where it was written.

mod basis;
mod credential;
pub mod encoding;
mod file;
mod files;
#[cfg(any(test, fuzzing))]
mod memory;
mod once_map;
mod origin;
pub mod partial;
pub mod path;
mod secrets;
mod sources;
mod text;
mod words;

pub use basis::{Basis, Change, Question, Questions, Team};
pub use credential::{is_credential_name, is_trivial};
pub use file::{FileId, Position, SourceFile, Span};
pub use files::{EntryKind, Files, ReadError};
#[cfg(any(test, fuzzing))]
pub use memory::MemoryFiles;
pub use once_map::OnceMap;
pub use origin::{Author, Flag, Hop, Origin, Passage, Stance};
pub use partial::{MARKERS, UNKNOWN, UNKNOWN_WORDS, has_unknown, printable, wildcards};
pub use path::{AbsolutePath, TreePath};
pub use secrets::{DISTINCT_LENGTH, MASK, Secrets, fill_blanks, mask_by_look};
pub use sources::Sources;
pub use text::Text;
pub use words::{is_name_character, is_word_character, single_spaced, starts_of_name};

/// The deepest nesting that any parser or evaluator follows.
pub const MAX_NESTING: usize = 200;

/// A pattern that is compiled when it is first used.
macro_rules! pattern {
    ($pattern:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("the pattern is valid"));
        &*PATTERN
    }};
}
pub(crate) use pattern;
