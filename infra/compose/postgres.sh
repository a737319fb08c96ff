#!/bin/sh
# Starts PostgreSQL with its data in the named volume. The images of 15 to 17 would use an anonymous one, which
# `docker compose down` leaves behind.
set -eu

volume=/var/lib/postgresql
anonymous=$volume/data
export PGDATA="$volume/$PG_MAJOR/docker"

# Compose hands an anonymous volume on from the container that it replaces.
if [ -s "$anonymous/PG_VERSION" ]; then
    place=$volume/$(cat "$anonymous/PG_VERSION")/docker
    if [ ! -e "$place" ]; then
        echo "Moving the database from $anonymous to $place."
        rm -rf "$place.draft"
        mkdir -p "$place.draft"
        cp -a "$anonymous/." "$place.draft"
        sync
        mv "$place.draft" "$place"
        sync
        find "$anonymous" -mindepth 1 -delete
    fi
fi

if [ ! -s "$PGDATA/PG_VERSION" ]; then
    for other in "$volume"/*/docker/PG_VERSION; do
        [ -s "$other" ] || continue
        echo "The database is PostgreSQL $(cat "$other")'s, and POSTGRES_IMAGE is $PG_MAJOR. Put the image back:" \
            "another major version needs a dump, and a restore into a new volume." >&2
        exit 1
    done
fi
exec docker-entrypoint.sh "$@"
