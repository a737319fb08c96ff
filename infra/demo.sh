#!/usr/bin/env bash
# Takes three files through a throwaway stack, and fails if anything turns out otherwise than it says.
set -euo pipefail

lazaretto=$(realpath "$1")
step() { printf '\n== %s\n' "$*"; }
expect() { [ "$1" = "$2" ] || { echo "The demo expected $2, and got $1." >&2; exit 1; }; }

# upload FILE STATUS. Leaves the file's id in $id.
upload() {
    local file
    file=$("$lazaretto" upload --wait --json --folder demo "$1") || true
    jq -r '"verdict:  \(.scan_status). \(.message)"' <<<"$file"
    expect "$(jq -r .scan_status <<<"$file")" "$2"
    id=$(jq -r .id <<<"$file")
}

# download FILE HTTP_STATUS
download() {
    local status
    status=$(curl -sS --noproxy '*' -o answer -w '%{http_code}' -H "Authorization: Bearer $LAZARETTO_TOKEN" \
        "$LAZARETTO_URL/v1/files/$id/content")
    expect "$status" "$2"
    if [ "$status" = 200 ]; then
        cmp answer "$1"
        echo "download: 200, the very bytes that were scanned"
    else
        echo "download: $status $(jq -r .code answer)"
    fi
}

step "Starting a private PostgreSQL, a private clamd with test signatures, and Lazaretto"
# shellcheck source=infra/throwaway-stack.sh
. "$(dirname "$0")/throwaway-stack.sh"
cd "$work"

step "A clean file"
echo "Please find my application enclosed." >letter.txt
upload letter.txt clean
download letter.txt 200
letter=$id

step "The EICAR test file, which every scanner treats as malware"
# shellcheck disable=SC2016
printf '%s%s' 'X5O!P%@AP[4\PZX54(P^)7CC)7}$' 'EICAR-STANDARD-ANTIVIRUS-TEST-FILE!$H+H*' >eicar.com
upload eicar.com infected
download eicar.com 409

step "An encrypted archive, which clamd with its stock settings calls OK"
zip -qP secret locked.zip letter.txt
upload locked.zip skipped
download locked.zip 409

step "A supervisor takes responsibility for the archive"
LAZARETTO_ACTOR=$LAZARETTO_DEV_SUPERVISOR "$lazaretto" files override "$id" --json \
    --reason "Opened with the sender's password on an isolated machine" |
    jq -r '"override: by \(.override.by): \(.override.reason)"'
download locked.zip 200

step "All three"
"$lazaretto" files list

step "What happened to the archive, from the audit chain"
"$lazaretto" files history "$id"

step "The override is verified, and covered by a signed anchor outside the database"
event_id=$("$lazaretto" files history "$id" --json |
    jq -r '.items[] | select(.type == "file.scan_overridden").event_id')
"$lazaretto" chain attest --family files "$event_id" --wait 60
"$lazaretto" chain verify --family files
"$lazaretto" chain status

step "An auditor checks an export against the anchors, with no database, and traces the archive"
"$lazaretto" chain trust-root --family files >files.pin
audit() {
    "$lazaretto" chain export --family files -o files.ndjson
    env -u LAZARETTO_CONFIG LAZARETTO_ANCHORS="$LAZARETTO_DEV_ANCHORS" \
        "$lazaretto" audit files.ndjson --pin files.pin "$@"
}
audit --file locked.zip

step "The uploader of the letter gets a receipt"
"$lazaretto" files receipt "$letter" --wait 60 -o letter.receipt
echo "receipt:  $(wc -c <letter.receipt) bytes"

step "A superuser changes who released the archive"
psql -qX "$LAZARETTO_DEV_SUPERUSER_URL" -v ON_ERROR_STOP=1 <<SQL
set session_replication_role = replica;
update chain.events set actor = 'someone-else', payload = payload || '{"actor": "someone-else"}'
where event_id = '$event_id';
SQL

step "The auditor and the verifier both catch it"
status=0
audit || status=$?
expect $status 1
"$lazaretto" chain verify --family files || true
"$lazaretto" incidents list
expect "$("$lazaretto" incidents list --json | jq -r '.[0].kind')" wrong_hash

step "The receipt still passes, with nothing but the pin: no server, no database and no anchor store"
env -i "$lazaretto" audit letter.receipt --pin files.pin --file letter.txt
