//! Puts argparse's errors into words.

use std::sync::Arc;

use super::launch;
use super::parser::{Action, Argument, DASHES, Mistake, Nargs, Occurrence, Parse, ValueFault};
use super::python::{Cause, Causes, Failure, Root, Str};
use super::reading::Reading;
use crate::model::{
    Fact, Finding, Fix, Forced, Os, Rule, Severity, UnknownName, WrongValue, nearest, quoted_list,
};
use crate::source::{Flag, Stance, Text};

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
        match mistake {
            Mistake::Unknown(word) => self.unknown(&self.text(word), parse),
            Mistake::Ambiguous(word, candidates) => {
                let word = self.text(word);
                let message = format!(
                    "`{}` is ambiguous: it could be {}",
                    name_of(&word),
                    quoted_list(candidates, "or")
                );
                fault(Rule::UnknownOption, &word_flag(&word), message, |finding| {
                    finding.label("fits several options").help("write the name in full")
                })
            }
            Mistake::Stray(word, before) => self.stray(&self.text(word), before.as_ref(), parse),
            Mistake::Misplaced(word, command) => {
                misplaced(&self.text(word), command.as_deref(), parse)
            }
            Mistake::MissingValue(occurrence, next) => {
                self.missing_value(occurrence, next.as_ref())
            }
            Mistake::UnwantedValue(occurrence) => {
                let flag = self.flag(occurrence);
                let message = format!(
                    "`{}` takes no value, but is given `{}`",
                    flag.name,
                    flag.value.as_deref()?
                );
                fault(Rule::InvalidValue, &flag, message, |finding| {
                    finding
                        .label("takes no value")
                        .help("drop the value")
                        .related(occurrence.argument.span, "declared here")
                })
            }
            Mistake::WrongValue { occurrence, value, fault } => {
                self.wrong_value(occurrence, value, fault)
            }
            Mistake::Missing(arguments) => self.missing(arguments, parse),
            Mistake::Exclusive(first, second) => {
                let (earlier, later) = (self.flag(first), self.flag(second));
                let message =
                    format!("`{}` cannot be combined with `{}`", later.name, earlier.name);
                fault(Rule::ConflictingOptions, &later, message, |finding| {
                    let finding = finding
                        .label("given here")
                        .help("drop one of the two")
                        .related(earlier.span(), "given here");
                    finding.related(second.argument.span, "declared as mutually exclusive here")
                })
            }
            Mistake::MissingFile(word) => {
                let flag = word_flag(&self.text(word));
                let message =
                    format!("`{}` names a file of options that does not exist", flag.name);
                self.script.and(fault(Rule::MissingFile, &flag, message, |finding| {
                    finding.label("no such file")
                }))
            }
            Mistake::FileCycle(word) => {
                let flag = word_flag(&self.text(word));
                let message = format!("the file of options `{}` includes itself", flag.name);
                fault(Rule::ConfigCycle, &flag, message, |finding| {
                    finding.label("closes the cycle").help("remove this line")
                })
            }
            Mistake::Wiped(occurrence, command) => Some(Fact::Forced(Forced {
                flag: self.flag(occurrence),
                reason: format!(
                    "the default of the subcommand `{command}` replaces it; give it after `{command}`"
                ),
                because: Vec::new(),
                span: occurrence.argument.span,
            })),
        }
    }

    fn unknown(&self, word: &Text, parse: &Parse) -> Option<Fact> {
        let name = word.part(name_of(word));
        if name.contains(DASHES) {
            return wrong_dash(word, parse);
        }
        let spellings = || parse.grammars.iter().flat_map(|grammar| grammar.spellings());
        let suggestion = nearest(&name, spellings().map(|(spelling, _)| spelling));
        let declared = spellings()
            .find(|(spelling, _)| Some(*spelling) == suggestion)
            .and_then(|(_, entry)| entry.argument.span);
        let systems = self.systems_with(&name);
        let owner = match self.invocation.context.os.filter(|_| !systems.is_empty()) {
            Some(os) => format!("{} on {}", self.owner, os.name()),
            None => self.owner.to_owned(),
        };
        Some(Fact::UnknownName(UnknownName {
            flag: word_flag(word),
            suggestion: suggestion.filter(|_| systems.is_empty()).map(str::to_owned),
            help: (!systems.is_empty())
                .then(|| format!("it exists only on {}", systems.join(" and "))),
            name,
            owner,
            declared,
            severity: Severity::Error,
        }))
    }

    /// The other systems on which the driver declares an option.
    fn systems_with(&self, name: &str) -> Vec<&'static str> {
        let Some((script, own)) = self.script.zip(self.invocation.context.os) else {
            return Vec::new();
        };
        let declares = |os: &Os| {
            launch::grammar(self.project, &script.tree_path, Some(*os))
                .is_some_and(|grammar| grammar.exactly(name).is_some())
        };
        if declares(&own) {
            return Vec::new();
        }
        Os::ALL.into_iter().filter(declares).map(Os::name).collect()
    }

    fn stray(&self, word: &Text, before: Option<&Occurrence>, parse: &Parse) -> Option<Fact> {
        if word.starts_with(DASHES) {
            return wrong_dash(word, parse);
        }
        let flag = Flag::given(word.to_string(), Stance::On, word.origin());
        let is_option =
            |name: &str| parse.grammars.iter().any(|grammar| grammar.exactly(name).is_some());
        let before = before.filter(|before| before.name.is_some());
        let (message, help) = match before.map(|before| (self.flag(before).name, before)) {
            _ if word.trim().is_empty() => (
                format!("an empty word is passed to {}, which refuses it", self.owner),
                "drop the quotes around what may be empty".to_owned(),
            ),
            _ if word.trim_start().starts_with('-') && word.contains(' ') => (
                format!("`{word}` is passed as one word, which {} refuses", self.owner),
                "remove the quotes".to_owned(),
            ),
            _ if is_option(&format!("--{}", name_of(word))) => {
                (format!("`{word}` lacks its dashes"), format!("write `--{word}`"))
            }
            Some((name, before)) if before.argument.nargs == Nargs::Exactly(0) => {
                let message = format!("`{name}` takes no value, so `{word}` is left over");
                return fault(Rule::InvalidValue, &flag, message, |finding| {
                    finding.flag(name).label("left over").help(format!("drop `{word}`"))
                });
            }
            Some((name, before)) if before.values.len() < before.argument.nargs.most() => (
                format!("`{word}` is left over: with `=`, `{name}` takes one word"),
                "write a space instead of `=`".to_owned(),
            ),
            Some((name, _)) => (
                format!("`{word}` is left over after `{name}` and its value"),
                "quote a value that holds spaces, or drop the word".to_owned(),
            ),
            None => (
                format!("`{word}` is left over: {} takes no such word", self.owner),
                "drop the word".to_owned(),
            ),
        };
        fault(Rule::MalformedArgument, &flag, message, |finding| {
            finding.label("no option takes this word").help(help)
        })
    }

    fn missing_value(&self, occurrence: &Occurrence, next: Option<&Str>) -> Option<Fact> {
        let flag = self.flag(occurrence);
        let wanted = match occurrence.argument.nargs.least() {
            1 => "a value".to_owned(),
            count => format!("{count} values"),
        };
        let (message, help) = match next.map(|next| self.text(next)) {
            Some(next) => (
                format!("`{}` needs {wanted}, and `{next}` is read as an option", flag.name),
                format!("if that is its value, write `{}={next}`", flag.name),
            ),
            None => {
                (format!("`{}` needs {wanted}", flag.name), format!("give it {wanted}, or drop it"))
            }
        };
        fault(Rule::InvalidValue, &flag, message, |finding| {
            finding
                .label("value missing")
                .help(help)
                .related(occurrence.argument.span, "declared here")
        })
    }

    fn wrong_value(
        &self,
        occurrence: &Occurrence,
        value: &Str,
        value_fault: &ValueFault,
    ) -> Option<Fact> {
        let mut flag = self.flag_with(occurrence, std::slice::from_ref(value));
        if occurrence.name.is_none() {
            flag.name = occurrence.argument.name().to_owned();
        }
        let declared = occurrence.argument.span;
        let (expected, choices) = match value_fault {
            ValueFault::Type(expected) => ((*expected).to_owned(), Vec::new()),
            ValueFault::Choices(choices) if choices.is_empty() => {
                ("one of its choices".to_owned(), Vec::new())
            }
            ValueFault::Choices(choices) => (String::new(), choices.clone()),
            ValueFault::Refused(words) => {
                let message = format!("`{}` is not a value of `{}`", self.text(value), flag.name);
                let place = Flag { origin: flag.value_origin.clone(), ..flag };
                let label =
                    format!("its type refuses it: \"{}\"", crate::source::path::display(words));
                return fault(Rule::InvalidValue, &place, message, |finding| {
                    finding.label("not accepted").related(declared, label)
                });
            }
            ValueFault::Surprise(result) => {
                let message = format!(
                    "`{}` does not mean what it says to `{}`: {result}",
                    self.text(value),
                    flag.name
                );
                return fault(Rule::InvalidValue, &flag, message, |finding| {
                    Finding { severity: Severity::Warning, ..finding }
                        .label("misread")
                        .related(declared, "declared here")
                });
            }
        };
        let value = self.text(value);
        Some(Fact::WrongValue(WrongValue {
            flag,
            value,
            expected,
            choices,
            consequence: None,
            declared,
            severity: Severity::Error,
        }))
    }

    fn missing(&self, arguments: &[Arc<Argument>], parse: &Parse) -> Option<Fact> {
        let first = arguments.first()?;
        let needed = match (&first.action, parse.grammars.last()) {
            (Action::Subcommands, Some(grammar)) => {
                let names = grammar.commands.iter().filter_map(|command| command.names.first());
                format!("a subcommand ({})", quoted_list(names, "or"))
            }
            _ => quoted_list(arguments.iter().map(|argument| argument.name()), "or"),
        };
        let span = self.invocation.program.span().unwrap_or(self.invocation.span);
        let finding = Finding::new(
            Rule::MissingOption,
            Severity::Error,
            span,
            format!("{} needs {needed}, which is not given", self.owner),
        );
        let help = match first.is_positional()
            && self.applied().any(|(_, given)| given.values.len() > 1)
        {
            true => format!("add {needed}, or end the list before it with `--`"),
            false => format!("add {needed}"),
        };
        Some(
            finding
                .flag(first.name())
                .label(format!("needs {needed}"))
                .help(help)
                .related(first.span, "required here")
                .into(),
        )
    }
}

fn name_of(word: &str) -> &str {
    word.split('=').next().unwrap_or(word)
}

/// The flag that a word would be, if it were one.
fn word_flag(word: &Text) -> Flag {
    let name = word.part(name_of(word));
    let flag = Flag::given(name.to_string(), Stance::On, name.origin());
    word.split_once('=').map_or(flag.clone(), |(_, value)| flag.with_value(&word.part(value)))
}

fn fault(
    rule: Rule,
    flag: &Flag,
    message: String,
    finish: impl FnOnce(Finding) -> Finding,
) -> Option<Fact> {
    let finding = Finding::new(rule, Severity::Error, flag.span()?, message).flag(&flag.name);
    Some(Fact::Fault { finding: finish(finding), flag: Some(flag.clone()) })
}

fn wrong_dash(word: &Text, parse: &Parse) -> Option<Fact> {
    let (flag, name) = (word_flag(word), word.part(name_of(word)));
    let plain = name.replace(DASHES, "-");
    let spellings = parse.grammars.iter().flat_map(|grammar| grammar.spellings());
    let meant = spellings
        .map(|(spelling, _)| spelling)
        .find(|spelling| spelling.trim_start_matches('-') == plain.trim_start_matches('-'));
    let meant = meant.unwrap_or(&plain);
    let fix = name.exact_span().map(|span| Fix::guess(format!("Change to `{meant}`"), span, meant));
    let message = format!("`{name}` has a typographic dash where a hyphen belongs");
    fault(Rule::MalformedArgument, &flag, message, |finding| {
        finding.label("not a hyphen").help(format!("write `{meant}`")).fix(fix)
    })
}

fn misplaced(word: &Text, command: Option<&str>, parse: &Parse) -> Option<Fact> {
    let flag = word_flag(word);
    let chosen = parse.grammars.first().zip(parse.grammars.get(1)).and_then(|(top, chosen)| {
        top.commands.iter().find(|command| Arc::ptr_eq(&command.grammar, chosen))?.names.first()
    });
    let (message, help) = match (command, chosen) {
        (None, _) => (
            "must come before the subcommand".to_owned(),
            "move it in front of the subcommand".to_owned(),
        ),
        (Some(own), Some(chosen)) if own != chosen => {
            (format!("is an option of `{own}`, not of `{chosen}`"), "drop it".to_owned())
        }
        (Some(own), _) => {
            (format!("must come after the subcommand `{own}`"), format!("move it behind `{own}`"))
        }
    };
    fault(Rule::MisplacedOption, &flag, format!("`{}` {message}", flag.name), |finding| {
        finding.label("not accepted here").help(help)
    })
}
