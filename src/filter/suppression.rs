//! Hides the findings that comments suppress, and reports the comments that hide nothing.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Scope;
use super::comment::{self, Comment};
use crate::analysis::{Command, Report};
use crate::config::suggest_rule;
use crate::model::{Coverage, Finding, Fix, Medium, Rule, Severity, Tool};
use crate::source::{FileId, SourceFile, Sources, Span, path};

/// Returns how many findings it hid.
pub fn apply(sources: &Sources, scope: &Scope, report: &mut Report) -> usize {
    let sections = (report.commands.iter().map(|command| &command.invocation))
        .filter(|each| each.tool == Tool::Bazel && each.context.medium == Medium::Stored)
        .map(|each| each.span)
        .collect();
    let (by_file, used) = Default::default();
    let mut suppressions = Suppressions { sources, sections, by_file, used };
    let found = report.findings.len();
    report.findings.retain(|finding| !suppressions.hide(finding));
    let hidden = found - report.findings.len();

    let mut unused = Vec::new();
    for file in report.files.iter().filter_map(|path| sources.loaded(path)) {
        let comments = suppressions.of(file.id);
        if comments.is_empty() || !was_read_in_full(&file, report) {
            continue;
        }
        let judged = comments.iter().filter(|each| can_judge(each, &file, scope, &report.commands));
        unused.extend(judged.flat_map(|comment| suppressions.faults(comment, &file)));
    }
    unused.retain(|finding| !suppressions.hide(finding));
    report.findings.append(&mut unused);
    hidden
}

struct Suppressions<'a> {
    sources: &'a Sources,
    /// The commands that stand for rc sections. A comment above a first line is for that line.
    sections: FxHashSet<Span>,
    by_file: FxHashMap<FileId, Arc<[Comment]>>,
    /// The rule names, within comments, that hid something.
    used: FxHashSet<Span>,
}

impl Suppressions<'_> {
    fn of(&mut self, file: FileId) -> Arc<[Comment]> {
        let comments = self.by_file.entry(file).or_insert_with(|| {
            let file = self.sources.get(file);
            if file.editable { comment::find(&file).into() } else { Arc::default() }
        });
        comments.clone()
    }

    /// A comment hides a finding if it covers the place to edit, the command or one of its callers.
    fn hide(&mut self, finding: &Finding) -> bool {
        let mut hidden = false;
        let commands = finding.commands.iter().filter(|span| !self.sections.contains(span));
        let places: Vec<_> = std::iter::once(&finding.primary.span).chain(commands).collect();
        for place in places {
            let (comments, file) = (self.of(place.file), self.sources.get(place.file));
            let covering = comments.iter().filter(|comment| covers(comment, *place));
            for name in covering.flat_map(|comment| &comment.names) {
                if file.text[name.range()] == *finding.rule.name() {
                    self.used.insert(*name);
                    hidden = true;
                }
            }
        }
        hidden
    }

    fn faults(&self, comment: &Comment, file: &SourceFile) -> Vec<Finding> {
        let fault = |span, message: String| {
            Finding::new(Rule::UnusedSuppression, Severity::Warning, span, message)
        };
        if comment.names.is_empty() {
            let finding = fault(comment.span, "this suppression names no rule".to_owned());
            return vec![finding.help("write `flaglint: ignore[rule]`, with the rule to hide")];
        }
        let is_needless = |name: &Span| {
            Rule::from_name(&file.text[name.range()]).is_some() && !self.used.contains(name)
        };
        let mut faults = Vec::new();
        for (position, span) in comment.names.iter().enumerate() {
            let name = &file.text[span.range()];
            if Rule::from_name(name).is_none() {
                let message = format!("this suppression names `{name}`, which is not a rule");
                faults.push(fault(*span, message).help(suggest_rule(name)));
            } else if is_needless(span) && name != Rule::UnusedSuppression.name() {
                let is_whole = comment.names.iter().all(is_needless);
                let finding = fault(*span, format!("this suppression of `{name}` hides nothing"));
                faults.push(finding.help("remove it").fix(removal(comment, position, is_whole)));
            }
        }
        faults
    }
}

/// Removes the whole comment, or one name with its comma.
fn removal(comment: &Comment, position: usize, is_whole: bool) -> Option<Fix> {
    let name = comment.names[position];
    let span = match (position.checked_sub(1), comment.names.get(position + 1)) {
        _ if is_whole => comment.is_removable.then_some(comment.span)?,
        (_, Some(next)) => Span { end: next.start, ..name },
        (previous, None) => Span { start: comment.names[previous?].end, ..name },
    };
    Some(Fix::safe("Remove the unused suppression", span, ""))
}

fn covers(comment: &Comment, place: Span) -> bool {
    comment.covers.contains(Span { end: place.start, ..place })
}

fn was_read_in_full(file: &SourceFile, report: &Report) -> bool {
    let is_broken = |finding: &Finding| {
        finding.rule == Rule::SyntaxError && finding.primary.span.file == file.id
    };
    !report.findings.iter().any(is_broken)
        && report.problems.iter().all(|problem| problem.path != file.path)
}

/// Whether a comment that hid nothing here is certain to hide nothing at all.
fn can_judge(comment: &Comment, file: &SourceFile, scope: &Scope, commands: &[Command]) -> bool {
    let at = |is_wanted: &dyn Fn(Span) -> bool| -> Vec<&Command> {
        let is_there = |command: &&Command| {
            let invocation = &command.invocation;
            is_wanted(invocation.span) || invocation.callers.iter().any(|span| is_wanted(*span))
        };
        commands.iter().filter(is_there).collect()
    };
    let mut concerned = at(&|span| covers(comment, span));
    let is_document = ["md", "markdown", "mdx", "rst"].contains(&path::extension(&file.path));
    if concerned.is_empty() && is_document && !comment.is_markup {
        // The page may be showing how to write such a comment.
        return false;
    }
    if scope.is_whole_project() {
        return true;
    }
    // A caller that was not checked may fill in what is unknown, or use a variable set here.
    if concerned.is_empty() {
        concerned = at(&|span| span.file == file.id);
    }
    !concerned.is_empty()
        && concerned.iter().all(|command| !matches!(command.coverage, Coverage::Partial(_)))
}
