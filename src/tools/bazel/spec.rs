//! How Bazel is called, and how its projects look.

use crate::model::tool::{Log, Look, OwnCi};
use crate::model::{Names, Tool, ToolSpec};

const BUILDS: Names = Names("build test run coverage");

pub static BAZEL: Tool = &ToolSpec {
    name: "bazel",
    programs: &["bazel", "bazelisk"],
    has_portable_releases: true,
    openings: BUILDS,
    owns_arguments,
    shapes_build: |words| words.iter().any(|word| BUILDS.has(word)),
    project_files: &["MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel"],
    project_names: &[("MODULE.bazel", "module("), ("WORKSPACE", "workspace(")],
    input_files: Names("*bazelrc* .bazelversion *.rc"),
    settings_file: Some("bazelrc"),
    options_file: Some(".bazelrc"),
    has_sections: true,
    look: Look { command: "test FLAG", ..Look::PLAIN },
    flag_mark: Some("--config"),
    file_flags: Names("--config --config=*"),
    config_option: Some("--config"),
    may_require_options: false,
    checks_list_few_options: true,
    environment: &["USE_BAZEL"],
    keeps_state: false,
    version_variable: Some("USE_BAZEL_VERSION"),
    log: Log {
        arguments: Some(r"(?:--[^\ ]+\ +)*(?:build|test|run|coverage|[ac]?query)\ +[-/@\\]"),
        announcement: Some(
            r"(?:releases\.bazel\.build/ | bazel/releases/download/ | Build\ label:\ | Starting\ local\ Bazel\ server\ \()(?<version>[0-9]+\.[0-9]+\.[0-9]+)
            | (?<client>Options\ provided\ by\ the\ client)
            | (?<file>Reading\ rc\ options\ for)
            | (?:Reading\ )?'(?<command>[a-z-]+)'\ options(?:\ from\ .*?)?:\ (?<flags>.*)
            | Found\ applicable\ config\ definition\ (?<config>[^\ ]+)\ in\ file\ .*?:\ (?<definition>.*)",
        ),
        ..Log::PLAIN
    },
    own_ci: Some(OwnCi {
        folder: ".bazelci",
        registry_folder: ".bcr",
        commands: &[
            ("run", "run"),
            ("build", "build"),
            ("test", "test"),
            ("coverage", "coverage"),
            ("index", "build"),
        ],
    }),
    ..ToolSpec::PLAIN
};

fn owns_arguments(words: &[&str], operand: Option<&str>) -> bool {
    let any = |names: &'static str| words.iter().any(|word| Names(names).has(word));
    matches!(operand, Some("build" | "test" | "run"))
        && (any("//* --//* --repo_env=*") || any("@*") && any("*//*"))
}
