//! Which names each kind of unseen code may read.

use super::{assert_configures, project};

const UNKNOWN: &str = "warning unknown-option -DENABLE_FROBNICATION";
const INVENTED: &str = "-DENABLE_FROBNICATION=ON";

fn fetch(name: &str, source: &str) -> String {
    format!("FetchContent_Declare({name} {source})\nFetchContent_MakeAvailable({name})\n")
}

#[test]
fn a_well_known_dependency_is_told_by_its_address_name_or_folder() {
    let modules =
        "[submodule \"t\"]\n  path = libs/t\n  url = git@github.com:fork/googletest.git\n";
    for code in [
        &fetch("tests", "URL https://github.com/google/googletest/archive/v1.14.0.zip"),
        &fetch("tests", "URL https://example.com/googletest-1.14.0.tar.gz"),
        &fetch("GTest", "URL $ENV{MIRROR}"),
        &format!(
            "set(FROM https://github.com/google/googletest CACHE STRING \"\")\n{}",
            fetch("tests", "GIT_REPOSITORY ${FROM}")
        ),
        "FetchContent_Declare(tests URL https://example.com/googletest.zip)
FetchContent_Populate(tests)\nadd_subdirectory(${tests_SOURCE_DIR} out)",
        "add_subdirectory(libs/t)",
        "add_subdirectory(third_party/googletest-1.14.0/googletest)",
        "add_subdirectory(${GOOGLETEST_SOURCE_DIR} out)",
        "file(DOWNLOAD https://github.com/cpm-cmake/CPM.cmake/releases/latest/CPM.cmake $ENV{TO})
include($ENV{TO})\nCPMAddPackage(\"gh:google/googletest@1.14.0\")",
        "CPMAddPackage(NAME tests GITHUB_REPOSITORY google/googletest)",
    ] {
        let tree = project(&format!("{code}\n"), &[(".gitmodules", modules)]);
        let found = tree.findings(&["--", "cmake", "-B", "b", "-DINSTALL_GTEST=OFF", INVENTED]);
        assert!(matches!(&found[..], [only] if only.ends_with(UNKNOWN)), "{code}: {found:?}");
    }
}

#[test]
fn a_namesake_of_a_well_known_dependency_may_read_anything() {
    for (source, expected) in [
        ("GIT_REPOSITORY https://github.com/nlohmann/json.git", UNKNOWN),
        ("GIT_REPOSITORY https://github.com/boostorg/json.git", ""),
        ("GIT_REPOSITORY https://github.com/someone/parser.git", ""),
    ] {
        assert_configures(&project(&fetch("json", source), &[]), &[(INVENTED, expected)]);
    }
}

#[test]
fn a_dependency_may_have_newer_options_than_the_index_but_no_slips() {
    let tree = project(&fetch("spdlog", "URL spdlog.zip"), &[]);
    assert_configures(
        &tree,
        &[
            ("-DSPDLOG_OF_NEXT_YEAR=ON -Dfmt_DIR=deps", ""),
            ("-DSPDLOG_BUILD_SHRAED=ON", "warning unknown-option -DSPDLOG_BUILD_SHRAED"),
        ],
    );
    let report = tree.json("check", &["--", "cmake", "-B", "b", "-DSPDLOG_INSTALL=ON"]);
    assert_eq!(report["summary"]["partial"], 1);
}

#[test]
fn only_a_dependency_that_is_reached_opens_the_world() {
    let code = "option(EXTRAS \"\" OFF)\nmacro(take name)\nFetchContent_MakeAvailable(${name})
endmacro()\nif(EXTRAS)\ntake(extras)\ntake(googletest)\nendif()\ntake(fmt)\n";
    assert_configures(
        &project(code, &[]),
        &[
            (INVENTED, UNKNOWN),
            ("-DEXTRAS=ON -DENABLE_FROBNICATION=ON", ""),
            ("-DBUILD_GMOCK=OFF", ""),
        ],
    );
}

#[test]
fn a_patched_dependency_reads_what_the_patch_spells() {
    let code = fetch("fmt", "URL fmt.zip PATCH_COMMAND git apply fmt.patch");
    let tree = project(&code, &[("fmt.patch", "+if(SMALL_TABLES)\n")]);
    assert_configures(&tree, &[("-DSMALL_TABLES=ON", ""), (INVENTED, UNKNOWN)]);
}

#[test]
fn a_scan_reads_what_passes_its_filter() {
    let act = "add_definitions(-D${name})";
    for (before, body, expected) in [
        ("", format!("if(name MATCHES \"^PLUGIN_|_HOOK$\")\n{act}\nendif()"), UNKNOWN),
        ("", format!("if(NOT name MATCHES \"^PLUGIN_\")\ncontinue()\nendif()\n{act}"), UNKNOWN),
        ("list(FILTER names INCLUDE REGEX \"^PLUGIN_\")", act.to_owned(), UNKNOWN),
        ("", format!("if(NOT name MATCHES \"^CMAKE_\")\n{act}\nendif()"), ""),
        ("", format!("if(name MATCHES \"^PLUGIN_\" OR ${{name}})\n{act}\nendif()"), ""),
        ("", format!("if(name MATCHES \"^[A-Z]+_\")\n{act}\nendif()"), ""),
        ("", "list(APPEND inner \"-D${name}=${${name}}\")".to_owned(), ""),
    ] {
        let code = format!(
            "get_cmake_property(names VARIABLES)\n{before}\nforeach(name ${{names}})\n{body}\nendforeach()\n"
        );
        assert_configures(&project(&code, &[]), &[("-DPLUGIN_SOUND=ON", ""), (INVENTED, expected)]);
    }
}

#[test]
fn a_choice_among_the_projects_own_files_opens_nothing() {
    let code = "include(${CMAKE_SOURCE_DIR}/compilers/${CMAKE_C_COMPILER_ID}.cmake)
include(local.cmake OPTIONAL)\nfind_package(Qt$ENV{MAJOR})\n";
    let tree = project(code, &[("compilers/GNU.cmake", "if(PEDANTIC)\nendif()\n")]);
    assert_configures(&tree, &[("-DPEDANTIC=ON -DQT_HOST_PATH=qt", ""), (INVENTED, UNKNOWN)]);
}

#[test]
fn some_names_are_clearly_the_projects_beside_any_dependency() {
    let options = [
        "WITH_FAST_MATH_PREVIEW",
        "LARK_USE_MPI",
        "LARK_B",
        "LARK_C",
        "A",
        "B",
        "C",
        "D",
        "E",
        "F",
    ];
    let code = options.map(|name| format!("option({name} \"\" OFF)\nif({name})\nendif()\n"));
    assert_configures(
        &project(&(code.concat() + &fetch("other", "URL other.zip")), &[]),
        &[
            ("-DLARK_SANITIZE=ON", "warning unknown-option -DLARK_SANITIZE"),
            ("-DLARK2_USE_MPI=ON", "warning unknown-option -DLARK2_USE_MPI"),
            ("-DWITH_FAST_MATH=ON", "warning unknown-option -DWITH_FAST_MATH"),
            ("-DC_CMAKE_FLAGS=-g", "warning unknown-option -DC_CMAKE_FLAGS"),
            ("-DCMAKE_OPTIMIZE=ON", "warning unknown-option -DCMAKE_OPTIMIZE"),
            ("-DUSE_MPI=ON", "warning unknown-option -DUSE_MPI"),
            ("-DCMAKE_USE_OPENSSL=ON -DOTHER_USE_MPI=ON -DUSE_MPI=OFF", ""),
        ],
    );
}

#[test]
fn a_text_that_is_only_printed_is_used_and_a_switch_is_not() {
    assert_configures(
        &project("message(STATUS \"${BUILD_LABEL} ${WITH_TURBO}\")\n", &[]),
        &[
            ("-DBUILD_LABEL=nightly", ""),
            ("-DWITH_TURBO=ON", "warning unknown-option -DWITH_TURBO"),
        ],
    );
}

#[test]
fn options_tells_what_else_a_project_accepts() {
    let code = format!(
        "option(DEMO_X \"\")\nif(FAST OR PLUGIN_$ENV{{P}})\n{}endif()\n",
        fetch("log", "GIT_REPOSITORY https://user:token@github.com/someone/logs.git")
    );
    let report = project(&code, &[]).json("options", &[]);
    let accepts = &report["projects"][0]["accepts"];
    assert_eq!(accepts["inputs"][0], "FAST");
    assert_eq!(accepts["patterns"][0], "PLUGIN_*");
    assert_eq!(accepts["prefixes"][0], "DEMO");
    assert_eq!(accepts["openers"][0]["repository"], "someone/logs");
}
