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
      matrix:
        include:
          # The oldest glibc on offer, since the binary needs the one that it was built with.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: windows-2022, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      # Without this the binary needs the Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
      BINARY: target/release/wasmbay${{ contains(matrix.target, 'windows') && '.exe' || '' }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - if: runner.os == 'Windows'
        run: echo AWS_LC_SYS_PREBUILT_NASM=1 >> "$GITHUB_ENV"
      - name: Build
        run: |
          rustup toolchain install 1.95 --profile minimal --target wasm32-wasip2
          cargo +1.95 build --release --locked --package wasmbay
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: test "$("$BINARY" --version)" = "wasmbay ${GITHUB_REF_NAME#v}"
      - name: Call a tool, and make a handshake
        run: |
          "$BINARY" call calculate '{"expression": "6 * 7"}' | grep 42
          "$BINARY" install cursor
          "$BINARY" doctor
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: ${{ env.BINARY }}

  pack:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          path: binaries
      - name: Pack
        run: |
          rustup toolchain install 1.95 --profile minimal
          flags=()
          for binary in binaries/*/*; do
            flags+=(--binary "$(basename "$(dirname "$binary")")=$binary")
          done
          RUSTUP_TOOLCHAIN=1.95 packaging/build.py --out dist "${flags[@]}"
          cd dist
          sha256sum -- wasmbay* > SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist
      - name: Draft the release
        if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --notes-file CHANGELOG.md
