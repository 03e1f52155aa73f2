//! `flaglint: ignore[...]` comments.

use super::{TYPO, assert_has, project, read, stdout, workflow};

const IGNORE: &str = "flaglint: ignore[unknown-option]";

/// The text has the fault, and with `@` as the comment it has no finding at all.
#[track_caller]
fn assert_suppresses(path: &str, text: &str) {
    let findings = |comment| project(&[(path, &text.replace('@', comment))]).findings(&[]);
    assert_eq!(findings("a remark").len(), 1, "{text}");
    assert_eq!(findings(IGNORE), [""; 0], "{text}");
}

#[test]
fn in_a_script_it_stands_on_or_above_the_command() {
    assert_suppresses("a.sh", "cmake -S . -DUSE_GUP=ON # @\n");
    assert_suppresses("a.sh", "echo flaglint: next; cmake -S . -DUSE_GUP=ON # @\n");
    assert_suppresses("a.sh", "# @: a reason\n# more\ncmake -S . \\\n-DUSE_GUP=ON\n");
    assert_suppresses("a.sh", "cmake -DUSE_GUP=ON \\\n  -S . # @\n");
    assert_suppresses("a.sh", "# @\nA=(\n  -DUSE_GUP=ON\n)\ncmake -S . \"${A[*]}\"\n");
    assert_suppresses("a.sh", "A=-DUSE_GUP=ON\n# @\ncmake -S . $A\n");
}

#[test]
fn in_a_workflow_it_covers_the_step_below() {
    let step = "      # %\n      - name: Build\n        run: >\n          cmake -S .\n          -DUSE_GUP=ON\n";
    let findings = |steps: &str| {
        let text = workflow(steps).replace('%', IGNORE);
        project(&[(".github/workflows/ci.yml", &text)]).findings(&[])
    };
    assert_eq!(findings(step), [""; 0]);
    assert_eq!(
        findings(&format!("{step}      - run: {TYPO}")),
        [".github/workflows/ci.yml:12 warning unknown-option -DUSE_GUP"]
    );
    let block = format!("      - run: |\n          # %\n          {TYPO}          {TYPO}");
    assert_eq!(findings(&block), [".github/workflows/ci.yml:10 warning unknown-option -DUSE_GUP"]);
}

#[test]
fn each_host_has_its_own_comments() {
    assert_suppresses("README.md", &format!("<!-- @ -->\n\n```sh\ngit pull\n{TYPO}```\n"));
    assert_suppresses("README.rst", &format!(".. @\n\n.. code-block:: bash\n\n   {TYPO}"));
    assert_suppresses("build.bat", "REM @\r\ncmake -S . ^\r\n -DUSE_GUP=ON\r\n");
    assert_suppresses("build.ps1", "<# @ #>\ncmake -S . `\n -DUSE_GUP=ON\n");
    assert_suppresses("Jenkinsfile", "node {\n  // @\n  sh 'cmake -S . -DUSE_GUP=ON'\n}\n");
    assert_suppresses(".bazelrc", "# @\nbuild --keep_giong\n");
    assert_suppresses(".gitlab-ci.yml", &format!("a:\n  # @\n  script:\n  - make\n  - {TYPO}"));
    assert_suppresses("Dockerfile", &format!("FROM a\nCOPY . .\n# @\nRUN true \\\n && {TYPO}"));
    let recipe = format!("all:\n\t@# {IGNORE}\n\t{TYPO}");
    assert_eq!(project(&[("Makefile", &recipe)]).findings(&[]), [""; 0]);
}

#[test]
fn in_an_rc_file_it_covers_one_line_of_a_section() {
    let text = format!("# {IGNORE}\nbuild --site_flag\nbuild --keep_giong\n");
    let findings = project(&[(".bazelrc", &text)]).findings(&[]);
    assert_eq!(findings, [".bazelrc:3 warning unknown-option --keep_giong"]);
}

#[test]
fn above_a_call_it_covers_the_called_script() {
    let tree = project(&[("build.sh", TYPO), ("ci.sh", &format!("# {IGNORE}\nbash build.sh\n"))]);
    assert_eq!(tree.findings(&[]), [""; 0]);
}

#[test]
fn it_hides_only_its_own_rule_and_command() {
    let text = format!("# flaglint: ignore[invalid-value]\n{TYPO}# {IGNORE}\necho\n{TYPO}");
    assert_eq!(
        project(&[("a.sh", &text)]).findings(&[]),
        [
            "a.sh:1 warning unused-suppression",
            "a.sh:2 warning unknown-option -DUSE_GUP",
            "a.sh:3 warning unused-suppression",
            "a.sh:5 warning unknown-option -DUSE_GUP",
        ]
    );
}

#[test]
fn a_wrong_comment_is_reported() {
    let text = "# flaglint: ignore[unknwon-option]\ncmake -S .\n# flaglint: ignore\ncmake -S .\n";
    let output = project(&[("a.sh", text)]).run(&["check"]);
    assert_has(stdout(&output), &["did you mean `unknown-option`?", "names no rule"]);
}

#[test]
fn a_mention_is_no_suppression() {
    let page = format!("Write `# {IGNORE}`:\n\n```sh\n# {IGNORE}\nmake\n```\n");
    let script = format!("echo \"add # {IGNORE}\"\ncmake -S .\n");
    assert_eq!(project(&[("README.md", &page), ("a.sh", &script)]).findings(&[]), [""; 0]);
}

#[test]
fn a_comment_that_a_caller_needs_is_not_unused_in_its_file_alone() {
    let tree = project(&[
        ("build.sh", &format!("# {IGNORE}\ncmake -S . \"$@\"\n")),
        ("ci.sh", "bash build.sh -DUSE_GUP=ON\n"),
    ]);
    assert_eq!(tree.findings(&[]), [""; 0]);
    assert_eq!(tree.findings(&["build.sh"]), [""; 0]);
}

#[test]
fn fix_removes_what_is_unused() {
    let partly = format!("# flaglint: ignore[invalid-value, unknown-option]\n{TYPO}");
    let tree = project(&[("a.sh", &format!("{partly}  # {IGNORE}\nmake # {IGNORE}\n"))]);
    tree.run(&["check", "--fix"]);
    assert_eq!(read(&tree, "a.sh"), format!("# {IGNORE}\n{TYPO}make\n"));
}
