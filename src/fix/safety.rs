//! Decides which fixes are safe. `check`, `--fix` and the editor all go by this one verdict.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::effect::{Effect, Start, start_of, written_jobs};
use super::readers::{self, Readers};
use super::{Fixer, applicable, edit};
use crate::model::{Edit, Finding, Rule};
use crate::project::{Project, Store, Worth, search};
use crate::source::{Basis, SourceFile, Span, Team, pattern};

const HAS_READERS: &str = "more than build commands may read this text";
const CHANGES_STRUCTURE: &str = "the edit changes how the text around it is read";
const CHANGES_COMMAND: &str = "a command may not do the same afterwards";

/// No tree path of a file on disk starts so.
const KEY: &str = "/fixes";

/// The position of a finding, and why its fix is not safe.
type Doubt = (usize, &'static str);

/// The fixes of one file that are still thought safe.
struct Trial {
    file: Arc<SourceFile>,
    /// With the positions of their findings.
    edits: Vec<(usize, Edit)>,
    /// The commands that get the text of each edit, and that no edit to a stored flag can change.
    commands: FxHashMap<Span, FxHashSet<Start>>,
    /// The files whose commands use the edited text. None for comments.
    witnesses: Vec<String>,
    wanted: Effect,
}

impl Fixer<'_> {
    /// Leaves `safe` set only on the fixes that are so, together. Returns why a file, by tree
    /// path, cannot be edited at all.
    pub fn review(&mut self, findings: &mut [Finding]) -> BTreeMap<String, String> {
        self.review_with(findings, None)
    }

    /// Takes the verdicts from the store, if it has them for the same findings.
    pub fn review_with(
        &mut self,
        findings: &mut [Finding],
        store: Option<&dyn Store>,
    ) -> BTreeMap<String, String> {
        let refusals = self.drop_impossible(findings);
        let is_safe = |finding: &&mut Finding| finding.fix.as_ref().is_some_and(|fix| fix.safe);
        let mut findings: Vec<_> = findings.iter_mut().filter(is_safe).collect();
        let asked: Vec<Finding> = findings.iter().map(|finding| Finding::clone(finding)).collect();
        let earlier: Option<(Vec<Finding>, Vec<_>)> =
            store.and_then(|store| store.recall(&self.project.sources, KEY));
        let doubts = earlier.filter(|it| it.0 == asked).map(|it| it.1).unwrap_or_else(|| {
            let (doubts, basis) = Basis::record(|| self.doubts(&asked));
            if let Some(store) = store {
                store.keep(&self.project.sources, KEY, &(&asked, &doubts), basis, Worth::Much);
            }
            doubts.into_iter().map(|(position, reason)| (position, reason.to_owned())).collect()
        });
        for (position, reason) in doubts {
            findings[position].doubt_fix(&reason);
        }
        refusals
    }

    fn doubts(&mut self, findings: &[Finding]) -> Vec<Doubt> {
        let team = Team::default();
        let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (position, finding) in findings.iter().enumerate() {
            for edit in finding.fix.iter().flat_map(|fix| &fix.edits) {
                by_file.entry(edit.span.file).or_default().push((position, edit.clone()));
            }
        }
        let project: &Project = self.project;
        let (mut trials, doubts): (Vec<_>, Vec<_>) = (by_file.into_par_iter())
            .map(|(file, edits)| {
                team.work(|| Trial::prepare(project, project.sources.get(file), edits, findings))
            })
            .unzip();
        let mut doubts = doubts.concat();
        trials.retain(|trial| !trial.edits.is_empty() && !trial.witnesses.is_empty());

        // All at once, as they nearly always pass.
        let mut effects = self.effects(&trials, &team);
        let culprits = take_culprits(&mut trials, &effects);
        if !culprits.is_empty() {
            trials.retain(|trial| !trial.edits.is_empty());
            effects = self.effects(&trials, &team);
        }
        doubts.extend(culprits);
        for (trial, _) in trials.iter().zip(effects).filter(|(it, now)| !now.is_same(&it.wanted)) {
            self.sift(trial, &trial.edits, &mut Vec::new(), &mut doubts);
        }
        doubts
    }

    /// What the witnesses of each trial come to with the edits of all.
    fn effects(&mut self, trials: &[Trial], team: &Team) -> Vec<Effect> {
        self.put(trials.iter().map(|trial| (&*trial.file, trial.text_after(&trial.edits))));
        let project: &Project = self.project;
        let effects = trials.par_iter().map(|trial| team.work(|| trial.effect(project))).collect();
        self.put(trials.iter().map(|trial| (&*trial.file, trial.file.text.clone())));
        effects
    }

    /// Staging a file's present text shows whether it can be edited at all.
    fn drop_impossible(&self, findings: &mut [Finding]) -> BTreeMap<String, String> {
        let mut verdicts = BTreeMap::new();
        for finding in findings {
            let can_edit = |edit: &Edit| {
                let file = self.project.sources.get(edit.span.file);
                let stage = || (self.stage)(&file.path, &file.text).err();
                verdicts.entry(file.path.clone()).or_insert_with(stage).is_none()
            };
            let fix = applicable(&self.project.sources, finding);
            if !fix.is_some_and(|fix| fix.edits.iter().all(can_edit)) {
                finding.fix = None;
            }
        }
        verdicts.into_iter().filter_map(|(path, why)| Some((path, why?))).collect()
    }

    /// Accepts the edits if they pass beside those accepted so far, and else tries each half.
    fn sift(
        &mut self,
        trial: &Trial,
        edits: &[(usize, Edit)],
        accepted: &mut Vec<(usize, Edit)>,
        doubts: &mut Vec<Doubt>,
    ) {
        self.put([(&*trial.file, trial.text_after(&[accepted.as_slice(), edits].concat()))]);
        let passes = trial.effect(self.project).is_same(&trial.wanted);
        self.put([(&*trial.file, trial.file.text.clone())]);
        match edits {
            _ if passes => accepted.extend_from_slice(edits),
            [] => {}
            [(position, _)] => doubts.push((*position, CHANGES_COMMAND)),
            _ => {
                let (first, second) = edits.split_at(edits.len() / 2);
                self.sift(trial, first, accepted, doubts);
                self.sift(trial, second, accepted, doubts);
            }
        }
    }

    fn put<'f>(&mut self, texts: impl IntoIterator<Item = (&'f SourceFile, String)>) {
        let mut paths = Vec::new();
        for (file, text) in texts {
            // A file that cannot be staged has lost its fixes already.
            _ = (self.stage)(&file.path, &text);
            paths.push(file.path.as_str());
        }
        self.project.forget(&paths);
    }
}

/// Takes out each edit that is the only one in a command which has changed. That spares each a
/// trial of its own.
fn take_culprits(trials: &mut [Trial], effects: &[Effect]) -> Vec<Doubt> {
    let mut edit_counts: FxHashMap<Start, usize> = FxHashMap::default();
    for start in trials.iter().flat_map(|trial| trial.commands.values().flatten()) {
        *edit_counts.entry(start.clone()).or_default() += 1;
    }
    let mut doubts = Vec::new();
    for (Trial { edits, commands, wanted, .. }, effect) in trials.iter_mut().zip(effects) {
        let changed = wanted.changed_in(effect);
        let is_culprit = |(_, edit): &mut (usize, Edit)| {
            commands[&edit.span].iter().any(|it| changed.contains(it) && edit_counts[it] == 1)
        };
        doubts.extend(edits.extract_if(.., is_culprit).map(|it| (it.0, CHANGES_COMMAND)));
    }
    doubts
}

impl Trial {
    /// Also gives the fixes that fail before any command is resolved again.
    fn prepare(
        project: &Project,
        file: Arc<SourceFile>,
        mut edits: Vec<(usize, Edit)>,
        findings: &[Finding],
    ) -> (Self, Vec<Doubt>) {
        let is_flag = |position: usize| findings[position].rule != Rule::UnusedSuppression;
        let mut witnesses = Vec::new();
        for (position, _) in edits.iter().filter(|(position, _)| is_flag(*position)) {
            // A script that is only ever sourced or included has no job of its own.
            let start = findings[*position].commands.iter().take(2);
            let start = start.map(|span| project.sources.get(span.file).path.clone()).next_back();
            witnesses.extend(start.into_iter().chain([file.path.clone()]));
        }
        if edits.iter().any(|(_, edit)| !edit.replacement.is_empty()) {
            witnesses.extend(files_that_pick_versions(project));
        }
        witnesses.sort();
        witnesses.dedup();
        let jobs = written_jobs(project, &witnesses);
        let readers = Readers::new(project, &jobs);
        let is_shared = |(at, edit): &mut (usize, Edit)| is_flag(*at) && !readers.are_known(edit);
        let mut doubts: Vec<_> =
            edits.extract_if(.., is_shared).map(|(position, _)| (position, HAS_READERS)).collect();
        let all: Vec<_> = edits.iter().map(|(_, edit)| edit).collect();
        let misfits = edit::apply(&file, &all).misfits;
        let misfits = edits.extract_if(.., |(_, edit)| misfits.contains(&edit.span));
        doubts.extend(misfits.map(|(position, _)| (position, CHANGES_STRUCTURE)));
        let starts = |(_, edit): &(usize, Edit)| {
            let commands = readers.commands(edit).filter(|it| !it.invocation.tool.has_sections);
            (edit.span, commands.filter_map(|it| start_of(project, it)).collect())
        };
        let commands = edits.iter().map(starts).collect();
        (Self { file, edits, commands, witnesses, wanted: Effect::of(project, &jobs) }, doubts)
    }

    fn text_after(&self, edits: &[(usize, Edit)]) -> String {
        edit::apply(&self.file, &edits.iter().map(|(_, edit)| edit).collect::<Vec<_>>()).text
    }

    fn effect(&self, project: &Project) -> Effect {
        Effect::of(project, &written_jobs(project, &self.witnesses))
    }
}

/// The jobs that may run a renamed flag on a Bazel other than the workspace's.
fn files_that_pick_versions(project: &Project) -> Vec<String> {
    let picks = |path: &&String| {
        let file = readers::is_script(path).then(|| project.sources.load(path).ok()).flatten();
        file.is_some_and(|file| pattern!("(?i-u)bazel[_-]*version").is_match(&file.text))
    };
    let scripts = project.files_like(&readers::SCRIPTS);
    search("bazel", || scripts.into_iter().filter(picks).cloned().collect())
}
