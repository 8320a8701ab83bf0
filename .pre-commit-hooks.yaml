- id: verify-gate
  name: verify-gate
  description: Verifies the pushed commit, whatever the working tree holds.
  entry: verify-gate hook pre-push --pre-commit
  language: node
  # Checks run on the Node that you use, so they share receipts with your own runs.
  language_version: system
  stages: [pre-push]
  # A push that only deletes files has none to match.
  always_run: true
  pass_filenames: false
  # A pass can come with a warning, which would otherwise be hidden.
  verbose: true
  minimum_pre_commit_version: 3.2.0
