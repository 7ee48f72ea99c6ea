name: perms
description: Lints the permissions of coding agents, and shows what a pull request lets them do
branding:
  icon: shield
  color: green

inputs:
  fail-on:
    description: What in the diff fails the job. Give widening, certain-widening, out-of-scope, several with commas, or never
    default: never
  lint-fail-on:
    description: The least severity of a lint finding that fails the job. Give error, warning, info or never
    default: warning
  check:
    description: Also fail when the settings are not what the config and the lock give, as `perms init --check` does
    default: "false"
  comment:
    description: Keep the diff in one comment on the pull request
    default: "true"
  base:
    description: The ref to compare with. By default the base of the pull request or merge group
    default: ""
  path:
    description: The folder of the checkout, as given to actions/checkout
    default: "."
  token:
    description: The token for the comment and for reading reviews. With a read-only one, the diff goes to the job summary alone
    default: ${{ github.token }}

# Both steps run in the action's own folder, so npm and Node never meet the pull request's .npmrc or node_modules.
# Inputs travel in the environment, and never through the shell's text.
runs:
  using: composite
  steps:
    - name: Install perms
      id: install
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        npm ci --omit=dev --ignore-scripts --no-audit --no-fund --loglevel=error
        node scripts/bundle.js
    - name: Review the permissions
      id: review
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_LINT_FAIL_ON: ${{ inputs.lint-fail-on }}
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_TOKEN: ${{ inputs.token }}
        # Windows would otherwise look for git.exe in the checkout first.
        NoDefaultCurrentDirectoryInExePath: "1"
      run: node dist/action.mjs
