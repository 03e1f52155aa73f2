//! Drivers that a schema describes, and constraints.

use super::{assert_finds, driver, with_switches};
use crate::support::Tree;

const CONFIG: (&str, &str) = ("flaglint.toml", "schemas = [\"flags.toml\"]\n");

#[test]
fn an_exported_table_stands_in_for_the_source() {
    let code = r#"
parser.add_argument("--jobs", type=int)
either = parser.add_mutually_exclusive_group()
either.add_argument("--static", action="store_true")
either.add_argument("--shared", action="store_true")
parser.parse_args()
"#;
    let source = driver(code, &[]);
    let table = source.run(&["options", "--format", "schema", "build.py"]).stdout;
    let described = Tree::new(&[CONFIG, ("flags.toml", &String::from_utf8(table).unwrap())]);
    for tree in [source, described] {
        assert_finds(
            &tree,
            &[
                ("--jobs 2 --static", ""),
                ("--jobs many", "invalid-value --jobs"),
                ("--static --shared", "conflicting-options --shared"),
                ("--statik", "unknown-option --statik"),
            ],
        );
    }
}

#[test]
fn a_constraint_sees_the_values_in_force() {
    let schema = r#"version = 1
[[constraint]]
path = "build.py"
when = ["gpu", "!bindings", "!mode=slow"]
rule = "ineffective-option"
severity = "warning"
reason = "only the bindings use it"
"#;
    let tree = with_switches("args.bindings |= args.wheel", &[CONFIG, ("flags.toml", schema)]);
    assert_finds(
        &tree,
        &[("--gpu", "ineffective-option --gpu"), ("--gpu --wheel", ""), ("--gpu --mode slow", "")],
    );
}

#[test]
fn the_bundled_driver_needs_no_checkout() {
    let findings = |options: &[&str], flags: &str| {
        let command = format!("-- python3 tools/ci_build/build.py --build_dir b {flags}");
        let target: Vec<_> = options.iter().copied().chain(command.split(' ')).collect();
        Tree::new(&[]).findings(&target).join(", ").replace("<command line>:1 ", "")
    };
    let conflict = "--minimal_build --build_wheel";
    assert_eq!(findings(&[], conflict), "error conflicting-options --minimal_build");
    assert_eq!(findings(&["--no-bundled-schemas"], conflict), "");
    assert_eq!(findings(&[], "--minimal_build extended --skip_tests"), "");
    assert_eq!(findings(&[], "--minimal_build extnded"), "warning invalid-value --minimal_build");
    assert_eq!(findings(&[], "--use_cdua"), "warning unknown-option --use_cdua");
}

#[test]
fn a_log_may_come_from_another_release() {
    let log =
        "+ python3 /src/tools/ci_build/build.py --build_dir b --newer --parallel --parallel\n";
    let tree = Tree::new(&[("run.log", log)]);
    assert_eq!(tree.findings(&["run.log"]), ["run.log:1 warning duplicate-option --parallel"]);
}
