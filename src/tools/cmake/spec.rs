//! How CMake and ctest are called, and how their projects look.

use crate::model::tool::{Cross, Log, Look, SourceFolder};
use crate::model::{Names, Tool, ToolSpec};
use crate::syntax::cmake::is_top_list;

const LOGGED_ARGUMENTS: &str = r"-[-A-Za-z] | \\$ | [^\ ]*[./][^\ ]*\ +(?:-[-A-Z] | \\$)";

pub static CMAKE: Tool = &ToolSpec {
    name: "cmake",
    programs: &["cmake", "cmake3"],
    cross: Some(Cross {
        wrappers: Names("*mingw32-cmake mingw64-cmake ucrt64-cmake *.static-cmake *.shared-cmake"),
        launchers: Names("emcmake"),
        launched_file: "/Emscripten.cmake",
        flag: "-DCMAKE_TOOLCHAIN_FILE=",
        unless: Names("*CMAKE_TOOLCHAIN_FILE* --build --install -E"),
    }),
    openings: Names("-S* -B* -D* -G* --build* --preset*"),
    owns_arguments,
    shapes_build: |words| {
        !words.iter().any(|it| Names("--build --install --version -E -P").has(it))
    },
    is_interpreter: true,
    utilities: Some((
        "-E",
        &[
            (Names("rm remove remove_directory"), "rm"),
            (Names("copy copy_if_different copy_directory"), "cp"),
            (Names("rename"), "mv"),
            (Names("env"), "env"),
            (Names("chdir"), "chdir"),
        ],
    )),
    project_files: &["CMakeLists.txt"],
    starts_project: is_top_list,
    project_names: &[("CMakeLists.txt", "project("), ("cmake/CMakeLists.txt", "project(")],
    source_folder: Some(SourceFolder {
        options: "-S -H",
        other_folders: "-B --build --install --prefix",
        implying: "-B --preset",
        valued: "-S -H -B -G -D -C -A -T -U -E -P --build --install --preset",
    }),
    input_files: Names("CMake* *.cmake"),
    makefile_header: Some("# CMAKE generated"),
    look: Look { start: "-D", needs_value: true, command: "-S . -B build FLAG ..." },
    flag_mark: Some("-D"),
    switch_values: ["ON", "OFF"],
    file_flags: Names("-C*"),
    config_option: Some("--preset"),
    user_configs: Some("CMakeUserPresets.json"),
    environment: &["CMAKE", "SKBUILD", "CFLAGS", "CXXFLAGS", "LDFLAGS"],
    package_settings: &[
        "CMAKE_ARGS",
        "SKBUILD_",
        "SKBUILD_CMAKE_ARGS",
        "SKBUILD_CMAKE_DEFINE",
        "cmake.args",
        "cmake.define",
    ],
    backend: Some(super::backend::SCIKIT_BUILD),
    cache_file: Some("CMakeCache.txt"),
    download_signs: &["cmake.org/", "/cmake/", "-linux", "-win", "-macos", "-darwin"],
    log: Log {
        arguments: Some(LOGGED_ARGUMENTS),
        internal: Some(
            r#"cmake(?:\.exe)?"?\ (?:-E|-P|--regenerate-during-build)\x20 | --check-build-system"#,
        ),
        complaints: &["cmake error", "cmake warning"],
        ..Log::PLAIN
    },
    ..ToolSpec::PLAIN
};

pub static CTEST: Tool = &ToolSpec {
    name: "ctest",
    programs: &["ctest", "ctest3"],
    shapes_build: |_| false,
    runs_tests: true,
    is_interpreter: true,
    config_option: Some("--preset"),
    log: Log { arguments: Some(LOGGED_ARGUMENTS), ..Log::PLAIN },
    ..ToolSpec::PLAIN
};

fn owns_arguments(words: &[&str], _: Option<&str>) -> bool {
    let any = |start: &str| words.iter().any(|word| word.starts_with(start));
    matches!(words.first(), Some(&("--build" | "--install")))
        || any("-DCMAKE_")
        || any("-S") && any("-B")
        || any("-G") && any("-D")
}
