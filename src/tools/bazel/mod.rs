//! Bazel: its rc files and command lines, read as Bazel reads them.
//!
//! `workspace` and `release` settle where a command runs and which flag tables judge it. `rc` and
//! `command_line` turn text into `arguments`, `expansion` puts these in Bazel's order, and `faults`
//! and `settings` read the result.

mod arguments;
mod command_line;
mod compilers;
mod expansion;
mod faults;
mod imposed;
mod rc;
mod release;
mod settings;
mod spec;
mod specs;
mod starlark;
mod stored;
mod values;
mod workspace;

use std::sync::Arc;

pub use spec::BAZEL;

use crate::model::{
    Detail, Fact, Invocation, Limit, Medium, OptionSpec, OptionType, Os, Resolution, Step,
};
use crate::project::Project;
use crate::schema::bazel::Stage;
use crate::source::path;
use command_line::CommandLine;
use expansion::{Expansion, Scope};
use faults::Judge;
use rc::{RcFiles, Section};
use release::Release;
use settings::Settler;
use stored::Subject;
use workspace::Site;

pub(super) static BEHAVIOUR: super::Behaviour = super::Behaviour {
    specs: &[BAZEL],
    resolve: |project, invocation, _, detail| resolve(project, invocation, detail),
    jobs: stored::jobs,
    remedy: |_, _, _, _| None,
    declared_options,
    references: |project, path| Some(stored::references(project, path)),
    named_sets: stored::named_sets,
    available_options,
};

/// The project's own flags and configs, as the commands of an rc file see them.
fn declared_options(project: &Project, path: &str) -> Option<Vec<Arc<OptionSpec>>> {
    let mut steps = stored::jobs(project, path)?.into_iter().flat_map(|job| job.steps);
    let mut options = steps.find_map(|step| match step {
        Step::Run(invocation) => Some(available_options(project, &invocation)),
        _ => None,
    })?;
    options.retain(|spec| spec.declared.is_some() || spec.name == "config");
    if path::file_name(path) == ".bazelrc" {
        options.extend(starlark::declared(project, path::parent(path)).iter().cloned());
    }
    Some(options)
}

pub fn resolve(project: &Project, invocation: &Invocation, detail: Detail) -> Resolution {
    let mut resolution = Resolution::default();
    let command = Command::read(project, invocation, &mut resolution.facts);
    resolution.project =
        command.site.workspace.as_ref().map(|workspace| workspace.root.to_string());
    resolution.accounted = command.line.account_for(&invocation.words);
    match stored::subject(&command.files, invocation).filter(|_| detail == Detail::Check) {
        Some(Subject::Section(section)) => command.check_section(section, &mut resolution),
        Some(Subject::File | Subject::Continuation) => {}
        None => command.resolve(detail, &mut resolution),
    }
    resolution
}

pub fn available_options(project: &Project, invocation: &Invocation) -> Vec<Arc<OptionSpec>> {
    let command = Command::read(project, invocation, &mut Vec::new());
    let (files, release) = (&command.files, &command.files.release);
    let scope = match stored::subject(files, invocation) {
        Some(Subject::Section(section)) => stored::scope_of(files, section),
        _ => command.scope(),
    };
    let stage = if command.line.command.is_some() { Stage::Command } else { Stage::Startup };
    let flags = release
        .flag_names(stage)
        .into_iter()
        .filter_map(|name| release.flag(stage, name).filter(|flag| flag.name == name));
    let usable = flags.filter(|flag| {
        stage == Stage::Startup || flag.definitions_for(&scope.candidates).next().is_some()
    });
    let native = usable.map(|flag| {
        let mut spec = specs::native(&flag, &scope.sections);
        if flag.name == "config" {
            let configs = files.configs().filter(|(command, _)| scope.candidates.contains(command));
            let names: std::collections::BTreeSet<_> =
                configs.map(|(_, name)| name.to_owned()).collect();
            spec.option_type = OptionType::Choice(names.into_iter().collect());
        }
        spec
    });
    let mut aliases: Vec<_> = files.aliases.keys().collect();
    aliases.sort();
    native
        .chain(aliases.into_iter().map(|alias| specs::starlark(alias, None)))
        .map(Arc::new)
        .collect()
}

/// A command line with the rc files that it reads.
struct Command<'a> {
    project: &'a Project,
    invocation: &'a Invocation,
    site: Site,
    line: CommandLine,
    files: Arc<RcFiles>,
}

impl<'a> Command<'a> {
    fn read(project: &'a Project, invocation: &'a Invocation, facts: &mut Vec<Fact>) -> Self {
        let site = Site::find(project, &invocation.context);
        let pinned = site.pinned(project);
        let release = Release::new(pinned.clone());
        let line = CommandLine::parse(&release, &invocation.words);
        let files = if invocation.context.medium == Medium::Log || !invocation.announced.is_empty()
        {
            RcFiles::announced(project, &site, pinned, &invocation.announced)
        } else {
            RcFiles::load(project, &site, line.select_rc_files(project, &site, &release, facts))
        };
        Self { project, invocation, site, line, files }
    }

    fn resolve(&self, detail: Detail, resolution: &mut Resolution) {
        let (release, medium) = (&self.files.release, self.invocation.context.medium);
        let unknown = self
            .line
            .command
            .as_ref()
            .filter(|word| word.known().is_some_and(|it| !release.is_command(it)));
        if let Some(word) = unknown {
            resolution.facts.extend(faults::unknown_command(release, word, medium));
            resolution.limits.push(Limit::UnknownCommand(word.to_string()));
            return;
        }
        let scope = self.scope();
        let mut expansion = Expansion::new(&self.files, &scope);
        expansion.add_startup(&self.line.startup, self.os());
        if self.line.command.is_some() {
            expansion.add_command(&self.line.arguments);
            expansion.add_host_config(self.os());
        }
        resolution.facts.extend(self.files.faults.iter().cloned().map(Fact::from));
        if scope.sections.iter().any(|name| ["build", "query"].contains(name)) {
            resolution.facts.extend(self.site.unreadable(self.project).map(Fact::from));
        }
        self.judge(&expansion, None, detail, resolution);
        self.compose(&expansion, resolution);
        match detail {
            Detail::Values | Detail::Explain => {
                imposed::add(release, &scope, self.invocation, resolution)
            }
            Detail::Check => self.check_files_of_no_known_kind(resolution),
        }
        if self.site.workspace.is_none() && self.invocation.announced.is_empty() {
            resolution.limits.insert(0, Limit::Absent("its workspace".to_owned()));
        }
    }

    /// No walk finds an rc file whose name does not tell, so the script that names it checks it.
    fn check_files_of_no_known_kind(&self, resolution: &mut Resolution) {
        if self.invocation.context.medium == Medium::Typed {
            return;
        }
        let is_unfound = |chunk: &rc::Chunk| {
            chunk.source.depth == 0 && !chunk.source.is_echo && !rc::has_rc_name(&chunk.source.path)
        };
        for section in
            self.files.sections.values().filter(|section| section.chunks.iter().any(is_unfound))
        {
            let mut alone = Resolution::default();
            self.check_section(section, &mut alone);
            resolution.facts.append(&mut alone.facts);
        }
    }

    fn check_section(&self, section: &Section, resolution: &mut Resolution) {
        let scope = stored::scope_of(&self.files, section);
        let mut expansion = Expansion::new(&self.files, &scope);
        expansion.add_alone(section);
        self.judge(&expansion, Some(section), Detail::Check, resolution);
        if expansion.refusal.is_some() || !expansion.applied.iter().any(compilers::is_for_compiler)
        {
            return;
        }
        // A config's compiler flags join those that every command has.
        let mut whole = Expansion::new(&self.files, &scope);
        whole.add_command(&[]);
        if section.config().is_some() {
            whole.add_alone(section);
        }
        self.compose(&whole, resolution);
    }

    fn compose(&self, expansion: &Expansion, resolution: &mut Resolution) {
        let Self { project, invocation, site, .. } = self;
        let mut compositions = compilers::compose(&Settler { project, site, expansion });
        let faults = super::compilers::judge(&mut compositions, invocation.is_conjecture);
        resolution.facts.extend(faults.into_iter().map(Fact::from));
        resolution.compositions = compositions;
    }

    fn judge(
        &self,
        expansion: &Expansion,
        alone: Option<&Section>,
        detail: Detail,
        resolution: &mut Resolution,
    ) {
        let Self { project, invocation, site, .. } = self;
        let exceeded = expansion.refusal.as_ref().map(|(it, _)| Limit::Stopped(format!("it {it}")));
        resolution.limits.extend(exceeded.or_else(|| self.files.refusal.clone()));
        Judge { project, site, invocation, expansion, alone }.judge(resolution);
        if expansion.refusal.is_none() {
            resolution.options = Settler { project, site, expansion }.options(detail);
        }
    }

    /// A command that is not known may be any. It reads the `common` lines at least.
    fn scope(&self) -> Scope {
        match self.line.command.as_ref().and_then(|word| word.known()) {
            Some(command) => Scope::of_command(&self.files, command),
            None => Scope::of_command(&self.files, "").with_heirs_of(&self.files, "common"),
        }
    }

    /// A log announces the config of its own host only.
    fn os(&self) -> Option<Os> {
        let is_announced = |config| self.files.configs().any(|(_, name)| name == config);
        let announced = || {
            let mut hosts =
                expansion::HOST_CONFIGS.iter().filter(|_| !self.invocation.announced.is_empty());
            hosts.find(|(_, config)| is_announced(*config)).map(|(os, _)| *os)
        };
        announced().or(self.invocation.context.os)
    }
}
