//! A step's configuration against the configure of its folder.

use super::Wishes;
use crate::languages::cmake::TargetKind;
use crate::model::{
    Artifact, Fact, Fault, Flaw, Names, Os, Presence, Product, Related, Resolution, Resolved,
    Value, Word, spelt,
};
use crate::schema::cmake::Mode;
use crate::source::{Flag, Stance, Text, pattern};
use crate::tools::cmake::configure::checks::{BUILD_TYPES, MULTI_CONFIG_NINJA, generator_named};
use crate::tools::cmake::configure::{Learnt, Setup};
use crate::tools::cmake::faults::ineffective;
use crate::tools::cmake::{Command, Form, form};

/// These change the configuration that a build takes when it is told none.
const STEERING: [&str; 2] = ["CMAKE_CONFIGURATION_TYPES", "CMAKE_DEFAULT_BUILD_TYPE"];

pub(super) struct Configured<'a> {
    pub command: Command<'a>,
    /// The configure's position among the earlier commands.
    pub position: usize,
}

impl Configured<'_> {
    pub fn check(&self, mode: Mode, wishes: &Wishes) -> Vec<Fact> {
        let mut facts: Vec<_> =
            wishes.targets.iter().filter_map(|target| self.unknown_target(target)).collect();
        let generator = self.value("CMAKE_GENERATOR").and_then(generator_named);
        let Some(generator) = generator else {
            let asked = wishes.configuration.as_ref().filter(|_| self.defaults_to_studio());
            facts.extend(asked.and_then(|(flag, name)| self.unbuilt(mode, wishes, flag, name)));
            let is_unsaid = wishes.configuration.is_none() && !wishes.is_partial;
            if mode == Mode::Build && is_unsaid && self.has_default_of_windows() {
                facts.extend(self.ignored_build_type(None, wishes));
            }
            return facts;
        };
        let is_ninja = generator.name.ends_with(MULTI_CONFIG_NINJA);
        facts.extend(match (&wishes.configuration, generator.multi_config) {
            (Some((flag, name)), false) if mode == Mode::Build => {
                self.ignored_configuration(flag, name)
            }
            (Some((flag, name)), true) => self
                .unlisted_configuration(flag, name, is_ninja && mode == Mode::Build)
                .or_else(|| self.unbuilt(mode, wishes, flag, name)),
            (None, true) if !wishes.is_partial => self.default_configuration(mode, wishes),
            _ => None,
        });
        facts
    }

    /// Windows has Visual Studio as its default, and a script for any other would name a build type.
    fn defaults_to_studio(&self) -> bool {
        self.has_default_of_windows()
            && (self.flag("CMAKE_BUILD_TYPE").is_none()
                || self.flag("CMAKE_GENERATOR_PLATFORM").is_some())
    }

    fn has_default_of_windows(&self) -> bool {
        let configure = &self.command.earlier[self.position];
        self.command.invocation.context.os == Some(Os::Windows)
            && configure.is_whole()
            && self.flag("CMAKE_GENERATOR").is_none()
            // A launcher that adds a toolchain chooses a generator too.
            && self.flag("CMAKE_TOOLCHAIN_FILE").is_none_or(Flag::is_users)
    }

    fn resolution(&self) -> &Resolution {
        &self.command.earlier[self.position].resolution
    }

    pub fn products(&self) -> impl Iterator<Item = &Product> {
        self.resolution().outputs.iter().flat_map(|output| output.products.iter())
    }

    pub fn value(&self, variable: &str) -> Option<&str> {
        match &self.resolution().options.get(variable)?.value {
            Value::Text(value) => Some(value),
            _ => None,
        }
    }

    fn flag(&self, variable: &str) -> Option<&Flag> {
        Some(&self.resolution().options.get(variable)?.settings.last()?.flag)
    }

    pub fn learn(&self) -> Option<(Setup, Learnt)> {
        let setup = Setup::of_earlier(self.command, self.position, 0).filter(Setup::is_certain)?;
        let learnt = Learnt::of(self.command.project, &setup)?;
        Some((setup, learnt))
    }

    fn ignored_configuration(&self, flag: &Flag, name: &Text) -> Option<Fact> {
        let wanted = name
            .known()
            .filter(|name| !name.is_empty() && flag.name.starts_with('-') && flag.is_users())?;
        let built = match self.value("CMAKE_BUILD_TYPE") {
            Some(built) => built.to_owned(),
            None => match self.learn()?.1.outcome.values.get("CMAKE_BUILD_TYPE")? {
                Value::Text(built) => built.clone(),
                Value::Unset => String::new(),
                _ => return None,
            },
        };
        let reason = if built.is_empty() {
            "this generator builds only `CMAKE_BUILD_TYPE`, which is not set".to_owned()
        } else {
            format!("this generator builds only `CMAKE_BUILD_TYPE`, which is `{built}`")
        };
        (!built.eq_ignore_ascii_case(wanted))
            .then(|| ineffective(flag, reason, self.flag("CMAKE_GENERATOR")))
    }

    fn unlisted_configuration(&self, flag: &Flag, name: &Text, is_exact: bool) -> Option<Fact> {
        let wanted = name.known().filter(|name| !name.is_empty())?;
        let listed = || {
            self.products().filter_map(|product| match &product.artifact {
                Artifact::Configuration(name) => Some((name.as_str(), product.presence)),
                _ => None,
            })
        };
        let made: Vec<_> = listed()
            .filter(|(_, presence)| *presence == Presence::Made)
            .map(|(name, _)| name)
            .collect();
        if made.is_empty()
            || listed().any(|(known, _)| {
                known == wanted || !is_exact && known.eq_ignore_ascii_case(wanted)
            })
        {
            return None;
        }
        Some(unmade(flag, name, made).into())
    }

    /// An install or a test of a configuration other than those that were built.
    fn unbuilt(&self, mode: Mode, wishes: &Wishes, flag: &Flag, name: &Text) -> Option<Fact> {
        let wanted = name.known().filter(|_| {
            mode != Mode::Build
                && self.flag("CMAKE_CROSS_CONFIGS").is_none()
                && !self.command.invocation.context.after_opaque_step
        })?;
        let built: Option<Vec<_>> = self
            .builds(wishes)
            .map(|build| match build.resolution.options.get("config").map(|it| &it.value) {
                Some(Value::Text(configuration)) => Some(configuration.as_str()),
                None if self.builds_debug_by_default(build) => Some("Debug"),
                _ => None,
            })
            .collect();
        let is_listed_absent = self.products().any(|product| {
            product.artifact == Artifact::Configuration(wanted.into())
                && product.presence == Presence::Absent
        });
        let built = built.filter(|built| {
            !built.is_empty()
                && !is_listed_absent
                && built.iter().all(|it| !it.eq_ignore_ascii_case(wanted))
        })?;
        Some(unmade(flag, name, built).because("no step builds it").into())
    }

    /// The earlier steps that may have built in this one's folder.
    fn builds(&self, wishes: &Wishes) -> impl Iterator<Item = &Resolved> {
        self.command.earlier.iter().filter(|earlier| {
            let need = earlier.resolution.needs.first();
            matches!(form(&earlier.invocation), Form::Mode(Mode::Build, _))
                && need.is_none_or(|need| need.folder.is_none() || need.folder == wishes.folder)
        })
    }

    fn builds_debug_by_default(&self, build: &Resolved) -> bool {
        let is_plain = |word: &Word| word.as_str() != "--" && !word.starts_with("--preset");
        build.is_whole()
            && build.invocation.words.iter().all(is_plain)
            && !build.invocation.context.environment.contains_key("CMAKE_CONFIG_TYPE")
            && STEERING.iter().all(|name| self.flag(name).is_none())
            && self.learn().is_some_and(|(_, learnt)| {
                STEERING.iter().all(|name| !learnt.inventory.knows(name))
            })
    }

    /// A step that names no configuration, where the generator holds several.
    fn default_configuration(&self, mode: Mode, wishes: &Wishes) -> Option<Fact> {
        let invocation = self.command.invocation;
        let program = Flag::given(mode.command(), Stance::On, invocation.program.origin());
        let generator = self.flag("CMAKE_GENERATOR")?;
        if mode == Mode::Test {
            let (_, learnt) = self.learn()?;
            let discovers = learnt.inventory.modules.iter().any(|module| {
                module != "CTest" && !module.starts_with("CMake") && module != "GNUInstallDirs"
            });
            // A test with the short signature runs in whichever configuration was built.
            let project = self.command.project;
            let has_named_test = || {
                let files = project.files_like(&["CMakeLists.txt", ".cmake"]).into_iter();
                let mut files = files.filter_map(|file| project.sources.load(file).ok());
                files.any(|it| pattern!(r"(?i-u)add_test\s*\(\s*NAME\b").is_match(&it.text))
            };
            if learnt.outcome.tests != Some(Presence::Made)
                || invocation.words.iter().any(|it| Names("-N --show-only* --print-labels").has(it))
                || !has_named_test()
                || discovers
                || invocation.context.environment.contains_key("CMAKE_CONFIG_TYPE")
            {
                return None;
            }
            let flaw = Flaw::Lacks { role: None, names: vec!["-C".to_owned()] };
            let fault = Fault::in_flag(flaw, &program)
                .named("-C")
                .with(Related::OtherFlag, generator.span());
            let fault =
                fault.because(format!("`{}` holds several configurations", spelt(generator)));
            return Some(
                fault.tolerated().remedy("name the configuration, as in `-C Debug`").into(),
            );
        }
        self.ignored_build_type(Some(generator), wishes).filter(|_| mode == Mode::Build)
    }

    /// A build that names no configuration makes `Debug`. Without a generator it is Visual Studio's.
    fn ignored_build_type(&self, generator: Option<&Flag>, wishes: &Wishes) -> Option<Fact> {
        let invocation = self.command.invocation;
        let flag = self.flag("CMAKE_BUILD_TYPE")?;
        let asked = self.value("CMAKE_BUILD_TYPE").filter(|asked| !asked.is_empty())?;
        let mut for_native_tool = invocation.words.iter().skip_while(|word| word.as_str() != "--");
        let is_steered = STEERING.iter().any(|name| self.flag(name).is_some())
            || invocation.context.environment.contains_key("CMAKE_CONFIG_TYPE")
            || for_native_tool.any(|word| {
                word.known().is_none_or(|word| word.to_ascii_lowercase().contains("configuration"))
            });
        if is_steered || asked.eq_ignore_ascii_case("Debug") {
            return None;
        }
        let Learnt { inventory, outcome } = self.learn()?.1;
        // After the real build, a custom target need not compile anything.
        let is_built = self.builds(wishes).any(|it| it.resolution.options.contains_key("config"));
        let is_custom = |name: &Text| {
            inventory
                .targets
                .iter()
                .any(|it| it.name == name.as_str() && it.kind == TargetKind::Other)
        };
        if is_built && !wishes.targets.is_empty() && wishes.targets.iter().all(is_custom) {
            return None;
        }
        let starts_with_debug = matches!(outcome.values.get(STEERING[0]),
            Some(Value::Text(all)) if all.starts_with("Debug;"));
        if inventory.sets_configurations && !starts_with_debug || inventory.knows(STEERING[1]) {
            return None;
        }
        let chooser = generator.map_or("Visual Studio, the default on Windows,".to_owned(), |it| {
            format!("`{}`", spelt(it))
        });
        let fault = if flag.name.starts_with('-') && !is_built {
            Fault::in_setting(Flaw::Ineffective, flag)
                .because(format!("{chooser} builds `Debug` in a build step that lacks `--config`"))
                .with(Related::Build, invocation.program.span())
        } else {
            // A preset's build type serves other generators, and another step has it right.
            let program =
                Flag::given(Mode::Build.command(), Stance::On, invocation.program.origin());
            Fault::in_flag(Flaw::Lacks { role: None, names: vec!["--config".to_owned()] }, &program)
                .named("--config")
                .because(format!("{chooser} ignores `{}`, and builds `Debug`", spelt(flag)))
                .with(Related::OtherFlag, flag.span())
        };
        // The generator need not hold a type of the project's own, such as `None`.
        let remedy = match BUILD_TYPES.iter().find(|it| it.eq_ignore_ascii_case(asked)) {
            Some(usual) => format!("add `--config {usual}` to the build step"),
            None => "add `--config` to the build step, with one of the generator's".to_owned(),
        };
        Some(fault.tolerated().remedy(remedy).into())
    }
}

fn unmade(flag: &Flag, configuration: &Text, made: Vec<&str>) -> Fault {
    let artifact = Artifact::Configuration(configuration.to_string());
    let flaw = Flaw::Unmade(artifact, made.into_iter().map(str::to_owned).collect());
    Fault::new(flaw, configuration.span(), spelt(flag)).of(flag)
}
