//! What the commands tell a trace. In other runs these do nothing.
//!
//! Properties live in the store, so that the arms of a branch merge them as they do variables.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{COMPILED, property};
use crate::languages::cmake::code::{Command, Options, Piece};
use crate::languages::cmake::machine::{Binding, Causes, Foreign, Machine, Source, Space, Word};
use crate::languages::cmake::name::Name;
use crate::languages::cmake::text;
use crate::languages::cmake::trace::{Folder, Target};
use crate::source::{UNKNOWN, has_unknown, path};

const LINKER_FLAGS: [&str; 2] = ["CMAKE_EXE_LINKER_FLAGS", "CMAKE_SHARED_LINKER_FLAGS"];
/// A new target takes these properties from the variables of the same name after `CMAKE_`.
const INITIALISED: [&str; 5] =
    ["C_STANDARD", "CXX_STANDARD", "C_EXTENSIONS", "CXX_EXTENSIONS", "MSVC_RUNTIME_LIBRARY"];

impl Machine<'_> {
    /// Describes the assumed compiler, and fills the cache with its flags.
    pub fn trace_language(&mut self, language: &str) {
        let Some(trace) = self.trace.as_ref().filter(|_| COMPILED.contains(&language)) else {
            return;
        };
        let (compiler, environment) = (trace.compiler(), trace.assumptions.environment.clone());
        self.preset_text(&format!("CMAKE_{language}_COMPILER_ID"), compiler.id.as_str());
        let is_gnu = format!("CMAKE_COMPILER_IS_GNU{}", if language == "C" { "CC" } else { "CXX" });
        for (name, is_on) in [("MSVC", compiler.is_msvc), (&is_gnu, compiler.id == "GNU")] {
            self.preset(name, Binding { text: is_on.then(|| "1".into()), ..Binding::default() });
        }
        if !compiler.is_msvc && !self.request.cache_is_partial {
            self.start_with("CMAKE_BUILD_TYPE", "");
        }
        let flags = format!("CMAKE_{language}_FLAGS");
        for name in LINKER_FLAGS.into_iter().chain([flags.as_str()]) {
            let given = environment.iter().find(|(variable, _)| variable == name);
            self.start_with(name, given.map_or("", |(_, value)| value));
        }
        for (configuration, defaults) in &compiler.flags {
            let runtime = if configuration == "DEBUG" { "/MDd" } else { "/MD" };
            let defaults = match self.build.selects_runtime {
                // A toolchain that was not read may have other defaults.
                _ if self.world.foreign != Foreign::None => UNKNOWN.to_string(),
                Some(false) if compiler.is_msvc => format!("{runtime} {defaults}"),
                None if compiler.is_msvc => format!("{UNKNOWN}{runtime} {defaults}"),
                _ => defaults.clone(),
            };
            self.start_with(&format!("{flags}_{configuration}"), &defaults);
            LINKER_FLAGS
                .iter()
                .for_each(|it| self.start_with(&format!("{it}_{configuration}"), ""));
        }
    }

    fn start_with(&mut self, name: &str, value: &str) {
        let initial = self.given_text(&format!("{name}_INIT"));
        let value = format!("{} {value}", initial.as_deref().map_or("", text::flattened));
        let words = [name, value.trim(), "CACHE", "STRING", ""];
        self.set(&words.map(|word| Word::new(word, Causes::NONE)), None);
    }

    /// Notes the flags that a command spells, so that a composed one can be traced back to it.
    pub fn trace_spellings(&mut self, command: &Command, words: &[Word]) {
        if self.trace.is_none() {
            return;
        }
        let mut found = Vec::new();
        for argument in &command.arguments {
            for (position, piece) in argument.pieces.iter().enumerate() {
                let Piece::Text(piece) = piece else { continue };
                if !may_hold_flag(piece) {
                    continue;
                }
                for flag in flags_in(piece) {
                    if position + 1 == argument.pieces.len() || !piece.ends_with(flag) {
                        found.push((flag, argument.span, Causes::NONE));
                        continue;
                    }
                    for word in
                        words.iter().filter(|word| word.contains(flag) && may_hold_flag(word))
                    {
                        let completed = flags_in(word).rfind(|whole| whole.starts_with(flag));
                        found.extend(completed.map(|it| (it, argument.span, word.causes)));
                    }
                }
            }
        }
        let is_certain = self.doubt() == 0;
        for (flag, span, causes) in found {
            let causes = self.blame.both(self.control(), causes);
            if let Some(trace) = &mut self.trace
                && (is_certain || trace.spellings.get(flag).is_none_or(|known| !known.2))
            {
                trace.spellings.insert(flag.to_owned(), (span, causes, is_certain));
            }
        }
    }

    /// Notes a write that drops what a variable of flags started with.
    pub fn trace_write(&mut self, name: &Name, binding: &Binding) {
        if self.trace.is_none() || !name.starts_with("CMAKE_") || !name.contains("_FLAGS") {
            return;
        }
        let before = self.resolve(name);
        if self.stems_from(name, &before) && !self.stems_from(name, binding) {
            let statement = (self.span, self.control());
            if let Some(trace) = &mut self.trace {
                trace.overwrites.insert(name.clone(), statement);
            }
        }
    }

    fn stems_from(&mut self, name: &str, binding: &Binding) -> bool {
        self.list_causes(binding.causes, &[]).iter().any(|cause| *cause.name == *name)
    }

    /// `add_executable` or `add_library`, with all its words.
    pub fn trace_new_target(&mut self, is_executable: bool, words: &[Word]) {
        let Some((trace, (name, rest))) = self.trace.as_mut().zip(words.split_first()) else {
            return;
        };
        let linker_flags = match rest.first().map_or("", |kind| kind) {
            "ALIAS" => return trace.aliases.extend(rest.get(1).map(|it| (name.name(), it.name()))),
            _ if is_executable => Some(LINKER_FLAGS[0]),
            "SHARED" => Some(LINKER_FLAGS[1]),
            _ => None,
        };
        let is_compiled = !rest.iter().take(2).any(|it| it == "INTERFACE" || it == "IMPORTED");
        self.trace_target(&name.name(), linker_flags, is_compiled, rest);
    }

    pub(super) fn trace_target(
        &mut self,
        name: &Name,
        linker_flags: Option<&'static str>,
        is_compiled: bool,
        sources: &[Word],
    ) {
        let source_folder = self.peek("CMAKE_CURRENT_SOURCE_DIR");
        for key in INITIALISED {
            let variable = Name::new(format!("CMAKE_{key}"));
            let value = self.store.holds(&variable).then(|| self.resolve(&variable));
            let unseen = || self.request.cache_is_partial.then(Binding::unknown);
            let value = value.or_else(unseen).unwrap_or_default();
            self.store.set(Space::Property, property(key, name), value);
        }
        self.inherit_options(&source_folder, name);
        let (is_certain, span) = (self.doubt() == 0, self.written_at());
        let languages = Vec::new();
        let target = Target {
            linker_flags,
            languages,
            is_compiled,
            is_certain,
            source_folder,
            folder: None,
            span,
        };
        if let Some(trace) = &mut self.trace {
            trace.targets.insert(name.clone(), target);
        }
        self.add_sources(name, sources);
    }

    fn add_sources(&mut self, name: &Name, sources: &[Word]) {
        let Some(target) = self.trace.as_mut().and_then(|it| it.targets.get_mut(name)) else {
            return;
        };
        for source in sources.iter().filter(|source| !text::has_optional(source)) {
            let language = match path::extension(source) {
                "c" => "C",
                "cc" | "cpp" | "cxx" | "c++" | "C" => "CXX",
                _ => continue,
            };
            target.languages.extend((!target.languages.contains(&language)).then_some(language));
        }
    }

    /// A new folder or target starts with the options of the folder that makes it.
    pub fn inherit_options(&mut self, folder: &str, heir: &str) {
        if self.trace.is_none() {
            return;
        }
        for key in ["DEFINED_OPTIONS", "COMPILE_OPTIONS", "LINK_OPTIONS", "LINK_LIBRARIES"] {
            let value = self.store.get(Space::Property, &property(key, folder));
            let value = value.cloned().unwrap_or_default().into_text();
            for (key, value) in [(key.to_owned(), value), (format!("INTERFACE_{key}"), "".into())] {
                let binding = Binding::new(value, Causes::NONE);
                self.store.set(Space::Property, property(&key, heir), binding);
            }
        }
    }

    pub fn trace_options(&mut self, command: Options, words: &[Word]) {
        if self.trace.is_none() {
            return;
        }
        let (key, (target, rest)) = match (command, words.split_first()) {
            (Options::OfTarget(key), Some(parts)) => (key, parts),
            (Options::OfTarget(_), None) => return,
            (Options::OfFolder(key), _) => {
                let folder = self.peek("CMAKE_CURRENT_SOURCE_DIR");
                return self.extend_property(key, &folder, words);
            }
            (Options::Definitions, _) => {
                // CMake puts a macro before all flags, and the others before all options.
                let flags: Vec<_> = words.iter().filter(|it| !it.contains("-D")).cloned().collect();
                return self.trace_options(Options::OfFolder("DEFINED_OPTIONS"), &flags);
            }
        };
        if key == "SOURCES" {
            return self.add_sources(&target.name(), rest);
        }
        let is_scope = |word: &Word| ["PRIVATE", "PUBLIC", "INTERFACE"].contains(&&**word);
        for group in rest.chunk_by(|_, next| !is_scope(next)) {
            let (scope, items) = group.split_at(usize::from(is_scope(&group[0])));
            // A scope that is not known may be any.
            if scope.is_empty() && key != "LINK_LIBRARIES" {
                continue;
            }
            let scope = scope.first().map_or("PUBLIC", |scope| scope);
            if scope != "INTERFACE" {
                self.extend_property(key, target, items);
            }
            if scope != "PRIVATE" {
                self.extend_property(&format!("INTERFACE_{key}"), target, items);
            }
        }
    }

    fn extend_property(&mut self, key: &str, owner: &str, items: &[Word]) {
        let name = property(key, owner);
        let earlier = self.store.get(Space::Property, &name).cloned().unwrap_or_default();
        let earlier = Word::new(earlier.into_text(), Causes::NONE);
        let all: Vec<_> =
            [&earlier].into_iter().chain(items).filter(|it| !it.is_empty()).cloned().collect();
        let list = self.list_of(&all).text;
        self.store.set(Space::Property, name, Binding::new(list, Causes::NONE));
    }

    /// `set_property` or `set_target_properties`.
    pub fn trace_property(&mut self, owners: &[Word], key: &str, values: &[Word]) {
        let is_list = ["_OPTIONS", "_FLAGS"].iter().any(|end| key.ends_with(end));
        if self.trace.is_none() || !is_list && !INITIALISED.contains(&key) {
            return;
        }
        let appends = owners.iter().any(|word| word.starts_with("APPEND"));
        for owner in owners.iter().filter(|word| !word.starts_with("APPEND")) {
            if appends {
                self.extend_property(key, owner, values);
            } else {
                let value = self.list_of(values);
                let binding = self.written(Some(value));
                self.store.set(Space::Property, property(key, owner), binding);
            }
        }
    }

    /// Gives the targets of the current folder its variables.
    pub fn trace_folder_end(&mut self) {
        let Some(is_msvc) = self.trace.as_ref().map(|it| it.compiler().is_msvc) else { return };
        let build_type = self.resolve(&Name::new("CMAKE_BUILD_TYPE"));
        let is_given = matches!(build_type.source, Source::Input(_));
        let configurations = match self.has_many_configurations().unwrap_or(is_msvc) && !is_given {
            true => vec!["DEBUG".to_owned(), "RELEASE".to_owned()],
            false => vec![text::flattened(&build_type.into_text()).to_ascii_uppercase()],
        };
        let mut variables = FxHashMap::default();
        for base in ["CMAKE_C_FLAGS", "CMAKE_CXX_FLAGS"].into_iter().chain(LINKER_FLAGS) {
            let named = configurations.iter().filter(|it| !it.is_empty());
            for name in named.map(|it| format!("{base}_{it}")).chain([base.to_owned()]) {
                let binding = match has_unknown(&name) {
                    true => Binding::unknown(),
                    false => self.resolve(&Name::new(name.as_str())),
                };
                let is_kept = self.stems_from(&name, &binding);
                variables.insert(name, (binding.into_text(), is_kept));
            }
        }
        let folder = Arc::new(Folder { configurations, variables });
        let own = self.peek("CMAKE_CURRENT_SOURCE_DIR");
        let targets = self.trace.iter_mut().flat_map(|trace| trace.targets.values_mut());
        for target in targets.filter(|it| it.folder.is_none() && it.source_folder == own) {
            target.folder = Some(folder.clone());
        }
    }
}

/// A quick test, which names, keywords and most paths fail.
fn may_hold_flag(text: &str) -> bool {
    let bytes = text.as_bytes();
    let starts_word = |at: &usize| *at == 0 || b" \t\n;>:".contains(&bytes[at - 1]);
    memchr::memchr3_iter(b'-', b'/', b'.', bytes).any(|at| starts_word(&at) && at + 1 < bytes.len())
}

/// The words that look like flags, also inside generator expressions.
fn flags_in(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let words = text.split([' ', '\t', '\n', ';', '>']).map(|word| word.trim_start_matches(':'));
    words.map(|word| word.strip_prefix("SHELL:").unwrap_or(word)).filter(|word| {
        word.len() > 1 && (word.starts_with('-') || word.rfind(['/', '.']) == Some(0))
    })
}
