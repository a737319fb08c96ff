# Lazaretto on one host. See docs/how-to/containers.md.

x-confined: &confined
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  restart: unless-stopped
  logging:
    driver: json-file
    options: {max-size: 50m, max-file: "5"}

x-lazaretto: &lazaretto
  <<: *confined
  image: ${LAZARETTO_IMAGE:-lazaretto:local}
  networks: [database]
  # Longer than shutdown_grace and the two seconds that follow it.
  stop_grace_period: 20s
  depends_on:
    logins: {condition: service_completed_successfully}

x-postgres: &postgres
  <<: *confined
  image: ${POSTGRES_IMAGE:-postgres:18-bookworm}
  user: postgres
  networks: [database]

x-clamav: &clamav
  <<: *confined
  image: ${CLAMD_IMAGE:-lazaretto-clamd:local}

x-settings: &settings
  LAZARETTO_DATABASE_URL_FILE: /run/secrets/database_url
  LAZARETTO_STORE: /var/lib/lazaretto/files

x-chain-settings: &chain-settings
  <<: *settings
  LAZARETTO_ANCHORS: /var/lib/lazaretto/anchors/chain
  LAZARETTO_TRUSTED_KEY_FILE: /run/secrets/trusted_key

# Only the emitter fills the new volume from the image. Two containers that do so at once can collide.
x-read-anchors: &read-anchors
  {type: volume, source: anchors, target: /var/lib/lazaretto/anchors, read_only: true, volume: {nocopy: true}}

x-build: &build
  context: ../..
  dockerfile: infra/Dockerfile
  args: [BASE_IMAGE, RUST_IMAGE, PROFILE]

services:
  postgres:
    <<: *postgres
    entrypoint: [sh, /postgres.sh]
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_PASSWORD_FILE: /run/secrets/postgres_password
    secrets: [postgres_password, owner_url]
    tmpfs: [/tmp, "/var/run/postgresql:mode=1777"]
    shm_size: 256m
    volumes:
      - postgres:/var/lib/postgresql
      - ./postgres.sh:/postgres.sh:ro
      - ./owner.sql:/docker-entrypoint-initdb.d/owner.sql:ro
    # Over TCP, because the server that sets up a new volume listens only on its socket.
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1]
      interval: 5s
      start_period: 5m
    stop_grace_period: 2m

  migrate:
    <<: *lazaretto
    build: {<<: *build, target: lazaretto}
    command: [migrate]
    environment: *settings
    secrets: [{source: owner_url, target: database_url}]
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck: {disable: true}
    restart: "no"

  logins:
    <<: *postgres
    entrypoint: [sh, /logins.sh]
    secrets:
      [owner_url, api_url, scanner_url, webhooks_url, drainer_url, verifier_url, archiver_url, emitter_url,
       operator_url]
    volumes: ["./logins.sh:/logins.sh:ro"]
    depends_on:
      migrate: {condition: service_completed_successfully}
    restart: "no"

  api:
    <<: *lazaretto
    command: [serve, --role, api]
    environment:
      <<: *settings
      LAZARETTO_PUBLIC_URL: ${LAZARETTO_PUBLIC_URL:-}
      LAZARETTO_CORS_ORIGINS: ${LAZARETTO_CORS_ORIGINS:-}
    secrets: [{source: api_url, target: database_url}]
    volumes: ["files:/var/lib/lazaretto/files"]
    networks: [database, outside]
    ports: ["${API_ADDRESS:-127.0.0.1:8080}:8080"]

  scanner:
    <<: *lazaretto
    command: [serve, --role, scanner]
    environment:
      <<: *settings
      LAZARETTO_UNPACKER_FOLDER: /var/lib/lazaretto/unpacker
    secrets: [{source: scanner_url, target: database_url}]
    volumes:
      - files:/var/lib/lazaretto/files
      - unpacker:/var/lib/lazaretto/unpacker
      - clamd-socket:/run/clamav:ro
      - clamd-spool:/var/spool/clamav:ro

  webhooks:
    <<: *lazaretto
    command: [serve, --role, webhooks]
    environment: *settings
    secrets: [{source: webhooks_url, target: database_url}]
    networks: [database, outside]

  drainer:
    <<: *lazaretto
    command: [serve, --role, drainer]
    environment: *settings
    secrets: [{source: drainer_url, target: database_url}]

  verifier:
    <<: *lazaretto
    command: [serve, --role, verifier]
    environment: *chain-settings
    secrets: [{source: verifier_url, target: database_url}, trusted_key]
    volumes: [*read-anchors]

  archiver:
    <<: *lazaretto
    command: [serve, --role, archiver]
    environment: *settings
    secrets: [{source: archiver_url, target: database_url}]

  emitter:
    <<: *lazaretto
    command: [emit, --listen, "0.0.0.0:8080"]
    environment:
      <<: *chain-settings
      LAZARETTO_SIGNING_KEY: /run/secrets/signing_key
      LAZARETTO_STORE: ""
    secrets: [{source: emitter_url, target: database_url}, trusted_key, signing_key]
    volumes: ["anchors:/var/lib/lazaretto/anchors"]

  # It parses hostile files, so it has no network, no secret, and no way to change its definitions.
  clamd:
    <<: *clamav
    build: {<<: *build, target: clamd}
    environment:
      STREAM_LIMIT_MIB: ${STREAM_LIMIT_MIB:-100}
    volumes: ["definitions:/var/lib/clamav:ro", "clamd-socket:/run/clamav", "clamd-spool:/var/spool/clamav"]
    network_mode: none

  freshclam:
    <<: *clamav
    command: [run-freshclam.sh]
    volumes: ["definitions:/var/lib/clamav"]
    networks: [updates]
    healthcheck:
      test: [CMD, have-definitions.sh]

  # docker compose run --rm operator keys list
  operator:
    <<: *lazaretto
    profiles: [tools]
    command: [--help]
    environment: *chain-settings
    secrets: [{source: operator_url, target: database_url}, trusted_key]
    volumes: ["files:/var/lib/lazaretto/files", *read-anchors]
    depends_on: {}
    healthcheck: {disable: true}
    # What it prints may be a new secret.
    logging: {driver: none}
    restart: "no"

  prometheus:
    <<: *confined
    profiles: [monitoring]
    image: ${PROMETHEUS_IMAGE:-prom/prometheus:v3.5.0}
    volumes: ["../prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    networks: [database, outside]
    ports: ["${PROMETHEUS_ADDRESS:-127.0.0.1:9090}:9090"]

networks:
  database: {internal: true}
  outside: {}
  updates: {}

volumes:
  postgres: {}
  files: {}
  anchors: {}
  definitions: {}
  clamd-socket: {}
  unpacker: {}
  clamd-spool: {}
  prometheus: {}

secrets:
  postgres_password: {file: secrets/postgres_password}
  owner_url: {file: secrets/owner_url}
  api_url: {file: secrets/api_url}
  scanner_url: {file: secrets/scanner_url}
  webhooks_url: {file: secrets/webhooks_url}
  drainer_url: {file: secrets/drainer_url}
  verifier_url: {file: secrets/verifier_url}
  archiver_url: {file: secrets/archiver_url}
  emitter_url: {file: secrets/emitter_url}
  operator_url: {file: secrets/operator_url}
  signing_key: {file: secrets/signing_key}
  trusted_key: {file: secrets/trusted_key}
