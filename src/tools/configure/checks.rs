//! What is wrong with one argument of a project's configure script.

use indexmap::IndexMap;

use super::command_line::{Argument, Role};
use super::options::{FAMILIES, Learnt};
use crate::model::{
    Fact, Forced, Invocation, Limit, Medium, Opener, OptionState, Severity, UnknownName,
    WrongValue, is_anagram, is_one_edit_apart, meant_option, nearest, variant,
};
use crate::project::Project;
use crate::schema::autoconf::{AUTOCONF_TABLE, Takes};
use crate::source::{MARKERS, path};
use crate::tools::ownership::Owner;

pub struct Checks<'a> {
    pub project: &'a Project,
    pub invocation: &'a Invocation,
    pub owner: &'a Owner,
    pub learnt: &'a Learnt,
    pub given: &'a IndexMap<String, OptionState>,
    /// With `--enable-option-checking=fatal`.
    pub is_strict: bool,
    /// With `--disable-option-checking`.
    pub is_lenient: bool,
}

impl Checks<'_> {
    /// An error says why the argument was not judged.
    pub fn check(&self, argument: &Argument) -> Result<Option<Fact>, Limit> {
        Ok(match &argument.role {
            Role::Switch(variable, _) if self.learnt.options.contains_key(variable) => {
                self.reversed(argument, variable)
            }
            Role::Switch(variable, _) if self.learnt.reads(variable) => None,
            Role::Switch(variable, verb) => Some(self.unknown_switch(argument, variable, *verb)?),
            Role::Variable => self.mistyped_variable(argument),
            Role::Tools(name, flag) if flag.takes == Takes::Folder => {
                self.relative_folder(argument, name)
            }
            Role::Tools(..) => None,
            Role::Unknown => Some(self.unknown_flag(argument)),
        })
    }

    fn unknown(
        &self,
        argument: &Argument,
        meant: Option<(String, &str)>,
        severity: Severity,
    ) -> UnknownName {
        UnknownName {
            flag: argument.flag.clone(),
            name: argument.name.clone(),
            owner: "this configure script".to_owned(),
            declared: meant
                .as_ref()
                .and_then(|(_, variable)| self.learnt.options.get(*variable)?.span),
            suggestion: meant.map(|(spelling, _)| spelling),
            help: None,
            severity,
        }
    }

    fn unknown_switch(
        &self,
        argument: &Argument,
        variable: &str,
        verb: usize,
    ) -> Result<Fact, Limit> {
        let learnt = self.learnt;
        let unjudged = |opener, at| Limit::Unjudged(argument.flag.name.clone(), opener, Some(at));
        if let Some(gap) = learnt.gaps.first() {
            return Err(gap.clone());
        }
        let subject = variable.split_once('_').map_or("", |(_, subject)| subject);
        let twins = FAMILIES.map(|(start, _)| [start, subject].concat());
        let all = || {
            learnt
                .options
                .keys()
                .map(String::as_str)
                .filter(|it| it.starts_with(char::is_lowercase))
        };
        let twin = all().find(|it| twins.iter().any(|twin| twin == it));
        if let Some(at) = learnt.computer_of(variable).filter(|_| twin.is_none()) {
            return Err(unjudged(Opener::ComputedName, at));
        }
        // Beside code that may declare anything, only a variation of the project's own names is wrong.
        let is_own = |it: &&str| learnt.options[*it].span.is_some();
        let is_slip = |it: &&str| subject.len() > 5 && is_one_edit_apart(it, variable);
        let own: Vec<_> = all().filter(is_own).collect();
        // Whoever gives both names, or another verb, means another thing.
        let is_meant = |it: &&str| {
            !self.given.contains_key(*it) && it.split('_').next() == variable.split('_').next()
        };
        let certain = (twin.filter(is_own).or_else(|| own.iter().copied().find(is_slip)))
            .or_else(|| variant(variable, &own).filter(is_meant));
        if let Some((opener, at)) = learnt.openers.first().filter(|_| certain.is_none()) {
            return Err(unjudged(*opener, *at));
        }
        if self.is_lenient && certain.is_none() {
            return Err(Limit::Unjudged(argument.flag.name.clone(), Opener::OtherProject, None));
        }
        let meant = twin.or(certain).or_else(|| meant_option(variable, all()));
        let stops = self.is_strict && learnt.openers.is_empty();
        let severity = if stops { self.owner.severity() } else { Severity::Warning };
        Ok(Fact::UnknownName(self.unknown(
            argument,
            meant.map(|it| (learnt.spelling(it, verb), it)),
            severity,
        )))
    }

    fn unknown_flag(&self, argument: &Argument) -> Fact {
        let all: Vec<_> = self.learnt.spellings().collect();
        let typed = argument.name.as_str();
        let meant = meant_option(typed, all.iter().map(|(spelling, _)| spelling.as_str()));
        let meant = all.iter().find(|(spelling, _)| Some(spelling.as_str()) == meant).cloned();
        Fact::UnknownName(self.unknown(argument, meant, self.owner.severity()))
    }

    /// The script takes any variable, so only a slip of one that it declares is wrong.
    fn mistyped_variable(&self, argument: &Argument) -> Option<Fact> {
        let typed = argument.name.as_str();
        let is_known = |all: &String| all.split(' ').any(|it| it == typed);
        if self.learnt.options.contains_key(typed) || AUTOCONF_TABLE.options.values().any(is_known)
        {
            return None;
        }
        let all = self
            .learnt
            .options
            .keys()
            .map(String::as_str)
            .filter(|it| it.starts_with(char::is_uppercase));
        // `CXXFLAGS` and `CPPFLAGS`, or `LDFLAGS` and `LTFLAGS`, are different things.
        let is_slip = |it: &&str| {
            typed.len() > 4
                && (it.eq_ignore_ascii_case(typed)
                    || is_anagram(it, typed)
                    || it.strip_suffix('S') == Some(typed))
        };
        let meant = nearest(typed, all.filter(is_slip))?;
        let own_file = self.project.sources.get(argument.flag.span()?.file);
        let is_unread =
            self.project.files_spelling(typed).iter().all(|file| *file == own_file.path);
        is_unread.then(|| {
            Fact::UnknownName(self.unknown(
                argument,
                Some((meant.to_owned(), meant)),
                Severity::Warning,
            ))
        })
    }

    fn relative_folder(&self, Argument { flag, value, .. }: &Argument, name: &str) -> Option<Fact> {
        let is_absolute = path::is_absolute(value)
            || value.starts_with(['\\', '$'])
            || value.starts_with(MARKERS);
        let is_unset = name.ends_with("prefix") && ["", "NONE"].contains(&value.as_str());
        // In a page, a word such as `DIR` stands for the reader's own path. So does `@dir@` in a template.
        let is_run = !matches!(self.invocation.context.medium, Medium::Docs | Medium::Mention)
            && !value.starts_with(['@', '%', '~']);
        (!is_absolute && !is_unset && is_run && value.known().is_some()).then(|| {
            Fact::WrongValue(WrongValue {
                severity: self.owner.severity(),
                ..WrongValue::new(flag, value.clone(), "an absolute path")
            })
        })
    }

    /// A flag whose action does the opposite of what it asks.
    fn reversed(&self, argument: &Argument, variable: &str) -> Option<Fact> {
        let (fixed, span) = self.learnt.options.get(variable)?.fixed.as_ref()?;
        let (opposite, state) = if fixed.turns_on { ("no", "on") } else { ("yes", "off") };
        let is_lost = fixed.hides_value || !self.learnt.reads(variable);
        (is_lost && argument.value.as_str() == opposite).then(|| {
            Fact::Forced(Forced {
                flag: argument.flag.clone(),
                reason: format!("the option's action ignores the value, and turns it {state}"),
                remedy: Some(if variable.starts_with("with_") {
                    "make the action use `$withval`"
                } else {
                    "make the action use `$enableval`"
                }),
                because: Vec::new(),
                span: Some(*span),
            })
        })
    }
}
