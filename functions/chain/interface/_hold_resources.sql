create or replace function chain._hold_resources(
    p_hold_id uuid,
    p_tenant text,
    p_resources text[],
    p_reason text
)
returns void
language sql
as $$
    insert into chain.holds (hold_id, family, tenant, resource, reason, for_files)
    select p_hold_id, (chain._internal_family()).family, p_tenant, resource, p_reason, true
    from unnest(p_resources) as resource
    on conflict do nothing;
$$;

comment on function chain._hold_resources(uuid, text, text[], text) is
'Keeps the internal family''s events about these resources from archive and purge. The caller logs the hold.';
