//! Logs, as CI services print them.

use super::check_each;

#[test]
fn github() {
    check_each(
        "ci.log",
        &[
            "2026-03-02T12:00:09.5511820Z ##[group]Run cmake -B b \\\n\
             2026-03-02T12:00:09.5511820Z \x1b[36;1mcmake -B b \\\x1b[0m\n\
             2026-03-02T12:00:09.5511820Z \x1b[36;1m  -DDEMO_CDUA=ON\x1b[0m  <- unknown-option\n\
             2026-03-02T12:00:09.5511820Z shell: /usr/bin/bash -e {0}\n\
             2026-03-02T12:00:09.5511820Z ##[endgroup]",
            "##[group]Run cmake -B b $F\n\
             cmake -B b $F\n\
             shell: /usr/bin/bash -e {0}\n\
             env:\n\
             \x20 F: -DDEMO_CDUA=ON  <- unknown-option\n\
             ##[endgroup]",
            "Run cmake -B b `\n\
             \x20 cmake -B b `\n\
             \x20   -DDEMO_CDUA=ON  <- unknown-option\n\
             \x20 shell: C:\\pwsh.EXE -command \". '{0}'\"",
            "linux\tBuild\t2026-03-02T12:00:09.5511820Z + cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
            "Run cmake -B b -DDEMO_CUDNN=ON \\\n-- Configuring done",
            "+ cmake -B b -DDEMO_BACKEND=***",
        ],
    );
}

#[test]
fn other_services() {
    check_each(
        "ci.log",
        &[
            "2026-03-02T12:00:09.5511820Z ##[command]\"C:\\Program Files\\CMake\\bin\\cmake.exe\" -B b -DDEMO_CDUA=ON  <- unknown-option",
            "2026-03-02T12:00:09.5511820Z Script contents:\n\
             2026-03-02T12:00:09.5511820Z cmake -B b -DDEMO_CDUA=ON -DDEMO_BACKEND=$B  <- unknown-option",
            "\x1b[8mha:////4Pq=\x1b[0m[Pipeline] sh\n\
             12:00:01  + cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
            "[2026-03-02T11:30:01.412Z] [linux] + cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
            "section_start:1:script\r\x1b[0K\x1b[32;1m$ cmake -B b -DDEMO_CDUA=ON\x1b[0;m  <- unknown-option",
            "2026-03-02T12:00:09.5511820Z 01O $ cmake -B b -DDEMO_CUDNN=ON \\ # collapsed multi-line command",
            "\x1b_bk;t=1700000000\x07+ cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
            "\x1b_bk;t=1700000000\x07\x1b[90m$\x1b[0m cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
            "[12:00:00]W:\t [Step 1/2] + cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
            "#!/bin/bash -eo pipefail\ncmake -B b \\\n  -DDEMO_CDUA=ON  <- unknown-option",
            "builder-1  | + cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
        ],
    );
}

#[test]
fn image_builds() {
    check_each(
        "ci.log",
        &[
            "#8 [build 4/6] RUN --mount=type=cache,target=/c cmake --frehs .  <- unknown-option",
            "Step 4/6 : RUN cmake --frehs .  <- unknown-option",
            "#8 0.412 + cmake --frehs .  <- unknown-option",
            "#8 [4/6] RUN cmake -B b -DDEP_TESTS=OFF",
        ],
    );
}

#[test]
fn prompts_and_traces() {
    check_each(
        "ci.log",
        &[
            "+ cmake -B b -DDEMO_CUDNN=ON -DDEMO_CU",
            "[command]/bin/bash -c set -e; true && cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
            "2026-03-02 09:20:11,402 build [INFO] - Running: cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
            "PS C:\\work> & cmake -B b \"-DDEMO_CDUA=ON\"  <- unknown-option",
            "C:\\work>cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
            "(venv) me@box:~/demo$ cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
            "+ci.sh:3> cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
            "+ CC=gcc cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
            "+ cmake -B b '-DCMAKE_INSTALL_PREFIX=a'\\''b c'\\''' -DDEMO_CDUA=ON  <- unknown-option",
            "+ cd /home/runner/work/demo/demo/build\n\
             + cmake .. -DFOREIGN=1  <- unknown-option",
            "+ git clone https://example.com/dep\n+ cd dep\n+ cmake . -DDEP_TESTS=OFF",
        ],
    );
}

#[test]
fn output_is_no_command() {
    check_each(
        "ci.log",
        &[
            "  cmake [options] -S <path-to-source> -B <path-to-build>",
            "bazel failed with -1",
            "cmake is already the newest version - nothing to do",
            "/usr/bin/cmake -S/x -B/x/b --check-build-system CMakeFiles/Makefile.cmake 0",
            "+ echo cmake -B b -DDEMO_CDUA=ON",
            "+ cmake -B b -G Unix Makefiles -DCMAKE_C_FLAGS=-g -O0 -Wall",
        ],
    );
}

#[test]
fn a_command_of_too_many_words_names_the_limit() {
    let log = format!("+ cmake -B b{}\n", " -DA=1".repeat(300_000));
    let output = crate::support::Tree::new(&[("ci.log", &log)]).run(&["check", "ci.log"]);
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(printed.contains("limit of 64 MiB"), "{printed}");
}
