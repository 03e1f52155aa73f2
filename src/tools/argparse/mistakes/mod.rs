//! Turns argparse's errors into facts.

mod leftovers;

use std::sync::Arc;

use super::reading::Reading;
use crate::languages::python::argparse::{
    Action, Argument, DASHES, Mistake, Occurrence, Parse, ValueFault,
};
use crate::languages::python::{Cause, Causes, Failure, Root, Str};
use crate::model::{BadValue, Fact, Fault, Flaw, Forced, Related, WrongValue, name_of, nearest};
use crate::source::{Flag, Stance, Text};
use leftovers::placement;

impl Reading<'_> {
    pub fn mistakes(&self) -> Vec<Fact> {
        let Some(parse) = self.outcome.parses().next_back() else { return Vec::new() };
        // The driver may catch the error, or have another parser for other circumstances.
        let stops = matches!(self.outcome.failure, Some(Failure::Usage))
            || self.outcome.parses().all(Parse::fails) && !self.outcome.recovers;
        let mistakes = parse.mistakes.iter().filter(|mistake| stops || !mistake.is_fatal());
        mistakes
            .filter(|mistake| !self.follows_from_another(mistake, parse))
            .filter_map(|mistake| self.describe(mistake, parse))
            .collect()
    }

    /// What argparse would have said of the leftover words, if a driver stops for those alone.
    pub fn refused_leftovers(&self, causes: &Causes) -> Option<Vec<Fact>> {
        let parse = self.outcome.parses().next_back()?;
        let leftover = |cause: &Cause| match cause.root {
            Root::Leftover(index) => parse.leftovers.get(index),
            Root::Given(_) | Root::Absent(_) => None,
        };
        let mistakes: Vec<_> = causes.iter().map(leftover).collect::<Option<_>>()?;
        Some(
            mistakes
                .into_iter()
                .flatten()
                .filter_map(|mistake| self.describe(mistake, parse))
                .collect(),
        )
    }

    /// An option is not missing as well as misspelt.
    fn follows_from_another(&self, mistake: &Mistake, parse: &Parse) -> bool {
        let Mistake::Missing(arguments) = mistake else { return false };
        let names = || arguments.iter().flat_map(|argument| &argument.names);
        parse.mistakes.iter().any(|other| match other {
            Mistake::Unknown(word)
            | Mistake::Stray(word, _)
            | Mistake::Misplaced(word, _)
            | Mistake::Ambiguous(word, _) => {
                let typed = word.replace(DASHES, "-");
                let meant = nearest(name_of(&typed), names().map(String::as_str));
                meant.is_some()
                    || names().any(|name| {
                        typed.contains(name.as_str()) || name.starts_with(name_of(&typed))
                    })
            }
            _ => false,
        })
    }

    fn describe(&self, mistake: &Mistake, parse: &Parse) -> Option<Fact> {
        let in_word = |flaw, word| Fault::in_flag(flaw, &word_flag(&self.text(word)));
        let fault = match mistake {
            Mistake::Unknown(word) => return Some(self.unknown(&self.text(word), parse)),
            Mistake::Ambiguous(word, candidates) => {
                in_word(Flaw::Ambiguous(candidates.iter().map(ToString::to_string).collect()), word)
            }
            Mistake::Stray(word, before) => self.stray(&self.text(word), before.as_ref(), parse),
            Mistake::Misplaced(word, command) => {
                in_word(placement(command.as_deref(), parse).into(), word)
            }
            Mistake::MissingValue(occurrence, next) => {
                self.missing_value(occurrence, next.as_ref())
            }
            Mistake::UnwantedValue(occurrence) => {
                let flag = self.flag(occurrence);
                Fault::in_flag(BadValue::Unwanted(flag.value.clone()?), &flag)
                    .with(Related::Declaration, occurrence.argument.span)
            }
            Mistake::WrongValue { occurrence, value, fault } => {
                return Some(self.wrong_value(occurrence, value, fault));
            }
            Mistake::Missing(arguments) => self.missing(arguments, parse)?,
            Mistake::Exclusive(first, second) => {
                let earlier = self.flag(first);
                Fault::in_flag(Flaw::Conflict(earlier.name.clone()), &self.flag(second))
                    .because("they are mutually exclusive")
                    .with(Related::OtherFlag, earlier.span())
                    .with(Related::Declaration, second.argument.span)
            }
            Mistake::MissingFile(word) => {
                self.script.map(|_| in_word(Flaw::MissingFile("file of options"), word))?
            }
            Mistake::FileCycle(word) => {
                in_word(Flaw::Cycle { role: "file of options", through: Vec::new() }, word)
            }
            Mistake::Wiped(occurrence, command) => {
                return Some(Fact::Forced(Forced {
                    flag: self.flag(occurrence),
                    reason: format!("the default of the subcommand `{command}` replaces it"),
                    remedy: Some("give it after the subcommand"),
                    because: Vec::new(),
                    span: occurrence.argument.span,
                }));
            }
        };
        Some(fault.into())
    }

    fn missing_value(&self, occurrence: &Occurrence, next: Option<&Str>) -> Fault {
        let (flag, argument) = (self.flag(occurrence), &occurrence.argument);
        let fault = Fault::in_flag(BadValue::Missing(argument.nargs.least()), &flag)
            .with(Related::Declaration, argument.span);
        let Some(next) = next.map(|next| self.text(next)) else { return fault };
        let remedy = format!("if that is its value, write `{}={next}`", flag.name);
        fault.because(format!("`{next}` is read as an option")).remedy(remedy)
    }

    fn wrong_value(&self, occurrence: &Occurrence, value: &Str, value_fault: &ValueFault) -> Fact {
        let mut flag = self.flag_with(occurrence, std::slice::from_ref(value));
        if occurrence.name.is_none() {
            flag.name = occurrence.argument.name().to_owned();
        }
        let (declared, value) = (occurrence.argument.span, self.text(value));
        let (expected, choices) = match value_fault {
            ValueFault::Type(expected) => ((*expected).to_owned(), Vec::new()),
            ValueFault::Choices(choices) if choices.is_empty() => {
                ("one of its choices".to_owned(), Vec::new())
            }
            ValueFault::Choices(choices) => (String::new(), choices.clone()),
            ValueFault::Refused(words) => {
                let place = Flag { origin: flag.value_origin.clone(), ..flag };
                let fault =
                    Fault::in_flag(BadValue::Refused(value.to_string(), Vec::new()), &place);
                return fault.with(Related::Refusal(words.to_string()), declared).into();
            }
            ValueFault::Surprise(result) => {
                let fault = Fault::in_flag(BadValue::Misread(value.to_string()), &flag).tolerated();
                return fault.because(*result).with(Related::Declaration, declared).into();
            }
        };
        let wrong = WrongValue::new(&flag, value, &expected);
        Fact::WrongValue(WrongValue { choices, declared, ..wrong })
    }

    fn missing(&self, arguments: &[Arc<Argument>], parse: &Parse) -> Option<Fault> {
        let first = arguments.first()?;
        let (role, names) = match (&first.action, parse.grammars.last()) {
            (Action::Subcommands, Some(grammar)) => {
                let names = grammar.commands.iter().filter_map(|command| command.names.first());
                (Some("a subcommand"), names.map(ToString::to_string).collect())
            }
            _ => (None, arguments.iter().map(|argument| argument.name().to_owned()).collect()),
        };
        let span = self.invocation.program.span().unwrap_or(self.invocation.span);
        let follows_list =
            first.is_positional() && self.applied().any(|(_, given)| given.values.len() > 1);
        let remedy = follows_list.then(|| "add it, or end the list before it with `--`".to_owned());
        let fault = Fault::new(Flaw::Lacks { role, names }, span, self.owner).named(first.name());
        Some(Fault { remedy, ..fault.with(Related::Requirement, first.span) })
    }
}

/// The flag that a word would be, if it were one.
fn word_flag(word: &Text) -> Flag {
    let name = word.part(name_of(word));
    let flag = Flag::given(name.to_string(), Stance::On, name.origin());
    word.split_once('=').map_or(flag.clone(), |(_, value)| flag.with_value(&word.part(value)))
}
