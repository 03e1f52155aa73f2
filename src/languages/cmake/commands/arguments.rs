//! `cmake_parse_arguments` and `separate_arguments`.

use std::borrow::Cow;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::keyword;
use crate::languages::cmake::machine::{Binding, Causes, Machine, Source, Word};
use crate::languages::cmake::name::Name;
use crate::languages::cmake::text;
use crate::source::has_unknown;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Takes {
    Nothing,
    One,
    Many,
}

type Keywords<'t> = IndexMap<Cow<'t, str>, Keyword, FxBuildHasher>;

struct Keyword {
    takes: Takes,
    is_given: bool,
    values: Vec<Word>,
}

impl Machine<'_> {
    pub(super) fn parse_arguments(&mut self, words: &[Word]) {
        let (signature, arguments) = match words {
            [mode, first, signature @ ..] if mode == "PARSE_ARGV" => {
                let given = self
                    .function_arguments()
                    .next()
                    .and_then(|(_, all)| all.get(first.parse().ok()?..));
                (signature, given.unwrap_or_default().to_vec())
            }
            _ => {
                let (signature, given) = words.split_at(words.len().min(4));
                let mut arguments = Vec::with_capacity(given.len());
                given.iter().for_each(|word| add_elements(word, &mut arguments));
                (signature, arguments)
            }
        };
        let [prefix, lists @ ..] = signature else { return };
        let mut keywords = Keywords::default();
        for (list, takes) in lists.iter().zip([Takes::Nothing, Takes::One, Takes::Many]) {
            for name in text::elements(list).filter(|name| !name.is_empty()) {
                keywords.entry(name).or_insert(Keyword {
                    takes,
                    is_given: false,
                    values: Vec::new(),
                });
            }
        }
        let mut unparsed = distribute(&arguments, &mut keywords);
        if words[0] == "PARSE_ARGV" {
            let lists = keywords.values_mut().filter(|keyword| keyword.takes == Takes::Many);
            lists.flat_map(|keyword| &mut keyword.values).chain(&mut unparsed).for_each(protect);
        }
        // What is not known may hold keywords, unless it stands where a value is expected.
        let may_hold_more = unparsed.iter().any(|word| has_unknown(word))
            || keywords.keys().any(|name| has_unknown(name));
        let is_missing = |keyword: &Keyword| {
            keyword.is_given && keyword.takes != Takes::Nothing && keyword.values.is_empty()
        };
        let mut missing: Vec<&Cow<str>> = keywords
            .iter()
            .filter(|(_, keyword)| is_missing(keyword))
            .map(|(name, _)| name)
            .collect();
        missing.sort();
        let missing: Vec<Word> =
            missing.into_iter().map(|name| Word::new(&**name, Causes::NONE)).collect();
        self.set_parsed(prefix, "KEYWORDS_MISSING_VALUES", &missing);
        self.set_parsed(prefix, "UNPARSED_ARGUMENTS", &unparsed);
        for (name, keyword) in &keywords {
            let stated = match keyword.takes {
                _ if may_hold_more && !keyword.is_given => text::UNKNOWN_TEXT,
                Takes::Nothing if keyword.is_given => "TRUE",
                Takes::Nothing => "FALSE",
                Takes::One | Takes::Many => {
                    self.set_parsed(prefix, name, &keyword.values);
                    continue;
                }
            };
            self.set_parsed(prefix, name, &[Word::new(stated, Causes::NONE)]);
        }
    }

    fn set_parsed(&mut self, prefix: &str, keyword: &str, values: &[Word]) {
        let value = self.list_of(values);
        let binding = Binding {
            text: (!values.is_empty()).then_some(value.text),
            may_be_unset: !values.is_empty()
                && values.iter().all(|value| text::may_be_empty(value)),
            causes: value.causes,
            source: Source::Parsed,
            ..Binding::default()
        };
        self.write(self.store.scope(), Name::new([prefix, "_", keyword].concat()), binding);
    }

    pub(super) fn separate_arguments(&mut self, words: &[Word]) {
        let Some(name) = words.first() else { return };
        let (subject, result) = match words {
            [_] if self.read(&name.name()).text.is_none() => return,
            [_] => {
                let subject = self.read_word(&name.name());
                let result = Some(text::flattened(&subject).replace(' ', ";"));
                (subject, result)
            }
            [_, _, subject] if keyword(words, 1).ends_with("_COMMAND") => {
                let plain = text::known(subject)
                    .filter(|subject| !subject.contains(['"', '\'', '\\', ';']));
                (
                    subject.clone(),
                    plain.map(|plain| plain.split_whitespace().collect::<Vec<_>>().join(";")),
                )
            }
            _ => return self.assign_unknown(name),
        };
        self.assign_result(name, result, subject.causes);
    }
}

/// Gives each keyword its values, and returns the other arguments.
fn distribute(arguments: &[Word], keywords: &mut Keywords) -> Vec<Word> {
    let mut unparsed = Vec::new();
    let mut open: Option<usize> = None;
    for argument in arguments {
        if let Some((position, _, keyword)) = keywords.get_full_mut(&**argument) {
            keyword.is_given = true;
            open = (keyword.takes != Takes::Nothing).then_some(position);
            continue;
        }
        match open.map(|position| &mut keywords[position]) {
            Some(keyword) if keyword.takes == Takes::One => {
                keyword.values = vec![argument.clone()];
                open = None;
            }
            Some(keyword) => keyword.values.push(argument.clone()),
            None => unparsed.push(argument.clone()),
        }
    }
    unparsed
}

fn add_elements(word: &Word, words: &mut Vec<Word>) {
    if text::has_optional(word) || !word.contains(';') && !word.is_empty() {
        return words.push(word.clone());
    }
    let elements = text::elements(word).filter(|element| !element.is_empty());
    words.extend(elements.map(|element| Word::new(element, word.causes)));
}

/// `PARSE_ARGV` keeps each argument one element of a list.
fn protect(word: &mut Word) {
    if word.is_quoted && word.contains(';') {
        word.text =
            text::known(word).map_or_else(text::unknown, |known| known.replace(';', "\\;").into());
    }
}
