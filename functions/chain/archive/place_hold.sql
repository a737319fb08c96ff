create or replace function chain.place_hold(
    p_family text,
    p_reason text,
    p_tenant text default null,
    p_resource text default null
)
returns uuid
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_hold chain.holds;
begin
    -- A mistyped tenant or resource would hold nothing, and nobody would know until the events were purged.
    if num_nonnulls(p_tenant, p_resource) > 0 and not exists (
        select from (
            select family, tenant, resource from chain._all_events()
            union all
            select family, tenant, payload ->> 'resource' from chain.staged
        ) as events
        where family = (chain._local_family(p_family)).family
            and (p_tenant is null or tenant = p_tenant) and (p_resource is null or resource = p_resource)
    ) then
        raise exception 'no event of the family % has that tenant and resource', p_family
            using errcode = 'LC007', hint = 'Check their spelling, or hold the whole tenant or family.';
    end if;

    insert into chain.holds (hold_id, family, tenant, resource, reason)
    values (
        gen_random_uuid(), (chain._local_family(p_family)).family, p_tenant, p_resource,
        chain._justification('reason', p_reason)
    )
    returning * into v_hold;
    perform chain._stage_system_event('hold.placed', 'hold/' || v_hold.hold_id, jsonb_build_object(
        'family', p_family, 'tenant', p_tenant, 'resource', p_resource, 'reason_sha256', chain._digest(v_hold.reason)
    ));
    return v_hold.hold_id;
end;
$$;

comment on function chain.place_hold(text, text, text, text) is
'Keeps a family''s events, or those of one tenant or resource, from the archive and from a purge. Returns its id.';
