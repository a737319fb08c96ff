#!/usr/bin/env bash
# The checks that need only PostgreSQL: pgTAP, every statement against the schema, the unit tests, and the layout.
# It needs no root and no Docker. Without PostgreSQL and pgTAP, it installs a copy of both for this user.
set -euo pipefail
cd "$(dirname "$0")/.."
ours=$HOME/.local/share/lazaretto/postgres
skipped=()

if ! compgen -G '/usr/share/postgresql/*/extension/plpgsql_check.control' >/dev/null; then
    if [ ! -e "$ours/path/initdb" ]; then
        echo "Installing PostgreSQL from conda-forge, and pgTAP from Debian, into $ours"
        micromamba create --yes --quiet --prefix "$ours" --override-channels --channel conda-forge postgresql
        # pgTAP is plain SQL, so the package for any version of PostgreSQL serves.
        package=$(apt-cache search --names-only '^postgresql-[0-9]+-pgtap$' | tail -n 1 | cut -d ' ' -f 1)
        (cd "$ours" && apt-get download -qq "$package" && dpkg -x "$package"_*.deb pgtap)
        cp "$ours"/pgtap/usr/share/postgresql/*/extension/pgtap* "$("$ours/bin/pg_config" --sharedir)/extension"
        mkdir "$ours/path" && ln -s ../bin/initdb "$ours/path"
    fi
    PATH=$ours/path:$PATH
    skipped=(--skip catalog/function_bodies)
fi

cargo fmt --all --check
cargo test --locked --quiet --lib --test pgtap -- "${skipped[@]}"
cargo test --locked --quiet --test suite -- layers:: documented::
[ ${#skipped[@]} = 0 ] || echo "NOT RUN: catalog/function_bodies, which needs plpgsql_check. \`make test\` runs it."
