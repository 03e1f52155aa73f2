//! The faults of a command's arguments, typed or stored.

mod combinations;
mod configs;
mod configurations;
mod names;
mod places;
mod stray;
mod values;

use super::arguments::{self, Argument, Kind};
use super::expansion::{Applied, Expansion, Role};
use super::rc::Section;
use super::release::Release;
use super::starlark::{self, Lookup};
use super::workspace::Site;
use crate::model::{Fact, Invocation, Limit, Medium, Opener, Resolution};
use crate::project::Project;
use crate::schema::bazel::Stage;
use crate::source::{Text, path};

pub use names::unknown_command;

#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub project: &'a Project,
    pub site: &'a Site,
    pub invocation: &'a Invocation,
    pub expansion: &'a Expansion<'a>,
    /// The one section that is being checked, with no command that uses it.
    pub alone: Option<&'a Section>,
}

impl<'a> Judge<'a> {
    pub fn judge(self, Resolution { facts, limits, .. }: &mut Resolution) {
        let faults = combinations::check(self).into_iter().chain(configs::past_limit(self));
        let faults = faults.chain(configurations::check(self));
        facts.extend(faults.map(Fact::from));
        // Unknown words after `run` may hold the `--` that hands the rest to the program.
        let mut may_be_programs = false;
        for applied in &self.expansion.applied {
            let frame = &self.expansion.frames[applied.frame];
            let is_typed = frame.lines.is_none() && !frame.is_startup;
            may_be_programs |= is_typed && self.may_run_program() && applied.argument.is_opaque();
            let is_own = self.alone.is_none_or(|alone| {
                self.section(applied).is_some_and(|it| std::ptr::eq(it, alone))
            });
            let is_judged = (is_own || applied.role == Role::Cycle)
                && !frame.is_implied
                && !frame.is_uncertain
                && frame.repeats == 0
                && !(is_typed && may_be_programs);
            if is_judged {
                let found = self.check(applied);
                // A line of an rc file answers for itself, and not in each command that reads it.
                if found.iter().all(Option::is_none) && (is_typed || self.alone.is_some()) {
                    let name = || applied.argument.name().to_owned();
                    limits.extend(self.opener(applied).map(|it| Limit::Unjudged(name(), it, None)));
                }
                facts.extend(found.into_iter().flatten());
            }
        }
    }

    /// What may declare a flag that is neither found nor at fault.
    fn opener(self, applied: &Applied) -> Option<Opener> {
        match (applied.role, &applied.argument.kind) {
            (Role::Starlark(label), _) => match starlark::look_up(self.project, self.site, label) {
                Lookup::Found { declared: Some(_), .. } => None,
                _ if label.trim_start_matches('@').starts_with("//") => Some(Opener::Macro),
                _ => Some(Opener::OtherProject),
            },
            (Role::Residue, _) => None,
            (_, Kind::Unlisted) => Some(Opener::Alias),
            _ => None,
        }
    }

    fn check(self, applied: &Applied<'a>) -> [Option<Fact>; 2] {
        let fault = match (applied.role, &applied.argument.kind) {
            (Role::Native, _) => {
                let name =
                    names::not_everywhere(self, applied).or_else(|| names::obsolete(self, applied));
                let form = || configs::form(self, applied).map(Fact::from);
                return [values::native(self, applied).or_else(form), name.map(Fact::from)];
            }
            (Role::Startup, Kind::Native(_)) => match names::misplaced_startup(self, applied) {
                None => {
                    return [
                        values::native(self, applied),
                        names::obsolete(self, applied).map(Fact::from),
                    ];
                }
                misplaced => misplaced,
            },
            (Role::Starlark(label), _) => return [values::starlark(self, applied, label), None],
            (Role::Foreign, _) => names::foreign(self, applied),
            (Role::Residue, _) => stray::after_separator(self, applied),
            (Role::UndefinedConfig, _) => {
                return [configs::form, configs::undefined]
                    .map(|check| check(self, applied).map(Fact::from));
            }
            (Role::Cycle, _) => configs::cycle(self, applied),
            (Role::Startup, Kind::Starlark(_)) | (_, Kind::Unlisted) => {
                return [names::unlisted(self, applied), None];
            }
            (_, Kind::SingleDash) => stray::single_dash(self, applied),
            (_, Kind::Target) => stray::target(self, applied),
            _ => None,
        };
        [fault.map(Fact::from), None]
    }

    fn release(self) -> &'a Release {
        &self.expansion.files.release
    }

    /// A file that several workspaces import, or a document, may speak of another's packages.
    fn is_workspaces_own(self, applied: &Applied) -> bool {
        let Some(workspace) = &self.site.workspace else { return false };
        match self.expansion.frames[applied.frame].lines {
            Some((_, file)) => path::below(&file.path, &workspace.root).is_some() && !file.is_echo,
            None => self.invocation.context.medium == Medium::Typed,
        }
    }

    /// `None` on the command line.
    fn section(self, applied: &Applied) -> Option<&'a Section> {
        self.expansion.frames[applied.frame].lines.map(|(section, _)| section)
    }

    /// The `--flag_alias` for a name, whether or not this command reads it.
    fn alias_definition(self, name: &str) -> Option<&'a Argument> {
        self.expansion.all_aliases.get(name)?;
        let typed = self.expansion.applied.iter().map(|applied| applied.argument);
        let stored = self.expansion.files.sections.values().flat_map(Section::arguments);
        typed.chain(stored).find(|it| it.alias().is_some_and(|(alias, _)| alias == name))
    }

    /// A suggestion compares a name with all others, which only generated input makes too slow.
    fn may_suggest(self) -> bool {
        const MOST_ARGUMENTS: usize = 5000;
        self.expansion.files.size.max(self.invocation.words.len()) <= MOST_ARGUMENTS
    }

    fn may_run_program(self) -> bool {
        self.expansion.scope.candidates.contains(&"run")
    }

    /// The built-in flag that a word would be if it stood by itself.
    fn as_flag(self, word: &Text) -> Option<Argument> {
        let mut words = std::iter::once(word.clone());
        let argument = arguments::parse_one(self.release(), Stage::Command, &mut words)?;
        argument.native().is_some().then_some(argument)
    }
}
