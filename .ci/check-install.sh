#!/usr/bin/env bash
# Uses saltjoin as its users do, outside the checkout: from each package, and built from a clone of the last commit,
# which also gives the wheel.
set -euo pipefail

packages=$(realpath "${1:?usage: .ci/check-install.sh PACKAGE_DIR SPARK_HOME}")
spark_home=$(realpath "${2:?}")
checkout=$(realpath "$(dirname "$0")/..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

public_functions='saltjoin::explain[abi:cxx11](saltjoin::Job const&, saltjoin::RunOptions const&)
saltjoin::run(saltjoin::Job const&)
saltjoin::run(saltjoin::Job const&, saltjoin::RunOptions const&, saltjoin::Counters&)'

expect() {
  [[ $3 == "$2" ]] && return
  printf '%s: expected\n%s\nbut got\n%s\n' "$1" "$2" "$3" >&2
  exit 1
}

check_program() {
  printf '1\t7\t2.50\n2\t8\t1.00\n3\t7\t4.00\n' >orders.tsv
  printf '7\ttea\n8\tjam\n' >products.tsv
  expect "the join" $'1\ttea\n2\tjam\n3\ttea' \
    "$("$1/bin/saltjoin" join orders.tsv products.tsv --on 2=1 --select a.1,b.2 --verify --quiet)"
}

check_library() {
  cmake -S "$1/share/doc/saltjoin/examples" -B example -DCMAKE_PREFIX_PATH="$1" --log-level=WARNING
  cmake --build example
  expect "the example" $'tea\t2\njam\t1' "$(example/top_products orders.tsv products.tsv)"
  expect "an Error that leaves the library" 1 "$(example/top_products absent.tsv products.tsv 2>/dev/null || echo $?)"
  expect "the library's symbols" "$public_functions" "$(
    find "$1" -name libsaltjoin.so -exec nm -DC --defined-only --just-symbols {} + |
      grep -v 'for saltjoin::Error$' | LC_ALL=C sort
  )"
}

check_manual() {
  expect "the man page's warnings" "" "$(man --warnings -M "$1/share/man" saltjoin 2>&1 >page.txt)"
  grep -q -e --max-unmatched page.txt
  expect "bash completion" left "$(
    # shellcheck source=/dev/null
    source "$1/share/bash-completion/completions/saltjoin"
    COMP_WORDS=(saltjoin join --how le)
    COMP_CWORD=3
    _saltjoin saltjoin le --how
    echo "${COMPREPLY[*]}"
  )"
  zsh -n "$1/share/zsh/vendor-completions/_saltjoin"
}

# Below this folder, the loader takes nothing from the system but the C and C++ runtimes.
check_self_contained() {
  expect "the libraries from outside $1" "" "$(
    find "$1" -type f \( -path '*/bin/saltjoin' -o -name 'libsaltjoin*.so*' -o -name '_native*.so' \) -exec ldd {} + |
      grep ' => ' | grep -v -F " => $1/" | grep -v -E '^\s*lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so'
  )"
}

# The executor's Python lacks the package, as on a cluster.
check_spark() (
  echo "== saltjoin-spark"
  cd "$(mktemp -d -p "$scratch")"
  check_program "$1"
  PATH=$1/bin:$PATH SPARK_HOME=$spark_home SPARK_LOCAL_IP=127.0.0.1 PYSPARK_DRIVER_PYTHON=$1/bin/python \
    PYSPARK_PYTHON=$scratch/bare/bin/python "$spark_home/bin/spark-submit" --master local --conf spark.ui.enabled=false \
    "$1/bin/saltjoin-spark.py" join orders.tsv products.tsv --on 2=1 --select a.1,b.2 -o joined/ >log 2>&1 || cat log
  expect "the join on Spark" $'1\ttea\n2\tjam\n3\ttea' "$(sort joined/part-*.tsv)"
)

# Makes a virtual environment, and installs in it what the other arguments name.
install_in() {
  python3 -m venv --without-pip "$scratch/$1"
  python3 -m pip --python "$scratch/$1/bin/python" install --quiet --disable-pip-version-check --no-compile "${@:2}"
}

check_prefix() (
  echo "== $1"
  cd "$(mktemp -d -p "$scratch")"
  check_program "$2"
  check_library "$2"
  check_manual "$2"
)

dpkg-deb --extract "$packages"/saltjoin_*.deb "$scratch/deb"
[[ $(dpkg-deb --field "$packages"/saltjoin_*.deb Depends) == *libisal* ]]
check_prefix "the .deb" "$scratch/deb/usr"

mkdir "$scratch/tar"
tar -xf "$packages"/saltjoin-*.tar.gz -C "$scratch/tar" --strip-components 1
check_prefix "the .tar.gz" "$scratch/tar"
check_self_contained "$scratch/tar"

install_in wheel --requirement "$checkout/tests/python/requirements.txt" &
installer=$!
git clone --quiet "file://$checkout" "$scratch/clone"
export CCACHE_BASEDIR=$scratch/clone
make -C "$scratch/clone" build
cmake --install "$scratch/clone/build" --prefix "$scratch/source" >/dev/null
AUDITWHEEL_ZIP_COMPRESSION_LEVEL=0 make -C "$scratch/clone" wheel WHEEL_BUILD=build # Little is left to compile there.
python3 -m venv --without-pip "$scratch/bare"
install_in spark "$scratch/clone/tools/spark"
wait "$installer"
install_in wheel "$scratch"/clone/build/wheel/*.whl
rm -rf "$scratch/clone"
check_prefix "a clone" "$scratch/source"

echo "== the wheel"
packages_of_wheel=$(echo "$scratch"/wheel/lib/*/site-packages)
check_self_contained "$packages_of_wheel"
(
  cd "$scratch"
  PYTHONDONTWRITEBYTECODE='' PYTHONPYCACHEPREFIX=$scratch/bytecode \
    wheel/bin/python -m unittest discover --start-directory "$checkout/tests/python"
)
check_spark "$scratch/wheel"
"$scratch/spark/bin/saltjoin-spark" --help | grep -q spark-submit
diff --recursive --exclude __pycache__ "$packages_of_wheel/saltjoin_spark" "$scratch"/spark/lib/*/site-packages/saltjoin_spark
