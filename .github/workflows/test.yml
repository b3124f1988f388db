# The suites that need only Node. Those that need Spark, servers or the corpus are in .ci/run.
name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  AWS_EC2_METADATA_DISABLED: "true"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - run: npm ci
      - run: npm test
      - if: ${{ !cancelled() }}
        run: npm run test:sweeps
      - if: ${{ !cancelled() }}
        run: npm run tidy
      - if: ${{ !cancelled() }}
        run: npm run test:install
      - name: Run the extension in desktop VS Code
        if: ${{ !cancelled() }}
        run: ${{ runner.os == 'Linux' && 'xvfb-run -a' || '' }} npm run test:desktop

  package:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - run: npm ci
      - run: npm run package -- --all
      - run: npm pack
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: |
            *.vsix
            *.tgz
