#!/usr/bin/env bash
# Runs every suite that it can. Those that need MinIO have `s3::` in their names.
set -euo pipefail

if command -v minio >/dev/null; then
    exec cargo test --locked --no-fail-fast
fi

cargo test --locked --no-fail-fast -- --skip s3::
echo
echo "NOT RUN, because MinIO is missing:"
cargo test --locked --quiet -- --list s3:: | sed -n 's/^\(.*\): test$/  \1/p'
echo "Put \`minio\` on PATH, or install micromamba and run this again: it then fetches MinIO from conda-forge."
[ -z "${CI:-}" ]
