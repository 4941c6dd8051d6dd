name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y libegl1 libgl1 libxkbcommon0 libdbus-1-3
          bash .ci/run
      - if: runner.os == 'macOS'
        run: brew install libomp
      - if: runner.os != 'Linux'
        run: python installer/start.py --test

  windows-installer:
    runs-on: windows-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: choco install innosetup --no-progress
      - run: python installer/build.py
      - name: Install for this user, and try what was installed
        shell: pwsh
        run: |
          Start-Process dist\mmdesk-setup.exe -ArgumentList '/VERYSILENT', '/SUPPRESSMSGBOXES' -Wait
          if (-not (Test-Path 'HKCU:\Software\Classes\.mmdesk')) { throw 'The file type is not registered' }
          if (-not (Test-Path "$env:APPDATA\Microsoft\Windows\Start Menu\Programs\mmdesk.lnk")) { throw 'No Start menu entry' }
          python installer/smoke.py "$env:LOCALAPPDATA\Programs\mmdesk"
      - uses: actions/upload-artifact@v4
        with:
          name: mmdesk-setup
          path: dist/mmdesk-setup.exe
