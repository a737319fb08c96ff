#!/bin/sh
# publish.sh DATABASE VERSION SIGNATURE CONTENT: serves a database that detects the one file with that content.
# Only ClamAV's makers can sign one, so it is the unsigned kind.
set -eu

cd "$(mktemp -d)"
printf %s "$4" >sample
echo "$(md5sum <sample | cut -d ' ' -f 1):$(wc -c <sample):$3" >test.hdb
echo "For tests" >COPYING
mkdir empty
SIGNDUSER=lazaretto sigtool --build=test.cud --unsigned --cvd-version="$2" --datadir=empty
mv test.cud "/mirror/$1.cud"
