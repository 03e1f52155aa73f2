//! CMake's own commands, told apart once, when a file is read.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    AddCustomTarget,
    AddExecutable,
    AddLibrary,
    AddSubdirectory,
    AddTest,
    Break,
    ConfigureFile,
    Continue,
    EnableLanguage,
    EnableTesting,
    File,
    FindFile,
    FindPackage,
    FindPath,
    GetCmakeProperty,
    GetFilenameComponent,
    GetProperty,
    Include,
    IncludeGuard,
    Language,
    List,
    Math,
    Message,
    MinimumRequired,
    Option,
    ParseArguments,
    Path,
    Policy,
    Project,
    Return,
    SeparateArguments,
    Set,
    SetProperty,
    SetTargetProperties,
    String,
    Subdirs,
    Unset,
    /// Asks the system or the build graph, and stores the answer in its first argument.
    Query,
    /// Runs a program, and stores results after keywords such as `OUTPUT_VARIABLE`.
    Probe,
    /// Changes nothing that CMake code can read back as a variable.
    Inert,
    /// The same, but it bears on the flags of a compiler or a linker.
    Options(Options),
}

/// With the property that the command adds to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Options {
    OfFolder(&'static str),
    OfTarget(&'static str),
    Definitions,
}

impl Builtin {
    /// `name` is in lower case.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "add_custom_target" => Self::AddCustomTarget,
            "add_executable" => Self::AddExecutable,
            "add_library" => Self::AddLibrary,
            "add_subdirectory" => Self::AddSubdirectory,
            "subdirs" => Self::Subdirs,
            "add_test" => Self::AddTest,
            "break" => Self::Break,
            "cmake_language" => Self::Language,
            "cmake_minimum_required" => Self::MinimumRequired,
            "cmake_parse_arguments" => Self::ParseArguments,
            "cmake_path" => Self::Path,
            "cmake_policy" => Self::Policy,
            "configure_file" => Self::ConfigureFile,
            "continue" => Self::Continue,
            "enable_language" => Self::EnableLanguage,
            "enable_testing" => Self::EnableTesting,
            "file" => Self::File,
            "find_file" | "find_library" | "find_program" => Self::FindFile,
            "find_package" => Self::FindPackage,
            "find_path" => Self::FindPath,
            "get_cmake_property" | "get_directory_property" => Self::GetCmakeProperty,
            "get_filename_component" => Self::GetFilenameComponent,
            "get_property" => Self::GetProperty,
            "include" => Self::Include,
            "include_guard" => Self::IncludeGuard,
            "list" => Self::List,
            "math" => Self::Math,
            "message" => Self::Message,
            "option" => Self::Option,
            "project" => Self::Project,
            "return" => Self::Return,
            "separate_arguments" => Self::SeparateArguments,
            "set" => Self::Set,
            "set_property" => Self::SetProperty,
            "set_target_properties" => Self::SetTargetProperties,
            "string" => Self::String,
            "unset" => Self::Unset,
            "build_command"
            | "create_test_sourcelist"
            | "get_source_file_property"
            | "get_target_property"
            | "site_name" => Self::Query,
            "aux_source_directory"
            | "cmake_host_system_information"
            | "exec_program"
            | "execute_process"
            | "get_test_property"
            | "try_compile"
            | "try_run" => Self::Probe,
            "add_compile_options" => Self::Options(Options::OfFolder("COMPILE_OPTIONS")),
            "add_definitions" => Self::Options(Options::Definitions),
            "add_link_options" => Self::Options(Options::OfFolder("LINK_OPTIONS")),
            "link_libraries" => Self::Options(Options::OfFolder("LINK_LIBRARIES")),
            "target_compile_features" => Self::Options(Options::OfTarget("COMPILE_FEATURES")),
            "target_compile_options" => Self::Options(Options::OfTarget("COMPILE_OPTIONS")),
            "target_link_libraries" => Self::Options(Options::OfTarget("LINK_LIBRARIES")),
            "target_link_options" => Self::Options(Options::OfTarget("LINK_OPTIONS")),
            "target_sources" => Self::Options(Options::OfTarget("SOURCES")),
            _ if name.starts_with("target_") && TARGET_SETTINGS.contains(&&name[7..]) => {
                Self::Inert
            }
            _ if INERT.contains(&name) => Self::Inert,
            _ => return None,
        })
    }
}

const TARGET_SETTINGS: [&str; 4] =
    ["compile_definitions", "include_directories", "link_directories", "precompile_headers"];

const INERT: [&str; 17] = [
    "add_compile_definitions",
    "add_custom_command",
    "add_dependencies",
    "define_property",
    "export",
    "include_directories",
    "include_regular_expression",
    "install",
    "link_directories",
    "make_directory",
    "mark_as_advanced",
    "remove_definitions",
    "set_directory_properties",
    "set_source_files_properties",
    "set_tests_properties",
    "source_group",
    "variable_watch",
];
