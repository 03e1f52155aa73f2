//! What a tool says of itself, so that nothing outside its folder needs to name it.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::Word;
use crate::source::{AbsolutePath, Origin, Sources, Span, Text, TreePath};
use crate::syntax::toml;

pub type Tool = &'static ToolSpec;

/// A tool fills in what applies to it, and takes the rest from [`ToolSpec::PLAIN`].
pub struct ToolSpec {
    pub name: &'static str,

    /// In lower case, the usual one first. They also name its variables: `$CMAKE_PATH`. The tool
    /// that has none stands for the project's drivers.
    pub programs: &'static [&'static str],
    /// Its program is not installed. It is a script beside the project file, whose first lines hold
    /// this text if it is there yet. Any other script of that name is read as scripts are.
    pub script_header: Option<&'static str>,
    /// A release is one file that is named after its platform: `bazelisk-linux-amd64`.
    pub has_portable_releases: bool,
    pub cross: Option<Cross>,
    /// The first words that show a build, where an unknown program is given the command.
    pub openings: Names,
    /// Tells its arguments by their look, where the program is unknown. It also gets the first
    /// operand that is certainly there.
    pub owns_arguments: fn(&[&str], Option<&str>) -> bool,
    /// Tells a configure or build command from those around it, such as `--version`.
    pub shapes_build: fn(&[Word]) -> bool,
    pub runs_tests: bool,
    /// Its resolutions do not tell what it makes, so a later step may find anything.
    pub makes_unlisted_files: bool,
    /// It runs scripts in a language of its own, which goes by its name.
    pub is_interpreter: bool,
    /// A flag, and the commands after it that do the same as a POSIX program.
    pub utilities: Option<(&'static str, &'static [(Names, &'static str)])>,

    /// A folder that holds one of these is a place to build from.
    pub project_files: &'static [&'static str],
    /// Tells from the text of such a file that it is no mere part of a project above it.
    pub starts_project: fn(&str) -> bool,
    /// The files that may name the project, each with the text that the name follows.
    pub project_names: &'static [(&'static str, &'static str)],
    pub source_folder: Option<SourceFolder>,
    /// The files that it may read for its flags.
    pub input_files: Names,
    /// Part of the name of those that scripts write flags to.
    pub settings_file: Option<&'static str>,
    /// Beside the project files, this one stands for a project's options.
    pub options_file: Option<&'static str>,
    /// The files that its flags are kept in consist of sections, each checked as a command.
    pub has_sections: bool,
    /// How a Makefile begins that it has written.
    pub makefile_header: Option<&'static str>,

    pub look: Look,
    /// A text with this is likely to hold its flags.
    pub flag_mark: Option<&'static str>,
    /// How a switch is turned on and off.
    pub switch_values: [&'static str; 2],
    /// The flags that bring in settings from a file.
    pub file_flags: Names,
    /// The option that selects a named set of flags.
    pub config_option: Option<&'static str>,
    /// The file in which users keep such sets of their own.
    pub user_configs: Option<&'static str>,
    /// A command can be wrong for what it leaves out.
    pub may_require_options: bool,
    /// A check resolves only the options that may clash.
    pub checks_list_few_options: bool,
    /// How the variables start that it reads from its environment.
    pub environment: &'static [&'static str],
    /// The names under which packaging tools take flags for it.
    pub package_settings: &'static [&'static str],
    pub backend: Option<Backend>,

    /// A command depends on those before it, or leaves something for those after it.
    pub keeps_state: bool,
    /// The file of a build folder that keeps the flags with its `flag_mark`.
    pub cache_file: Option<&'static str>,
    /// Package managers and archives install it under its name. One of these is in the address of
    /// such an archive.
    pub download_signs: &'static [&'static str],
    /// The variable that selects its version.
    pub version_variable: Option<&'static str>,
    pub log: Log,
    pub own_ci: Option<OwnCi>,
}

/// How the flags look that set a project's options.
pub struct Look {
    /// What stands before the name.
    pub start: &'static str,
    pub needs_value: bool,
    /// The arguments by which one such `FLAG` is judged in the project's folder. `...` stands for
    /// any further ones.
    pub command: &'static str,
}

/// The programs that run the tool with a toolchain of theirs.
pub struct Cross {
    /// They take its arguments.
    pub wrappers: Names,
    /// They take its whole command.
    pub launchers: Names,
    /// How the path of the launchers' toolchain ends.
    pub launched_file: &'static str,
    /// What they add, before the toolchain's path.
    pub flag: &'static str,
    /// With one of these words they add nothing.
    pub unless: Names,
}

/// The build backend of Python packages that runs the tool.
pub struct Backend {
    /// Its table under `tool` in pyproject.toml.
    pub table: &'static str,
    /// The keywords of `setup(...)` for the tool's flags and for its source folder.
    pub setup_keywords: [&'static str; 2],
    /// The commands that this table stands for, each with its place.
    pub of_settings: fn(toml::Reader, &toml::Value) -> Vec<PlacedCommand>,
    /// The tool's arguments, if it builds the package and some flag reaches it.
    pub of_build: fn(&Sources, &PackageBuild) -> Option<Vec<Word>>,
}

pub type PlacedCommand = (Span, Vec<Word>);

/// What pip, or a program like it, asks of a package's backend.
pub struct PackageBuild<'a> {
    pub tree_path: &'a TreePath,
    /// The same folder, as the command sees it.
    pub absolute: &'a AbsolutePath,
    /// The values of `--config-settings`.
    pub settings: &'a [Word],
    /// What follows `setup.py --`.
    pub extra: &'a [Word],
    pub environment: &'a dyn Fn(&str) -> Option<Text>,
    /// For the words that the backend adds.
    pub origin: Origin,
}

/// How a command names the folder of its project. Each field has a blank between two options.
pub struct SourceFolder {
    pub options: &'static str,
    /// Their value is another folder.
    pub other_folders: &'static str,
    /// With one of these, the source is the working directory unless it is named.
    pub implying: &'static str,
    /// All that take a value.
    pub valued: &'static str,
}

/// How it shows in a log, as regular expressions in which blanks are ignored.
pub struct Log {
    /// What follows the program on a line that is a command although nothing marks it as one.
    pub arguments: Option<&'static str>,
    /// What a build runs by the thousand, with flags that nobody wrote.
    pub internal: Option<&'static str>,
    /// What it says after a command: its `version`; the `flags` that it applies to a `command`,
    /// which are its own after `client` and not after `file`; the `definition` of a `config`.
    pub announcement: Option<&'static str>,
    /// How its complaints begin, as plain text in lower case.
    pub complaints: &'static [&'static str],
}

/// A CI service for this tool alone, whose tasks list flags and targets.
pub struct OwnCi {
    pub folder: &'static str,
    /// The tasks in this folder are built in another project, which depends on this one.
    pub registry_folder: &'static str,
    /// The start of the keys for flags and targets, and the command that gets them.
    pub commands: &'static [(&'static str, &'static str)],
}

/// Names with a blank between each two. A `*` at either end of one stands for any text.
#[derive(Clone, Copy)]
pub struct Names(pub &'static str);

impl Names {
    pub fn has(self, word: &str) -> bool {
        self.0.split_ascii_whitespace().any(|name| {
            let text = name.trim_matches('*');
            match (name.starts_with('*'), name.ends_with('*')) {
                (true, true) => word.contains(text),
                (true, false) => word.ends_with(text),
                (false, true) => word.starts_with(text),
                (false, false) => word == text,
            }
        })
    }
}

impl ToolSpec {
    pub const PLAIN: Self = Self {
        name: "",
        programs: &[],
        script_header: None,
        has_portable_releases: false,
        cross: None,
        openings: Names(""),
        owns_arguments: |_, _| false,
        shapes_build: |_| true,
        runs_tests: false,
        makes_unlisted_files: false,
        is_interpreter: false,
        utilities: None,
        project_files: &[],
        starts_project: |_| true,
        project_names: &[],
        source_folder: None,
        input_files: Names(""),
        settings_file: None,
        options_file: None,
        has_sections: false,
        makefile_header: None,
        look: Look::PLAIN,
        flag_mark: None,
        switch_values: ["true", "false"],
        file_flags: Names(""),
        config_option: None,
        user_configs: None,
        may_require_options: true,
        checks_list_few_options: false,
        environment: &[],
        package_settings: &[],
        backend: None,
        keeps_state: true,
        cache_file: None,
        download_signs: &[],
        version_variable: None,
        log: Log::PLAIN,
        own_ci: None,
    };

    pub fn is_driver(&self) -> bool {
        self.programs.is_empty()
    }

    /// Whether its switches take values that no macro or property is given.
    pub fn has_distinct_switches(&self) -> bool {
        self.look.is_distinct() && self.switch_values != Self::PLAIN.switch_values
    }

    /// Whether a text names the tool, in any case.
    pub fn is_named_in(&self, text: &str) -> bool {
        let Some(name) = self.programs.first().map(|name| name.as_bytes()) else { return false };
        let bytes = text.as_bytes();
        let mut starts = memchr::memchr2_iter(name[0], name[0].to_ascii_uppercase(), bytes);
        starts.any(|at| {
            bytes.get(at..at + name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name))
        })
    }

    /// The POSIX program that a command stands for, and the arguments of that.
    pub fn utility<'a>(&self, words: &'a [Word]) -> Option<(&'static str, &'a [Word])> {
        let ((flag, commands), [mode, command, rest @ ..]) = (self.utilities?, words) else {
            return None;
        };
        let found = commands.iter().find(|(names, _)| mode.as_str() == flag && names.has(command));
        Some((found?.1, rest))
    }
}

impl Look {
    pub const PLAIN: Self = Self { start: "--", needs_value: false, command: "FLAG" };

    /// Whether the flags stand out from those of most programs.
    pub fn is_distinct(&self) -> bool {
        self.start != Self::PLAIN.start
    }
}

impl Log {
    pub const PLAIN: Self =
        Self { arguments: None, internal: None, announcement: None, complaints: &[] };
}

impl PartialEq for ToolSpec {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for ToolSpec {}

impl Hash for ToolSpec {
    fn hash<State: Hasher>(&self, state: &mut State) {
        self.name.hash(state);
    }
}

impl fmt::Debug for ToolSpec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name)
    }
}
