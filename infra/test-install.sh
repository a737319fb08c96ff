#!/usr/bin/env bash
# Installs the working tree as a user would, from a package and from a git URL. Then it removes the sources, and takes
# files through each binary in an empty folder.
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD

step() { printf '\n== %s\n' "$*"; }
expect() { [ "$1" = "$2" ] || { echo "Expected $2, and got $1." >&2; exit 1; }; }

metadata=$(cargo metadata --no-deps --format-version 1)
version=$(jq -r '.packages[] | select(.name == "lazaretto") | .version' <<<"$metadata")
# With the checkout's build folder and profiles, the dependencies are not built again.
CARGO_BUILD_BUILD_DIR=$(jq -r .build_directory <<<"$metadata")
scratch=$(mktemp -d)
export CARGO_BUILD_BUILD_DIR CARGO_TARGET_DIR=$scratch/target CARGO_INCREMENTAL=0
install_into() { cargo install --debug --locked --config "$checkout/Cargo.toml" --root "$scratch/$1" "${@:2}"; }

sources=$scratch/sources
repository=$sources/lazaretto-test-install
# Cargo keeps copies of a repository, under the last word of its URL.
remove_sources() { rm -rf "$sources" "${CARGO_HOME:-$HOME/.cargo}"/git/{db,checkouts}/"${repository##*/}"-*; }
trap 'remove_sources; rm -rf "$scratch"' EXIT

mkdir -p "$repository"
git ls-files -z --cached --others --exclude-standard | tar -c --null -T - --ignore-failed-read | tar -xC "$repository"
cd "$repository"
git init --quiet
git add --all
git -c user.name=test -c user.email= -c commit.gpgsign=false commit --quiet --message "The working tree"

step "Installing from a git URL"
install_into git --git "file://$repository" lazaretto

step "Building the auditor alone, and auditing the frozen 0.1.0 with it"
install_into auditor --git "file://$repository" lazaretto-audit
frozen=$checkout/rust-shell/tests/releases/0.1.0
for family in files audit; do
    LAZARETTO_ANCHORS=$frozen/anchors "$scratch/auditor/bin/lazaretto-audit" --pin "$frozen/$family.pin" \
        "$checkout/rust-shell/audit/tests/0.1.0-$family.ndjson"
done

step "Installing from a package"
parts=(lazaretto-{anchors,audit,clamd,devstack,proof,unpack})
cargo package --locked --no-verify --package lazaretto "${parts[@]/#/--package=}"
# A package's files all have one old date, by which Cargo would take an earlier build for fresh.
for package in lazaretto "${parts[@]}"; do
    tar -xz --touch -f "$CARGO_TARGET_DIR/package/$package-$version.crate" -C "$sources"
done
rm -rf "$repository"
cd "$sources/lazaretto-$version"
# The other packages stand in for their copies in a registry.
mkdir .cargo
for part in "${parts[@]}"; do
    echo "patch.crates-io.$part.path = '$sources/$part-$version'" >>.cargo/config.toml
    sed -i "/^name = \"$part\"/,/^checksum/{/^source\|^checksum/d}" Cargo.lock
done
cmp README.md "$checkout/README.md"
cmp LICENSE "$checkout/LICENSE"
install_into package --path .

step "Resolving the newest dependencies, as an install without --locked does"
rm Cargo.lock
cargo generate-lockfile --quiet

mkdir "$scratch/empty"
cd "$scratch/empty"
remove_sources

use() (
    lazaretto=$scratch/$1/bin/lazaretto
    # shellcheck source=infra/throwaway-stack.sh
    . "$checkout/infra/throwaway-stack.sh"
    cd "$work"
    echo "Please find my application enclosed." >letter.txt
    # shellcheck disable=SC2016
    printf '%s%s' 'X5O!P%@AP[4\PZX54(P^)7CC)7}$' 'EICAR-STANDARD-ANTIVIRUS-TEST-FILE!$H+H*' >eicar.com

    letter=$("$lazaretto" upload --wait --json letter.txt)
    expect "$(jq -r .scan_status <<<"$letter")" clean
    "$lazaretto" files download "$(jq -r .id <<<"$letter")" -o downloaded.txt
    cmp letter.txt downloaded.txt
    expect "$("$lazaretto" upload --wait --json eicar.com | jq -r .scan_status)" infected

    console() {
        curl -fsS --noproxy '*' -H "Authorization: Bearer $LAZARETTO_DEV_SUPERVISOR" "$LAZARETTO_URL/console/$1"
    }
    [[ $(console files) == *eicar.com* ]] || { echo "The console does not list eicar.com." >&2; exit 1; }
    console style.css | cmp - "$checkout/rust-shell/lazaretto/templates/style.css"
    echo "A clean file came back, EICAR is held, and the console shows it."
)

for origin in git package; do
    step "Using the binary from the $origin install"
    use $origin
done
