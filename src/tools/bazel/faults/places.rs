//! Values that name a package or a script which the workspace does not have.

use super::Judge;
use crate::model::{Fact, Flaw, Names, Severity, WrongValue, nearest};
use crate::schema::bazel::{Repetition, ValueType};
use crate::source::{Text, path, pattern};
use crate::tools::bazel::expansion::Applied;
use crate::tools::bazel::release::NativeFlag;
use crate::tools::bazel::starlark::{self, Lookup};

/// They take labels, which Bazel's tables call text.
const LABEL_LISTS: [&str; 2] = ["extra_execution_platforms", "extra_toolchains"];

/// A warning, since Bazel looks only when a build needs the value.
pub(super) fn absent(
    judge: Judge,
    applied: &Applied,
    flag: &NativeFlag,
    value: &Text,
) -> Option<Fact> {
    let is_script = flag.name == "workspace_status_command";
    let takes_labels =
        flag.definition().value_type == ValueType::Label || LABEL_LISTS.contains(&flag.name);
    // Every flag with a value comes here, and what follows goes through the whole command.
    if !is_script && !takes_labels {
        return None;
    }
    let later = judge.expansion.applied.iter().skip_while(|it| !std::ptr::eq(*it, applied));
    let is_replaced = flag.definition().repeat == Repetition::LastWins
        && later.skip(1).any(|it| it.argument.is(flag.name));
    let is_own = judge.is_workspaces_own(applied) && !judge.site.is_guess;
    let looks_elsewhere = judge.expansion.applied.iter().any(|it| it.argument.is("package_path"));
    if is_replaced || looks_elsewhere || !is_own || value.known().is_none() {
        return None;
    }
    if is_script {
        return absent_script(judge, applied, value);
    }
    // `//external` holds what WORKSPACE binds.
    let has_folder = |label: &&str| !label.contains("...") && !label.contains("//external:");
    let is_pattern =
        |label: &str| [":all", ":*", ":all-targets"].iter().any(|it| label.ends_with(it));
    let mut labels = value.split(',').filter(has_folder);
    labels.find_map(|label| {
        let (expected, meant) = match starlark::look_up(judge.project, judge.site, label) {
            Lookup::NoPackage { meant } => ("a label in a folder that has a BUILD file", meant),
            // Other labels may name a file, which needs no rule.
            Lookup::NoTarget { meant: None }
                if flag.name.contains("platform") && !is_pattern(label) =>
            {
                ("a target that its BUILD file declares", None)
            }
            _ => return None,
        };
        let wrong = WrongValue::new(&applied.argument.flag(), value.part(label), expected);
        let (choices, severity) = (Vec::from_iter(meant), Severity::Warning);
        Some(Fact::WrongValue(WrongValue { choices, severity, ..wrong }))
    })
}

/// Bazel has a shell run the command in the workspace's folder.
fn absent_script(judge: Judge, applied: &Applied, command: &Text) -> Option<Fact> {
    let script =
        pattern!(r"^(?:(?:bash|sh|python3?) +)?([A-Za-z0-9_.-]+(?:/[A-Za-z0-9_.-]+)+)(?: |$)");
    let script = script.captures(command)?.get(1)?.as_str();
    let file = path::join(&judge.site.workspace.as_ref()?.root, script);
    let (project, name) = (judge.project, path::file_name(script));
    let is_made = Names("../* bazel-* node_modules/*").has(script) || project.may_appear(&file);
    let is_there = |end: &&str| project.sources.is_file(&format!("{file}{end}"));
    if is_made || command.contains("||") || ["", ".bat", ".cmd"].iter().any(is_there) {
        return None;
    }
    let stem = |name: &'_ str| name.split('.').next().map(str::to_owned);
    let siblings = project.sources.files.list(path::parent(&file));
    let siblings = || siblings.iter().map(String::as_str);
    let meant = nearest(name, siblings()).or_else(|| siblings().find(|it| stem(it) == stem(name)));
    let meant = meant.map(|meant| format!("{}/{meant}", path::parent(script)));
    let fault = applied.argument.fault(Flaw::MissingFile("script"), &command.part(script));
    Some(fault.tolerated().meant(meant, command.part(script).exact_span()).into())
}
