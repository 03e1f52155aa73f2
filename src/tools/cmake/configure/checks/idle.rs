//! Settings of real variables that never act: the project's own, and a runtime under an old policy.

use rustc_hash::FxHashSet;

use super::builtins::is_common;
use crate::languages::cmake::{IdleKind, IdleSetting, Inventory, RUNTIME, Subject};
use crate::model::{Fact, Fault, Flaw, Os, Related};
use crate::project::{Project, Table};
use crate::source::{AbsolutePath, Span, path};
use crate::tools::cmake::configure::{Learnt, Setup};
use crate::tools::cmake::spelling::{Switch, slip_of};

pub fn check(project: &Project, setup: &Setup, learnt: &Learnt) -> Vec<Fact> {
    static MISSPELT: Table<Subject, Vec<Fault>> = Table::new(|project, subject| {
        misspelt_for_subprojects(project, &subject.inventory(project))
    });
    if !setup.is_certain() {
        return Vec::new();
    }
    let own = learnt.outcome.idle_settings.iter().filter_map(|it| of_project(setup, learnt, it));
    let typed =
        setup.cache.fresh().filter(|it| it.name.as_str() == RUNTIME && !it.value.is_empty());
    let typed = typed.filter_map(|it| {
        old_runtime_policy(setup, learnt, Fault::in_setting(Flaw::Ineffective, &it.flag))
    });
    let misspelt = MISSPELT.get(project, &learnt.inventory.subject);
    own.chain(typed).chain(misspelt.iter().cloned()).map(Fact::from).collect()
}

fn of_project(setup: &Setup, learnt: &Learnt, setting: &IdleSetting) -> Option<Fault> {
    let IdleSetting { kind, name, span, other } = setting;
    let fault = Fault::new(Flaw::Ineffective, *span, name).named(name).tolerated();
    Some(match kind {
        IdleKind::LateDefault => fault
            .because("this default comes after CMake has filled the variable in")
            .with(Related::Filled, *other)
            .remedy("remove it, or move it before that command if the builds should change to it"),
        // The project may keep it for the builds that it starts.
        IdleKind::LateToolchain if is_expanded(&learnt.inventory, name) => return None,
        IdleKind::LateToolchain => fault
            .because("the first `project` has read the toolchain already")
            .remedy("set it before the first `project`"),
        IdleKind::OldRuntimePolicy => old_runtime_policy(setup, learnt, fault)?,
        IdleKind::Cleared(_) if setup.cache.is_partial => return None,
        IdleKind::Cleared(policy) => fault
            .because(format!("the subproject leaves {policy} unset, so its declaration clears it"))
            .with(Related::Declaration, *other)
            .remedy(format!(
                "set it with `CACHE`, or set `CMAKE_POLICY_DEFAULT_{policy}` to `NEW` before it"
            )),
    })
}

fn old_runtime_policy(setup: &Setup, learnt: &Learnt, fault: Fault) -> Option<Fault> {
    let Learnt { inventory, outcome } = learnt;
    // Under the old policy, a project may turn the variable into flags by itself.
    let is_idle = outcome.selects_runtime == Some(false)
        && setup.context.os.is_none_or(|os| os == Os::Windows)
        && !setup.cache.is_partial
        && !is_expanded(inventory, RUNTIME)
        && inventory
            .uses
            .get(RUNTIME)
            .is_none_or(|it| it.compared_with.is_empty() && !it.has_other_uses);
    let fault = fault.tolerated().because("the policy CMP0091 is not `NEW` at the first `project`");
    let fault = fault.with(Related::Policies, inventory.minimum.as_ref().map(|it| it.span));
    let remedy = "put `cmake_policy(SET CMP0091 NEW)` before it, or add \
                  `-DCMAKE_POLICY_DEFAULT_CMP0091=NEW`";
    is_idle.then(|| fault.remedy(remedy))
}

fn is_expanded(inventory: &Inventory, name: &str) -> bool {
    inventory.uses.get(name).is_some_and(|uses| uses.as_text)
}

/// The names that the top project sets, that nothing reads, and that nearly are a subproject's.
fn misspelt_for_subprojects(project: &Project, inventory: &Inventory) -> Vec<Fault> {
    let folders = &inventory.subprojects;
    let is_inner = |span: Span| {
        let file = AbsolutePath::of_tree(&project.sources.get(span.file).path);
        folders.iter().any(|folder| path::below(&file, folder).is_some())
    };
    if folders.is_empty() || inventory.graph.is_none() {
        return Vec::new();
    }
    // One that the top project names first is no secret to it.
    let offered = inventory.declarations.iter().filter(|(name, declaration)| {
        declaration.cache_type != "INTERNAL"
            && inventory.names.get(*name).copied().is_some_and(is_inner)
    });
    let offered: Vec<&str> = offered.map(|(name, _)| &**name).collect();
    let read = inventory.references.iter().filter(|it| !it.declares || is_inner(it.span));
    let read: FxHashSet<&str> = read.map(|it| &*it.name).collect();
    let unread = inventory.names.iter().filter(|(name, span)| {
        !read.contains(&***name)
            && !is_inner(**span)
            && !is_common(name)
            && !inventory.patterns.iter().any(|pattern| pattern.matches(name))
            // A name with no project's prefix may be meant for a dependency that was not read.
            && (inventory.openings.is_empty() || name.contains('_') && Switch::named(name).is_none())
    });
    let faults = unread.filter_map(|(name, span)| {
        let meant = slip_of(name, offered.iter().copied())?;
        let flaw = Flaw::Unknown { role: "an option", owner: "any subproject".to_owned() };
        let fault = Fault::new(flaw, *span, name).named(name).tolerated().meant(Some(meant), None);
        Some(fault.with(Related::Declaration, inventory.declarations.get(meant)?.span))
    });
    faults.collect()
}
