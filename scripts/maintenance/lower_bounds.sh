#!/usr/bin/env bash
# Install the oldest libraries that pyproject.toml allows in a new environment, and run the main jobs:
# the examples in the README and the manual, which use every command. Arguments for pytest replace
# that choice. Use the oldest Python that tilesat supports; set PYTHON to name it.
set -euo pipefail
cd "$(git -C "$(dirname "$0")" rev-parse --show-toplevel)"
oldest=$(mktemp -d)
trap 'rm -rf "$oldest"' EXIT
"${PYTHON:-python3}" -m venv "$oldest"
"$oldest/bin/pip" install --quiet --disable-pip-version-check uv
"$oldest/bin/uv" pip install --python "$oldest/bin/python" --resolution lowest-direct \
    --editable ".[test,dask,ganak,cms]"
[ $# -gt 0 ] || set -- tests/test_manual.py tests/test_promises.py
NUMBA_CACHE_DIR=$oldest/kernels "$oldest/bin/python" -m pytest -q "$@"
