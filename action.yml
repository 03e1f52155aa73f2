name: flaglint
description: Check the flags that a project passes to CMake, Bazel, Meson, configure and build.py
branding:
  icon: flag
  color: orange

inputs:
  args:
    description: Further arguments of `flaglint check`, separated by blanks, such as paths or `--fail-on error`
    default: ""
  diff:
    description: A git revision. What the checkout changes against it in each job's flags goes into the job's summary
    default: ""
  releases:
    description: The https or file URL of a mirror with a folder for each release. By default, the releases of this action's repository
    default: ""

runs:
  using: composite
  steps:
    - name: Download flaglint
      id: release
      shell: bash
      env:
        FLAGLINT_RELEASES: ${{ inputs.releases || format('{0}/{1}/releases/download', github.server_url, github.action_repository) }}
      run: | # zizmor: ignore[github-env] the folder is fixed, and holds only flaglint
        script=${GITHUB_ACTION_PATH//\\//}/scripts/action-binary
        if ! bash "$script" download "$FLAGLINT_RELEASES" "$RUNNER_TEMP/flaglint/bin"; then
          echo "key=flaglint-${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH-$(bash "$script" digest)" >> "$GITHUB_OUTPUT"
        fi
        echo "$RUNNER_TEMP/flaglint/bin" >> "$GITHUB_PATH"
    - name: Restore an earlier build
      id: cache
      if: steps.release.outputs.key != ''
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        key: ${{ steps.release.outputs.key }}
        path: ${{ runner.temp }}/flaglint/bin
    - name: Build flaglint
      id: build
      if: steps.release.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      # In the action's own folder, so that the project's Rust settings do not apply.
      working-directory: ${{ github.action_path }}
      run: cargo install --locked --force --path . --root "$RUNNER_TEMP/flaglint"
    # Now, since a cache is not saved at the end of a job that a finding has failed.
    - name: Save the build
      if: steps.build.outcome == 'success'
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        key: ${{ steps.release.outputs.key }}
        path: ${{ runner.temp }}/flaglint/bin
    - name: Summarise the changes to build flags
      if: inputs.diff != ''
      shell: bash
      env:
        FLAGLINT_REVISION: ${{ inputs.diff }}
      run: flaglint diff --format markdown -- "$FLAGLINT_REVISION" >> "$GITHUB_STEP_SUMMARY"
    - name: Check build flags
      shell: bash
      env:
        FLAGLINT_ARGS: ${{ inputs.args }}
      run: |
        read -r -a arguments <<< "${FLAGLINT_ARGS//$'\n'/ }"
        flaglint check --format github "${arguments[@]}"
