# Runs the notebooks where their claims can be tested, and sets the machines' results side by side.
name: notebooks

on:
  workflow_dispatch:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  run:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: linux, os: ubuntu-24.04, notebooks: "" }
          - { name: apple-silicon, os: macos-15, notebooks: "" }
          # MXNet's macOS wheels are for Intel only, so only here can the main claim of notebook 03 be judged.
          - { name: intel-macos, os: macos-15-intel, notebooks: "03" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make run-all NB="${{ matrix.notebooks }}"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: ${{ matrix.name }}
          path: |
            build/*.html
            build/*.json

  merge:
    needs: run
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v4
        with:
          path: machines
      - run: pip install --constraint constraints.txt .
      - name: Merge each notebook's results
        run: |
          shopt -s nullglob
          for notebook in notebooks/0[1-9]*.ipynb; do
            name=$(basename "$notebook" .ipynb)
            files=(machines/*/"$name".json)
            if [ "${#files[@]}" -gt 0 ]; then
              printf '\n## %s\n\n' "$name"
              perfnb report "${files[@]}"
            fi
          done > machines/report.md
          cat machines/report.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        with:
          name: all-machines
          path: machines
