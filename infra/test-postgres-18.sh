#!/usr/bin/env bash
# Runs pgTAP and a selection of end-to-end tests on a throwaway PostgreSQL 18 from conda-forge, with a linguistic
# collation as on a managed service. Arguments replace the selection.
set -euo pipefail
cd "$(dirname "$0")/.."

selection=(
    hosting:: migrate:: uploads:: downloads:: decisions:: deletion:: tus:: feed:: races:: examples::the_shell
    chain::alone chain::anchors chain::audit chain::format chain::retention
)
[ $# = 0 ] || selection=("$@")

conda=$(command -v micromamba || command -v mamba || command -v conda) || {
    echo "PostgreSQL 18 comes from conda-forge. Please install micromamba." >&2
    exit 2
}

# Not under $HOME: when we are root, the server runs as a user who may not enter it.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
echo "Installing PostgreSQL 18 from conda-forge into $work"
"$conda" create --yes --quiet --prefix "$work/postgres" --override-channels --channel conda-forge 'postgresql=18'

# pgTAP is plain SQL, so the files that infra/setup.sh installed for the system's PostgreSQL serve this one too.
cp /usr/share/postgresql/*/extension/pgtap* --update "$("$work/postgres/bin/pg_config" --sharedir)/extension"

# The tests take every PostgreSQL program from beside initdb. The rest of that folder would hide the system's tools.
mkdir "$work/bin"
ln -s "$work/postgres/bin/initdb" "$work/bin"
export PATH=$work/bin:$PATH TEST_POSTGRES_MAJOR=18 TEST_ICU_LOCALE=en-US
initdb --version

cargo test --locked --test pgtap -- --skip catalog/function_bodies
cargo test --locked --test suite -- "${selection[@]}"
echo "NOT RUN on 18: catalog/function_bodies, because conda-forge has no plpgsql_check. \`make test\` runs it."
