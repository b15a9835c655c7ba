# A front for CMake. Each target first installs the packages that it lacks.
BUILD ?= build
CMAKE_FLAGS ?=
# Debian's pytest belongs to Debian's Python, whichever comes first on PATH.
PYTEST ?= /usr/bin/python3 -m pytest -n auto
PREFIX ?= /usr/local
SPARK_ENVIRONMENT ?= $(abspath $(BUILD))/spark
GO_ENVIRONMENT ?= $(abspath $(BUILD))/go
PYTHON_ENVIRONMENTS ?= $(abspath $(BUILD))/python
export PYTHON_ENVIRONMENTS
BENCH_DIR ?= $(BUILD)/bench
FUZZ_SECONDS ?= 600
TESTS ?= tests/cli
THREADED_TESTS = $(addprefix tests/cli/test_,threads.py merging.py record.py line_oracles.py)

.PHONY: all demo install package test test-sanitized test-install test-threads test-spark test-go test-kernel fuzz lint format bench clean

define build
	@scripts/install-packages build $(1)
	@cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING $(2) $(CMAKE_FLAGS) >/dev/null
	@cmake --build $(BUILD)
endef

all:
	$(call build)

demo: all
	@examples/demo $(BUILD)

install:
	$(call build,,-DCMAKE_INSTALL_PREFIX=$(PREFIX) -DCMAKE_INSTALL_LIBDIR=lib)
	DESTDIR=$(DESTDIR) cmake --install $(BUILD)

package:
	$(call build,package,-DCMAKE_INSTALL_PREFIX=/usr -DCMAKE_INSTALL_LIBDIR=lib/$(shell $(CC) -print-multiarch))
	cd $(BUILD) && cpack

# Debian's Python is too old to name its functions for a profiler.
$(PYTHON_ENVIRONMENTS)/%:
	! command -v micromamba >/dev/null || micromamba create -qy -p $@ -c conda-forge python=$*

test: | $(addprefix $(PYTHON_ENVIRONMENTS)/,3.12 3.14)
	$(call build,test,-DSTACKMILL_TESTS=ON)
	@[ node_modules -nt package-lock.json ] || npm ci --silent
	cd $(BUILD) && ctest --output-on-failure --no-tests=error
	STACKMILL=$(abspath $(BUILD))/stackmill $(PYTEST) $(TESTS)

test-sanitized:
	$(MAKE) test BUILD=$(BUILD)/sanitized CMAKE_FLAGS='$(CMAKE_FLAGS) -DSTACKMILL_SANITIZE=address,undefined'

# Only the tests that start threads for large inputs: the rest would show ThreadSanitizer nothing.
test-threads:
	$(MAKE) test BUILD=$(BUILD)/threads CMAKE_FLAGS='$(CMAKE_FLAGS) -DSTACKMILL_SANITIZE=thread' TESTS='$(THREADED_TESTS)'

test-install:
	@scripts/install-packages build package install
	tests/install/run

# Spark is not in Debian, so it comes from conda-forge.
test-spark:
	$(call build,test spark)
	[ -d $(SPARK_ENVIRONMENT) ] || micromamba create -qy -p $(SPARK_ENVIRONMENT) -c conda-forge pyspark
	SPARK_ENVIRONMENT=$(SPARK_ENVIRONMENT) STACKMILL=$(abspath $(BUILD))/stackmill $(PYTEST) -n 0 tests/spark

# Debian's Go is too old to write today's tables, so the Go tests run again with conda-forge's.
test-go:
	$(call build,test)
	[ -d $(GO_ENVIRONMENT) ] || micromamba create -qy -p $(GO_ENVIRONMENT) -c conda-forge go-nocgo
	GO_ENVIRONMENT=$(GO_ENVIRONMENT) STACKMILL=$(abspath $(BUILD))/stackmill $(PYTEST) tests/cli/test_go_names.py tests/cli/test_unwind_go.py

test-kernel:
	$(call build,test kernel)
	tests/kernel/check $(BUILD)/stackmill $(BUILD)/kernel $(KERNEL_RELEASE)

fuzz:
	@scripts/install-packages fuzz
	mkdir -p $(BUILD)/fuzz/seeds
	STACKMILL_SEEDS=$(abspath $(BUILD))/fuzz/seeds $(MAKE) test
	CC=clang cmake -S . -B $(BUILD)/fuzz -G Ninja -DSTACKMILL_TESTS=ON -DSTACKMILL_SANITIZE=address,undefined,fuzzer-no-link
	cmake --build $(BUILD)/fuzz --target fuzzer
	tests/robustness/fuzz $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZ_TARGETS)

lint:
	$(call build,test lint,-DSTACKMILL_TESTS=ON)
	scripts/lint $(BUILD)
	scripts/check-abi $(BUILD)

format:
	@scripts/install-packages lint
	git ls-files --cached --others --exclude-standard '*.c' '*.h' '*.cc' | xargs clang-format-14 -i

bench:
	$(call build,bench)
	bench/run $(BUILD)/stackmill $(BENCH_DIR)
	bench/page $(BUILD)/stackmill $(BENCH_DIR)
	bench/recorder $(BUILD)/stackmill $(BENCH_DIR)

clean:
	rm -rf $(BUILD)
