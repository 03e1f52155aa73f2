//! Which flag a finding blames, and where.

use crate::support::Tree;

const PROJECT: &str = "cmake_minimum_required(VERSION 3.21)\nproject(demo NONE)
option(USE_CACHE \"\" OFF)\noption(USE_GPU \"\" OFF)\n";

#[test]
fn a_warning_blames_the_flag_that_it_calls_ignored() {
    for (message, blamed) in [
        ("USE_CACHE is ignored because USE_GPU is on", Some("-DUSE_CACHE")),
        ("USE_GPU is on, so ignoring `USE_CACHE`", Some("-DUSE_CACHE")),
        ("With USE_CACHE, -DUSE_GPU=ON has no effect", Some("-DUSE_GPU")),
        ("USE_CACHE does not work here, ignoring.", Some("-DUSE_CACHE")),
        ("With USE_GPU the number of threads is ignored", None),
    ] {
        let guard = format!("if(USE_CACHE AND USE_GPU)\nmessage(WARNING \"{message}\")\nendif()\n");
        let tree = Tree::new(&[
            ("CMakeLists.txt", &format!("{PROJECT}{guard}")),
            ("ci.sh", "cmake -B build -DUSE_CACHE=ON -DUSE_GPU=ON\n"),
        ]);
        let expected = blamed.map(|flag| format!("ci.sh:1 warning ineffective-option {flag}"));
        assert_eq!(tree.findings(&[]), Vec::from_iter(expected), "{message}");
    }
}

#[test]
fn a_flag_is_deprecated_only_if_the_message_says_so_of_it() {
    for (message, is_deprecated) in [
        ("USE_CACHE is deprecated, use USE_GPU", true),
        ("The '-DUSE_CACHE=ON' option has been removed", true),
        ("Please use USE_GPU instead of USE_CACHE", true),
        ("USE_CACHE and USE_GPU are obsolete", true),
        ("This option is deprecated.", true),
        ("Given the deprecated option name USE_CACHE.", true),
        ("The cache is no longer supported", true),
        ("Building the deprecated API", false),
        ("Deprecated functions are left out", false),
        ("USE_CACHE is on: deprecated symbols are not exported", false),
        ("With USE_CACHE, old files are no longer supported", false),
        ("USE_CACHE is on; ignoring -Wdeprecated-declarations", false),
    ] {
        let code = format!("{PROJECT}if(USE_CACHE)\nmessage(WARNING \"{message}\")\nendif()\n");
        let tree = Tree::new(&[("CMakeLists.txt", &code), ("ci.sh", "cmake . -DUSE_CACHE=ON\n")]);
        let expected = is_deprecated.then_some("ci.sh:1 warning deprecated-option -DUSE_CACHE");
        assert_eq!(tree.findings(&[]), Vec::from_iter(expected), "{message}");
    }
}

#[test]
fn a_typo_is_blamed_on_the_matrix_entry_or_on_the_frame_around_it() {
    for (entries, frame, line) in [("CACHE, GUP", "USE_", 6), ("CACHE, GPU", "UES_", 8)] {
        let workflow = format!(
            "on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n    strategy:
      matrix: {{part: [{entries}]}}\n    steps:
      - run: cmake -B build -D{frame}${{{{ matrix.part }}}}=ON\n"
        );
        let tree =
            Tree::new(&[("CMakeLists.txt", PROJECT), (".github/workflows/ci.yml", &workflow)]);
        let findings = tree.findings(&[]);
        let place = format!(".github/workflows/ci.yml:{line} warning unknown-option");
        assert!(findings.len() == 1 && findings[0].starts_with(&place), "{findings:?}");
    }
}

#[test]
fn a_shared_default_is_overridden_only_if_no_command_keeps_it() {
    let script = "common=-DUSE_GPU=ON\ncmake -B one $common -DUSE_GPU=OFF\n";
    let tree = Tree::new(&[("CMakeLists.txt", PROJECT), ("ci.sh", script)]);
    assert_eq!(tree.findings(&[]), ["ci.sh:1 warning overridden-option -DUSE_GPU"]);
    tree.write("ci.sh", format!("{script}cmake -B two $common\n"));
    assert_eq!(tree.findings(&[]), [""; 0]);
}

#[test]
fn a_build_folder_within_another_has_its_own_tests() {
    let code =
        format!("{PROJECT}if(USE_GPU)\nenable_testing()\nadd_test(NAME a COMMAND a)\nendif()\n");
    let tree = Tree::new(&[("CMakeLists.txt", &code), ("ci.sh", "cmake .\nctest\n")]);
    assert_eq!(tree.findings(&[]), ["ci.sh:2 warning missing-artifact -DUSE_GPU"]);
    tree.write("ci.sh", "cmake .\ncmake -S /opt/other -B other\nctest --test-dir other\n");
    assert_eq!(tree.findings(&[]), [""; 0]);
}

#[test]
fn what_a_package_sets_is_not_asked_of_the_user() {
    let code = "cmake_minimum_required(VERSION 3.21)\nproject(my-lib-tests NONE)
find_package(my-lib CONFIG REQUIRED)\nif(PART AND NOT PART IN_LIST MY_LIB_PARTS)
message(FATAL_ERROR \"no such part\")\nendif()\n";
    let tree = Tree::new(&[("CMakeLists.txt", code), ("ci.sh", "cmake . -DPART=net -DPATR=1\n")]);
    assert_eq!(tree.findings(&[]), ["ci.sh:1 warning unknown-option -DPATR"]);
}

#[test]
fn a_triplet_tells_the_system_of_a_generated_toolchain() {
    let guard = "if(CMAKE_SYSTEM_NAME STREQUAL Emscripten AND USE_CACHE AND USE_GPU)
message(FATAL_ERROR \"choose one\")\nendif()\n";
    let tree = Tree::new(&[("CMakeLists.txt", &format!("{PROJECT}{guard}"))]);
    for (triplet, count) in [("wasm32-emscripten", 1), ("x64-linux", 0)] {
        let flags = "--toolchain /opt/made.cmake -DUSE_CACHE=ON -DUSE_GPU=ON";
        tree.write("ci.sh", format!("cmake . {flags} -DVCPKG_TARGET_TRIPLET={triplet}\n"));
        let findings = tree.findings(&[]);
        let conflicts = findings.iter().filter(|it| it.contains("error conflicting-options"));
        assert_eq!((conflicts.count(), findings.len()), (count, count), "{findings:?}");
    }
}

#[test]
fn a_repeat_that_other_commands_rely_on_stays() {
    let shared = "run() { cmake -B build $1 -DUSE_GPU=ON; }\nrun ''\n";
    let script = format!("{shared}run '-DUSE_GPU=ON -DUSE_CACHE=ON'\n");
    let tree = Tree::new(&[("CMakeLists.txt", PROJECT), ("ci.sh", &script)]);
    assert_eq!(tree.findings(&[]), ["ci.sh:1 warning duplicate-option -DUSE_GPU"]);
    tree.run(&["check", "--fix"]);
    let fixed = std::fs::read_to_string(tree.path().join("ci.sh")).unwrap();
    assert_eq!(fixed, format!("{shared}run '-DUSE_CACHE=ON'\n"));

    tree.write("ci.sh", format!("{shared}gpu=-DUSE_GPU=ON\nrun $gpu\ncmake -B other $gpu\n"));
    assert_eq!(tree.findings(&[]), [""; 0]);
}

#[test]
fn a_default_that_one_branch_makes_idle_is_layering() {
    let code = format!("{PROJECT}if(USE_GPU)\nset(USE_CACHE ON)\nendif()\n");
    let command = "cmake -B build -DUSE_GPU=$gpu -DUSE_CACHE=OFF\n";
    let tree = Tree::new(&[("CMakeLists.txt", &code), ("ci.sh", &format!("gpu=ON\n{command}"))]);
    assert_eq!(tree.findings(&[]), ["ci.sh:2 warning ineffective-option -DUSE_CACHE"]);
    tree.write("ci.sh", format!("gpu=OFF\nif [ -n \"$1\" ]; then gpu=ON; fi\n{command}"));
    assert_eq!(tree.findings(&[]), [""; 0]);
}

#[test]
fn a_shared_script_is_not_blamed_for_one_of_its_users() {
    let guard = "if(USE_CACHE AND NOT USE_GPU)\nmessage(FATAL_ERROR no)\nendif()\n";
    let tree = Tree::new(&[
        ("CMakeLists.txt", &format!("{PROJECT}{guard}")),
        ("plain/CMakeLists.txt", &format!("{PROJECT}set(USE_CACHE OFF)\n")),
        ("all.cmake", "set(USE_CACHE ON CACHE BOOL \"\")\nset(USE_GPU ON CACHE BOOL \"\")\n"),
        ("ci.sh", "cmake -S plain -B plain/b -C all.cmake\n"),
    ]);
    assert_eq!(tree.findings(&[]), ["all.cmake:1 warning ineffective-option USE_CACHE"]);
    tree.write("other.sh", "cmake -B a -C all.cmake\ncmake -B b -C all.cmake -DUSE_GPU=OFF\n");
    assert_eq!(tree.findings(&[]), ["other.sh:2 error missing-option -DUSE_GPU"]);
}

#[test]
fn one_leg_may_opt_out_of_the_tests() {
    let code = format!("{PROJECT}include(CTest)\nadd_test(NAME a COMMAND a)\n");
    for (ctest, count) in [("ctest", 0), ("ctest --no-tests=error", 1)] {
        let workflow = format!(
            "on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n    strategy:
      matrix: {{flags: [-DUSE_GPU=ON, -DBUILD_TESTING=OFF]}}\n    steps:
      - run: cmake -B b ${{{{ matrix.flags }}}} && {ctest} --test-dir b\n"
        );
        let tree = Tree::new(&[("CMakeLists.txt", &code), (".github/workflows/ci.yml", &workflow)]);
        assert_eq!(tree.findings(&[]).len(), count, "{ctest}");
    }
}
