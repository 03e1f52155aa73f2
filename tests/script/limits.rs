//! Scripts that would take long if they were run as written.

use super::PROJECT;
use crate::support::Tree;

const TYPO: &str = "cmake -S . -B b $F -DDEMO_CDUA=ON\n";

/// Whether the command after `code` is checked, and what flaglint says on standard error.
fn run(path: &str, code: &str) -> (bool, String) {
    let tree = Tree::new(&[("CMakeLists.txt", PROJECT), (path, &format!("{code}\n{TYPO}"))]);
    let output = tree.run(&["check", "--format", "concise", path]);
    let [printed, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    let is_mention = errors.contains("outside commands");
    (printed.contains("DEMO_CDUA") && !is_mention, format!("{printed}{errors}"))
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

/// The findings for `code` between two rows of branches, which are long enough for ways to wait.
fn among_branches(before: &str, code: &str) -> Vec<String> {
    let row = |name: &str| repeat(12, |n| format!("[ ${name}{n} ] && F+=' -DCMAKE_{name}{n}=1'"));
    let script = format!("F=\n{before}\n{}{code}\n{}cmake -B b $F\n", row("V"), row("W"));
    let findings = Tree::new(&[("CMakeLists.txt", PROJECT), ("ci.sh", &script)]).findings(&[]);
    let rules = findings.iter().filter(|it| !it.contains("-DCMAKE_"));
    rules.map(|it| it.split(' ').nth(2).unwrap().to_owned()).collect()
}

#[test]
fn a_way_that_waits_takes_the_branches_that_concern_it() {
    let (cuda, rocm) = ("F+=' -DDEMO_CUDA=ON'", "F+=' -DDEMO_ROCM=ON'");
    let chosen = format!("if [ -n \"$GPU\" ]; then {cuda}; MODE=both; fi");
    for code in [
        format!("if [ -n \"$GPU\" ]; then {rocm}; fi"),
        format!("case $MODE in both) {rocm};; esac"),
        format!("if [[ $F == *CUDA* ]]; then {rocm}; fi"),
        format!("if [ -n \"$OTHER\" ]; then F+=' -DDEMO_TESTS=ON'; else {rocm}; fi"),
    ] {
        let before = format!("MODE=one; {chosen}");
        assert_eq!(among_branches(&before, &code), ["conflicting-options"], "{code}");
    }
    assert_eq!(among_branches(&chosen, &format!("[ -n \"$OTHER\" ] && {rocm}")), [""; 0]);
}

#[test]
fn each_of_three_hundred_branches_in_a_row_is_checked() {
    let branches = repeat(300, |n| format!("if [ $V{n} ]; then F=\"$F -DDEMO_TYPO{n}=1\"; fi"));
    let (_, printed) = run("ci.sh", &branches);
    let is_named = |n| printed.contains(&format!("`-DDEMO_TYPO{n}`"));
    assert!((0..300).all(is_named) && printed.contains("1 command"), "{printed:.2000}");
    assert!(!printed.contains("limit") && !printed.contains("outside"), "{printed:.2000}");
}

#[test]
fn nested_loops_are_multiplied_out_up_to_a_limit() {
    let heads = repeat(8, |n| format!("for v{n} in 1 2 3 4 5 6; do"));
    let (is_checked, printed) =
        run("ci.sh", &format!("{heads}cmake --build b$v0$v7\n{}", "done\n".repeat(8)));
    assert!(is_checked && printed.contains("limit of 256 turns"), "{printed}");
    let loops = "for a in OFF ON; do for b in OFF ON; do for t in 1 2 3 4; do for g in ON OFF; do
cmake -S . -B b$a$b$t$g -DDEMO_CUDA=$a -DDEMO_ROCM=$b -DDEMO_TESTS=$g\ndone; done; done; done";
    let (_, printed) = run("ci.sh", loops);
    assert!(printed.contains("conflicting-options") && !printed.contains("limit"), "{printed}");
}

#[test]
fn a_limit_after_which_the_reading_goes_on_is_named() {
    let targets = repeat(120, |n| format!("t{n}: t{}", n + 1));
    let doubled = repeat(12, |n| format!("V{} = $(V{n}) $(V{n})", n + 1));
    let variables = repeat(300, |n| format!("  V{n}: 1"));
    let switches: String = (0..80).map(|n| format!(" ${{V{n}:+-DCMAKE_V{n}=1}}")).collect();
    let cases = [
        ("ci.sh", format!("F=-DCMAKE_A=1\n{}", "F=$F$F\n".repeat(16)), "262144 bytes"),
        ("ci.sh", format!("cmake -S . -B b{switches}"), "64 switches"),
        ("Makefile", format!("t0: F = 1\n{targets}t120:\n\tcmake -B b $(F)"), "100 targets"),
        ("Makefile", format!("{doubled}all:\n\tcmake -B b $(V12)"), "2000 references"),
        (
            "ci.log",
            format!("##[group]Run cmake -B b\ncmake -B b\nenv:\n{variables}"),
            "256 variables",
        ),
        (
            "ci.bat",
            format!("call :f{}\ngoto :eof\n:f\nshift\nif not \"%1\"==\"\" goto f", " a".repeat(80)),
            "64 jumps",
        ),
    ];
    for (path, code, limit) in cases {
        let (_, printed) = run(path, &code);
        assert!(printed.contains(&format!("limit of {limit}")), "{limit}: {printed:.2000}");
    }
}

#[test]
fn a_program_behind_many_make_variables_is_found() {
    let chain = repeat(8, |n| format!("V{n} = $(V{})", n + 1));
    let (_, printed) =
        run("Makefile", &format!("{chain}V8 = cmake\nall:\n\t$(V0) -DDEMO_CDUA=ON ."));
    assert!(printed.contains("Makefile:11:") && printed.contains("Checked 1 command"), "{printed}");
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
    let is_elsewhere = |log: &str| {
        let tree = Tree::new(&[("CMakeLists.txt", PROJECT), ("ci.log", &format!("{log}{TYPO}"))]);
        tree.json("list", &["ci.log"]).to_string().contains("source folder is not known")
    };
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

#[test]
fn the_legs_of_a_heavy_file_come_to_the_same_on_any_number_of_threads() {
    let legs: Vec<_> = (0..8).map(|leg| format!("-DDEMO_TYPO{leg}=ON")).collect();
    let workflow = format!(
        "on: push\njobs:\n  build:\n    runs-on: ubuntu-latest\n    strategy:\n      matrix:\n        \
         flag: [{}]\n    steps:\n      - run: ./ci.sh\n        env:\n          FLAG: ${{{{ matrix.flag }}}}\n",
        legs.join(", ")
    );
    // The long start makes the file heavy.
    let script = format!(
        "{}configure() {{ cmake -B b$1 $FLAG $MORE; }}\nMORE=\n\
         if [ -n \"$EXTRA\" ]; then MORE=-DDEMO_CDUA=ON; fi\nconfigure 1\nconfigure 2\n",
        "x=1\n".repeat(4000)
    );
    let tree = crate::cmake::project(
        "option(DEMO_CUDA \"\" OFF)\n",
        &[(".github/workflows/ci.yml", &workflow), ("ci.sh", &script)],
    );
    let [one, several] = ["1", "3"].map(|threads| {
        let mut command = tree.command(&["check", "--format", "json"]);
        String::from_utf8(command.env("RAYON_NUM_THREADS", threads).output().unwrap().stdout)
            .unwrap()
    });
    assert_eq!(one, several);
    assert_eq!(one.matches("\"unknown-option\"").count(), legs.len() + 1, "{one}");
}

#[test]
fn a_case_of_a_large_suite_is_run_only_if_it_has_a_flag() {
    let library = "build() { cmake -S . -B b \"$@\"; }\n";
    let tree = Tree::new(&[("CMakeLists.txt", PROJECT), ("suite/library.sh", library)]);
    for number in 0..201 {
        tree.write(&format!("suite/case{number}.sh"), ". suite/library.sh\nbuild\n");
    }
    tree.write("suite/flagged.sh", ". suite/library.sh\nbuild -DDEMO_CUDNN=ON\n");
    assert_eq!(tree.json("check", &["suite/case0.sh"])["summary"]["commands"], 0);
    assert_eq!(tree.findings(&["suite/flagged.sh"]).len(), 1);
}
