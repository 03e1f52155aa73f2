//! The values of `$x` and of `${x…}`.

use super::Shell;
use super::expansion::{Segment, as_code};
use super::tables::{self, keys_of};
use crate::languages::ways::Way;
use crate::model::Os;
use crate::source::{
    Hop, Passage, Span, Text, UNKNOWN, UNKNOWN_WORDS, has_unknown, path, wildcards,
};
use crate::syntax::shell::{Operation, Parameter, Part, PartKind, Word};

/// Trimming and replacing try a pattern at many positions.
const LONGEST_SEARCHED: usize = 512;

impl Shell<'_> {
    pub(super) fn parameter(
        self,
        parameter: &Parameter,
        part: &Part,
        way: &mut Way,
        segments: &mut Vec<Segment>,
    ) {
        let name = self.source(&parameter.name);
        let span = self.span(&part.range);
        let index = parameter.index.as_ref().map(|index| self.joined(index, way));
        // zsh gives the whole array.
        let is_whole = way.elements(name).is_some_and(|all| all.len() > 1) && self.is_zsh();
        let index = index.or_else(|| is_whole.then(|| self.computed("@", &part.range)));
        let selector = index.as_ref().map_or(name, Text::as_str);
        let is_list = matches!(selector, "@" | "*");
        let mut values = self.values(name, index.as_deref(), span, way);
        // Where a matrix leg chooses the variable, it chooses the value.
        if let Some((_, origin)) = self.script.text.pieces_in(parameter.name.clone()).next()
            && let Some(hop) = origin.hops().find(|hop| hop.passage == Passage::Matrix)
        {
            values.iter_mut().flatten().for_each(|value| *value = value.through(hop));
        }
        way.spend_on(values.iter().flatten().map(|value| value.len() + 16).sum());
        let word = match (&parameter.operation, &values) {
            (Operation::Default { word, colon, assign }, _) => {
                self.default(name, values.as_deref(), word, *colon, way).inspect(|word| {
                    if values.is_none() {
                        way.note_default(self.span(&word.range));
                    }
                    if *assign {
                        let value = self.joined(word, way);
                        if values.is_some() {
                            way.set(name, value)
                        } else {
                            way.set_default(name, value)
                        }
                    }
                })
            }
            (Operation::Alternative { word, colon }, Some(values)) => {
                match is_set(values, *colon) {
                    Some(false) => {
                        return segments.push(Segment::of(part, self.computed("", &part.range)));
                    }
                    Some(true) => Some(word),
                    None => (is_list || way.rules_out(name, "")).then_some(word),
                }
            }
            (Operation::Alternative { word, .. }, None) => way.rules_out(name, "").then_some(word),
            _ => None,
        };
        if let Some(word) = word {
            return segments.extend(self.segments(word, way).into_iter().map(
                |segment| match segment {
                    Segment::Bare(text) => Segment::Loose(text),
                    other => other,
                },
            ));
        }
        let values = match parameter.operation {
            Operation::Indirect if is_list => way.elements(&keys_of(name)).map(<[Text]>::to_vec),
            _ => values.and_then(|all| self.operate(&parameter.operation, all, is_list, part, way)),
        };
        let Some(values) = values else {
            let unknown = Text::unknown_words(span);
            return segments.push(if is_list {
                Segment::Element(unknown)
            } else {
                Segment::of(part, unknown)
            });
        };
        if values.is_empty() && selector != "@" {
            segments.push(Segment::of(part, self.computed("", &part.range)));
        }
        for (number, value) in values.into_iter().enumerate() {
            if number > 0 {
                let stays_one_word = part.quoted && selector == "*";
                let separator: String = way.separators().chars().take(1).collect();
                segments.push(if stays_one_word {
                    Segment::Quoted(self.computed(separator, &part.range))
                } else {
                    Segment::Gap
                });
            }
            segments.push(match (part.quoted, selector) {
                (true, "@") => Segment::Element(value),
                (true, _) => Segment::Quoted(value),
                (false, _) => Segment::Loose(as_code(value)),
            });
        }
    }

    /// Whether the word's value is one that whoever starts the script may replace.
    pub(super) fn is_default(self, word: &Word, way: &Way) -> bool {
        word.parts.iter().any(|part| {
            let PartKind::Parameter(parameter) = &part.kind else { return false };
            let name = self.source(&parameter.name);
            let is_open = || match name.parse() {
                Ok(position) => argument(way, position).is_none_or(|value| has_unknown(&value)),
                Err(_) => way.variable(name).is_none_or(|value| has_unknown(&value)),
            };
            way.assumed_value(name).is_none()
                && (way.default_of(name).is_some()
                    || (matches!(parameter.operation, Operation::Default { .. }) && is_open()))
        })
    }

    /// The word of `${x:-word}`, if it is used. Beside an unknown value it is, since the script
    /// must work with it. An empty one only says that the variable may be unset.
    fn default<'w>(
        self,
        name: &str,
        values: Option<&[Text]>,
        word: &'w Word,
        colon: bool,
        way: &Way,
    ) -> Option<&'w Word> {
        if let Some(is_set) = values.and_then(|values| is_set(values, colon)) {
            return (!is_set).then_some(word);
        }
        let written = self.source(&word.range).trim_matches(['"', '\'']);
        let was_given = way.process.variables.get(name).is_some_and(|variable| variable.exported);
        (!written.is_empty()
            && !was_given
            && !way.rules_out(name, written)
            && !way.rules_out(name, ""))
        .then_some(word)
    }

    /// The selected elements, with their hops. `None` if they are not known.
    fn values(
        self,
        name: &str,
        index: Option<&str>,
        span: Span,
        way: &mut Way,
    ) -> Option<Vec<Text>> {
        let as_argument = |value: &Text| {
            value.through(&Hop { passage: Passage::Argument, name: name.into(), span })
        };
        let computed = |text: &str| Some(vec![Text::new(text, crate::source::Origin::user(span))]);
        match (name, index) {
            ("@" | "*", _) => Some(way.process.arguments.iter().map(as_argument).collect()),
            ("#", _) => computed(&count_arguments(way)?.to_string()),
            ("0", _) => computed(way.process.script.as_deref()?),
            ("BASH_SOURCE", None | Some("0")) => computed(self.script.path.as_deref()?),
            ("PWD", _) => Some(vec![way.read_directory(span)]),
            ("OSTYPE", _) if way.context.os.is_some() => computed(&match way.context.os? {
                Os::Linux => "linux-gnu".to_owned(),
                Os::Macos => format!("darwin{UNKNOWN}"),
                Os::Windows => "msys".to_owned(),
            }),
            _ if let Ok(position) = name.parse() => {
                let value = way.assumed_value(name).or_else(|| argument(way, position))?;
                Some(Vec::from_iter(value.is_written().then(|| as_argument(&value))))
            }
            (_, Some(key))
                if !matches!(key, "@" | "*")
                    && let Some(keys) = way.elements(&keys_of(name)) =>
            {
                let value = way.elements(name)?.get(tables::position(keys, key)?)?;
                Some(vec![value.through(&way.hop(name, span))])
            }
            (_, None | Some("0")) => {
                let value = way.variable(name)?;
                Some(Vec::from_iter(
                    value.is_written().then(|| value.through(&way.hop(name, span))),
                ))
            }
            (_, Some(index)) => {
                let (elements, hop) = (way.elements(name)?, way.hop(name, span));
                let selected = match index {
                    "@" | "*" => elements,
                    _ if elements.iter().any(|element| element.contains(UNKNOWN_WORDS)) => {
                        return None;
                    }
                    _ => elements.get(index.parse::<usize>().ok()?).map(std::slice::from_ref)?,
                };
                Some(selected.iter().map(|element| element.through(&hop)).collect())
            }
        }
    }

    fn operate(
        self,
        operation: &Operation,
        values: Vec<Text>,
        is_list: bool,
        part: &Part,
        way: &mut Way,
    ) -> Option<Vec<Text>> {
        let source = values.iter().find(|value| path::mentions_root(value)).cloned();
        let change_case = |change: fn(&str) -> String| {
            Some(values.iter().map(|value| value.map_pieces(change)).collect())
        };
        let results = match operation {
            Operation::Value | Operation::Default { .. } => return Some(values),
            Operation::Uppercase => change_case(str::to_uppercase),
            Operation::Lowercase => change_case(str::to_lowercase),
            Operation::Length => {
                let length = if is_list {
                    values.len()
                } else {
                    values.first().map_or(0, |value| value.chars().count())
                };
                let is_known = !values.iter().any(|value| has_unknown(value));
                is_known.then(|| vec![self.computed(length.to_string(), &part.range)])
            }
            Operation::Indirect => {
                Some(vec![way.substitute(values.first()?.known()?, self.span(&part.range))])
            }
            Operation::Trim { pattern, from_end, longest } => {
                let (_, pattern) = self.pattern(pattern, way);
                values.iter().map(|value| trim(value, &pattern, *from_end, *longest)).collect()
            }
            Operation::Replace { pattern, replacement, all } => {
                let (text, pattern) = self.pattern(pattern, way);
                let is_literal = pattern == wildcards::escape(&text) && !text.is_empty();
                let wanted = text.known().filter(|_| is_literal)?;
                let replacement = self.joined(replacement, way);
                values.iter().map(|value| replace(value, wanted, &replacement, *all)).collect()
            }
            Operation::Prefix(prefix) => {
                let prefix = self.joined(prefix, way);
                let prefixed = |value: &Text| {
                    let mut word = prefix.clone();
                    word.push(value);
                    (!value.contains(UNKNOWN_WORDS)).then_some(word)
                };
                values.iter().map(prefixed).collect()
            }
            Operation::Slice(bounds) => {
                let is_arguments = !self.source(&part.range).contains('[');
                slice(&values, &self.joined(bounds, way), is_list, is_arguments)
            }
            _ => None,
        }?;
        let Some(source) = source else { return Some(results) };
        Some(results.into_iter().map(|result| result.without_root_name(&source)).collect())
    }
}

/// `None` if nothing is known of the arguments.
pub(super) fn count_arguments(way: &Way) -> Option<usize> {
    (!matches!(&*way.process.arguments, [only] if only.contains(UNKNOWN_WORDS)))
        .then_some(way.process.arguments.len())
}

/// `None` if it is not known; a text without an origin if there is no such argument.
fn argument(way: &Way, position: usize) -> Option<Text> {
    let before = &way.process.arguments[..position.min(way.process.arguments.len())];
    if before.iter().any(|word| word.contains(UNKNOWN_WORDS)) {
        return None;
    }
    Some(way.process.arguments.get(position.checked_sub(1)?).cloned().unwrap_or_default())
}

fn is_set(values: &[Text], colon: bool) -> Option<bool> {
    match values {
        [] => Some(false),
        [only] if only.is_empty() => Some(!colon),
        [only] if only.trim_matches([UNKNOWN, UNKNOWN_WORDS]).is_empty() => None,
        _ => Some(true),
    }
}

fn trim(value: &Text, pattern: &str, from_end: bool, longest: bool) -> Option<Text> {
    if value.len() > LONGEST_SEARCHED || pattern.len() > LONGEST_SEARCHED / 8 {
        return None;
    }
    let mut cuts: Vec<_> = value.char_indices().map(|(at, _)| at).chain([value.len()]).collect();
    if from_end != longest {
        cuts.reverse();
    }
    for cut in cuts {
        let (before, after) = value.split_at(cut);
        let (removed, kept) = if from_end { (after, before) } else { (before, after) };
        if wildcards::decide(pattern, removed)? {
            return Some(value.part(kept));
        }
    }
    Some(value.clone())
}

pub fn replace(value: &Text, wanted: &str, replacement: &Text, all: bool) -> Option<Text> {
    if replacement.len() > LONGEST_SEARCHED || value.len() > LONGEST_SEARCHED * 16 {
        return None;
    }
    let mut replaced = Text::default();
    for (index, kept) in value.splitn(if all { usize::MAX } else { 2 }, wanted).enumerate() {
        if index > 0 {
            replaced.push(replacement);
        }
        replaced.push(&value.part(kept));
    }
    Some(replaced)
}

/// `${x:offset:length}`. The arguments count from 1.
fn slice(values: &[Text], bounds: &str, is_list: bool, is_arguments: bool) -> Option<Vec<Text>> {
    let (offset, length) = match bounds.split_once(':') {
        Some((offset, length)) => (offset, length.trim().parse().ok()?),
        None => (bounds, usize::MAX),
    };
    let offset: usize = if offset.is_empty() { 0 } else { offset.trim().parse().ok()? };
    if is_list {
        let (skipped, rest) = values.split_at_checked(offset.checked_sub(is_arguments.into())?)?;
        let is_known = !skipped.iter().any(|value| value.contains(UNKNOWN_WORDS));
        return is_known.then(|| rest.iter().take(length).cloned().collect());
    }
    let value = values.first().filter(|value| value.is_ascii())?;
    Some(vec![value.slice(offset.min(value.len())..offset.saturating_add(length).min(value.len()))])
}
