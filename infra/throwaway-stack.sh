# shellcheck shell=bash
# Source this with the binary's path in $lazaretto. It starts a stack with test signatures, exports its dev.env, leaves
# a scratch folder in $work, and removes it all when the script exits.

work=$(mktemp -d)
"${lazaretto:?}" dev --data-dir "$work/data" --listen 127.0.0.1:0 --test-signatures >"$work/dev.log" 2>&1 &
stack=$!
trap 'kill $stack 2>/dev/null; wait $stack || true; rm -rf "$work"' EXIT

until [ -f "$work/data/dev.env" ]; do
    kill -0 $stack 2>/dev/null || { cat "$work/dev.log" >&2; exit 1; }
    sleep 0.1
done
while IFS= read -r line; do export "${line?}"; done <"$work/data/dev.env"
