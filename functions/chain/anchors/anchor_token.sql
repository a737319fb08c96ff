create or replace function chain.anchor_token(p_instance_id uuid, p_seq bigint)
returns uuid
language sql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
    select coalesce(
        (select recovery_token from chain.anchors where instance_id = p_instance_id and seq = p_seq),
        (select recovery_token from chain.instances where instance_id = p_instance_id)
    );
$$;

comment on function chain.anchor_token is
'The recovery token in the path of an anchor, or of the next one. A manifest of version 2 has only its digest.';
