//! The grammar of each mode.

use super::{BACKENDS, assert_configures, project, typed};

#[test]
fn definitions_have_many_forms_and_traps() {
    assert_configures(
        &project(BACKENDS, &[]),
        &[
            ("-D USE_CUDA=1", ""),
            ("-D~USE_CUDA=1", ""),
            ("-D=USE_CUDA=1", ""),
            ("-DUSE_CUDA:=1", ""),
            ("-D\"USE_CUDA\"=1", ""),
            ("-DUSE_CUDA", "error malformed-argument -DUSE_CUDA"),
            ("-DUSE_CUDA ON", "error malformed-argument -DUSE_CUDA"),
            ("-DUSE_CUDA =ON", "error malformed-argument -DUSE_CUDA"),
            ("-DUSE_CUDA= ON", "warning malformed-argument -DUSE_CUDA"),
            ("-D", "error malformed-argument -D"),
            ("-dUSE_CUDA=1", "error malformed-argument -dUSE_CUDA"),
            ("--DUSE_CUDA=1", "error malformed-argument --DUSE_CUDA"),
            ("-D-DUSE_CUDA=1", "warning malformed-argument -D-DUSE_CUDA"),
            ("-DDUSE_CUDA=1", "warning unknown-option -DDUSE_CUDA"),
            ("-USE_CUDA=ON", "warning malformed-argument -USE_CUDA"),
            ("-U USE_CUDA=ON", "warning malformed-argument -U"),
            ("-DUSE_CUDA=ON-DUSE_ROCM=ON", "warning malformed-argument -DUSE_CUDA"),
            ("-DUSE_CUDA=ON\u{a0}-DUSE_ROCM=ON", "warning malformed-argument -DUSE_CUDA"),
            ("-DUSE_CUDA=OFF:BOOL", "warning malformed-argument -DUSE_CUDA"),
            ("-DCMAKE_C_FLAGS=-O2 -Wall -Wextra", "warning malformed-argument -DCMAKE_C_FLAGS"),
        ],
    );
}

#[test]
fn each_mode_takes_its_own_flags() {
    let tree = project(BACKENDS, &[]);
    for (command, expected) in [
        ("cmake -B build -j 4", "error misplaced-option -j"),
        ("cmake -B build --config Release", "error misplaced-option --config"),
        ("cmake -S . --build build", "error misplaced-option --build"),
        ("cmake -B build --install-prefix out", "error invalid-value --install-prefix"),
        ("cmake -B build -A x64 -A ARM64", "error conflicting-options -A"),
        ("cmake --build build -D USE_CUDA=ON", "error misplaced-option -DUSE_CUDA"),
        ("cmake --build build -j -t a b -- -k 0", ""),
        ("cmake --build build -j x", "error invalid-value -j"),
        ("cmake --build build --target clean all", "error conflicting-options --target"),
        ("cmake --build --config Release build", "error malformed-argument build"),
        ("cmake --install build --target a", "error misplaced-option --target"),
        ("ctest --config Release", "error misplaced-option --config"),
        ("ctest -j --timeout x -L a -L b -T memcheck", ""),
        ("ctest -R a -R b", "warning overridden-option -R"),
        ("cmake -E make_directroy out", "error unknown-option make_directroy"),
        ("cmake -E env A=1 cmake -B build -DUSE_CDUA=1", "warning unknown-option -DUSE_CDUA"),
        ("cmake --version", ""),
    ] {
        assert_eq!(typed(&tree, &[], command).join("\n"), expected, "{command}");
    }
}

#[test]
fn only_a_pin_decides_between_releases() {
    let tree = project(BACKENDS, &[]);
    for (version, flag, expected) in [
        ("4.5.1", "-Wno-dev", "warning deprecated-option -Wno-dev"),
        ("3.31.6", "-Wno-dev", ""),
        ("4.5.1", "-Wall", "error unknown-option -Wall"),
        ("3.31.6", "-Wall", ""),
        ("3.31.6", "-Wno-unused-cli", "warning ineffective-option -Wno-unused-cli"),
        ("3.31.6", "--sarif-output=log", "error unsupported-version --sarif-output"),
        ("3.22", "-N", "error unsupported-version"),
        ("3", "--fresh", ""),
    ] {
        let found = typed(&tree, &["--cmake-version", version], &format!("cmake -B build {flag}"));
        assert_eq!(found.join("\n"), expected, "{version} {flag}");
    }
    assert_configures(&tree, &[("-Wno-dev -Wall --no-warn-unused-cli", "")]);
}

#[test]
fn a_log_has_lost_the_quotes_around_compiler_flags() {
    let line = "+ cmake -S . -B b -G Unix Makefiles -DCMAKE_C_FLAGS=-g -DNDEBUG -DLEVEL=2 -O0 \
                -DCMAKE_CXX_FLAGS=-g -DLEVEL=2\n";
    let tree = project(BACKENDS, &[("run.log", line)]);
    assert_eq!(tree.findings(&["run.log"]), [""; 0]);
}

#[test]
fn old_releases_go_on_past_what_they_do_not_know() {
    let tree = crate::support::Tree::new(&[("CMakeLists.txt", "project(demo C)\n")]);
    for (version, command, expected) in [
        ("3.18.4", "ctest --test-dir b", "warning unsupported-version --test-dir"),
        ("3.29.6", "ctest --config Release", "warning misplaced-option --config"),
        ("3.30.5", "ctest --config Release", "error misplaced-option --config"),
        ("3.18.4", "cmake --fresh -S . -B b", "warning unsupported-version --fresh"),
        ("3.18.4", "cmake -S . -B b --fresh", "error unsupported-version --fresh"),
        ("3.20.5", "cmake --fresh -S . -B b", "error unsupported-version --fresh"),
    ] {
        assert_eq!(super::typed(&tree, &["--cmake-version", version], command), [expected]);
    }
}

#[test]
fn the_help_names_the_likely_cause() {
    let tree = super::project("", &[]);
    for (word, help) in [("-LE", "an option of `ctest`"), ("-G“Ninja”", "in plain quotes")] {
        let report = tree.json("check", &["--", "cmake", word]).to_string();
        assert!(report.contains(help), "{report}");
    }
}

#[test]
fn a_remark_may_follow_a_dash_on_a_page() {
    let line = "cmake . -LA - shows all options\n";
    let tree = super::project("", &[("README.md", &format!("```sh\n{line}```\n"))]);
    assert_eq!(tree.findings(&[]), [""; 0]);
    assert!(super::scripted(&tree, line).contains(&"ci.sh:1 warning unknown-option -".to_owned()));
}
