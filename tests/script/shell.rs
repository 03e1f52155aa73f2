//! How flags reach a command in a shell script.

use super::{PROJECT, check, check_each};
use crate::support::Tree;

#[test]
fn variables_and_arrays() {
    check_each(
        "ci.sh",
        &[
            "o=(DEMO_CDUA=ON); cmake -B b \"${o[@]/#/-D}\"  <- unknown-option",
            "b=gpu\n\
             cmake -B b -DDEMO_{BACKEND=$b,TESTS=ON}",
            "cmake -B b ${A:+-DDEMO_CUDNN=ON} ${B:+-DDEMO_CUDA=ON} ${C:+-DDEMO_RCOM=ON}  <- unknown-option",
            "read -r -d '' F <<E || true\n\
             -DDEMO_CDUA=ON  <- unknown-option\n\
             E\n\
             cmake -B b $F",
            "declare -A m=([a]=-DDEMO_CUDA=ON)\n\
             m[b]=-DDEMO_CDUA=ON  <- unknown-option\n\
             for k in \"${!m[@]}\"; do cmake -B $k ${m[$k]}; done",
            "a=(-DDEMO_CUDNN=ON)\n\
             add() { local -n r=$1; r+=(-DDEMO_CUDA=ON); }\n\
             add a\n\
             cmake -B b \"${a[@]}\"",
            "F=\"-DDEMO_CDUA=ON -DDEMO_TESTS=ON\"  <- unknown-option\ncmake -B b $F",
            "a=(-DDEMO_TESTS=ON)\n\
             a+=(-DDEMO_CDUA=ON)  <- unknown-option\n\
             cmake -B b \"${a[@]}\"",
            "a=(-DDEMO_CDUA=ON)  <- unknown-option\ncmake -B b ${a[@]+\"${a[@]}\"}",
            "B=${B:-gpuu}  <- invalid-value\ncmake -B b -DDEMO_BACKEND=$B",
            ": \"${B:=gpuu}\"  <- invalid-value\ncmake -B b -DDEMO_BACKEND=$B",
            "read -ra a <<< \"-DDEMO_TESTS=ON -DDEMO_CDUA=ON\"  <- unknown-option\n\
             cmake -B b \"${a[@]}\"",
            "mapfile -t a <<E\n-DDEMO_CDUA=ON  <- unknown-option\nE\ncmake -B b \"${a[@]}\"",
            "F=\"-DDEMO_TESTS=ON -DDEMO_CDUA=ON\"  <- unknown-option\n\
             IFS=,\n\
             unset IFS\n\
             cmake -B b $F",
            "set -- -DDEMO_CDUA=ON \"$@\"  <- unknown-option\ncmake -B b \"$@\"",
            "F=-DDEMO_CDUA=ON\nF=-DDEMO_CUDA=ON\ncmake -B b $F",
            "(F=-DDEMO_CDUA=ON)\ncmake -B b $F",
        ],
    );
}

#[test]
fn substitutions_and_filters() {
    check_each(
        "ci.sh",
        &[
            "cmake -B b $([ \"$A\" = 1 ] && echo -DDEMO_CDUA=ON)  <- unknown-option",
            "f() { if [ \"$A\" = 1 ]; then echo -DDEMO_CUDA=ON; else\n\
             echo -DDEMO_RCOM=ON; fi; }  <- unknown-option\n\
             F=$(f)\n\
             cmake -B b $F",
            "cmake -B b $([ $A ] && echo -DDEMO_CUDA=ON) $([ $B ] && echo -DDEMO_ROCM=ON)",
            "F=$(echo -DDEMO_CDUA=ON)  <- unknown-option\ncmake -B b $F",
            "f() { echo -DDEMO_CDUA=ON; }  <- unknown-option\ncmake -B b $(f)",
            "F=$(cat <<E\n-DDEMO_CDUA=ON  <- unknown-option\nE\n)\ncmake -B b $F",
            "B=$(echo GPU | tr A-Z a-z)\ncmake -B b -DDEMO_BACKEND=$B",
            "B=$(echo gpuu.1 | cut -d. -f1)  <- invalid-value\ncmake -B b -DDEMO_BACKEND=$B",
            "B=$(echo gpuu-x | sed 's/-x//')  <- invalid-value\ncmake -B b -DDEMO_BACKEND=$B",
            "a=(-DDEMO_CDUA=ON \"-GUnix Makefiles\")  <- unknown-option\n\
             eval cmake -B b $(printf '%q ' \"${a[@]}\")",
        ],
    );
}

#[test]
fn wrappers() {
    check_each(
        "ci.sh",
        &[
            "CMAKE=$(command -v cmake3 || command -v cmake)\n\
             \"$CMAKE\" -B b -DDEMO_CDUA=ON  <- unknown-option",
            "cmake -E chdir b cmake -E env CC=gcc cmake .. -DDEMO_CDUA=ON  <- unknown-option",
            "export CIBW_BEFORE_ALL=\"cmake -S {project} -DDEMO_CDUA=ON\"  <- unknown-option\n\
             cibuildwheel",
            "sudo -E cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
            "env CC=gcc cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
            "CC=gcc time cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
            "timeout 60 nice -n 5 cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
            "emcmake cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
            "conda run -n x cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
            "with_retries 3 cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
            "$SUDO cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
            "nix develop -c cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
            "\"${CMAKE:-cmake}\" -B b -DDEMO_CDUA=ON  <- unknown-option",
            "$CMAKE_COMMAND -B b -DDEMO_CDUA=ON  <- unknown-option",
            "$(which cmake) -B b -DDEMO_CDUA=ON  <- unknown-option",
            "run() { echo \"$*\"; \"$@\"; }\nrun cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
            "echo cmake -B b -DDEMO_CDUA=ON",
            "assert_fails cmake -B b -DDEMO_CDUA=ON",
        ],
    );
}

#[test]
fn shells_and_containers() {
    check_each(
        "ci.sh",
        &[
            "docker run -v $PWD:/w image cmake -S /w -B /tmp/b -DDEMO_CUDA=ON\n\
             docker run -v $PWD:/w image cmake -S /w -B /tmp/b -DDEMO_ROCM=ON",
            "nix-shell --run \"cmake -B b -DDEMO_CDUA=ON\"  <- unknown-option",
            "docker compose run build cmake -B b -DDEMO_CUDA=ON -DDEMO_CDUA=ON  <- unknown-option",
            "bash -ec \"cmake -B b -DDEMO_CDUA=ON\"  <- unknown-option",
            "bash <<E\ncmake -B b -DDEMO_CDUA=ON  <- unknown-option\nE",
            "F=-DDEMO_CDUA=ON  <- unknown-option\n\
             docker run -e F=$F -v \"$PWD\":/w -w /w image sh -c 'cmake -B b $F'",
            "docker run -d --name c -v $PWD:/w image\n\
             docker exec -w /w c cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
            "cat > notes.txt <<E\ncmake -B b -DDEMO_CDUA=ON\nE",
        ],
    );
}

#[test]
fn functions() {
    check_each(
        "ci.sh",
        &[
            "f() { local b=$1; shift; cmake -B \"$b\" \"$@\"; }\n\
             f out -DDEMO_CDUA=ON  <- unknown-option",
            "unused() {\n  cmake -B b -DDEMO_TESTS=ON -DDEMO_CDUA=ON  <- unknown-option\n}",
            "long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_long_name() { :; }\n\
             cmake -B b",
        ],
    );
}

#[test]
fn a_called_script_gets_arguments_and_exported_variables() {
    check(&[
        (
            "ci.sh",
            "export B=gpuu  <- invalid-value\n\
             HIDDEN=-DDEMO_RCOM=ON\n\
             ./tools/configure -DDEMO_CDUA=ON  <- unknown-option",
        ),
        ("tools/configure", "#!/bin/sh\ncmake -B b -DDEMO_BACKEND=$B $HIDDEN \"$@\""),
    ]);
}

#[test]
fn a_sourced_script_shares_its_variables() {
    check(&[
        (
            "ci/run.sh",
            ". \"$(dirname \"$0\")/settings.sh\"\n\
             if [ -n \"$V\" ]; then set -x; fi\n\
             cmake -B b -DDEMO_BACKEND=$B",
        ),
        (
            "ci/settings.sh",
            "if [ -n \"$GPU\" ]; then\n  N=gpuu  <- invalid-value\nelse\n  N=cpu\nfi\nB=$N",
        ),
    ]);
}

#[test]
fn a_sourced_function_reads_the_callers_variables() {
    check(&[
        (
            "ci.sh",
            "B=cpu\n\
             if [ -n \"$GPU\" ]; then\n\
             \x20 B=gpuu  <- invalid-value\n\
             fi\n\
             source ./library.sh\n\
             do_build",
        ),
        ("library.sh", "do_build() { cmake -B b -DDEMO_BACKEND=$B; }"),
    ]);
}

#[test]
fn broken_commands() {
    check_each(
        "ci.sh",
        &[
            "export F=-DDEMO_CUDA=ON -DDEMO_TESTS=ON  <- malformed-argument\n\
             cmake -B b $F",
            "#!/bin/zsh\n\
             a=(-DDEMO_CUDNN=ON -DDEMO_CUDA=ON)\n\
             cmake -B b $a",
            "a=(-DDEMO_CUDA=ON -DDEMO_TESTS=ON)\n\
             cmake -B b $a  <- malformed-argument",
            "cmake -B b\n  -DDEMO_CUDA=ON  <- malformed-argument",
            "cmake -B b \\   <- malformed-argument\n  -DDEMO_CUDA=ON",
            "cmake -B b \\\n  # why\n  -DDEMO_CUDA=ON  <- malformed-argument",
            "cmake -B b -DCMAKE_CUDA_ARCHITECTURES=80;90  <- malformed-argument",
            "cmake -B b -DDEMO_BACKEND=\"cpu  <- syntax-error",
            "if true; then  <- syntax-error\n  cmake -B b",
        ],
    );
}

#[test]
fn text_that_no_shell_reads_is_no_syntax_error() {
    check_each(
        "ci.sh",
        &[
            "$ cmake -B b -DCMAKE_PREFIX_PATH=<path>",
            "cmake -B b\nexit 0\n(( ` \"",
            "cmake -B b\nrun %(arguments)s",
        ],
    );
}

#[test]
fn a_failure_that_the_script_wants() {
    check_each(
        "ci.sh",
        &[
            "set +e\n\
             cmake -B b -DDEMO_CDUA=ON\n\
             rc=$?\n\
             set -e\n\
             test $rc -ne 0",
            "cmake -B b -DDEMO_CDUA=ON || rc=$?\n\
             if [ \"$rc\" -eq 0 ]; then exit 1; fi",
            "! cmake -B b -DDEMO_CDUA=ON",
            "if cmake -B b -DDEMO_CDUA=ON; then exit 1; fi",
            "cmake -B b -DDEMO_CDUA=ON && exit 1",
            "cmake -B b -DDEMO_CDUA=ON || exit 1  <- unknown-option",
        ],
    );
}

#[test]
fn commands_that_share_a_wrapper_are_counted_apart() {
    let script =
        "retry() { \"$@\" || \"$@\"; }\nretry cmake -B a\nretry cmake -B b\nretry cmake -B c";
    let tree = Tree::new(&[("CMakeLists.txt", PROJECT), ("ci.sh", script)]);
    assert_eq!(tree.json("check", &["ci.sh"])["summary"]["commands"], 3);
}

#[test]
fn a_placeholder_for_the_user_is_an_unknown_value() {
    let build = "cmake -B build -DCMAKE_TOOLCHAIN_FILE=@/a.cmake -DDEMO_CDUA=ON  <- unknown-option";
    let batch =
        format!("@SET NDK=<your ndk, such as \"E:\\ndk\">\n{}", build.replace('@', "%NDK%"));
    check(&[("build.cmd", &batch)]);
    check(&[("build.sh", &format!("export NDK=<your ndk>\n{}", build.replace('@', "$NDK")))]);
}

#[test]
fn lines_that_end_in_carriage_returns_alone_are_named_as_the_cause() {
    for path in ["build.sh", "build", "build.ps1", "build.bat", "Dockerfile"] {
        let tree = Tree::new(&[("CMakeLists.txt", PROJECT), (path, "#!/bin/sh\rcmake -B build\r")]);
        let errors = String::from_utf8(tree.run(&["check"]).stderr).unwrap();
        assert!(errors.contains("carriage returns alone"), "{path}: {errors}");
    }
}

#[test]
fn commands_that_a_wrapper_runs_stand_where_they_are_written() {
    let script =
        "spawn() { \"$@\"; }\nTOOL=$(command -v cmake)\nspawn $TOOL -B one\nspawn $TOOL -B two";
    let tree = Tree::new(&[("CMakeLists.txt", PROJECT), ("build.sh", script)]);
    assert_eq!(tree.json("check", &[])["summary"]["commands"], 2);
}

#[test]
fn an_option_among_unknown_arguments_has_its_value_there() {
    let configure = r#"while [ $# -ne 0 ]; do
  case "$1" in
    -D) shift; FLAGS="$FLAGS -D $1" ;;
    --cuda) FLAGS="$FLAGS -DDEMO_CDUA=ON" ;;  <- unknown-option
  esac
  shift
done
cmake -B build $FLAGS"#;
    super::check(&[
        ("ci.sh", "./configure.sh $MORE --cuda"),
        ("configure.sh", &format!("FLAGS=\n{configure}")),
    ]);
}

#[test]
fn a_change_of_case_keeps_each_letter_in_its_place() {
    for upper in ["${o^^}", "$(echo $o | tr a-z A-Z)"] {
        let tree = Tree::new(&[("CMakeLists.txt", PROJECT)]);
        tree.write("ci.sh", format!("o=use_demo_cdua\nu={upper}\ncmake -B b -D${{u:4}}=ON\n"));
        let finding = &tree.json("check", &[])["diagnostics"][0];
        assert_eq!((&finding["line"], &finding["column"]), (&1.into(), &7.into()), "{finding}");
    }
}
