#!/usr/bin/env bash
# run.sh SECONDS [TARGET…] fuzzes each target for that long, and keeps what it learns for the next run.
# run.sh short [TARGET…] tries a fixed number of inputs, from the seeds alone and with a fixed random seed.
set -euo pipefail
cd "$(dirname "$0")"

length=${1:?usage: run.sh SECONDS|short [TARGET…]}
shift
if [ $# = 0 ]; then
    set -- seeds/*
    set -- "${@#seeds/}"
fi

kept=$(cargo metadata --no-deps --format-version 1 | jq -r .target_directory)/fuzz
fuzzer=$(RUSTC_WORKSPACE_WRAPPER=$PWD/instrument.sh cargo build --locked --message-format json-render-diagnostics |
    jq -r '.executable // empty')
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
chmod go+x "$scratch" # Started by root, PostgreSQL runs as another user.

if [ "$length" = short ]; then
    # Compared values include addresses, which would make each run another.
    corpus=$scratch limits=(-seed=1 -runs=2000 -use_cmp=0 -reload=0)
else
    corpus=$kept limits=("-max_total_time=$length")
fi

failed=0
for target in "$@"; do
    mkdir -p "$corpus/$target" "$kept"
    if FUZZ_TARGET=$target TMPDIR=$scratch "$fuzzer" "${limits[@]}" -dict=words.dict -max_len=4096 -timeout=300 \
        -rss_limit_mb=1024 -artifact_prefix="$kept/$target-" "$corpus/$target" "seeds/$target" 2>"$scratch/log"; then
        awk -v target="$target" '$2 == "DONE" { printf "%-12s %8d inputs, %5d edges\n", target, substr($1, 2), $4 }' \
            "$scratch/log"
    else
        sed -nE '/panicked at|ERROR/,$p' "$scratch/log"
        echo "$target FAILED. To repeat it: FUZZ_TARGET=$target $fuzzer FILE"
        failed=1
    fi
done
exit $failed
