//! Configs that are undefined, include themselves, or are named in a form that Bazel refuses.

use super::Judge;
use crate::model::{
    Fault, Flaw, Medium, Place, Related, Severity, Slip, is_anagram, nearest, quoted_list,
    varying_part,
};
use crate::source::{Origin, Passage, Text, path};
use crate::tools::bazel::arguments::Argument;
use crate::tools::bazel::expansion::{Applied, Frame};
use crate::tools::bazel::rc::neighbours;

pub(super) fn form(judge: Judge, applied: &Applied) -> Option<Fault> {
    let (argument, config) = (applied.argument, applied.argument.config()?);
    let section = judge.section(applied)?;
    if !argument.is_split || section.config().is_none() {
        return breaks_other_commands(judge, argument, config);
    }
    let fault =
        argument.fault(Slip::Detached("--config".to_owned()), &argument.word).showing(config);
    let fault = fault.because(format!("inside `{}`, it must follow a `=`", section.name));
    Some(fault.meant(Some(format!("--config={config}")), argument.extent()))
}

/// Every command must find a config that a `common` line names.
fn breaks_other_commands(judge: Judge, argument: &Argument, config: &Text) -> Option<Fault> {
    let files = judge.expansion.files;
    let section =
        judge.alone.filter(|section| section.is_general() && section.config().is_none())?;
    let commands = defining_commands(judge, config);
    let is_for_all =
        commands.iter().any(|command| matches!(*command, "common" | "always" | "query"));
    if commands.is_empty() || is_for_all || files.may_hide_names() {
        return None;
    }
    let scope = format!("for `query`, only for {}", quoted_list(commands, "and"));
    let fault = argument.fault(Flaw::Undefined { role: "config".to_owned(), scope }, config);
    let fault =
        fault.because(format!("`--config` on this `{}` line stops `bazel query`", section.name));
    Some(
        fault
            .tolerated()
            .remedy(format!("define it as `common:{config}`, or name it on a `build` line")),
    )
}

pub(super) fn undefined(judge: Judge, applied: &Applied) -> Option<Fault> {
    let (argument, config) = (applied.argument, applied.argument.config()?);
    let files = judge.expansion.files;
    if files.is_open || is_defined_by_caller(judge, config) || may_never_be_composed(config) {
        return None;
    }
    let elsewhere = neighbours::defining_config(judge.project, files, config);
    if elsewhere.iter().any(|path| may_be_read(judge, applied, path)) {
        return None;
    }
    let commands = defining_commands(judge, config);
    let command = judge.alone.map_or(judge.expansion.scope.command(), |section| section.command());
    let mut scope = Vec::new();
    if !commands.is_empty() {
        scope.push(format!("for `{command}`, only for {}", quoted_list(&commands, "and")));
    }
    scope.extend(importing_workspace(judge, applied).map(|it| format!("in the workspace `{it}`")));
    let is_nowhere = commands.is_empty() && elsewhere.is_empty();
    let names = files.configs().map(|(_, name)| name);
    let root = judge.site.workspace.as_ref().map(|it| &*it.root);
    let retired = judge.project.retirement(root, &format!("--config={}", config.as_str()));
    // What the change shows outweighs a guess from the spelling.
    let meant = match retired {
        Some(retired) => retired.successor.as_deref(),
        None => (is_nowhere && judge.may_suggest()).then(|| nearest(config, names)).flatten(),
    };
    let is_evident = retired.is_some() || meant.is_some_and(|meant| is_slip(config, meant));
    if files.lacks_generated_file && !is_evident {
        return None;
    }
    let names_known_config = || {
        let typed = judge.expansion.applied.iter().filter(|it| judge.section(it).is_none());
        typed
            .filter_map(|it| it.argument.config())
            .any(|it| !defining_commands(judge, it).is_empty())
    };
    let is_in_config = judge.alone.is_some_and(|section| section.config().is_some());
    let may_come = || {
        has_reader_write_absent_file(judge)
            || is_in_config && neighbours::is_downloaded_by(judge.project, "--bazelrc")
    };
    if meant.is_none() && may_come() {
        return None;
    }
    if judge.site.is_presumed && meant.is_none() && !names_known_config() {
        return None;
    }
    let remedy = match (elsewhere.first(), files.absent.first()) {
        (Some(path), _) => {
            format!("`{path}` defines it, but Bazel does not read that file here")
        }
        _ if config.contains(',') => "give each config a `--config` of its own".to_owned(),
        _ if !commands.is_empty() => {
            format!("define it as `{command}:{config}` or `common:{config}` too")
        }
        (.., Some(absent)) => format!("define it, unless the absent `{absent}` does"),
        _ => format!("define it with a line `{command}:{config}` that has at least one flag"),
    };
    let is_certain = files.absent.is_empty() && !files.lacks_generated_file && !judge.site.is_guess;
    let flaw = Flaw::Undefined { role: "config".to_owned(), scope: scope.join(" ") };
    Some(Fault {
        span: varying_part(config, meant).or(config.span()),
        severity: if is_certain { Severity::Error } else { Severity::Warning },
        remedy: meant.is_none().then_some(remedy),
        ..argument.fault(flaw, config).meant(meant, config.exact_span())
    })
}

/// The workspace's folder, if the line stands in a file from outside it, which others import too.
fn importing_workspace<'a>(judge: Judge<'a>, applied: &Applied) -> Option<&'a str> {
    let (_, source) = judge.expansion.frames[applied.frame].lines?;
    let root = &judge.site.workspace.as_ref()?.root;
    path::below(&source.path, root).is_none().then_some(root)
}

/// Siblings such as `asan` and `tsan`, or `cuda12` and `cuda13`, replace a letter or differ in a
/// number. A slip drops, adds or swaps letters.
fn is_slip(typed: &str, meant: &str) -> bool {
    let digits = |name: &str| name.matches(char::is_numeric).collect::<String>();
    strsim::osa_distance(typed, meant) == 1
        && digits(typed) == digits(meant)
        && (is_anagram(typed, meant) || (typed.len() != meant.len() && meant.len() > 5))
}

/// In `--config=${os}_${version}`, with `os` from a branch and `version` from elsewhere, the
/// branch may be one that is never taken with that version.
fn may_never_be_composed(config: &Text) -> bool {
    const MOST_PIECES: usize = 32;
    let has_own_hop = |one: &Origin, other: &Origin, is_wanted: fn(Passage) -> bool| {
        one.hops().any(|hop| is_wanted(hop.passage) && other.hops().all(|shared| shared != hop))
    };
    let origins: Vec<_> = config.pieces().map(|(_, origin)| origin).take(MOST_PIECES).collect();
    origins.iter().any(|one| {
        origins.iter().any(|other| {
            has_own_hop(one, other, |passage| passage == Passage::Branch)
                && has_own_hop(other, one, |passage| passage != Passage::Variable)
        })
    })
}

pub(super) fn past_limit(judge: Judge) -> Option<Fault> {
    let (limit, argument) = judge.expansion.refusal.as_ref()?;
    let fault = argument.fault(Flaw::Runaway(limit.to_string()), &argument.word);
    Some(fault.tolerated().so("no config is expanded from here on"))
}

fn defining_commands(judge: Judge, config: &str) -> Vec<&'static str> {
    let commands = ["always", "common"].into_iter().chain(judge.release().commands());
    commands.filter(|it| judge.expansion.files.config_section(it, config).is_some()).collect()
}

/// Whether another rc file of the project may be read together with these.
fn may_be_read(judge: Judge, applied: &Applied, other: &str) -> bool {
    let is_workspace_rc = path::file_name(other) == ".bazelrc";
    let frame = &judge.expansion.frames[applied.frame];
    match judge.alone.zip(frame.lines) {
        Some((section, (_, source))) => {
            !is_workspace_rc && (section.config().is_some() || source.layer.is_some())
        }
        // An earlier step may have copied it to where a `try-import` looks, or a wrapper names it.
        None if !is_workspace_rc => {
            (judge.site.context.after_opaque_step && !judge.expansion.files.absent.is_empty())
                || judge.site.has_wrapper(judge.project)
        }
        None => judge.site.is_guess && !stays_below(judge, path::parent(other)),
    }
}

/// Whether a script, wherever it starts, runs the command in a workspace nested below a folder.
fn stays_below(judge: Judge, folder: &str) -> bool {
    let (context, workspace) = (&judge.invocation.context, judge.site.workspace.as_ref());
    let is_in = |root: &str| {
        context
            .candidates(".")
            .all(|(_, place)| matches!(place, Place::Tree(it) if path::below(&it, root).is_some()))
    };
    context.medium == Medium::Script
        && !judge.site.is_presumed
        && workspace.is_some_and(|it| path::below(&it.root, folder).is_some() && is_in(&it.root))
}

/// A page may have its reader define the config, and a script may write it in a way not followed.
fn is_defined_by_caller(judge: Judge, config: &str) -> bool {
    let invocation = judge.invocation;
    if matches!(invocation.context.medium, Medium::Typed | Medium::Stored) {
        return false;
    }
    let needle = format!(":{config} ");
    let sections = &judge.expansion.scope.candidates;
    invocation.callers.iter().chain([&invocation.span]).any(|span| {
        let file = judge.project.sources.get(span.file);
        let mut heads = file.text.match_indices(&needle).map(|(start, _)| &file.text[..start]);
        heads.any(|head| sections.iter().any(|section| head.ends_with(section)))
    })
}

/// Whether the command stands on a page that speaks of a file which a `try-import` looks for.
fn has_reader_write_absent_file(judge: Judge) -> bool {
    let page = judge.project.sources.get(judge.invocation.span.file);
    let mut absent = judge.expansion.files.absent.iter();
    judge.invocation.context.medium == Medium::Docs
        && absent.any(|file| page.text.contains(path::file_name(file)))
}

/// Placed at the link that is written last, so that each way into the cycle gives one finding.
pub(super) fn cycle(judge: Judge, applied: &Applied) -> Option<Fault> {
    let config = applied.argument.config()?.as_str();
    let is_outside =
        |frame: &&Frame| frame.lines.and_then(|(section, _)| section.config()) != Some(config);
    let inner = judge
        .expansion
        .chain(applied.frame)
        .take_while(is_outside)
        .filter_map(|frame| Some(frame.via?.0));
    let mut links: Vec<_> = std::iter::once(applied.argument).chain(inner).collect();
    links.reverse();
    let last = (0..links.len())
        .max_by_key(|position| links[*position].word.span().map(|span| span.start))?;
    links.rotate_left(last);
    let through = links[1..].iter().filter_map(|link| Some(link.config()?.to_string())).collect();
    let fault = links[0].fault(Flaw::Cycle { role: "config", through }, &links[0].word);
    let fault = fault.showing(links[0].config()?);
    Some(links.iter().fold(fault, |fault, link| fault.with(Related::Link, link.word.span())))
}
