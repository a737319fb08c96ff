create or replace function quarantine.console_chain(p_caller jsonb)
returns json
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
set jit = off -- On large tables, compiling would take far longer than running.
set timezone = 'UTC'
as $$
begin
    perform quarantine._authorize(p_caller, 'audit');
    return to_json(array(
        select to_jsonb(status.*) || jsonb_build_object(
            'anchors', array(
                select to_jsonb(newest.*) from (
                    select seq, kind, issued_at, confirmed_at, encode(manifest_hash, 'hex') as manifest_hash
                    from chain.anchor_list where instance_id = status.instance_id order by seq desc limit 5
                ) as newest
            ),
            'incidents', array(
                select to_jsonb(newest.*) from (
                    select incident_id, kind, shard, detected_at, resolved_at
                    from chain.incident_list where family = status.family
                    order by resolved_at is null desc, incident_id desc limit 20
                ) as newest
            )
        )
        from chain.status order by status.passing, status.family
    ));
end;
$$;

comment on function quarantine.console_chain is
'Each family''s status and shards, with its newest anchors and its incidents. Those in trouble come first.';
