//! How the options in force differ between two sequences of commands.

use std::sync::Arc;

use indexmap::IndexSet;

use crate::languages::cmake::{is_false, is_true};
use crate::model::{LayerKind, Limit, OptionSpec, OptionState, OptionType, Resolved, Tool, Value};
use crate::source::{Flag, Sources, Span, has_unknown};

/// Of each pair, the first belongs to the left or earlier side, and so do its spans.
#[derive(Default)]
pub struct Comparison {
    pub differences: Vec<Difference>,
    /// The options that show no difference only because their values are not known.
    pub unknown: IndexSet<String>,
    /// The options that are still set, though only the first side declares them.
    pub orphans: IndexSet<String>,
    /// What else may hide a difference.
    pub limits: [IndexSet<Limit>; 2],
}

pub struct Difference {
    pub tool: Tool,
    pub name: String,
    /// `None` where a side does not have the option.
    pub sides: [Option<Held>; 2],
    pub cause: Option<Cause>,
}

pub struct Held {
    pub spec: Arc<OptionSpec>,
    pub value: Value,
    /// What each setting gives, which is all that can be said of an unknown value.
    pub given: Vec<String>,
    /// Where the value is written: at the last setting, or else at the declaration.
    pub place: Option<Span>,
}

#[derive(Clone, Copy)]
pub enum Cause {
    /// A setting that only the second side has.
    Set(Span),
    /// One that only the first has.
    Dropped(Span),
    /// The second side's declaration, which is new or has another default.
    Declared(Span),
    /// A declaration that only the first side has.
    Undeclared(Span),
    /// The second side's declaration. Other options or the code around it decide the value.
    Derived(Span),
}

pub fn compare(sources: [&Sources; 2], commands: [Vec<&Resolved>; 2]) -> Comparison {
    let mut comparison = Comparison::default();
    for (limits, commands) in comparison.limits.iter_mut().zip(&commands) {
        let written = commands.iter().filter(|command| command.driver.is_none());
        limits.extend(written.flat_map(|it| &it.limits).filter(|it| hides_values(it)).cloned());
    }
    let shapes = |it: &Resolved| it.invocation.shapes_build();
    let is_akin = |one: &&Resolved, other: &&Resolved| {
        one.invocation.tool == other.invocation.tool && shapes(one) == shapes(other)
    };
    let is_alike = |one: &&Resolved, other: &&Resolved, count: usize| {
        is_akin(one, other)
            && one.resolution.project == other.resolution.project
            && words(one).take(count).eq(words(other).take(count))
    };
    let pairs = pair_up(
        commands,
        &[
            &|one, other| is_alike(one, other, usize::MAX),
            &|one, other| is_alike(one, other, 1),
            &|one, other| is_alike(one, other, 0),
            &is_akin,
        ],
    );
    pairs.into_iter().for_each(|pair| comparison.add(sources, pair));
    comparison
}

pub(super) fn words(command: &Resolved) -> impl Iterator<Item = &str> {
    command.invocation.words.iter().map(|word| word.as_str())
}

type Likeness<'a, Item> = &'a dyn Fn(&Item, &Item) -> bool;

/// Pairs items by each likeness in turn. The result is in the order of the second list, followed
/// by what is left of the first.
pub(super) fn pair_up<Item>(
    [mut first, second]: [Vec<Item>; 2],
    likenesses: &[Likeness<Item>],
) -> Vec<[Option<Item>; 2]> {
    let mut pairs: Vec<_> = second.into_iter().map(|item| [None, Some(item)]).collect();
    for is_like in likenesses {
        for pair in &mut pairs {
            if let [None, Some(item)] = &*pair
                && let Some(position) = first.iter().position(|other| is_like(other, item))
            {
                pair[0] = Some(first.remove(position));
            }
        }
    }
    pairs.extend(first.into_iter().map(|item| [Some(item), None]));
    pairs
}

impl Comparison {
    pub fn is_whole(&self) -> bool {
        self.unknown.is_empty() && self.limits.iter().all(IndexSet::is_empty)
    }

    fn add(&mut self, sources: [&Sources; 2], pair: [Option<&Resolved>; 2]) {
        let Some(tool) = pair[1].or(pair[0]).map(|it| it.invocation.tool) else { return };
        // A command that one side lacks differs by what it is given, not by every default.
        let is_wanted = |state: &OptionState| {
            let mut kinds = state.settings.iter().map(|setting| setting.layer.kind);
            pair.iter().all(Option::is_some)
                || kinds.any(|it| matches!(it, LayerKind::CommandLine | LayerKind::Stored))
        };
        let all = pair.iter().rev().flatten().flat_map(|it| &it.resolution.options);
        let names: IndexSet<_> = all.filter(|it| is_wanted(it.1)).map(|it| it.0).collect();
        for name in names {
            let states = pair.map(|command| command?.resolution.options.get(name));
            let values = states.map(|state| state.map_or(&Value::Unset, |state| &state.value));
            let is_switch =
                states.iter().flatten().all(|it| it.spec.option_type == OptionType::Bool);
            if let [Some(old), Some(new)] = states
                && old.spec.declared.is_some()
                && new.spec.declared.is_none()
                && !new.settings.is_empty()
            {
                self.orphans.insert(name.clone());
            }
            if mean_the_same(values, is_switch) {
                if is_known(values[0]) {
                    continue;
                }
                if wording(sources[0], states[0]) == wording(sources[1], states[1]) {
                    self.unknown.insert(name.clone());
                    continue;
                }
            }
            let is_repeat =
                |it: &Difference| it.name == *name && it.tool == tool && it.values() == values;
            if !self.differences.iter().any(is_repeat) {
                let sides = states.map(|state| state.map(|state| Held::new(tool, state)));
                let cause = cause(pair, states);
                self.differences.push(Difference { tool, name: name.clone(), sides, cause });
            }
        }
    }
}

impl Difference {
    pub fn values(&self) -> [&Value; 2] {
        self.sides.each_ref().map(|side| side.as_ref().map_or(&Value::Unset, |it| &it.value))
    }
}

impl Held {
    fn new(tool: Tool, state: &OptionState) -> Self {
        let last =
            state.settings.last().and_then(|setting| flags_behind(&setting.flag).find_map(place));
        // A driver's option also lists the other words that leave it unknown.
        let is_own = |flag: &&Flag| !tool.is_driver() || state.spec.spellings.contains(&flag.name);
        let flags = state.settings.iter().map(|setting| &setting.flag).filter(is_own);
        Self {
            given: flags.map(|flag| flag.value.as_ref().unwrap_or(&flag.name).clone()).collect(),
            spec: state.spec.clone(),
            value: state.value.clone(),
            place: last.or(state.spec.declared),
        }
    }
}

/// `ON`, `1` and `true` all turn a switch on.
pub(super) fn mean_the_same(values: [&Value; 2], is_switch: bool) -> bool {
    match values {
        [Value::Text(one), Value::Text(other)] if is_switch && one != other => {
            is_true(one) && is_true(other) || is_false(one) && is_false(other)
        }
        [one, other] => one == other,
    }
}

fn is_known(value: &Value) -> bool {
    match value {
        Value::List(entries) => !entries.iter().any(|entry| has_unknown(entry)),
        _ => value.is_known(),
    }
}

/// A name that was not judged still has the value that it is given.
fn hides_values(limit: &Limit) -> bool {
    match limit {
        Limit::Forwarded(_, inner) => hides_values(inner),
        _ => !matches!(limit, Limit::Unjudged(..)),
    }
}

/// What an unknown value is written as, which may differ where the values cannot be told apart.
fn wording(sources: &Sources, state: Option<&OptionState>) -> Vec<Value> {
    let Some(state) = state else { return Vec::new() };
    if state.settings.is_empty() {
        return vec![state.spec.default.clone()];
    }
    let written = |flag: &Flag| {
        let span = flag.value_origin.as_ref().filter(|origin| origin.is_users())?.span;
        Some(sources.get(span.file).text.get(span.range())?.split_whitespace().collect())
    };
    let flags = state.settings.iter().map(|setting| &setting.flag);
    flags
        .map(|flag| written(flag).or(flag.value.clone()).map_or(Value::Unset, Value::Text))
        .collect()
}

/// The flags because of which a driver or the project's code gave this one, and then itself.
fn flags_behind(flag: &Flag) -> impl Iterator<Item = &Flag> {
    flag.causes().unwrap_or_default().iter().chain([flag])
}

fn place(flag: &Flag) -> Option<Span> {
    flag.value_origin.as_ref().filter(|it| it.is_users()).map(|it| it.span).or(flag.span())
}

/// Blames what a user wrote before what a driver made of it, and that before a declaration.
fn cause(commands: [Option<&Resolved>; 2], states: [Option<&OptionState>; 2]) -> Option<Cause> {
    fn flags(state: &OptionState) -> impl Iterator<Item = &Flag> {
        let all = state.settings.iter().flat_map(|setting| flags_behind(&setting.flag));
        all.filter(|flag| flag.origin.is_some())
    }
    // A flag that both commands have is no cause, whichever options it bears on in each.
    let only_in = |side: usize, is_users: bool| {
        let others =
            || commands[1 - side].into_iter().flat_map(|it| it.resolution.options.values());
        let is_shared = |flag: &Flag| {
            others().flat_map(flags).any(|it| it.name == flag.name && it.value == flag.value)
        };
        let own = flags(states[side]?).filter(|flag| flag.is_users() == is_users);
        place(own.filter(|flag| !is_shared(flag)).last()?)
    };
    let of_settings = |is_users| {
        (only_in(1, is_users).map(Cause::Set)).or_else(|| only_in(0, is_users).map(Cause::Dropped))
    };
    let specs = states.map(|state| state.map(|state| &state.spec));
    let of_declarations = || match specs {
        [Some(old), Some(new)] if old.default == new.default => new.declared.map(Cause::Derived),
        [_, Some(new)] => new.declared.map(Cause::Declared),
        [old, None] => old?.declared.map(Cause::Undeclared),
    };
    of_settings(true).or_else(|| of_settings(false)).or_else(of_declarations)
}
