//! Flags that are unknown, in the wrong place, or on their way out.

use super::Judge;
use crate::model::{
    Fact, Fault, Flaw, Medium, Placement, Related, Severity, Slip, UnknownName, Word, meant_option,
    nearest,
};
use crate::schema::bazel::Stage;
use crate::source::{path, pattern};
use crate::tools::bazel::arguments::{Argument, Kind};
use crate::tools::bazel::expansion::{Applied, Role};
use crate::tools::bazel::rc::{Section, neighbours};
use crate::tools::bazel::release::{NativeFlag, Reading, Release};

/// Bazel's launcher and Bazelisk take these before the command, and no table lists them.
const LAUNCHER_OPTIONS: [&str; 6] =
    ["--bisect", "--help", "--migrate", "--print_env", "--strict", "--version"];
/// The startup options that choose the rc files, and so cannot stand in one.
const RC_OPTIONS: [&str; 5] =
    ["bazelrc", "home_rc", "ignore_all_rc_files", "system_rc", "workspace_rc"];

/// Wrappers add commands of their own, so only a near miss or a removed command is reported.
/// A page may speak of the release that its reader has.
pub fn unknown_command(release: &Release, word: &Word, medium: Medium) -> Option<Fact> {
    let elsewhere = Release::where_command_is(word);
    // `Bazelisk version: 1.25` is output.
    let meant = nearest(word, release.commands());
    let meant = meant.filter(|_| elsewhere.is_none() && !word.ends_with(':'));
    let is_wrong = meant.is_some() || (elsewhere.is_some() && medium != Medium::Docs);
    let origin = word.origin().filter(|origin| origin.is_users() && is_wrong)?;
    let flaw = Flaw::Unknown { role: "a command", owner: release.describe() };
    let severity = release.severity_without(|table| table.lineage(word).next().is_some());
    let fault = Fault::new(flaw, origin.span, word).named(word).meant(meant, word.exact_span());
    Some(Fault { severity, remedy: elsewhere, ..fault }.into())
}

pub(super) fn unlisted(judge: Judge, applied: &Applied) -> Option<Fact> {
    let (argument, release) = (applied.argument, judge.release());
    let is_startup = applied.role == Role::Startup;
    let (stage, other_stage) = if is_startup {
        (Stage::Startup, Stage::Command)
    } else {
        (Stage::Command, Stage::Startup)
    };
    let is_launchers =
        LAUNCHER_OPTIONS.contains(&argument.name()) && (is_startup || argument.name() == "--help");
    if is_launchers && judge.section(applied).is_none() {
        return None;
    }
    let name = argument.name().strip_prefix("--")?;
    if let Some((before, rest)) =
        argument.word.split_once('\u{a0}').filter(|_| name.contains('\u{a0}'))
    {
        let slip = Slip::Joined(before.to_owned(), Some('\u{a0}'));
        return Some(argument.fault(slip, &argument.word).showing(rest).into());
    }
    let names = || [Some(name), name.strip_prefix("no")].into_iter().flatten();
    // No flag of Bazel's has a colon, unless that stands for `=`. A wrapper gets no rc lines.
    let is_wrappers = pattern!("^([a-z-]+):[a-z_-]+$")
        .captures(name)
        .is_some_and(|it| release.flag(stage, &it[1]).is_none())
        && judge.section(applied).is_none()
        && judge.site.has_wrapper(judge.project);
    if is_wrappers {
        return None;
    }
    if matches!(argument.kind, Kind::Starlark(_))
        || names().any(|name| release.flag(other_stage, name).is_some())
    {
        return Some(wrong_stage(judge, applied).into());
    }
    if let Some(fault) = misused_alias(judge, applied, name) {
        return Some(fault.into());
    }
    if may_be_alias(judge, name) {
        return None;
    }
    let elsewhere =
        names().map(|name| release.other_readings(stage, name)).find(|it| !it.is_empty());
    // A flag that one table alone has was carried back to that release from a later one.
    let elsewhere = elsewhere.filter(|it| it.len() > 1 || !release.may_have_unlisted(name));
    let help = elsewhere.and_then(|readings| other_release(release, stage, &readings));
    let suggestion =
        (help.is_none() && judge.may_suggest()).then(|| suggest(judge, stage, name)).flatten();
    let is_doubtful = help.is_none() && suggestion.is_none() && release.may_have_unlisted(name);
    let is_for_program =
        !is_startup && judge.expansion.scope.command() == "run" && judge.section(applied).is_none();
    let advice = is_for_program.then(|| "put `--` before the arguments of the program".to_owned());
    let help =
        help.or_else(|| advice.or_else(|| release.caveat()).filter(|_| suggestion.is_none()));
    let is_alias_possible = judge.expansion.files.may_hide_names() && !is_startup;
    let severity = match (is_doubtful, is_alias_possible) {
        (true, _) => Severity::Note,
        (false, true) => Severity::Warning,
        (false, false) => {
            release.severity_without(|table| names().any(|name| table.flag(stage, name).is_some()))
        }
    };
    Some(Fact::UnknownName(UnknownName {
        flag: argument.flag(),
        name: argument.name_text(),
        owner: release.describe(),
        suggestion,
        declared: None,
        help,
        severity,
    }))
}

fn suggest(judge: Judge, stage: Stage, name: &str) -> Option<String> {
    let release = judge.release();
    let mut names: Vec<&str> = release.flag_names(stage);
    names.extend(judge.expansion.files.aliases.keys().map(String::as_str));
    let among = |name: &str| {
        let same = names.iter().copied().find(|known| *known == name);
        let promoted = || {
            let bare = name.strip_prefix("experimental_")?;
            names.iter().copied().find(|known| known.trim_start_matches("incompatible_") == bare)
        };
        same.or_else(|| meant_option(name, names.iter().copied())).or_else(promoted)
    };
    let negated = || {
        let positive = among(name.strip_prefix("no")?.trim_start_matches(['_', '-']))?;
        release.flag(stage, positive)?.is_negatable().then(|| format!("--no{positive}"))
    };
    negated().or_else(|| Some(format!("--{}", among(name)?)))
}

/// What to do about a flag that only other releases have.
fn other_release(release: &Release, stage: Stage, readings: &[Reading]) -> Option<String> {
    let Some(last) = readings.iter().rfind(|reading| !release.is_older_than(reading.table)) else {
        return Some(format!(
            "it came with a later release: Bazel {} has it",
            readings.first()?.table.version
        ));
    };
    let renamed = (last.is_old_name && release.flag(stage, last.name).is_some())
        .then(|| format!("--{}", last.name));
    let advice = match renamed.or_else(|| last.definition.successor.clone()) {
        Some(successor) => format!("use `{successor}` instead"),
        None if last.definition.no_op => "it did nothing there, so drop it".to_owned(),
        None => "drop it".to_owned(),
    };
    Some(format!("it was removed after Bazel {}; {advice}", last.table.version))
}

/// An alias that is used too early, negated, or given to a command that has no aliases.
fn misused_alias(judge: Judge, applied: &Applied, name: &str) -> Option<Fault> {
    let negated = || judge.alias_definition(name.strip_prefix("no")?);
    let definition = judge.alias_definition(name).or_else(negated)?;
    let (alias, _) = definition.alias()?;
    let (argument, place) = (applied.argument, applied.argument.name_text());
    let fault = if alias == name {
        let fault = argument.fault(Placement::After("its `--flag_alias`".to_owned()), &place);
        fault
            .remedy("put it after the `--flag_alias`, on a line for a command that takes that flag")
    } else {
        let flaw = Flaw::Unknown { role: "a form", owner: format!("the alias `--{alias}`") };
        argument.fault(flaw, &place).remedy(format!("write `--{alias}=false`"))
    };
    Some(fault.with(Related::Declaration, definition.word.span()))
}

/// Whether something that this command may read defines an alias of that name.
fn may_be_alias(judge: Judge, name: &str) -> bool {
    let files = judge.expansion.files;
    let is_in_module = || {
        let root = &judge.site.workspace.as_ref()?.root;
        let module = judge.project.sources.load(&path::join(root, "MODULE.bazel")).ok()?;
        Some(module.text.contains("flag_alias(") && module.text.contains(&format!("\"{name}\"")))
    };
    let has_unknown_files = files.may_hide_names() || judge.site.is_guess || judge.alone.is_some();
    (has_unknown_files && neighbours::defines_alias(judge.project, files, name))
        || (judge.release().severity() != Severity::Error && is_in_module() == Some(true))
}

fn wrong_stage(judge: Judge, applied: &Applied) -> Fault {
    let fault = |placement| misplaced(applied.argument, placement);
    let on_line = |it: &Section| fault(Placement::Barred(format!("on a `{}` line", it.name)));
    let (is_startup, command) = (applied.role == Role::Startup, "the command".to_owned());
    let fault = match (is_startup, judge.section(applied)) {
        (true, Some(line)) => on_line(line).remedy("move it to a `build` or `common` line"),
        (true, None) => fault(Placement::After(command)),
        (false, Some(line)) => on_line(line).remedy("move it to a `startup` line"),
        (false, None) => fault(Placement::Before(command)),
    };
    fault.because(if is_startup { "it is not a startup option" } else { "it is a startup option" })
}

pub(super) fn misplaced_startup(judge: Judge, applied: &Applied) -> Option<Fault> {
    let (argument, flag) = (applied.argument, applied.argument.native()?);
    if !flag.definition().commands.is_empty() {
        return Some(wrong_stage(judge, applied));
    }
    judge.section(applied).filter(|_| RC_OPTIONS.contains(&flag.name))?;
    let fault = misplaced(argument, Placement::Barred("in an rc file".to_owned()));
    Some(fault.remedy("pass it on the command line, or use `import`"))
}

pub(super) fn foreign(judge: Judge, applied: &Applied) -> Option<Fault> {
    let here = judge.expansion.scope.command().to_owned();
    let placement = Placement::Foreign { here, homes: owners(applied.argument.native()?) };
    Some(misplaced(applied.argument, placement).severity(judge.release().severity()))
}

/// Unlike `common`, an `always` line fails for each command that lacks its flag.
pub(super) fn not_everywhere(judge: Judge, applied: &Applied) -> Option<Fault> {
    let (argument, flag) = (applied.argument, applied.argument.native()?);
    judge.alone.filter(|section| {
        section.name == "always" && flag.definitions_for(&["common"]).next().is_none()
    })?;
    let fault =
        misplaced(argument, Placement::Foreign { here: "always".to_owned(), homes: owners(flag) });
    Some(
        fault
            .tolerated()
            .because("the line stops every command that lacks it")
            .remedy("write `common`"),
    )
}

fn owners(flag: &NativeFlag) -> Vec<String> {
    let mut commands: Vec<_> =
        flag.definitions().flat_map(|definition| definition.commands.clone()).collect();
    commands.sort();
    commands.dedup();
    commands
}

fn misplaced(argument: &Argument, placement: Placement) -> Fault {
    argument.fault(placement, &argument.name_text())
}

pub(super) fn obsolete(judge: Judge, applied: &Applied) -> Option<Fault> {
    let argument = applied.argument;
    let reading = judge.release().obsolete(argument.native()?)?;
    let is_shared =
        judge.section(applied).is_some() || judge.site.has_version_of_job(judge.project);
    // Nobody gains by trading a settled name for an experimental one.
    let is_step_back = reading.is_old_name
        && reading.name.starts_with("experimental_")
        && !argument.name().contains("experimental_");
    // Dropping these would not help a workspace that the release cannot read, which is reported.
    let is_needed = ["enable_bzlmod", "enable_workspace"].contains(&reading.name)
        && judge.site.unreadable(judge.project).is_some();
    if is_step_back || is_needed || (is_shared && judge.site.tries_other_version(judge.project)) {
        return None;
    }
    let name = argument.name_text();
    let own = judge.release().version().filter(|it| it.major() == reading.table.version.major());
    let release = format!("Bazel {}", own.unwrap_or(&reading.table.version));
    let fault = |flaw| argument.fault(flaw, &name).tolerated();
    Some(if reading.definition.no_op {
        let fault =
            fault(Flaw::Ineffective).because(format!("{release} only accepts and ignores it"));
        fault
            .meant(Some(""), argument.extent())
            .remedy("remove it, unless an older release needs it")
    } else if reading.is_old_name {
        let current = format!("--{}{}", if argument.is_negated { "no" } else { "" }, reading.name);
        let is_everywhere = Release::new(judge.site.own_pin()).always_has(reading.name)
            && judge.release().always_has(reading.name);
        fault(Flaw::Renamed { is_everywhere }).meant(Some(current), name.exact_span())
    } else {
        let expansion = Some(reading.definition.expansion.join(" ")).filter(|it| !it.is_empty());
        fault(Flaw::Deprecated(release))
            .meant(reading.definition.successor.clone().or(expansion), None)
    })
}
