//! Tells whether a finding, a word or a setting is what a tool complains of.

use super::Case;
use crate::model::{Finding, Grievance, Label, Rule, Severity, Word, bare_name};
use crate::rules::{fault, guard};
use crate::schema::ends_with_path;
use crate::source::{Flag, Span, is_word_character, pattern};

impl Case<'_> {
    pub(super) fn is_about(self, finding: &Finding) -> bool {
        let rule = match &self.complaint.grievance {
            Grievance::Fault(it) => fault::rule(it),
            Grievance::Unused => Rule::UnknownOption,
            Grievance::Refusal { words, site } => {
                return self.is_refusal(finding, words, site.as_ref());
            }
        };
        // Our rule may be the more exact one: a flag that the tool does not know is misplaced.
        let may_be_same = match finding.rule {
            _ if finding.rule == rule => true,
            Rule::DuplicateOption | Rule::OverriddenOption | Rule::MissingArtifact => false,
            Rule::DeprecatedOption | Rule::IneffectiveOption => {
                self.severity() < Severity::Error || finding.severity == Severity::Error
            }
            _ => true,
        };
        let names_flag = finding.flag.as_deref().is_some_and(|name| self.is_flag(name))
            || self.complaint.flags.iter().any(|flag| has_word(&finding.message, flag));
        may_be_same
            && match self.complaint.value.as_deref().filter(|value| !value.is_empty()) {
                None => names_flag,
                Some(value) => {
                    has_word(&finding.message, value) && (names_flag || finding.rule == rule)
                }
            }
    }

    fn is_refusal(self, finding: &Finding, words: &str, site: Option<&(String, usize)>) -> bool {
        let quotation = guard::quotation(words);
        let is_site = |Label { span, message }: &Label| {
            let file = self.project.sources.get(span.file);
            let is_there = |(path, line): &(String, usize)| {
                file.position(span.start as usize).line == *line
                    && (ends_with_path(path, &file.path) || ends_with_path(&file.path, path))
            };
            site.is_some_and(is_there) || !words.is_empty() && message.ends_with(&quotation)
        };
        finding.severity == Severity::Error
            && (finding.related.iter().any(is_site)
                || !words.is_empty() && finding.message.ends_with(&quotation))
    }

    /// The part of a command's words that is at fault: the value, or else the flag.
    pub(super) fn word_in(self, words: &[Word]) -> Option<Word> {
        let (flags, value) = (&self.complaint.flags, self.complaint.value.as_deref());
        if let Grievance::Refusal { words: message, .. } = &self.complaint.grievance {
            return named_in(message, words).first().map(|word| (*word).clone());
        }
        words.iter().enumerate().find_map(|(at, word)| {
            let (name, attached) =
                word.split_once('=').map_or((&**word, None), |it| (it.0, Some(it.1)));
            let is_flag = name.starts_with('-') && self.is_flag(name);
            match value {
                None => is_flag.then(|| word.part(name)),
                Some(value) if is_flag && attached == Some(value) => {
                    attached.map(|it| word.part(it))
                }
                Some(value) if is_flag => {
                    let mut values = words[at + 1..].iter().take_while(|it| !it.starts_with('-'));
                    values.find(|next| next.as_str() == value).cloned()
                }
                // A positional argument, or a value that is joined to a short flag.
                Some(value) => {
                    let joined = flags.iter().find_map(|flag| word.strip_prefix(flag.as_str()));
                    let is_positional = flags.iter().all(|flag| !flag.starts_with('-'));
                    let rest = joined.or(is_positional.then_some(word.as_str()))?;
                    (rest == value).then(|| word.part(rest))
                }
            }
        })
    }

    /// Where a setting has what is at fault, if the user wrote that.
    pub(super) fn place_in(self, flag: &Flag) -> Option<Span> {
        let origin = match &self.complaint.value {
            _ if !self.is_flag(&flag.name) => None,
            None => flag.origin.as_ref(),
            value => flag.value_origin.as_ref().filter(|_| flag.value == *value),
        };
        origin.filter(|origin| origin.is_users()).map(|origin| origin.span)
    }

    /// A tool leaves out a variable's type, and may leave out a switch's `no`.
    pub(super) fn is_flag(self, name: &str) -> bool {
        let name = bare_name(name);
        self.complaint.flags.iter().map(|flag| bare_name(flag)).any(|own| {
            !own.is_empty()
                && (name
                    .strip_prefix(own)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
                    || name.strip_prefix("no") == Some(own))
        })
    }

    /// Whether a project stops with words that name something like an option.
    pub(super) fn may_concern_a_flag(self) -> bool {
        let option = pattern!(r"(?:^|[^A-Za-z-])(?:--[a-z]|-D[A-Za-z])|[A-Za-z]_[A-Z]{2}");
        !self.is_survived()
            && matches!(&self.complaint.grievance, Grievance::Refusal { words, .. } if option.is_match(words))
    }
}

/// The flags among a command's words that a message names. A variable goes by its bare name.
pub(super) fn named_in<'w>(message: &str, words: &'w [Word]) -> Vec<&'w Word> {
    let is_named = |word: &&Word| {
        let name = word.split(['=', ':']).next().unwrap_or_default();
        let is_variable = !name.starts_with("--") && word.contains('=');
        name.len() > 2
            && name.starts_with('-')
            && (has_word(message, name) || is_variable && has_word(message, bare_name(name)))
    };
    words.iter().filter(is_named).collect()
}

fn has_word(text: &str, word: &str) -> bool {
    let is_part = |character: char| is_word_character(character) || character == '-';
    !word.is_empty()
        && text.match_indices(word).any(|(start, _)| {
            let after = &text[start + word.len()..];
            // A full stop ends a sentence, unless a version goes on after it.
            !text[..start].ends_with(|it| is_part(it) || it == '.')
                && !after.strip_prefix('.').unwrap_or(after).starts_with(is_part)
        })
}
