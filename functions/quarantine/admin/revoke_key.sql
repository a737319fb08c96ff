create or replace function quarantine.revoke_key(p_key_id uuid)
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_tenant text;
begin
    update quarantine.api_keys set revoked_at = now() where id = p_key_id and revoked_at is null
    returning tenant into v_tenant;

    if not found then
        raise exception 'there is no active key %', p_key_id
            using errcode = 'LZ910', hint = 'See `lazaretto keys list`.';
    end if;
    perform quarantine._stage_event(v_tenant, quarantine._operator(), 'key.revoked', 'key/' || p_key_id, '{}');
end;
$$;

comment on function quarantine.revoke_key is
'Revokes an API key, from the next request on.';
