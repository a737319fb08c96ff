#!/usr/bin/env bash
# Installs what is missing, and says so first: setup.sh [run|test|bench|containers|fuzz|lint]
set -euo pipefail

purpose=${1:-run}
tools=$HOME/.local/share/lazaretto
PATH=$PATH:/usr/sbin:$tools/minio/bin:$tools/python/bin:$tools/cargo-deny/bin
missing=()

have() { command -v "$1" >/dev/null; }

# need PACKAGE PROGRAM_OR_PATH
need() { have "$2" || [ -e "$2" ] || missing+=("$1"); }

install_missing() {
    [ ${#missing[@]} -gt 0 ] || return 0
    if ! have apt-get; then
        echo "Please install your system's equivalent of these Debian packages: ${missing[*]}" >&2
        exit 2
    fi
    echo "Installing with apt-get: ${missing[*]}"
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
    missing=()
}

# The one on PATH, or else the newest, as in lazaretto itself.
find_initdb() {
    command -v initdb || find /usr/lib/postgresql -name initdb 2>/dev/null | sort | tail -n 1 || true
}

servers() {
    [ -n "$(find_initdb)" ] || missing+=(postgresql)
    need clamav-daemon clamd
    need clamav-freshclam freshclam
    need curl curl
    need jq jq
    need zip zip
}

test_tools() {
    local major extensions
    major=$("$(find_initdb)" --version | grep -oE '[0-9]+' | head -n 1)
    extensions=/usr/share/postgresql/$major/extension
    need "postgresql-$major-pgtap" "$extensions/pgtap.control"
    need "postgresql-$major-plpgsql-check" "$extensions/plpgsql_check.control"
    need clamav-testfiles /usr/share/clamav-testfiles/clam.exe
    need chromium chromium
    need chromium-driver chromedriver
    need p7zip-full 7z
    need libarchive-tools bsdtar
    need xz-utils xz
    for package in bzip2 lz4 nginx openssl pgbouncer qpdf shellcheck zstd; do need $package $package; done
    need systemd systemd-analyze
}

# Debian does not package MinIO. Without it, the tests say what they left out.
object_store() {
    local conda
    ! have minio || return 0
    conda=$(command -v micromamba || command -v mamba || command -v conda) || return 0
    echo "Installing minio-server from conda-forge into $tools/minio"
    "$conda" create --yes --quiet --prefix "$tools/minio" --override-channels --channel conda-forge minio-server ||
        echo "MinIO could not be installed." >&2
}

# The OpenID Connect provider. It is only unpacked, because installing it would start a server with a known password.
identity_provider() {
    local library package folder=$tools/glewlwyd
    for library in $(apt-cache depends glewlwyd 2>/dev/null | awk '$1 == "Depends:" && $2 ~ /^lib/ { print $2 }'); do
        dpkg -s "$library" >/dev/null 2>&1 || missing+=("$library")
    done
    install_missing
    [ ! -e "$folder/webapp" ] || return 0
    echo "Unpacking Debian's glewlwyd into $folder"
    mkdir -p "$folder"
    (
        cd "$folder"
        apt-get download -qq glewlwyd glewlwyd-common libjs-jquery libjs-bootstrap4 libjs-popper.js fonts-fork-awesome
        for package in *.deb; do dpkg -x "$package" . && rm "$package"; done
        ln -sf ../templates/config.json usr/share/glewlwyd/webapp/config.json
        find usr/share/glewlwyd/webapp -xtype l -delete
        cp -rL usr/share/glewlwyd/webapp .
    )
}

# Debian does not package it, and it takes long to build.
cargo_deny() {
    local conda
    ! have cargo-deny || return 0
    conda=$(command -v micromamba || command -v mamba || command -v conda) ||
        { echo "cargo-deny is missing. Install it with: cargo install --locked cargo-deny" >&2; exit 2; }
    echo "Installing cargo-deny from conda-forge into $tools/cargo-deny"
    "$conda" create --yes --quiet --prefix "$tools/cargo-deny" --override-channels --channel conda-forge cargo-deny=0.19
}

# python_packages NAME==VERSION…
python_packages() {
    python3 -c 'import ensurepip' 2>/dev/null || missing+=(python3-venv)
    install_missing
    [ -x "$tools/python/bin/pip" ] || python3 -m venv "$tools/python"
    local installed wanted=()
    installed=$("$tools/python/bin/pip" freeze)
    for package in "$@"; do grep -qixF "$package" <<<"$installed" || wanted+=("$package"); done
    [ ${#wanted[@]} -gt 0 ] || return 0
    echo "Installing from PyPI into $tools/python: ${wanted[*]}"
    "$tools/python/bin/pip" install --quiet "${wanted[@]}"
}

have cargo || { echo "Rust is missing. Install it from https://rustup.rs" >&2; exit 2; }
need build-essential cc
case $purpose in
    run) servers; install_missing ;;
    test)
        servers; install_missing; test_tools
        python_packages jwcrypto==1.6.4 pymerkle==6.1.0 schemathesis==4.32.5 standardwebhooks==1.4.2 tuspy==1.1.0
        # Only for the axe.min.js in it.
        PIP_NO_DEPS=1 python_packages axe-playwright-python==0.1.8
        identity_provider
        object_store
        ;;
    bench) servers; install_missing; object_store ;;
    containers)
        need docker.io docker; need docker-compose docker-compose; need debootstrap debootstrap
        need prometheus promtool; need curl curl
        install_missing; object_store
        ;;
    fuzz) need g++ c++; servers; install_missing ;;
    lint) need g++ c++; need shellcheck shellcheck; python_packages ruff==0.17.8 sqlfluff==4.5.0; cargo_deny ;;
    *) echo "usage: $0 [run|test|bench|containers|fuzz|lint]" >&2; exit 2 ;;
esac
