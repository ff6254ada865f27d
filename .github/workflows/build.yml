name: Build

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm

      - name: Run every check and test
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y xvfb xauth gnome-keyring dbus iproute2
          # Chromium's sandbox, and the network that agents are shut into, both need user namespaces.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          .ci/run

      # The other tests lean on /proc, flock(1) or a POSIX shell.
      - name: Run the portable tests
        if: runner.os != 'Linux'
        shell: bash
        run: |
          npm run setup
          npm run build
          npx vitest run test/storage test/tools test/renderer test/conformance test/gateway/passing-through

      - run: npm run package -- --installers
      - uses: actions/upload-artifact@v4
        with:
          name: gatehouse-${{ runner.os }}
          path: dist/gatehouse-*
          if-no-files-found: error
