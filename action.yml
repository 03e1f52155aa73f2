name: flaglint
description: Check the flags that a project passes to build.py, CMake and Bazel
branding:
  icon: flag
  color: orange

inputs:
  args:
    description: Further arguments of `flaglint check`, separated by blanks, such as paths or `--fail-on error`
    default: ""

runs:
  using: composite
  steps:
    - name: Build flaglint
      shell: bash
      # In the action's own folder, so that the project's Rust settings do not apply.
      working-directory: ${{ github.action_path }}
      run: |
        cargo install --locked --path . --root "$RUNNER_TEMP/flaglint"
        echo "$RUNNER_TEMP/flaglint/bin" >> "$GITHUB_PATH"
    - name: Check build flags
      shell: bash
      env:
        FLAGLINT_ARGS: ${{ inputs.args }}
      run: |
        read -r -a arguments <<< "${FLAGLINT_ARGS//$'\n'/ }"
        flaglint check --format github "${arguments[@]}"
