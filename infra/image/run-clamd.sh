#!/bin/sh
# Starts clamd with Lazaretto's settings, for uploads of up to STREAM_LIMIT_MIB.
set -eu
trap exit TERM INT

lazaretto clamd-config /tmp/lazaretto --stream-limit-mib "${STREAM_LIMIT_MIB:-100}" >/dev/null
echo "SelfCheck 30" >>/tmp/lazaretto/clamd.conf

# A killed clamd leaves uploads behind.
find "$LAZARETTO_CLAMD_TEMPORARY_FOLDER" -mindepth 1 -delete

have-definitions.sh || echo "Waiting for freshclam's first download."
until have-definitions.sh; do sleep 1; done
exec clamd --foreground
