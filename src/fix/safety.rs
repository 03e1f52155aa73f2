//! Decides which fixes are safe. `check`, `--fix` and the editor all go by this one verdict.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::effect::{Effect, Start, start_of, written_jobs};
use super::readers::{self, Readers};
use super::{Fixer, applicable, edit};
use crate::model::{Edit, Finding, Rule};
use crate::project::{Project, Store, Worth, search};
use crate::source::{Basis, SourceFile, Span, pattern};

const HAS_READERS: &str = "more than build commands may read this text";
const CHANGES_STRUCTURE: &str = "the edit changes how the text around it is read";
const CHANGES_COMMAND: &str = "a command may not do the same afterwards";

/// Starts a key in the store. No tree path of a file on disk starts so.
const KEY: &str = "/fixes/";

/// The position of a finding among those of its file, and why its fix is not safe.
type Doubt = (usize, String);

/// The fixes of one file. Their verdicts do not depend on those of another.
struct Trial {
    file: Arc<SourceFile>,
    /// Those that are still thought safe, with the positions of their findings.
    edits: Vec<(usize, Edit)>,
    doubts: Vec<Doubt>,
    /// The commands that get the text of each edit.
    commands: FxHashMap<Span, FxHashSet<Start>>,
    /// The files whose commands use the edited text. None for comments.
    witnesses: Vec<String>,
    /// The files that those commands rest on.
    read: FxHashSet<Arc<str>>,
    wanted: Effect,
    bases: Vec<Arc<Basis>>,
}

impl Fixer<'_> {
    /// Leaves `safe` set only on the fixes that are so. Returns why a file, by tree path, cannot
    /// be edited at all.
    pub fn review(&mut self, findings: &mut [Finding]) -> BTreeMap<String, String> {
        self.review_with(findings, None)
    }

    /// Takes a file's verdicts from the store, if it has them for the same findings.
    pub fn review_with(
        &mut self,
        findings: &mut [Finding],
        store: Option<&dyn Store>,
    ) -> BTreeMap<String, String> {
        let refusals = self.drop_impossible(findings);
        let project: &Project = self.project;
        let mut by_file: BTreeMap<_, (Arc<SourceFile>, Vec<usize>, Vec<Finding>)> = BTreeMap::new();
        for (position, finding) in findings.iter().enumerate() {
            let edits = finding.fix.iter().filter(|fix| fix.safe).flat_map(|fix| &fix.edits);
            for id in BTreeSet::from_iter(edits.map(|edit| edit.span.file)) {
                let file = project.sources.get(id);
                let entry = by_file.entry(format!("{KEY}{}", file.path));
                let (_, positions, asked) = entry.or_insert((file, Vec::new(), Vec::new()));
                positions.push(position);
                asked.push(finding.clone());
            }
        }
        let (mut verdicts, mut open) = (BTreeMap::new(), Vec::new());
        for (key, (file, _, asked)) in &by_file {
            let earlier: Option<(Vec<Finding>, Vec<Doubt>)> =
                store.and_then(|store| store.recall(&project.sources, key));
            match earlier.filter(|(findings, _)| findings == asked) {
                Some((_, doubts)) => _ = verdicts.insert(key, doubts),
                None => open.push((key, file, asked)),
            }
        }
        let prepare = |(_, file, asked): &(_, &Arc<SourceFile>, &Vec<Finding>)| {
            let (mut trial, basis) = Basis::record(|| Trial::prepare(project, file, asked));
            trial.bases.push(basis);
            trial
        };
        let mut trials: Vec<_> = open.par_iter().map(prepare).collect();
        self.decide(&mut trials);
        for ((key, _, asked), Trial { doubts, bases, .. }) in open.into_iter().zip(trials) {
            if let Some(store) = store {
                let basis = Arc::new(Basis::new(FxHashMap::default(), bases));
                store.keep(&self.project.sources, key, &(asked, &doubts), basis, Worth::Much);
            }
            verdicts.insert(key, doubts);
        }
        for (key, doubts) in verdicts {
            let positions = &by_file[key].1;
            doubts.iter().for_each(|(at, reason)| findings[positions[*at]].doubt_fix(reason));
        }
        refusals
    }

    /// Tries all files at once, but for those that another's commands read.
    fn decide(&mut self, trials: &mut [Trial]) {
        let read = trials.iter().flat_map(|it| it.read.iter().filter(|at| ***at != it.file.path));
        let shared: FxHashSet<_> = read.cloned().collect();
        let open = trials.iter_mut().filter(|it| !it.edits.is_empty() && !it.witnesses.is_empty());
        let (alone, others): (Vec<_>, _) = open.partition(|it| shared.contains(&*it.file.path));
        for mut batch in alone.into_iter().map(|trial| vec![trial]).chain([others]) {
            self.put(batch.iter().map(|it| (&*it.file, it.text_after(&it.edits))));
            let project: &Project = self.project;
            let effects: Vec<_> = batch.par_iter_mut().map(|it| it.effect(project)).collect();
            self.put(batch.iter().map(|it| (&*it.file, it.file.text.clone())));
            for (trial, effect) in batch.into_iter().zip(effects) {
                if !effect.is_same(&trial.wanted) {
                    trial.blame(&effect);
                    let edits = std::mem::take(&mut trial.edits);
                    self.sift(trial, &edits);
                }
            }
        }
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
    fn sift(&mut self, trial: &mut Trial, edits: &[(usize, Edit)]) {
        if edits.is_empty() {
            return;
        }
        self.put([(&*trial.file, trial.text_after(&[trial.edits.as_slice(), edits].concat()))]);
        let passes = trial.effect(self.project).is_same(&trial.wanted);
        self.put([(&*trial.file, trial.file.text.clone())]);
        match edits {
            _ if passes => trial.edits.extend_from_slice(edits),
            [(position, _)] => trial.doubts.push((*position, CHANGES_COMMAND.into())),
            _ => {
                let (first, second) = edits.split_at(edits.len() / 2);
                self.sift(trial, first);
                self.sift(trial, second);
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

impl Trial {
    /// Already doubts the fixes that fail before any command is resolved again.
    fn prepare(project: &Project, file: &Arc<SourceFile>, findings: &[Finding]) -> Self {
        let mut edits = Vec::new();
        for (position, finding) in findings.iter().enumerate() {
            let all = finding.fix.iter().flat_map(|fix| &fix.edits);
            edits.extend(all.filter(|it| it.span.file == file.id).map(|it| (position, it.clone())));
        }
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
        let (jobs, of_jobs) = Basis::record(|| written_jobs(project, &witnesses));
        let readers = Readers::new(project, &jobs);
        let is_shared = |(at, edit): &mut (usize, Edit)| is_flag(*at) && !readers.are_known(edit);
        let mut doubts: Vec<_> = edits
            .extract_if(.., is_shared)
            .map(|(position, _)| (position, HAS_READERS.into()))
            .collect();
        let all: Vec<_> = edits.iter().map(|(_, edit)| edit).collect();
        let misfits = edit::apply(file, &all).misfits;
        let misfits = edits.extract_if(.., |(_, edit)| misfits.contains(&edit.span));
        doubts.extend(misfits.map(|(position, _)| (position, CHANGES_STRUCTURE.into())));
        let starts = |(_, edit): &(usize, Edit)| {
            (edit.span, readers.commands(edit).filter_map(|it| start_of(project, it)).collect())
        };
        Self {
            file: file.clone(),
            commands: edits.iter().map(starts).collect(),
            edits,
            doubts,
            witnesses,
            read: of_jobs.texts_read(),
            wanted: Effect::of(project, &jobs),
            bases: vec![of_jobs],
        }
    }

    /// Doubts each edit that is the only one in a command which has changed. That spares each a
    /// trial of its own.
    fn blame(&mut self, effect: &Effect) {
        let mut edit_counts: FxHashMap<&Start, usize> = FxHashMap::default();
        self.commands.values().flatten().for_each(|it| *edit_counts.entry(it).or_default() += 1);
        let changed = self.wanted.changed_in(effect);
        let is_culprit = |(_, edit): &mut (usize, Edit)| {
            self.commands[&edit.span].iter().any(|it| changed.contains(it) && edit_counts[it] == 1)
        };
        let culprits = self.edits.extract_if(.., is_culprit);
        self.doubts.extend(culprits.map(|(position, _)| (position, CHANGES_COMMAND.into())));
    }

    fn text_after(&self, edits: &[(usize, Edit)]) -> String {
        edit::apply(&self.file, &edits.iter().map(|(_, edit)| edit).collect::<Vec<_>>()).text
    }

    fn effect(&mut self, project: &Project) -> Effect {
        let (effect, basis) =
            Basis::record(|| Effect::of(project, &written_jobs(project, &self.witnesses)));
        self.bases.push(basis);
        effect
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
