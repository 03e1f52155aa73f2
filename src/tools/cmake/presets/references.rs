//! Checks what presets say of each other, and their macros.

use rustc_hash::FxHashSet;

use super::macros::Expander;
use super::{Kind, Lineage, Preset, Presets, conditions, fatal, fatal_in};
use crate::model::{Context, Fault, Flaw, Limit, Medium, Related, Syntax, nearest};
use crate::source::Text;
use crate::syntax::json::{Json, Node};

/// The fields in which CMake expands macros, besides `environment` and `condition`.
const EXPANDED: &str = "binaryDir installDir toolchainFile graphviz cacheVariables targets \
    nativeToolOptions execution filter output overwriteConfigurationFile configFile \
    packageDirectory packageName packageVersion variables vendorName";
/// Suggestions compare a name with all the others, so a file full of faults gets only so many.
const MOST_FAULTS: usize = 200;

/// Also gives the limit that ended the checks.
pub(super) fn check(presets: &Presets) -> (Vec<Fault>, Option<Limit>) {
    let context = Context::at_root(Medium::Stored);
    let mut faults = Vec::new();
    let mut in_cycles = FxHashSet::default();
    for preset in presets.by_name.values() {
        if faults.len() >= MOST_FAULTS {
            break;
        }
        faults.extend(
            preset
                .parents()
                .filter_map(|parent| reference(presets, preset, preset.kind, parent))
                .take(MOST_FAULTS),
        );
        let Some(lineage) = presets.lineage(preset) else { continue };
        if !in_cycles.contains(&(preset.kind, preset.name.as_str()))
            && let Some(fault) = cycle(preset, &lineage)
        {
            in_cycles
                .extend(lineage.members.iter().map(|member| (member.kind, member.name.as_str())));
            faults.push(fault);
        }
        if !preset.is_hidden() && lineage.is_whole {
            faults.extend(completeness(presets, preset, &lineage));
        }
        faults.extend(contradictory_warnings(&lineage));
        let mut expander = Expander::of_preset(presets, preset, &context);
        expander.expand_environment();
        conditions::holds(&lineage, &mut expander);
        for node in EXPANDED.split(' ').filter_map(|key| preset.node.get(key)) {
            expand_all(node, preset.file, &mut expander);
        }
        faults.append(&mut expander.faults);
    }
    let limit =
        (faults.len() >= MOST_FAULTS).then_some(Limit::Exceeded("it", MOST_FAULTS, "faults"));
    let mut seen = FxHashSet::default();
    faults.retain(|fault| seen.insert((fault.span, std::mem::discriminant(&fault.flaw))));
    (faults, limit)
}

fn expand_all(node: &Node, file: usize, expander: &mut Expander) {
    match &node.value {
        Json::String(text) => drop(expander.expand(text, file)),
        Json::Array(items) => items.iter().for_each(|item| expand_all(item, file, expander)),
        Json::Object(members) => {
            let fields = members.iter().filter(|(key, _)| key.as_str() != "$comment");
            fields.for_each(|(_, field)| expand_all(field, file, expander));
        }
        Json::Null | Json::Bool(_) | Json::Number(_) => {}
    }
}

/// A name must be that of a preset in the same file, or in one that it includes.
fn reference(presets: &Presets, from: &Preset, kind: Kind, name: &Text) -> Option<Fault> {
    if presets.is_partial {
        return None;
    }
    let Some(found) = presets.get(kind, name) else {
        let role = format!("{} preset", kind.name());
        let fault = fatal_in(Flaw::Undefined { role, scope: String::new() }, name);
        let others = presets.by_name.values().filter(|other| other.kind == kind);
        let meant = nearest(name, others.map(|other| other.name.as_str()));
        return Some(
            fault.because(format!("`{}` names it", from.name)).meant(meant, name.exact_span()),
        );
    };
    if found.file == from.file || presets.files[from.file].reaches.contains(&found.file) {
        return None;
    }
    let fault =
        fatal_in(Flaw::Unusable("preset"), name).with(Related::Declaration, found.name.span());
    let fault = fault.because(format!("the file of `{}` does not include its file", from.name));
    Some(fault.remedy(format!("include `{}`", presets.files[found.file].path)))
}

fn cycle(preset: &Preset, lineage: &Lineage) -> Option<Fault> {
    let (member, name) = lineage.members.iter().find_map(|member| {
        Some((member, member.parents().find(|parent| parent.as_str() == preset.name.as_str())?))
    })?;
    let through = (!std::ptr::eq(*member, preset)).then(|| member.name.to_string());
    let fault =
        fatal_in(Flaw::Cycle { role: "preset", through: through.into_iter().collect() }, name);
    Some(
        fault
            .with(Related::Declaration, preset.name.span())
            .remedy("remove one of the parents in `inherits`"),
    )
}

/// What a preset that can be used must have.
fn completeness(presets: &Presets, preset: &Preset, lineage: &Lineage) -> Vec<Fault> {
    let required: &[&str] = match preset.kind {
        Kind::Workflow => return workflow(presets, preset),
        Kind::Configure if (1..3).contains(&presets.files[preset.file].version) => {
            &["generator", "binaryDir"]
        }
        Kind::Configure => &[],
        Kind::Build | Kind::Test | Kind::Package => &["configurePreset"],
    };
    let lacking = required.iter().filter(|key| lineage.field(key).is_none()).map(|key| {
        let fault = fatal_in(Syntax::Incomplete("preset", (*key).to_owned()), &preset.name);
        fault.named(key).remedy("add it, or hide the preset")
    });
    let owner = lineage
        .text("configurePreset")
        .and_then(|name| reference(presets, preset, Kind::Configure, name));
    lacking.chain(owner).collect()
}

fn workflow(presets: &Presets, preset: &Preset) -> Vec<Fault> {
    let configure =
        preset.steps().next().filter(|(kind, _)| *kind == Kind::Configure).map(|(_, name)| name);
    let check = |(position, (kind, name)): (usize, (Kind, &Text))| {
        let problem = if (position == 0) != (kind == Kind::Configure) {
            "a workflow has one configure step, which comes first".to_owned()
        } else if let Some(fault) = reference(presets, preset, kind, name) {
            return Some(fault);
        } else {
            let owner = presets.configure_preset(presets.get(kind, name)?)?;
            let configure =
                configure.filter(|configure| configure.as_str() != owner.name.as_str())?;
            format!("it belongs to the configure preset `{}`, and not to `{configure}`", owner.name)
        };
        let reason = format!("in `{}`, {problem}", preset.name);
        Some(fatal_in(Syntax::Invalid("step"), name).because(reason))
    };
    preset.steps().enumerate().filter_map(check).take(MOST_FAULTS).collect()
}

fn contradictory_warnings(lineage: &Lineage) -> Option<Fault> {
    let warnings = lineage.entries("warnings");
    lineage.entries("errors").values().find_map(|(name, error, _)| {
        let (_, warning, _) = warnings.get(name.as_str())?;
        let flaw = Flaw::Conflict(format!("warnings.{name}: false"));
        let fault = fatal(flaw, error.span, format!("errors.{name}: true")).named(name);
        (error.boolean()? && !warning.boolean()?)
            .then(|| fault.with(Related::OtherFlag, warning.span).remedy("change one of the two"))
    })
}
