//! No secret in anything that flaglint writes.

use super::client::Client;
use super::{assert_has, project, read, status, stderr, stdout, workflow};
use crate::support::Tree;

/// All that the subcommands print, in every format, and the baseline.
fn everything(tree: &Tree, explained: &str) -> String {
    let formats = ["pretty", "concise", "json", "github", "sarif", "gitlab", "azure"];
    let mut runs: Vec<_> = formats.map(|format| vec!["check", "--format", format]).into();
    for format in &formats[..3] {
        runs.push(vec!["list", "--format", format]);
        runs.push(vec!["explain", explained, "--defaults", "--format", format]);
    }
    runs.extend([vec!["options"], vec!["options", "--format", "json"]]);
    runs.push(vec!["check", "--diff", "--unsafe-fixes"]);
    runs.push(vec!["check", "--update-baseline"]);
    let printed = runs.iter().map(|arguments| {
        let output = tree.run(arguments);
        assert!(matches!(output.status.code(), Some(0 | 1)), "{}", stderr(&output));
        format!("{}{}", stdout(&output), stderr(&output))
    });
    let printed: String = printed.collect();
    printed + &read(tree, "flaglint-baseline.json")
}

#[track_caller]
fn assert_masked(text: &str) {
    let leaks: Vec<_> = text.lines().filter(|line| line.contains("SEKR")).collect();
    assert!(leaks.is_empty(), "{leaks:#?}");
    assert_has(text, &["***"]);
}

#[test]
fn values_that_look_like_credentials() {
    let long = "x".repeat(90);
    let script = format!(
        "cmake -S . -B a -DAPI_TOKEN=SEKRET1 -DAPI_TOKEN:STRING=SEKRET2\n\
         cmake -S . -B b '-DDB_PASSWORD=two SEKRET3' -DUSE_GUP=ON\n\
         cmake -S . -B c -DBACKEND=https://me:SEKRET4{long}@example.org/a\n\
         cmake -S . -B d -DDB_PASSWORD=SEKRET5;SEKRET6\n\
         cmake -S . -B f -DDB_PW=SEKRETa -DNO_PROXY_PASSWORD=SEKRETb -DACCESSKEY=SEKRETc\n\
         cmake -S . -B g -DBACKEND=https://example.org/a?sig=SEKRETd\n\
         curl -u me:SEKRET7 -H 'Authorization: Bearer SEKRET8' x && cmake -S . -B e -DUSE_GUP=ON\n\
         bazel build --remote_header=x-api-key=SEKRET9 --remote_header=x-api-key=SEKRET9 //auth:lib\n"
    );
    let log = "+ bazel build --remote_cache=https://u:SEKRET0@a.example --remote_cache=b //...\n";
    let tree = project(&[("build.sh", &script), ("ci.log", log), ("MODULE.bazel", "")]);
    let printed = everything(&tree, "build.sh");
    assert_masked(&printed);
    assert_has(&printed, &["https://u:***@a.example", "x-api-key=*** //auth:lib"]);
}

#[test]
fn values_from_a_credential_or_an_ignored_file() {
    let script = format!(
        ". ./.env\nMY_TOKEN=SEKRET1{}\ncopy=$MY_TOKEN\ncmake -S . -B a -DBACKEND=$copy\n\
         cmake -S . -B b -DBACKEND=$SITE\ncmake -S . -B c -DBACKEND=a$SITE $MORE\n",
        "x".repeat(400)
    );
    let private = "SITE=SEKRET2\nMORE='-DUSE_GUP=ON -DBACKEND=SEKRET3'\n";
    let tree = project(&[("build.sh", &script), (".env", private), (".gitignore", ".env\n")]);
    let printed = everything(&tree, "build.sh");
    assert_masked(&printed);
    assert_has(&printed, &["-DUSE_GUP=ON"]);
    assert!(!read(&tree, "flaglint-baseline.json").contains("USE_GUP"));
    assert_eq!(tree.findings(&[]), [""; 0]);

    let mut client = Client::start(&tree);
    client.open("build.sh", &script);
    assert_masked(&client.ask("hover", "build.sh", (4, 20)).to_string());
}

#[test]
fn the_choices_and_constants_of_an_exported_schema() {
    let driver = "import argparse\nparser = argparse.ArgumentParser()\n\
        parser.add_argument('--index', choices=['https://me:SEKRET1@example.org', 'local'])\n\
        parser.add_argument('--token', nargs='?', const='SEKRET2')\n\
        parser.add_argument('--kind', choices=['fast', 'small'])\nparser.parse_args()\n";
    let output =
        project(&[("build.py", driver)]).run(&["options", "build.py", "--format", "schema"]);
    let schema = stdout(&output);
    assert_masked(schema);
    assert!(schema.contains("small") && !schema.contains("local"), "{schema}");
}

#[test]
fn defaults_and_the_names_of_jobs() {
    let steps = "      - run: cmake -S . -DBACKEND=${{ matrix.token }}\n";
    let text = workflow(steps) + "    strategy:\n      matrix:\n        token: [SEKRET1]\n";
    let driver = "import argparse\nparser = argparse.ArgumentParser()\n\
        parser.add_argument('--password', default='SEKRET2')\nparser.parse_args()\n";
    let tree = project(&[(".github/workflows/ci.yml", &text), ("build.py", driver)]);
    let code = read(&tree, "CMakeLists.txt") + "set(SIGNING_KEY SEKRET3 CACHE STRING \"\")\n";
    tree.write("CMakeLists.txt", code);
    assert_masked(&everything(&tree, ".github/workflows/ci.yml"));
    assert_masked(stdout(&tree.run(&["options", "build.py", "--format", "schema"])));
    assert_masked(stdout(&tree.run(&[
        "check",
        "--",
        "python3",
        "build.py",
        "--password",
        "SEKRET4",
        "-x",
    ])));
}

#[test]
fn a_first_word_does_not_make_a_token_a_limit() {
    let tree = project(&[("build.sh", "cmake -S . -DMAX_API_TOKEN=SEKRET1\n")]);
    assert_masked(&everything(&tree, "build.sh"));
}

#[test]
fn ordinary_options_stay_readable() {
    let flags = "-DUSE_AUTH=oauth -DTOKENIZER=bpe -DTOKEN_FILE=a.txt -DCACHE_KEY=linux \
        -DLIBSECRET_ROOT=/opt/a -DTOKEN_VERSION=1.2.3 \
        -DAUTHOR=ada -DAPI_TOKEN=OFF -DMAX_TOKENS=4096 -DMIRROR=https://example.org:8080/a@b";
    let tree = project(&[("build.sh", &format!("cmake -S . {flags}\n"))]);
    assert_eq!(tree.json("list", &[])["commands"][0]["command"], format!("cmake -S . {flags}"));
}

#[test]
fn markers_stay_under_their_text() {
    let script = "API_TOKEN=SEKRÉT-SEKRET OTHER_TOKEN=$X cmake -S . -DUSE_GUP=ON\n";
    let output = project(&[("build.sh", script)]).run(&["check"]);
    let lines: Vec<_> = stdout(&output).lines().collect();
    assert_has(lines[2], &["API_TOKEN=*** OTHER_TOKEN=$X cmake"]);
    let column = |line: &str, text: &str| line[..line.find(text).unwrap()].chars().count();
    assert_eq!(column(lines[2], "-DUSE_GUP"), column(lines[3], "─"));
}

#[test]
fn a_fix_keeps_the_true_text() {
    let tree = project(&[("build.sh", "cmake . -DA_TOKEN=SEKRET -DUSE_GPU=ON -DUSE_GPU=ON\n")]);
    assert_has(stdout(&tree.run(&["check", "--diff"])), &["-DA_TOKEN=***", "do not apply"]);
    tree.run(&["check", "--fix"]);
    assert_eq!(read(&tree, "build.sh"), "cmake . -DA_TOKEN=SEKRET -DUSE_GPU=ON\n");
}

#[test]
fn a_baseline_of_the_first_release_still_matches() {
    let tree = project(&[
        ("MODULE.bazel", ""),
        (".bazelversion", "7.7.1\n"),
        (".gitignore", "user.bazelrc\n"),
        (".bazelrc", "try-import %workspace%/user.bazelrc\n"),
        ("user.bazelrc", "build --remote_header=x-api-key=SEKRET --keep_giong\n"),
        ("build.sh", "cmake -S . -DAPI_TOKEN=SEKRET -DAPI_TOKEN=SEKRET\n"),
        ("flaglint-baseline.json", include_str!("first-release-baseline.json")),
    ]);
    assert_eq!(tree.findings(&["--no-baseline"]).len(), 4);
    assert_eq!(tree.findings(&[]), [""; 0]);
    assert_eq!(status(&tree, &["check", "--update-baseline", "build.sh"]), 0);
    assert_masked(&read(&tree, "flaglint-baseline.json"));
    assert_eq!(tree.findings(&[]), [""; 0]);
}
