//! What is known of a project through all its branches.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::machine::Summaries;
use super::name::Name;
use super::slice::{Graph, Vertex};
use super::{FlagUse, Problem, SubBuild, Subject, Target, text};
use crate::model::{Opener, Reference, Version};
use crate::source::{FileId, Span};

#[derive(Clone, Debug, Default)]
pub struct Inventory {
    pub subject: Subject,
    /// By `option`, `cmake_dependent_option`, `set(CACHE)` and the results of `find_*`, in order.
    pub declarations: IndexMap<Arc<str>, Declaration>,
    /// Every name that is declared, set or read, in code or in a template, with one such place.
    pub names: IndexMap<Arc<str>, Span>,
    /// Every declaration and reading of a known name, in no order.
    pub references: Arc<[Reference]>,
    /// Those of the names that are only printed, by a message or into a report.
    pub echoed: FxHashSet<Arc<str>>,
    /// What passes the filter of a scan that only prints.
    pub echoed_patterns: Vec<NamePattern>,
    /// The names that the code may look up before it has set them.
    pub inputs: FxHashSet<Arc<str>>,
    /// Those whose cache entries it may see, also after it has unset or emptied them.
    pub cache_lookups: FxHashSet<Arc<str>>,
    pub uses: FxHashMap<Arc<str>, Uses>,
    /// Names that are declared or read, and only partly known.
    pub patterns: Vec<NamePattern>,
    pub packages: Vec<Package>,
    /// What `include` names and the tree does not hold: CMake's own modules, as a rule.
    pub modules: BTreeSet<String>,
    /// The names given to FetchContent and its kin, and those of absent subdirectories.
    pub dependencies: BTreeSet<String>,
    /// The lowest `cmake_minimum_required` of the first file that has one.
    pub minimum: Option<Minimum>,
    /// The top project's first.
    pub project_names: Vec<String>,
    /// In upper case: from `CMAKE_<LANG>_FLAGS_<TYPE>`, `CMAKE_CONFIGURATION_TYPES`, `$<CONFIG:>`
    /// and comparisons with `CMAKE_BUILD_TYPE`. The usual four may be among them.
    pub build_types: BTreeSet<String>,
    /// Names may hold unknown pieces.
    pub targets: Vec<Target>,
    pub sub_builds: Vec<SubBuild>,
    pub has_tests: bool,
    pub sets_configurations: bool,
    /// The absolute folders below the top one that call `project`.
    pub subprojects: Vec<Arc<str>>,
    /// Why other names may be read too. Empty in a closed world. Packages are not among them.
    pub openings: IndexSet<Opening>,
    /// The `include` and `add_subdirectory` commands that lead to a file of the tree.
    pub followed_includes: FxHashSet<Span>,
    /// `None` if the survey did not get through.
    pub graph: Option<Arc<Graph>>,
    /// Likewise.
    pub summaries: Option<Arc<Summaries>>,
    /// What the statements that bear on a judged compiler flag do.
    pub flag_uses: FxHashMap<Span, Vec<FlagUse>>,
    /// The files whose code was read.
    pub files: FxHashSet<FileId>,
    /// Syntax errors.
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    /// `BOOL`, `STRING`, `PATH`, `FILEPATH` or `INTERNAL`.
    pub cache_type: String,
    /// `None` where it is computed, or differs between branches.
    pub default: Option<String>,
    pub help: String,
    /// Its `STRINGS` property.
    pub choices: Vec<String>,
    /// The name in the declaring command, or in the call of a wrapper.
    pub span: Span,
}

/// What the project does with a variable's value.
#[derive(Clone, Debug, Default)]
pub struct Uses {
    /// The constants that it, or a copy of it, is compared with by `STREQUAL` or `IN_LIST`.
    pub compared_with: Vec<String>,
    /// It goes through `string(TOUPPER)` or `string(TOLOWER)`.
    pub ignores_case: bool,
    /// It is also matched against a pattern, compared with something computed, or made part of
    /// another name, so `compared_with` is not all that it may be.
    pub has_other_uses: bool,
    /// It is tested for its truth, also by a template or as a default.
    pub as_switch: bool,
    /// It is expanded somewhere else than in a condition, a message or an option's default.
    pub as_text: bool,
}

#[derive(Clone, Debug)]
pub struct Minimum {
    pub version: Version,
    /// The upper end of the range, or else the same.
    pub policy: Version,
    pub span: Span,
}

/// A name in which each unknown piece stands for any text. It has some known text too.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NamePattern(pub String);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Package {
    pub name: String,
    /// The tree holds a `Find<name>.cmake`, which was read.
    pub has_own_module: bool,
    /// `CONFIG` or `NO_MODULE`: no find module is used.
    pub config_only: bool,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Opening {
    pub kind: Opener,
    pub span: Span,
    pub reach: Reach,
}

/// Which names an opening may read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    Anything,
    Matching(NamePattern),
    Dependency(Dependency),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dependency {
    /// What the project calls it, or the parts of its path.
    pub name: String,
    /// `owner/name` at a forge, or else the last part of its address.
    pub repository: Option<String>,
}

impl Inventory {
    /// With the names of a file that runs beside the project, and that the project does not need.
    pub(super) fn extended(mut self, other: Self) -> Self {
        for (name, declaration) in other.declarations {
            self.declarations.entry(name).or_insert(declaration);
        }
        self.echoed.retain(|name| !other.names.contains_key(name));
        for (name, span) in other.names {
            self.names.entry(name).or_insert(span);
        }
        for (name, more) in other.uses {
            let uses = self.uses.entry(name).or_default();
            uses.compared_with.extend(more.compared_with);
            uses.ignores_case |= more.ignores_case;
            uses.has_other_uses |= more.has_other_uses;
            uses.as_switch |= more.as_switch;
            uses.as_text |= more.as_text;
        }
        self.cache_lookups.extend(other.cache_lookups);
        self.patterns.extend(other.patterns);
        self.flag_uses.extend(other.flag_uses);
        self.files.extend(other.files);
        self.packages.extend(other.packages);
        self.modules.extend(other.modules);
        self.build_types.extend(other.build_types);
        self.openings.extend(other.openings);
        self.problems.extend(other.problems);
        self
    }

    /// Whether some branch may give the variable a value.
    pub fn may_set(&self, name: &str) -> bool {
        self.graph.as_ref().is_none_or(|it| it.is_written(Vertex::variable(&Name::new(name))))
    }

    /// Whether the project declares or reads the name, perhaps as a computed one.
    pub fn knows(&self, name: &str) -> bool {
        self.names.contains_key(name) || self.computing(name).is_some()
    }

    /// The computed name or the scan or package that may come to this name.
    pub fn computing(&self, name: &str) -> Option<(Opener, Option<Span>)> {
        let is_computed = self.patterns.iter().any(|pattern| pattern.matches(name));
        let passes =
            |opening: &&Opening| matches!(&opening.reach, Reach::Matching(it) if it.matches(name));
        let scan = || self.openings.iter().find(passes).map(|it| (it.kind, Some(it.span)));
        is_computed.then_some((Opener::ComputedName, None)).or_else(scan)
    }
}

impl NamePattern {
    pub fn matches(&self, name: &str) -> bool {
        text::fits(&self.0, name)
    }
}
