//! The names that a project never spells, and that its modules, packages and fetches read.

use std::collections::BTreeSet;

use crate::languages::cmake::Inventory;
use crate::model::Version;
use crate::schema::cmake::{MODULES, OUTSIDE};
use crate::schema::dependencies::Reads;
use crate::source::{has_unknown, wildcards};

const SWITCHES: [&str; 2] = ["CMAKE_DISABLE_FIND_PACKAGE_", "CMAKE_REQUIRE_FIND_PACKAGE_"];
const OVERRIDES: [&str; 2] = ["FETCHCONTENT_SOURCE_DIR_", "FETCHCONTENT_UPDATES_DISCONNECTED_"];

#[derive(Default)]
pub struct Derived {
    pub names: BTreeSet<String>,
    /// In upper case: packages and dependencies, whose unseen code reads names that start so.
    prefixes: BTreeSet<String>,
    /// The patterns of further names that its packages are known to read.
    patterns: Vec<&'static str>,
    /// A package brings its own configuration file, which may look for any other package.
    pub has_unseen_packages: bool,
}

impl Derived {
    pub fn of(inventory: &Inventory) -> Self {
        // Policy CMP0144 makes `find_package` read the hint in upper case too.
        let reads_upper_case =
            inventory.minimum.as_ref().is_none_or(|minimum| minimum.policy >= Version(vec![3, 27]));
        let packages = inventory.packages.iter();
        Self::new(
            packages.map(|it| (it.name.as_str(), it.has_own_module, it.config_only)),
            inventory.modules.iter().cloned().collect(),
            inventory.dependencies.iter().map(String::as_str),
            reads_upper_case,
        )
    }

    pub fn of_dependency(reads: &Reads) -> Self {
        let inner = reads.needs.split_whitespace().chain(reads.may_need.split_whitespace());
        Self::new(
            reads.packages.split_whitespace().map(|name| (name, false, false)),
            reads.modules.split_whitespace().map(str::to_owned).collect(),
            inner.filter_map(|it| it.split('@').next()),
            true,
        )
    }

    /// Each package comes with whether the tree has its module, and whether no module is used.
    fn new<'a>(
        packages: impl Iterator<Item = (&'a str, bool, bool)>,
        mut modules: Vec<String>,
        dependencies: impl Iterator<Item = &'a str>,
        reads_upper_case: bool,
    ) -> Self {
        let mut derived = Self::default();
        for (name, has_own_module, config_only) in packages {
            let module = format!("Find{name}");
            let is_builtin = !config_only && MODULES.contains_key(&module);
            if !has_own_module && !is_builtin {
                derived.has_unseen_packages = true;
                derived.prefixes.extend(name.strip_prefix("lib").map(str::to_uppercase));
                // `Qt6` reads `QT_HOST_PATH`.
                derived.prefixes.insert(
                    name.trim_end_matches(|last: char| last.is_ascii_digit()).to_uppercase(),
                );
            }
            modules.extend(is_builtin.then_some(module));
            derived.add_package(name, reads_upper_case);
        }
        let mut seen = BTreeSet::new();
        while let Some(name) = modules.pop() {
            let Some(module) = MODULES.get(&name).filter(|_| seen.insert(name.clone())) else {
                continue;
            };
            derived.names.extend(module.inputs.split_whitespace().map(str::to_owned));
            modules.extend(module.uses.iter().cloned());
            derived.prefixes.extend(name.starts_with("CPack").then(|| "CPACK".to_owned()));
            if let Some(package) = name.strip_prefix("Find") {
                derived.add_package(package, reads_upper_case);
            }
        }
        for dependency in dependencies.filter(|name| !has_unknown(name)) {
            derived
                .names
                .extend(OVERRIDES.map(|prefix| prefix.to_owned() + &dependency.to_uppercase()));
            derived.prefixes.insert(dependency.to_uppercase().replace('-', "_"));
        }
        derived
    }

    fn add_package(&mut self, package: &str, reads_upper_case: bool) {
        if has_unknown(package) {
            return;
        }
        self.names.extend(SWITCHES.map(|switch| format!("{switch}{package}")));
        self.names.extend([format!("{package}_DIR"), format!("{package}_ROOT")]);
        self.names.extend(reads_upper_case.then(|| format!("{}_ROOT", package.to_uppercase())));
        self.prefixes.insert(package.to_uppercase().replace('-', "_"));
        let listed = OUTSIDE.packages_named(package);
        self.patterns.extend(listed.flat_map(|it| &it.inputs).map(String::as_str));
    }

    pub fn covers(&self, name: &str) -> bool {
        self.names.contains(name) || self.has_pattern_for(name) || self.has_prefix_of(name)
    }

    pub fn has_pattern_for(&self, name: &str) -> bool {
        self.patterns.iter().any(|pattern| wildcards::matches(pattern, name))
    }

    /// Whether the name starts with that of a package or dependency.
    pub fn has_prefix_of(&self, name: &str) -> bool {
        let name = name.to_ascii_uppercase();
        name.match_indices('_').any(|(end, _)| self.prefixes.contains(&name[..end]))
    }
}

/// Whether the name has the form of a hint for some package.
pub fn is_package_hint(name: &str) -> bool {
    SWITCHES.iter().any(|switch| name.starts_with(switch))
        || ["_DIR", "_ROOT"].iter().any(|suffix| name.ends_with(suffix))
            && !name.starts_with("CMAKE_")
}

/// The dependency that a FetchContent override names.
pub fn overridden_dependency(name: &str) -> Option<&str> {
    OVERRIDES.iter().find_map(|prefix| name.strip_prefix(prefix))
}
