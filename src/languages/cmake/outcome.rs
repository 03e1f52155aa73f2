//! What an evaluation is asked, and what it answers.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::{FlagUse, Opening};
use crate::model::{Os, Presence, Value};
use crate::source::{AbsolutePath, Span, TreePath};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Request {
    /// The folder with the top `CMakeLists.txt`.
    pub source: TreePath,
    pub build: Option<AbsolutePath>,
    /// The system that CMake runs on.
    pub os: Option<Os>,
    pub processor: Option<&'static str>,
    pub generator: Option<String>,
    /// The cache after presets, `-D`, `-U` and `-C`, each name once. Toolchains and project
    /// includes are found through their variables here.
    pub cache: Arc<[Entry]>,
    /// An unknown word, or a script that cannot be read, may have set any other name.
    pub cache_is_partial: bool,
    /// The options that an earlier configure may have left with another value than their default.
    pub leftovers: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub name: String,
    /// `BOOL`, `STRING` and so on; `None` for an untyped `-D`.
    pub cache_type: Option<String>,
    /// May hold unknown pieces.
    pub value: String,
    /// The user is behind it. Nobody needs to know whether any other entry has an effect.
    pub is_asked: bool,
}

#[derive(Debug, Default)]
pub struct Outcome {
    /// The value in force in the top folder at the end, of every input, every declared option,
    /// and the variables for build types and CUDA architectures. No `Bool` or `List`.
    pub values: FxHashMap<Arc<str>, Value>,
    /// In the order in which they are reached. Nothing follows a `Fatal` one.
    pub guards: Vec<Guard>,
    pub overrides: Vec<Override>,
    /// Positions in [`Request::cache`] of the entries that the project's own code certainly never
    /// reads or declares in this run. CMake itself, or one of its modules, may still read them.
    pub unread: Vec<usize>,
    /// The constant that `CMAKE_BUILD_TYPE` is compared with, and misses by its letter case.
    pub missed_build_type: Option<(String, Span)>,
    pub idle_settings: Vec<IdleSetting>,
    /// Whether CMP0091 lets a variable select the runtime library. `None` also with no language.
    pub selects_runtime: Option<bool>,
    pub targets: Vec<Target>,
    pub sub_builds: Vec<SubBuild>,
    /// Code that was not followed, or a computed name, may have made further targets and tests.
    pub may_make_more: bool,
    /// Whether `add_test` or a test discovery is reached with testing enabled.
    pub tests: Option<Presence>,
    /// The enabled languages, as made or maybe.
    pub languages: Vec<(String, Presence)>,
    /// The packages for which a `find_package(REQUIRED)` is reached for certain.
    pub required_packages: Vec<(String, Span)>,
    /// What the statements that may be reached do to judged compiler flags, if that is known,
    /// each with whether an input may lead there.
    pub flag_uses: Option<Vec<(FlagUse, bool)>>,
    /// Another build folder may give another outcome.
    pub has_read_build_folder: bool,
    /// The run comes to the end of the project.
    pub has_ended: bool,
    /// It has run a file that the inventory lacks.
    pub has_left_survey: bool,
    /// Why this run may read names that the inventory does not list.
    pub openings: IndexSet<Opening>,
    /// The `include` and `add_subdirectory` commands that could not be followed.
    pub lost_includes: Vec<Span>,
    /// The limit that ended the evaluation early or left a part of it out, as a phrase for the user.
    pub exhausted: Option<&'static str>,
}

/// An input or an unset option on which something depends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    pub name: Arc<str>,
    /// Its position in [`Request::cache`], or `None` if the user left it unset.
    pub entry: Option<usize>,
    /// The default that the project gave to an unset option.
    pub default: Option<String>,
    /// The variable that the condition names, if that is another one, derived from this.
    pub through: Option<Arc<str>>,
}

/// A `message` that is reached for certain.
#[derive(Clone, Debug)]
pub struct Guard {
    pub kind: GuardKind,
    /// May hold unknown pieces.
    pub message: String,
    pub span: Span,
    /// As in [`crate::model::Guard`]. Both are empty if no option has a part in it.
    pub causes: Vec<Cause>,
    pub enclosing: Vec<Cause>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GuardKind {
    /// `FATAL_ERROR`.
    Fatal,
    /// `SEND_ERROR`: CMake goes on, and fails at the end.
    Error,
    /// `WARNING` and `AUTHOR_WARNING`.
    Warning,
    Deprecation,
    /// A lesser message whose words call something deprecated or ignored.
    Status,
}

/// An input whose value the project certainly replaces by a different one.
#[derive(Clone, Debug)]
pub struct Override {
    /// Its position in [`Request::cache`].
    pub entry: usize,
    pub kind: OverrideKind,
    /// The value that is in force instead.
    pub value: String,
    pub span: Span,
    /// The other options that bring this about.
    pub because: Vec<Cause>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OverrideKind {
    /// By `set(CACHE FORCE)`, `CACHE INTERNAL` or `unset(CACHE)`.
    Forced,
    /// By a plain `set`.
    Shadowed,
    /// By `cmake_dependent_option`.
    Dependent,
}

/// A setting in the top project's own code that does not act.
#[derive(Clone, Debug)]
pub struct IdleSetting {
    pub kind: IdleKind,
    pub name: String,
    pub span: Span,
    /// The command that defeats it.
    pub other: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IdleKind {
    /// A default for an entry that CMake has created.
    LateDefault,
    LateToolchain,
    /// Any setting of the runtime library. It is idle only if the outcome says that none is selected.
    OldRuntimePolicy,
    /// A subproject's declaration removes the variable, since this policy is not `NEW`.
    Cleared(&'static str),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub name: String,
    pub kind: TargetKind,
    /// The library's `OUTPUT_NAME`, where one is set. May hold unknown pieces.
    pub output_name: Option<String>,
    /// `Made` or `Maybe`; always `Maybe` in an inventory.
    pub presence: Presence,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TargetKind {
    Executable,
    StaticLibrary,
    /// `SHARED` or `MODULE`.
    SharedLibrary,
    /// A library whose kind is not known.
    Library,
    /// A custom target, an object or interface library, an external project.
    Other,
}

/// A configure that the code starts, at once or during the build.
#[derive(Clone, Debug)]
pub struct SubBuild {
    /// CMake's arguments.
    pub words: Vec<SubBuildWord>,
    pub directory: Option<AbsolutePath>,
    pub span: Span,
    /// False under a condition that is not known.
    pub is_certain: bool,
    /// It is the usual configure of an `ExternalProject_Add`.
    pub is_external: bool,
}

#[derive(Clone, Debug)]
pub struct SubBuildWord {
    /// May hold unknown pieces.
    pub text: String,
    pub is_optional: bool,
    /// Where the code spells a setting, and the command around that.
    pub argument: Option<Span>,
    pub statement: Option<Span>,
    /// The positions in [`Request::cache`] of the entries that it depends on.
    pub entries: Vec<usize>,
}

/// What a `-C` or `-P` script does.
#[derive(Debug, Default)]
pub struct ScriptOutcome {
    /// Every `set(CACHE)` and `option` that is or may be reached, in order, also those that lose.
    pub writes: Vec<CacheWrite>,
    /// The plain `set`s of names that the script never reads and never caches: name and its span.
    pub plain_sets: Vec<(String, Span)>,
    /// The variables that it reads.
    pub read: Vec<String>,
    pub guards: Vec<Guard>,
    pub problems: Vec<Problem>,
    pub sub_builds: Vec<SubBuild>,
    /// The script includes code that was not followed, or writes a computed name.
    pub is_partial: bool,
}

#[derive(Clone, Debug)]
pub struct CacheWrite {
    pub name: String,
    pub cache_type: String,
    /// May hold unknown pieces. `None` for `unset(CACHE)`.
    pub value: Option<String>,
    /// `FORCE`, or the type `INTERNAL` over a typed entry.
    pub force: bool,
    /// False under a condition that is not known.
    pub is_certain: bool,
    pub name_span: Span,
    /// Without the quotes.
    pub value_span: Span,
    /// The whole command.
    pub span: Span,
}

/// A fault in CMake code itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub kind: ProblemKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    /// With a message for the user.
    Syntax(String),
    /// The path as the `include` names it.
    MissingInclude(String),
    IncludeCycle(String),
}
