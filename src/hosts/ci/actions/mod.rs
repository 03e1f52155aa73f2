//! Does what a schema says that an action or task does.

mod files;
mod inputs;
mod versions;

use super::expression::Scope;
use super::guesses::{Guesses, fork};
use super::machine::Shell;
use super::process::{self, Process};
use super::values;
use crate::hosts::images::apply_image;
use crate::hosts::programs::is_own_name;
use crate::languages::ways::{Dialect, Way};
use crate::model::Os;
use crate::project::Project;
use crate::schema::action::{self, Action, System};
use crate::source::{Author, Origin, Text, path};
use crate::syntax::batch;
use crate::syntax::yaml::Node;

pub use files::repository_root;
pub use inputs::given_inputs;

/// The descriptions of `name@version`: the project's own, or else the bundled ones.
pub fn descriptions<'a>(project: &'a Project, uses: &str) -> Vec<&'a Action> {
    let name = uses.split('@').next().unwrap_or_default().trim();
    let among = |actions: &'a [Action]| -> Vec<_> {
        actions.iter().filter(|action| action.describes(name)).collect()
    };
    let own = among(&project.schemas.actions);
    if own.is_empty() && !name.is_empty() { among(action::bundled()) } else { own }
}

/// The path in `owner/name/path@ref`, if that names this repository.
pub fn own_path<'a>(project: &Project, uses: &'a str) -> Option<&'a str> {
    let (name, rest) = uses.split_once('@')?.0.split_once('/')?.1.split_once('/')?;
    is_own_name(project, name).then_some(rest)
}

/// The tree path of the file that defines the action in a folder.
pub fn definition(project: &Project, folder: &str) -> Option<String> {
    let mut files = ["action.yml", "action.yaml"].into_iter().map(|name| path::join(folder, name));
    files.find(|file| project.sources.is_file(file))
}

/// Runs the action in the way's own process.
pub fn run(
    project: &Project,
    descriptions: &[&Action],
    uses: &Node,
    given: &inputs::Given,
    way: Way,
) -> Vec<Way> {
    let outcomes = fork(way, |guesses| {
        let mut calls = descriptions.iter().map(|&action| Call {
            project,
            action,
            uses,
            scope: Scope::default(),
        });
        let call = calls.find_map(|mut call| {
            call.take_inputs(given, guesses);
            call.holds(call.action.when.as_deref(), guesses).then_some(call)
        })?;
        call.check_inputs(given, guesses);
        call.check_versions(guesses);
        call.pin_versions(guesses);
        call.check_out(guesses);
        Some((call.command(guesses), call))
    });
    let mut ways = Vec::new();
    for (way, outcome) in outcomes {
        let Some((command, call)) = outcome else {
            ways.push(process::opaque(way));
            continue;
        };
        let after_command = match command {
            Some(command) => command.run(project, way),
            None => vec![way],
        };
        for way in after_command {
            ways.extend(fork(way, |guesses| call.use_files(guesses)).into_iter().map(|it| it.0));
        }
    }
    ways
}

/// One use of an action.
struct Call<'a> {
    project: &'a Project,
    action: &'a Action,
    uses: &'a Node,
    scope: Scope,
}

struct Command {
    process: Process,
    shell: Option<Text>,
    script: Text,
    last_argument: Option<Text>,
    image: Option<Text>,
    system: Option<System>,
}

impl Call<'_> {
    /// The action's name and version.
    fn name(&self) -> (&str, &str) {
        self.uses.as_str().trim().split_once('@').unwrap_or((self.uses.as_str(), ""))
    }

    /// Text that the action adds, which the user cannot edit.
    fn fixed(&self, text: &str) -> Text {
        Text::new(text, Origin::new(self.uses.span(), Author::Fixed))
    }

    fn fill(&self, template: &str, guesses: &mut Guesses) -> Text {
        values::trimmed(&self.scope.fill(&self.fixed(template), guesses))
    }

    /// `None` if there is no template, or it comes to nothing.
    fn setting(&self, template: Option<&str>, guesses: &mut Guesses) -> Option<Text> {
        Some(self.fill(template?, guesses)).filter(|text| !text.is_empty())
    }

    fn holds(&self, condition: Option<&str>, guesses: &mut Guesses) -> bool {
        condition.is_none_or(|condition| self.scope.condition(&self.fixed(condition), guesses))
    }

    fn command(&self, guesses: &mut Guesses) -> Option<Command> {
        let action = self.action;
        let script = self.setting(action.run.as_deref(), guesses)?;
        let environment = action
            .env
            .iter()
            .map(|(name, value)| (name.clone(), self.fill(value, guesses)))
            .collect();
        let mut setting = |template: &Option<String>| self.setting(template.as_deref(), guesses);
        let directory = setting(&action.directory);
        Some(Command {
            process: Process { span: self.uses.span(), environment, directory },
            shell: setting(&action.shell),
            script,
            last_argument: setting(&action.last_argument),
            image: setting(&action.image),
            system: action.system,
        })
    }
}

impl Command {
    fn run(self, project: &Project, mut way: Way) -> Vec<Way> {
        let (os, versions) = (way.context.os, way.context.versions.clone());
        let is_elsewhere = self.image.is_some() || self.system.is_some();
        if is_elsewhere {
            apply_image(&mut way, &self.image.unwrap_or_default());
        }
        if let Some(system) = self.system {
            way.context.os = matches!(system, System::Linux).then_some(Os::Linux);
        }
        let shell = match self.shell.as_ref().and_then(Text::known) {
            Some("cmd or bash") => Shell::default_for(way.context.os, Dialect::Batch, &self.script),
            Some(name) => Shell::named(project.tools, name),
            None => Shell::default_for(way.context.os, Dialect::PowerShell, &self.script),
        };
        let mut ways = self.process.run(way, |way| match self.last_argument {
            Some(last) => {
                let words = batch::words(&self.script).into_iter().chain([last]);
                process::run_words(project, words.collect(), way)
            }
            None => process::run_script(project, shell, &self.script, way),
        });
        for way in ways.iter_mut().filter(|_| is_elsewhere) {
            way.context.os = os;
            way.context.versions = versions.clone();
        }
        ways
    }
}
