use crate::ci::assert_marks;

#[test]
fn copies_and_clones_decide_whose_command_it_is() {
    assert_marks(&[(
        "docker/Dockerfile",
        r#"FROM ubuntu AS base
ARG FLAGS="-DTERN_CDUA=ON"  @unknown-option
RUN git clone https://example.com/other/zlib.git /zlib && cd /zlib && cmake . -DZLIB_COMPAT=ON
COPY . /src
WORKDIR /src/build
RUN cmake .. $FLAGS \
    # for the tests
    -DTERN_TSETS=ON  @unknown-option
FROM base
RUN ["cmake", "/src", "-DTERN_RCOM=ON"]  @unknown-option"#,
    )]);
}

#[test]
fn a_bound_folder_and_a_here_document() {
    assert_marks(&[(
        "Dockerfile",
        r"FROM ubuntu
RUN --mount=type=bind,target=/src <<EOF
cd /src
cmake -B /build -DTERN_CDUA=ON  @unknown-option
EOF",
    )]);
}

#[test]
fn the_start_command_may_build_a_volume() {
    let text = "FROM ubuntu\nWORKDIR /work\nCMD cmake -B build -DTERN_CDUA=ON  @unknown-option";
    assert_marks(&[("Dockerfile", text)]);
}

const WITH_ARGUMENTS: &str = "FROM ubuntu AS base
COPY . /src
FROM base AS amd
ARG FLAGS
RUN cmake -S /src -B /build -DTERN_ROCM=ON $FLAGS
FROM base
ARG FLAGS=-DTERN_TESTS=ON
RUN cmake -S /src -B /build $FLAGS";

#[test]
fn build_arguments_reach_the_stages_that_are_built() {
    let script = "docker build --build-arg FLAGS=-DTERN_CDUA=ON .  @unknown-option
docker build --build-arg FLAGS=-DTERN_CUDA=ON .
docker buildx build --build-arg OTHER=-DTERN_NONE=ON -f Dockerfile .
docker build --target amd --build-arg FLAGS=-DTERN_TSETS=ON .  @unknown-option
cmake -B build -DTERN_RCOM=ON  @unknown-option";
    assert_marks(&[("Dockerfile", WITH_ARGUMENTS), ("image.sh", script)]);
}

#[test]
fn an_action_gives_build_arguments_by_the_line() {
    let workflow = "on: push
jobs:
  image:
    runs-on: ubuntu-latest
    steps:
      - uses: docker/build-push-action@v6
        with:
          build-args: |
            VERSION=${{ vars.version }}
            FLAGS=-DTERN_TESTS=ON -DTERN_CDUA=ON  @unknown-option";
    assert_marks(&[("Dockerfile", WITH_ARGUMENTS), (".github/workflows/image.yml", workflow)]);
}

#[test]
fn a_subdirectory_is_not_taken_for_the_build_context() {
    assert_marks(&[
        (
            "tools/ci/Dockerfile",
            "FROM alpine\nADD . /source\nRUN cmake -S /source -B /b -DTERN_CUDA=ON -DTERN_RCOM=ON  @unknown-option",
        ),
        ("tools/CMakeLists.txt", "add_executable(tool tool.c)"),
    ]);
}
