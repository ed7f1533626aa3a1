name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: ubuntu-latest, python: python3, installer: sh scripts/install.sh }
          - { system: macos-latest, python: python3, installer: sh scripts/install.sh }
          - { system: windows-latest, python: py -3.12, installer: '.\scripts\install.cmd' }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    env:
      CI: "" # when set, the tests that need JACK, PulseAudio, Xvfb or Chromium fail without them, and do not skip
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y libportaudio2
      - name: Run the tests
        run: ${{ matrix.python }} scripts/run.py test
      - name: Install as a pianist does
        if: ${{ !cancelled() }}
        run: ${{ matrix.installer }}
      - name: Remove it again
        run: ${{ matrix.installer }} --remove
