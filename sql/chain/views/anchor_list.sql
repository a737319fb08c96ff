create or replace view chain.anchor_list as
select
    family,
    instance_id,
    seq,
    epoch,
    kind,
    issued_at,
    submitted_at,
    confirmed_at,
    assurance,
    object_version,
    manifest_hash,
    manifest,
    jws,
    coalesce(key_id, remote_key_id) as key_id
from chain.anchors;

comment on view chain.anchor_list is
'Every signed manifest, with when it reached the store and when the verifier confirmed it.';
