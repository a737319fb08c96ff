#!/usr/bin/env bash
# Makes those of the stack's secrets that are missing, in secrets/, and never replaces one.
set -euo pipefail

cd "$(dirname "$0")"
mkdir -p secrets
# Compose mounts each file with the mode that it has here, and no container runs as you. So the folder keeps other
# users out, and the files are readable.
chmod 700 secrets
cd secrets

random() { od -An -N24 -tx1 /dev/urandom | tr -d ' \n'; }
keep() { [ -s "$1" ] || echo "$2" >"$1"; }

keep postgres_password "$(random)"
for login in owner api scanner webhooks drainer verifier archiver emitter operator; do
    keep "${login}_url" "postgres://files_$login:$(random)@postgres/files"
done

if [ ! -s trusted_key ]; then
    # `keygen` makes a key only if there is none, and prints its id.
    made=$({ [ ! -s signing_key ] || cat signing_key; } |
        docker run --rm --interactive --pull never --network none --log-driver none --entrypoint sh \
            "${LAZARETTO_IMAGE:-lazaretto:local}" \
            -ec 'cd /tmp; cat >key; [ -s key ] || rm key; lazaretto chain keygen key; cat key')
    keep signing_key "${made#*$'\n'}"
    keep trusted_key "${made%%$'\n'*}"
fi

chmod 644 ./*
echo "The secrets are in $PWD. Back them up: the chain cannot go on without signing_key."
