#!/usr/bin/env bash
# Provides Apache Arrow C++ for the build, unless the system has it. Debian 12 has no package of it, so this unpacks
# Arrow's own pyarrow wheel, which holds the headers and libraries. They need no Python to run.
set -euo pipefail
folder=${1:?usage: tools/install-arrow.sh FOLDER [--even-if-installed]}
version=$(sed -n 's/.*"pyarrow==\([0-9.]*\)".*/\1/p' "$(dirname "$0")/../pyproject.toml")

[[ ! -d $folder/pyarrow-$version.dist-info ]] || exit 0
[[ -n ${2:-} ]] || ! pkg-config --atleast-version "${version%%.*}" parquet || exit 0

echo "Apache Arrow is missing, and pip will now put pyarrow $version into $folder"
rm -rf "$folder"
python3 -m pip install --quiet --disable-pip-version-check --root-user-action ignore --no-compile --no-deps \
  --only-binary :all: --target "$folder" "pyarrow==$version"
