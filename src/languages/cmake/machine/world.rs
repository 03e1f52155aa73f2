//! What CMake itself, its modules and code that cannot be read may have set.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Binding, Machine, Source, Word};
use super::{Deed, Effect, Question};
use crate::languages::cmake::name::Name;
use crate::languages::cmake::slice::Graph;
use crate::languages::cmake::{Opening, Reach, text};
use crate::model::Opener;
use crate::source::{FileId, Span};

#[derive(Default)]
pub struct World {
    pub foreign: Foreign,
    /// The top project's name, with which its own options start as a rule.
    pub own_prefix: String,
    /// A module or package of CMake's has run.
    pub has_modules: bool,
    /// A package's own configuration file has run, which may set any name.
    pub has_unread_package: bool,
    /// Why further names may have been read.
    pub openings: IndexSet<Opening>,
    /// The names of the files that the code writes.
    pub written_files: FxHashSet<String>,
    /// The folders of the dependencies that are fetched from the tree, by their names in lower case.
    pub local_sources: FxHashMap<String, Word>,
    /// In a survey, the repositories of those that are fetched, likewise.
    pub repositories: FxHashMap<String, Option<String>>,
    /// The latest `file(DOWNLOAD)`: the file that it stands in, its target and its address.
    pub download: Option<(FileId, Arc<str>, Arc<str>)>,
    /// The commands whose file could not be told.
    pub lost_includes: Vec<Span>,
    /// Of the names that packages and modules set, in any letter case.
    pub(super) prefixes: Vec<String>,
    /// The computed names that were set, and how often.
    patterns: FxHashMap<Name, usize>,
}

/// The code that has run without being followed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Foreign {
    #[default]
    None,
    /// Other projects, which do not set this project's own options.
    Dependencies,
    Anything,
}

/// After so many writes to one computed name, the variables that fit it are unknown already.
const MAX_SEARCHES: usize = 4;
/// Parts of the names under which modules and packages leave their results.
const RESULT_WORDS: [&str; 18] = [
    "FOUND",
    "VERSION",
    "LIBRARY",
    "LIBRARIES",
    "LIBS",
    "INCLUDE",
    "INCLUDES",
    "DIR",
    "DIRS",
    "EXECUTABLE",
    "DEFINITIONS",
    "FLAGS",
    "CFLAGS",
    "LDFLAGS",
    "HAVE",
    "POPULATED",
    "COMMAND",
    "FILE",
];

/// The starts of the names that CMake sets by itself.
const OWN_PREFIXES: [&str; 10] = [
    "CMAKE_",
    "_CMAKE_",
    "MSVC",
    "XCODE",
    "PROJECT_",
    "ANDROID",
    "WINDOWS_",
    "WINCE",
    "GHSMULTI",
    "EMSCRIPTEN",
];

/// Variables with those starts that only users and projects set.
const SETTINGS: [&str; 17] = [
    "CMAKE_BUILD_TYPE",
    "CMAKE_TOOLCHAIN_FILE",
    "CMAKE_MODULE_PATH",
    "CMAKE_PREFIX_PATH",
    "CMAKE_PROJECT_\u{FDD0}INCLUDE\u{FDD0}",
    "CMAKE_POLICY_\u{FDD0}",
    "CMAKE_\u{FDD0}_STANDARD",
    "CMAKE_\u{FDD0}_STANDARD_REQUIRED",
    "CMAKE_\u{FDD0}_FIND_PACKAGE_\u{FDD0}",
    "CMAKE_UNITY_BUILD",
    "CMAKE_INTERPROCEDURAL_OPTIMIZATION",
    "CMAKE_POSITION_INDEPENDENT_CODE",
    "CMAKE_CONFIGURATION_TYPES",
    "CMAKE_CUDA_ARCHITECTURES",
    "CMAKE_PROJECT_NAME",
    "PROJECT_NAME",
    "PROJECT_SOURCE_DIR",
];

impl World {
    /// Whether one more write to a computed name changes nothing.
    pub(super) fn has_forgotten(&self, pattern: &Name) -> bool {
        let writes = self.patterns.get(pattern);
        writes.is_some_and(|writes| *writes >= MAX_SEARCHES || !is_specific(pattern))
    }
}

impl Machine<'_> {
    /// Whether a variable that the followed code never set may have a value all the same.
    pub(super) fn may_be_set_elsewhere(&self, name: &Name) -> bool {
        self.ask(|| Question::MayBeSet(name.clone()));
        self.may_be_set_by(name, self.world.prefixes.len())
    }

    /// The same, with only so many of the packages and modules that have run.
    pub(super) fn may_be_set_by(&self, name: &Name, prefixes: usize) -> bool {
        let world = &self.world;
        self.may_be_cached_elsewhere(name)
            || OWN_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
                && !SETTINGS.iter().any(|setting| text::fits(setting, name))
            || world.prefixes[..prefixes].iter().any(|prefix| has_prefix(name, prefix))
            || (world.has_modules && is_result(name)
                || world.has_unread_package && may_be_packages(name))
                && !has_prefix(name, &world.own_prefix)
    }

    /// Whether an option may be in the cache before the project declares it.
    pub fn may_be_cached_elsewhere(&self, name: &Name) -> bool {
        self.ask(|| Question::MayBeCached(name.clone()));
        self.survey.is_some() && !is_camel_case(name)
            || self.request.cache_is_partial
            || self.world.foreign == Foreign::Anything
            || self.world.foreign == Foreign::Dependencies
                && !has_prefix(name, &self.world.own_prefix)
            || self.world.patterns.keys().any(|pattern| text::fits(pattern, name))
    }

    /// Whether all code that has run so far was followed.
    pub fn is_all_in_sight(&self) -> bool {
        self.survey.is_none()
            && !self.world.has_modules
            && self.world.foreign == Foreign::None
            && !self.request.cache_is_partial
    }

    /// Records that code runs here which cannot be followed.
    pub fn run_foreign(&mut self, foreign: Foreign, kind: Opener) {
        self.run_unseen(foreign, kind, Reach::Anything);
    }

    pub fn run_unseen(&mut self, foreign: Foreign, kind: Opener, reach: Reach) {
        self.world.foreign = self.world.foreign.max(foreign);
        self.note_effect(|| Effect::RunsUnseen(foreign));
        if self.trace.is_some() && foreign == Foreign::Anything {
            self.exhaust("code that may change any flag");
        }
        self.build.may_make_more = true;
        self.expose_inputs("");
        self.note_opening(kind, reach);
    }

    pub fn open_world(&mut self, kind: Opener) {
        self.note_opening(kind, Reach::Anything);
    }

    pub fn note_opening(&mut self, kind: Opener, reach: Reach) {
        self.record(Graph::note_essential);
        let opening = Opening { kind, span: self.span, reach };
        self.note_effect(|| Effect::Opens(opening.clone()));
        self.add_opening(&opening);
    }

    pub(super) fn add_opening(&mut self, opening: &Opening) {
        self.ask(|| Question::IsOpen(opening.clone()));
        self.note_deed(|| Deed::Opens(opening.clone()));
        self.world.openings.insert(opening.clone());
    }

    pub fn add_written_file(&mut self, name: &str) {
        self.note_deed(|| Deed::WritesFile(name.to_owned()));
        if !self.world.written_files.contains(name) {
            self.world.written_files.insert(name.to_owned());
        }
    }

    /// Records that a package or module sets names that start with `prefix`.
    pub fn open_prefix(&mut self, prefix: &str) {
        self.world.has_modules = true;
        let Some(prefix) = text::known(prefix).filter(|prefix| !prefix.is_empty()) else { return };
        self.note_effect(|| Effect::OpensPrefix(prefix.to_owned()));
        self.add_prefix(prefix);
        let (results, steps) = self.store.names(|name| is_result_of(prefix, name));
        self.note_deed(|| Deed::FindsOnly(prefix.to_owned(), results.clone()));
        self.forget_variables((results, steps));
    }

    pub(super) fn add_prefix(&mut self, prefix: &str) {
        self.note_deed(|| Deed::OpensPrefix(prefix.to_owned()));
        self.expose_inputs_if(|name| has_prefix(name, prefix));
        if !self.world.prefixes.iter().any(|known| known == prefix) {
            self.spend(self.world.prefixes.len());
            self.world.prefixes.push(prefix.to_owned());
        }
    }

    /// Sets a variable whose name is only partly known.
    pub(super) fn write_pattern(&mut self, pattern: &Name) {
        self.note_effect(|| Effect::WritesPattern(pattern.clone()));
        if let Some(script) = &mut self.script {
            script.outcome.is_partial = true;
        }
        if let Some(survey) = &mut self.survey {
            return survey.graph.note_essential();
        }
        self.ask(|| Question::IsForgotten(pattern.clone()));
        if !self.world.has_forgotten(pattern) {
            self.rule_out_memo();
            *self.world.patterns.entry(pattern.clone()).or_default() += 1;
            if is_specific(pattern) {
                self.forget_variables(self.store.names(|name| text::fits(pattern, name)));
            }
        }
        self.spend(self.world.patterns.len() / 16);
    }

    /// Takes what the store's search for names has given.
    pub fn forget_variables(&mut self, (names, steps): (Vec<Name>, usize)) {
        self.spend(steps);
        for name in names {
            if self.store.holds(&name) {
                self.forget(name);
            }
        }
    }

    /// Makes a variable unknown, unless it holds the user's value.
    pub fn forget(&mut self, name: Name) {
        self.record(|graph| graph.note_write(&name));
        let binding = self.resolve(&name);
        let is_location =
            self.survey.is_some() && binding.text.is_some_and(|text| text.starts_with('/'));
        if !matches!(binding.source, Source::Input(_)) && !is_location {
            self.store.set(self.store.scope(), name, Binding::unknown());
        }
    }
}

/// Whether a computed name has any known letters.
pub(super) fn is_specific(pattern: &str) -> bool {
    pattern.bytes().any(|byte| byte.is_ascii_alphanumeric())
}

/// The package `my-lib` sets `MY_LIB_X`.
#[inline]
fn has_prefix(name: &str, prefix: &str) -> bool {
    let fold = |byte: u8| if byte == b'-' { b'_' } else { byte.to_ascii_lowercase() };
    (1..=name.len()).contains(&prefix.len())
        && name.bytes().zip(prefix.bytes()).all(|(one, other)| fold(one) == fold(other))
}

/// Whether the package or module with this prefix is taken to set a variable.
#[inline]
pub(super) fn is_result_of(prefix: &str, name: &str) -> bool {
    has_prefix(name, prefix)
        && is_result(name)
        && !name.starts_with("PROJECT_")
        && !name.starts_with("CMAKE_")
}

fn is_result(name: &str) -> bool {
    name.split('_').any(|word| RESULT_WORDS.contains(&word))
}

/// Such a name is a parameter's, and nobody gives it on a command line.
fn is_camel_case(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_lowercase())
        && !name.contains('_')
        && name.contains(|letter: char| letter.is_ascii_uppercase())
}

/// A package leaves alone CMake's settings, and the usual switches and locals of its user.
fn may_be_packages(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_uppercase())
        && !["CMAKE_", "BUILD_", "USE_", "WITH_", "ENABLE_"]
            .iter()
            .any(|start| name.starts_with(start))
}
