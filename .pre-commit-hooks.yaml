# Both hooks check the whole project: a change to an option breaks files that are not staged.
- id: flaglint
  name: flaglint
  description: Check the flags passed to CMake, Bazel, Meson, configure and build.py. Builds flaglint from source.
  language: python
  entry: flaglint check --pre-commit
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
- id: flaglint-system
  name: flaglint
  description: Check the flags passed to CMake, Bazel, Meson, configure and build.py, with the flaglint on PATH.
  language: system
  entry: flaglint check --pre-commit
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
