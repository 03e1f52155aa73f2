//! Scripts that would take long if they were run as written.

use super::PROJECT;
use crate::support::Tree;

const TYPO: &str = "cmake -S . -B b $F -DDEMO_CDUA=ON\n";

/// Whether the command after `code` is checked, and what flaglint says on standard error.
fn run(path: &str, code: &str) -> (bool, String) {
    let tree = Tree::new(&[("CMakeLists.txt", PROJECT), (path, &format!("{code}\n{TYPO}"))]);
    let output = tree.run(&["check", "--format", "concise", path]);
    let [printed, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    (printed.contains("DEMO_CDUA"), format!("{printed}{errors}"))
}

#[track_caller]
fn is_checked_in_full(path: &str, code: &str) {
    let (is_checked, printed) = run(path, code);
    assert!(is_checked && !printed.contains("limit"), "{code:.200}\n{printed:.2000}");
}

fn repeat(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

#[test]
fn forty_branches_in_a_row() {
    is_checked_in_full("ci.sh", &repeat(40, |n| format!("[ $V{n} ] && F+=' -DCMAKE_V{n}=1'")));
    is_checked_in_full("ci.ps1", &repeat(40, |n| format!("if ($env:V{n}) {{ $G += {n} }}")));
    is_checked_in_full("ci.bat", &repeat(40, |n| format!("if defined V{n} set G=%G% {n}")));
}

#[test]
fn nested_loops_are_not_multiplied_out() {
    let heads = repeat(8, |n| format!("for v{n} in 1 2 3 4 5 6; do"));
    is_checked_in_full("ci.sh", &format!("{heads}cmake --build b$v0$v7\n{}", "done\n".repeat(8)));
}

#[test]
fn endless_loops_and_recursion() {
    for code in [
        "while true; do F=\"$F$F -DCMAKE_A=1\"; [ -f stop ] && break; done",
        "while getopts s: o; do while [ $1 ]; do OPTIND=$((OPTIND+1)); F=$OPTIND; done; done",
        "f() { cd .; f; }; f",
        "if [ -z \"$AGAIN\" ]; then source ./ci.sh; fi",
    ] {
        is_checked_in_full("ci.sh", code);
    }
    is_checked_in_full("ci.ps1", "function f { f }\nf");
    is_checked_in_full("ci.bat", ":again\nif exist busy goto again");
}

#[test]
fn a_script_past_the_budget_is_named() {
    let calls = repeat(24, |n| format!("f{n}() {{ cd .; f{0}; f{0}; }}", n + 1));
    let (is_checked, printed) = run("ci.sh", &format!("{calls}f0"));
    assert!(!is_checked && printed.contains("limit of 200000 commands"), "{printed}");
}

#[test]
fn a_long_log_keeps_its_folder() {
    let noise = "+ rm -f x\n-- Looking for stdio.h\n".repeat(2_000);
    let is_elsewhere = |log: &str| run("ci.log", log).1.contains("source folder is not known");
    assert!(is_elsewhere(&format!("+ cd /opt/dep\n{noise}")));
    assert!(!is_elsewhere(&noise));
    is_checked_in_full("ci.log", &noise);
}

#[test]
fn a_script_of_a_million_signs_is_named() {
    for path in ["ci.sh", "ci.ps1", "ci.bat"] {
        let (is_checked, printed) = run(path, &format!("cmake{}", " -a=b".repeat(400_000)));
        assert!(!is_checked && printed.contains("limit of 1000000"), "{printed:.2000}");
    }
}
