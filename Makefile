PYTHON ?= python3
APT_INSTALL ?= scripts/apt-install
BIN := .venv/bin
# CompilerGym needs an old protobuf and gym, so it has a venv of its own.
COMPILER_GYM := .venv-compiler-gym
PYTEST := $(BIN)/pytest -q -n auto --maxprocesses 8 --dist loadfile --no-loadscope-reorder

# The tests that depend on LLVM's version. They run again on LLVM 22, where the distribution has it.
LLVM_TESTS := $(addprefix tests/test_,oracle.py native.py arithmetic.py timing.py determinism.py bad_programs.py cycles.py observations.py testbench.py pragmas.py)

.PHONY: demo test test-compiler-gym lint perf perf-compiler-gym llvm test-tools

demo: llvm .venv/base
	$(BIN)/hls-gym tune examples/blur.c --seconds 10 -o build/demo

test: test-tools $(COMPILER_GYM)/installed
	@$(MAKE) -j2 --output-sync --no-print-directory lint test-compiler-gym
	HLS_GYM_LLVM=/usr/lib/llvm-19 $(PYTEST)
	@if [ -z "$$CI" ] && ! apt-cache show clang-22 >/dev/null 2>&1; then \
		echo "This distribution has no clang-22, so only LLVM 19 was tested."; \
	else \
		$(APT_INSTALL) clang-22 && HLS_GYM_LLVM=/usr/lib/llvm-22 $(PYTEST) $(LLVM_TESTS); \
	fi

test-compiler-gym: test-tools $(COMPILER_GYM)/installed
	HLS_GYM_LLVM=/usr/lib/llvm-19 $(COMPILER_GYM)/bin/pytest -q --confcutdir tests/compiler_gym tests/compiler_gym

lint: .venv/test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

perf: test-tools .venv/test
	$(BIN)/hls-gym doctor
	$(BIN)/python perf/episodes.py
	$(BIN)/python perf/interpreter.py
	$(BIN)/python perf/startup.py
	$(BIN)/python perf/embeddings.py
	$(BIN)/python perf/training.py
	$(BIN)/python perf/recommender.py
	$(BIN)/python perf/testbenches.py
	$(BIN)/python perf/gcc_trials.py
	$(BIN)/python perf/gcc_episodes.py
	$(BIN)/python perf/size_steps.py
	$(BIN)/python perf/repair.py

# PROGRAMS names C files to measure besides the kernels.
perf-compiler-gym: llvm $(COMPILER_GYM)/installed
	APT_INSTALL=$(APT_INSTALL) scripts/with-llvm-v0 $(COMPILER_GYM)/bin/python perf/compiler_gym_speed.py $(PROGRAMS)

llvm:
	@[ -n "$$HLS_GYM_LLVM" ] || $(APT_INSTALL) clang-19

# The 32-bit C library is for the native builds that the interpreter is compared with. gcc-multilib would
# bring it too, but conflicts with Debian's cross compilers.
test-tools: .gcc/gcc
	@$(APT_INSTALL) clang-19 llvm-19 lld-19 csmith libcsmith-dev gcc git libc6-dev-i386 iproute2 util-linux
	@$(APT_INSTALL) lib32gcc-$$(gcc -dumpversion)-dev gcc-$$(gcc -dumpversion)-plugin-dev g++ make cmake ninja-build
	@$(APT_INSTALL) gcc-aarch64-linux-gnu g++-aarch64-linux-gnu libc6-dev-arm64-cross gcc-$$(gcc -dumpversion)-plugin-dev-aarch64-linux-gnu
	@$(APT_INSTALL) verilator iverilog yosys
	@$(APT_INSTALL) gcc-arm-none-eabi libnewlib-arm-none-eabi libmpc-dev qemu-user qemu-system-arm valgrind

# A newer GCC for the plug-in's tests: the distribution's, or else conda-forge's.
.gcc/gcc:
	@if apt-cache show gcc-14-plugin-dev >/dev/null 2>&1; then \
		$(APT_INSTALL) gcc-14 gcc-14-plugin-dev && mkdir -p .gcc && ln -sf "$$(command -v gcc-14)" $@; \
	elif command -v micromamba >/dev/null; then \
		micromamba create -y -q -p "$(CURDIR)/.gcc" -c conda-forge gcc_impl_linux-64=14 && \
		ln -sf bin/x86_64-conda-linux-gnu-gcc $@; \
	else \
		echo "The tests need GCC 14. Install micromamba, or link $@ to such a compiler." >&2; exit 1; \
	fi

$(BIN)/pip $(COMPILER_GYM)/bin/pip:
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || $(APT_INSTALL) python3-venv
	$(PYTHON) -m venv $(@:/bin/pip=)

.venv/base: pyproject.toml setup.py | $(BIN)/pip
	$(BIN)/pip install -q -e .
	@touch $@

.venv/test: pyproject.toml setup.py | $(BIN)/pip
	$(BIN)/pip install -q -e '.[test]'
	@touch $@ .venv/base

$(COMPILER_GYM)/installed: pyproject.toml setup.py hls_gym/compiler_gym/install.py | $(COMPILER_GYM)/bin/pip
	$(COMPILER_GYM)/bin/pip install -q -e . pytest
	$(COMPILER_GYM)/bin/python -m hls_gym.compiler_gym.install
	@touch $@
