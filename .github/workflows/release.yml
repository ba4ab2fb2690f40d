# Builds the wheel, the archive and the VS Code package for each platform. For a tag, it attaches them to a draft release.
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

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    env:
      # Without this, the Windows binary needs the Visual C++ runtime to be installed.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v6
        with:
          node-version: 22

      # On Linux, this builds in a container with glibc 2.17, so that the binary starts on old clusters too.
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          manylinux: "2_17"
          args: --profile dist --out packages

      - name: Try the wheel
        run: |
          pip install packages/*.whl numpy pytest
          amdgcn-ls check --deny-warnings examples/saxpy.s
          pytest examples/python/test_saxpy.py

      - name: Pack the wheel's binary as an archive and for VS Code
        run: |
          AMDGCN_LS=$(python -c 'import shutil; print(shutil.which("amdgcn-ls"))') cargo xtask dist
          cp target/dist/amdgcn-ls-* packages/

      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: packages

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Check that the tag is the packages' version
        run: ls amdgcn_ls-"${GITHUB_REF_NAME#v}"-*.whl
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- * > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md." ./*
