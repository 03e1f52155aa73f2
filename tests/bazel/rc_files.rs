//! The grammar of rc files, and their imports.

use serde_json::json;

use super::{CLEAN, check, effective, with_rc, workspace};

#[test]
fn text_that_bazel_drops_in_silence_is_reported() {
    let traps = [
        "build --copt=-DA=#1\n",
        "build -k \\ \n  --stamp\n",
        "build -k \\\n  # --jobs=4 \\\n  --stamp\n",
        "build --copt='C:\\dir'\n",
        "build --copt='-DA -k\n",
        "\u{feff}build -k\n",
    ];
    for text in traps {
        let findings = with_rc(text).findings(&[]);
        assert!(matches!(&*findings, [one] if one.contains("malformed")), "{text}: {findings:?}");
    }
}

#[test]
fn quotes_escapes_and_continuations_are_read_as_bazel_reads_them() {
    let tree = with_rc("build --copt=\"a b\" '--copt=#' --copt=c\\#\\\r\nd --copt\r\nbuild -e\r\n");
    assert_eq!(effective(&tree, "build", "copt"), json!(["a b", "#", "c#d", "-e"]));
    assert_eq!(tree.findings(&[]), CLEAN);
}

#[test]
fn a_value_comes_from_another_file_only_within_a_config() {
    let findings = |section: &str| {
        let (first, second) =
            (format!("{section} --copt\nimport a.rc\n"), format!("{section} --stamp\n"));
        workspace(&[(".bazelrc", &first), ("a.rc", &second)]).findings(&[])
    };
    assert_eq!(findings("build"), [".bazelrc:1 error invalid-value --copt"]);
    assert_eq!(findings("build:a"), [".bazelrc:1 warning invalid-value --copt"]);
}

#[test]
fn a_word_that_has_come_loose_is_told_from_a_target() {
    let findings = |text: &str| {
        let package = ("BUILD", "filegroup(name = \"parts\")\n");
        workspace(&[(".bazelrc", text), package, ("docs/BUILD", "")]).findings(&[])
    };
    for loose in ["build --define a=1 b=2", "build -k // note", "build: ci -k", "build :ci -k"] {
        let findings = findings(loose);
        assert!(matches!(&*findings, [one] if one.contains("malformed")), "{loose}: {findings:?}");
    }
    for target in ["parts", ":parts", "docs", "//b", "@c", "d/...", "all"] {
        assert_eq!(findings(&format!("build:a -k {target}\ninfo:a release")), CLEAN);
    }
}

#[test]
fn characters_that_only_look_right_are_named() {
    let lines = ["build --copt=“-O2”", "build --keep_going\u{a0}--stamp"];
    for findings in lines.map(|text| with_rc(text).findings(&[])) {
        assert!(matches!(&*findings, [one] if one.contains("malformed")), "{findings:?}");
    }
    let findings = with_rc("try-import %workspace/a.rc").findings(&[]);
    assert_eq!(findings, [".bazelrc:1 warning missing-file try-import"]);
}

#[test]
fn a_line_for_no_command_stops_bazel_only_with_an_alias() {
    assert_eq!(check(&with_rc("biuld -k\n"), "build"), ["warning unknown-option biuld"]);
    let tree = with_rc("biuld --flag_alias=a=//:b\n");
    assert_eq!(check(&tree, "build"), ["error unknown-option biuld"]);
}

#[test]
fn an_import_loop_is_a_finding() {
    let tree = workspace(&[(".bazelrc", "import a.rc\n"), ("a.rc", "try-import .bazelrc\n")]);
    assert_eq!(tree.findings(&[]), ["a.rc:1 error config-cycle import"]);
}

#[test]
fn a_relative_import_is_wrong_only_where_the_working_directory_is_known() {
    let tree = workspace(&[("ci/a.bazelrc", "import b.bazelrc\n"), ("ci/b.bazelrc", "build -k\n")]);
    assert_eq!(tree.findings(&[]), CLEAN);
    assert_eq!(check(&tree, "--bazelrc=ci/a.bazelrc build"), ["error missing-file import"]);
    tree.write(".bazelrc", "import %workspace%/ci/a.bazelrc\n");
    assert_eq!(tree.findings(&[]), ["ci/a.bazelrc:1 error missing-file import"]);
}

#[test]
fn a_file_that_workspaces_share_may_be_adjusted_but_not_repeated() {
    let tree = workspace(&[
        ("preset.bazelrc", "common --lockfile_mode=error --keep_going\n"),
        ("e2e/shared.bazelrc", "common --lockfile_mode=off\ncommon --keep_going\n"),
        ("e2e/a/MODULE.bazel", ""),
        (
            "e2e/a/.bazelrc",
            "import %workspace%/../../preset.bazelrc\nimport %workspace%/../shared.bazelrc\n",
        ),
    ]);
    assert_eq!(tree.findings(&[]), ["e2e/shared.bazelrc:2 warning duplicate-option --keep_going"]);
}

#[test]
fn thousands_of_configs_that_include_others_are_refused() {
    let line = |number| format!("build:c{number} --config=c{}\n", number + 1);
    let report = with_rc(&(0..5000).map(line).collect::<String>()).json("check", &[]);
    assert!(report["unchecked"][0]["message"].as_str().unwrap().contains("limit of 20000000"));
}

#[test]
fn beside_a_generated_file_only_a_slip_in_a_config_name_is_reported() {
    let rc_file = "import %workspace%/gen/a.rc\nbuild:asan -k\nbuild:cuda12 -k\nbuild:release -k\n";
    let tree = workspace(&[(".bazelrc", rc_file), (".gitignore", "/gen/\n")]);
    assert_eq!(check(&tree, "build --config=tsan --config=cuda1 --config=other"), CLEAN);
    let findings = check(&tree, "build --config=asna --config=relase");
    assert_eq!(findings, ["warning undefined-config --config"; 2]);
}

#[test]
fn beside_an_absent_file_an_undefined_config_is_a_warning() {
    assert_eq!(check(&with_rc(""), "build --config=x"), ["error undefined-config --config"]);
    let tree = with_rc("try-import %workspace%/user.bazelrc\n");
    assert_eq!(check(&tree, "build --config=x"), ["warning undefined-config --config"]);
}

#[test]
fn an_imported_file_may_be_written_by_a_script() {
    let tree = with_rc("import %workspace%/gen.rc\nbuild -k# a remark\n");
    assert_eq!(tree.findings(&[]), [".bazelrc:1 error missing-file import"]);
    tree.write("setup.sh", "probe > gen.rc\n");
    assert_eq!(tree.findings(&[]), CLEAN);
}

#[test]
fn lines_that_bazel_never_reads_are_reported() {
    let lost = with_rc("# caches\r# and more\rbuild --jobs=4\rbuild --stamp\r");
    assert_eq!(lost.findings(&[]), [".bazelrc:1 warning malformed-argument --jobs"]);
    assert_eq!(with_rc("# caches\r\r\nbuild --jobs=4\r\n").findings(&[]), CLEAN);
    let nameless = with_rc("build: --stamp\n");
    assert_eq!(nameless.findings(&[]), [".bazelrc:1 warning malformed-argument build:"]);
}

#[test]
fn a_relative_import_fails_after_cd() {
    let files = [(".bazelrc", "import more.rc\n"), ("more.rc", ""), ("app/BUILD", "")];
    let tree = workspace(&files);
    tree.write("app/ci.sh", "bazel build //...\n");
    assert_eq!(tree.findings(&[]), CLEAN);
    tree.write("ci.sh", "cd app\nbazel build //...\n");
    assert_eq!(tree.findings(&[]), [".bazelrc:1 error missing-file import"]);
}

#[test]
fn a_shared_file_names_the_workspace_that_lacks_a_config() {
    let tree = workspace(&[
        (".bazelrc", "import %workspace%/shared.bazelrc\nbuild:own --stamp\n"),
        ("shared.bazelrc", "build --config=own\n"),
        ("app/MODULE.bazel", ""),
        ("app/.bazelrc", "import %workspace%/../shared.bazelrc\n"),
    ]);
    assert!(super::report(&tree, &[]).contains("`own` is not defined in the workspace `app`"));
}

#[cfg(unix)]
#[test]
fn a_file_and_its_links_are_one_place() {
    let tree = workspace(&[("z.bazelrc", "build --keep_goign\n"), ("app/MODULE.bazel", "")]);
    std::os::unix::fs::symlink("../z.bazelrc", tree.path().join("app/.bazelrc")).unwrap();
    assert_eq!(tree.findings(&[]), ["z.bazelrc:1 error unknown-option --keep_goign"]);
    assert_eq!(tree.findings(&["app"]), ["app/.bazelrc:1 warning unknown-option --keep_goign"]);
}

#[test]
fn a_templates_placeholders_are_unknown() {
    let text = "build --%name%=1 --jobs={{jobs}} --keep_goign\n%more%\n";
    let findings = workspace(&[("templates/app.bazelrc", text)]).findings(&[]);
    assert_eq!(findings, ["templates/app.bazelrc:1 warning unknown-option --keep_goign"]);
    assert_eq!(with_rc(text).findings(&[]).len(), 4);
}

#[test]
fn a_page_may_have_its_reader_write_an_optional_file() {
    let page = |text: &str| {
        let page = format!("{text}\n\n```sh\nbazel run --config=fuzz //:a\n```\n");
        let rc_file = (".bazelrc", "try-import %workspace%/fuzz.bazelrc\n");
        workspace(&[rc_file, ("README.md", &page)]).findings(&[])
    };
    assert_eq!(page("Generate fuzz.bazelrc, and then:"), CLEAN);
    assert_eq!(page("Run:"), ["README.md:4 warning undefined-config --config"]);
}

#[test]
fn an_absent_submodule_may_define_a_config() {
    let findings = |modules| {
        let rc_file = "try-import %workspace%/core/.bazelrc\nbuild:ship --config=small\n";
        workspace(&[(".bazelrc", rc_file), (".gitmodules", modules)]).findings(&[])
    };
    assert_eq!(findings("[submodule \"core\"]\n  path = core\n"), CLEAN);
    assert_eq!(findings(""), [".bazelrc:2 warning undefined-config --config"]);
}
