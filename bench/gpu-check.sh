#!/usr/bin/env bash
# Runs the GPU tests, every GPU target and compute-sanitizer from the bundle, within 8 minutes, and prints a verdict.
# Arguments go to the benchmark (--only, --runs, --scale). It needs about 40 GB in $TMPDIR; logs go to $OUT or ./results.
# Exit status: 0 if all was checked and holds, 1 if not, 2 without a GPU.
set -uo pipefail

readonly all_seconds=465 test_seconds=120 least_sanitizer_seconds=30
bundle=$(realpath "$(dirname "$0")")
out=$(realpath -m "${OUT:-results}")
work=$(mktemp -d) || exit 1
trap 'rm -rf "$work"' EXIT
mkdir -p "$out" || exit 1
cd "$bundle" || exit 1

verdict=()
status=0
good() { verdict+=("$*"); }
bad() { verdict+=("$*") && status=1; }

require_gpu() {
  ./saltjoin info || exit 1
  printf '1\ta\n' >"$work/row.tsv"
  ./saltjoin join "$work/row.tsv" "$work/row.tsv" --on 1=1 --device gpu --quiet >/dev/null && return
  echo "VERDICT: no GPU can be used here, for the reason above. Nothing was checked."
  exit 2
}

run_tests() {
  local log=$out/tests.log passed skipped
  timeout "$test_seconds" ./saltjoin-gpu-tests --gtest_filter='*/Gpu*' --gtest_color=no >"$log" 2>&1
  local result=$?
  passed=$(grep -c '^\[       OK \]' "$log")
  skipped=$(grep -c '^\[  SKIPPED \].* ms)$' "$log")
  if ((result == 124)); then
    bad "tests: UNFINISHED after $test_seconds s, $passed passed; see $log"
  elif ((result != 0 || passed == 0)); then
    bad "tests: FAILED, $passed passed, $skipped skipped; see $log"
  else
    good "tests: $passed passed, $skipped skipped"
  fi
}

unpack_peers() {
  local archive
  archive=$(dirname "$bundle")/peers-python$(python3 -c 'import sys; print("%d.%d" % sys.version_info[:2])').tar.xz
  if [[ -f $archive ]]; then
    python3 -m tarfile --extract "$archive" "$work/peers"
    export PYTHONPATH=$work/peers
  else
    echo "There is no $archive, so only installed peers take part."
  fi
}

run_benchmark() {
  local log=$out/benchmark.log table=$work/results.md missing
  unpack_peers
  python3 -B -m bench --device gpu --saltjoin ./saltjoin --out "$out" --runs 1 \
    --deadline $((all_seconds - least_sanitizer_seconds - SECONDS)) "$@" >"$table" 2>"$log"
  local result=$?
  sed -n '/^## Targets/,$p' "$table"
  missing=$(sed -n 's/^- \(.*\): MISSING.*/\1/p' "$table" | xargs)
  [[ -z $missing ]] || good "missing peers: $missing"
  if [[ ! -s $table ]]; then
    bad "benchmark: DID NOT RUN: $(tail -n 1 "$log")"
  elif ((result != 0)) || grep -q '^Targets:.*not judged' "$table"; then
    bad "benchmark: NOT ALL MET. $(tail -n 1 "$table"); see $out/results.md"
  else
    good "benchmark: $(tail -n 1 "$table")"
  fi
}

run_sanitizer() {
  local log=$out/sanitizer.log sanitizer passed
  if ! sanitizer=$(PATH=$PATH:/usr/local/cuda/bin command -v compute-sanitizer); then
    good "compute-sanitizer: not installed, so not run"
    return
  fi
  local seconds=$((all_seconds - SECONDS > 5 ? all_seconds - SECONDS : 5))
  timeout --kill-after 5 "$seconds" "$sanitizer" --target-processes all --error-exitcode 1 \
    ./saltjoin-gpu-tests --gtest_filter='*/Gpu*' --gtest_color=no >"$log" 2>&1
  local result=$?
  passed=$(grep -c '^\[       OK \]' "$log")
  if grep -q 'Device not supported' "$log"; then
    good "compute-sanitizer: does not support this device, so checked nothing"
  elif ((result == 0)); then
    good "compute-sanitizer: no error in $passed tests"
  elif ((result == 124)); then
    bad "compute-sanitizer: UNFINISHED after $seconds s and $passed tests; see $log"
  else
    bad "compute-sanitizer: FAILED; see $log"
  fi
}

require_gpu
run_tests
run_benchmark "$@"
run_sanitizer
echo
echo "VERDICT after $SECONDS s"
printf -- '- %s\n' "${verdict[@]}"
exit "$status"
