//! CMake's own flags, variables, modules and generators. Each table is parsed on first use.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::bundled;
use super::compilers::Whole;
use crate::model::{Os, Pin, Severity, Version};
use crate::source::wildcards;

pub static COMMANDS: LazyLock<Commands> =
    LazyLock::new(|| bundled(include_str!("../../schemas/cmake/commands.toml")));
pub static VARIABLES: LazyLock<Variables> =
    LazyLock::new(|| bundled(include_str!("../../schemas/cmake/variables.toml")));
pub static MODULES: LazyLock<BTreeMap<String, Module>> =
    LazyLock::new(|| bundled(include_str!("../../schemas/cmake/modules.toml")));
pub static PRESET_FORMAT: LazyLock<PresetFormat> =
    LazyLock::new(|| bundled(include_str!("../../schemas/cmake/presets.toml")));
pub static OUTSIDE: LazyLock<Outside> =
    LazyLock::new(|| bundled(include_str!("../../schemas/cmake/outside.toml")));
pub static LANGUAGES: LazyLock<Languages> =
    LazyLock::new(|| bundled(include_str!("../../schemas/cmake/languages.toml")));

#[derive(Deserialize)]
pub struct Languages {
    /// The first release that notices another toolchain for a configured folder.
    pub rereads_toolchain: Release,
    pub compilers: Vec<Compiler>,
    pub filled: BTreeMap<String, Filled>,
}

#[derive(Deserialize)]
pub struct Compiler {
    pub id: String,
    pub programs: Whole,
    /// The only system that it runs on.
    pub system: Option<Os>,
    #[serde(default)]
    pub is_msvc: bool,
    /// By the build type, in upper case.
    pub flags: BTreeMap<String, String>,
}

/// A cache entry that CMake creates by itself.
#[derive(Deserialize)]
pub struct Filled {
    pub language: Option<String>,
    /// Its value is never empty.
    #[serde(default)]
    pub is_true: bool,
    /// The policy that must be `NEW` for it.
    pub policy: Option<String>,
}

#[derive(Deserialize)]
pub struct Commands {
    /// The releases between which the table is exact.
    pub oldest: Release,
    pub newest: Release,
    /// What may follow `-E`.
    pub tools: Vec<String>,
    pub warnings: Warnings,
    pub flags: BTreeMap<Mode, Vec<ToolFlag>>,
    pub generators: Vec<Generator>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Configure,
    Build,
    Install,
    Workflow,
    Test,
}

#[derive(Deserialize)]
pub struct Warnings {
    /// The first release that knows the categories, and refuses all others.
    pub since: Release,
    pub categories: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub struct ToolFlag {
    /// The long one first.
    pub names: Vec<String>,
    #[serde(default)]
    pub takes: Takes,
    /// The value may follow the name with nothing between.
    #[serde(default)]
    pub attached: bool,
    #[serde(default)]
    pub accumulates: bool,
    /// In any letter case, unless `exact_case` is set.
    #[serde(default)]
    pub choices: Vec<String>,
    #[serde(default)]
    pub exact_case: bool,
    /// The first release in which it takes several words.
    pub many_since: Option<Release>,
    /// The cache variable that it sets.
    pub variable: Option<String>,
    pub since: Option<Release>,
    pub deprecated: Option<Release>,
    pub replacement: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Takes {
    #[default]
    Nothing,
    One,
    Optional,
    /// A value only after `=`.
    Joined,
    Many,
    Rest,
}

#[derive(Debug, Deserialize)]
pub struct Generator {
    pub name: String,
    #[serde(default)]
    pub multi_config: bool,
    /// Whether it takes `-A`.
    #[serde(default)]
    pub platform: bool,
    /// Whether it takes `-T`.
    #[serde(default)]
    pub toolset: bool,
    pub since: Option<Release>,
    pub deprecated: Option<Release>,
    pub removed: Option<Release>,
}

#[derive(Deserialize)]
pub struct Variables {
    pub languages: Vec<String>,
    /// Names that CMake reads from the environment, and never from the cache.
    pub environment_only: Vec<String>,
    /// One name a line, with placeholders such as `<LANG>`.
    pub documented: String,
    /// Likewise, the names that only CMake's own code mentions.
    pub internal: String,
    pub choices: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize)]
pub struct Module {
    /// The names that it reads, separated by spaces.
    pub inputs: String,
    /// The modules that it loads.
    #[serde(default)]
    pub uses: Vec<String>,
}

#[derive(Deserialize)]
pub struct PresetFormat {
    /// The first release that reads each version of the format, from version 1.
    pub releases: Vec<Release>,
    /// By path: `configurePresets[].cacheVariables.*.type`.
    pub fields: FxHashMap<String, PresetField>,
}

#[derive(Deserialize)]
pub struct PresetField {
    /// JSON's type names.
    pub types: Vec<String>,
    pub since: usize,
    pub until: Option<usize>,
    #[serde(default)]
    pub choices: Vec<String>,
    #[serde(default)]
    pub required: Vec<String>,
}

#[derive(Deserialize)]
pub struct Outside {
    /// Patterns for what many projects have a switch for, each with a verb of its own.
    pub common_subjects: Vec<String>,
    pub generated_presets: Vec<String>,
    /// CMake's variables, each with the names that people give it.
    pub misremembered: BTreeMap<String, Vec<String>>,
    pub toolchains: Vec<Toolchain>,
    pub fetchers: Vec<Fetcher>,
    pub packages: Vec<PackageInputs>,
    pub choices: Vec<Choices>,
}

impl Outside {
    pub fn packages_named(&self, name: &str) -> impl Iterator<Item = &PackageInputs> {
        let fits = move |pattern: &String| wildcards::matches(pattern, name);
        self.packages.iter().filter(move |package| package.names.iter().any(fits))
    }
}

#[derive(Deserialize)]
pub struct Choices {
    pub names: Vec<String>,
    pub values: Vec<String>,
    #[serde(default)]
    pub complete: bool,
}

#[derive(Deserialize)]
pub struct Fetcher {
    /// In lower case.
    pub commands: Vec<String>,
    /// Of the names that it reads itself.
    pub prefix: String,
}

#[derive(Deserialize)]
pub struct PackageInputs {
    pub names: Vec<String>,
    /// The modules that it brings, for `include`.
    #[serde(default)]
    pub modules: Vec<String>,
    pub inputs: Vec<String>,
}

#[derive(Deserialize)]
pub struct Toolchain {
    pub files: Vec<String>,
    pub inputs: Vec<String>,
    /// The `CMAKE_SYSTEM_NAME` that it sets.
    pub system: Option<String>,
    /// A variable and a pattern for its value, which tell that an unreadable toolchain wraps this one.
    pub implied_by: Option<(String, String)>,
    /// The variable that names a further toolchain.
    pub chains: Option<String>,
}

/// A version in a table.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Release(pub Version);

impl Release {
    /// Whether it is newer than `pinned`, however the numbers that the pin leaves open are filled.
    pub fn is_after(&self, pinned: &Version) -> bool {
        let shared = self.0.0.len().min(pinned.0.len());
        self.0.0[..shared] > pinned.0[..shared]
    }

    /// Whether `pinned` is certainly this release or a newer one.
    pub fn is_reached_by(&self, pinned: &Version) -> bool {
        let mut lowest = pinned.0.clone();
        lowest.resize(lowest.len().max(self.0.0.len()), 0);
        lowest >= self.0.0
    }

    /// Whether `pinned` may be of a later series than this release: 4.6 against 4.5.1.
    pub fn may_be_outdated_by(&self, pinned: &Version) -> bool {
        (pinned.major(), pinned.minor().unwrap_or(u32::MAX))
            > (self.0.major(), self.0.minor().unwrap_or(0))
    }
}

impl TryFrom<String> for Release {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Version::parse(&text).map(Self).ok_or_else(|| format!("`{text}` is not a version"))
    }
}

impl fmt::Display for Release {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl Commands {
    /// For what the tables lack: a pinned release that is newer than they are may have it.
    pub fn severity_of_unlisted(&self, pin: Option<&Pin>) -> Severity {
        let is_newer = pin.is_some_and(|pin| self.newest.may_be_outdated_by(&pin.version));
        if is_newer { Severity::Warning } else { Severity::Error }
    }
}

impl Mode {
    pub fn flags(self) -> &'static [ToolFlag] {
        COMMANDS.flags.get(&self).map_or(&[], Vec::as_slice)
    }

    /// As a message names it.
    pub fn command(self) -> &'static str {
        match self {
            Self::Configure => "cmake",
            Self::Build => "cmake --build",
            Self::Install => "cmake --install",
            Self::Workflow => "cmake --workflow",
            Self::Test => "ctest",
        }
    }
}

impl ToolFlag {
    pub fn name(&self) -> &str {
        self.names.first().map_or("", String::as_str)
    }
}
