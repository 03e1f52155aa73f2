use super::{PROJECT, WORKFLOW, assert_job, assert_marks, commands, workflow};

#[test]
fn a_fault_in_a_matrix_entry_is_reported_there_once() {
    assert_job(
        r"
strategy:
  matrix:
    type: [Debug, Release]
    flags:
      - -DTERN_CUDA=ON
      - -DTERN_RCOM=ON  @unknown-option
steps:
  - run: cmake -B build -DCMAKE_BUILD_TYPE=${{ matrix.type }} ${{ matrix.flags }}",
    );
}

#[test]
fn exclude_removes_legs_and_include_adds_them() {
    let job = |rest: &str| {
        format!(
            r"
strategy:
  matrix:
    cuda: ['ON', 'OFF']
    rocm: ['ON', 'OFF']
    exclude: [{{ cuda: 'ON', rocm: 'ON' }}]{rest}
steps:
  - run: cmake -B build -DTERN_CUDA=${{{{ matrix.cuda }}}} -DTERN_ROCM=${{{{ matrix.rocm }}}} ${{{{ matrix.more }}}}"
        )
    };
    assert_job(&job(""));
    assert_job(&job(
        "\n    include:\n      - { cuda: 'OFF', more: -DTERN_TSETS=ON }  @unknown-option",
    ));
}

#[test]
fn a_leg_over_a_shared_default_is_layering() {
    assert_job(
        r"
strategy:
  matrix:
    include: [{ name: plain }, { name: gpu, flags: -DTERN_CUDA=ON }]
steps:
  - run: cmake -B build -DTERN_CUDA=OFF ${{ matrix.flags }}",
    );
}

#[test]
fn steps_that_exclude_each_other_are_not_joined() {
    assert_job(
        r#"
steps:
  - if: github.event_name == 'push'
    run: echo "A=-DTERN_CUDA=ON" >> "$GITHUB_ENV"
  - if: github.event_name != 'push'
    run: echo "B=-DTERN_ROCM=ON" >> "$GITHUB_ENV"
  - run: cmake -B build $A $B
  - if: false
    run: cmake -B other -DTERN_NOTHING=ON"#,
    );
}

#[test]
fn a_job_that_runs_on_two_events_has_the_steps_of_both() {
    assert_job(
        r"
if: github.event_name == 'push' || github.event_name == 'schedule'
steps:
  - if: github.event_name == 'push'
    run: cmake -B one -DTERN_CDUA=ON  @unknown-option
  - if: github.event_name == 'schedule'
    run: cmake -B two -DTERN_RCOM=ON  @unknown-option",
    );
}

#[test]
fn values_pass_through_the_runners_files() {
    assert_job(
        r#"
steps:
  - run: ./unknown-program
  - id: pick
    run: |
      echo "FLAGS=-DTERN_CDUA=ON" >> "$GITHUB_ENV"  @unknown-option
      echo "more=-DTERN_RCOM=ON" >> "$GITHUB_OUTPUT"  @unknown-option
  - run: cmake -B build ${{ env.FLAGS }} ${{ steps.pick.outputs.more }}"#,
    );
}

#[test]
fn a_whole_command_may_come_from_a_variable_or_a_leg() {
    assert_job(
        r"
env:
  CONFIGURE: cmake -B one -DTERN_CDUA=ON  @unknown-option
strategy:
  matrix:
    include:
      - step: cmake -B two -DTERN_RCOM=ON  @unknown-option
steps:
  - run: ./unknown-program
  - run: $CONFIGURE
  - run: ./unknown-program
  - run: ${{ matrix.step }}",
    );
}

#[test]
fn a_script_is_followed_through_other_scripts() {
    let job = workflow(
        "steps:\n  - run: ./unknown-program\n  - run: ci/all.sh -DTERN_CDUA=ON  @unknown-option",
    );
    assert_marks(&[
        (WORKFLOW, &job),
        ("ci/all.sh", "\"$(dirname \"$0\")/inner.sh\" \"$@\""),
        ("ci/inner.sh", "cmake -B build \"$@\""),
    ]);
}

#[test]
fn windows_runs_powershell_unless_told_otherwise() {
    assert_marks(&[(
        WORKFLOW,
        r#"on: push
jobs:
  build:
    runs-on: windows-latest
    env:
      FLAG: -DTERN_CDUA=ON  @unknown-option
    steps:
      - run: |
          cmake -B one $env:FLAG `
            -DTERN_RCOM=ON  @unknown-option
      - shell: cmd
        run: |
          cmake -B two ^
            -DTERN_TSETS=ON  @unknown-option"#,
    )]);
}

#[test]
fn checkouts_decide_whose_command_it_is() {
    let tree = assert_job(
        r"
steps:
  - uses: actions/checkout@v4
    with: { path: source }
  - uses: actions/checkout@v4
    with: { repository: other/zlib, path: zlib }
  - uses: actions/checkout@v4
    with: { repository: birds/tern, path: again }
  - run: cmake -B build -DZLIB_COMPAT=ON
    working-directory: zlib
  - run: cmake -S source -B build
  - run: cmake -S again -B more",
    );
    let expected = [
        "elsewhere: cmake -B build -DZLIB_COMPAT=ON",
        ".: cmake -S source -B build",
        ".: cmake -S again -B more",
    ];
    assert_eq!(commands(&tree), expected);
}

#[test]
fn inputs_are_reported_where_the_caller_writes_them() {
    let caller = r"on: push
jobs:
  call:
    uses: ./.github/workflows/build.yml
    with:
      flags: -DTERN_CDUA=ON  @unknown-option";
    let called = r"on:
  workflow_call:
    inputs:
      flags: { type: string }
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - run: ./unknown-program
      - uses: ./.github/actions/configure
        with:
          flags: ${{ inputs.flags }} -DTERN_RCOM=ON  @unknown-option";
    let action = r"inputs:
  flags: { required: true }
runs:
  using: composite
  steps:
    - run: cmake -B build ${{ inputs.flags }}
      shell: bash";
    assert_marks(&[
        (WORKFLOW, caller),
        (".github/workflows/build.yml", called),
        (".github/actions/configure/action.yml", action),
    ]);
}

#[test]
fn slips_of_yaml_and_of_expressions() {
    assert_job(
        r"
steps:
  - run: cmake -B one -DTERN_CUDA={{ matrix.cuda }}  @malformed-argument
  - run: >
      cmake -B two # the GPU build  @malformed-argument
      -DTERN_CUDA=ON",
    );
}

#[test]
fn a_later_step_may_not_expect_what_the_flags_leave_out() {
    let build = "steps:\n  - run: cmake -B build -DTERN_TESTS=OFF\n  - run: cmake --build build\n";
    assert_job(&format!(
        "{build}  - run: ./unknown-program\n  - run: ctest --test-dir build  @missing-artifact"
    ));
}

#[test]
fn broken_yaml_is_a_fault_only_where_a_service_reads_it() {
    assert_marks(&[
        (WORKFLOW, "jobs:\n  a: 'b' c  @syntax-error"),
        ("chart/job.yaml", "steps:\n  - script: {{ a }} 'b"),
    ]);
}

#[test]
fn a_leg_may_give_the_whole_environment() {
    assert_job(
        r"
strategy:
  matrix:
    platform:
      - env: { FLAGS: -DTERN_CDUA=ON }  @unknown-option
env: ${{ matrix.platform.env }}
steps:
  - run: cmake -B build $FLAGS",
    );
}

#[test]
fn a_variable_is_empty_on_the_legs_that_skip_its_step() {
    assert_job(
        r#"
strategy:
  matrix: { cuda: ['ON', 'OFF'] }
steps:
  - if: matrix.cuda == 'OFF'
    run: echo "IS_AMD=true" >> "$GITHUB_ENV"
  - if: env.IS_AMD == 'true'
    run: cmake -B build -DTERN_ROCM=ON -DTERN_CUDA=${{ matrix.cuda }}"#,
    );
}

#[test]
fn a_job_hands_flags_and_a_matrix_to_a_later_one() {
    assert_marks(&[(
        WORKFLOW,
        r#"on: push
jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      legs: ${{ steps.pick.outputs.legs }}
    steps:
      - id: pick
        run: echo 'legs=["-DTERN_CUDA=ON", "-DTERN_RCOM=ON"]' >> "$GITHUB_OUTPUT"  @unknown-option
  build:
    needs: plan
    runs-on: ubuntu-latest
    strategy:
      matrix:
        flag: ${{ fromJSON(needs.plan.outputs.legs) }}
    steps:
      - run: cmake -B build ${{ matrix.flag }}"#,
    )]);
}

#[test]
fn a_flipped_switch_does_not_clash_with_the_default_of_another() {
    assert_marks(&[(
        WORKFLOW,
        r"on:
  workflow_dispatch:
    inputs:
      cuda: { type: boolean, default: true }
      rocm: { type: boolean, default: false }
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - run: cmake -B build -DTERN_CUDA=${{ inputs.cuda }} -DTERN_ROCM=${{ inputs.rocm }}",
    )]);
}

#[test]
fn a_step_that_asks_for_its_file_expects_nothing() {
    assert_job(
        r"
steps:
  - run: cmake -B build -DBUILD_SHARED_LIBS=OFF && cmake --build build
  - if: hashFiles('build/libtern.so') != ''
    run: cp build/libtern.so /usr/lib",
    );
    assert_job(
        r"
steps:
  - run: cmake -B build -DBUILD_SHARED_LIBS=OFF && cmake --build build
  - continue-on-error: true
    run: cp build/libtern.so /usr/lib",
    );
}

#[test]
fn a_program_may_replace_a_setting() {
    assert_job(
        r#"
env: { CUDA: 'ON' }
steps:
  - run: python3 detect.py >> "$GITHUB_ENV"
  - run: cmake -B build -DTERN_ROCM=ON -DTERN_CUDA=$CUDA"#,
    );
}

#[test]
fn a_hosted_job_has_no_build_folder_but_what_it_makes_or_fetches() {
    assert_job(
        "steps:\n  - uses: actions/checkout@v4\n  - run: cmake --build build  @missing-artifact",
    );
    assert_job("steps:\n  - uses: actions/download-artifact@v4\n  - run: cmake --build build");
}

#[test]
fn a_guessed_runner_is_not_joined_with_a_guessed_step() {
    let project = format!("{PROJECT}if(APPLE AND TERN_CUDA)\n  message(FATAL_ERROR No)\nendif()");
    assert_marks(&[
        ("CMakeLists.txt", &project),
        (
            WORKFLOW,
            r"on:
  workflow_call:
    inputs: { platform: { type: string }, backend: { type: string } }
jobs:
  build:
    runs-on: ${{ inputs.platform == 'macos' && 'macos-15' || 'ubuntu-24.04' }}
    steps:
      - if: inputs.backend == 'cuda'
        run: cmake -B build -DTERN_CUDA=ON",
        ),
    ]);
}

#[test]
fn the_workflows_own_repository_is_this_project() {
    assert_job(
        r"
steps:
  - uses: actions/checkout@v4
    with:
      repository: ${{ github.repository }}
      path: one
  - run: git clone https://github.com/${{ github.repository }} two
  - run: cmake -S one -B a -DTERN_CDUA=ON  @unknown-option
  - run: cmake -S two -B b -DTERN_RCOM=ON  @unknown-option",
    );
}

#[test]
fn a_script_finds_the_project_in_a_checkout_below_the_workspace() {
    let job = workflow(
        r"
steps:
  - uses: actions/checkout@v4
    with: { path: source }
  - run: source/ci/build.sh -DTERN_CDUA=ON  @unknown-option",
    );
    assert_marks(&[
        (WORKFLOW, &job),
        ("ci/build.sh", r#"cmake -S "$(dirname "$0")/.." -B build "$@""#),
    ]);
}

#[test]
fn a_script_that_a_script_calls_may_set_the_variables_of_the_job() {
    let workflow = super::workflow(
        "env: { GENERATOR: '' }
steps:
- run: ci/start.sh
- run: cmake -B build -G \"$GENERATOR\"",
    );
    super::assert_marks(&[
        (super::WORKFLOW, &workflow),
        ("ci/start.sh", "export GENERATOR=Ninja\nci/save.sh"),
        ("ci/save.sh", "printenv | sort >> $GITHUB_ENV"),
    ]);
}
