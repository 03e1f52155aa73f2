//! Splits a command line into startup options, the command and its arguments.

use super::arguments::{self, Argument, Kind};
use super::rc::{Content, Selection, content_at, neighbours};
use super::release::Release;
use super::workspace::Site;
use crate::model::{Fact, Flaw, Medium, Word};
use crate::project::Project;
use crate::schema::bazel::Stage;
use crate::source::path;

/// The first major release that reads the rc files which `BAZELRC` lists.
const READS_VARIABLE: u32 = 9;

pub struct CommandLine {
    pub startup: Vec<Argument>,
    /// The word in the command's place, which need not be a command.
    pub command: Option<Word>,
    pub arguments: Vec<Argument>,
}

impl CommandLine {
    pub fn parse(release: &Release, words: &[Word]) -> Self {
        let mut startup: Vec<Argument> = Vec::new();
        let mut command = None;
        let mut rest = words.iter().cloned();
        while let Some(argument) = arguments::parse_one(release, Stage::Startup, &mut rest) {
            let may_be_operand = || {
                // After a flag that is not understood, only a known command ends the options.
                let is_unclear = |last: &Argument| last.native().is_none() && last.value.is_none();
                let has_command_left = rest.clone().any(|word| release.is_command(&word));
                has_command_left && startup.last().is_some_and(is_unclear)
            };
            match argument.kind {
                Kind::Target if !release.is_command(&argument.word) && may_be_operand() => {}
                Kind::Target => command = Some(argument.word),
                Kind::Opaque if !rest.clone().any(|word| release.is_command(&word)) => {
                    command = Some(argument.word);
                }
                _ => startup.push(argument),
            }
            if command.is_some() {
                break;
            }
        }
        Self {
            startup,
            command,
            arguments: arguments::parse(release, Stage::Command, rest.collect()),
        }
    }

    /// An unknown word that is no flag's value and no target may be any flag, or the command.
    pub fn account_for(&self, words: &[Word]) -> Vec<bool> {
        let all = self.startup.iter().chain(&self.arguments);
        let opaque = all.filter(|it| it.is_opaque()).map(|it| &it.word);
        let open: Vec<_> =
            opaque.chain(self.command.iter().filter(|it| it.known().is_none())).collect();
        words.iter().map(|word| !open.contains(&word)).collect()
    }

    /// The rc files that the startup options ask for. Their faults go into `facts`.
    pub fn select_rc_files(
        &self,
        project: &Project,
        site: &Site,
        release: &Release,
        facts: &mut Vec<Fact>,
    ) -> Selection {
        let ignores_all = self.switch("ignore_all_rc_files") == Some(true);
        let has_unknown_command = self.command.as_ref().is_some_and(|word| word.known().is_none());
        let mut selection = Selection {
            reads_workspace_rc: !ignores_all && self.switch("workspace_rc") != Some(false),
            reads_home_rc: !ignores_all && self.switch("home_rc") != Some(false),
            named: Vec::new(),
            is_open: has_unknown_command || self.startup.iter().any(Argument::is_opaque),
        };
        let variable = site.context.environment.get("BAZELRC");
        let listed = variable.filter(|_| !ignores_all && release.may_be_from(READS_VARIABLE));
        for file in listed.iter().flat_map(|list| list.split(',')).filter(|it| !it.is_empty()) {
            match site.context.absolute(file) {
                Some(absolute) => selection.named.push(absolute),
                None => selection.is_open = true,
            }
        }
        let mut ignored_by = ignores_all.then_some("--ignore_all_rc_files");
        for argument in self.startup.iter().filter(|argument| argument.is("bazelrc")) {
            let Some(value) = &argument.value else { continue };
            if value.as_str() == "/dev/null" {
                ignored_by = ignored_by.or(Some("--bazelrc=/dev/null"));
            } else if let Some(cause) = ignored_by {
                let fault = argument.fault(Flaw::Ineffective, &argument.word).tolerated();
                let fault =
                    fault.showing(format!("--bazelrc={value}")).remedy("drop one of the two");
                facts.push(fault.because(format!("`{cause}` keeps Bazel from reading it")).into());
            } else if let Some(absolute) = site.context.absolute(value) {
                if let Content::Missing(path) = content_at(project, &site.context, &absolute) {
                    selection.is_open = true;
                    facts.extend(missing(project, site, argument, &path));
                }
                selection.named.push(absolute);
            } else {
                selection.is_open = true;
            }
        }
        selection
    }

    fn switch(&self, name: &str) -> Option<bool> {
        self.startup.iter().rfind(|argument| argument.is(name))?.switch()
    }
}

fn missing(project: &Project, site: &Site, argument: &Argument, tree_path: &str) -> Option<Fact> {
    let file = argument.value.as_ref()?;
    let context = &site.context;
    let is_in_other_place =
        || neighbours::rc_paths(project).any(|path| path.ends_with(file.trim_start_matches("./")));
    let may_exist = site.is_presumed
        || context.after_opaque_step
        || (site.is_guess && is_in_other_place())
        || (context.medium != Medium::Typed
            && (project.may_appear(tree_path)
                || neighbours::is_downloaded_by(project, path::file_name(tree_path))));
    let is_expandable = !file.starts_with("%workspace%");
    if may_exist && is_expandable {
        return None;
    }
    let fault = argument.fault(Flaw::MissingFile("file"), file);
    let caveat = if is_expandable { "" } else { "`%workspace%` is not expanded here; " };
    Some(fault.remedy(format!("{caveat}give the path from the working directory")).into())
}
