#!/bin/sh
# Builds the package in a virtual environment of its own, and runs the tests. Arguments go to pytest.
set -eu
cd "$(dirname "$0")/.."
"${PYTHON:-python3}" -m venv .venv-test
.venv-test/bin/python -m pip install --quiet --editable ".[test]"
# trackeval brings the OpenCV build that needs a display's libraries, over the files of the headless one.
.venv-test/bin/python -m pip install --quiet --force-reinstall --no-deps opencv-python-headless
exec .venv-test/bin/pytest -n auto "$@"
