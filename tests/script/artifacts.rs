//! What later steps of a script expect.

use super::{check, check_each};

#[test]
fn a_library_that_is_not_built() {
    check_each(
        "ci/run.sh",
        &[
            "cmake -B b\ncmake --build b\ncp b/libdemo.so out/  <- missing-artifact",
            "cmake -B b\ncmake --build b\ntar czf out.tgz b/libdemo.so  <- missing-artifact",
            "cmake -B b\n\
             cmake --build b\n\
             gh release upload v1 b/libdemo.so  <- missing-artifact",
            "cmake -B b\n\
             cmake --build b\n\
             aws s3 cp b/libdemo.so s3://bucket/  <- missing-artifact",
        ],
    );
}

#[test]
fn a_library_that_may_be_there() {
    check_each(
        "ci.sh",
        &[
            "cmake -B b\n\
             if ls b/libdemo.so; then cp b/libdemo.so out; fi",
            "cmake -B b\ncmake --build b\ncp b/libdemo.a out/",
            "cmake -B b\ncmake --build b\ncp b/libdemo.so out/ || true",
            "cmake -B b\n\
             cmake --build b\n\
             if [ -f b/libdemo.so ]; then cp b/libdemo.so out/; fi",
            "cmake -B b\ncmake --build b\n./link-it\ncp b/libdemo.so out/",
            "cmake -B b\ncmake --build b\naws s3 cp s3://bucket/x b/libdemo.so",
            "cmake -B b\n\
             cmake --build b\n\
             HAS=0\n\
             if [ -f b/libdemo.so ]; then HAS=1; fi\n\
             if [ $HAS = 1 ]; then cp b/libdemo.so out; fi",
            "cmake -B b $FLAGS\ncp b/libdemo.so out/",
        ],
    );
}

#[test]
fn tests_and_build_folders() {
    check_each(
        "ci.sh",
        &[
            "cmake -B b\n\
             cmake --build b\n\
             ./b/unit  <- missing-artifact",
            "cmake -B b -DDEMO_CUDA=ON\n\
             cmake -E rm -rf b\n\
             cmake -B b -DDEMO_ROCM=ON",
            "cmake -B b\nmake -C b test  <- missing-artifact",
            "cmake -B b\nninja -C out  <- missing-artifact",
            "cmake -B b\ncd b\nmake -j4",
            "cmake -B b -DDEMO_TESTS=ON\nmake -C b all test",
            "cmake -B b\nmake -C docs\nmake -C b",
        ],
    );
}

#[test]
fn a_wheel_that_is_not_built() {
    check(&[
        (
            "ci.sh",
            "python3 build.py\n\
             for wheel in build/dist/*.whl; do  <- missing-artifact\n\
             \x20 pip install \"$wheel\"\n\
             done\n\
             python3 build.py\n\
             twine upload build/dist/*  <- missing-artifact\n\
             pip install --no-index -f build/dist demo  <- missing-artifact",
        ),
        (
            "build.py",
            "import argparse, subprocess, sys\n\
             parser = argparse.ArgumentParser()\n\
             parser.add_argument(\"--build_wheel\", action=\"store_true\")\n\
             args = parser.parse_args()\n\
             subprocess.run([\"cmake\", \"-S\", \".\", \"-B\", \"build\"])\n\
             if args.build_wheel:\n\
             \x20   subprocess.run([sys.executable, \"setup.py\", \"bdist_wheel\"], cwd=\"build\")",
        ),
    ]);
}

#[test]
fn a_native_tool_needs_the_file_of_its_own_generator() {
    check_each(
        "build.sh",
        &[
            "cmake -B b -G Ninja\nmake -C b  <- missing-artifact",
            "cmake -B b -G 'Unix Makefiles'\ncd b\nninja  <- missing-artifact",
            "cmake -B b -G Ninja\nninja -C b",
            "cmake -B b -G Ninja\nmake -C b || ninja -C b",
            "cmake -B b -G Ninja\nmake -C b $OPTIONS",
        ],
    );
}

#[test]
fn a_finding_stands_at_the_command_that_a_variable_names() {
    check_each("ci.sh", &["RUN=ctest\ncmake -B b\ncd b\n$RUN  <- missing-artifact"]);
}

#[test]
fn a_branch_may_turn_the_tests_off() {
    check_each(
        "ci.sh",
        &[
            "T=ON\nif [ -n \"$SHIP\" ]; then T=OFF; fi\ncmake -B b -DDEMO_TESTS=$T\nctest --test-dir b",
        ],
    );
}
