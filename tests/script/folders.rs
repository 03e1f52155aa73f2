//! Whose project a command configures.

use super::{check, check_each};

#[test]
fn the_scripts_own_place() {
    check_each(
        "ci/run.sh",
        &[
            "R=$(cd \"$(dirname \"$0\")/..\" && pwd)\n\
             cd /tmp\n\
             cmake -S \"$R\" -DFOREIGN=1  <- unknown-option",
            "R=$(dirname \"$(readlink -f \"${BASH_SOURCE[0]}\")\")\n\
             cd /tmp\n\
             cmake \"$R/..\" -DFOREIGN=1  <- unknown-option",
            "cd \"$(git rev-parse --show-toplevel)\"\n\
             mkdir b; pushd b\n\
             cmake .. -DFOREIGN=1  <- unknown-option",
            "HERE=$PWD\ncd /tmp\ncmake \"$HERE/..\" -DFOREIGN=1  <- unknown-option",
        ],
    );
}

#[test]
fn the_project_under_its_name() {
    check_each(
        "ci.sh",
        &[
            "cmake -S $SRC/demo -B $OUT -DFOREIGN=1  <- unknown-option",
            "cd /src/demo/build\ncmake .. -DFOREIGN=1  <- unknown-option",
            "cd /tmp\n\
             git clone https://example.com/demo.git\n\
             cd demo\n\
             cmake . -DFOREIGN=1  <- unknown-option",
        ],
    );
}

#[test]
fn other_projects() {
    check_each(
        "ci.sh",
        &[
            "curl -L \"$URL\" | tar xz --strip-components=1\n\
             cmake -B b -DDEP_TESTS=OFF",
            "git checkout v0.9\n\
             cmake -B a -DDEMO_FORMER=ON\n\
             git checkout main\n\
             cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
            "git clone https://example.com/dep.git\ncd dep\ncmake -B b -DDEP_TESTS=OFF",
            "tar xf dep.tgz\nmkdir dep-1/b && cd dep-1/b\ncmake .. -DDEP_TESTS=OFF",
            "cd \"$(mktemp -d)\"\ncmake . -DDEP_TESTS=OFF",
            "cd \"$DEP\"\ncmake . -DDEP_TESTS=OFF",
            "git clone https://example.com/demo.git old\n\
             cd old\n\
             git checkout v1.0\n\
             cmake . -DDEMO_FORMER=ON",
            "(cd dep && cmake . -DDEP_TESTS=OFF)\n\
             cmake -B b -DDEMO_CDUA=ON  <- unknown-option",
        ],
    );
}

#[test]
fn a_script_beside_an_example_configures_it() {
    check(&[
        (
            "example/run.sh",
            "mkdir b; cd b\n\
             cmake .. -DEXAMPLE_FAST=ON\n\
             cmake .. -DEXAMPLE_FSAT=ON  <- unknown-option",
        ),
        (
            "example/CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.21)\n\
             project(example C)\n\
             option(EXAMPLE_FAST \"\" OFF)",
        ),
    ]);
}

#[test]
fn a_package_is_built_where_an_image_holds_it() {
    check(&[
        (
            "Dockerfile",
            "FROM python\nENV CMAKE_ARGS=-DDEMO_CDUA=ON  <- unknown-option\n\
             WORKDIR /app\nCOPY . .\nRUN pip install .",
        ),
        ("pyproject.toml", "[build-system]\nbuild-backend = \"scikit_build_core.build\""),
    ]);
}

#[test]
fn a_copied_repository_is_the_root_of_its_scripts() {
    let list = "cmake_minimum_required(VERSION 3.21)\nproject(egg C)\noption(EGG_FAST \"\" OFF)";
    check(&[
        ("lib/egg/ci/run.sh", "cmake -B b -DEGG_FAST=ON -DDEMO_CUDA=ON  <- unknown-option"),
        ("lib/egg/CMakeLists.txt", list),
        ("lib/egg/LICENSE", ""),
    ]);
}

#[test]
fn a_guessed_folder_does_not_make_a_project_of_a_subdirectory() {
    check(&[
        ("users/bird/run.sh", "cmake -S \"$PWD/source\" -B b -DBIRD_TESTS=ON"),
        ("source/CMakeLists.txt", "add_library(part part.c)"),
    ]);
}
