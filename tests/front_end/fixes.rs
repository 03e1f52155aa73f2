//! `--fix`, `--diff` and `--unsafe-fixes`.

use std::fs;

use super::{TYPO, assert_has, project, read, status, stdout, workflow};

const REPEATED: &str = "cmake -S . -DUSE_GPU=ON -DUSE_GPU=ON\n";
const ONCE: &str = "cmake -S . -DUSE_GPU=ON\n";

/// The file's bytes after `--fix`, which a second run must leave alone.
fn fixed(path: &str, bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let tree = project(&[]);
    tree.write(path, bytes);
    let [first, second] = [(); 2].map(|()| {
        tree.run(&["check", "--fix"]);
        fs::read(tree.path().join(path)).unwrap()
    });
    assert_eq!(first, second);
    first
}

#[track_caller]
fn assert_fixes(path: &str, before: &str, after: &str) {
    assert_eq!(String::from_utf8(fixed(path, before)).unwrap(), after);
}

#[test]
fn quoting_continuations_and_line_ends_stay() {
    assert_fixes(
        "a.sh",
        "cmake -S . \\\n  '-DUSE_GPU=ON' \\\n  \"-DUSE_GPU=ON\" \\\n  -DUSE_GPU=ON\nmake\n",
        "cmake -S . \\\n  '-DUSE_GPU=ON'\nmake\n",
    );
    let step = |last: &str| {
        let step = format!("      - run: >\n          cmake -S . -DUSE_GPU=ON\n{last}");
        workflow(&step).replace('\n', "\r\n")
    };
    assert_fixes(".github/workflows/ci.yml", &step("          -DUSE_GPU=ON\n"), &step(""));
    assert_fixes(".bazelrc", "build --jobs=4\nbuild --jobs=4\n", "build --jobs=4\n");
}

#[test]
fn encodings_stay() {
    let latin1 = |command: &str| [b"# caf\xe9\n", command.as_bytes(), b"# \xfc\n"].concat();
    assert_eq!(fixed("a.sh", latin1(REPEATED)), latin1(ONCE));
    let utf16 = |command: &str| -> Vec<u8> {
        format!("\u{feff}# é\n{command}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    assert_eq!(fixed("a.ps1", utf16(REPEATED)), utf16(ONCE));
    assert_fixes("a.ps1", &format!("\u{feff}{REPEATED}"), &format!("\u{feff}{ONCE}"));
}

#[cfg(unix)]
#[test]
fn the_mode_and_links_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let tree = project(&[("real.txt", REPEATED), ("hard.sh", REPEATED)]);
    let at = |name: &str| tree.path().join(name);
    fs::set_permissions(at("real.txt"), fs::Permissions::from_mode(0o750)).unwrap();
    symlink("real.txt", at("link.sh")).unwrap();
    fs::hard_link(at("hard.sh"), at("other.txt")).unwrap();
    assert_eq!(status(&tree, &["check", "--fix"]), 0);
    assert!(at("link.sh").is_symlink());
    assert_eq!(fs::metadata(at("real.txt")).unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!([read(&tree, "real.txt"), read(&tree, "other.txt")], [ONCE; 2]);
}

#[test]
fn a_fix_that_changes_another_command_is_not_applied() {
    let shared = "MORE='-DUSE_TESTS=OFF -DUSE_GPU=ON'\n";
    let tree = project(&[
        ("flags.sh", shared),
        ("a.sh", &format!("{REPEATED}source flags.sh\ncmake -S . -B a -DUSE_GPU=ON $MORE\n")),
        ("b.sh", "source flags.sh\ncmake -S . -B b $MORE\n"),
    ]);
    assert_eq!(status(&tree, &["check", "--fix", "a.sh"]), 1);
    assert_eq!(read(&tree, "flags.sh"), shared);
    assert!(read(&tree, "a.sh").starts_with(ONCE));
}

#[test]
fn a_repeat_after_an_unknown_word_stays() {
    let script = "cmake -S . -DUSE_GPU=ON $EXTRA -DUSE_GPU=ON\n";
    assert_fixes("a.sh", script, script);
    let output = project(&[("a.sh", script)]).run(&["check", "--fix"]);
    assert_has(stdout(&output), &["Found 1 warning."]);
}

#[test]
fn a_guess_needs_unsafe_fixes() {
    assert_fixes("a.sh", TYPO, TYPO);
    let tree = project(&[("a.sh", TYPO)]);
    assert_eq!(status(&tree, &["check", "--fix", "--unsafe-fixes"]), 0);
    assert_eq!(read(&tree, "a.sh"), TYPO.replace("GUP", "GPU"));
    assert_eq!(status(&tree, &["check", "--unsafe-fixes"]), 2);
}

#[test]
fn logs_and_suppressed_findings_are_left_alone() {
    let log = format!("+ {REPEATED}");
    assert_fixes("ci.log", &log, &log);
    let script = format!("# flaglint: ignore[duplicate-option]\n{REPEATED}");
    assert_fixes("a.sh", &script, &script);
}

#[test]
fn a_diff_holds_the_bytes_that_patch_looks_for() {
    let [before, after] = [REPEATED, ONCE].map(|it| format!("\u{feff}{}\r\n", it.trim_end()));
    let output = project(&[("a b.ps1", &before)]).run(&["check", "--diff"]);
    let expected = format!("--- a/a b.ps1\t\n+++ b/a b.ps1\t\n@@ -1 +1 @@\n-{before}+{after}");
    assert_eq!(stdout(&output), expected);
}

#[test]
fn diff_shows_the_fixes_and_writes_nothing() {
    let tree = project(&[("a.sh", REPEATED)]);
    let output = tree.run(&["check", "--diff"]);
    assert_eq!(stdout(&output), format!("--- a/a.sh\n+++ b/a.sh\n@@ -1 +1 @@\n-{REPEATED}+{ONCE}"));
    assert_eq!((output.status.code(), read(&tree, "a.sh").as_str()), (Some(1), REPEATED));
    assert_has(stdout(&tree.run(&["check", "--fix"])), &["1 fixed"]);
    assert_eq!(status(&tree, &["check", "--diff"]), 0);
}

#[test]
fn a_changed_command_does_not_pass_for_another() {
    let shared = "MORE=-DUSE_GPU=ON\n";
    let tree = project(&[
        ("flags.sh", shared),
        ("a.sh", "source flags.sh\ncmake . -DUSE_GPU=ON $MORE\n"),
        ("b.sh", "source flags.sh\ncmake . $MORE\n"),
        ("c.sh", "cmake .\n"),
    ]);
    tree.run(&["check", "--fix", "a.sh"]);
    assert_eq!(read(&tree, "flags.sh"), shared);
}

#[test]
fn a_diff_passes_on_no_workflow_command() {
    let tree = project(&[("ci.bat", &format!(":: a::b\n::error::c\n{REPEATED}"))]);
    assert_has(stdout(&tree.run(&["check", "--diff"])), &["\n :: a::b\n \\::error::c\n"]);
}

#[test]
fn a_value_as_long_as_its_variable_is_not_written_in_its_place() {
    for (path, variable) in [("a.sh", "$CC"), ("a.sh", "$(realpath .)"), ("a.ps1", "$PSScriptRoot")]
    {
        let tree = project(&[(path, &format!("cmake -S . \"CMAKE_INSTALL_PREFIX={variable}\"\n"))]);
        assert_has(stdout(&tree.run(&["check"])), &["has no `-D`"]);
        tree.run(&["check", "--fix", "--unsafe-fixes"]);
        assert_has(&read(&tree, path), &[variable]);
    }
}
