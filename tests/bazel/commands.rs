//! Which lines a command reads, and in what order.

use serde_json::json;

use super::{CLEAN, check, effective, report, typed, with_rc, workspace};

#[test]
fn sections_apply_from_the_most_general_whatever_their_order_in_the_file() {
    let tree = with_rc("test --copt=d\nbuild --copt=c\ncommon --copt=b\nalways --copt=a\n");
    assert_eq!(effective(&tree, "test --copt=e", "copt"), json!(["a", "b", "c", "d", "e"]));
    assert_eq!(effective(&tree, "build", "copt"), json!(["a", "b", "c"]));
}

#[test]
fn a_config_expands_where_it_stands() {
    let tree = with_rc("build:fast -c opt\n");
    assert_eq!(effective(&tree, "build --config=fast -c dbg", "compilation_mode"), "dbg");
    assert_eq!(check(&tree, "build --config=fast -c dbg"), CLEAN);
    assert_eq!(check(&tree, "build -c dbg --config=fast"), ["warning overridden-option -c"]);
}

#[test]
fn explain_gives_the_chain_of_configs_and_what_was_replaced() {
    let tree = with_rc("build -c dbg\nbuild:ci --config=fast\nbuild:fast -c opt\n");
    let output = tree.run(&[&["explain"], typed("test --config=ci").as_slice()].concat());
    let expected = "  compilation_mode = opt
      from -c opt (build:fast via --config=ci → --config=fast, .bazelrc:3)
      replaces -c dbg (build, .bazelrc:1)
";
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(printed.contains(expected), "{printed}");
}

#[test]
fn coverage_and_streamed_output_set_options_of_their_own() {
    let tree = with_rc("");
    assert_eq!(effective(&tree, "coverage", "collect_code_coverage"), true);
    assert_eq!(effective(&tree, "coverage", "test_timeout"), "300,600,1200,3600");
    assert_eq!(effective(&tree, "coverage --test_timeout=5", "test_timeout"), "5");
    assert_eq!(effective(&tree, "test --test_output=streamed", "test_strategy"), "exclusive");
    assert_eq!(effective(&tree, "build --test_output=streamed", "test_strategy"), json!(null));
}

#[test]
fn a_typed_command_is_judged_by_the_lines_that_it_reads() {
    let files =
        [("ci.rc", "build:unused --keep_giong\n"), ("a.sh", "bazel --bazelrc=ci.rc info\n")];
    let tree = workspace(&files);
    assert_eq!(check(&tree, "--bazelrc=ci.rc build"), CLEAN);
    assert_eq!(tree.findings(&[]), ["ci.rc:1 error unknown-option --keep_giong"]);
}

#[test]
fn a_config_name_is_not_composed_from_two_unrelated_choices() {
    let choices = "if [ -f /a ]; then os=linux; else os=windows; fi\n\
                   if [ -f /b ]; then gpu=cuda; else gpu=cpu; fi\n";
    let findings = |command: &str| {
        let rc_file = "build:linux_cuda -k\nbuild:linux_cpu -k\nbuild:windows_cpu -k\n";
        workspace(&[(".bazelrc", rc_file), ("a.sh", &format!("{choices}{command}\n"))])
            .findings(&[])
    };
    assert_eq!(findings("bazel build --config=${os}_${gpu}"), CLEAN);
    assert_eq!(findings("bazel build --config=${os}_cuda").len(), 1);
}

#[test]
fn lines_that_a_script_appends_may_override_the_file() {
    let script = "echo 'build --jobs=8 --keep_giong' >> .bazelrc\nbazel build //...\n";
    let tree = workspace(&[(".bazelrc", "build --jobs=4\n"), ("a.sh", script)]);
    assert_eq!(tree.findings(&[]), ["a.sh:1 error unknown-option --keep_giong"]);
}

#[test]
fn configs_that_double_at_each_level_are_refused_in_one_place() {
    let level = |level: usize| {
        let next = level + 1;
        format!(
            "build:c{level} --config=a{level} --config=b{level}\n\
             build:a{level} --config=c{next}\nbuild:b{level} --config=c{next}\n"
        )
    };
    let tree = with_rc(&((0..40).map(level).collect::<String>() + "build:c40 -k\n"));
    for arguments in [Vec::new(), typed("build --config=c0")] {
        let report = report(&tree, &arguments);
        assert!(report.contains("the limit of 10000 flags"), "{report}");
        assert_eq!(report.lines().count(), 1, "{report}");
    }
    assert_eq!(check(&tree, "build --config=c35"), CLEAN);
}

#[test]
fn another_rc_file_counts_where_a_variable_or_a_wrapper_may_name_it() {
    let script = ("a.sh", "export BAZELRC=ci.bazelrc\nbazel build --config=ci\n");
    let findings = |file| workspace(&[script, ("ci.bazelrc", "build:ci -k\n"), file]).findings(&[]);
    assert_eq!(findings((".bazelversion", "7.7.1")), ["a.sh:2 warning undefined-config --config"]);
    assert_eq!(findings((".bazelversion", "9.0.0")), CLEAN);
    assert_eq!(findings(("tools/bazel", "")), CLEAN);
}

#[test]
fn a_nested_workspace_lacks_the_configs_of_the_one_around_it() {
    let script = ("a.sh", "cd inner\nbazel build --config=a\n");
    let tree = workspace(&[script, (".bazelrc", "build:a -k\n"), ("inner/MODULE.bazel", "")]);
    assert_eq!(tree.findings(&[]), ["a.sh:2 warning undefined-config --config"]);
}
