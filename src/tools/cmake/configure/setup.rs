//! Reads a configure command up to the point at which the project's code starts.

use rustc_hash::FxHashMap;

use super::hooks::TOOLCHAIN;
use super::{Cache, history, location};
use crate::languages::cmake::{Entry, Request};
use crate::model::{
    Context, Fact, Fault, Flaw, Layer, LayerKind, Medium, Related, Slip, Word, spelt,
};
use crate::schema::cmake::Mode;
use crate::source::{AbsolutePath, Flag, Text, TreePath, path};
use crate::tools::cmake::command_line::{self, Argument, Definition, Item, arguments, name_of};
use crate::tools::cmake::files::Lookup;
use crate::tools::cmake::presets::{self, Kind};
use crate::tools::cmake::{CMAKE, Command, Form, form, script};

/// The environment variables that give a cache variable its first value.
const FROM_ENVIRONMENT: [(&str, &str); 4] = [
    ("CMAKE_GENERATOR", "CMAKE_GENERATOR"),
    ("CMAKE_TOOLCHAIN_FILE", "CMAKE_TOOLCHAIN_FILE"),
    ("CMAKE_BUILD_TYPE", "CMAKE_BUILD_TYPE"),
    ("CUDAARCHS", "CMAKE_CUDA_ARCHITECTURES"),
];

pub struct Setup {
    /// With the working directory settled.
    pub context: Context,
    /// The folder of the project.
    pub source: Option<TreePath>,
    /// The project was told by the flags, since the folders do not lead to it.
    pub is_adopted: bool,
    /// It is for a sister of the project, or for one that builds on it.
    pub is_related: bool,
    pub build: Option<AbsolutePath>,
    pub cache: Cache,
    /// What `-C` scripts set without `CACHE`, and never use.
    pub plain_sets: Vec<Flag>,
    /// The names that `-C` scripts read, and whether each was set by then.
    pub script_reads: FxHashMap<String, bool>,
    /// The variables that name a toolchain or other hook, with what they lead to.
    pub hooks: Vec<(String, Lookup)>,
    pub facts: Vec<Fact>,
    /// What the preset adds to the environment.
    preset_environment: Vec<(String, Text)>,
}

impl Setup {
    /// `depth` counts the later configures for whose sake this one is read.
    pub fn new(command: Command, mode: Mode, items: &[Item], depth: usize) -> Self {
        let is_path = |word: &&Word| {
            mode == Mode::Configure && command_line::stray_word(mode, word, None).is_none()
        };
        let plain = items.iter().filter_map(|item| match item {
            Item::Positional(word) => Some(*word),
            Item::Unknown(word) if word.contains('/') => Some(*word),
            _ => None,
        });
        let definitions = arguments(items).filter(|argument| argument.name == "-D");
        let names: Vec<_> = (definitions.filter_map(Argument::value))
            .filter_map(|value| name_of(value.as_str()).split(':').next())
            .collect();
        let location =
            location::locate(command, items, &plain.filter(is_path).collect::<Vec<_>>(), &names);
        let mut setup = Self {
            context: location.context,
            source: location.source,
            is_adopted: location.is_adopted,
            is_related: location.is_related,
            build: location.build,
            cache: Cache::default(),
            plain_sets: Vec::new(),
            script_reads: FxHashMap::default(),
            hooks: Vec::new(),
            facts: Vec::new(),
            preset_environment: Vec::new(),
        };
        setup.facts.extend(setup.missing_source(command, items));
        let preset = setup.preset(command, mode, items);
        if command_line::last(items, "--fresh").is_none() {
            setup.cache = history::cache_of(command, setup.build.as_ref(), depth);
        }
        let generator_before = setup.cache.get("CMAKE_GENERATOR").cloned();
        let is_kept =
            setup.cache.is_reused && !setup.cache.is_partial && !setup.context.after_opaque_step;
        let toolchain_before = is_kept.then(|| setup.cache.get(TOOLCHAIN).cloned());
        setup.cache.is_partial |=
            preset.is_none() || command_line::hides_flags(items) || setup.is_edited();
        preset.into_iter().flatten().for_each(|definition| setup.cache.set(definition));
        setup.apply(command, mode, items, &location.extra_words);
        setup.facts.extend(location.other_source.and_then(|word| replaced_source(items, word)));
        setup
            .facts
            .extend(generator_before.and_then(|before| changed_generator(&before, &setup.cache)));
        setup
            .facts
            .extend(toolchain_before.and_then(|before| setup.late_toolchain(before.as_ref())));
        setup.take_from_environment();
        setup.find_hooks(command);
        setup
    }

    /// Reads again the configure at a position among the earlier commands.
    pub fn of_earlier(command: Command, position: usize, depth: usize) -> Option<Self> {
        let invocation = &*script::innermost(&command.earlier[position].invocation);
        Self::of(Command { invocation, earlier: &command.earlier[..position], ..command }, depth)
    }

    /// `None` unless the command configures.
    pub fn of(command: Command, depth: usize) -> Option<Self> {
        let Form::Mode(mode @ (Mode::Configure | Mode::Workflow), words) = form(command.invocation)
        else {
            return None;
        };
        Some(Self::new(command, mode, &command_line::parse(mode, words), depth))
    }

    /// Whether the folders lead to a project, so that paths can be taken at their word.
    pub fn is_certain(&self) -> bool {
        self.source.is_some() && !self.is_adopted
    }

    /// Whether an earlier step has changed the top `CMakeLists.txt`.
    pub fn is_edited(&self) -> bool {
        let list = |source: &TreePath| source.absolute().join("CMakeLists.txt");
        self.source.as_ref().is_some_and(|source| self.context.written.contains_key(&list(source)))
    }

    pub fn environment(&self, name: &str) -> Option<&Text> {
        let of_preset = self.preset_environment.iter().find(|(own, _)| own == name);
        of_preset.map(|(_, value)| value).or_else(|| self.context.environment.get(name))
    }

    pub fn request(&self) -> Request {
        let entry = |definition: &Definition| match self
            .hooks
            .iter()
            .find(|(name, _)| name == definition.name.as_str())
        {
            Some((_, Lookup::Found(file))) => {
                Entry { value: file.absolute().to_string(), ..definition.entry() }
            }
            _ => definition.entry(),
        };
        let source = self.source.clone().unwrap_or_default();
        // Guards against building in the source folder must not rest on a guess.
        let is_sure = self.is_certain() && !self.context.directory_is_guess;
        Request {
            build: self.build.clone().filter(|build| is_sure || *build != source.absolute()),
            source,
            os: self.context.os,
            processor: None,
            generator: self.cache.value("CMAKE_GENERATOR").map(str::to_owned),
            cache: self.cache.in_force().map(entry).collect(),
            cache_is_partial: self.cache.is_partial,
            leftovers: self.cache.leftovers.clone(),
        }
    }

    /// A `-S` that leads to no project, in a command whose flags are those of one in the tree.
    fn missing_source(&self, command: Command, items: &[Item]) -> Option<Fact> {
        let meant = self.source.as_ref().filter(|_| {
            self.is_adopted
                && command
                    .earlier
                    .iter()
                    .all(|it| it.resolution.project.is_none() && it.invocation.tool.is_driver())
        })?;
        let argument = command_line::last(items, "-S")?;
        let list = path::join(argument.value()?.known()?, "CMakeLists.txt");
        command.project.certainly_lacks(&self.context, &list)?;
        let fault = Fault::in_value(Flaw::MissingFile("project"), &argument.flag()).showing(list);
        let meant = path::join(meant, "CMakeLists.txt");
        Some(fault.remedy(format!("the flags are those of `{meant}`: name its folder")).into())
    }

    /// The definitions of the preset in use, if any. `None` if it cannot be read.
    fn preset(&mut self, command: Command, mode: Mode, items: &[Item]) -> Option<Vec<Definition>> {
        let kind = Kind::of(mode);
        let Some((flag, name)) = presets::named(kind, items) else { return Some(Vec::new()) };
        let folder = self.source.as_deref().filter(|_| !self.is_adopted)?;
        let request = presets::Selection { kind, flag: &flag, name: &name, folder, items };
        let chosen = request.choose(command.project, &self.context, &mut self.facts)?;
        if command_line::last(items, "-B").is_none() {
            self.build = chosen.build;
        }
        self.preset_environment = chosen.environment;
        Some(chosen.definitions)
    }

    /// `-D`, `-U` and `-C` act from left to right.
    fn apply(&mut self, command: Command, mode: Mode, items: &[Item], extra_words: &[&Word]) {
        // A word that follows a fault or an unknown word may well belong to it.
        let mut is_in_doubt = false;
        let mut before: Option<usize> = None;
        let mut is_in_value = false;
        for (position, item) in items.iter().enumerate() {
            let previous = || match &items[before?] {
                Item::Flag(argument) => Definition::parse(argument, Layer::command_line()),
                _ => None,
            };
            let follows_generator =
                matches!(&items[..position], [.., Item::Flag(it)] if it.name == "-G");
            let is_before_mode =
                matches!(items.get(position + 1), Some(Item::Unrecognised(it)) if selects_mode(it));
            let fact = match item {
                Item::Flag(argument) if is_in_value && is_compilers(argument) => continue,
                Item::Flag(argument) => {
                    let known = self.facts.len();
                    is_in_value = self.apply_flag(command, argument);
                    is_in_doubt = self.facts.len() > known || argument.name == "-G";
                    before = (argument.name == "-D").then_some(position);
                    continue;
                }
                Item::Unknown(_) => None,
                // What follows is meant for that mode, and is no further fault.
                Item::Unrecognised(word) if selects_mode(word) => {
                    let joined = match &items[..position] {
                        [.., Item::Positional(program)] => command_line::joined(mode, program),
                        _ => None,
                    };
                    let own = || command_line::check_unrecognised(mode, word, None, &self.context);
                    let fact = joined.map(Fact::from).or_else(own);
                    self.facts.extend(fact);
                    self.cache.is_partial = true;
                    return;
                }
                Item::Positional(word) if is_before_mode && word.as_str() == CMAKE.name => None,
                Item::Unrecognised(_) if is_in_value || is_in_doubt && before.is_some() => None,
                Item::Unrecognised(word) => {
                    command_line::check_unrecognised(mode, word, previous().as_ref(), &self.context)
                }
                // No generator's name goes on with a setting.
                Item::Positional(word) if follows_generator && word.contains('=') => {
                    command_line::stray_word(mode, word, None)
                }
                Item::Positional(word) if position == 0 && word.as_str() == CMAKE.name => {
                    // Some projects keep their top `CMakeLists.txt` in a folder of that name.
                    let is_no_folder = self.source.as_ref().is_some_and(|source| {
                        self.is_adopted || path::file_name(source) != CMAKE.name
                    });
                    command_line::joined(mode, word)
                        .filter(|_| is_no_folder)
                        .map(|it| it.remedy("write it once").tolerated().into())
                }
                Item::Positional(_) if is_in_doubt || is_in_value => None,
                Item::Positional(word) => {
                    let is_extra = extra_words.iter().any(|extra| std::ptr::eq(*extra, *word));
                    command_line::stray_word(mode, word, previous().as_ref()).or_else(|| {
                        is_extra.then(|| {
                            command_line::extra_word(mode, word, previous().as_ref(), &self.context)
                        })?
                    })
                }
            };
            let splits_value = matches!(
                fact,
                Some(Fact::Fault(Fault { flaw: Flaw::Malformed(Slip::Detached(_)), .. }))
            );
            is_in_doubt |= matches!(item, Item::Unknown(_))
                || fact.is_some() && (splits_value || !matches!(item, Item::Positional(_)));
            before = before.filter(|_| splits_value || is_in_doubt && fact.is_none());
            self.facts.extend(fact);
        }
    }

    /// Tells whether a log may go on with the rest of this flag's value.
    fn apply_flag(&mut self, command: Command, argument: &Argument) -> bool {
        match argument.name {
            "-D" => {
                let is_log = self.context.medium == Medium::Log;
                let defined = self.cache.define(argument, &mut self.facts);
                let is_cut = is_log && defined.is_some_and(|it| it.name.contains("FLAGS"));
                self.cache.is_partial |= is_cut;
                return is_cut;
            }
            "-U" => self.cache.undefine(argument, &mut self.facts),
            "-C" => self.run_script(command, argument),
            _ => {
                let Some(definition) = Definition::behind(argument, Layer::command_line()) else {
                    return false;
                };
                match self
                    .cache
                    .get(&definition.name)
                    .and_then(|first| refused_repeat(first, &definition))
                {
                    Some(fact) => self.facts.push(fact),
                    None => self.cache.set(definition),
                }
            }
        }
        false
    }

    fn take_from_environment(&mut self) {
        for (variable, name) in FROM_ENVIRONMENT {
            let value = self.context.environment.get(variable).filter(|value| !value.is_empty());
            let value = value.filter(|_| self.cache.get(name).is_none() && !self.cache.is_partial);
            let layer = Layer::new(LayerKind::Inherited, "the environment");
            let given = value.and_then(|it| Definition::of_environment(variable, name, it, layer));
            given.into_iter().for_each(|definition| self.cache.set(definition));
        }
    }
}

fn selects_mode(word: &str) -> bool {
    ["--build", "--install"].contains(&word)
}

/// In a log, a compiler's `-D` and `-U` look like CMake's once the quotes are gone.
fn is_compilers(argument: &Argument) -> bool {
    ["-D", "-U"].contains(&argument.name)
        && argument.value().is_none_or(|value| !value.as_str().starts_with("CMAKE_"))
}

/// CMake refuses a second `-A` or `-T`, where it lets other flags repeat.
fn refused_repeat(first: &Definition, second: &Definition) -> Option<Fact> {
    let flag = &second.flag;
    let is_typed = first.layer.kind == LayerKind::CommandLine;
    if !is_typed || first.flag.name != flag.name || !["-A", "-T"].contains(&flag.name.as_str()) {
        return None;
    }
    let is_same = first.flag.value == flag.value;
    let flaw = if is_same { Flaw::Repeated } else { Flaw::Conflict(spelt(&first.flag)) };
    let fault = Fault::in_setting(flaw, flag).because("CMake takes only one");
    Some(fault.with(Related::FirstCopy, first.flag.span()).into())
}

fn replaced_source(items: &[Item], word: &Word) -> Option<Fact> {
    let flag = command_line::last(items, "-S")?.flag();
    let fault = Fault::in_setting(Flaw::Overridden(word.to_string()), &flag).tolerated();
    Some(
        fault.because("that plain word is a project too").with(Related::Winner, word.span()).into(),
    )
}

fn changed_generator(before: &Definition, cache: &Cache) -> Option<Fact> {
    let now = cache.get("CMAKE_GENERATOR").filter(|now| now.layer.kind != LayerKind::Inherited)?;
    if before.value.known()? == now.value.known()? {
        return None;
    }
    let fault = Fault::in_setting(Flaw::Conflict(spelt(&before.flag)), &now.flag)
        .because("that generator has configured the folder")
        .with(Related::OtherFlag, before.flag.span());
    Some(fault.remedy("use another build folder, or add `--fresh`").into())
}
