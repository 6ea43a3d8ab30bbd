# PROFILE=dev builds faster and keeps Rust's debug assertions.
PROFILE ?= release
TARGET_DIR := $(or $(CARGO_TARGET_DIR),target)
BIN := $(TARGET_DIR)/$(if $(filter dev,$(PROFILE)),debug,$(PROFILE))
VENV := target/venv/bin

# Expanded when a recipe runs, and so after set-up.
CARGO = $(shell utils/setup.sh variables) cargo
CARGO_FLAGS := --locked --profile $(PROFILE)

.PHONY: build demo test test-wheel lint docs dist wheel aarch64 setup-llvm setup-python
.NOTPARALLEL:

build: setup-llvm
	$(CARGO) build $(CARGO_FLAGS) --workspace

demo: build
	$(BIN)/hat run examples/squares.mlir --arg 0=iota:32 --print 0

test: build setup-python aarch64
	$(CARGO) test $(CARGO_FLAGS) --workspace
	HAT_BIN=$(BIN) utils/lit.sh
	$(MAKE) test-wheel

test-wheel: build wheel
	HAT_BIN=$(BIN) utils/test-wheel.sh

lint: setup-llvm setup-python
	cargo fmt --all --check
	$(CARGO) clippy $(CARGO_FLAGS) --workspace --all-targets -- -D warnings
	RUSTDOCFLAGS=-Dwarnings $(CARGO) doc $(CARGO_FLAGS) --no-deps -p hat -p hat-runtime
	$(VENV)/ruff check .
	$(VENV)/ruff format --check .
	$(VENV)/mypy --exclude ^utils/bench/
	$(VENV)/mypy utils/bench

# Where the tools cannot be installed, set-up says so and the tests for AArch64 are skipped.
aarch64: setup-llvm
	@if utils/setup.sh aarch64; then utils/aarch64.sh; fi

docs: setup-llvm
	utils/pass-docs.py > docs/passes.md
	utils/dialect-docs.py > docs/dialect.md
	$(CARGO) run $(CARGO_FLAGS) --quiet -p hat-c --example header > bindings/c/include/hat.h

dist: build
	utils/dist.sh $(BIN)

wheel: setup-llvm setup-python
	rm -rf target/wheels
	PATH="$(abspath $(VENV)):$$PATH" $(shell utils/setup.sh variables) maturin build --profile $(PROFILE) --out target/wheels

setup-llvm:
	@utils/setup.sh llvm

setup-python:
	@utils/setup.sh python
