//! The names that a project knows, and what opens its world.

use super::{assert_configures, project};

const UNKNOWN: &str = "warning unknown-option -DOTHER";

#[test]
fn computed_names_are_spelt_out() {
    let code = "function(feature name)\nstring(TOUPPER ${name} upper)\n\
                option(${PROJECT_NAME}_WITH_${upper} \"\" OFF)\nendfunction()\n\
                foreach(part zip xml)\nfeature(${part})\nendforeach()\n";
    assert_configures(
        &project(code, &[]),
        &[
            ("-Ddemo_WITH_ZIP=ON -Ddemo_WITH_XML=ON", ""),
            ("-Ddemo_WITH_PNG=ON", "warning unknown-option -Ddemo_WITH_PNG"),
        ],
    );
}

#[test]
fn a_partly_computed_name_hides_no_typo() {
    let code = "option(PLUGIN_SOUND \"\" OFF)\nif(PLUGIN_$ENV{X})\nendif()\n";
    assert_configures(
        &project(code, &[]),
        &[
            ("-DPLUGIN_VIDEO=ON -DPLUGIN_SOUNDS=ON", ""),
            ("-DPLUGIN_SUOND=ON", "warning unknown-option -DPLUGIN_SUOND"),
            ("-DPLUGIN_Sound=ON", "warning unknown-option -DPLUGIN_Sound"),
        ],
    );
}

#[test]
fn templates_modules_and_dead_branches_are_read() {
    let code = "configure_file(config.h.in config.h)\ninclude(CTest)\n\
                if(FALSE)\ninclude(more.cmake)\nendif()\n";
    let files = [("config.h.in", "#cmakedefine TRACE\n"), ("more.cmake", "option(MORE \"\")\n")];
    assert_configures(
        &project(code, &files),
        &[("-DTRACE=ON -DMORE=OFF -DMEMORYCHECK_TYPE=Valgrind", ""), ("-DOTHER=ON", UNKNOWN)],
    );
}

#[test]
fn only_code_that_may_read_any_name_opens_the_world() {
    let scan = "get_cmake_property(names VARIABLES)\nforeach(name ${names})\n";
    for (code, expected) in [
        ("add_subdirectory(absent)", ""),
        ("include($ENV{SDK}/setup.cmake)", ""),
        ("include(${CMAKE_ROOT}/Modules/CheckIncludeFile.cmake)", UNKNOWN),
        ("option($ENV{NAME} \"\" OFF)", ""),
        (&format!("{scan}add_definitions(-D${{name}})\nendforeach()"), ""),
        (&format!("{scan}message(STATUS ${{${{name}}}})\nendforeach()"), UNKNOWN),
    ] {
        assert_configures(&project(&format!("{code}\n"), &[]), &[("-DOTHER=ON", expected)]);
    }
}

#[test]
fn a_generated_include_opens_only_what_the_tree_spells() {
    let code =
        "configure_file(parts.cmake.in parts.cmake)\ninclude(${CMAKE_BINARY_DIR}/parts.cmake)\n";
    let tree = project(code, &[("parts.cmake.in", "if(SOUND)\nendif()\n")]);
    assert_configures(&tree, &[("-DSOUND=ON", ""), ("-DOTHER=ON", UNKNOWN)]);
}

#[test]
fn packages_and_fetches_of_the_tree_are_read() {
    let code = "option(FETCH \"\")\nfind_package(Zed CONFIG)\nfind_package(Qt6)\ninclude(FetchContent)\nif(FETCH)\n\
FetchContent_Declare(tiny SOURCE_DIR ${CMAKE_SOURCE_DIR}/tiny)\nFetchContent_MakeAvailable(tiny)\nendif()\n";
    let files = [
        ("deps/ZedConfig.cmake", "option(TURBO \"\")\n"),
        ("tiny/CMakeLists.txt", "option(COLOURED \"\")\n"),
    ];
    assert_configures(
        &project(code, &files),
        &[
            ("-DTURBO=OFF -DQT_HOST_PATH=qt", ""),
            ("-DFETCH=ON -DCOLUORED=ON", "warning unknown-option -DCOLUORED"),
            ("-DOTHER=ON", UNKNOWN),
        ],
    );
}
