//! Hides the findings that comments suppress, and reports the comments that hide nothing.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Scope;
use super::comment::{self, Comment};
use crate::graph::Command;
use crate::model::{Coverage, Finding, Fix, Rule};
use crate::rules::{Report, unused_suppression};
use crate::source::{FileId, SourceFile, Sources, Span};
use crate::syntax::outline::{self, Language};

/// Returns how many findings it hid.
pub fn apply(sources: &Sources, scope: &Scope, report: &mut Report) -> usize {
    let sections = report
        .commands
        .iter()
        .filter(|each| each.tool.has_sections && each.is_of_tool)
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
        for comment in comments.iter() {
            let concerned = concerned(comment, &report.commands);
            let nearby = if concerned.is_empty() {
                &commands_of(&file, &report.commands)
            } else {
                &concerned
            };
            if !can_judge(comment, &file, scope, &concerned, nearby) {
                continue;
            }
            let mut faults = suppressions.faults(comment, &file);
            if faults.is_empty() || !outline::is_comment(&file, comment.span.range()) {
                continue;
            }
            if let Some(reason) = doubt(comment, &file, scope, &concerned, nearby) {
                let fixable = faults.iter_mut().filter(|fault| fault.fix.is_some());
                fixable.for_each(|fault| fault.doubt_fix(reason));
            }
            unused.append(&mut faults);
        }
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
                if comment::is_name_of(&file.text[name.range()], self.sources, finding) {
                    self.used.insert(*name);
                    hidden = true;
                }
            }
        }
        hidden
    }

    fn faults(&self, comment: &Comment, file: &SourceFile) -> Vec<Finding> {
        if comment.names.is_empty() {
            return vec![unused_suppression(comment.span, None, None)];
        }
        let rule = |name: &Span| Rule::from_name(comment::split_name(&file.text[name.range()]).0);
        let is_needless = |name: &Span| rule(name).is_some() && !self.used.contains(name);
        let mut faults = Vec::new();
        for (position, span) in comment.names.iter().enumerate() {
            let name = &file.text[span.range()];
            if rule(span).is_none() {
                faults.push(unused_suppression(*span, Some(comment::split_name(name).0), None));
            } else if is_needless(span) && rule(span) != Some(Rule::UnusedSuppression) {
                let is_whole = comment.names.iter().all(is_needless);
                let removal = removal(comment, position, is_whole);
                faults.push(unused_suppression(*span, Some(name), removal));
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

/// The commands that a comment covers: themselves, one of their callers or one of their words.
fn concerned<'a>(comment: &Comment, commands: &'a [Command]) -> Vec<&'a Command> {
    let is_covered = |command: &&Command| {
        let mut places = command.words.iter().chain(&command.callers).chain([&command.span]);
        places.any(|place| covers(comment, *place))
    };
    commands.iter().filter(is_covered).collect()
}

fn commands_of<'a>(file: &SourceFile, commands: &'a [Command]) -> Vec<&'a Command> {
    let is_there = |command: &&Command| {
        let mut places = command.callers.iter().chain([&command.span]);
        places.any(|span| span.file == file.id)
    };
    commands.iter().filter(is_there).collect()
}

/// Whether there is ground to say that a comment which hid nothing here hides nothing at all.
fn can_judge(
    comment: &Comment,
    file: &SourceFile,
    scope: &Scope,
    concerned: &[&Command],
    nearby: &[&Command],
) -> bool {
    let is_document = matches!(Language::of(file), Language::Markdown | Language::Restructured);
    if concerned.is_empty() && is_document && !comment.is_markup {
        // The page may be showing how to write such a comment.
        return false;
    }
    if concerned.iter().any(|command| command.coverage == Coverage::Skipped) {
        return false;
    }
    // Code that is not in sight may read the flag, or its option may just have been removed.
    let names_flag = comment.names.iter().any(|name| file.text[name.range()].contains(':'));
    if names_flag && concerned.iter().any(|command| command.coverage == Coverage::Partial) {
        return false;
    }
    if scope.is_whole_project() {
        return true;
    }
    // A caller that was not checked may fill in what is unknown, or use a variable set here.
    let is_open = |it: &&Command| it.coverage == Coverage::Partial || it.has_unknown_word;
    !nearby.is_empty() && !nearby.iter().any(is_open)
}

/// Why the removal of a comment that seems unused is not safe.
fn doubt(
    comment: &Comment,
    file: &SourceFile,
    scope: &Scope,
    concerned: &[&Command],
    nearby: &[&Command],
) -> Option<&'static str> {
    let is_in_full = |it: &&Command| it.coverage == Coverage::Full && !it.has_unknown_word;
    let is_self_contained = concerned.iter().any(|it| covers(comment, it.span))
        && !file.text[comment.covers.range()].contains(['$', '%']);
    let start = comment.span.start as usize;
    let code = file.text[file.line_range_at(start).start..start].trim();
    if !nearby.iter().all(is_in_full) {
        Some("a command that it may be meant for was not checked in full")
    } else if !scope.is_whole_project() && !is_self_contained {
        Some("a file that was not checked may need it")
    } else if code.contains('=') && Language::of(file) == Language::Other || code.ends_with('&') {
        // In a Makefile, the blanks before a comment are part of a variable's value.
        Some("the text before it may be read differently without it")
    } else {
        None
    }
}
