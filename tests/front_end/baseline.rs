//! flaglint-baseline.json.

use super::{TYPO, assert_has, project, read, status, stderr, stdout};

#[test]
fn accepted_findings_stay_hidden_when_their_lines_move_or_change() {
    let tree = project(&[("build.sh", TYPO)]);
    assert_eq!(status(&tree, &["check", "--update-baseline"]), 0);
    tree.write("build.sh", "set -e\n\ncmake -S . -B out \\\n  -DUSE_GUP=ON -DUSE_TESTS=OFF\n");
    let output = tree.run(&["check"]);
    assert_eq!(output.status.code(), Some(0));
    assert_has(stdout(&output), &["1 in the baseline"]);
    assert_eq!(tree.findings(&["--no-baseline"]).len(), 1);
}

#[test]
fn a_new_copy_of_an_accepted_fault_is_the_one_reported() {
    let tree = project(&[("build.sh", TYPO)]);
    tree.run(&["check", "--update-baseline"]);
    tree.write("build.sh", format!("cmake -S . -B new -DUSE_GUP=ON\n{TYPO}"));
    assert_eq!(tree.findings(&[]), ["build.sh:1 warning unknown-option -DUSE_GUP"]);
}

#[test]
fn updating_it_for_one_file_keeps_the_others() {
    let tree = project(&[("a.sh", TYPO), ("b.sh", TYPO)]);
    tree.run(&["check", "--update-baseline"]);
    tree.write("a.sh", "cmake -S .\n");
    tree.run(&["check", "--update-baseline", "a.sh"]);
    let baseline = read(&tree, "flaglint-baseline.json");
    assert!(baseline.contains("b.sh") && !baseline.contains("a.sh"), "{baseline}");
}

#[test]
fn version_one_stays_readable() {
    let stored = r#"{"version": 1, "findings": [{"path": "build.sh", "rule": "unknown-option",
        "flag": "-DUSE_GUP", "text": "-DUSE_GUP", "context": ""}]}"#;
    let tree = project(&[("build.sh", TYPO), ("flaglint-baseline.json", stored)]);
    assert_eq!(tree.findings(&[]), [""; 0]);
}

#[test]
fn a_newer_or_damaged_one_is_refused() {
    for (stored, cause) in [(r#"{"version": 2}"#, "has version 2"), ("<<<<<<<", "is damaged")] {
        let tree = project(&[("flaglint-baseline.json", stored)]);
        let output = tree.run(&["check"]);
        assert_eq!(output.status.code(), Some(2));
        assert_has(stderr(&output), &["flaglint-baseline.json", cause]);
        assert_eq!(status(&tree, &["check", "--update-baseline"]), 0);
    }
}
