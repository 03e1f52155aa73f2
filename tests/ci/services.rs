use super::{assert_marks, commands};

#[test]
fn gitlab_jobs_extend_templates_of_other_files() {
    let main = r"include: [ci/*.yml, { local: .gitlab/more.yml }]
variables:
  FLAGS: -DTERN_CUDA=$CUDA -DTERN_ROCM=ON
  CUDA: 'ON'
.build:
  script:
    - cmake -B build $FLAGS $EXTRA";
    let job = |name: &str, flag: &str| {
        format!(
            "{name}:\n  extends: .build\n  variables:\n    CUDA: 'OFF'\n    EXTRA: {flag}  @unknown-option"
        )
    };
    assert_marks(&[
        (".gitlab-ci.yml", main),
        ("ci/linux.yml", &job("linux", "-DTERN_TSETS=ON")),
        (".gitlab/more.yml", &job("more", "-DTERN_TETSS=ON")),
    ]);
}

#[test]
fn gitlab_matrices_and_rules_set_variables() {
    assert_marks(&[(
        ".gitlab-ci.yml",
        r"build:
  parallel:
    matrix:
      - BACKEND:
          - -DTERN_CUDA=ON
          - -DTERN_RCOM=ON  @unknown-option
  rules:
    - if: $CI_COMMIT_TAG
      variables: { EXTRA: -DTERN_TSETS=ON }  @unknown-option
  script:
    - mkdir build
    - cd build
    - cmake .. $BACKEND $EXTRA",
    )]);
}

#[test]
fn circleci_passes_parameters_to_commands() {
    assert_marks(&[(
        ".circleci/config.yml",
        r"version: 2.1
commands:
  configure:
    parameters: { flags: { type: string, default: '' } }
    steps:
      - run: cmake -B build << parameters.flags >>
jobs:
  build:
    docker: [{ image: ubuntu }]
    steps:
      - checkout
      - configure: { flags: -DTERN_CDUA=ON }  @unknown-option",
    )]);
}

#[test]
fn travis_rows_stay_apart() {
    assert_marks(&[(
        ".travis.yml",
        r#"env:
  - CUDA=-DTERN_CUDA=ON
  - ROCM=-DTERN_ROCM=ON
jobs:
  include:
    - env: CUDA="-DTERN_CDUA=ON"  @unknown-option
script:
  - cmake -B build $CUDA $ROCM"#,
    )]);
}

#[test]
fn appveyor_runs_batch_and_powershell() {
    assert_marks(&[(
        "appveyor.yml",
        r"environment:
  matrix:
    - FLAGS: -DTERN_CDUA=ON  @unknown-option
build_script:
  - cmake -B one %FLAGS%
  - ps: cmake -B two -DTERN_RCOM=ON  @unknown-option",
    )]);
}

#[test]
fn services_that_only_list_commands() {
    let typo = "cmake -B build -DTERN_CDUA=ON  @unknown-option";
    assert_marks(&[
        (".cirrus.yml", &format!("linux_task:\n  build_script: {typo}")),
        (".buildkite/pipeline.yml", &format!("steps:\n  - command: {typo}")),
        (".drone.yml", &format!("steps:\n  - commands:\n      - {typo}\n---\nkind: secret")),
        (
            "bitbucket-pipelines.yml",
            &format!("pipelines:\n  default:\n    - step:\n        script:\n          - {typo}"),
        ),
    ]);
}

#[test]
fn bazel_ci_composes_commands_and_runs_the_script_of_its_system() {
    let presubmit = r"matrix:
  flags:
    eager: [--keep_giong]  @unknown-option
tasks:
  linux:
    platform: ubuntu2204
    shell_commands: [bazel clean]
    batch_commands: [bazel shutdown]
    test_flags: ${{ flags }}
    test_targets: [//...]";
    let tree = assert_marks(&[(".bazelci/presubmit.yml", presubmit), ("MODULE.bazel", "")]);
    assert_eq!(commands(&tree), [".: bazel clean", ".: bazel test --keep_giong -- //..."]);
}

#[test]
fn gitlab_refers_to_included_scripts_and_uploads_artifacts() {
    let main = r"include: ci/shared.yml
build:
  script:
    - !reference [.configure, script]
    - cmake --build build
  artifacts:
    paths: [build/libtern.so]  @missing-artifact";
    let shared = ".configure:\n  script: cmake -B build -DBUILD_SHARED_LIBS=OFF";
    assert_marks(&[(".gitlab-ci.yml", main), ("ci/shared.yml", shared)]);
}

#[test]
fn circleci_steps_share_what_they_write_to_the_start_file() {
    assert_marks(&[(
        ".circleci/config.yml",
        r"jobs:
  build:
    steps:
      - run: echo 'export FLAGS=-DTERN_CDUA=ON' >> $BASH_ENV  @unknown-option
      - run: cmake -B build $FLAGS",
    )]);
}

#[test]
fn a_gitlab_job_gets_the_build_folder_of_an_earlier_stage() {
    let project = format!(
        "{}if(TERN_TESTS AND NOT TERN_CUDA)\nmessage(FATAL_ERROR \"Tests need CUDA\")\nendif()",
        super::PROJECT
    );
    let pipeline = "variables: {OUT: build}
configure:
  stage: build
  script: cmake -B build -DTERN_CUDA=ON
  artifacts: {paths: [$OUT/]}
later:
  script: cmake -B build -DTERN_TESTS=ON
beside:
  stage: build
  script: cmake -B build -DTERN_TESTS=ON  @missing-option
unconnected:
  needs: []
  script: cmake -B build -DTERN_TESTS=ON  @missing-option";
    assert_marks(&[("CMakeLists.txt", &project), (".gitlab-ci.yml", pipeline)]);
}

#[test]
fn bazel_ci_tells_its_scripts_the_version() {
    let tasks = "tasks:
  linux:
    bazel: 6.x
    shell_commands:
      - if [ $(echo $USE_BAZEL_VERSION | cut -d. -f1) != 6 ]; then bazel build --enable_workspace //a; fi
    build_targets: [//b]";
    let tree = assert_marks(&[("WORKSPACE", ""), (".bazelci/presubmit.yml", tasks)]);
    assert_eq!(commands(&tree), [".: bazel build -- //b"]);
}

#[test]
fn travis_tells_each_job_its_compiler() {
    let text = r#"jobs:
  include:
    - env: FLAGS=-DTERN_CUDA=ON
    - compiler: hipcc
script:
  - if [ "$TRAVIS_COMPILER" = hipcc ]; then FLAGS="$FLAGS -DTERN_ROCM=ON"; fi
  - cmake -B build $FLAGS"#;
    let commands = super::commands(&super::assert_marks(&[(".travis.yml", text)]));
    assert_eq!(commands.len(), 1);
}

#[test]
fn a_bsd_is_not_linux() {
    let code = "if(CMAKE_SYSTEM_NAME STREQUAL Linux AND SNDIO)\nmessage(FATAL_ERROR no)\nendif()";
    let findings = |system: &str| {
        let text = format!("os: {system}\nscript: cmake -B build -DSNDIO=ON\n");
        crate::cmake::project(code, &[(".travis.yml", &text)]).findings(&[]).len()
    };
    assert_eq!([findings("linux"), findings("freebsd")], [1, 0]);
}

#[test]
fn a_section_may_run_tests_only_with_a_variable_that_nothing_sets() {
    let text = "build_script:
  - cmake -B build
test_script:
  - ps: if ($Env:RUN_TESTS) { ctest --test-dir build }";
    super::assert_marks(&[("appveyor.yml", text)]);
}
