//! PowerShell and batch scripts.

mod batch;
mod native;
mod powershell;

use std::ops::Range;

use super::Reading;
use super::script::{self, Dialect, Way};
use crate::model::{Medium, Os, Step};
use crate::project::Project;
use crate::source::{MAX_NESTING, Span, Text, path};

pub use batch::run as run_batch;
pub use powershell::run as run_powershell;

pub fn jobs(project: &Project, path: &str) -> Reading {
    let extension = path::extension(path);
    let is = |wanted: &str| extension.eq_ignore_ascii_case(wanted);
    let (dialect, os) = if is("bat") || is("cmd") {
        (Dialect::Batch, Some(Os::Windows))
    } else if is("ps1") {
        (Dialect::PowerShell, None)
    } else {
        return None;
    };
    Some(project.sources.load(path).map(|file| {
        if !script::mentions_build(project, &file.text) {
            return Vec::new();
        }
        let mut way = Way::for_file(project, &file, Medium::Script);
        way.context.os = os;
        script::into_jobs(script::run(project, dialect, &Text::whole_file(&file), vec![way]), "")
    }))
}

/// The name under which a way holds an environment variable. Windows ignores the case.
fn environment_name(way: &Way, name: &str) -> String {
    let set = way.context.environment.keys().find(|set| set.eq_ignore_ascii_case(name));
    set.cloned().unwrap_or_else(|| name.to_ascii_uppercase())
}

/// Runs one arm of a condition, so that what it assigns is marked as conditional.
fn in_branch(mut ways: Vec<Way>, arm: Span, run: impl FnOnce(Vec<Way>) -> Vec<Way>) -> Vec<Way> {
    let Some(outer) = ways.first().map(|way| way.branch) else { return ways };
    ways.iter_mut().for_each(|way| way.branch = Some(arm));
    let mut ways = run(ways);
    ways.iter_mut().for_each(|way| way.branch = outer);
    ways
}

fn too_deep(span: Span) -> Step {
    let reason = format!("the script is nested deeper than the limit of {MAX_NESTING} levels");
    Step::Unchecked { span, reason: reason.into() }
}

/// The place of a command or expression, from its first byte to its last.
fn span_in(script: &Text, range: Range<usize>) -> Option<Span> {
    let first = script.origin_of(range.clone())?;
    let written = script.pieces_in(range).map(|(_, origin)| origin);
    let last = written.filter(|origin| origin.hops().count() == first.hops().count()).last();
    Some(
        last.filter(|last| last.span.start >= first.span.start)
            .map_or(first.span, |last| first.span.cover(last.span)),
    )
}
