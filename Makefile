TOOLS := $(HOME)/.local/share/lazaretto
export PATH := $(PATH):$(TOOLS)/minio/bin:$(TOOLS)/python/bin

.PHONY: demo dev test test-containers lint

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

test-containers:
	@infra/setup.sh containers
	checks/containers/images.sh $(BINARY)
	cargo test --locked --package lazaretto-containers

lint:
	@infra/setup.sh lint
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	sqlfluff lint --processes 0 migrations functions sql pgtap
	ruff check --no-cache rust-shell/tests && ruff format --no-cache --check --line-length 120 rust-shell/tests
	shellcheck infra/*.sh infra/*/*.sh checks/containers/*.sh checks/containers/*/*.sh .ci/run
