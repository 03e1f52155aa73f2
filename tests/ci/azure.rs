use super::{assert_marks, commands};

const PIPELINE: &str = "azure-pipelines.yml";

#[test]
fn macros_read_variables_and_matrix_legs() {
    assert_marks(&[(
        PIPELINE,
        r"pool: { vmImage: ubuntu-latest }
variables:
  shared: -DTERN_TSETS=ON $(backend)  @unknown-option
strategy:
  matrix:
    cuda: { backend: -DTERN_CUDA=ON }
    rocm: { backend: -DTERN_ROCM=ON }
    typo: { backend: -DTERN_RCOM=ON }  @unknown-option
steps:
  - script: cmake -B build $(shared)",
    )]);
}

#[test]
fn parameters_reach_a_template_through_conditions_and_loops() {
    let pipeline = r"trigger: none
jobs:
  - template: ci/job.yml
    parameters:
      gpu: true
      extras:
        - -DTERN_TSETS=ON  @unknown-option";
    let template = r"parameters:
  - { name: gpu, type: boolean, default: false }
  - { name: extras, type: object, default: [] }
jobs:
  - job: build
    pool: { vmImage: ubuntu-latest }
    variables:
      ${{ if eq(parameters.gpu, true) }}:
        backend: -DTERN_CUDA=ON
      ${{ else }}:
        backend: -DTERN_RCOM=ON  @unknown-option
    steps:
      - ${{ each extra in parameters.extras }}:
          - bash: cmake -B build $(backend) ${{ extra }}
      - bash: cmake -B other $(backend)";
    assert_marks(&[(PIPELINE, pipeline), ("ci/job.yml", template)]);
}

#[test]
fn a_template_is_handed_whole_commands_and_steps() {
    let pipeline = r"pool: { vmImage: ubuntu-latest }
steps:
  - template: ci/steps.yml
    parameters:
      command: cmake -B one -DTERN_CDUA=ON  @unknown-option
      more:
        - script: cmake -B two -DTERN_RCOM=ON  @unknown-option";
    let template = r"parameters:
  - { name: command, type: string }
  - { name: more, type: stepList }
steps:
  - script: ./unknown-program
  - script: ${{ parameters.command }}
  - script: ./unknown-program
  - ${{ each step in parameters.more }}:
      - ${{ step }}";
    assert_marks(&[(PIPELINE, pipeline), ("ci/steps.yml", template)]);
}

#[test]
fn each_value_that_a_parameter_offers_is_tried() {
    assert_marks(&[(
        PIPELINE,
        r"parameters:
  - name: flag
    default: -DTERN_CUDA=ON
    values:
      - -DTERN_CUDA=ON
      - -DTERN_RCOM=ON  @unknown-option
pool: { vmImage: ubuntu-latest }
strategy:
  matrix: { one: { python: '3.12' }, two: { python: '3.13' } }
steps:
  - script: cmake -B build ${{ parameters.flag }}",
    )]);
}

#[test]
fn a_step_in_a_template_sets_a_variable_for_a_later_task() {
    let pipeline = r"pool: { vmImage: windows-latest }
steps:
  - task: Unknown@1
  - template: ci/set.yml
  - task: CMake@1
    inputs:
      cmakeArgs: .. $(flags)";
    let template = r###"steps:
  - bash: echo "##vso[task.setvariable variable=flags]-DTERN_CDUA=ON"  @unknown-option"###;
    let tree = assert_marks(&[(PIPELINE, pipeline), ("ci/set.yml", template)]);
    assert_eq!(commands(&tree), [".: cmake .. -DTERN_CDUA=ON"]);
}

#[test]
fn a_batch_variable_tells_the_shell_where_the_system_is_not_known() {
    let pipeline = r"variables: { OUT: 'c:\out' }
steps:
  - script: |
      cmake -B %OUT% ^
        -DTERN_CUDA=ON
  - script: cmake --build %OUT%";
    let tree = assert_marks(&[(PIPELINE, pipeline)]);
    assert!(commands(&tree)[1].contains("c:"), "{:?}", commands(&tree));
}

#[test]
fn a_message_names_the_folders_of_the_agent_as_the_user_does() {
    let pipeline = "pool: { vmImage: ubuntu-latest }
steps:
  - script: cmake -B $(Build.BinariesDirectory)/x && cmake --build $(Pipeline.Workspace)/bin  @missing-artifact";
    let report = assert_marks(&[(PIPELINE, pipeline)]).json("check", &[]);
    let message = report["diagnostics"][0]["message"].as_str().unwrap();
    for folder in ["`$(Pipeline.Workspace)/bin`", "`$(Build.BinariesDirectory)/x`"] {
        assert!(message.contains(folder), "{message}");
    }
}
