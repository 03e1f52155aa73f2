//! A seeded property: whatever repeats and overrides a project has, `--fix` keeps the effective
//! options of every command.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use super::{project, read};
use crate::support::Tree;

const DRIVER: &str = r#"import argparse
parser = argparse.ArgumentParser()
parser.add_argument("--gpu", action="store_true")
parser.add_argument("--no-gpu", dest="gpu", action="store_false")
parser.add_argument("--jobs", "-j", type=int)
parser.add_argument("--targets", nargs="+")
parser.add_argument("--define", action="append")
parser.add_argument("-v", action="count")
parser.parse_args()
"#;

const CMAKE_FLAGS: &[&str] = &[
    "-DUSE_GPU=ON",
    "-D USE_GPU=ON",
    "-DUSE_GPU=OFF",
    "-DUSE_GPU:BOOL=1",
    "-DBACKEND=cuda",
    "-UUSE_GPU",
    "-C forced.cmake",
    "-G Ninja",
];
const DRIVER_FLAGS: &[&str] = &[
    "--gpu",
    "--no-gpu",
    "--jobs 2",
    "-j2",
    "--jobs=3",
    "--targets a b",
    "--define a=1",
    "--define a=2",
    "-v",
];
const BAZEL_FLAGS: &[&str] = &[
    "--stamp",
    "--nostamp",
    "-c opt",
    "--compilation_mode=opt",
    "--compilation_mode=dbg",
    "--define a=1",
    "--define=a=2",
    "--copt=-g",
    "--experimental_strict_action_env",
    "--noincompatible_strict_action_env",
];
const CONFIGURED_FLAGS: &[&str] =
    &["--config=ci", "--stamp", "--nostamp", "-c opt", "--define a=1"];
const SECTIONS: &[&str] = &["common", "build", "test", "build:ci"];
const SEPARATORS: &[&str] = &[" ", " ", " \\\n  "];

const SCRIPTS: [&str; 2] = ["one.sh", "two.sh"];

fn flags(
    choices: &'static [&str],
    separators: &'static [&str],
) -> impl Strategy<Value = String> + use<> {
    let flag = (select(separators), select(choices)).prop_map(|(gap, flag)| [gap, flag].concat());
    vec(flag, 0..4).prop_map(|flags| flags.concat())
}

/// Two scripts with one command each, and the file of flags that both take in.
fn scripts(
    program: &'static str,
    choices: &'static [&str],
) -> impl Strategy<Value = [String; 3]> + use<> {
    let script = || {
        (flags(choices, SEPARATORS), flags(choices, SEPARATORS)).prop_map(move |(before, after)| {
            format!(". ./shared.env\n{program}{before} $SHARED{after}\n")
        })
    };
    (script(), script(), flags(choices, &[" "]))
        .prop_map(|(one, two, shared)| [one, two, format!("SHARED='{shared}'\n")])
}

fn rc_file() -> impl Strategy<Value = String> {
    let line = (select(SECTIONS), select(BAZEL_FLAGS), flags(BAZEL_FLAGS, SEPARATORS))
        .prop_map(|(section, first, more)| format!("{section} {first}{more}\n"));
    vec(line, 1..6).prop_map(|lines| format!("build:ci --keep_going\n{}", lines.concat()))
}

/// The value of each option. Of equal definitions or configs, only the last one counts.
fn effective(tree: &Tree, script: &str) -> Value {
    let mut options = tree.json("explain", &[script])["options"].take();
    for (name, option) in options.as_object_mut().unwrap() {
        *option = option["value"].take();
        if let ("define" | "config", Value::Array(entries)) = (name.as_str(), option) {
            let is_last = |at: &usize| !entries[at + 1..].contains(&entries[*at]);
            *entries = (0..entries.len()).filter(is_last).map(|at| entries[at].clone()).collect();
        }
    }
    options
}

fn assert_fixes_keep_options(scripts: &[String; 3], rc_file: &str) {
    let tree = project(&[
        (SCRIPTS[0], &scripts[0]),
        (SCRIPTS[1], &scripts[1]),
        ("shared.env", &scripts[2]),
        ("forced.cmake", "set(USE_GPU OFF CACHE BOOL \"\" FORCE)\n"),
        ("build.py", DRIVER),
        ("MODULE.bazel", ""),
        (".bazelversion", "7.7.1\n"),
        (".bazelrc", rc_file),
    ]);
    let all_options = || SCRIPTS.map(|script| effective(&tree, script));
    let all_errors = || -> BTreeSet<_> {
        let findings = tree.findings(&[]);
        findings.iter().filter_map(|it| Some(it.split_once(" error ")?.1.to_owned())).collect()
    };
    let before = (all_options(), all_errors());
    // The second script is not named, and must not suffer from what is done for the first.
    for target in [SCRIPTS[0], "."] {
        tree.run(&["check", "--fix", target]);
        let texts = [SCRIPTS[0], SCRIPTS[1], "shared.env", ".bazelrc"].map(|it| read(&tree, it));
        assert_eq!((all_options(), all_errors()), before, "{texts:#?}");
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..Config::default()
    })]

    #[test]
    fn for_cmake(scripts in scripts("cmake -B build", CMAKE_FLAGS)) {
        assert_fixes_keep_options(&scripts, "");
    }

    #[test]
    fn for_a_driver(scripts in scripts("python build.py", DRIVER_FLAGS)) {
        assert_fixes_keep_options(&scripts, "");
    }

    #[test]
    fn for_bazel(scripts in scripts("bazel test", CONFIGURED_FLAGS), rc_file in rc_file()) {
        assert_fixes_keep_options(&scripts, &rc_file);
    }
}

#[test]
fn the_fixes_that_would_change_a_command_are_told_from_their_neighbours() {
    // Removing a quoted copy would leave an empty word.
    let command = |number: usize| {
        let quote = ["", "\""][number % 2];
        format!(
            "FIRST{number}=-DUSE_GPU=ON\nSECOND{number}=-DUSE_GPU=ON\n\
            cmake -B b{number} {quote}$FIRST{number}{quote} {quote}$SECOND{number}{quote}\n"
        )
    };
    let tree = project(&[("build.sh", &(0..12).map(command).collect::<String>())]);
    tree.run(&["check", "--fix"]);
    let text = read(&tree, "build.sh");
    let lines: Vec<_> = text.lines().collect();
    let copies = lines.chunks(3).map(|command| command.concat().matches("USE_GPU").count());
    assert_eq!(Vec::from_iter(copies), [1, 2].repeat(6), "{text}");
}
