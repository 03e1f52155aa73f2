//! Judges a schema's conditions against a resolution, with three values.

use crate::languages::cmake;
use crate::model::{Invocation, LayerKind, OptionState, OptionType, Resolution, Tool, Value};
use crate::schema::constraint::{Condition, Term};
use crate::source::{Flag, Stance, UNKNOWN, UNKNOWN_WORDS, has_unknown};
use crate::tools::cmake::CMAKE;

pub enum Truth {
    /// With the flags, given or absent, that make it so.
    Yes(Vec<Flag>),
    No,
    Unknown,
}

pub struct Conditions<'a> {
    resolution: &'a Resolution,
    tool: Tool,
    /// An unknown word may hold any option that is not given.
    is_complete: bool,
}

impl<'a> Conditions<'a> {
    pub fn new(invocation: &Invocation, resolution: &'a Resolution) -> Self {
        let may_be_flag = |word: &str| {
            word.contains(UNKNOWN_WORDS) || word.trim_start_matches('-').starts_with(UNKNOWN)
        };
        Self {
            resolution,
            tool: invocation.tool,
            is_complete: !invocation.words.iter().any(|word| may_be_flag(word)),
        }
    }

    /// A quick test that needs only the options which were set.
    pub fn may_hold(&self, all: &[Condition]) -> bool {
        let is_listed = |term: &Term| self.resolution.options.contains_key(&term.option);
        let is_refuted = |term: &Term| match is_listed(term) {
            true => !matches!(self.judge_term(term), Truth::Yes(_)),
            false => self.tool.is_driver() && !term.negated && term.value.is_none(),
        };
        all.first().is_some_and(|first| first.0.iter().any(is_listed))
            && !all.iter().any(|condition| condition.0.iter().all(is_refuted))
    }

    pub fn judge(&self, all: &[Condition]) -> Truth {
        let mut verdict = Truth::Yes(Vec::new());
        for condition in all {
            match (self.judge_one(condition), &mut verdict) {
                (Truth::No, _) => return Truth::No,
                (Truth::Yes(more), Truth::Yes(flags)) => flags.extend(more),
                _ => verdict = Truth::Unknown,
            }
        }
        verdict
    }

    pub fn judge_one(&self, condition: &Condition) -> Truth {
        let mut verdict = Truth::No;
        for term in &condition.0 {
            match self.judge_term(term) {
                Truth::Yes(flags) => return Truth::Yes(flags),
                Truth::Unknown => verdict = Truth::Unknown,
                Truth::No => {}
            }
        }
        verdict
    }

    /// Whether no value of the option is known to lie outside `allowed`.
    pub fn holds_only(&self, option: &str, allowed: &[String]) -> bool {
        let entries = self.resolution.options.get(option).map_or(&[][..], entries);
        entries.iter().all(|entry| has_unknown(entry) || allowed.contains(entry))
    }

    fn judge_term(&self, term: &Term) -> Truth {
        // An option that this project or system lacks means that the schema is for another.
        let Some(state) = self.resolution.options.get(&term.option) else { return Truth::Unknown };
        let given = given_flag(state, term.value.as_deref());
        let holds = match (&term.value, &state.value) {
            (None, Value::Unknown)
                if state.spec.option_type != OptionType::Bool && given.is_some() =>
            {
                true
            }
            (_, Value::Unknown) => return Truth::Unknown,
            (Some(wanted), _) if wanted.is_empty() => given.is_some() && entries(state).is_empty(),
            (Some(wanted), _) if entries(state).contains(wanted) => true,
            (Some(_), _) if entries(state).iter().any(|entry| has_unknown(entry)) => {
                return Truth::Unknown;
            }
            (Some(_), _) => false,
            (None, Value::Bool(on)) => *on,
            (None, Value::Text(text)) if self.tool == CMAKE => !cmake::is_false(text),
            (None, _) => given.is_some(),
        };
        match (holds != term.negated, given) {
            (false, _) if holds || given.is_some() || self.is_complete => Truth::No,
            (true, Some(flag)) => Truth::Yes(vec![flag.clone()]),
            // A driver's phase that runs by default was not asked for.
            (true, None) if holds && term.value.is_none() && self.tool.is_driver() => {
                Truth::Unknown
            }
            (true, None) if self.is_complete => {
                let name = state.spec.spellings.first().filter(|_| !holds && term.value.is_none());
                Truth::Yes(name.map(Flag::absent).into_iter().collect())
            }
            _ => Truth::Unknown,
        }
    }
}

/// The flag that set an option: the one that holds `value`, or else the last.
fn given_flag<'a>(state: &'a OptionState, value: Option<&str>) -> Option<&'a Flag> {
    let settings = state.settings.iter().rev().filter(|setting| match setting.layer.kind {
        LayerKind::CommandLine | LayerKind::Stored => true,
        // Text that the project fills in is its default, and not an implied option.
        LayerKind::Project => {
            !matches!(state.spec.option_type, OptionType::Text | OptionType::Path)
        }
        LayerKind::Inherited => false,
    });
    let mut flags = settings
        .map(|setting| &setting.flag)
        .filter(|flag| flag.origin.is_some() && flag.stance != Stance::Absent);
    flags
        .clone()
        .find(|flag| value.is_some() && flag.value.as_deref() == value)
        .or_else(|| flags.next())
}

fn entries(state: &OptionState) -> &[String] {
    match &state.value {
        Value::Text(text) => std::slice::from_ref(text),
        Value::List(entries) => entries,
        Value::Unknown | Value::Unset | Value::Bool(_) => &[],
    }
}
