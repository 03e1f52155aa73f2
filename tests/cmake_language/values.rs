//! What the code computes. Each expected value is the one that CMake gives.

use super::project;

/// The value that `code` leaves in `out`, or `?` if it is unknown.
fn result(code: &str) -> String {
    let tree = project(&format!("{code}\nset(RESULT \"${{out}}\" CACHE STRING \"\")\n"), &[]);
    let report = tree.json("explain", &["--", "cmake", "-B", "build"]);
    let option = &report["options"]["RESULT"];
    if option["known"] == true { option["value"].as_str().unwrap_or("") } else { "?" }.to_owned()
}

#[track_caller]
fn assert_results(rows: &[(&str, &str)]) {
    for (code, expected) in rows {
        assert_eq!(result(code), *expected, "{code}");
    }
}

#[test]
fn conditions_follow_cmakes_truth_and_precedence() {
    let conditions = [
        ("ON OR OFF AND OFF", "no"),
        ("NOT (typo AND OFF)", "yes"),
        ("typo", "yes"),
        ("${typo}", "no"),
        ("\"typo\"", "no"),
        ("lost", "no"),
        ("COMMAND parent_helper", "no"),
        ("12.10 VERSION_GREATER 12.4", "yes"),
        ("typo MATCHES \"la\"", "yes"),
        ("\"$ENV{X}\" AND OFF", "no"),
        ("\"$ENV{X}\" OR ON", "yes"),
    ];
    let tests = conditions.map(|(condition, _)| {
        format!("if({condition})\nlist(APPEND out yes)\nelse()\nlist(APPEND out no)\nendif()\n")
    });
    let code = format!("set(typo flase)\nset(lost lib-NOTFOUND)\n{}", tests.concat());
    assert_eq!(result(&code), conditions.map(|(_, holds)| holds).join(";"));
}

#[test]
fn functions_have_a_scope_and_macros_do_not() {
    assert_results(&[
        ("set(out a)\nfunction(f)\nset(out b)\nendfunction()\nf()", "a"),
        ("function(f)\nset(out ${ARGN} PARENT_SCOPE)\nendfunction()\nF(a b)", "a;b"),
        ("macro(m name)\nset(${name} c)\nendmacro()\nm(out)", "c"),
        ("function(f)\nset(out d)\nreturn(PROPAGATE out)\nendfunction()\nf()", "d"),
    ]);
}

#[test]
fn lists_and_strings_are_computed() {
    assert_results(&[
        ("set(out c a b a)\nlist(REMOVE_DUPLICATES out)\nlist(SORT out)", "a;b;c"),
        ("string(REGEX REPLACE \"([0-9]+)\\\\.([0-9])\" \"\\\\1\\\\2\" out \"8.6;9.0\")", "86;90"),
        ("set(out a b c)\nlist(REMOVE_ITEM out \"a;b\" c)", "a;b"),
        ("set(kind gpu)\nstring(CONFIGURE \"on @kind@\" out @ONLY)", "on gpu"),
        (
            "foreach(n RANGE 1 9)\nif(n EQUAL 3)\nbreak()\nendif()\nlist(APPEND out ${n})\nendforeach()",
            "1;2",
        ),
    ]);
}

#[test]
fn arms_of_an_unknown_condition_are_merged() {
    let append = "set(all a b)\nif(DEFINED ENV{X})\nlist(APPEND all c)\nendif()\n";
    assert_results(&[
        ("if(DEFINED ENV{X})\nset(out a)\nelse()\nset(out a)\nendif()", "a"),
        ("if(DEFINED ENV{X})\nset(out a)\nendif()", "?"),
        ("set(out a)\nif(DEFINED ENV{X})\nset(out b)\nmessage(FATAL_ERROR no)\nendif()", "a"),
        (
            "if(DEFINED ENV{X})\nset(all \"a;\")\nendif()\nforeach(item IN LISTS all)\nset(out a)\nendforeach()",
            "?",
        ),
        (&format!("{append}list(FIND all b out)"), "1"),
        (&format!("{append}list(FIND all c out)"), "?"),
        (&format!("{append}list(FIND all d out)"), "-1"),
    ]);
}

#[test]
fn a_loop_over_the_unknown_spoils_only_what_it_writes() {
    let looping = "set(kept a)\nset(all a)\nset(last a)\nforeach(item $ENV{X})\n\
                   list(APPEND all ${item})\nset(last b)\nendforeach()\n";
    assert_results(&[
        (&format!("{looping}set(out ${{kept}})"), "a"),
        (&format!("{looping}list(GET all 0 out)"), "a"),
        (&format!("{looping}set(out ${{all}})"), "?"),
        (&format!("{looping}set(out ${{last}})"), "?"),
    ]);
}

#[test]
fn code_that_seemed_to_matter_to_nothing_is_run_when_it_does() {
    assert_results(&[
        ("set(fast yes)\nset(WHICH fast CACHE STRING \"\")\nset(out ${${WHICH}})", "yes"),
        (
            "option(X \"\")\nif(ab MATCHES \"a(.)\")\nendif()\nif(X)\nif(cd MATCHES \"c(.)\")\nendif()\nendif()\nset(out ${CMAKE_MATCH_1})",
            "b",
        ),
    ]);
}

#[test]
fn an_empty_list_holds_the_empty_string_once_it_is_set() {
    let test = "if(\"\" IN_LIST all)\nset(out yes)\nendif()";
    assert_results(&[(test, ""), (&format!("set(all \"\")\n{test}"), "yes")]);
}
