#!/usr/bin/env bash
# Checks saltjoin on a GPU node, from the folder that `make gpu-bundle` fills. Each step ends within five minutes.
#
#   gpu-check.sh check [ENGINE [LARGE [OTHER]]]       tests, as GoogleTest's filters name them
#   gpu-check.sh bench [OPTION...]                    the benchmark, with its --only, --runs or --scale
#
# Logs and results go to $OUT, or else to ./results. The benchmark needs about 40 GB in $TMPDIR.
# $SANITIZER names compute-sanitizer, if it is not on the path.
# Exit status: 0 if all was checked and holds, 1 if not, 2 without a GPU or for wrong usage.
set -uo pipefail

readonly step_seconds=${STEP_SECONDS:-280} most_processes=8
step=${1:-}
if [[ $step != check && $step != bench ]]; then
  sed -n '2,9s/^# \?//p' "$0" >&2
  exit 2
fi
shift

bundle=$(realpath "$(dirname "$0")")
out=$(realpath -m "${OUT:-results}")
work=$(mktemp -d) || exit 1
trap 'rm -rf "$work"' EXIT
mkdir -p "$out" && cd "$work" || exit 1

verdicts=()
status=0
good() { verdicts+=("$*") && echo "$*"; }
bad() { good "$*" && status=1; }

finish() {
  printf '\nVERDICT after %d s\n' "$SECONDS"
  printf -- '- %s\n' "${verdicts[@]}"
  exit "$status"
}

# A node may lack xz.
unpack() { python3 -W ignore::DeprecationWarning -m tarfile --extract "$@"; }

# Prints the second at which a part must end if it may take this percentage of the step.
deadline_after() {
  local deadline=$((SECONDS + step_seconds * $1 / 100))
  echo $((deadline < step_seconds ? deadline : step_seconds))
}

# run_until SECOND COMMAND... gives status 124 if the command is stopped, or is too late to start.
run_until() {
  local seconds=$(($1 - SECONDS))
  shift
  ((seconds > 0)) || return 124
  timeout --kill-after 5 "$seconds" "$@"
  local result=$?
  return $((result == 137 ? 124 : result))
}

# Only a machine that shows no card has no GPU. Any other failure is a finding.
first_join() {
  local deadline cards joined
  deadline=$(deadline_after 15)
  cards=$(run_until "$deadline" ./saltjoin info 2>&1)
  echo "$cards"
  if [[ $cards == *"No GPU can be used"* ]]; then
    echo "VERDICT: no GPU can be used here, for the reason above. Nothing was checked."
    exit 2
  fi
  printf '1\ta\n' >row.tsv
  joined=$(run_until "$deadline" ./saltjoin join row.tsv row.tsv --on 1=1 --device gpu --quiet 2>&1)
  case $?,$joined in
    0,$'1\ta\ta') good "first join: right" ;;
    124,*) bad "first join: HANGS" ;;
    *) bad "first join: FAILED: $joined" ;;
  esac
  return "$status"
}

self_test() {
  local verdict
  verdict=$(run_until "$(deadline_after 25)" ./saltjoin info --check-gpu 2>&1)
  case $? in
    0) good "self-test: passed" ;;
    124) bad "self-test: UNFINISHED" ;;
    *) bad "self-test: FAILED: ${verdict##*$'\n'}" ;;
  esac
  echo "$verdict" | tee "$out/self-test.log"
}

# run_tests NAME PERCENTAGE FILTER PROCESSES COMMAND...
# A kernel's error spoils all later calls of its process, so the tests are dealt out among several.
run_tests() {
  local name=$1 filter=$3 processes=$4 log=$out/${1// /-}.log deadline shard
  deadline=$(deadline_after "$2")
  shift 4
  mkdir "$name"
  for ((shard = 0; shard < processes; ++shard)); do
    while (($(jobs -rp | wc -l) >= at_once)); do wait -n; done
    {
      GTEST_TOTAL_SHARDS=$processes GTEST_SHARD_INDEX=$shard run_until "$deadline" \
        "$@" --gtest_filter="$filter" --gtest_color=no
      echo "Process $shard ended with status $?"
    } >"$name/$shard" 2>&1 &
  done
  wait
  cat "$name"/* >"$log"
  judge_tests "$name" "$log" "$processes"
}

judge_tests() {
  local name=$1 log=$2 passed skipped clean late
  passed=$(grep -c '^\[       OK \]' "$log")
  skipped=$(grep -c '^\[  SKIPPED \].* ms)$' "$log")
  clean=$(grep -c 'ended with status 0$' "$log")
  late=$(grep -c 'ended with status 124$' "$log")
  if grep -q 'Device not supported' "$log"; then
    bad "$name: NOT RUN, since it does not support this device"
  elif ((clean + late < $3)); then
    grep -E -m 12 '^\[  FAILED  \].* ms\)$|^========= (Invalid|Program hit)' "$log" | cut -c 1-200
    bad "$name: FAILED in $(($3 - clean - late)) of $3 processes, $passed passed; see $log"
  elif ((late != 0)); then
    bad "$name: UNFINISHED in $late of $3 processes, $passed passed; see $log"
  elif ((passed == 0 || skipped != 0)); then
    bad "$name: NOT ALL RUN, $passed passed, $skipped skipped; see $log"
  else
    good "$name: $passed passed"
  fi
}

# The engine tests compare each stage with the CPU engine's, so they say most, and run even if the first join fails.
check() {
  local engine_tests=${1:-'Engines.*/Gpu*'} large_tests=${2:-'MillionsOfRows.*'} sanitizer
  local other_tests=${3:-"*/Gpu*-$engine_tests:$large_tests"}
  at_once=$(($(nproc) < most_processes ? $(nproc) : most_processes))
  first_join && self_test
  run_tests "engine tests" 20 "$engine_tests" 12 ./saltjoin-gpu-tests
  run_tests "large inputs" 20 "$large_tests" 3 ./saltjoin-gpu-tests
  run_tests "checked kernels" 25 "CheckedKernels.*:$engine_tests:$large_tests" 16 ./saltjoin-checked-tests
  if sanitizer=$(PATH=$PATH:/usr/local/cuda/bin command -v "${SANITIZER:-compute-sanitizer}"); then
    run_tests sanitizer 40 "$engine_tests" 12 "$sanitizer" --target-processes all --error-exitcode 1 ./saltjoin-gpu-tests
  else
    bad "sanitizer: NOT RUN, since ${SANITIZER:-compute-sanitizer} is not installed"
  fi
  run_tests "other tests" 100 "$other_tests" 24 ./saltjoin-gpu-tests
}

unpack_peers() {
  local archive
  archive=$bundle/peers-python$(python3 -c 'import sys; print("%d.%d" % sys.version_info[:2])').tar.xz
  if [[ -f $archive ]]; then
    unpack "$archive" peers
    export PYTHONPATH=$work/peers PATH=$PATH:$work/peers/bin
  else
    echo "There is no $archive, so only installed peers take part."
  fi
}

unpack_arrow() {
  if [[ -f $bundle/arrow.tar.xz ]]; then
    unpack "$bundle/arrow.tar.xz" .
  else
    echo "There is no $bundle/arrow.tar.xz, so the checks of Parquet will fail."
  fi
}

bench() {
  local table=$out/results.md missing
  first_join || return
  unpack_peers
  unpack_arrow
  rm -f "$table"
  # The benchmark keeps to its own deadline, except while it makes data or compares results.
  run_until $((step_seconds + 10)) python3 -m bench --device gpu --saltjoin ./saltjoin --out "$out" --runs 1 \
    --deadline $((step_seconds - SECONDS)) "$@" 2>&1 >/dev/null |
    tee "$out/benchmark.log" | grep --line-buffered -v '^  ' # Single runs go only to the log.
  local result=${PIPESTATUS[0]}
  if [[ ! -s $table ]]; then
    bad "benchmark: DID NOT RUN; see $out/benchmark.log"
    return
  fi
  missing=$(sed -n 's/^- \(.*\): MISSING.*/\1/p' "$table" | xargs)
  [[ -z $missing ]] || good "missing peers: $missing"
  if ((result == 124)); then
    bad "benchmark: UNFINISHED. $(tail -n 1 "$table"); see $table"
  elif ((result != 0)) || grep -q '^Targets:.*not judged' "$table"; then
    bad "benchmark: NOT ALL MET. $(tail -n 1 "$table"); see $table"
  else
    good "benchmark: $(tail -n 1 "$table")"
  fi
}

unpack "$bundle/programs.tar.xz" . || exit 1
if [[ $step == check ]]; then check "$@"; else bench "$@"; fi
finish
