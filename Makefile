TOOLS := $(HOME)/.local/share/lazaretto
export PATH := $(PATH):$(TOOLS)/minio/bin:$(TOOLS)/python/bin:$(TOOLS)/cargo-deny/bin

.PHONY: demo dev quick test lint test-install fuzz fuzz-short advisories test-postgres-18 soak bench test-containers

demo:
	@infra/setup.sh run
	cargo build --locked
	@infra/demo.sh "$${CARGO_TARGET_DIR:-target}/debug/lazaretto"

dev:
	@infra/setup.sh run
	cargo run --locked --bin lazaretto -- dev $(DEV_FLAGS)

test:
	@infra/setup.sh test
	@infra/test.sh

quick:
	@infra/quick.sh

test-install:
	@infra/setup.sh run
	@infra/test-install.sh

FUZZ_SECONDS ?= 60

fuzz:
	@infra/setup.sh fuzz
	@checks/fuzz/run.sh $(FUZZ_SECONDS) $(FUZZ_TARGETS)

fuzz-short:
	@infra/setup.sh fuzz
	@checks/fuzz/run.sh short

advisories:
	@infra/setup.sh lint
	cargo deny --locked --workspace check advisories

test-postgres-18:
	@infra/setup.sh test
	@infra/test-postgres-18.sh

# As root: make soak [SEED=1] [FAULTS=200]
soak:
	@infra/setup.sh test
	cargo test --locked --test suite -- --ignored --nocapture --test-threads 1 soak::

bench:
	@infra/setup.sh bench
	cargo build --locked --release -p lazaretto -p lazaretto-bench
	@"$${CARGO_TARGET_DIR:-target}/release/lazaretto-bench" $(BENCH_FLAGS)

test-containers:
	@infra/setup.sh containers
	checks/containers/images.sh $(BINARY)
	cargo test --locked --package lazaretto-containers

lint:
	@infra/setup.sh lint
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cargo deny --locked --workspace check licenses bans sources
	sqlfluff lint --processes 0 migrations functions sql pgtap
	ruff check --no-cache rust-shell && ruff format --no-cache --check --line-length 120 rust-shell
	shellcheck infra/*.sh infra/*/*.sh checks/*/*.sh checks/*/*/*.sh .ci/run
