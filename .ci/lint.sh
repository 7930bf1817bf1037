#!/usr/bin/env bash
# Runs every linter on the files that git knows. `make lint` provides the configured build directory.
set -euo pipefail

build=${1:?usage: .ci/lint.sh BUILD_DIR}

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

python3 -m venv "$build/venv"
"$build/venv/bin/pip" install --quiet --disable-pip-version-check --requirement .ci/requirements.txt

files '*.cpp' '*.hpp' '*.cu' '*.cuh' | xargs -0 clang-format --dry-run --Werror
files '*.sh' .ci/run | xargs -0 shellcheck
"$build/venv/bin/ruff" check
"$build/venv/bin/ruff" format --check
"$build/venv/bin/mypy" --python-executable build/spark-venv/bin/python  # PySpark's types are there.
run-clang-tidy -quiet -j "${JOBS:-0}" -p "$build" >"$build/clang-tidy.log" 2>&1 || {
  grep -v -e '^clang-tidy' -e 'warnings\? generated' "$build/clang-tidy.log"
  exit 1
}
