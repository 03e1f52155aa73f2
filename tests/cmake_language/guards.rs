//! The project's own errors and warnings, and whom they blame.

use super::{assert_configures, project, scripted};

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

#[test]
fn the_rule_follows_from_what_the_user_can_change() {
    let code = "option(TLS \"\" ON)\nset(THREADS 1 CACHE STRING \"\")\nset(KIND a CACHE STRING \"\")\n\
if(GPU AND TLS)\nmessage(FATAL_ERROR no)\nendif()\n\
if(THREADS LESS 1)\nmessage(FATAL_ERROR no)\nendif()\n\
if(NOT KIND MATCHES \"^[ab]$\")\nmessage(WARNING \"Unknown kind ${KIND}\")\nendif()\n\
if(TLS)\nlist(APPEND backends tls)\nendif()\nif(NOT backends)\nmessage(FATAL_ERROR no)\nendif()\n";
    assert_configures(
        &project(&format!("{OPTIONS}{code}"), &[]),
        &[
            ("-DGPU=ON", "error conflicting-options -DGPU"),
            ("-DTHREADS=0", "error invalid-value -DTHREADS"),
            ("-DKIND=c", "warning invalid-value -DKIND"),
            ("-DTLS=OFF", "error missing-option -DTLS"),
        ],
    );
}

#[test]
fn files_of_the_tree_are_an_options_choices() {
    let code = "set(BOARD pico CACHE STRING \"\")\ninclude(boards/${BOARD}.cmake)\n";
    assert_configures(
        &project(code, &[("boards/pico.cmake", "")]),
        &[("-DBOARD=pico", ""), ("-DBOARD=pcio", "error invalid-value -DBOARD")],
    );
}

#[test]
fn a_script_has_guards_too() {
    let tree =
        project("", &[("s.cmake", "if(NOT DEFINED OUT)\nmessage(FATAL_ERROR no)\nendif()\n")]);
    assert_eq!(
        scripted(&tree, "cmake -P s.cmake\ncmake -DOUT=a -P s.cmake\n"),
        ["ci.sh:1 error missing-option -DOUT"]
    );
}
