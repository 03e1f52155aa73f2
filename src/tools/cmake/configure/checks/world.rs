//! Whether anything may read a name that the project does not spell. The less of the reading code
//! is in sight, the stronger the evidence must be.

use std::cell::OnceCell;
use std::sync::Arc;

use super::builtins::{self, builtin_slip, is_builtin};
use super::openers::{Reader, Unseen};
use super::ownership::{
    has_own_prefix, is_belied, is_evidently_meant, present_name, renamed, reordered_builtin,
    switches,
};
use super::packages::{self, Derived};
use crate::languages::cmake::{self, Inventory, Outcome, Request, Subject, is_true};
use crate::model::{
    Medium, Opener, are_opposed, family, meant_option, nearest, package_of, successor,
};
use crate::project::{Project, Table};
use crate::schema::cmake::{MODULES, OUTSIDE};
use crate::schema::dependencies;
use crate::source::{OnceMap, Stance, UNKNOWN, wildcards};
use crate::tools::cmake::configure::{Learnt, Setup};
use crate::tools::cmake::files::{self, Lookup};
use crate::tools::cmake::spelling::{Switch, is_mistyped, slip_of};
use crate::tools::cmake::words::{Among, folded, has_argument, is_spelt};

static DERIVED: Table<Subject, Derived> =
    Table::new(|project, subject| Derived::of(&subject.inventory(project)));

static GUESSES: Table<Subject, Guesses> = Table::new(|project, subject| {
    // They rest on the inventory alone.
    subject.inventory(project);
    Guesses::default()
});

/// What was meant by each name, which many commands may give.
#[derive(Default)]
struct Guesses {
    slips: OnceMap<String, Option<Arc<str>>>,
    suggestions: OnceMap<String, Option<Arc<str>>>,
    typos: OnceMap<String, Option<Arc<str>>>,
}

/// What may read the cache of one configure.
pub struct World<'a> {
    project: &'a Project,
    setup: &'a Setup,
    inventory: &'a Inventory,
    outcome: &'a Outcome,
    derived: Arc<Derived>,
    guesses: Arc<Guesses>,
    /// As if the run reached every opening. Only what is unknown in it depends on the run.
    anywhere: OnceCell<Arc<Unseen>>,
    unseen: OnceCell<Arc<Unseen>>,
    is_belied: OnceCell<bool>,
}

pub enum Verdict {
    Read,
    /// It is neither known nor certainly wrong, since this may read it.
    Open(Reader),
    /// Nothing reads it. With the name that was probably meant.
    Unread(Option<Arc<str>>),
}

impl<'a> World<'a> {
    pub fn new(project: &'a Project, setup: &'a Setup, learnt: &'a Learnt) -> Self {
        let (inventory, outcome) = (&*learnt.inventory, &*learnt.outcome);
        let derived = DERIVED.get(project, &inventory.subject);
        let guesses = GUESSES.get(project, &inventory.subject);
        let (anywhere, unseen, is_belied) = Default::default();
        Self { project, setup, inventory, outcome, derived, guesses, anywhere, unseen, is_belied }
    }

    fn anywhere(&self) -> &Unseen {
        self.anywhere.get_or_init(|| Unseen::of(self.project, self.inventory, &Outcome::default()))
    }

    fn unseen(&self) -> &Unseen {
        self.unseen.get_or_init(|| {
            let unseen = Unseen::of(self.project, self.inventory, self.outcome);
            match unseen.unknown.or(unseen.computed_package).and_then(|_| self.outcome_as_written())
            {
                Some(outcome) => Unseen::of(self.project, self.inventory, &outcome),
                None => unseen,
            }
        })
    }

    /// The run without the flags that cannot be seen. They may turn on any dependency, but a name
    /// that is always given is not there for one that only they would bring in.
    fn outcome_as_written(&self) -> Option<Arc<Outcome>> {
        let mut request = Request { cache_is_partial: false, ..self.setup.request() };
        let is_mention = self.setup.context.medium == Medium::Mention;
        if is_mention {
            request.cache = Arc::default();
        }
        (is_mention || self.setup.cache.is_partial)
            .then(|| cmake::evaluate(self.project, &self.inventory.subject, &request))
    }

    /// The first thing that may read any name which is not clearly the project's.
    fn unknown_reader(&self, name: &str) -> Option<Reader> {
        let setup = self.setup;
        let is_unseen = |(name, lookup): &(String, Lookup)| {
            let known =
                setup.cache.get(name).and_then(|hook| files::well_known_toolchain(&hook.value));
            let chains = |variable: &String| setup.cache.get(variable).is_some();
            !matches!(lookup, Lookup::Found(_))
                && known.is_none_or(|known| known.chains.as_ref().is_some_and(chains))
        };
        let is_shared = setup.is_adopted && !is_evidently_meant(setup, self.inventory)
            || self.may_be_for_others();
        (is_shared.then_some((Opener::OtherProject, None)).or(self.unseen().unknown))
            .or_else(|| setup.hooks.iter().any(is_unseen).then_some((Opener::Toolchain, None)))
            .or_else(|| {
                self.unseen()
                    .computed_package
                    .filter(|_| Switch::named(name).is_none() || builtins::is_module_input(name))
            })
    }

    /// Whether some way through the project leads to code of which nothing is known.
    pub fn has_unknown_code(&self) -> bool {
        self.anywhere().unknown.is_some()
    }

    fn may_be_for_others(&self) -> bool {
        self.setup.context.shared_with_other_projects
            || *self.is_belied.get_or_init(|| is_belied(self.setup, self.inventory))
    }

    /// Whether a module or package that the project uses is known to read a name.
    fn is_derived(&self, name: &str) -> bool {
        // A cross build answers for `try_run` and the `check_*_runs` that rest on it.
        let probe =
            name.split("__TRYRUN_OUTPUT").next().unwrap_or(name).trim_end_matches("_EXITCODE");
        self.derived.names.contains(name)
            || probe != name && self.inventory.knows(probe)
            || self.is_root_by_policy(name)
    }

    /// Under CMP0144, `find_package` reads a package's root in upper case too.
    fn is_root_by_policy(&self, name: &str) -> bool {
        name.ends_with("_ROOT")
            && self.derived.names.iter().any(|hint| hint.to_ascii_uppercase() == name)
            && (self.setup.cache.get("CMAKE_POLICY_DEFAULT_CMP0144").is_some()
                || is_spelt(self.project, "CMP0144", Among::AllCode))
    }

    /// Judges a name that neither CMake nor the project's own code uses.
    pub fn judge(&self, name: &str) -> Verdict {
        if self.is_derived(name) {
            return Verdict::Read;
        }
        if let Some(dependency) = self.anywhere().listing(name) {
            return Verdict::Open(dependency);
        }
        let mut declared = self.inventory.declarations.keys().map(|name| &**name);
        let recased = declared.find(|known| known.eq_ignore_ascii_case(name));
        let find_slip = || slip_of(name, self.candidates()).or_else(|| builtin_slip(name));
        let slip = self.guesses.slips.get_or_init(name, || find_slip().map(Arc::from));
        let slip = recased.or(slip.as_deref()).or_else(|| self.hint_with_version(name));
        let without_d = name
            .strip_prefix('D')
            .filter(|rest| self.candidates().any(|it| it == *rest) || is_builtin(rest));
        let typo = self.typo_of(name);
        let evident = (without_d.or(typo.as_deref()).or_else(|| reordered_builtin(name)))
            .or_else(|| builtins::mistaken_for(name).filter(|_| !self.may_be_in_unread_file(name)))
            .or_else(|| self.anywhere().slip(name));
        match self.reader(name, slip, recased.is_some()).filter(|_| evident.is_none()) {
            Some(_) if is_toolchain_input(name) => Verdict::Read,
            Some(reader) => Verdict::Open(reader),
            None => Verdict::Unread(evident.or(slip).map(Arc::from).or_else(|| {
                self.guesses.suggestions.get_or_init(name, || self.suggestion(name).map(Arc::from))
            })),
        }
    }

    fn reader(&self, name: &str, slip: Option<&str>, is_recased: bool) -> Option<Reader> {
        let is_packages = self.derived.has_pattern_for(name) && !self.is_of_family(name);
        let computing = (self.inventory.computing(name))
            .filter(|(opener, _)| *opener != Opener::ComputedName || self.may_be_computed(name));
        if let Some(reader) = computing.or(is_packages.then_some((Opener::Package, None))) {
            // A computed name covers much, but hardly a declared option in another case.
            return (!is_recased).then_some(reader);
        }
        let of_dependency = || {
            let is_free =
                slip.is_none() && !has_own_prefix(self.inventory, name) && !self.is_of_family(name);
            is_free.then(|| self.anywhere().covering(name))?
        };
        if let Some(dependency) = packages::overridden_dependency(name) {
            // A dependency may fetch further ones.
            let is_sound = dependency == dependency.to_uppercase() && slip.is_none();
            return self.unknown_reader(name).or_else(of_dependency).filter(|_| is_sound);
        }
        if self.is_toolchains(name) {
            let is_slip = !is_toolchain_input(name) && slip.is_some_and(is_toolchain_input);
            return (!is_slip).then_some((Opener::Toolchain, None));
        }
        let of_package = self.may_be_packages(name, slip).then_some((Opener::Package, None));
        // Where no opener could matter, this spares the run that tells which are reached.
        let is_own = self.is_own(name, self.anywhere()) && !builtins::is_module_input(name);
        let reader = match (!is_own || of_package.is_some()).then(|| self.unknown_reader(name)) {
            Some(Some(reader)) => (!self.is_clearly_own(name, slip, reader.0)).then_some(reader),
            _ => of_package,
        };
        let of_tree = || self.may_be_in_unread_file(name).then_some((Opener::UnreadCode, None));
        let is_new = || slip.is_none() && successor(name, &switches(self.inventory)).is_none();
        let of_sister = || self.anywhere().namesake(name).filter(|_| is_new());
        reader.or_else(of_dependency).or_else(of_sister).or_else(of_tree)
    }

    /// The hint for a package whose name ends in a version, as `Eigen3_DIR` is for `Eigen_DIR`.
    fn hint_with_version(&self, name: &str) -> Option<&str> {
        let (package, cache) = (package_of(name)?, &self.setup.cache);
        let is_meant = |hint: &&String| {
            let sought = hint.strip_suffix(&name[package.len()..]).unwrap_or_default();
            let stem = sought.trim_end_matches(|it: char| it.is_ascii_digit());
            stem != sought && stem.eq_ignore_ascii_case(package) && cache.get(hint).is_none()
        };
        // Of the hints in two cases, every release reads the one in the package's own.
        self.derived.names.iter().rfind(is_meant).map(String::as_str)
    }

    fn is_switch(&self, name: &str) -> bool {
        self.setup.cache.get(name).is_some_and(|it| it.flag.stance != Stance::Value)
    }

    /// What the code puts into the name of one of its switches, it has from an argument, a file's
    /// name or the command.
    fn may_be_computed(&self, name: &str) -> bool {
        let is_at_hand = |part: &str| {
            let part = folded(part);
            has_argument(self.project, &part)
                || self.setup.cache.in_force().any(|it| folded(&it.value).contains(&part))
        };
        let mut fitting = self.inventory.patterns.iter().filter(|pattern| pattern.matches(name));
        !self.is_switch(name)
            || !has_own_prefix(self.inventory, name)
            || fitting.any(|pattern| {
                let ends = pattern.0.split_once(UNKNOWN);
                let part =
                    ends.and_then(|(start, end)| name.strip_prefix(start)?.strip_suffix(end));
                part.is_none_or(is_at_hand)
            })
    }

    /// Whether a switch is named as the project's are, and nothing in it points to other code.
    fn is_of_family(&self, name: &str) -> bool {
        let Some(start) = family(name, &switches(self.inventory)) else { return false };
        let telling = if start.matches('_').count() > 1 { start } else { name };
        let subject = telling.split_once('_').map_or(telling, |(_, it)| it.trim_end_matches('_'));
        let (unknown, project) =
            (&self.unseen().unknown_names, self.inventory.project_names.first());
        let names_unknown = |text: &str| {
            let words = text.split(['_', '-']).filter(|word| word.len() > 2);
            words
                .map(str::to_ascii_lowercase)
                .any(|it| unknown.iter().any(|name| name.contains(&it)))
        };
        self.is_switch(name)
            && !self.is_common_subject(&subject.to_ascii_uppercase())
            && !self.derived.has_prefix_of(name)
            && !names_unknown(name)
            // A sister project has the same habits.
            && !project.and_then(|it| it.split(['_', '-']).next()).is_some_and(names_unknown)
            && !builtins::is_module_input(name)
            && !dependencies::is_read_by_any(name)
    }

    /// Whether the project tests several switches that start as this one does, and that only unseen
    /// code can have declared.
    fn is_family_shared(&self, name: &str) -> bool {
        const SEVERAL: usize = 3;
        let Inventory { uses, inputs, declarations, .. } = self.inventory;
        let start = name.split_inclusive('_').next().unwrap_or(name);
        let tested = uses.iter().filter(|(it, uses)| uses.as_switch && it.starts_with(start));
        let is_undeclared = |it: &str| inputs.contains(it) && !declarations.contains_key(it);
        tested.filter(|(it, _)| is_undeclared(it)).count() >= SEVERAL
    }

    /// Whether any project may have a switch for it.
    fn is_common_subject(&self, subject: &str) -> bool {
        OUTSIDE.common_subjects.iter().any(|pattern| wildcards::matches(pattern, subject))
            || MODULES.keys().any(|it| it.eq_ignore_ascii_case(&format!("Find{subject}")))
            || self.derived.has_prefix_of(&format!("{subject}_"))
    }

    /// The project's own switch for the same thing: `USE_X` or `NO_X` for `WITH_X`.
    pub fn namesake(&self, name: &str) -> Option<&str> {
        let subject = Switch::named(name)?.subject;
        let is_namesake =
            |known: &&str| Switch::named(known).is_some_and(|it| it.subject == subject);
        switches(self.inventory).into_iter().find(is_namesake)
    }

    /// Whoever means a dependency's switch gives the project's too, or speaks of what all have. But
    /// nobody turns that on for a dependency and leaves the project's off.
    fn is_renaming(&self, name: &str, opener: Opener) -> bool {
        let subject = Switch::named(name).map_or(name, |it| it.subject);
        let is_left_off = |own: &str| {
            let default = self.inventory.declarations.get(own).and_then(|it| it.default.as_ref());
            self.setup.cache.get(name).is_some_and(|it| it.flag.stance != Stance::Off)
                && !default.is_some_and(|it| is_true(it))
                && !are_opposed(name, own)
        };
        // A module of build functions may have short names for CMake's variables.
        let of_cmake = || builtins::called_so(name).filter(|_| opener != Opener::UnreadModule);
        let own =
            self.namesake(name).or_else(|| present_name(self.inventory, name)).or_else(of_cmake);
        own.is_some_and(|own| {
            self.setup.cache.get(own).is_none()
                && (!self.is_common_subject(subject) || is_left_off(own))
        }) && !self.derived.has_prefix_of(name)
            && (self.setup.is_certain() || is_evidently_meant(self.setup, self.inventory))
            && !self.may_be_for_others()
    }

    /// The name that was mistyped. That is evidence whatever unseen code or a computed name reads.
    fn typo_of(&self, name: &str) -> Option<Arc<str>> {
        let meant = self.guesses.typos.get_or_init(name, || {
            let builtin = builtins::documented_names().iter().map(String::as_str);
            let mut known = self.candidates().chain(builtin).chain(builtins::module_inputs());
            known.find(|meant| is_mistyped(name, meant)).map(Arc::from)
        })?;
        let is_real = builtins::is_module_input(name)
            || is_toolchain_input(name)
            || self.may_be_in_unread_file(name);
        (!is_real).then_some(meant)
    }

    fn may_be_in_unread_file(&self, name: &str) -> bool {
        let has_unread = self.setup.is_adopted
            || self.inventory.openings.iter().any(|opening| opening.kind != Opener::Fetch);
        has_unread && is_spelt(self.project, name, Among::Unread(self.inventory.subject.clone()))
            || self.derived.has_unseen_packages && is_spelt(self.project, name, Among::Packages)
    }

    fn may_be_packages(&self, name: &str, slip: Option<&str>) -> bool {
        let is_packages = self.derived.has_prefix_of(name) && !has_own_prefix(self.inventory, name);
        let is_hint = packages::is_package_hint(name);
        if !self.derived.has_unseen_packages {
            return slip.is_none() && is_packages;
        }
        // A configuration file may read its own names in any case, but not `find_package`'s hints.
        let is_excused = |meant: &str| is_packages && !is_hint && meant.eq_ignore_ascii_case(name);
        builtins::is_module_input(name) || slip.map_or(is_packages || is_hint, is_excused)
    }

    /// Whether a name is meant for the project or for CMake, whatever the opener may read.
    fn is_clearly_own(&self, name: &str, slip: Option<&str>, opener: Opener) -> bool {
        let is_others = self.derived.has_prefix_of(name) || packages::is_package_hint(name);
        let is_slip = slip.is_some_and(|meant| {
            !is_others
                || meant.starts_with("CMAKE_")
                || self.inventory.declarations.contains_key(meant)
                // A framework may have hints of its own for the project's packages.
                || self.derived.names.contains(meant)
                    && (meant.eq_ignore_ascii_case(name) || self.hint_with_version(name).is_some())
                    && !matches!(opener, Opener::UnreadModule | Opener::OtherProject)
        });
        // A few projects name their own options so.
        let is_cmakes = name.starts_with("CMAKE_")
            && !is_others
            && opener != Opener::OtherProject
            && !dependencies::is_read_by_any(name);
        // A module declares the switches whose subjects the project hands to its commands.
        let may_be_handed = || {
            opener == Opener::UnreadModule
                && Switch::named(name)
                    .is_some_and(|it| has_argument(self.project, &folded(it.subject)))
        };
        let is_own = self.is_own(name, self.unseen());
        let is_of_family = || {
            // The project's own unread code has its habits too.
            matches!(
                opener,
                Opener::Fetch | Opener::UnreadCode | Opener::Package | Opener::OtherProject
            ) && self.inventory.graph.is_some()
                && !self.may_be_for_others()
                && self.is_of_family(name)
                && !self.is_family_shared(name)
        };
        !builtins::is_module_input(name)
            && (is_slip
                || is_cmakes
                || is_own
                || self.is_renaming(name, opener)
                || is_of_family()
                || !is_others
                    && opener != Opener::OtherProject
                    && self.names_project(name)
                    && !may_be_handed())
    }

    /// Whether a later word is the project's name, as in `BUILD_WREN_TOOLS`. Its dependencies do not
    /// know it, unless they are its sisters.
    fn names_project(&self, name: &str) -> bool {
        let Some(project) = self.inventory.project_names.first().map(|it| folded(it)) else {
            return false;
        };
        // One more letter names its compiler or its daemon.
        let is_name = |word| folded(word).strip_prefix(&project).is_some_and(|it| it.len() <= 1);
        project.len() > 3
            && name.split('_').skip(1).any(is_name)
            && !self.unseen().unknown_names.iter().any(|it| folded(it).contains(&project))
            && !self.is_common_subject(&project.to_ascii_uppercase())
            && !dependencies::is_read_by_any(name)
    }

    /// Whether a name has the project's prefix, which no unknown code shares.
    fn is_own(&self, typed: &str, unseen: &Unseen) -> bool {
        let (first, name) = (folded(typed.split('_').next().unwrap_or(typed)), folded(typed));
        let whole = self.inventory.project_names.first().map(|it| folded(it));
        let prefix =
            whole.filter(|it| it.len() > first.len() && name.starts_with(it)).unwrap_or(first);
        // Unseen code may look for the project's own package.
        let finds_project = package_of(typed).is_some_and(|it| folded(it) == prefix);
        has_own_prefix(self.inventory, typed)
            && !finds_project
            && !unseen.has_own_modules
            && !unseen.unknown_names.iter().any(|it| may_stand_for(&prefix, &folded(it)))
    }

    /// The environment may name a well-known toolchain, unless the command is typed here.
    fn is_toolchains(&self, name: &str) -> bool {
        let may_have_one = self.setup.context.medium != Medium::Typed
            || !self.setup.hooks.is_empty()
            || self.setup.cache.get("CMAKE_SYSTEM_NAME").is_some();
        may_have_one && toolchain_inputs().any(|input| wildcards::matches(input, name))
    }

    fn candidates(&self) -> impl Iterator<Item = &str> {
        // Locals, in lower case or with a leading underscore, are not what a user aims at.
        let is_input = |name: &&str| {
            self.inventory.declarations.contains_key(*name)
                || !name.starts_with('_') && name.bytes().any(|byte| byte.is_ascii_uppercase())
        };
        (self.inventory.names.keys().map(|name| &**name).filter(is_input))
            .chain(self.derived.names.iter().map(String::as_str))
            .chain(toolchain_inputs().filter(|input| !input.contains('*')))
    }

    fn suggestion(&self, name: &str) -> Option<&str> {
        let declared = || self.inventory.declarations.keys().map(|name| &**name);
        let is_negative = |name: &str| Switch::named(name).is_some_and(|it| it.is_negative);
        if let Some(namesake) = self.namesake(name) {
            return (is_negative(namesake) == is_negative(name)).then_some(namesake);
        }
        (renamed(self.inventory, name).or_else(|| builtins::called_so(name)))
            .or_else(|| nearest(name, declared()))
            .or_else(|| declared().find(|known| without_prefix(known) == Some(name)))
            .or_else(|| meant_option(name, declared()))
            .or_else(|| nearest(name, self.candidates()))
            .or_else(|| nearest(name, builtins::documented_names().iter().map(String::as_str)))
            .or_else(|| builtins::completion(name))
            .or_else(|| {
                let rest = without_prefix(name)
                    .filter(|rest| rest.contains('_') && !has_own_prefix(self.inventory, name))?;
                declared().find(|known| without_prefix(known) == Some(rest))
            })
    }
}

/// Whether a prefix starts a name, or is its initials, as `ot` is those of `openthread`.
fn may_stand_for(prefix: &str, name: &str) -> bool {
    match (prefix.as_bytes(), name.as_bytes()) {
        ([first, second], [initial, rest @ ..]) => first == initial && rest.contains(second),
        _ => name.starts_with(prefix),
    }
}

fn without_prefix(name: &str) -> Option<&str> {
    name.split_once('_').map(|(_, rest)| rest)
}

fn toolchain_inputs<'a>() -> impl Iterator<Item = &'a str> {
    OUTSIDE.toolchains.iter().flat_map(|toolchain| &toolchain.inputs).map(String::as_str)
}

fn is_toolchain_input(name: &str) -> bool {
    toolchain_inputs().any(|input| input == name)
}
