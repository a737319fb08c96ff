#!/usr/bin/env bash
# Builds the shipped images, and stand-ins for everyone else's, as lazaretto-test/*. It asks no image registry.
# With the path of a lazaretto binary, it takes that one and leaves out the Dockerfile's build stage.
set -euo pipefail

binary=${1:+$(realpath "$1")}
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
as_root=()
[ "$(id -u)" = 0 ] || as_root=(sudo)
trap '"${as_root[@]}" rm -rf "$work"' EXIT

base=lazaretto-test/debian:bookworm
exists() { docker image inspect "$1" >/dev/null 2>&1; }

quietly() { "$@" >"$work/log" 2>&1 || { tail -n 60 "$work/log"; exit 1; }; }

# build NAME ARGUMENT…
build() {
    echo "Building lazaretto-test/$1"
    quietly docker build --force-rm --tag "lazaretto-test/$1" "${@:2}"
}

# with_program NAME PATH: the base image, with one program of this host.
with_program() {
    mkdir "$work/$1"
    cp "$2" "$work/$1/$1"
    printf 'FROM %s\nCOPY %s /usr/local/bin/\nENTRYPOINT ["%s"]\n' "$base" "$1" "$1" >"$work/$1/Dockerfile"
    build "$1-program" "$work/$1"
}

# This host's toolchain and the crates that it has downloaded.
rust() {
    local toolchain
    toolchain=lazaretto-test/toolchain:$(rustc --version | cut -d ' ' -f 2)
    if ! exists "$toolchain"; then
        mkdir "$work/toolchain"
        tar -C "$(rustc --print sysroot)" -cf "$work/toolchain/rust.tar" bin/cargo bin/rustc lib
        cat >"$work/toolchain/Dockerfile" <<DOCKERFILE
FROM $base
RUN apt-get update && apt-get install -qq --no-install-recommends gcc libc6-dev
ADD rust.tar /usr/local/
DOCKERFILE
        build "${toolchain#*/}" "$work/toolchain"
    fi
    cargo fetch --locked --quiet
    mkdir "$work/rust"
    cp -r "${CARGO_HOME:-$HOME/.cargo}"/registry/{cache,index} "$work/rust"
    cat >"$work/rust/Dockerfile" <<DOCKERFILE
FROM $toolchain
ENV CARGO_HOME=/usr/local/cargo CARGO_NET_OFFLINE=true CARGO_INCREMENTAL=0
COPY . /usr/local/cargo/registry/
DOCKERFILE
    build rust "$work/rust"
}

if ! exists "$base"; then
    echo "Making $base with debootstrap"
    quietly "${as_root[@]}" debootstrap --variant=minbase bookworm "$work/debian"
    "${as_root[@]}" tar -C "$work/debian" --exclude '*.deb' -c . | docker import - "$base" >/dev/null
fi

for name in postgres postgres-before-18 prometheus mirror; do
    build "$name" --target "$name" --build-arg BASE_IMAGE="$base" checks/containers/stand-ins
done
minio=$(command -v minio) || { echo "Put MinIO on PATH. conda-forge has it as minio-server." >&2; exit 2; }
with_program minio "$minio"

if [ -n "$binary" ]; then
    with_program lazaretto "$binary"
    # Docker's classic builder runs even a stage that nothing needs.
    sed '/ AS build$/,/^$/d' infra/Dockerfile >"$work/Dockerfile"
    for name in clamd lazaretto; do
        build "$name" --target "$name" --file "$work/Dockerfile" \
            --build-arg BASE_IMAGE="$base" --build-arg BINARY_IMAGE=lazaretto-test/lazaretto-program .
    done
else
    rust
    echo "Building lazaretto-test/lazaretto and lazaretto-test/clamd from source"
    export BASE_IMAGE=$base RUST_IMAGE=lazaretto-test/rust PROFILE=dev
    export LAZARETTO_IMAGE=lazaretto-test/lazaretto CLAMD_IMAGE=lazaretto-test/clamd
    quietly docker-compose --file infra/compose/compose.yaml build
fi
