# A thin front for CMake. Programs land in $(BUILD).
BUILD ?= build
JOBS ?= $(shell nproc 2>/dev/null || echo 2)
CMAKE_FLAGS ?=
FUZZ_SECONDS ?= 60
# Options of ctest that choose among the tests, such as -R apply.
TESTS ?=
export STRIPECAST_BUILD = $(abspath $(BUILD))

.PHONY: all demo demo-monitor test test-live test-system test-threads test-install sanitize sanitize-build \
        lint fuzz bench install packages clean

all:
	@scripts/install-packages build
	@scripts/install-packages speed || echo "Going on without it: Darshan logs are read more slowly."
	@scripts/install-packages probe || echo "Going on without them: only calibrate needs the probe."
	@scripts/install-packages service || echo "Going on without them: only stripecastd needs them."
	@scripts/install-packages monitor || echo "Going on without them: only stripecast-monitor needs them."
	@scripts/install-packages manual || echo "Going on without it: only the manual pages need it."
	@echo "Building in $(BUILD)/"
	@cmake -S . -B $(BUILD) $(CMAKE_FLAGS) >/dev/null
	@cmake --build $(BUILD) --parallel $(JOBS) -- -s --no-print-directory

demo: all
	$(BUILD)/stripecast train examples/cephfs-sweep.csv -o $(BUILD)/example.model
	@echo
	$(BUILD)/stripecast advise -m $(BUILD)/example.model --nodes 4 --procs 8 \
	    --filestrategy shared-file --spatiality strided --reqsize 1M --totaldata 32M --current 1

demo-monitor: all
	@examples/monitor/demo $(BUILD)/stripecast $(BUILD)/demo-monitor

test:
	@scripts/install-packages build test
	@scripts/install-packages oracles || echo "Going on without them: those tests will be skipped."
	@$(MAKE) --no-print-directory demo
	@scripts/run-tests $(BUILD) $(TESTS)

# It builds and installs nothing, so that it also runs on a compute node. ONLY chooses tests by name.
test-live:
	@scripts/test-live "$(BUILD)" "$(DIR)" $(if $(ONLY),--filter '$(ONLY)')

test-system: all
	@scripts/test-system $(BUILD) tests/system/all

test-threads:
	@scripts/install-packages build service monitor test
	@scripts/test-threads $(BUILD)-tsan

test-install: packages
	@scripts/install-packages test install
	@bats --tap tests/install

sanitize-build:
	@scripts/install-packages build test
	@cmake -S . -B $(BUILD)-asan -DSTRIPECAST_SANITIZE=address,undefined,float-cast-overflow \
	    -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG= $(CMAKE_FLAGS) >/dev/null
	@cmake --build $(BUILD)-asan --parallel $(JOBS) -- -s --no-print-directory all test-programs

sanitize: sanitize-build
	@scripts/run-tests $(BUILD)-asan $(TESTS)

lint:
	@scripts/lint $(BUILD)-clang

fuzz:
	@scripts/fuzz $(BUILD)-clang $(FUZZ_SECONDS)

bench: all
	@scripts/install-packages bench
	@scripts/conda-environment $(BUILD)-peers python=3.12 scikit-learn 'py-xgboost=*=cpu*' lightgbm \
	    pytorch-cpu onnxruntime onnx
	@scripts/conda-environment $(BUILD)-openblas libopenblas
	@cmake --build $(BUILD) --target bench-programs -- -s --no-print-directory
	OPENBLAS_LIBRARY=$(STRIPECAST_BUILD)-openblas/lib/libopenblas.so.0 PYTHONPATH=tests/learn \
	    $(BUILD)-peers/bin/python -B bench/run.py $(BENCH_FLAGS)

install: all
	cmake --install $(BUILD) $(if $(PREFIX),--prefix $(PREFIX))

packages: all
	@scripts/install-packages packages
	@cd $(BUILD) && cpack >cpack.log && cpack --config CPackSourceConfig.cmake >>cpack.log
	@ls $(BUILD)/stripecast[-_][0-9]*

clean:
	rm -rf $(BUILD) $(addprefix $(BUILD)-,asan clang tsan peers openblas)
