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
