#!/bin/sh
# Like the official image's, when that is run as the user postgres.
set -eu

mkdir -p "$PGDATA"
chmod 700 "$PGDATA"
if [ ! -s "$PGDATA/PG_VERSION" ]; then
    initdb --pwfile "$POSTGRES_PASSWORD_FILE"
    echo "host all all all scram-sha-256" >>"$PGDATA/pg_hba.conf"
    echo "listen_addresses = '*'" >>"$PGDATA/postgresql.conf"
    pg_ctl start --options "-c listen_addresses=''"
    for script in /docker-entrypoint-initdb.d/*.sql; do psql --set ON_ERROR_STOP=1 --file "$script"; done
    pg_ctl stop
fi
exec "$@"
