//! Findings in, edited text out.

mod edit;
mod effect;
mod readers;
mod safety;
mod suppress;

use std::collections::BTreeMap;

use crate::model::{Edit, Finding, Fix, Severity};
use crate::project::Project;
use crate::source::{SourceFile, Sources, path};
pub use suppress::suppression;

/// One fix may uncover another. Real ones settle in two or three rounds.
const MOST_ROUNDS: usize = 10;

/// Edits a project's files in memory.
pub struct Fixer<'a> {
    pub project: &'a mut Project,
    /// Makes a text what the project reads at a path, or says why that file cannot be edited.
    pub stage: &'a dyn Fn(&str, &str) -> Result<(), String>,
}

/// The text of a file before and after its fixes.
pub struct Change {
    pub before: String,
    pub after: String,
    pub fixes: usize,
}

#[derive(Default)]
pub struct Fixed {
    /// By tree path.
    pub changes: BTreeMap<String, Change>,
    /// Why a file, by tree path, could not be edited.
    pub refusals: BTreeMap<String, String>,
}

/// A finding's fix, if it has one that may be applied: it touches no log, nothing outside the
/// project, and nothing that is only worth a note.
pub fn applicable<'a>(sources: &Sources, finding: &'a Finding) -> Option<&'a Fix> {
    let may_edit = |edit: &Edit| is_editable(&sources.get(edit.span.file));
    let fix = finding.fix.as_ref().filter(|_| finding.severity > Severity::Note)?;
    (!fix.edits.is_empty() && fix.edits.iter().all(may_edit)).then_some(fix)
}

fn is_editable(file: &SourceFile) -> bool {
    file.editable && !file.path.starts_with('<') && !path::is_absolute(&file.path)
}

/// What fixes make of the files that they touch.
pub fn changes(sources: &Sources, fixes: &[&Fix]) -> BTreeMap<String, Change> {
    let mut by_file: BTreeMap<_, Vec<&Edit>> = BTreeMap::new();
    for edit in fixes.iter().flat_map(|fix| &fix.edits) {
        by_file.entry(edit.span.file).or_default().push(edit);
    }
    let changes = by_file.into_iter().map(|(file, edits)| {
        let file = sources.get(file);
        let fixes = fixes.iter().filter(|fix| fix.edits[0].span.file == file.id).count();
        let (before, after) = (file.text.clone(), edit::apply(&file, &edits).text);
        (file.path.clone(), Change { before, after, fixes })
    });
    changes.collect()
}

impl Fixer<'_> {
    /// Fixes what `check` finds until nothing more can be fixed.
    pub fn run(&mut self, check: &dyn Fn(&Project) -> Vec<Finding>, with_unsafe: bool) -> Fixed {
        let mut fixed = Fixed::default();
        for _ in 0..MOST_ROUNDS {
            let mut findings = check(self.project);
            fixed.refusals.extend(self.review(&mut findings));
            let (mut chosen, guesses): (Vec<_>, Vec<_>) =
                findings.iter().flat_map(|each| &each.fix).partition(|fix| fix.safe);
            if with_unsafe && chosen.is_empty() {
                chosen = disjoint(guesses);
            }
            let changes = changes(&self.project.sources, &chosen);
            let is_idle = changes.values().all(|change| change.before == change.after);
            if is_idle || !self.stage_all(&changes, |change| &change.after) {
                self.stage_all(&changes, |change| &change.before);
                break;
            }
            fixed.add(changes);
        }
        fixed.changes.retain(|_, change| change.before != change.after);
        fixed
    }

    fn stage_all(
        &mut self,
        changes: &BTreeMap<String, Change>,
        side: fn(&Change) -> &String,
    ) -> bool {
        let mut is_staged = true;
        for (path, change) in changes {
            is_staged &= (self.stage)(path, side(change)).is_ok();
        }
        self.project.forget(&Vec::from_iter(changes.keys().map(String::as_str)));
        is_staged
    }
}

impl Fixed {
    fn add(&mut self, changes: BTreeMap<String, Change>) {
        for (path, mut change) in changes {
            if let Some(earlier) = self.changes.remove(&path) {
                change.before = earlier.before;
                change.fixes += earlier.fixes;
            }
            self.changes.insert(path, change);
        }
    }
}

/// Leaves out, for a later round, each fix that overlaps an earlier one.
fn disjoint(mut fixes: Vec<&Fix>) -> Vec<&Fix> {
    let mut taken = BTreeMap::new();
    fixes.retain(|fix| {
        let is_free = fix.edits.iter().all(|Edit { span, .. }| {
            let nearest = taken.range((span.file, 0)..=(span.file, span.end)).next_back();
            nearest.is_none_or(|(_, end)| *end < span.start)
        });
        let spans = fix.edits.iter().map(|edit| edit.span).filter(|_| is_free);
        taken.extend(spans.map(|span| ((span.file, span.start), span.end)));
        is_free
    });
    fixes
}
