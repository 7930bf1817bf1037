#!/usr/bin/env bash
# Fills gpu-bundle/ with all that gpu-check.sh needs on a GPU node besides the driver, glibc and Python 3.10 or later.
set -euo pipefail

readonly most_bytes=15000000
build=${1:?usage: bench/make-bundle.sh BUILD_DIR}
root=$(realpath "$(dirname "$0")/..")
bundle=$root/gpu-bundle

rm -rf "$bundle"
mkdir -p "$bundle"/{bin,lib,bench/peers}
for program in saltjoin saltjoin-gpu-tests saltjoin-stages; do
  strip -o "$bundle/bin/$program" "$build/$program"
  gzip "$bundle/bin/$program"
  # A launcher for each: it unpacks the program, and keeps the bundled libstdc++ from Python and the peers.
  cat >"$bundle/$program" <<'LAUNCHER'
#!/bin/sh
program=${0%/*}/bin/${0##*/}
[ ! -e "$program.gz" ] || { gzip -df "$program.gz" && chmod +x "$program"; } || exit 1
LD_LIBRARY_PATH="${0%/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" exec "$program" "$@"
LAUNCHER
  chmod +x "$bundle/$program"
  ldd "$build/$program" |
    awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread|cuda)\.so/ { print $3 }' |
    xargs -r cp -L -t "$bundle/lib"
done
cp "$root"/bench/*.py "$bundle/bench"
cp "$root"/bench/peers/*.py "$bundle/bench/peers"
cp "$root/bench/gpu-check.sh" "$bundle"

bytes=$(du -sb "$bundle" | cut -f1)
if ((bytes > most_bytes)); then
  echo "gpu-bundle/ has $bytes bytes, more than $most_bytes; build for fewer GPU_ARCHITECTURES" >&2
  exit 1
fi
echo "gpu-bundle/ has $((bytes / 1000)) kB. Copy it to a GPU node and run its gpu-check.sh."
echo "For the peers, run bench/pack-peers.sh and put its archive beside the folder."
