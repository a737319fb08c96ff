#!/bin/sh
# Succeeds once freshclam has fetched all three databases. They arrive one by one, and `daily` comes first: a clamd
# started on it alone would be dated and pass every probe, and yet miss most malware.
for database in daily main bytecode; do
    ls /var/lib/clamav/"$database".c[vlu]d >/dev/null 2>&1 || exit 1
done
