# Keeps files and anchors in S3 in place of volumes. See docs/how-to/containers.md.

x-store: &store
  # Parts of uploads gather on this volume, because /tmp is in memory.
  TMPDIR: /var/lib/lazaretto/files
  LAZARETTO_STORE: ${LAZARETTO_STORE:?set it to s3://bucket/prefix}
  LAZARETTO_STORE_ENDPOINT: ${S3_ENDPOINT:-}
  LAZARETTO_STORE_REGION: ${S3_REGION:-}
  LAZARETTO_STORE_ACCESS_KEY_ID_FILE: /run/secrets/store_key_id
  LAZARETTO_STORE_SECRET_ACCESS_KEY_FILE: /run/secrets/store_key

x-anchors: &anchors
  LAZARETTO_ANCHORS: ${LAZARETTO_ANCHORS:?set it to s3://bucket/prefix}
  LAZARETTO_ANCHORS_ENDPOINT: ${S3_ENDPOINT:-}
  LAZARETTO_ANCHORS_REGION: ${S3_REGION:-}

x-anchor-reader: &anchor-reader
  <<: *anchors
  LAZARETTO_ANCHORS_ACCESS_KEY_ID_FILE: /run/secrets/anchor_reader_key_id
  LAZARETTO_ANCHORS_SECRET_ACCESS_KEY_FILE: /run/secrets/anchor_reader_key

services:
  api:
    environment: *store
    secrets: [store_key_id, store_key]

  scanner:
    environment: *store
    secrets: [store_key_id, store_key]
    networks: [outside]

  verifier:
    environment: *anchor-reader
    secrets: [anchor_reader_key_id, anchor_reader_key]
    networks: [outside]

  emitter:
    environment:
      <<: *anchors
      LAZARETTO_ANCHORS_ACCESS_KEY_ID_FILE: /run/secrets/anchor_writer_key_id
      LAZARETTO_ANCHORS_SECRET_ACCESS_KEY_FILE: /run/secrets/anchor_writer_key
    secrets: [anchor_writer_key_id, anchor_writer_key]
    networks: [outside]

  operator:
    environment:
      <<: [*store, *anchor-reader]
    secrets: [store_key_id, store_key, anchor_reader_key_id, anchor_reader_key]
    networks: [outside]

secrets:
  store_key_id: {file: secrets/store_key_id}
  store_key: {file: secrets/store_key}
  anchor_reader_key_id: {file: secrets/anchor_reader_key_id}
  anchor_reader_key: {file: secrets/anchor_reader_key}
  anchor_writer_key_id: {file: secrets/anchor_writer_key_id}
  anchor_writer_key: {file: secrets/anchor_writer_key}
