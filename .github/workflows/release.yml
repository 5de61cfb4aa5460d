# This workflow has never been run. Only actionlint has checked it.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  # Built once, so that every archive holds the same page.
  javascript:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-unknown-unknown
      - run: cargo xtask dist javascript
      - uses: actions/upload-artifact@v4
        with:
          name: javascript
          path: |
            target/dist/*.tgz
            target/dist/verify.html
          if-no-files-found: error

  native:
    needs: javascript
    strategy:
      fail-fast: false
      matrix:
        # The oldest Linux, since the wheel needs a C library as new as its builder's.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v4
        with:
          name: javascript
          path: target/dist
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo xtask dist wheel binaries
      - name: Verify a receipt with what was built
        run: |
          arguments=(fixtures/signed.json --keys fixtures/keys/test.jwks.json --strict)
          python -m pip install target/dist/*.whl
          python -m agent_work_receipt "${arguments[@]}"
          mkdir unpacked
          tar -xzf target/dist/awr-*.tar.gz -C unpacked --strip-components 1
          unpacked/awr-verify "${arguments[@]}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: |
            target/dist/*.whl
            target/dist/*.tar.gz
          if-no-files-found: error

  draft:
    needs: native
    if: github.ref_type == 'tag'
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sums=$(sha256sum -- *)
          echo "$sums" > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --repo "$GITHUB_REPOSITORY" -- *
        env:
          GH_TOKEN: ${{ github.token }}
