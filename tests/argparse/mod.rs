//! Python drivers: argparse's rules, the code around it, and the commands that it runs.

mod declarations;
mod forwarding;
mod guards;
mod language;
mod parsing;
mod schemas;

use serde_json::Value;

use crate::support::Tree;

const HEAD: &str = "import argparse, logging, os, shlex, shutil, subprocess, sys, warnings
from pathlib import Path
parser = argparse.ArgumentParser()
";

/// A project whose `build.py` goes on with `code` after it has made `parser`.
fn driver(code: &str, others: &[(&str, &str)]) -> Tree {
    let tree = Tree::new(others);
    tree.write("build.py", format!("{HEAD}{code}"));
    tree
}

/// The same, where `code` finds some switches and a `--mode` in `args`.
fn with_switches(code: &str, others: &[(&str, &str)]) -> Tree {
    let parse = r#"
for name in ("gpu", "tiny", "wheel", "bindings"):
    parser.add_argument("--" + name, action="store_true")
parser.add_argument("--mode", default="fast")
parser.add_argument("-D", dest="defines", action="append", default=[])
args = parser.parse_args()
"#;
    driver(&format!("{parse}{code}"), others)
}

/// The target for `build.py` with flags that are separated by spaces. `~` is a space in a word.
fn typed(flags: &str) -> Vec<String> {
    let command = ["--", "python3", "build.py"].into_iter().chain(flags.split_whitespace());
    command.map(|word| word.replace('~', " ")).collect()
}

fn report(tree: &Tree, subcommand: &str, flags: &str) -> Value {
    tree.json(subcommand, &typed(flags).iter().map(String::as_str).collect::<Vec<_>>())
}

/// Each row is the flags, and the findings as `rule flag`. The driver must be followed to its end.
#[track_caller]
fn assert_finds(tree: &Tree, rows: &[(&str, &str)]) {
    for (flags, expected) in rows {
        let report = report(tree, "check", flags);
        let describe = |finding: &Value| {
            ["rule", "flag"].map(|key| finding[key].as_str().unwrap_or("")).join(" ")
        };
        let found: Vec<_> =
            report["diagnostics"].as_array().unwrap().iter().map(describe).collect();
        assert_eq!(found.join(", "), *expected, "{flags}: {report:#}");
        assert_eq!(report["summary"]["partial"], 0, "{flags}");
        assert_eq!(report["summary"]["skipped"], 0, "{flags}");
    }
}

/// The first finding's message.
fn message(tree: &Tree, flags: &str) -> String {
    report(tree, "check", flags)["diagnostics"][0]["message"].as_str().unwrap_or("").to_owned()
}

/// A dest's value in force, as JSON, or `unknown`.
fn value(tree: &Tree, flags: &str, dest: &str) -> String {
    let option = &report(tree, "explain", flags)["options"][dest];
    if option["known"] == true { option["value"].to_string() } else { "unknown".to_owned() }
}
