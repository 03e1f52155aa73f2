//! The project's own errors and warnings, and whom they blame.

use super::{assert_configures, project};

const OPTIONS: &str = "option(GPU \"\" OFF)\noption(TINY \"\" OFF)\n";

#[test]
fn a_guard_blames_the_flags_behind_a_derived_variable() {
    let code = "if(GPU)\nset(needs_rtti ON)\nendif()\n\
                if(TINY AND needs_rtti)\nmessage(FATAL_ERROR \"no\")\nendif()\n";
    assert_configures(
        &project(&format!("{OPTIONS}{code}"), &[]),
        &[("-DTINY=ON", ""), ("-DTINY=ON -DGPU=ON", "error conflicting-options -DTINY")],
    );
}

#[test]
fn a_guard_that_may_be_skipped_is_silent() {
    let guard = "if(GPU)\nmessage(FATAL_ERROR \"no\")\nendif()\n";
    for code in [
        format!("if(DEFINED ENV{{X}})\nreturn()\nendif()\n{guard}"),
        format!("find_package(Zed)\nif(NOT Zed_FOUND)\n{guard}endif()\n"),
    ] {
        assert_configures(&project(&format!("{OPTIONS}{code}"), &[]), &[("-DGPU=ON", "")]);
    }
}

#[test]
fn a_wrapper_deprecates_the_name_that_it_is_given() {
    let code = "function(renamed old new)\nif(${old})\n\
                message(WARNING \"${old} is deprecated, use ${new}\")\nendif()\nendfunction()\n\
                renamed(CUBLAS GPU)\n";
    assert_configures(
        &project(&format!("{OPTIONS}{code}"), &[]),
        &[("-DCUBLAS=ON", "warning deprecated-option -DCUBLAS"), ("-DGPU=ON", "")],
    );
}

#[test]
fn a_scan_of_the_variables_blames_the_one_that_it_finds() {
    let code = "get_cmake_property(names VARIABLES)\nforeach(name ${names})\n\
                string(TOUPPER ${name} upper)\nif(upper STREQUAL \"ARCHS\")\n\
                message(SEND_ERROR \"${name} is deprecated\")\nendif()\nendforeach()\n";
    assert_configures(
        &project(&format!("{OPTIONS}{code}"), &[]),
        &[("-DGPU=ON -DArchs=70", "error deprecated-option -DArchs"), ("-DGPU=ON", "")],
    );
}

#[test]
fn a_well_known_toolchain_tells_the_system() {
    let code = "if(EMSCRIPTEN AND GPU)\nmessage(FATAL_ERROR \"no\")\nendif()\n";
    assert_configures(
        &project(&format!("{OPTIONS}{code}"), &[]),
        &[
            ("--toolchain /sdk/Emscripten.cmake -DGPU=ON", "error conflicting-options --toolchain"),
            ("--toolchain /sdk/board.cmake -DGPU=ON", ""),
        ],
    );
}
