//! Each dest's value in force, and the settings that led to it.

use std::sync::Arc;

use indexmap::IndexMap;

use super::reading::Reading;
use crate::languages::python::argparse::{Action, Applied, Argument, Grammar, Nargs, Occurrence};
use crate::languages::python::{Dest, Root, Source, Str, Value as PythonValue};
use crate::model::{
    Deprecation, Detail, Layer, LayerKind, OptionSpec, OptionState, OptionType, Repeat, Setting,
    Value,
};
use crate::source::{Span, Text, has_unknown};

/// One for each argument, those of subcommands included.
pub fn specs(grammar: &Grammar) -> Vec<Arc<OptionSpec>> {
    let mut specs: Vec<Arc<OptionSpec>> = Vec::new();
    for entry in grammar.all_entries().into_iter().filter(|entry| entry.argument.has_dest()) {
        let mut spec = spec(&entry.argument);
        if matches!(entry.argument.action, Action::Subcommands) {
            spec.option_type = OptionType::Choice(
                grammar.commands.iter().flat_map(|command| command.names.clone()).collect(),
            );
        }
        if !specs.iter().any(|known| known.name == spec.name && known.spellings == spec.spellings) {
            specs.push(Arc::new(spec));
        }
    }
    specs
}

fn spec(argument: &Argument) -> OptionSpec {
    let is_list = matches!(argument.action, Action::Append | Action::AppendConst | Action::Extend)
        || argument.nargs.most() > 1
        || argument.nargs == Nargs::Exactly(1);
    let option_type =
        match (&argument.action, argument.convert.as_ref().and_then(PythonValue::external_name)) {
            _ if !argument.choice_words.is_empty() => {
                OptionType::Choice(argument.choice_words.clone())
            }
            _ if is_list => OptionType::List,
            (Action::Count, _) | (_, Some("int")) => OptionType::Integer,
            _ if argument.nargs == Nargs::Exactly(0) => OptionType::Bool,
            (_, Some("pathlib.Path" | "os.path.abspath" | "os.path.realpath")) => OptionType::Path,
            _ => OptionType::Text,
        };
    let mut spellings = argument.names.clone();
    spellings.sort_by_key(|name| name != argument.name());
    OptionSpec {
        name: argument.dest.to_string(),
        spellings,
        description: argument.description.clone(),
        option_type,
        default: argument.shown_default.clone(),
        repeat: if argument.accumulates() { Repeat::Accumulates } else { Repeat::LastWins },
        deprecation: argument.deprecation.as_ref().map(|_| Deprecation::default()),
        declared: argument.span,
    }
}

impl Reading<'_> {
    pub fn options(&self, detail: Detail) -> IndexMap<String, OptionState> {
        let mut options: IndexMap<String, OptionState> = IndexMap::new();
        let new_state = |argument: &Argument| OptionState {
            spec: Arc::new(spec(argument)),
            value: Value::Unknown,
            settings: Vec::new(),
        };
        for (applied, occurrence) in
            self.applied().filter(|(_, occurrence)| occurrence.argument.has_dest())
        {
            let argument = &occurrence.argument;
            let state =
                options.entry(argument.dest.to_string()).or_insert_with(|| new_state(argument));
            if argument.accumulates() && state.spec.repeat != Repeat::Accumulates {
                Arc::make_mut(&mut state.spec).repeat = Repeat::Accumulates;
            }
            state.settings.extend(self.settings(applied, occurrence));
        }
        for dest in &self.outcome.dests {
            let implied = dest
                .causes
                .iter()
                .find(|cause| cause.is_given() && cause.through.contains(&dest.name));
            let is_listed = detail.lists_all_options() || implied.is_some();
            if let Some(argument) = is_listed.then(|| self.argument_for(&dest.name)).flatten() {
                options.entry(dest.name.to_string()).or_insert_with(|| new_state(argument));
            }
            let Some(state) = options.get_mut(&*dest.name) else { continue };
            state.value = dest.value.clone();
            if state.spec.repeat == Repeat::Accumulates
                && state.settings.len() > 1
                && self.keeps_only_last(dest)
            {
                Arc::make_mut(&mut state.spec).repeat = Repeat::LastWins;
            }
            if let Some(mut flag) = implied.and_then(|cause| self.cause(cause)) {
                flag.through.retain(|through| *through != *dest.name);
                let layer = Layer::new(LayerKind::Project, "the driver");
                state.settings.push(Setting {
                    flag,
                    key: None,
                    meaning: dest.value.clone(),
                    layer,
                    extent: None,
                });
            }
        }
        options
    }

    /// Each typed occurrence once: where several parses set a dest, as the last one read it.
    pub fn applied(&self) -> impl Iterator<Item = (&Applied, &Occurrence)> {
        let parses: Vec<_> = self.outcome.parses().collect();
        let dest_of =
            |applied: &Applied| &self.outcome.occurrences[applied.occurrence].argument.dest;
        let mut all = Vec::new();
        for (index, parse) in parses.iter().enumerate() {
            let is_final = |applied: &&Applied| {
                parses[index + 1..]
                    .iter()
                    .flat_map(|later| &later.settings)
                    .all(|later| dest_of(later) != dest_of(applied))
            };
            all.extend(parse.settings.iter().filter(is_final));
        }
        all.into_iter().map(|applied| (applied, &self.outcome.occurrences[applied.occurrence]))
    }

    fn settings(&self, applied: &Applied, occurrence: &Occurrence) -> Vec<Setting> {
        let setting = |values: &[Str], key, meaning, extent| Setting {
            flag: self.flag_with(occurrence, values),
            key,
            meaning,
            layer: self.layer(occurrence),
            extent,
        };
        let values = &occurrence.values;
        let collects = matches!(occurrence.argument.action, Action::Append | Action::Extend);
        if !collects || !values.iter().any(|value| key_of(value).is_some()) {
            return vec![setting(
                values,
                choice_key(occurrence, &applied.value),
                applied.value.clone(),
                self.extent(&occurrence.words),
            )];
        }
        let entry = |value: &Str| {
            let alone = std::slice::from_ref(value);
            let extent = self.extent(if values.len() == 1 { &occurrence.words } else { alone });
            let meaning = value.known().map_or(Value::Unknown, |text| Value::Text(text.to_owned()));
            setting(alone, key_of(value).map(str::to_owned), meaning, extent)
        };
        values.iter().map(entry).collect()
    }

    /// An `@file` holds shared defaults, which the command line may override.
    fn layer(&self, occurrence: &Occurrence) -> Layer {
        let first = occurrence.name.as_ref().map(|(typed, _)| typed).or(occurrence.values.first());
        let line = first.and_then(|word| match word.pieces().first()?.source {
            Source::Word { index, .. } => {
                self.outcome.file_lines.get(index.checked_sub(self.invocation.words.len())?)
            }
            _ => None,
        });
        match line.and_then(Text::span) {
            Some(span) => Layer::new(
                LayerKind::Stored,
                format!("@{}", self.project.sources.get(span.file).path),
            ),
            None => Layer::command_line(),
        }
    }

    /// Whether the driver's own action turned out to keep only the last of a dest's occurrences.
    fn keeps_only_last(&self, dest: &Dest) -> bool {
        let given = self.outcome.occurrences.iter().enumerate();
        let own: Vec<_> = given.filter(|(_, given)| given.argument.dest == dest.name).collect();
        let [earlier @ .., (last, _)] = own.as_slice() else { return false };
        let has_left_trace = |(index, _): &(usize, _)| {
            self.outcome.dests.iter().any(|any| any.causes.contains(&Root::Given(*index)))
        };
        own.iter()
            .all(|(_, given)| matches!(given.argument.action, Action::Store | Action::Custom(_)))
            && matches!(dest.value, Value::Text(_) | Value::Bool(_))
            && dest.causes.contains(&Root::Given(*last))
            && !earlier.iter().any(has_left_trace)
    }

    /// The span of words that stand side by side in one file, with only blanks between them.
    fn extent(&self, words: &[Str]) -> Option<Span> {
        let mut spans = words.iter().map(|word| self.text(word).exact_span());
        let first = spans.next()??;
        let file = self.project.sources.get(first.file);
        let whole = spans.try_fold(first, |before, next| {
            let next = next.filter(|next| next.file == before.file)?;
            let between = file.text.get(before.end as usize..next.start as usize)?;
            between
                .chars()
                .all(|character| character.is_whitespace() || character == '\\')
                .then(|| before.cover(next))
        })?;
        let is_quoted = file.text[..whole.start as usize].ends_with(['"', '\''])
            && file.text[whole.end as usize..].starts_with(['"', '\'']);
        (!is_quoted).then_some(whole)
    }
}

/// The `KEY` of `KEY=VALUE`, and of CMake's `KEY:TYPE=VALUE`.
fn key_of(entry: &str) -> Option<&str> {
    let key = entry.split_once('=')?.0.split(':').next()?;
    let is_name = key.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && !key.contains([' ', '/']);
    (is_name && !has_unknown(key)).then_some(key)
}

/// A list of choices has no use for one of them twice. Free text and numbers may repeat.
fn choice_key(occurrence: &Occurrence, entry: &Value) -> Option<String> {
    let (argument, Value::Text(text)) = (&occurrence.argument, entry) else { return None };
    let is_choice = match argument.action {
        Action::Append => !argument.choice_words.is_empty(),
        Action::AppendConst => text.starts_with(char::is_alphabetic),
        _ => false,
    };
    is_choice.then(|| text.clone())
}
