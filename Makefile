# Shortcuts; CMake does the work. docs/contributing.md describes each target and variable.
export PATH := $(PATH):/usr/local/cuda/bin
export CMAKE_GENERATOR ?= Ninja

JOBS ?= $(shell nproc)
WERROR ?= OFF
FUZZ_SECONDS ?= 600
NODE_PYTHON ?= 3.12
WHEEL_BUILD ?= build-wheel

BUILD_PACKAGES := cmake g++ ninja-build pkg-config libbz2-dev libcctz-dev libcli11-dev libfmt-dev libhwy-dev libisal-dev \
  liblz4-dev liblzma-dev libre2-dev libsimdjson-dev libsnappy-dev libtomlplusplus-dev libutf8proc-dev libzstd-dev \
  nettle-dev nlohmann-json3-dev tzdata
TEST_PACKAGES := $(BUILD_PACKAGES) libbenchmark-dev libgtest-dev python3 python3-dev python3-pip python3-venv \
  time xz-utils

install_packages := tools/install-packages.sh
configure = cmake -S . --log-level=WARNING -DSALTJOIN_WERROR=$(WERROR) \
  $(if $(GPU_ARCHITECTURES),'-DSALTJOIN_GPU_ARCHITECTURES=$(GPU_ARCHITECTURES)',-USALTJOIN_GPU_ARCHITECTURES) -B
checked := -DSALTJOIN_TESTS=ON -DSALTJOIN_CUDA=OFF
# -O1 compiles fastest of the levels that keep the instrumented tests quick.
instrumented := $(checked) -DCMAKE_BUILD_TYPE=Debug '-DCMAKE_CXX_FLAGS_DEBUG=-O1 -g1'
ctest := ctest --output-on-failure --no-tests=error -j $(JOBS) --test-dir
export CMAKE_BUILD_PARALLEL_LEVEL := $(JOBS)

.PHONY: build program arrow demo test test-release test-ptx test-ptx-newest test-asan test-tsan test-install test-spark test-packages spark-venv \
  package wheel test-python gpu-bundle lint fuzz fuzz-expressions fuzz-sql fuzz-vectors fuzzers test-sql test-sql-ptx sql-venv tpc-texts minio test-s3 bench-s3 clean
.NOTPARALLEL:

build: arrow program
	cmake --build build --target modules

program:
	@$(install_packages) $(BUILD_PACKAGES)
	$(configure) build
	cmake --build build --target saltjoin saltjoin_library manual

arrow:
	@$(install_packages) pkg-config python3-pip
	@tools/install-arrow.sh build/arrow

demo: program
	build/saltjoin gen retail --orders 2M --products 100K --hot 0.3 --missing 0.01 -o build/demo/ --overwrite
	build/saltjoin join build/demo/orders.tsv build/demo/products.tsv --on 2=1 --how left --select a.1,b.2,a.3 \
	  --verify -o build/demo/joined.tsv --overwrite
	head -n 5 build/demo/joined.tsv

test: test-release

# The tests make and read typed files with pyarrow.
test-packages:
	@$(install_packages) $(TEST_PACKAGES)
	@tools/install-arrow.sh build/arrow --even-if-installed

# The driver compiles this one architecture's PTX for any later card.
demo test-release test-ptx test-ptx-newest test-install test-python test-s3 bench-s3 test-spark test-sql test-sql-ptx: GPU_ARCHITECTURES ?= 75
test-release: test-packages
	$(configure) build -DSALTJOIN_TESTS=ON
	cmake --build build
	$(ctest) build -LE ptx

test-ptx: test-packages
	$(configure) build -DSALTJOIN_TESTS=ON
	cmake --build build --target ptx-programs
	$(ctest) build -L ptx

test-ptx-newest: test-packages
	$(configure) build -DSALTJOIN_TESTS=ON
	cmake --build build --target saltjoin-ptx-newest-tests
	build/saltjoin-ptx-newest-tests --gtest_brief=1 --gtest_filter='PtxBuild.*:Engines.*'

# Naming the Arrow module makes these two fail without it, where they would leave out the tests of typed files.
test-asan: test-packages
	$(configure) build-asan $(instrumented) -DSALTJOIN_SANITIZE=address,undefined
	cmake --build build-asan --target saltjoin-tests saltjoin_arrow
	$(ctest) build-asan -L unit

test-tsan: test-packages
	$(configure) build-tsan $(instrumented) -DSALTJOIN_SANITIZE=thread
	cmake --build build-tsan --target saltjoin-tests saltjoin_arrow
	$(ctest) build-tsan -R unit-threaded

spark-venv:
	@$(install_packages) default-jre-headless procps python3-venv
	python3 -m venv build/spark-venv
	build/spark-venv/bin/pip install --quiet --disable-pip-version-check --editable 'tools/spark[pyspark]'

# TPC-H needs its generator and DuckDB. The warnings are about PySpark's own sockets.
test-spark: build spark-venv tpc-texts
	build/spark-venv/bin/pip install --quiet --disable-pip-version-check --requirement bench/tpc/requirements.txt
	SALTJOIN_PROGRAM=$(CURDIR)/build/saltjoin build/spark-venv/bin/python -B -W ignore::ResourceWarning \
	  -m unittest discover --verbose --start-directory tests/spark

minio:
	@tools/install-minio.sh build/minio

with_minio := PATH="$(CURDIR)/build/minio/bin:$$PATH" PYTHONPATH=$(CURDIR)/build/arrow
test-s3: minio test-packages build
	$(with_minio) SALTJOIN_PROGRAM=$(CURDIR)/build/saltjoin python3 -B -m unittest discover --verbose --start-directory tests/s3

bench-s3: minio test-packages build
	$(with_minio) python3 -B -m bench.s3 build/saltjoin

tpc-texts:
	@$(install_packages) python3-venv
	@bench/tpc/fetch-texts.sh build/tpc-texts

sql-venv:
	@$(install_packages) python3-venv
	python3 -m venv build/sql-venv
	build/sql-venv/bin/pip install --quiet --disable-pip-version-check --requirement bench/tpc/requirements.txt

check_tpc := build/sql-venv/bin/python -B -m bench.tpc
test-sql: build sql-venv tpc-texts
	$(check_tpc)
	$(check_tpc) --text
	$(check_tpc) --suite tpc-ds --scale 1
	SALTJOIN_PROGRAM=$(CURDIR)/build/saltjoin build/sql-venv/bin/python -B -m unittest discover --start-directory tests/sql

# The program that runs there exists only where nvcc 13 does.
test-sql-ptx: test-ptx sql-venv tpc-texts
	if [ -x build/saltjoin-ptx ]; then XDG_CACHE_HOME=$(CURDIR)/build/test-cache \
	  $(check_tpc) --saltjoin build/saltjoin-ptx --scale 0.002 -- --device gpu; fi

test-install: package spark-venv
	@$(install_packages) git man-db zsh
	GPU_ARCHITECTURES='$(GPU_ARCHITECTURES)' .ci/check-install.sh build/packages build/spark-venv/lib/*/site-packages/pyspark

package: build
	@$(install_packages) dpkg-dev file
	rm -rf build/packages
	cpack --config build/CPackConfig.cmake -B build/packages

wheel: arrow
	@$(install_packages) $(BUILD_PACKAGES) python3-dev
	rm -rf build/wheel
	GPU_ARCHITECTURES='$(GPU_ARCHITECTURES)' python3 -m pip wheel . --disable-pip-version-check --wheel-dir build/wheel \
	  --config-settings build-dir=$(WHEEL_BUILD) --config-settings cmake.define.SALTJOIN_WERROR=$(WERROR) \
	  --config-settings 'cmake.define.SALTJOIN_PYARROW=$(CURDIR)/build/arrow/pyarrow'

test-python: wheel
	@$(install_packages) python3-venv
	python3 -m venv build/python-venv
	build/python-venv/bin/pip install --quiet --disable-pip-version-check --requirement tests/python/requirements.txt
	build/python-venv/bin/pip install --quiet --disable-pip-version-check --force-reinstall build/wheel/*.whl
	build/python-venv/bin/python -B -m unittest discover --start-directory tests/python

peers := build/peers-python$(NODE_PYTHON).tar.xz
$(peers): bench/requirements.txt bench/tpc/requirements.txt bench/pack-peers.sh
	@$(install_packages) python3-venv
	bench/pack-peers.sh $(NODE_PYTHON) build

# Machine code for Ampere and Hopper spares their drivers the compiling; any other card gets the PTX.
gpu-bundle: GPU_ARCHITECTURES ?= 75;80-real;90-real
gpu-bundle: test-packages tpc-texts $(peers)
	$(configure) build -DSALTJOIN_TESTS=ON
	cmake --build build --target saltjoin saltjoin_arrow saltjoin-gpu-tests saltjoin-checked-tests saltjoin-stages
	bench/make-bundle.sh build gpu-bundle $(peers)

# clang-tidy cannot read recent CUDA headers, so it sees cuda/ as the host build does.
lint: test-packages spark-venv
	@$(install_packages) clang-format clang-tidy git python3-venv shellcheck
	$(configure) build-lint $(checked)
	JOBS=$(JOBS) .ci/lint.sh build-lint

fuzzers: test-packages
	@$(install_packages) clang libclang-rt-dev
	$(configure) build-fuzz $(instrumented) -DSALTJOIN_SANITIZE=address,undefined -DSALTJOIN_FUZZ=ON \
	  -DCMAKE_CXX_COMPILER=clang++
	cmake --build build-fuzz --target saltjoin-fuzz saltjoin-fuzz-expressions saltjoin-fuzz-sql saltjoin-fuzz-vectors

fuzz-vectors: fuzzers
	mkdir -p build-fuzz/vectors
	build-fuzz/saltjoin-fuzz-vectors -max_total_time=$(FUZZ_SECONDS) -artifact_prefix=$(CURDIR)/build-fuzz/ \
	  build-fuzz/vectors tests/fuzz/deletion_vector_seeds

fuzz-expressions: fuzzers
	mkdir -p build-fuzz/expressions
	build-fuzz/saltjoin-fuzz-expressions -dict=tests/fuzz/expression.dict -max_len=200 -len_control=0 \
	  -max_total_time=$(FUZZ_SECONDS) -artifact_prefix=$(CURDIR)/build-fuzz/ build-fuzz/expressions \
	  tests/fuzz/expression_seeds

fuzz-sql: fuzzers
	mkdir -p build-fuzz/queries
	build-fuzz/saltjoin-fuzz-sql -dict=tests/fuzz/sql.dict -max_len=600 -len_control=0 -timeout=20 \
	  -max_total_time=$(FUZZ_SECONDS) -artifact_prefix=$(CURDIR)/build-fuzz/ build-fuzz/queries tests/fuzz/sql_seeds

fuzz: fuzzers
	mkdir -p build-fuzz/corpus
	TMPDIR=/dev/shm ASAN_OPTIONS=malloc_context_size=0 build-fuzz/saltjoin-fuzz -dict=tests/fuzz/reader.dict \
	  -max_len=300 -len_control=0 -max_total_time=$(FUZZ_SECONDS) \
	  -artifact_prefix=$(CURDIR)/build-fuzz/ $(CURDIR)/build-fuzz/corpus $(CURDIR)/tests/fuzz/reader_seeds

clean:
	rm -rf build build-asan build-tsan build-lint build-fuzz build-wheel gpu-bundle
