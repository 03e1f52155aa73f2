//! Text that is at fault in one command, and that other commands rely on.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{blame, duplicate_option};
use crate::model::{
    Artifact, Fact, Fate, Finding, LayerKind, OptionState, Output, Presence, Resolution, Resolved,
    Rule, Setting, Severity,
};
use crate::source::{Span, Text};

/// The places of the settings that do their work in at least one command.
#[derive(Default, Serialize, Deserialize)]
pub struct Reliance(FxHashSet<(Work, Span)>);

#[derive(PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Work {
    /// It comes from a variable or is a compiler's flag, and nothing overrides it.
    Wins,
    /// No later flag of this name is on its command line: it is a default for other commands.
    IsLast(String),
    /// It is on a command line that has no second copy of it.
    StandsAlone,
    /// It is stored in a preset or a script, and the project does not undo it.
    TakesEffect,
    /// It is on a command line, and the project does not undo it.
    IsKept,
    /// It is on a command line, and the project undoes it. Other findings of no effect, such as
    /// those of a later step, stand whatever the project keeps.
    IsUndone,
    /// A project declares the flag of this name.
    IsDeclared(String),
    /// One job gives it to a project that does not know it, and to another that may.
    MayServeAnother,
    /// It is a step that runs tests, in a job that makes some.
    FindsTests,
}

impl Reliance {
    /// Takes note of a job's commands that somebody wrote, as against those that a driver runs.
    pub fn note(&mut self, commands: &[Resolved]) {
        let written = || commands.iter().filter(|it| it.driver.is_none());
        written().for_each(|command| self.note_settings(command));
        self.note_tests(commands);
        let unknown_in = |command: &Resolved| -> Vec<Span> {
            let unknown = command.resolution.facts.iter().filter_map(|fact| match fact {
                Fact::UnknownName(unknown) => unknown.flag.span(),
                _ => None,
            });
            unknown.collect()
        };
        let mut strangers: FxHashMap<Span, FxHashSet<Option<&str>>> = FxHashMap::default();
        for command in written() {
            for span in unknown_in(command) {
                strangers.entry(span).or_default().insert(command.resolution.project.as_deref());
            }
        }
        for Resolved { invocation, resolution, .. } in written().filter(|_| !strangers.is_empty()) {
            let is_for_this = |span: &Span| {
                strangers.get(span).is_some_and(|all| !all.contains(&resolution.project.as_deref()))
            };
            let given = resolution.settings().filter_map(|setting| setting.flag.span());
            // Not even the grammar of an absent project's script is known, so it has no settings.
            let is_unread = resolution.project.is_none() && resolution.options.is_empty();
            let words = invocation.words.iter().filter(|_| is_unread).filter_map(Text::span);
            let held = |word: Span| strangers.keys().copied().filter(move |it| word.overlaps(*it));
            let given = given.chain(words.flat_map(held));
            self.0.extend(given.filter(is_for_this).map(|span| (Work::MayServeAnother, span)));
        }
    }

    fn note_tests(&mut self, commands: &[Resolved]) {
        let mut has_tests = FxHashMap::default();
        for Resolved { resolution, .. } in commands {
            let needs = resolution.needs.iter().filter(|it| it.artifact == Artifact::Tests);
            let met = needs.filter(|it| has_tests.get(&it.folder) == Some(&true));
            self.0.extend(met.map(|need| (Work::FindsTests, need.span)));
            for Output { folder, products } in &resolution.outputs {
                let tests = products.iter().find(|it| it.artifact == Artifact::Tests);
                has_tests.extend(tests.map(|it| (folder, it.presence != Presence::Absent)));
            }
        }
    }

    fn note_settings(&mut self, command: &Resolved) {
        let (resolution, is_whole) = (&command.resolution, command.is_whole());
        self.note_compiler_flags(resolution);
        for state in resolution.options.values() {
            self.note_copies(state);
            let Some(last) = state.settings.last() else { continue };
            let declared = state.spec.declared.and(last.flag.span());
            self.0.extend(declared.map(|span| (Work::IsDeclared(last.flag.name.clone()), span)));
            let shared = last.flag.origin.as_ref().filter(|origin| origin.hops().next().is_some());
            // What a driver's flag comes to is decided in the command that it runs.
            let is_final = is_whole
                && last.layer.kind == LayerKind::CommandLine
                && !command.invocation.tool.is_driver();
            let place = last.flag.span().filter(|_| is_final);
            self.0.extend(place.map(|span| (Work::IsLast(last.flag.name.clone()), span)));
            self.0.extend(shared.map(|origin| (Work::Wins, origin.span)));
            let is_undone =
                |fact: &Fact| matches!(fact, Fact::Forced(forced) if forced.flag == last.flag);
            let is_undone = resolution.facts.iter().any(is_undone);
            let work = match (last.layer.kind, is_undone) {
                (LayerKind::CommandLine, true) => Work::IsUndone,
                (_, false) if !is_whole => continue,
                (LayerKind::Stored, false) => Work::TakesEffect,
                (LayerKind::CommandLine, false) => Work::IsKept,
                _ => continue,
            };
            self.0.extend(blame::place(&last.flag).map(|span| (work, span)));
        }
    }

    fn note_compiler_flags(&mut self, resolution: &Resolution) {
        let flags = resolution.compositions.iter().flat_map(|composition| &composition.flags);
        let holding = flags.filter(|flag| flag.fate == Fate::Holds && flag.carrier.is_some());
        self.0.extend(holding.filter_map(|flag| Some((Work::Wins, flag.text.span()?))));
    }

    pub fn join(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Drops a finding whose advice would break other commands, or points it at the other copy.
    pub fn review(&self, finding: Finding) -> Option<Finding> {
        let does = |work| self.0.contains(&(work, finding.primary.span));
        match finding.rule {
            // An unknown name that is an error breaks its command, whoever else may want it.
            Rule::UnknownOption if finding.severity == Severity::Warning => {
                let is_declared = finding.flag.clone().map(Work::IsDeclared).is_some_and(does);
                let may_be_read = does(Work::MayServeAnother) && finding.fix.is_none();
                (!is_declared && !may_be_read).then_some(finding)
            }
            // The legs of a matrix share the step, and it passes in those that have no tests.
            Rule::MissingArtifact
                if finding.severity < Severity::Error && does(Work::FindsTests) =>
            {
                Some(Finding { severity: Severity::Note, ..finding })
            }
            Rule::OverriddenOption if does(Work::Wins) => None,
            Rule::OverriddenOption if finding.flag.clone().map(Work::IsLast).is_some_and(does) => {
                None
            }
            Rule::IneffectiveOption if does(Work::TakesEffect) => None,
            Rule::IneffectiveOption if does(Work::IsKept) && does(Work::IsUndone) => None,
            Rule::DuplicateOption
                if does(Work::StandsAlone)
                    && let Some(other) = finding.other_copy.clone() =>
            {
                let help = "remove the first copy: other commands rely on this one";
                let is_spare = !self.0.contains(&(Work::StandsAlone, other.span));
                is_spare.then(|| match finding.fix {
                    None if other.removal.is_none() => finding.help(
                        "other commands rely on this copy; check whether this one needs the first",
                    ),
                    _ => duplicate_option::with_removal(finding, help, other.removal),
                })
            }
            _ => Some(finding),
        }
    }

    fn note_copies(&mut self, state: &OptionState) {
        let typed = || state.settings.iter().filter(|it| it.layer.kind == LayerKind::CommandLine);
        let mut by_key: FxHashMap<_, Vec<&Setting>> = FxHashMap::default();
        typed().for_each(|setting| by_key.entry(&setting.key).or_default().push(setting));
        let only_copies = by_key.values().filter_map(|settings| {
            let (last, earlier) = settings.split_last()?;
            earlier.iter().all(|other| other.meaning != last.meaning).then_some(*last)
        });
        // Nobody can remove what an action passes.
        let fixed = typed().filter(|setting| !setting.flag.is_users());
        let places = only_copies.chain(fixed).filter_map(blame::place_of_setting);
        self.0.extend(places.map(|span| (Work::StandsAlone, span)));
    }
}
