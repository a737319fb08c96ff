# Stand-ins for other people's images, so that the tests need no registry. Each has what we rely on in the real one.
ARG BASE_IMAGE

FROM ${BASE_IMAGE} AS postgres-programs
RUN mkdir /etc/postgresql-common && echo 'create_main_cluster = false' >/etc/postgresql-common/createcluster.conf \
    && apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
        -o Dpkg::Options::=--force-confold postgresql-15
ENV PATH=$PATH:/usr/lib/postgresql/15/bin PG_MAJOR=15 LANG=C.UTF-8
RUN chmod 3777 /var/run/postgresql
COPY docker-entrypoint.sh /usr/local/bin/
STOPSIGNAL SIGINT
ENTRYPOINT ["docker-entrypoint.sh"]
CMD ["postgres"]

FROM postgres-programs AS postgres
ENV PGDATA=/var/lib/postgresql/15/docker
VOLUME /var/lib/postgresql

# Where the official images of 15 to 17 keep their data.
FROM postgres-programs AS postgres-before-18
ENV PGDATA=/var/lib/postgresql/data
RUN install -d -o postgres -g postgres -m 1777 "$PGDATA"
VOLUME /var/lib/postgresql/data

FROM ${BASE_IMAGE} AS prometheus
RUN apt-get update && apt-get install -qq --no-install-recommends prometheus \
    && install -d -o nobody /prometheus
USER nobody
ENTRYPOINT ["prometheus"]
CMD ["--config.file=/etc/prometheus/prometheus.yml", "--storage.tsdb.path=/prometheus"]

# A web server with virus definitions that know only what the tests tell them.
FROM ${BASE_IMAGE} AS mirror
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends busybox clamav \
    && mkdir /mirror
COPY publish.sh /usr/local/bin/
STOPSIGNAL SIGKILL
CMD ["busybox", "httpd", "-f", "-h", "/mirror"]
