//! The order in which the cache is filled.

use super::{BACKENDS, assert_configures, project, scripted, typed};

#[test]
fn a_script_beats_only_what_it_forces() {
    let tree = project(
        BACKENDS,
        &[
            ("force.cmake", "set(USE_CUDA OFF CACHE BOOL \"\" FORCE)\n"),
            ("base.cmake", "set(USE_CUDA OFF CACHE BOOL \"\")\n"),
            ("gpu.cmake", "set(USE_CUDA ON CACHE BOOL \"\")\ninclude(base.cmake)\n"),
            ("plain.cmake", "set(USE_CUDA ON)\n"),
        ],
    );
    assert_configures(
        &tree,
        &[
            ("-DUSE_CUDA=ON -C force.cmake", "warning overridden-option -DUSE_CUDA"),
            ("-DUSE_CUDA=ON -C base.cmake", ""),
            ("-C gpu.cmake", ""),
            ("-C gpu.cmake -UUSE_C* -DUSE_ROCM=ON", ""),
            ("-C plain.cmake", "warning ineffective-option USE_CUDA"),
        ],
    );
}

#[test]
fn a_build_folder_keeps_its_cache_until_it_is_emptied() {
    let tree = project(BACKENDS, &[]);
    let script = |between: &str, flags: &str| {
        let text =
            format!("cmake -B b -DUSE_CUDA=ON\n{between}\ncmake -B b -DUSE_ROCM=ON {flags}\n");
        scripted(&tree, &text)
    };
    assert_eq!(script("", ""), ["ci.sh:3 error conflicting-options -DUSE_ROCM"]);
    assert_eq!(script("rm -rf b", ""), [""; 0]);
    assert_eq!(script("rm b/CMakeCache.txt", ""), [""; 0]);
    assert_eq!(script("", "--fresh"), [""; 0]);
}

#[test]
fn a_build_folder_keeps_its_generator() {
    let script = "cmake -B b -G Ninja\ncmake -B b -G 'Unix Makefiles'\n";
    assert_eq!(scripted(&project("", &[]), script), ["ci.sh:2 error conflicting-options -G"]);
}

#[test]
fn a_generated_toolchain_is_not_missing() {
    let tree = project("", &[(".gitmodules", "[submodule \"sdk\"]\n\tpath = sdk\n")]);
    assert_configures(
        &tree,
        &[
            ("--toolchain conan_toolchain.cmake", ""),
            ("--toolchain sdk/board.cmake", ""),
            ("--toolchain board.cmake", "error missing-file --toolchain"),
        ],
    );
}

#[test]
fn a_computed_default_stays_in_the_cache() {
    let tree = project(
        "option(ALL \"\")\noption(TOOL \"\" ${ALL})\nif(TOOL)\nadd_custom_target(tool)\nendif()\n",
        &[],
    );
    let second = "cmake -B b -DALL=OFF\ncmake --build b -t tool\n";
    let missing = ["ci.sh:4 error missing-artifact -DTOOL"];
    assert_eq!(scripted(&tree, &format!("cmake -B b -DALL=ON\n{second}")), [""; 0]);
    assert_eq!(
        scripted(&tree, &format!("cmake -B b -DALL=ON\ncmake -E rm -rf b\n{second}")),
        missing
    );
}

#[test]
fn a_script_reads_the_definitions_to_its_left() {
    let tree = project(BACKENDS, &[("ci.cmake", "set(USE_CUDA \"${GPU}\" CACHE BOOL \"\")\n")]);
    assert_configures(
        &tree,
        &[
            ("-DGPU=ON -C ci.cmake", ""),
            ("-C ci.cmake -DGPU=ON", "warning ineffective-option -DGPU"),
        ],
    );
}

#[test]
fn a_flag_given_in_the_wrong_way_is_told_the_right_one() {
    let reading = ("ci.cmake", "set(USE_CUDA \"${GPU}\" CACHE BOOL \"\")\n");
    let tree = project(BACKENDS, &[reading, ("plain.cmake", "set(USE_CUDA ON)\n")]);
    for (command, help) in [
        ("cmake -B build -C ci.cmake -DGPU=ON", "move it before the `-C`, or remove it"),
        ("cmake -B build -C plain.cmake", "add `CACHE` with a type, or remove it"),
    ] {
        assert_eq!(tree.json("check", &["--", command])["diagnostics"][0]["help"], help);
    }
}

#[test]
fn the_case_of_a_files_name_matters_on_linux() {
    let tree = project("", &[("ports/ARM.cmake", "")]);
    let on = |system| typed(&tree, &["--os", system], "cmake -B b --toolchain ports/arm.cmake");
    assert_eq!(on("linux"), ["error missing-file --toolchain"]);
    assert_eq!(on("macos"), [""; 0]);
}

#[test]
fn another_projects_build_leaves_the_cache_alone() {
    let tree =
        project("option(A \"\" OFF)\nif(A AND NOT B)\nmessage(FATAL_ERROR no)\nendif()\n", &[]);
    let after =
        |flag: &str| scripted(&tree, &format!("(cd $DIR; cmake . {flag})\ncmake -B b -DA=ON\n"));
    assert_eq!(after("-DOTHER_TESTS=OFF"), ["ci.sh:2 error missing-option -DA"]);
    assert_eq!(after("-DB=ON"), [""; 0]);
}
