# A front for CMake. Each target first installs the packages that it lacks.
BUILD ?= build
CMAKE_FLAGS ?=
# Debian's pytest belongs to Debian's Python, whichever comes first on PATH.
PYTEST ?= /usr/bin/python3 -m pytest -n auto
BENCH_DIR ?= $(BUILD)/bench

.PHONY: all demo test test-sanitized lint format bench clean

define build
	@scripts/install-packages build $(1)
	@cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING $(2) $(CMAKE_FLAGS) >/dev/null
	@cmake --build $(BUILD)
endef

all:
	$(call build)

demo: all
	@examples/demo $(BUILD)

test:
	$(call build,test,-DSTACKMILL_TESTS=ON)
	cd $(BUILD) && ctest --output-on-failure --no-tests=error
	STACKMILL=$(abspath $(BUILD))/stackmill $(PYTEST) tests/cli

test-sanitized:
	$(MAKE) test BUILD=$(BUILD)/sanitized CMAKE_FLAGS='$(CMAKE_FLAGS) -DSTACKMILL_SANITIZE=address,undefined'

lint:
	$(call build,test lint,-DSTACKMILL_TESTS=ON)
	scripts/lint $(BUILD)

format:
	@scripts/install-packages lint
	git ls-files --cached --others --exclude-standard '*.c' '*.h' '*.cc' | xargs clang-format-14 -i

bench:
	$(call build,bench)
	bench/run $(BUILD)/stackmill $(BENCH_DIR)

clean:
	rm -rf $(BUILD)
