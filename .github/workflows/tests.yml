name: tests
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  tox:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-latest, python: "3.10", environments: "py310,oldest"}
          - {os: ubuntu-latest, python: "3.11", environments: "py311,lint,types"}
          - {os: ubuntu-latest, python: "3.12", environments: "py312,install"}
          - {os: ubuntu-latest, python: "3.13", environments: "py313,bounds"}
          - {os: macos-latest, python: "3.11", environments: frameworks}
          - {os: macos-latest, python: "3.13", environments: py313}
          - {os: windows-latest, python: "3.13", environments: py313}
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install tox
      - run: tox -e "${{ matrix.environments }}"
