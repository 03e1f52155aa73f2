//! Names that nothing reads: neither CMake, a `-C` script nor the project.

use rustc_hash::FxHashSet;

use super::builtins::{self, BUILD_TYPES, builtin_slip, is_builtin};
use super::ownership::declared;
use super::world::{Verdict, World};
use crate::languages::cmake::{Inventory, is_false, is_true};
use crate::model::{
    Fact, Fault, Flaw, Forced, Limit, Medium, Opener, Resolution, Severity, Slip, UnknownName,
    agree_but_for_digits, are_opposed, is_anagram, successor,
};
use crate::project::{Project, Table};
use crate::schema::cmake::VARIABLES;
use crate::schema::dependencies::well_known;
use crate::source::{Span, Stance, has_unknown, pattern};
use crate::tools::cmake::command_line::Definition;
use crate::tools::cmake::configure::{Cache, Learnt, Setup};
use crate::tools::cmake::faults::misplaced;
use crate::tools::cmake::spelling::slip_of;

const PROJECT: &str = "this CMake project";

pub fn check(
    project: &Project,
    setup: &Setup,
    learnt: Option<&Learnt>,
    limits: &mut Vec<Limit>,
) -> Vec<Fact> {
    let is_read = |name: &str| learnt.is_some_and(|learnt| learnt.inventory.knows(name));
    let mut world = None;
    let mut facts = Vec::new();
    // Code that could not be read may still declare it.
    let is_retired = |name: &str| {
        project.retirement(setup.source.as_deref(), name).is_some()
            && learnt.is_some_and(|it| it.inventory.problems.is_empty())
    };
    let typed = setup.cache.fresh().filter(|it| it.flag.is_users() || is_retired(&it.name));
    let is_used =
        |definition: &Definition| learnt.is_some_and(|it| uses(&it.inventory, definition));
    for definition in typed.filter(|definition| !is_used(definition)) {
        let name = definition.name.as_str();
        let read_by_script = setup.script_reads.get(name);
        facts.extend(if let Some(was_set) = read_by_script.filter(|_| !is_builtin(name)) {
            let is_late = !was_set
                && !is_read(name)
                && learnt.is_some_and(|it| it.inventory.openings.is_empty());
            is_late.then(|| {
                let reason = "a `-C` script sees only the `-D` to its left";
                misplaced(&definition.flag, reason, "move it before the `-C`")
            })
        } else if VARIABLES.environment_only.iter().any(|known| known == name) {
            let reason = "CMake reads it only from the environment";
            Some(misplaced(&definition.flag, reason, "set it there"))
        } else if is_builtin(name) {
            misspelt_configuration(setup, name)
                .filter(|_| !is_read(name))
                .map(|meant| unknown(definition, "CMake", Some(&meant), None))
        } else if let Some(meant) = builtins::unswapped(name).filter(|_| !is_read(name)) {
            Some(unknown(
                definition,
                if learnt.is_some() { PROJECT } else { "CMake" },
                Some(&meant),
                None,
            ))
        } else if let Some(learnt) = learnt {
            let world = world.get_or_insert_with(|| World::new(project, setup, learnt));
            match world.judge(name) {
                Verdict::Unread(_) if is_declared_by_page(project, setup, definition) => None,
                Verdict::Unread(meant) => {
                    Some(unknown_to_project(world, definition, meant.as_deref(), &learnt.inventory))
                }
                // The project's own computed names may be a new way to declare it.
                Verdict::Open((opener, _))
                    if is_retired(name) && opener != Opener::ComputedName =>
                {
                    Some(unknown(definition, PROJECT, None, None))
                }
                Verdict::Open((opener, at)) if !project.config.knows_option(name) => {
                    limits.push(Limit::Unjudged(definition.flag.name.clone(), opener, at));
                    None
                }
                _ => None,
            }
        } else {
            // A project may have `BUILD_SHARED_LIB`, but no `UILD_SHARED_LIBS`.
            let is_cmakes = |meant: &&str| meant.starts_with("CMAKE_") || &meant[1..] == name;
            let meant = builtin_slip(name).filter(is_cmakes);
            let of_cmake = meant.map(|meant| unknown(definition, "CMake", Some(meant), None));
            of_cmake.or_else(|| {
                let meant = name.strip_prefix('D').filter(|_| has_second_d(setup, name))?;
                Some(unknown(definition, "the project that it is for", Some(meant), None))
            })
        });
    }
    facts.extend(learnt.iter().flat_map(|learnt| inner_variables(project, setup, learnt)));
    let is_lost =
        |name: &str| (is_read(name) || is_builtin(name)) && setup.cache.get(name).is_none();
    let plain = setup.plain_sets.iter().filter(|flag| is_lost(&flag.name));
    let reason = "a `set` without `CACHE` in a `-C` script never reaches the project";
    facts.extend(plain.map(|flag| misplaced(flag, reason, "add `CACHE` with a type")));
    facts
}

/// Whether the name alone has a `D` before the prefix that it shares with several other flags.
fn has_second_d(setup: &Setup, name: &str) -> bool {
    let is_shared =
        |start: &str| setup.cache.fresh().filter(|it| it.name.starts_with(start)).nth(1).is_some();
    let prefix = name.split_inclusive('_').next().filter(|it| it.len() > 4 && it.ends_with('_'));
    prefix.is_some_and(|prefix| {
        !is_shared(prefix)
            && is_shared(&prefix[1..])
            && well_known(prefix.trim_end_matches('_'), None).is_none()
    })
}

/// `DX=ON` has lost only its dash where `X` is a variable, and `DX` is none.
pub fn restore_dashes(facts: &mut [Fact], learnt: Option<&Learnt>) {
    let is_known =
        |name: &str| is_builtin(name) || learnt.is_some_and(|it| it.inventory.knows(name));
    for fact in facts {
        if let Fact::Fault(Fault {
            flaw: Flaw::Malformed(Slip::NoFlag),
            subject,
            meant,
            reason,
            ..
        }) = fact
            && let Some(name) = subject.split(['=', ':']).next().filter(|name| !is_known(name))
            && name.strip_prefix('D').is_some_and(is_known)
        {
            *meant = meant.take().map(|meant| meant.replacen("-DD", "-D", 1));
            *reason = None;
        }
    }
}

/// The definitions before `-P` that the script does not read.
pub fn script_names(cache: &Cache, script: &Inventory, resolution: &mut Resolution) {
    let is_closed =
        script.openings.is_empty() && script.packages.is_empty() && script.modules.is_empty();
    let unread = cache.fresh().filter(|it| !script.knows(&it.name) && !is_builtin(&it.name));
    for definition in unread {
        let meant = slip_of(&definition.name, script.names.keys().map(|name| &**name));
        if is_closed || meant.is_some() {
            resolution.facts.push(unknown(definition, "this script", meant, Some(script)));
        } else if definition.flag.is_users() {
            let flag = definition.flag.name.clone();
            resolution.limits.push(Limit::Unjudged(flag, Opener::UnreadCode, None));
        }
    }
}

/// Printing may be all that a text is for, but a switch that is only printed switches nothing.
fn uses(inventory: &Inventory, definition: &Definition) -> bool {
    let (name, value) = (definition.name.as_str(), definition.value.as_str());
    let is_word = value.starts_with(|first: char| first.is_ascii_alphabetic());
    let is_switch = is_word && (is_true(value) || is_false(value));
    if inventory.names.contains_key(name) {
        return !is_switch || !inventory.echoed.contains(name);
    }
    let is_text = !is_true(value) && !is_false(value) && !has_unknown(value);
    is_text && inventory.echoed_patterns.iter().any(|pattern| pattern.matches(name))
}

/// The flags for variables that the project keeps for itself. The evaluation tells more of those
/// whose values it has seen replaced.
fn inner_variables(project: &Project, setup: &Setup, learnt: &Learnt) -> Vec<Fact> {
    let Learnt { inventory, outcome } = learnt;
    let is_idle = |(entry, Definition { name, flag, .. }): &(usize, &Definition)| {
        flag.is_users()
            && is_set_first(inventory, name)
            && outcome.overrides.iter().all(|it| it.entry != *entry)
            && matches!(World::new(project, setup, learnt).judge(name), Verdict::Unread(_))
    };
    let reason = "it is no option, and the project reads only the value that it sets itself";
    let forced = |(_, definition): (usize, &Definition)| Forced {
        flag: definition.flag.clone(),
        reason: reason.to_owned(),
        remedy: Some("set the option that decides it"),
        because: Vec::new(),
        span: inventory.names.get(definition.name.as_str()).copied(),
    };
    setup.cache.in_force().enumerate().filter(is_idle).map(forced).map(Fact::Forced).collect()
}

/// Whether a name is a plain variable of the project's code, which no way reads before it is set.
fn is_set_first(inventory: &Inventory, name: &str) -> bool {
    inventory.graph.is_some()
        && inventory.names.contains_key(name)
        && !inventory.declarations.contains_key(name)
        && !inventory.cache_lookups.contains(name)
        && !inventory.echoed.contains(name)
        && !is_builtin(name)
}

/// A tutorial has its reader write the code that declares or reads a name first.
fn is_declared_by_page(
    project: &Project,
    setup: &Setup,
    Definition { name, .. }: &Definition,
) -> bool {
    static DECLARED: Table<str, FxHashSet<String>> = Table::new(|project, page| {
        let page = project.sources.load(page).ok();
        let declaration = pattern!(r"(?-u)(?:\b(?i:option|if) *\( *|[A-Z] \$\{)(\w+)");
        let found = page.iter().flat_map(|page| declaration.captures_iter(&page.text));
        found.map(|parts| parts[1].to_owned()).collect()
    });
    let is_declared = |span: Span| {
        DECLARED.get(project, &project.sources.get(span.file).path).contains(name.as_str())
    };
    matches!(setup.context.medium, Medium::Docs | Medium::Mention)
        && name.span().is_some_and(is_declared)
}

fn unknown_to_project(
    world: &World,
    definition: &Definition,
    meant: Option<&str>,
    inventory: &Inventory,
) -> Fact {
    let name = definition.name.as_str();
    // `WITH_QT6` would not do what it should as `WITH_QT5`.
    let is_other_version = |meant: &&str| {
        definition.flag.stance != Stance::Value
            && meant.len() == name.len()
            && !is_anagram(meant, name)
            && agree_but_for_digits(meant, name)
    };
    let other_version = meant.filter(is_other_version);
    let meant = meant.filter(|_| other_version.is_none());
    let mut fact = unknown(definition, PROJECT, meant, Some(inventory));
    if let (Fact::UnknownName(unknown), None) = (&mut fact, meant) {
        // A fix that only swaps the names would turn the wish into its opposite.
        if let Some(other) = other_version {
            unknown.help = Some(format!("the project has `{other}`, for another version"));
        } else if let Some(opposite) = world.namesake(name) {
            unknown.help = Some(format!("the project has `{opposite}`, which says the opposite"));
        } else if inventory.echoed.contains(name) {
            unknown.help = Some("the project only prints it, so it switches nothing".to_owned());
        } else if world.has_unknown_code() && successor(name, &declared(inventory)).is_none() {
            let help = "nothing in the tree reads it: remove it, unless it is for a dependency";
            unknown.help = Some(help.to_owned());
        }
    }
    fact
}

/// The name that a slip in the configuration, as in `CMAKE_C_FLAGS_RELASE`, was meant to be.
fn misspelt_configuration(setup: &Setup, name: &str) -> Option<String> {
    let configuration = builtins::configuration_in(name)?;
    let in_use = ["CMAKE_BUILD_TYPE", "CMAKE_CONFIGURATION_TYPES"]
        .into_iter()
        .filter_map(|it| setup.cache.value(it));
    let is_real = in_use
        .flat_map(|list| list.split(';'))
        .chain(BUILD_TYPES)
        .any(|it| it.eq_ignore_ascii_case(&configuration));
    let meant = slip_of(&configuration, BUILD_TYPES).filter(|_| !is_real)?;
    Some(name.replace(&configuration, &meant.to_uppercase()))
}

fn unknown(
    definition: &Definition,
    owner: &str,
    meant: Option<&str>,
    inventory: Option<&Inventory>,
) -> Fact {
    let declared =
        meant.zip(inventory).and_then(|(meant, inventory)| inventory.declarations.get(meant));
    Fact::UnknownName(UnknownName {
        flag: definition.flag.clone(),
        name: definition.name.clone(),
        owner: owner.to_owned(),
        suggestion: meant.map(str::to_owned),
        declared: declared.map(|declaration| declaration.span),
        help: meant.is_none().then(|| advice(&definition.name, inventory)),
        severity: Severity::Warning,
    })
}

/// For a name that no other can simply replace.
fn advice(name: &str, inventory: Option<&Inventory>) -> String {
    match inventory.and_then(|inventory| successor(name, &declared(inventory))) {
        Some(other) if are_opposed(name, other) => {
            format!("the project has `{other}`, which says the opposite")
        }
        Some(other) => format!("the project has `{other}`"),
        None => "nothing reads it: remove it, or see `flaglint options`".to_owned(),
    }
}
