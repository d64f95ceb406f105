name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # one test runs release 0.4.0
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
          cache: pip
      - run: bash .ci/run
