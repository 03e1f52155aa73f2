//! The finding for a complaint that none of our own is about.

use std::sync::Arc;

use super::{Case, likeness};
use crate::model::{
    Context, Fault, Finding, Flaw, Grievance, Invocation, Medium, OptionSpec, OptionType, Rule,
    Severity, Word, bare_name, did_you_mean, name_of, nearest, quoted_list,
};
use crate::rules::{fault, guard};
use crate::source::{Origin, Span, Text};
use crate::tools;

impl Case<'_> {
    /// It stands at the word of the logged command, or else at the complaint.
    pub(super) fn finding(self) -> Option<Finding> {
        let word = self.command.and_then(|command| self.word_in(&command.words));
        let span = word.as_ref().and_then(Word::span).unwrap_or(self.complaint.span);
        let mut finding = self.finding_at(span, self.command)?;
        // What a driver adds unasked is not its caller's to fix.
        let is_drivers = |it: &Invocation| {
            !self.complaint.tools.contains(&it.tool)
                && self
                    .complaint
                    .flags
                    .iter()
                    .all(|flag| it.words.iter().all(|word| !word.contains(bare_name(flag))))
        };
        if finding.severity == Severity::Warning && self.command.is_some_and(is_drivers) {
            finding.severity = Severity::Note;
        }
        Some(finding)
    }

    /// `command` is the one whose options a misspelt name is compared with.
    pub(super) fn finding_at(self, span: Span, command: Option<&Invocation>) -> Option<Finding> {
        let fault = match &self.complaint.grievance {
            Grievance::Fault(fault) => self.with_suggestion(Fault::clone(fault), command),
            Grievance::Unused => self.unused(command)?,
            Grievance::Refusal { words, .. } => return refusal(words, command?, span),
        };
        fault::finding(&Fault { span: Some(span), ..fault })
    }

    fn unused(self, command: Option<&Invocation>) -> Option<Fault> {
        let flag = self.complaint.flags.first()?;
        if self.project.config.knows_option(bare_name(flag)) {
            return None;
        }
        let fault = |flaw| Fault::new(flaw, None, flag).named(flag).tolerated();
        let Some(known) = self.options(command).into_iter().find(|it| it.name == bare_name(flag))
        else {
            let unknown = Flaw::Unknown { role: "an option", owner: "this build".to_owned() };
            return Some(self.with_suggestion(fault(unknown).because("nothing read it"), command));
        };
        // The tool's own variables are often given to projects that have no use for them.
        let severity = if known.declared.is_some() { Severity::Warning } else { Severity::Note };
        let remedy = "check that this build is meant to do without it";
        Some(fault(Flaw::Ineffective).because("nothing read it").remedy(remedy).severity(severity))
    }

    fn with_suggestion(self, mut fault: Fault, command: Option<&Invocation>) -> Fault {
        let is_misspelt =
            matches!(fault.flaw, Flaw::Unknown { .. } | Flaw::Undefined { .. } | Flaw::Value(_));
        if !is_misspelt || fault.meant.is_some() || fault.remedy.is_some() {
            return fault;
        }
        let options = self.options(command);
        let mut own =
            options.iter().filter(|it| it.spellings.iter().any(|name| self.is_flag(name)));
        let names: Vec<_> = match (&self.complaint.value, own.next().map(|it| &it.option_type)) {
            (None, None) => options.iter().flat_map(|option| &option.spellings).collect(),
            (Some(_), Some(OptionType::Choice(choices))) => choices.iter().collect(),
            _ => return fault,
        };
        // Where we would have accepted it, our names are not those of the tool that ran.
        if !names.contains(&&fault.subject) {
            let meant = nearest(&fault.subject, names.into_iter().map(String::as_str));
            fault.remedy = meant.map(did_you_mean);
        }
        fault
    }

    fn options(self, command: Option<&Invocation>) -> Vec<Arc<OptionSpec>> {
        // A log is judged without the project's files, but they hold the names that were meant.
        let of = |command: &Invocation| {
            let mut command = command.clone();
            command.context.medium = Medium::Script;
            command.announced.clear();
            tools::available_options(self.project, &command)
        };
        let own = command.filter(|command| self.complaint.tools.contains(&command.tool)).map(of);
        let has_flag_of_kind = |options: &Vec<Arc<OptionSpec>>| {
            let mut spellings = options.iter().flat_map(|option| &option.spellings);
            let start = self.complaint.flags.first().and_then(|flag| flag.get(..2));
            spellings.any(|name| name.get(..2) == start)
        };
        own.filter(has_flag_of_kind)
            .or_else(|| self.stand_in().as_ref().map(of))
            .unwrap_or_default()
    }

    fn stand_in(self) -> Option<Invocation> {
        let span = self.complaint.span;
        let mut words =
            self.complaint.stand_in?.split(' ').map(|it| Text::new(it, Origin::user(span)));
        let program = words.next()?;
        let tool = self.project.tools.of_program(&program)?;
        Some(Invocation::new(tool, program, words.collect(), span, Context::at_root(Medium::Log)))
    }
}

/// A project's own words count against the given flags that they name.
fn refusal(words: &str, command: &Invocation, span: Span) -> Option<Finding> {
    let named = likeness::named_in(words, &command.words);
    let rule = if named.len() > 1 { Rule::ConflictingOptions } else { Rule::InvalidValue };
    let flag = name_of(named.first()?);
    let listed = quoted_list(named.iter().map(|word| word.to_string()), "with");
    let message = format!("the project refuses {listed}{}", guard::quotation(words));
    Some(Finding::new(rule, Severity::Error, span, message).flag(flag).label("given here"))
}
