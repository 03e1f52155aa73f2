//! Writes the comment that hides a finding, for `--add-ignore` and the editor.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::effect::{Effect, written_jobs};
use super::{Change, Fixed, Fixer, is_editable};
use crate::filter::comment;
use crate::model::{Edit, Finding, Rule, Severity};
use crate::project::Project;
use crate::source::{SourceFile, Sources, Span};
use crate::syntax::comment_line;

/// Each try parses the file.
const MOST_TRIES: usize = 40;

impl Fixer<'_> {
    /// Adds a comment for each finding that has a harmless place for one.
    pub fn suppress(&mut self, findings: &[Finding]) -> Fixed {
        let sources = &self.project.sources;
        let placed: Vec<_> = (findings.par_iter())
            .filter(|finding| finding.severity > Severity::Note)
            .filter_map(|finding| Some((suppression(sources, finding)?, finding)))
            .collect();
        let mut by_file: BTreeMap<_, (BTreeSet<_>, BTreeSet<_>)> = BTreeMap::new();
        for (Edit { span, replacement }, finding) in placed {
            let (comments, witnesses) = by_file.entry(span.file).or_default();
            comments.insert((span.start as usize, replacement));
            let places = finding.commands.iter().take(2).chain([&span]);
            witnesses.extend(places.map(|place| sources.get(place.file).path.clone()));
        }
        let trials = by_file.into_iter().map(|(file, (comments, witnesses))| {
            let file = sources.get(file);
            let mut after = file.text.clone();
            comments.iter().rev().for_each(|(at, comment)| after.insert_str(*at, comment));
            let change = Change { before: file.text.clone(), after, fixes: comments.len() };
            (file.path.clone(), change, Vec::from_iter(witnesses))
        });
        let mut fixed = Fixed::default();
        for (path, change, witnesses) in trials.collect::<Vec<_>>() {
            match self.stage_if_harmless(&path, &change, &witnesses) {
                Ok(()) => _ = fixed.changes.insert(path, change),
                Err(reason) => _ = fixed.refusals.insert(path, reason),
            }
        }
        fixed
    }

    fn stage_if_harmless(
        &mut self,
        path: &str,
        change: &Change,
        witnesses: &[String],
    ) -> Result<(), String> {
        let effect = |project: &Project| Effect::of(project, &written_jobs(project, witnesses));
        let wanted = effect(self.project);
        (self.stage)(path, &change.after)?;
        self.project.forget(&[path]);
        if effect(self.project).is_same(&wanted) {
            return Ok(());
        }
        (self.stage)(path, &change.before)?;
        self.project.forget(&[path]);
        Err("a command may not do the same with a comment".to_owned())
    }
}

/// The insertion of a comment that hides this finding, and no other flag's. It stands as close
/// above the text at fault as the file's syntax allows, or else above the command.
pub fn suppression(sources: &Sources, finding: &Finding) -> Option<Edit> {
    if matches!(finding.rule, Rule::SyntaxError | Rule::UnusedSuppression) {
        return None;
    }
    let words = comment::words_for(sources, finding)?;
    let mut places = std::iter::once(&finding.primary.span).chain(finding.commands.first());
    places.find_map(|place| above(&sources.get(place.file), *place, &words))
}

fn above(file: &SourceFile, place: Span, words: &str) -> Option<Edit> {
    if !is_editable(file) {
        return None;
    }
    let upwards = (1..=file.position(place.start as usize).line).rev();
    let remarks = upwards.filter_map(|line| comment_line::above(file, line, words));
    let fitting = remarks.take(MOST_TRIES).find(|remark| {
        let moved = place.start as usize + remark.text.len();
        let is_cover = |comment: &comment::Comment| {
            remark.range().contains(&(comment.span.start as usize))
                && comment.covers.range().contains(&moved)
        };
        comment::find(&remark.added_to(file)).iter().any(is_cover) && remark.is_harmless(file)
    })?;
    Some(Edit { span: file.span(fitting.at..fitting.at), replacement: fitting.text })
}
