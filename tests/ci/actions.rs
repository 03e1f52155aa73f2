use super::{WORKFLOW, assert_job, assert_marks, workflow};

#[test]
fn a_retried_command_is_checked() {
    assert_job(
        r"
steps:
  - uses: nick-fields/retry@v3
    with:
      command: cmake -B build -DTERN_CDUA=ON  @unknown-option",
    );
}

#[test]
fn a_project_describes_an_action_of_its_own() {
    let schema = r#"version = 1
[[action]]
uses = ["acme/configure"]
inputs.options.prefix = "-D"
inputs.speed.choices = ["fast", "slow"]
run = "cmake -B build -DTERN_TESTS=ON ${{ inputs.options }}"
shell = "none""#;
    let job = workflow(
        r"
steps:
  - uses: acme/configure@v1
    with:
      speed: quick  @invalid-value
      options: >-
        TERN_CDUA=ON  @unknown-option
        TERN_TESTS=ON  @duplicate-option",
    );
    assert_marks(&[
        ("flaglint.toml", "schemas = ['acme.toml']"),
        ("acme.toml", schema),
        (WORKFLOW, &job),
    ]);
}

#[test]
fn a_toolkit_version_is_judged_by_the_pinned_release() {
    let job = |release: &str, mark: &str| {
        format!(
            r"
strategy:
  matrix:
    cuda:
      - 12.4.1
      - 12.6.2{mark}
steps:
  - uses: Jimver/cuda-toolkit@{release}
    with:
      cuda: ${{{{ matrix.cuda }}}}"
        )
    };
    assert_job(&job("v0.2.16", "  @unsupported-version"));
    assert_job(&job("v0.2.19", ""));
    assert_job(&job("v9.0.0", ""));
}

#[test]
fn cibuildwheel_hands_its_environment_to_the_backend() {
    let job = workflow(
        r#"
steps:
  - uses: pypa/cibuildwheel@v3
    env:
      CIBW_ENVIRONMENT: CMAKE_ARGS="-DTERN_CDUA=ON"  @unknown-option"#,
    );
    let package = "[build-system]\nbuild-backend = 'scikit_build_core.build'";
    assert_marks(&[(WORKFLOW, &job), ("pyproject.toml", package)]);
}

#[test]
fn an_upload_needs_its_file_unless_a_step_may_have_fetched_it() {
    let job = |between: &str, mark: &str| {
        format!(
            r"
steps:
  - run: cmake -B build -DBUILD_SHARED_LIBS=OFF && cmake --build build{between}
  - uses: actions/upload-artifact@v4
    with:
      path: build/libtern.so{mark}"
        )
    };
    assert_job(&job("", "  @missing-artifact"));
    assert_job(&job("\n  - uses: actions/download-artifact@v4", ""));
}

#[test]
fn a_downloaded_build_folder_may_be_configured() {
    let workflow = |folder: &str, mark: &str| {
        format!(
            "on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: {{path: {folder}}}
      - run: cmake -B build
      - run: ctest --test-dir build{mark}\n"
        )
    };
    for text in [workflow("build", ""), workflow("data", "  @missing-artifact")] {
        super::assert_marks(&[(".github/workflows/ci.yml", &text)]);
    }
}
