#!/usr/bin/env bash
# A RUSTC_WORKSPACE_WRAPPER. It adds libFuzzer's coverage to our crates, and so to the generic code that they call.
[[ " $* " == *" --crate-name lazaretto"* ]] || exec "$@"
exec "$@" -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-{level=4,inline-8bit-counters,pc-table,trace-compares}
