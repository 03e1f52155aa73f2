//! An evaluation that replays memos must come to the outcome of one that has none.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config as Cases, RngSeed};

use super::machine::Memos;
use super::{Entry, Outcome, Request, Subject, evaluate};
use crate::config::Config;
use crate::model::Tools;
use crate::project::Project;
use crate::source::{AbsolutePath, MemoryFiles, Sources};

/// Each reads or leaves something of another kind. `@` stands for an option's name.
const STATEMENTS: [&str; 41] = [
    "set(x ${@})",
    "set(x ${@} PARENT_SCOPE)",
    "unset(x)",
    "list(APPEND x ${ARGN})",
    "set(x ${ARGV0})",
    "set(@ OFF)",
    "set(@ OFF CACHE BOOL \"\" FORCE)",
    "option(INNER \"\" ${@})",
    "set(INNER ON)",
    "if(@)\nset(x ON)\nendif()",
    "if(NOT @)\nset(z ON)\nendif()",
    "if(@)\nset(@ OFF)\nendif()",
    "if(@ AND x)\nmessage(WARNING \"it is ignored\")\nendif()",
    "if(@ AND z)\nmessage(FATAL_ERROR no)\nendif()",
    "if(@)\nreturn()\nendif()",
    "if(DEFINED ENV{E})\nreturn()\nendif()",
    "if(DEFINED ENV{E})\nset(x ${@})\nadd_library(maybe a.c)\nendif()",
    "if(@)\nadd_executable(tool a.c)\nendif()",
    "if(TARGET tool)\nset(z ON)\nendif()",
    "if(@)\nadd_library(Big::Big INTERFACE IMPORTED)\nendif()",
    "if(TARGET Big::Big)\nset(x ON)\nendif()",
    "if(@)\nadd_test(NAME t COMMAND t)\nendif()",
    "if(@)\nfunction(inner)\nset(z ON PARENT_SCOPE)\nendfunction()\nendif()",
    "if(COMMAND inner)\ninner()\nendif()",
    "if(@)\nadd_compile_options(-fsanitize=thread)\nendif()",
    "if(@)\nfind_package(Big)\nendif()",
    "find_package(Big)",
    "add_unknown_kind(tool)",
    "if(@)\nset(Big_FOUND OFF)\nendif()",
    "if(NOT Big_FOUND AND NOT Big_MODE)\nset(x ON)\nendif()",
    "if(@)\nset(x$ENV{E} ON)\nendif()",
    "set(z ${@$ENV{E}})",
    "install(FILES ${@} ${UNDECLARED})",
    "configure_file(${CMAKE_BINARY_DIR}/a.in a.h)",
    "set(OUT ${CMAKE_BINARY_DIR} CACHE PATH \"\")",
    "if(EXISTS ${CMAKE_SOURCE_DIR}/${@}.cmake)\nset(z ON)\nendif()",
    "if(@ MATCHES \"O(.*)\")\nset(x ${CMAKE_MATCH_1})\nendif()",
    "get_property(x GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)",
    "if(@)\ncmake_policy(SET CMP0077 OLD)\nendif()",
    "set(passed -DSUB=${@})",
    "foreach(n 1 2 3 4 5 6)\nif(DEFINED ENV{E})\nlist(APPEND z ${n})\nendif()\nendforeach()",
];

/// What comes before and after the statements that are shared, and how they are reached.
const FORMS: [[&str; 3]; 5] = [
    ["function(work)", "endfunction()", "work(${B})"],
    ["macro(work)", "endmacro()", "work(${C})"],
    ["", "", "add_subdirectory(work)"],
    ["", "", "include(work/CMakeLists.txt)"],
    ["", "", "if(A OR DEFINED ENV{E})\ninclude(work/CMakeLists.txt)\nendif()"],
];

/// It makes the code around it costly, and no slice leaves it out.
const PADDING: &str = "foreach(n RANGE 150)\noption(PADDING \"\" OFF)\nendforeach()";

fn files([before, shared, after]: [&str; 3], [start, end, call]: [&str; 3]) -> Arc<MemoryFiles> {
    let shared = format!("{shared}\n{PADDING}");
    let definition =
        if start.is_empty() { String::new() } else { format!("{start}\n{shared}\n{end}") };
    let top = format!(
        "cmake_minimum_required(VERSION 3.25)\nproject(demo C)\nenable_testing()\n\
        set(CMAKE_MODULE_PATH ${{CMAKE_SOURCE_DIR}})\n\
        option(A \"\" OFF)\noption(B \"\" ON)\noption(C \"\" OFF)\n\
        {definition}\n{before}\n{call}\n{after}\n\
        set(RESULT \"${{x}} ${{z}}\" CACHE STRING \"\")\n\
        if(x OR z)\nmessage(WARNING \"it is ignored\")\nelse()\nmessage(WARNING unused)\nendif()\n\
        ExternalProject_Add(sub CMAKE_ARGS ${{passed}})\nset(A OFF)\nset(B OFF)\nset(C OFF)"
    );
    Arc::new(MemoryFiles::new([
        ("CMakeLists.txt", &*top),
        ("work/CMakeLists.txt", &shared),
        ("FindBig.cmake", "set(Big_LIBRARY ${C})"),
    ]))
}

fn project(files: &Arc<MemoryFiles>) -> Project {
    static TOOLS: LazyLock<Tools> = LazyLock::new(|| Tools::new(Vec::new()));
    Project::new(Sources::new(files.clone()), Config::default(), &TOOLS).unwrap()
}

fn entry(name: &str, value: &str) -> Entry {
    Entry { name: name.to_owned(), cache_type: None, value: value.to_owned(), is_asked: true }
}

fn outcome(project: &Project, request: &Request) -> Arc<Outcome> {
    evaluate(project, &Subject::project(""), request)
}

/// Without what only decides whether build folders share it.
fn shown(outcome: &Outcome) -> String {
    let values = BTreeMap::from_iter(&outcome.values);
    let whole = format!("{outcome:#?}");
    let (_, rest) = whole.split_once("\n    guards:").unwrap();
    let lines = rest.lines().filter(|line| !line.contains("has_read_build_folder"));
    format!("{values:#?}{}", Vec::from_iter(lines).join("\n"))
}

fn code() -> impl Strategy<Value = String> {
    let statement = (select(&STATEMENTS[..]), select(&["A", "B", "C"][..]));
    let statement = statement.prop_map(|(statement, option)| statement.replace('@', option));
    prop::collection::vec(statement, 0..6).prop_map(|all| all.join("\n"))
}

fn request() -> impl Strategy<Value = Request> {
    let names = prop::sample::subsequence(&["A", "B", "C", "UNDECLARED", "x"][..], 0..4);
    let values = prop::collection::vec(select(&["ON", "ON", "OFF"][..]), 4);
    let rare = || prop::bool::weighted(0.15);
    (names.prop_shuffle(), values, rare(), rare(), rare()).prop_map(
        |(names, values, cache_is_partial, has_generator, has_build)| Request {
            cache: names.iter().zip(values).map(|(name, value)| entry(name, value)).collect(),
            cache_is_partial,
            generator: has_generator.then(|| "Xcode".to_owned()),
            build: AbsolutePath::new("/build").filter(|_| has_build),
            ..Request::default()
        },
    )
}

proptest! {
    #![proptest_config(Cases { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Cases::with_cases(60) })]

    #[test]
    fn earlier_evaluations_change_no_outcome(
        code in [code(), code(), code()],
        form in select(&FORMS[..]),
        requests in prop::collection::vec(request(), 24),
    ) {
        let files = files(code.each_ref().map(String::as_str), form);
        let shared = project(&files);
        for request in &requests {
            let alone = outcome(&project(&files), request);
            prop_assert_eq!(shown(&outcome(&shared, request)), shown(&alone), "{:?}", request);
        }
    }
}

#[test]
fn a_replay_blames_the_flags_of_its_own_command_until_a_file_is_edited() {
    let files = files(["", "if(A AND NOT C)\nset(x ON)\nendif()", ""], FORMS[3]);
    let mut project = project(&files);
    for others in 0..8 {
        let mut cache = Vec::from_iter((0..others).map(|it| entry(&format!("OTHER{it}"), "1")));
        cache.push(entry("A", "ON"));
        let outcome = outcome(&project, &Request { cache: cache.into(), ..Request::default() });
        let causes = outcome.guards[0].causes.iter().map(|cause| (&*cause.name, cause.entry));
        assert_eq!(Vec::from_iter(causes), [("A", Some(others)), ("C", None)]);
    }
    assert!(Memos::of(&project).replayed() > 0);
    project.forget(&["work/CMakeLists.txt"]);
    assert_eq!(Memos::of(&project).replayed(), 0);
}
