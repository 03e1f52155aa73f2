//! Text that is at fault in one command, and that other commands rely on.

use rustc_hash::{FxHashMap, FxHashSet};

use super::blame;
use crate::model::{Coverage, Fact, Finding, LayerKind, OptionState, Resolution, Rule, Setting};
use crate::source::Span;

/// The places of the settings that do their work in at least one command.
#[derive(Default)]
pub struct Reliance(FxHashSet<(Work, Span)>);

#[derive(PartialEq, Eq, Hash)]
enum Work {
    /// It comes from a variable, and nothing overrides it.
    Wins,
    /// It is on a command line that has no second copy of it.
    StandsAlone,
    /// It is stored in a preset or a script, and the project does not undo it.
    TakesEffect,
    /// It is on a command line, and the project does not undo it.
    IsKept,
    /// It is on a command line, and the project undoes it. Other findings of no effect, such as
    /// those of a later step, stand whatever the project keeps.
    IsUndone,
}

impl Reliance {
    /// Takes note of a command that somebody wrote, as against one that a driver runs.
    pub fn note(&mut self, resolution: &Resolution) {
        for state in resolution.options.values() {
            self.note_copies(state);
            let Some(last) = state.settings.last() else { continue };
            let shared = last.flag.origin.as_ref().filter(|origin| origin.hops().next().is_some());
            self.0.extend(shared.map(|origin| (Work::Wins, origin.span)));
            let is_undone =
                |fact: &Fact| matches!(fact, Fact::Forced(forced) if forced.flag == last.flag);
            let is_undone = resolution.facts.iter().any(is_undone);
            let work = match (last.layer.kind, is_undone) {
                (LayerKind::CommandLine, true) => Work::IsUndone,
                (_, false) if resolution.coverage != Coverage::Full => continue,
                (LayerKind::Stored, false) => Work::TakesEffect,
                (LayerKind::CommandLine, false) => Work::IsKept,
                _ => continue,
            };
            self.0.extend(blame::place(&last.flag).map(|span| (work, span)));
        }
    }

    pub fn join(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Drops a finding whose advice would break other commands, or points it at the other copy.
    pub fn review(&self, finding: Finding) -> Option<Finding> {
        let does = |work| self.0.contains(&(work, finding.primary.span));
        match finding.rule {
            Rule::OverriddenOption if does(Work::Wins) => None,
            Rule::IneffectiveOption if does(Work::TakesEffect) => None,
            Rule::IneffectiveOption if does(Work::IsKept) && does(Work::IsUndone) => None,
            Rule::DuplicateOption
                if does(Work::StandsAlone)
                    && let Some(other) = finding.other_copy.clone() =>
            {
                let help = "remove the first copy: other commands rely on this one";
                let is_spare = !self.0.contains(&(Work::StandsAlone, other.span));
                is_spare.then(|| finding.help(help).fix(other.removal))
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
