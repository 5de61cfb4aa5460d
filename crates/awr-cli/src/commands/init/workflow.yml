# Judges each pull request by its receipts, under the base branch's .awr/policy.toml.
# It needs no secret, and runs none of the change's code.
#
# GitHub takes this file from the pull request, so require a code owner's review for /.github/.
name: awr

on:
  pull_request:
    # `edited` judges the change again when it is aimed at another base branch.
    types: [opened, synchronize, reopened, edited]

permissions:
  contents: read

defaults:
  run:
    # Named, so that a command which fails inside a pipe fails its step.
    shell: bash

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      # Before the checkout and outside its folder, so that the change has no say in the build.
      - name: Install awr
        working-directory: ${{ runner.temp }}
        env:
          AWR_GIT_URL: ${{ vars.AWR_GIT_URL }}
          AWR_GIT_REV: ${{ vars.AWR_GIT_REV }}
        run: |
          if command -v awr; then exit 0; fi
          if [[ -z $AWR_GIT_URL || ! $AWR_GIT_REV =~ ^[0-9a-f]{40,64}$ ]]; then
            problem="Cannot install awr. Set the repository variables AWR_GIT_URL to the Git URL"
            problem+=" of its source, and AWR_GIT_REV to the full id of the commit to build."
            echo "$problem" >> "$GITHUB_STEP_SUMMARY"
            echo "::error::$problem"
            exit 1
          fi
          cargo install --locked --git "$AWR_GIT_URL" --rev "$AWR_GIT_REV" --root awr awr-cli
          echo "$PWD/awr/bin" >> "$GITHUB_PATH"

      - uses: actions/checkout@v5
        with:
          # The change's own files, not GitHub's trial merge; and the history, for the merge base.
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          lfs: true
          submodules: recursive
          persist-credentials: false

      # The base is spelled in full, since a tag named origin/main would win over the branch.
      - name: Judge the change
        run: |
          awr gate --base "refs/remotes/origin/$GITHUB_BASE_REF" --markdown 2>&1 |
            tee -a "$GITHUB_STEP_SUMMARY"
