//! How Meson is called, and how its projects look.

use crate::model::tool::{Backend, Cross, Log, Look, PackageBuild, PlacedCommand, SourceFolder};
use crate::model::{Names, Tool, ToolSpec, Word};
use crate::source::{Author, Origin, Sources, Text, UNKNOWN, UNKNOWN_WORDS};
use crate::syntax::meson::starts_project;
use crate::syntax::toml::{Reader, Value, at, items};

pub static MESON: Tool = &ToolSpec {
    name: "meson",
    programs: &["meson", "meson.py"],
    cross: Some(Cross {
        wrappers: Names("*mingw32-meson mingw64-meson ucrt64-meson"),
        launchers: Names(""),
        launched_file: "",
        flag: "--cross-file=",
        unless: Names("configure compile test install dist"),
    }),
    openings: Names("setup configure"),
    shapes_build: |words| super::command_line::configures(words),
    makes_unlisted_files: true,
    project_files: &["meson.build"],
    starts_project,
    project_names: &[("meson.build", "project(")],
    source_folder: Some(SourceFolder {
        options: "",
        other_folders: "-C --prefix --libdir",
        implying: "",
        valued: "-C -D --prefix --libdir --buildtype --cross-file --native-file",
    }),
    input_files: Names("meson.build meson.options meson_options.txt *.wrap"),
    look: Look { start: "-D", needs_value: true, command: "setup build FLAG" },
    flag_mark: Some("-D"),
    switch_values: ["true", "false"],
    may_require_options: false,
    environment: &["MESON"],
    package_settings: &["setup-args"],
    backend: Some(Backend {
        table: "meson-python",
        setup_keywords: ["", ""],
        of_settings,
        of_build,
    }),
    download_signs: &["mesonbuild/meson"],
    log: Log { arguments: Some(r"(?:setup|configure)\ | (?:[^\ ]+\ +)?-[-D]"), ..Log::PLAIN },
    ..ToolSpec::PLAIN
};

fn of_settings(toml: Reader, table: &Value) -> Vec<PlacedCommand> {
    let command = |list: &Value| {
        let span = toml.0.span(list.span());
        let origin = Origin::new(span, Author::Fixed);
        let flags = items(Some(list)).map(|flag| toml.text(flag));
        let program = Text::new("meson", origin.clone());
        (span, std::iter::once(program).chain(setup(".", &origin, flags)).collect())
    };
    at(table, "args.setup").map(command).into_iter().collect()
}

fn of_build(sources: &Sources, build: &PackageBuild) -> Option<Vec<Word>> {
    let flag = |setting: &Word| Some(setting.part(setting.strip_prefix("setup-args=")?));
    let mut flags: Vec<_> = build.settings.iter().filter_map(flag).collect();
    flags.first()?;
    let settings = sources.load(&build.tree_path.join("pyproject.toml")).ok()?;
    // The package's own flags come first, and are checked where they stand.
    if settings.text.contains("tool.meson-python") {
        flags.insert(0, Text::new(UNKNOWN_WORDS, build.origin.clone()));
    }
    settings.text.contains("mesonpy").then(|| setup(build.absolute, &build.origin, flags))
}

/// What meson-python runs. It gives a build type of its own, which a user's `-D` may replace.
fn setup(source: &str, origin: &Origin, flags: impl IntoIterator<Item = Word>) -> Vec<Word> {
    let own = ["setup", source, &format!(".mesonpy-{UNKNOWN}"), &format!("-Dbuildtype={UNKNOWN}")];
    own.map(|word| Text::new(word, origin.clone())).into_iter().chain(flags).collect()
}
