//! Turns the applied arguments into each option's settings and effective value.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::arguments::{Argument, normalise_label, read_bool};
use super::expansion::{Applied, Expansion, Frame, Role};
use super::rc::Source;
use super::starlark::{self, SettingType};
use super::workspace::Site;
use super::{specs, values};
use crate::model::{
    Detail, Layer, LayerKind, OptionSpec, OptionState, OptionType, Repeat, Setting, Value,
};
use crate::project::Project;
use crate::schema::bazel::Repetition;
use crate::source::{Text, has_unknown, path};

pub struct Settler<'a> {
    pub project: &'a Project,
    pub site: &'a Site,
    pub expansion: &'a Expansion<'a>,
}

impl<'a> Settler<'a> {
    pub fn options(&self, detail: Detail) -> IndexMap<String, OptionState> {
        let mut groups: IndexMap<_, Vec<&Applied>, FxBuildHasher> = IndexMap::default();
        for applied in &self.expansion.applied {
            let name = match (applied.role, applied.argument.native()) {
                (Role::Starlark(label), _) => normalise_label(label).into(),
                (Role::Native | Role::Startup | Role::UndefinedConfig, Some(flag)) => {
                    std::borrow::Cow::Borrowed(flag.name)
                }
                _ => continue,
            };
            groups.entry(name).or_default().push(applied);
        }
        let last_opaque = self
            .expansion
            .applied
            .iter()
            .rfind(|applied| applied.role == Role::Other && applied.argument.is_opaque());
        let wanted = groups
            .into_iter()
            .filter(|(_, group)| detail.lists_all_options() || self.may_clash(group));
        let mut options = wanted
            .map(|(name, group)| {
                let mut state = self.state(&name, &group);
                if self.is_in_doubt(&state.spec, &group, last_opaque) {
                    state.value = Value::Unknown;
                }
                (name.into_owned(), state)
            })
            .collect();
        if detail.lists_all_options() {
            self.add_build_settings(&mut options, last_opaque.is_some());
        }
        options
    }

    /// Gives the workspace's own settings their declarations, and their defaults if nothing sets them.
    fn add_build_settings(&self, options: &mut IndexMap<String, OptionState>, is_open: bool) {
        let builds = self.expansion.scope.sections.contains(&"build");
        let Some(workspace) = self.site.workspace.as_ref().filter(|_| builds) else { return };
        let mut configs = self.expansion.applied.iter().filter_map(|it| it.argument.config());
        let is_open = is_open || self.expansion.files.is_open || configs.any(|it| has_unknown(it));
        for spec in starlark::declared(self.project, &workspace.root).iter() {
            let value = if is_open { Value::Unknown } else { spec.default.clone() };
            let unset = || OptionState { spec: spec.clone(), value, settings: Vec::new() };
            options.entry(spec.name.clone()).or_insert_with(unset).spec = spec.clone();
        }
    }

    /// Most options of an rc file are set once in each section, and checking them needs no more.
    fn may_clash(&self, group: &[&Applied]) -> bool {
        let section = |applied: &Applied| {
            self.frame(applied).lines.map(|(section, _)| std::ptr::from_ref(section))
        };
        if group.iter().any(|applied| section(applied).is_none()) {
            return true;
        }
        let mut places: Vec<_> = group
            .iter()
            .filter_map(|applied| {
                let key = key(applied.argument);
                let can_repeat =
                    key.is_some() || repetition(applied.argument) == Repetition::LastWins;
                can_repeat.then(|| (section(applied), self.frame(applied).repeats, key))
            })
            .collect();
        places.sort_unstable();
        places.windows(2).any(|pair| pair[0] == pair[1])
    }

    fn state(&self, name: &str, group: &[&'a Applied<'a>]) -> OptionState {
        let first = group[0];
        let setting_type = match first.role {
            Role::Starlark(label) => Some(starlark::type_of(self.project, self.site, label)),
            _ => None,
        };
        let spec = match (first.argument.native(), &setting_type) {
            (Some(flag), None) => specs::native(flag, &self.expansion.scope.sections),
            (_, setting_type) => specs::starlark(name, setting_type.as_ref()),
        };
        let mut settings: Vec<_> =
            group.iter().map(|applied| self.setting(&spec, applied)).collect();
        self.excuse_layering(group, &mut settings, setting_type.as_ref());
        OptionState { value: effective(&spec, group), spec: Arc::new(spec), settings }
    }

    fn setting(&self, spec: &OptionSpec, applied: &Applied) -> Setting {
        let (argument, frame) = (applied.argument, self.frame(applied));
        let is_native = !matches!(applied.role, Role::Starlark(_));
        let mut setting = Setting {
            flag: argument.flag(),
            key: key(argument).filter(|_| is_native).map(str::to_owned),
            meaning: meaning(spec, argument),
            layer: self.layer(applied.frame),
            extent: argument.extent().filter(|_| !frame.is_implied),
        };
        // A flag that stands for just one other is a second spelling of it.
        if let Some((outer, outer_frame)) = frame.via.filter(|_| frame.is_implied)
            && outer.value.is_none()
            && outer.native().is_some_and(|flag| flag.definition().expansion.len() == 1)
        {
            setting.flag = outer.flag();
            setting.layer = self.layer(outer_frame);
        }
        setting
    }

    /// Takes a setting out of the rules' sight where the next one may replace it on purpose.
    fn excuse_layering(
        &self,
        group: &[&Applied],
        settings: &mut [Setting],
        setting_type: Option<&SettingType>,
    ) {
        let mut latest: IndexMap<_, usize, FxBuildHasher> = IndexMap::default();
        for position in 0..settings.len() {
            self.join_outer_layer(group, settings, position);
            let rivalry = (settings[position].key.clone(), settings[position].layer.clone());
            let Some(earlier) = latest.insert(rivalry, position) else { continue };
            let (loser, winner) = (&settings[earlier], &settings[position]);
            let sources = self.frame(group[earlier]).lines.zip(self.frame(group[position]).lines);
            let is_override = loser.meaning != winner.meaning;
            let is_excused = sources.is_some_and(|((_, first), (_, second))| {
                first.is_echo || second.is_echo || (is_override && self.is_base_of(first, second))
            });
            if is_excused
                || (setting_type == Some(&SettingType::Unknown) && may_accumulate(loser, winner))
            {
                settings[earlier].layer.kind = LayerKind::Inherited;
            }
        }
        // Nor is a typed entry lost to a config that may only add to it.
        if setting_type == Some(&SettingType::Unknown)
            && let Some((last, earlier)) = settings.split_last_mut()
        {
            let typed = earlier.iter_mut().filter(|it| it.layer.kind == LayerKind::CommandLine);
            typed
                .filter(|it| may_accumulate(it, last))
                .for_each(|it| it.layer.kind = LayerKind::Inherited);
        }
    }

    /// An expansion flag undoes a flag before it in its own section as it would a typed one.
    fn join_outer_layer(&self, group: &[&Applied], settings: &mut [Setting], position: usize) {
        let frame = self.frame(group[position]);
        let Some((outer, outer_frame)) = frame.via.filter(|_| frame.is_implied && position > 0)
        else {
            return;
        };
        let (earlier, own) = (&settings[position - 1], &settings[position]);
        let is_single = repetition(group[position].argument) == Repetition::LastWins;
        if is_single && earlier.meaning != own.meaning && earlier.layer == self.layer(outer_frame) {
            settings[position].layer = earlier.layer.clone();
            settings[position].flag = outer.flag();
        }
    }

    /// Whether an imported file is a preset that its importer adjusts rather than a part split off
    /// from it: it is the larger of the two, or it serves other workspaces too.
    fn is_base_of(&self, imported: &Source, importer: &Source) -> bool {
        let workspace = self.site.workspace.as_ref();
        let is_shared = workspace.is_some_and(|it| path::below(&imported.path, &it.root).is_none());
        (is_shared && imported.path != importer.path)
            || (imported.depth > importer.depth && imported.size > importer.size)
    }

    pub fn layer(&self, index: usize) -> Layer {
        let frame = &self.expansion.frames[index];
        if let Some((flag, outer)) = frame.via.filter(|_| frame.is_implied) {
            let place = flag.word.span().map_or(0, |span| span.start);
            let outer = self.layer(outer);
            let is_first =
                |other: &&Frame| other.via.is_some_and(|(it, _)| it.name() == flag.name());
            let first =
                self.expansion.frames.iter().find(is_first).and_then(|it| it.via?.0.word.span());
            let is_repeat = first.is_some_and(|span| span.start != place);
            let kind = if is_repeat || outer.kind == LayerKind::Inherited {
                LayerKind::Inherited
            } else {
                LayerKind::Stored
            };
            return Layer::new(kind, format!("{} in {}", flag.name(), outer.name));
        }
        let Some((section, source)) = frame.lines else {
            let name = if frame.is_startup { "startup options" } else { "command line" };
            return Layer::new(LayerKind::CommandLine, name);
        };
        let mut name = section.name.clone();
        if let Some(file) = &source.layer {
            name = format!("{name} in {file}");
        }
        let mut steps: Vec<_> =
            self.expansion.chain(index).filter_map(|frame| Some(step(frame.via?.0))).collect();
        steps.reverse();
        if !steps.is_empty() {
            let again = if frame.repeats > 0 {
                format!(", expansion {}", frame.repeats + 1)
            } else {
                String::new()
            };
            name = format!("{name} via {}{again}", steps.join(" → "));
        }
        Layer::new(if frame.is_uncertain { LayerKind::Inherited } else { LayerKind::Stored }, name)
    }

    /// An unknown word or host may change what was not typed.
    fn is_in_doubt(
        &self,
        spec: &OptionSpec,
        group: &[&Applied],
        last_opaque: Option<&Applied>,
    ) -> bool {
        let decisive =
            if spec.repeat == Repeat::LastWins { &group[group.len() - 1..] } else { group };
        let is_typed = decisive.iter().any(|applied| self.frame(applied).lines.is_none());
        (last_opaque.is_some() && !is_typed)
            || decisive.iter().any(|applied| self.frame(applied).is_uncertain)
    }

    fn frame(&self, applied: &Applied) -> &Frame<'a> {
        &self.expansion.frames[applied.frame]
    }
}

fn step(via: &Argument) -> String {
    via.config().map_or(via.name().to_owned(), |config| format!("--config={config}"))
}

fn repetition(argument: &Argument) -> Repetition {
    argument.native().map_or(Repetition::LastWins, specs::repetition)
}

fn key(argument: &Argument) -> Option<&str> {
    let value = argument.value.as_ref()?;
    match repetition(argument) {
        Repetition::Keyed => values::key_of(value),
        Repetition::Entries | Repetition::Features => value.known(),
        // Only an argument that holds its own value means the same wherever it stands.
        Repetition::Arguments if value.starts_with('-') && value.contains('=') => {
            values::key_of(value)
        }
        Repetition::LastWins | Repetition::Arguments => None,
    }
}

/// A build setting of unknown type may be a list that each use adds to, unless it is a switch or
/// is plainly given the same word again.
fn may_accumulate(first: &Setting, second: &Setting) -> bool {
    match (&first.meaning, &second.meaning) {
        (Value::Bool(_), Value::Bool(_)) => false,
        (Value::Text(first), Value::Text(second)) => {
            first != second || first.starts_with('-') || has_unknown(first)
        }
        _ => true,
    }
}

fn meaning(spec: &OptionSpec, argument: &Argument) -> Value {
    let is_switch = argument.native().is_none_or(|flag| flag.is_negatable());
    match shown(spec, argument) {
        Value::Text(text) if is_switch && let Some(switch) = read_bool(&text) => {
            Value::Bool(switch)
        }
        Value::Text(text)
            if matches!(spec.option_type, OptionType::Choice(_)) && argument.native().is_some() =>
        {
            Value::Text(text.to_ascii_lowercase())
        }
        Value::Unknown if let Some(value) = &argument.value => {
            Value::Text(value.as_str().to_owned())
        }
        other => other,
    }
}

/// One argument's value as `explain` gives it.
pub fn shown(spec: &OptionSpec, argument: &Argument) -> Value {
    let is_switch = spec.option_type == OptionType::Bool
        || argument.native().is_some_and(|flag| flag.is_negatable());
    let is_expansion =
        argument.native().is_some_and(|flag| !flag.needs_value() && !flag.is_negatable());
    match (argument.value.as_ref().map(Text::known), argument.switch()) {
        _ if is_expansion => Value::Bool(true),
        (None, _) if argument.is_split => Value::Unknown,
        (None, Some(switch)) => Value::Bool(switch),
        (_, Some(switch)) if is_switch => Value::Bool(switch),
        (Some(Some(text)), _) => Value::Text(text.to_owned()),
        _ => Value::Unknown,
    }
}

fn effective(spec: &OptionSpec, group: &[&Applied]) -> Value {
    if spec.repeat == Repeat::LastWins {
        return group.last().map_or(Value::Unknown, |applied| shown(spec, applied.argument));
    }
    let entries =
        group.iter().map(|applied| Some(applied.argument.value.as_ref()?.known()?.to_owned()));
    entries.collect::<Option<_>>().map_or(Value::Unknown, Value::List)
}
