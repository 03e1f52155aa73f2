//! `project`, the toolchain, and the variables that describe the systems and the folders.

use super::{after, has};
use crate::languages::cmake::machine::{Binding, Causes, Flow, Foreign, Machine, Question, Word};
use crate::languages::cmake::name::Name;
use crate::languages::cmake::{NamePattern, Reach, text};
use crate::model::{Opener, Os};
use crate::schema::cmake::OUTSIDE;
use crate::source::{path, wildcards};

/// Where a survey builds: unknown, but told from other unknown folders.
pub const ANY_BUILD_FOLDER: &str = "\u{FDD0}/_build\u{FDD0}";
/// Each variable with the systems on which it is true.
const SYSTEM_VARIABLES: [(&str, &[&str]); 9] = [
    ("WIN32", &["Windows"]),
    (
        "UNIX",
        &[
            "Linux",
            "Darwin",
            "iOS",
            "tvOS",
            "watchOS",
            "visionOS",
            "Android",
            "FreeBSD",
            "Emscripten",
        ],
    ),
    ("LINUX", &["Linux"]),
    ("APPLE", &["Darwin", "iOS", "tvOS", "watchOS", "visionOS"]),
    ("IOS", &["iOS"]),
    ("ANDROID", &["Android"]),
    ("BSD", &["FreeBSD"]),
    ("EMSCRIPTEN", &["Emscripten"]),
    ("WASI", &[]),
];
/// These depend on the compiler on Windows, and are unset elsewhere.
const WINDOWS_VARIABLES: [&str; 8] =
    ["MSVC", "MSVC_IDE", "MSVC_VERSION", "MINGW", "MSYS", "CYGWIN", "BORLAND", "WATCOM"];
const PROJECT_KEYWORDS: [&str; 6] =
    ["VERSION", "COMPAT_VERSION", "DESCRIPTION", "HOMEPAGE_URL", "SPDX_LICENSE", "LANGUAGES"];

impl Machine<'_> {
    pub fn describe_host(&mut self) {
        let source = self.request.source.absolute();
        let build = self.request.build.as_deref().unwrap_or(match self.survey {
            Some(_) => ANY_BUILD_FOLDER,
            None => text::UNKNOWN_TEXT,
        });
        for prefix in ["CMAKE", "CMAKE_CURRENT"] {
            self.preset_text(&format!("{prefix}_SOURCE_DIR"), &source);
            self.preset_text(&format!("{prefix}_BINARY_DIR"), build);
        }
        self.preset_text("CMAKE_HOME_DIRECTORY", &source);
        if self.script.is_none() {
            self.preset("CMAKE_SCRIPT_MODE_FILE", Binding::default());
        }
        self.preset_text("CMAKE_COMMAND", &format!("{}/cmake", text::UNKNOWN_TEXT));
        if self.inputs.contains(&Name::new("CMAKE_INSTALL_PREFIX")) {
            self.preset("CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT", Binding::default());
        }
        let host = self.request.os.map(system_name);
        self.describe_system(host, Causes::NONE);
        let Some(host) = host else { return };
        self.preset_text("CMAKE_HOST_SYSTEM_NAME", host);
        for (name, systems) in &SYSTEM_VARIABLES[..4] {
            self.preset(
                &format!("CMAKE_HOST_{name}"),
                switch(Some(systems.contains(&host)), Causes::NONE),
            );
        }
    }

    fn describe_system(&mut self, system: Option<&str>, causes: Causes) {
        let is_listed =
            |system: &&str| SYSTEM_VARIABLES.iter().any(|(_, systems)| systems.contains(system));
        let system = system.filter(is_listed);
        let windows = WINDOWS_VARIABLES
            .map(|name| (name, system.filter(|system| *system != "Windows").map(|_| false)));
        let others = SYSTEM_VARIABLES
            .map(|(name, systems)| (name, system.map(|system| systems.contains(&system))));
        for (name, is_on) in others.into_iter().chain(windows) {
            // Users give some of these themselves.
            if is_on == Some(true) || !self.inputs.contains(&Name::new(name)) {
                self.preset(name, switch(is_on, causes));
            }
        }
    }

    pub(super) fn declare_project(&mut self, words: &[Word]) -> Flow {
        let Some((name, rest)) = words.split_first() else { return Flow::Next };
        let is_first = !std::mem::replace(&mut self.build.has_project, true);
        if is_first {
            self.world.own_prefix = name.split(['-', ' ']).next().unwrap_or(name).to_owned();
        }
        self.note_project(name);
        let folder = self.peek("CMAKE_CURRENT_SOURCE_DIR");
        if *folder != *self.request.source.absolute() && !self.build.subprojects.contains(&folder) {
            self.build.subprojects.push(folder);
        }
        let hook = |suffix: &str| {
            [format!("CMAKE_PROJECT_{suffix}"), format!("CMAKE_PROJECT_{}_{suffix}", &**name)]
        };
        let mut flow = self.include_listed(&hook("INCLUDE_BEFORE"));
        self.describe_project(name, rest, is_first);
        if is_first && flow == Flow::Next {
            flow = self.choose_system();
            self.build.has_system = true;
            self.note_filled(None);
        }
        if is_first && flow == Flow::Next {
            flow = self.include_listed(&["CMAKE_PROJECT_TOP_LEVEL_INCLUDES".to_owned()]);
        }
        let languages = languages(rest);
        // A language loads it before it fills in its flags.
        if is_first && flow == Flow::Next && languages.iter().any(|it| it != "NONE") {
            flow = self.include_listed(&["CMAKE_USER_MAKE_RULES_OVERRIDE".to_owned()]);
        }
        self.enable_languages(&languages);
        if flow == Flow::Next { self.include_listed(&hook("INCLUDE")) } else { flow }
    }

    fn describe_project(&mut self, name: &Word, rest: &[Word], is_first: bool) {
        let is_top = self.store.depth() == 0;
        let version = after(rest, "VERSION").first().map_or("", |version| version);
        let mut numbers = version.split('.');
        let mut values = vec![
            ("SOURCE_DIR".to_owned(), self.peek("CMAKE_CURRENT_SOURCE_DIR").to_string()),
            ("BINARY_DIR".to_owned(), self.inherited_build_folder().to_string()),
            ("IS_TOP_LEVEL".to_owned(), if is_top { "ON" } else { "OFF" }.to_owned()),
        ];
        // These three are cached, and so are seen from every folder.
        let cached = values.len();
        if has(rest, "VERSION") {
            values.push(("VERSION".to_owned(), version.to_owned()));
            for part in ["MAJOR", "MINOR", "PATCH", "TWEAK"] {
                let number = text::known(version)
                    .map_or(text::UNKNOWN_TEXT, |_| numbers.next().unwrap_or(""));
                values.push((format!("VERSION_{part}"), number.to_owned()));
            }
        } else if !is_first {
            // CMP0048 decides whether the version of the project around it stays.
            for part in ["", "_MAJOR", "_MINOR", "_PATCH", "_TWEAK"] {
                self.preset(&format!("PROJECT_VERSION{part}"), Binding::unknown());
            }
        }
        for key in ["DESCRIPTION", "HOMEPAGE_URL"] {
            let value = after(rest, key).first().map_or("", |value| text::flattened(value));
            values.push((key.to_owned(), value.to_owned()));
        }
        for (position, (suffix, value)) in values.iter().enumerate() {
            self.preset_text(&format!("PROJECT_{suffix}"), value);
            let own = format!("{}_{suffix}", &**name);
            if position < cached {
                self.preset_cached(&own, value)
            } else {
                self.preset_text(&own, value)
            }
        }
        self.preset_text("PROJECT_NAME", name);
        if is_first || is_top {
            self.preset_text("CMAKE_PROJECT_NAME", name);
        }
    }

    /// Reads the toolchain, and sets what follows from the system that is built for.
    fn choose_system(&mut self) -> Flow {
        let foreign = self.world.foreign;
        let flow = self.read_toolchain("CMAKE_TOOLCHAIN_FILE");
        let is_unsure =
            self.survey.is_some() || self.request.cache_is_partial || self.world.foreign > foreign;
        let given = self.given_text("CMAKE_SYSTEM_NAME");
        let host = self.request.os.map(system_name).filter(|_| !is_unsure);
        let system = given.as_ref().map_or(host, |given| text::known(given));
        let causes = given.as_ref().map_or(Causes::NONE, |given| given.causes);
        self.describe_system(system, causes);
        if let (None, Some(host)) = (&given, host) {
            self.preset_text("CMAKE_SYSTEM_NAME", host);
            if let Some(processor) = self.request.processor {
                self.preset_text("CMAKE_SYSTEM_PROCESSOR", processor);
                self.preset_text("CMAKE_HOST_SYSTEM_PROCESSOR", processor);
            }
            if !self.store.holds(&Name::new("CMAKE_CROSSCOMPILING")) {
                self.preset_text("CMAKE_CROSSCOMPILING", "FALSE");
            }
        }
        if self.has_many_configurations() != Some(false) {
            self.default_to_unknown("CMAKE_CONFIGURATION_TYPES");
        }
        flow
    }

    fn read_toolchain(&mut self, variable: &str) -> Flow {
        let Some(file) = self.given_text(variable) else { return Flow::Next };
        let source = self.request.source.absolute();
        self.store.has_read_build_folder.update(|has_read| has_read || !path::is_absolute(&file));
        let found = self
            .request
            .build
            .iter()
            .chain([&source])
            .find_map(|folder| self.tree_file(&path::join(folder, &file)));
        let conditions = self.conditions.len();
        self.enclose(file.causes, Causes::NONE);
        let flow = match found {
            // CMake reads it once to determine the system, and again with what it has determined.
            Some(found) => match self.include_file(&found, true) {
                Flow::Next if self.survey.is_none() => self.include_file(&found, true),
                flow => flow,
            },
            None => self.pass_toolchain(&file, variable),
        };
        self.conditions.truncate(conditions);
        flow
    }

    /// A package manager's toolchain sets neither options nor the platform, unless it loads another.
    fn pass_toolchain(&mut self, file: &str, variable: &str) -> Flow {
        let mut toolchains = OUTSIDE.toolchains.iter();
        let known = toolchains
            .find(|toolchain| toolchain.files.iter().any(|name| name == path::file_name(file)));
        if let Some(system) = known.and_then(|toolchain| toolchain.system.as_deref()) {
            self.run_foreign(Foreign::Dependencies, Opener::UnreadCode);
            self.preset("CMAKE_SYSTEM_NAME", Binding::new(system, self.control()));
            return Flow::Next;
        }
        match known
            .and_then(|toolchain| toolchain.chains.as_deref())
            .filter(|chains| *chains != variable)
        {
            Some(chains) => {
                let prefix = chains.split('_').next().unwrap_or(chains);
                self.open_prefix(prefix);
                let names = NamePattern(format!("{prefix}_{}", text::UNKNOWN_TEXT));
                self.note_opening(Opener::UnreadCode, Reach::Matching(names));
                self.read_toolchain(chains)
            }
            None => {
                let implied = self.implied_system();
                self.run_foreign(Foreign::Anything, Opener::UnreadCode);
                if let Some(system) = implied {
                    self.preset("CMAKE_SYSTEM_NAME", Binding::new(system, self.control()));
                }
                Flow::Next
            }
        }
    }

    /// The system of a toolchain that cannot be read, where the command's other flags tell it.
    fn implied_system(&self) -> Option<&'static str> {
        OUTSIDE.toolchains.iter().find_map(|toolchain| {
            let (name, pattern) = toolchain.implied_by.as_ref()?;
            let given = self.request.cache.iter().find(|entry| entry.name == *name)?;
            toolchain.system.as_deref().filter(|_| wildcards::matches(pattern, &given.value))
        })
    }

    pub fn has_many_configurations(&self) -> Option<bool> {
        self.ask(|| Question::HasManyConfigurations);
        let generator = self.request.generator.as_deref()?;
        Some(["Multi-Config", "Visual Studio", "Xcode"].iter().any(|mark| generator.contains(mark)))
    }
}

fn system_name(os: Os) -> &'static str {
    match os {
        Os::Linux => "Linux",
        Os::Macos => "Darwin",
        Os::Windows => "Windows",
    }
}

fn switch(is_on: Option<bool>, causes: Causes) -> Binding {
    match is_on {
        Some(is_on) => Binding { text: is_on.then(|| "1".into()), causes, ..Binding::default() },
        None => Binding::unknown(),
    }
}

/// The languages among the words that follow a project's name.
fn languages(rest: &[Word]) -> Vec<Word> {
    let is_keyword = |word: &Word| PROJECT_KEYWORDS.contains(&&**word);
    let listed = if has(rest, "LANGUAGES") { after(rest, "LANGUAGES") } else { rest };
    let listed: Vec<Word> = listed.iter().take_while(|word| !is_keyword(word)).cloned().collect();
    if listed.is_empty() && !has(rest, "LANGUAGES") {
        return vec![Word::new("C", Causes::NONE), Word::new("CXX", Causes::NONE)];
    }
    listed
}
