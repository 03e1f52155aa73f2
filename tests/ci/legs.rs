//! What sets one leg of a job apart from the others.

use super::{assert_job, assert_marks};

#[test]
fn legs_that_differ_in_nothing_that_is_read_are_all_named() {
    let tree = assert_job(
        "strategy:
  matrix:
    python: [a, b]
    flags:
      - -DTERN_CUDA=ON
      - -DTERN_CDUA=ON  @unknown-option
steps:
  - run: cmake -B build ${{ matrix.flags }}",
    );
    let jobs = tree.json("list", &[]).to_string();
    for leg in ["a, -DTERN_CUDA", "a, -DTERN_CDUA", "b, -DTERN_CUDA", "b, -DTERN_CDUA"] {
        assert!(jobs.contains(leg), "{jobs}");
    }
}

#[test]
fn a_value_that_only_an_inner_template_reads_tells_calls_apart() {
    let pipeline = "parameters:
  - name: kinds
    type: object
    default: [plain, cuda]
jobs:
  - ${{ each kind in parameters.kinds }}:
    - job: build
      steps:
        - template: steps.yml
          parameters: {gpu: '${{ kind }}'}";
    let steps = "parameters: {gpu: none}
steps:
  - bash: cmake -B build
  - ${{ if eq(parameters.gpu, 'cuda') }}:
    - bash: cmake -B build -DTERN_CDUA=ON  @unknown-option";
    assert_marks(&[("azure-pipelines.yml", pipeline), ("steps.yml", steps)]);
}

#[test]
fn what_a_conditional_step_exports_is_layering() {
    assert_job(
        r#"strategy:
  matrix: {kind: [a, b, c]}
steps:
  - if: matrix.kind == 'a'
    run: echo 'EXTRA=-DTERN_CUDA=OFF' >> $GITHUB_ENV
  - run: if [ ${{ matrix.kind }} = b ]; then echo 'EXTRA=-DTERN_CUDA=0' >> $GITHUB_ENV; fi
  - run: cmake -B build -DTERN_CUDA=ON $EXTRA"#,
    );
}

#[test]
fn a_variable_that_a_leg_names_belongs_to_that_leg() {
    assert_job(
        "env: {FULL: -DTERN_CUDA=ON -DTERN_TESTS=ON, SMALL: -DTERN_CUDA=OFF}
strategy:
  matrix:
    mode: [$FULL, $SMALL]
    feature: [-DTERN_TESTS=ON, -DTERN_ROCM=OFF]
steps:
  - run: cmake -B build ${{ matrix.mode }} ${{ matrix.feature }}",
    );
}

#[test]
fn a_driver_may_be_run_as_a_module() {
    let driver = "import argparse\nargparse.ArgumentParser().parse_args()";
    let job = super::workflow(
        "steps:
  - run: python -m tools.build_all --fast  @unknown-option
  - run: PYTHONPATH=src python -m tern.build --fast  @unknown-option
  - run: python -m build --wheel",
    );
    assert_marks(&[
        ("tools/build_all.py", driver),
        ("src/tern/build.py", driver),
        (super::WORKFLOW, &job),
    ]);
}

#[test]
fn tests_that_only_a_setting_from_outside_would_run_are_not_expected() {
    let job = |test: &str| format!("steps:\n  - run: cmake -B build\n  - run: {test}");
    assert_job(&job("if [ -n \"$THOROUGH\" ]; then ctest --test-dir build; fi"));
    assert_job(&job("if [ -z \"$SKIP\" ]; then ctest --test-dir build; fi  @missing-artifact"));
}

#[test]
fn a_shared_flag_that_works_in_one_leg_is_not_idle() {
    let findings = |legs: &str| {
        let code = "option(FAST \"\" OFF)\noption(GPU \"\" OFF)\nif(NOT GPU)\nset(FAST OFF)\nendif()\nadd_definitions(${FAST})\n";
        let job = format!(
            "strategy: {{matrix: {{more: [{legs}]}}}}\nsteps:\n- run: cmake -B b -DFAST=ON ${{{{ matrix.more }}}}"
        );
        crate::cmake::project(code, &[(super::WORKFLOW, &super::workflow(&job))]).findings(&[])
    };
    assert_eq!(findings("'', -DGPU=ON").len(), 0);
    assert_eq!(findings("'', -DCMAKE_BUILD_TYPE=Debug").len(), 1);
}

#[test]
fn the_workflow_of_a_nested_project_may_check_out_the_outer_one() {
    let workflow = super::workflow(
        "steps:
- uses: actions/checkout@v4
  with: { repository: birds/tern, path: user }
- run: cmake -S user -B build -DTERN_CUDA=ON",
    );
    super::assert_marks(&[
        ("lib/egg/CMakeLists.txt", "cmake_minimum_required(VERSION 3.21)\nproject(egg C)"),
        ("lib/egg/.github/workflows/ci.yml", &workflow),
    ]);
}

#[test]
fn a_leg_may_choose_the_name_that_it_turns_on() {
    super::assert_job(
        "strategy: {matrix: {kind: [CUDA]}}
steps:
- run: cmake -B b -DTERN_CUDA=OFF -DTERN_ROCM=OFF -DTERN_${{ matrix.kind }}=ON",
    );
}

#[test]
fn a_command_that_ends_in_an_expression_counts_once() {
    let tree = assert_job(
        r"
strategy:
  matrix:
    gpu: [cuda, none]
steps:
  - run: cmake -B build ${{ matrix.gpu == 'cuda' && '-DTERN_CUDA=ON' || null }}",
    );
    assert_eq!(super::commands(&tree), [".: cmake -B build -DTERN_CUDA=ON"]);
}
