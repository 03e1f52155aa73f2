//! `flaglint diff`.

use serde_json::Value;

use super::{DRIVER, JOBS, SETTINGS, WORKFLOW, committed, edit, rows, run_in};

const CHANGE: &[&str] = &["name", "before", "after"];

fn cause(option: &Value) -> String {
    rows(&vec![option["cause"].clone()].into(), &["kind", "path", "line"]).concat()
}

#[test]
fn a_new_default_reaches_the_jobs_that_do_not_set_it() {
    let tree = committed(&[(WORKFLOW, JOBS)]);
    edit(&tree, "CMakeLists.txt", "tests\" ON", "tests\" OFF");
    let diff = tree.json("diff", &[]);
    assert_eq!(
        rows(&diff["options"], &["name", "change", "before", "after"]),
        ["TESTS default ON OFF"]
    );
    let legs = ["ON", "OFF"].map(|gpu| format!("{WORKFLOW}#linux (gpu={gpu}) changed"));
    assert_eq!(rows(&diff["jobs"], &["id", "change"]), legs);
    assert_eq!(rows(&diff["jobs"][0]["options"], CHANGE), ["TESTS ON OFF"]);
    assert_eq!(cause(&diff["jobs"][0]["options"][0]), "declared CMakeLists.txt 4");
    let (status, text) = run_in(&tree, "", &["diff"]);
    assert!(status == 0 && text.contains("Changed in 2 jobs\n  cmake TESTS: ON → OFF"), "{text}");
}

#[test]
fn an_untouched_file_changes_with_what_it_calls() {
    let script = ". ci/flags.sh\ncmake -B build $FLAGS\n";
    let jobs = JOBS.replace("cmake -B build -DTESTS=OFF", "sh ci/build.sh");
    let files = [("ci/build.sh", script), ("ci/flags.sh", "FLAGS=-DGPU=ON\n")];
    let tree = committed(&[&files[..], &[(WORKFLOW, &jobs)]].concat());
    let changed = || rows(&tree.json("diff", &[])["jobs"], &["id", "change"]);
    assert_eq!(changed(), [""; 0]);
    edit(&tree, "ci/flags.sh", "ON", "OFF");
    assert_eq!(changed()[0], format!("{WORKFLOW}#quick changed"));
}

#[test]
fn moved_lines_and_other_spellings_show_nothing() {
    let page = "```sh\ncmake -B build -DGPU=ON\n```\n";
    let tree = committed(&[(WORKFLOW, JOBS), ("README.md", page)]);
    edit(&tree, WORKFLOW, "'ON', 'OFF'", "'OFF', 'ON'");
    edit(&tree, WORKFLOW, "-B build -DTESTS=OFF", "-DTESTS=0 -DGPU=OFF -B build");
    edit(&tree, "CMakeLists.txt", "option(GPU", "\n\noption(GPU");
    tree.write("README.md", format!("```sh\ncmake -B other\n```\n\n## Fast\n\n{page}"));
    let diff = tree.json("diff", &[]);
    assert_eq!(rows(&diff["options"], CHANGE), [""; 0]);
    assert_eq!(rows(&diff["jobs"], &["change"]), ["added"]);
}

#[test]
fn options_and_jobs_come_and_go() {
    let tree = committed(&[(WORKFLOW, JOBS)]);
    edit(&tree, WORKFLOW, "quick", "fast");
    edit(&tree, "CMakeLists.txt", "option(GPU", "option(SOUND");
    let diff = tree.json("diff", &[]);
    assert_eq!(rows(&diff["options"], &["name", "change"]), ["SOUND added", "GPU removed"]);
    let jobs = ["fast added", "quick removed"].map(|job| format!("{WORKFLOW}#{job}"));
    assert_eq!(rows(&diff["jobs"], &["id", "change"])[2..], jobs);
}

#[test]
fn a_drivers_flag_is_followed_into_cmake() {
    let tree = committed(&[("build.py", DRIVER), ("ci.sh", "python build.py\n")]);
    tree.write("ci.sh", "python build.py \\\n  --gpu\n");
    let options = &tree.json("diff", &[])["jobs"][0]["options"];
    assert_eq!(rows(options, CHANGE), ["gpu false true", "GPU OFF ON"]);
    assert_eq!(cause(&options[1]), "set ci.sh 2");
}

#[test]
fn an_rc_line_changes_the_commands_that_select_it() {
    let tree = committed(&[
        ("MODULE.bazel", ""),
        (".bazelrc", "build:fast --keep_going\nbuild:fast -c opt\n"),
        ("fast.sh", "bazel build --config=fast //...\n"),
        ("plain.sh", "bazel build //...\n"),
    ]);
    edit(&tree, ".bazelrc", "build:fast -c opt\n", "");
    let diff = tree.json("diff", &[]);
    assert_eq!(rows(&diff["jobs"], &["id"]), [".bazelrc#build:fast", "fast.sh"]);
    assert_eq!(rows(&diff["jobs"][1]["options"], CHANGE), ["compilation_mode opt null"]);
    assert_eq!(cause(&diff["jobs"][1]["options"][0]), "dropped .bazelrc 2");
}

#[test]
fn what_is_unknown_is_not_called_unchanged() {
    let tree = committed(&[("ci.sh", "cmake -B build -DGPU=\"$(probe)\"\n"), (WORKFLOW, JOBS)]);
    assert_eq!(rows(&tree.json("diff", &[])["partial"], &["id", "unknown"]), [r#"ci.sh ["GPU"]"#]);
    assert!(run_in(&tree, "", &["diff"]).1.contains("1 job may have changed"));
    edit(&tree, "ci.sh", "probe", "ask");
    tree.write(WORKFLOW, format!("{JOBS}  broken: [\n"));
    let diff = tree.json("diff", &[]);
    assert_eq!(rows(&diff["jobs"], &["id", "change"]), ["ci.sh changed"]);
    assert_eq!(diff["jobs"][0]["options"][0]["known"]["after"], false);
    assert_eq!(rows(&diff["unchecked"], &["path"]), [WORKFLOW]);
}

#[test]
fn text_stays_text_and_secrets_stay_masked() {
    let tree = committed(&[("ci.sh", "cmake -B build -DAPI_TOKEN=hunter2hunter2\n")]);
    tree.write("ci.sh", "cmake -B build -DAPI_TOKEN=opensesame99 '-DNOTE=`<img src=x>[a](b)'\n");
    for format in ["pretty", "json", "markdown"] {
        let (_, text) = run_in(&tree, "", &["diff", "--format", format]);
        assert!(text.contains("API_TOKEN"), "{text}");
        assert!(!text.contains("hunter2") && !text.contains("sesame"), "{text}");
    }
    let (_, page) = run_in(&tree, "", &["diff", "--format", "markdown"]);
    assert!(page.contains("<code>&#96;&#60;img src=x&#62;&#91;a&#93;&#40;b&#41;</code>"), "{page}");
}

#[test]
fn a_renamed_option_names_the_jobs_that_still_set_it() {
    let tree = committed(&[(WORKFLOW, JOBS)]);
    edit(&tree, "CMakeLists.txt", "TESTS", "CHECKS");
    let removed = &tree.json("diff", &[])["options"][1];
    assert_eq!(removed["still_set_by"], serde_json::json!([format!("{WORKFLOW}#quick")]));
    let (_, text) = run_in(&tree, "", &["diff"]);
    assert!(text.contains("CHECKS is new, with default ON in 3 jobs"), "{text}");
    assert!(text.contains("TESTS is removed, but still set in 1 job"), "{text}");
    assert!(!text.contains("Changed in"), "{text}");
}

#[test]
fn an_unknown_value_shows_what_it_is_given() {
    let script = "bazel build $(pick) //...\n";
    let rc = "build --copt=-g --copt=-O1\nbuild:fast --copt=-O3\n";
    let tree = committed(&[("MODULE.bazel", ""), (".bazelrc", rc), ("ci.sh", script)]);
    edit(&tree, ".bazelrc", "-O1", "-O2");
    let (_, text) = run_in(&tree, "", &["diff"]);
    assert!(text.contains("(unknown, given […, -O1]) → (unknown, given […, -O2])"), "{text}");
}

#[test]
fn a_job_with_open_conditions_keeps_its_id_when_lines_move() {
    let step = "      - if: vars.ONE == 'a' || vars.TWO == 'b'\n        run: cmake -B b -DGPU=ON\n";
    let other = "      - if: vars.ONE != 'a'\n        run: cmake -B c -DTESTS=ON\n";
    let tree = committed(&[(WORKFLOW, &format!("{JOBS}{step}{other}"))]);
    let ids = tree.json("coverage", &[])["jobs"].take();
    edit(&tree, WORKFLOW, "on: push", "name: Moved\non: push");
    assert_eq!(tree.json("coverage", &[])["jobs"], ids);
    assert_eq!(rows(&tree.json("diff", &[])["jobs"], &["id"]), [""; 0]);
}

#[test]
fn an_edited_matrix_entry_is_compared_with_the_leg_that_it_replaces() {
    let tree = committed(&[(WORKFLOW, &JOBS.replace("'ON', 'OFF'", "'ON'"))]);
    edit(&tree, WORKFLOW, "['ON']", "['OFF']");
    let jobs = &tree.json("diff", &[])["jobs"];
    assert_eq!(rows(jobs, &["change"]), ["added", "removed"]);
    assert_eq!(jobs[0]["replaces"]["id"], jobs[1]["id"]);
    assert_eq!(rows(&jobs[0]["replaces"]["options"], CHANGE), ["GPU ON OFF"]);
    let (_, text) = run_in(&tree, "", &["diff"]);
    assert!(text.contains("GPU: ON → OFF") && !text.contains("Added"), "{text}");
}

#[test]
fn a_build_setting_is_an_option_of_its_workspace() {
    let jobs = JOBS
        .replace("cmake -B build -DGPU=${{ matrix.gpu }}", "bazel build --//p:use_gpu=false //...")
        .replace("cmake -B build -DTESTS=OFF", "bazel build //...");
    let tree = committed(&[
        ("MODULE.bazel", ""),
        (".bazelrc", "build -k\n"),
        ("p/BUILD", SETTINGS),
        (WORKFLOW, &jobs),
    ]);
    assert_eq!(
        rows(&tree.json("coverage", &[])["options"], &["name", "untested"]),
        ["//p:use_gpu [true]"]
    );
    assert_eq!(
        rows(&tree.json("uses", &["//p:use_gpu"])["declared"], &["path", "line"]),
        ["p/BUILD 2"]
    );
    edit(&tree, "p/BUILD", "False", "True");
    let diff = tree.json("diff", &[]);
    assert_eq!(rows(&diff["options"], CHANGE), ["//p:use_gpu false true"]);
    let mut ids = rows(&diff["jobs"], &["id"]);
    ids.retain(|id| id.starts_with(WORKFLOW));
    assert_eq!(ids, [format!("{WORKFLOW}#quick")]);
}

#[test]
fn options_that_one_unknown_word_clouds_share_a_line() {
    let options: String = (0..5).map(|number| format!("option(PART{number} \"\" ON)\n")).collect();
    let lists = format!("project(demo NONE)\n{options}");
    let tree = committed(&[("CMakeLists.txt", &lists), ("ci.sh", "cmake -B build\n")]);
    tree.write("ci.sh", "cmake -B build $(probe)\n");
    let (_, text) = run_in(&tree, "", &["diff"]);
    assert!(text.contains("5 other options are unknown") && !text.contains("PART"), "{text}");
}

#[test]
fn an_unchanged_word_is_not_blamed_for_a_removed_option() {
    let driver = DRIVER.replace("args = ", "parser.add_argument(\"--home\")\nargs = ");
    let tree = committed(&[("build.py", &driver), ("ci.sh", "python build.py --gpu $(probe)\n")]);
    tree.write("build.py", DRIVER);
    let options = &tree.json("diff", &[])["jobs"][0]["options"];
    assert_eq!(cause(&options[0]), "undeclared build.py 4");
    assert!(!run_in(&tree, "", &["diff"]).1.contains("Changed in"));
}
