- id: lockstep
  name: lockstep
  description: Finds the places that usually change together with this change, but did not.
  entry: lockstep check
  language: python
  pass_filenames: false
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
