#!/usr/bin/env bash
# Fills one folder with all that gpu-check.sh needs on a GPU node besides the driver, glibc and Python 3.10 or later.
# Only the checks of Parquet need arrow.tar.xz, so that may travel by itself.
# With --ptx it takes the PTX build's programs, for a rehearsal without a GPU.
set -euo pipefail

readonly most_mib=60 names=(saltjoin saltjoin-gpu-tests saltjoin-checked-tests saltjoin-stages)
programs=("${names[@]}")
if [[ ${1:-} == --ptx ]]; then
  programs=(saltjoin-ptx saltjoin-ptx-tests saltjoin-ptx-tests saltjoin-ptx-stages)
  shift
fi
readonly usage='usage: bench/make-bundle.sh [--ptx] BUILD_DIR BUNDLE_DIR [PEERS_ARCHIVE]'
build=${1:?$usage}
bundle=${2:?$usage}
peers=${3:-}
here=$(dirname "$0")
work=$(mktemp -d)
stage=$work/programs
trap 'rm -rf "$work"' EXIT

# Copies what a program or a module needs, besides glibc and the driver, into a folder.
copy_libraries() {
  ldd "$1" | awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread|cuda)\.so/ { print $3 }' | xargs -r cp -L -t "$2"
}

# The programs share most of their code, which the large dictionary of preset 9 stores once.
pack() { XZ_OPT=${XZ_OPT:---x86 --lzma2=preset=9} tar --create --xz --file "$bundle/$1.tar.xz" --directory "$work/$1" .; }

require_small() {
  local mib
  mib=$(du --total --apparent-size --block-size 1M "$@" | tail -n 1 | cut -f 1)
  echo "$mib MiB: $*"
  ((mib <= most_mib)) && return
  echo "That is more than $most_mib MiB; build for fewer GPU_ARCHITECTURES" >&2
  exit 1
}

mkdir -p "$stage"/{bin,lib,bench/peers,bench/tpc,build} "$work/arrow/lib"
for at in "${!names[@]}"; do
  strip -o "$stage/bin/${names[at]}" "$build/${programs[at]}"
  # The launcher keeps the bundled libstdc++ from Python and the peers.
  cat >"$stage/${names[at]}" <<'LAUNCHER'
#!/bin/sh
LD_LIBRARY_PATH="${0%/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" exec "${0%/*}/bin/${0##*/}" "$@"
LAUNCHER
  chmod +x "$stage/${names[at]}"
  copy_libraries "$build/${programs[at]}" "$stage/lib"
done
cp "$here"/*.py "$stage/bench"
cp "$here"/peers/*.py "$stage/bench/peers"
cp "$here"/tpc/*.py "$stage/bench/tpc"
if [[ -d $build/tpc-texts ]]; then cp -r "$build/tpc-texts" "$stage/build"; fi

strip -o "$work/arrow/lib/libsaltjoin_arrow.so" "$build/libsaltjoin_arrow.so"
copy_libraries "$build/libsaltjoin_arrow.so" "$work/arrow/lib"

mkdir -p "$bundle"
rm -f "$bundle"/*.tar.xz
pack programs
cp "$here/gpu-check.sh" ${peers:+"$peers"} "$bundle"
require_small "$bundle"
pack arrow
require_small "$bundle/arrow.tar.xz"
echo "Copy $bundle to a GPU node, and run its gpu-check.sh with check and then with bench."
