//! flaglint.toml.

use super::{TYPO, assert_has, project, status, stderr};

fn findings_with(configuration: &str, files: &[(&str, &str)]) -> Vec<String> {
    project(&[&[("flaglint.toml", configuration)], files].concat()).findings(&[])
}

#[test]
fn a_mistake_is_an_error_with_its_place_and_a_suggestion() {
    let mistakes: [(&str, &[&str]); 8] = [
        ("\nexlude = []", &["unknown key `exlude`", "flaglint.toml:2:1", "mean `exclude`"]),
        ("[rules]\nunknown-opton = 'off'", &["flaglint.toml:2:1", "mean `unknown-option`"]),
        ("[rules]\nunknown-option = 'warnin'", &["flaglint.toml:2:18", "mean `warning`"]),
        ("[ignore]\ndocs = ['duplicate']", &["flaglint.toml:2:9", "mean `duplicate-option`"]),
        ("cmake-version = 3.30", &["a version in quotes", "flaglint.toml:1:17"]),
        ("drivers = ['gone.py']", &["no file `gone.py`", "flaglint.toml:1:12"]),
        ("exclude = ['a', '[b']", &["flaglint.toml:1:17"]),
        ("exclude = [", &["flaglint.toml:1:"]),
    ];
    for (configuration, expected) in mistakes {
        let output = project(&[("flaglint.toml", configuration)]).run(&["check"]);
        assert_eq!(output.status.code(), Some(2), "{configuration}");
        assert_has(stderr(&output), expected);
    }
}

#[test]
fn a_level_changes_the_severity_or_turns_the_rule_off() {
    let script = [("build.sh", TYPO)];
    let at_level = |level| findings_with(&format!("rules.unknown-option = '{level}'"), &script);
    assert_eq!(at_level("error"), ["build.sh:1 error unknown-option -DUSE_GUP"]);
    assert_eq!(at_level("note"), ["build.sh:1 note unknown-option -DUSE_GUP"]);
    assert_eq!(at_level("off"), [""; 0]);
}

#[test]
fn rules_can_be_ignored_by_path() {
    let files = [("build.sh", TYPO), ("old/build.sh", TYPO)];
    let findings = findings_with("[ignore]\n'old/' = ['unknown-option']", &files);
    assert_eq!(findings, ["build.sh:1 warning unknown-option -DUSE_GUP"]);
}

#[test]
fn extra_options_are_known() {
    assert_eq!(findings_with("extra-options = ['-DUSE_G*']", &[("build.sh", TYPO)]), [""; 0]);
}

#[test]
fn an_excluded_file_is_checked_only_when_named() {
    let tree = project(&[
        ("flaglint.toml", "exclude = ['./old']"),
        ("old/build.sh", TYPO),
        ("ci.sh", "bash old/build.sh\n"),
    ]);
    assert_eq!(tree.findings(&[]), [""; 0]);
    assert_eq!(tree.findings(&["old"]).len(), 1);
    assert_eq!(tree.findings(&["old/build.sh"]).len(), 1);
}

#[test]
fn vendored_folders_and_submodules_are_left_out_unless_taken_back() {
    let files = [
        ("Third-Party/a/build.sh", TYPO),
        ("libs/b/build.sh", TYPO),
        (".gitmodules", "[submodule \"b\"]\n\tpath = libs/b\n"),
    ];
    assert_eq!(findings_with("", &files), [""; 0]);
    assert_eq!(findings_with("exclude = ['!Third-Party/']", &files).len(), 1);
}

#[test]
fn a_licence_beside_a_version_or_workflows_marks_a_copy() {
    let folders = ["lib/zip-1.3.1", "lib/json-fef67ac", "lib/log", "own", "release-2.0"];
    let scripts = folders.map(|folder| format!("{folder}/build.sh"));
    let licences = folders.map(|folder| format!("{folder}/LICENSE"));
    let mut files = vec![("lib/log/.github/CODEOWNERS", "")];
    files.extend(scripts.iter().map(|script| (script.as_str(), TYPO)));
    files.extend(licences[..4].iter().map(|licence| (licence.as_str(), "")));
    let found = findings_with("", &files);
    let paths: Vec<_> = found.iter().filter_map(|finding| finding.split(':').next()).collect();
    assert_eq!(paths, ["own/build.sh", "release-2.0/build.sh"]);
}

#[test]
fn a_fault_in_a_vendored_script_that_the_project_calls_is_a_note() {
    let tree = project(&[("vendor/build.sh", TYPO), ("ci.sh", "bash vendor/build.sh\n")]);
    assert_eq!(tree.findings(&[]), ["vendor/build.sh:1 note unknown-option -DUSE_GUP"]);
    assert_eq!(status(&tree, &["check"]), 0);
}
