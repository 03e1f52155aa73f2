//! What the commands leave behind, other than variables.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Enclosing;
use crate::languages::cmake::name::Name;
use crate::languages::cmake::{GuardKind, IdleSetting, SubBuild, Target};
use crate::model::Presence;
use crate::source::Span;

/// Nothing here is undone with an arm: what an arm makes is a maybe.
#[derive(Default)]
pub struct Build {
    pub targets: IndexMap<Name, Target, FxBuildHasher>,
    pub may_make_more: bool,
    /// Those of the inventory's statements about judged compiler flags that may be reached, each
    /// with whether an input may have a part in that.
    pub flag_statements: IndexMap<Span, bool, FxBuildHasher>,
    pub sub_builds: Vec<SubBuild>,
    pub spellings: Vec<Spelling>,
    pub languages: Vec<(String, Presence)>,
    pub required_packages: Vec<(String, Span)>,
    pub has_project: bool,
    /// The first `project` has read the toolchain.
    pub has_system: bool,
    /// The absolute folders below the top one that call `project`.
    pub subprojects: Vec<Arc<str>>,
    /// CMP0091, as the first language found it.
    pub selects_runtime: Option<bool>,
    pub idle_settings: Vec<IdleSetting>,
    pub added_tests: Option<Presence>,
    pub enabled_testing: Option<Presence>,
    /// Imported targets and aliases, which cannot be built, and whether each is certain.
    pub references: IndexMap<Name, bool, FxBuildHasher>,
}

/// An argument that looks like a setting, as it was expanded.
#[derive(Clone)]
pub struct Spelling {
    pub text: Arc<str>,
    pub argument: Span,
    pub statement: Span,
}

/// A message whose blame is not listed yet, since most are dropped with their arm.
pub struct Reached {
    pub kind: GuardKind,
    pub message: String,
    pub span: Span,
    pub conditions: Vec<Enclosing>,
}

/// Each is true for `NEW`, and `None` where it is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Policies {
    pub option_keeps_variable: Option<bool>,
    pub loop_variable_is_scoped: Option<bool>,
    pub cache_keeps_variable: Option<bool>,
    pub runtime_is_selected: Option<bool>,
    pub architectures_are_filled: Option<bool>,
}

impl Policies {
    pub const OLD: Self = Self {
        option_keeps_variable: Some(false),
        loop_variable_is_scoped: Some(false),
        cache_keeps_variable: Some(false),
        runtime_is_selected: Some(false),
        architectures_are_filled: Some(false),
    };

    pub fn setting(&mut self, policy: &str) -> Option<&mut Option<bool>> {
        match policy {
            "CMP0077" => Some(&mut self.option_keeps_variable),
            "CMP0091" => Some(&mut self.runtime_is_selected),
            "CMP0104" => Some(&mut self.architectures_are_filled),
            "CMP0124" => Some(&mut self.loop_variable_is_scoped),
            "CMP0126" => Some(&mut self.cache_keeps_variable),
            _ => None,
        }
    }
}
