# Two images, built from the repository's root:
#   docker build -f infra/Dockerfile -t lazaretto .
#   docker build -f infra/Dockerfile -t lazaretto-clamd --target clamd .

# Debian or a relative, whose C library is no older than the Rust image's.
ARG BASE_IMAGE=debian:bookworm-slim
ARG RUST_IMAGE=rust:1.95-bookworm
# Any image with /usr/local/bin/lazaretto can take the place of the stage `build`.
ARG BINARY_IMAGE=build

FROM ${RUST_IMAGE} AS build
ARG PROFILE=release
WORKDIR /source
COPY . .
RUN cargo install --locked --path rust-shell/lazaretto --profile "$PROFILE" --root /usr/local && rm -r target

FROM ${BINARY_IMAGE} AS binary

# A new volume takes its owner from the image that mounts it first, so both images have both users and clamd's
# folders. The two share a group, which is what opens those to a scanner.
FROM ${BASE_IMAGE} AS base
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl \
    && rm -r /var/lib/apt/lists/* \
    && groupadd --gid 10001 lazaretto \
    && useradd --no-log-init --uid 10001 --gid 10001 --shell /usr/sbin/nologin lazaretto \
    && useradd --no-log-init --uid 10002 --gid 10001 --shell /usr/sbin/nologin clamd \
    && install -d -o clamd -g lazaretto -m 750 /run/clamav /var/spool/clamav
ENV LAZARETTO_CLAMD_TEMPORARY_FOLDER=/var/spool/clamav

FROM base AS clamd
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        clamav-daemon clamav-freshclam clamdscan \
    && rm -r /var/lib/apt/lists/* \
    && chown clamd:lazaretto /var/lib/clamav /run/clamav \
    && ln -sf /tmp/lazaretto/clamd.conf /etc/clamav/clamd.conf
COPY infra/image/freshclam.conf /etc/clamav/
COPY infra/image/*.sh /usr/local/bin/
COPY --from=binary /usr/local/bin/lazaretto /usr/local/bin/
RUN chmod a+rx /usr/local/bin/* && chmod a+r /etc/clamav/freshclam.conf
USER 10002:10001
HEALTHCHECK --interval=10s --timeout=10s --start-period=15m CMD ["clamdscan", "--ping", "1"]
CMD ["run-clamd.sh"]

FROM base AS lazaretto
RUN cd /var/lib && install -d -o lazaretto -g lazaretto -m 750 \
    lazaretto lazaretto/files lazaretto/unpacker lazaretto/anchors lazaretto/anchors/chain
COPY --from=binary /usr/local/bin/lazaretto /usr/local/bin/
USER 10001:10001
ENV LAZARETTO_LISTEN=0.0.0.0:8080
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=10s --start-period=30s \
    CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["lazaretto"]
CMD ["serve"]
