#!/usr/bin/env bash
# Packs the peers for a node without a network. gpu-check.sh looks for the archive beside the bundle's folder.
set -euo pipefail

python_version=${1:?usage: bench/pack-peers.sh PYTHON_VERSION_OF_THE_NODE [DIR]; for example 3.12}
archive=${2:-build}/peers-python$python_version.tar.xz
packages=$(mktemp -d)
trap 'rm -rf "$packages"' EXIT

python3 -m pip install --quiet --no-compile --only-binary :all: --python-version "$python_version" \
  --target "$packages" --requirement "$(dirname "$0")/requirements.txt"
find "$packages" -name '*.so' -exec strip {} +
mkdir -p "$(dirname "$archive")"
tar -c -C "$packages" . | xz -9 --threads 0 >"$archive"
du -h "$archive"
