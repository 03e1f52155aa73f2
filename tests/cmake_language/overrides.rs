//! Values that the project forces, hides or never reads.

use super::{assert_configures, project};

const IDLE: &str = "warning ineffective-option -DFAST";

#[test]
fn a_value_that_is_replaced_before_any_use_is_idle() {
    for (code, expected) in [
        ("set(FAST OFF CACHE BOOL \"\" FORCE)", IDLE),
        ("set(FAST OFF)", IDLE),
        ("set(FAST ON)", ""),
        ("if(FAST)\nfile(REMOVE old)\nset(FAST OFF CACHE BOOL \"\" FORCE)\nendif()", ""),
        ("block()\nset(FAST OFF)\nif(FAST)\nadd_library(a a.c)\nendif()\nendblock()", IDLE),
        ("if(DEFINED ENV{X})\nset(FAST OFF)\nendif()", ""),
        ("if(FAST)\nadd_compile_options(-O3)\nendif()\nset(FAST OFF)", ""),
        ("function(f)\nset(FAST OFF)\nendfunction()\nf()", ""),
    ] {
        let tree = project(&format!("option(FAST \"\" OFF)\n{code}\n"), &[]);
        assert_configures(&tree, &[("-DFAST=ON", expected)]);
    }
}

#[test]
fn policies_decide_between_a_variable_and_a_later_option() {
    let code =
        |state| format!("cmake_policy(SET CMP0077 {state})\nset(FAST OFF)\noption(FAST \"\")\n");
    assert_configures(&project(&code("NEW"), &[]), &[("-DFAST=ON", IDLE)]);
    assert_configures(&project(&code("OLD"), &[]), &[("-DFAST=ON", ""), ("-DFAST:BOOL=ON", IDLE)]);
}

#[test]
fn a_dependent_option_falls_back() {
    let code = "include(CMakeDependentOption)\noption(GPU \"\" OFF)\n\
                cmake_dependent_option(FAST \"\" OFF \"GPU\" OFF)\n";
    assert_configures(&project(code, &[]), &[("-DFAST=ON", IDLE), ("-DFAST=ON -DGPU=ON", "")]);
}
