- id: perms-lint
  name: perms lint
  description: Finds permission rules for Claude Code and Codex that do not do what they say
  entry: perms lint --staged
  language: node
  # Any new file, such as a deploy script, can leave a gap in rules that did not change.
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
