//! Composes the flags that a configure gives the compiler and the linker, and has them judged.

use super::{flags_of, rivals};
use crate::languages::cmake::{self, Assumptions, COMPILED, Compilation, Line, Part, PartKind};
use crate::model::{
    CompilerFlag, Composition, Detail, Fact, Fate, Fault, Flaw, Forced, Layer, LayerKind, Medium,
    Os, Related, Resolution,
};
use crate::schema::cmake::LANGUAGES;
use crate::schema::compilers::COMPILERS;
use crate::source::{Author, Flag, Origin, Stance, Text, UNKNOWN, has_unknown, path};
use crate::tools::cmake::Command;
use crate::tools::cmake::command_line::Definition;
use crate::tools::cmake::configure::{Learnt, Setup};
use crate::tools::compilers;

pub const APPEND: &str = "have the project append to the variable, with `string(APPEND)`";

/// The environment variables that give a variable of flags its first value.
const FROM_ENVIRONMENT: [(&str, &str); 4] = [
    ("CFLAGS", "CMAKE_C_FLAGS"),
    ("CXXFLAGS", "CMAKE_CXX_FLAGS"),
    ("LDFLAGS", "CMAKE_EXE_LINKER_FLAGS"),
    ("LDFLAGS", "CMAKE_SHARED_LINKER_FLAGS"),
];
const TRANSLATED: [&str; 3] =
    ["CMAKE_C_STANDARD", "CMAKE_CXX_STANDARD", "CMAKE_MSVC_RUNTIME_LIBRARY"];

struct Composer<'a> {
    setup: &'a Setup,
    /// The variables of flags that the command or its environment gives.
    given: Vec<Definition>,
}

pub fn holds_flags(name: &str) -> bool {
    let starts = ["CMAKE_C_FLAGS", "CMAKE_CXX_FLAGS"];
    starts.iter().any(|start| name.starts_with(start))
        || name.starts_with("CMAKE_") && name.contains("_LINKER_FLAGS")
}

pub fn check(
    command: Command,
    setup: &Setup,
    learnt: Option<&Learnt>,
    detail: Detail,
    resolution: &mut Resolution,
) {
    resolution.facts.extend(hidden_environment(command, setup).map(Fact::from));
    let typed = setup.cache.in_force().filter(|it| holds_flags(&it.name) && !it.is_malformed);
    let composer =
        Composer { setup, given: typed.cloned().chain(from_environment(setup)).collect() };
    let is_wanted = |learnt: &&Learnt| detail == Detail::Explain || composer.may_matter(learnt);
    let learnt = learnt.filter(|_| setup.is_certain()).filter(is_wanted);
    let mut compositions = Vec::new();
    let mut overwritten: Option<Vec<Fact>> = None;
    let mut faults = Vec::new();
    for compiler in learnt.map(|_| composer.candidates()).unwrap_or_default() {
        let assumptions = Assumptions { compiler, environment: composer.environment() };
        let compilation = cmake::compile(command.project, &setup.request(), assumptions);
        let Some(compilation) = &*compilation else {
            (compositions, overwritten) = Default::default();
            break;
        };
        let lines = compilation.lines.iter();
        compositions.extend(lines.map(|line| composer.compose(compiler, compilation, line)));
        let own = composer.overwritten(compilation);
        overwritten = Some(overwritten.filter(|it| it.len() <= own.len()).unwrap_or(own));
        faults = compilers::judge(&mut compositions, command.invocation.is_conjecture);
        // What one compiler clears needs no second opinion.
        if faults.is_empty() && overwritten.as_ref().is_none_or(Vec::is_empty) {
            break;
        }
    }
    if compositions.is_empty() {
        compositions = composer.given_alone();
        faults = compilers::judge(&mut compositions, command.invocation.is_conjecture);
    }
    let is_reported = |fact: &Fact| {
        let Fact::Forced(own) = fact else { return false };
        resolution.facts.iter().any(|it| matches!(it, Fact::Forced(it) if it.flag == own.flag))
    };
    let overwritten: Vec<_> =
        overwritten.into_iter().flatten().filter(|it| !is_reported(it)).collect();
    resolution.facts.extend(faults.into_iter().map(Fact::from).chain(overwritten));
    resolution.compositions = compositions;
}

/// Only the first configure of a folder reads the environment.
fn from_environment(setup: &Setup) -> impl Iterator<Item = Definition> {
    FROM_ENVIRONMENT.into_iter().filter_map(|(variable, name)| {
        let is_read = setup.cache.get(name).is_none() && !setup.cache.is_partial;
        let value = setup.environment(variable).filter(|_| is_read && !setup.cache.is_reused)?;
        let layer = Layer::new(LayerKind::Stored, format!("the variable {variable}"));
        Definition::of_environment(variable, name, value, layer)
    })
}

/// Flags in a variable that is set for this very command, which a definition replaces.
fn hidden_environment(command: Command, setup: &Setup) -> impl Iterator<Item = Fault> {
    FROM_ENVIRONMENT[..2].iter().filter_map(move |(variable, name)| {
        let (value, winner) = (setup.environment(variable)?, setup.cache.get(name)?);
        let origin = value.origin().filter(|it| command.invocation.span.contains(it.span))?;
        let kept: Vec<_> = winner.value.known()?.split_whitespace().collect();
        value.known()?.split_whitespace().find(|flag| !kept.contains(flag))?;
        let flag = Flag::given(*variable, Stance::Value, Some(origin)).with_value(value);
        let fault = Fault::in_setting(Flaw::Overridden(winner.flag.name.clone()), &flag);
        let fault = fault.because("CMake reads the environment only where that is not set");
        let fault = fault.tolerated().with(Related::Winner, winner.flag.span());
        Some(fault.remedy("put all the flags into one of the two"))
    })
}

impl Composer<'_> {
    /// Spares the run for a command that has no say in any flag that is judged, or whose flags
    /// meet no rival.
    fn may_matter(&self, learnt: &Learnt) -> bool {
        let graph = learnt.inventory.graph.as_ref();
        let decides = |it: &Definition| {
            it.flag.stance != Stance::Off && graph.is_some_and(|graph| graph.sanitizes_by(&it.name))
        };
        let is_asked = |it: &&Definition| it.entry().is_asked && it.value.known().is_some();
        let is_translated = |it: &Definition| TRANSLATED.contains(&it.name.as_str());
        let mut fresh = self.setup.cache.fresh().filter(is_asked);
        let has_say =
            self.given.iter().any(|it| it.entry().is_asked && it.value.contains(['-', '/']))
                || fresh.any(|it| is_translated(it) || decides(it));
        let translates = self.setup.cache.in_force().any(is_translated);
        has_say
            && self.setup.context.medium != Medium::Mention
            && rivals::may_exist(self.setup, learnt, &self.given, translates)
    }

    /// The positions in the table of the compilers that the command may use.
    fn candidates(&self) -> Vec<usize> {
        let Setup { cache, context, .. } = self.setup;
        let named = [("CMAKE_CXX_COMPILER", "CXX"), ("CMAKE_C_COMPILER", "CC")];
        let named = named.iter().find_map(|(name, variable)| {
            let program =
                cache.value(name).or_else(|| self.setup.environment(variable)?.known())?;
            let program = program.rsplit(['/', '\\', ' ']).next()?.to_ascii_lowercase();
            Some(path::file_name(&program).trim_end_matches(".exe").to_owned())
        });
        let mut flags = self.given.iter().flat_map(|it| it.value.split_whitespace());
        let generator = cache.value("CMAKE_GENERATOR");
        let is_msvc = match (context.os, generator) {
            (Some(Os::Linux | Os::Macos), _) => Some(false),
            (_, Some(generator)) if generator.starts_with("Visual Studio") => Some(true),
            _ if flags.any(|flag| COMPILERS.is_microsofts(flag)) => Some(true),
            (Some(Os::Windows), None) => Some(true),
            (Some(Os::Windows), Some(generator)) if generator.starts_with("Ninja") => None,
            _ => Some(generator.is_some_and(|it| it.starts_with("NMake"))),
        };
        let fits = |position: &usize| {
            let compiler = &LANGUAGES.compilers[*position];
            let is_here = |os| context.os.map_or(compiler.is_msvc, |own| own == os);
            compiler.system.is_none_or(is_here)
                && match named.as_deref().filter(|it| !["cc", "c++", ""].contains(it)) {
                    Some(program) => compiler.programs.regex().is_match(program),
                    None => is_msvc.is_none_or(|is_msvc| compiler.is_msvc == is_msvc),
                }
        };
        (0..LANGUAGES.compilers.len()).filter(fits).collect()
    }

    fn environment(&self) -> Vec<(String, String)> {
        let own = self.given.iter().filter(|it| self.setup.cache.get(&it.name).is_none());
        let flattened = |value: &Text| value.replace(crate::source::MARKERS, &UNKNOWN.to_string());
        own.map(|it| (it.name.as_str().to_owned(), flattened(&it.value))).collect()
    }

    /// Where the project is not known, neither is what it adds or removes.
    fn given_alone(&self) -> Vec<Composition> {
        let readers = COMPILED.map(|language| (Some(language), format!("CMAKE_{language}_FLAGS")));
        let readers = readers.into_iter().chain([(None, "CMAKE_EXE_LINKER_FLAGS".to_owned())]);
        let composed = readers.filter_map(|(language, name)| {
            let given = self.given.iter().find(|it| it.name.as_str() == name)?;
            let flags = compilers::words(&given.value).map(|word| carried(word, given));
            let (target, variant) = Default::default();
            Some(Composition {
                language,
                target,
                variant,
                is_certain: true,
                flags: flags.collect(),
            })
        });
        composed.collect()
    }

    fn compose(&self, compiler: usize, compilation: &Compilation, line: &Line) -> Composition {
        let flags = line.parts.iter().flat_map(|it| self.trace(compiler, compilation, line, it));
        Composition {
            language: line.language,
            target: line.target.clone(),
            variant: format!("{} {}", LANGUAGES.compilers[compiler].id, line.configuration),
            is_certain: line.is_certain,
            flags: flags.collect(),
        }
    }

    /// Finds who wrote each flag of a part: the user, CMake or the project.
    fn trace(
        &self,
        compiler: usize,
        compilation: &Compilation,
        line: &Line,
        part: &Part,
    ) -> Vec<CompilerFlag> {
        let cache = &self.setup.cache;
        let added = |flag: &str, span, source: String, causes| CompilerFlag {
            text: Text::new(flag, Origin::new(span, Author::Fixed)),
            layer: Layer::new(LayerKind::Project, source),
            carrier: None,
            causes,
            fate: Fate::Open,
        };
        let variable = match &part.kind {
            PartKind::Variable(name) => name.as_str(),
            PartKind::Options => "",
            PartKind::Translation { name, entry, span } => {
                let given = entry.and_then(|entry| cache.at(entry));
                let translated =
                    |flag: &String| match given.and_then(|it| it.value.origin()).zip(given) {
                        Some((origin, given)) => carried(Text::new(flag, origin), given),
                        None => added(
                            flag,
                            span.unwrap_or(line.span),
                            format!("the target's {name}"),
                            Vec::new(),
                        ),
                    };
                return part.flags.iter().map(translated).collect();
            }
        };
        let given = self.given.iter().find(|it| it.name.as_str() == variable);
        let mut typed: Vec<_> = given.iter().flat_map(|it| compilers::words(&it.value)).collect();
        let defaults = LANGUAGES.compilers[compiler].flags.get(&line.configuration);
        let defaults =
            defaults.filter(|_| given.is_none() && variable.ends_with(&line.configuration));
        let mut defaults: Vec<_> =
            defaults.iter().flat_map(|it| it.split(' ').chain(["/MD", "/MDd"])).collect();
        let build_type = cache.get("CMAKE_BUILD_TYPE").map(|it| &it.flag);
        let trace_one = |flag: &String| {
            let spelt = flag.trim_start_matches(UNKNOWN);
            if let Some((given, at)) = given.zip(typed.iter().position(|it| it.as_str() == flag)) {
                return carried(typed.remove(at), given);
            }
            if let Some(at) = defaults.iter().position(|default| *default == spelt) {
                defaults.remove(at);
                let span = build_type.and_then(Flag::span).unwrap_or(line.span);
                return added(
                    flag,
                    span,
                    variable.to_owned(),
                    build_type.cloned().into_iter().collect(),
                );
            }
            let statement = compilation.spellings.get(spelt);
            // The project may hand on the flags of an option of its own.
            let passed = cache.in_force().filter(|_| statement.is_none() && !has_unknown(flag));
            let mut passed = passed.filter_map(|it| {
                let word = it.value.split([' ', ';']).find(|word| word == flag)?;
                Some(carried(it.value.part(word), it))
            });
            passed.next().unwrap_or_else(|| {
                let mut causes = statement.map_or(Vec::new(), |it| flags_of(cache, &it.causes));
                causes.retain(|cause| !holds_flags(cause.name.trim_start_matches("-D")));
                added(flag, statement.map_or(line.span, |it| it.span), "the project".into(), causes)
            })
        };
        part.flags.iter().map(trace_one).collect()
    }

    /// The given variables of which the project drops a flag, and does not add it again.
    fn overwritten(&self, compilation: &Compilation) -> Vec<Fact> {
        let is_passed = |flag: &str| {
            let parts = compilation.lines.iter().flat_map(|line| &line.parts);
            parts.flat_map(|part| &part.flags).any(|it| it.trim_start_matches(UNKNOWN) == flag)
        };
        let is_read = |name: &str| {
            let mut parts = compilation.lines.iter().flat_map(|line| &line.parts);
            parts.any(|part| matches!(&part.kind, PartKind::Variable(own) if own == name))
        };
        let fresh = self.given.iter().filter(|it| it.layer.kind != LayerKind::Inherited);
        let facts = fresh.filter(|given| is_read(&given.name)).filter_map(|given| {
            let (name, statement) = compilation.overwrites.iter().find(|it| it.0 == *given.name)?;
            given.value.split_whitespace().find(|flag| !has_unknown(flag) && !is_passed(flag))?;
            let reason = format!("the project overwrites `{name}`");
            if self.setup.cache.get(name).is_none() {
                let fault = Fault::in_setting(Flaw::Ineffective, &given.flag).tolerated();
                let fault = fault.with(Related::Winner, statement.span).because(reason);
                return Some(fault.remedy(APPEND).into());
            }
            let mut because = flags_of(&self.setup.cache, &statement.causes);
            because.retain(|cause| cause.origin.is_some());
            let (flag, span) = (given.flag.clone(), Some(statement.span));
            Some(Fact::Forced(Forced { flag, reason, remedy: Some(APPEND), because, span }))
        });
        facts.collect()
    }
}

fn carried(text: Text, given: &Definition) -> CompilerFlag {
    let (layer, carrier) = (given.layer.clone(), Some(given.flag.clone()));
    CompilerFlag { text, layer, carrier, causes: Vec::new(), fate: Fate::Open }
}
