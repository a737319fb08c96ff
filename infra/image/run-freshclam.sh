#!/bin/sh
# Puts Lazaretto's signatures beside the definitions, and keeps those up to date. Arguments go to freshclam.
set -eu

lazaretto clamd-config /tmp/lazaretto >/dev/null
for file in /tmp/lazaretto/signatures/*; do
    # A running clamd may reload at any moment, and must never find half a file.
    cp "$file" /var/lib/clamav/draft
    mv /var/lib/clamav/draft "/var/lib/clamav/${file##*/}"
done
exec freshclam --daemon --foreground --stdout "$@"
