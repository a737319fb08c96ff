create or replace function chain.log(
    p_family text,
    p_event jsonb
)
returns uuid
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    return (chain._stage_batch(
        chain._writable_family(p_family), chain._login_tenant(p_family), session_user, array[p_event]
    ))[1];
end;
$$;

comment on function chain.log(text, jsonb) is
'Stages one event, which commits or rolls back with the caller''s transaction. Returns its id.';
