create or replace function chain.log_batch(
    p_family text,
    p_events jsonb
)
returns uuid[]
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    return chain._stage_batch(
        chain._writable_family(p_family), chain._login_tenant(p_family), session_user, chain._as_batch(p_events)
    );
end;
$$;

comment on function chain.log_batch(text, jsonb) is
'Stages a JSON array of events, all or nothing. Returns their ids, in order.';
