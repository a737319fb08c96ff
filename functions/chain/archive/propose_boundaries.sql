create or replace function chain.propose_boundaries()
returns void
language sql
security definer
set search_path = pg_catalog, pg_temp
as $$
    insert into chain.proposed_boundaries (instance_id, kind, boundaries)
    select instances.instance_id, kinds.kind, proposal.boundaries
    from chain.families
    join chain.instances using (family)
    cross join chain.policy
    cross join (values ('archive_watermark'), ('purge_boundary')) as kinds (kind)
    cross join chain._newest_anchor(instances.instance_id, kinds.kind) as last
    cross join chain._next_boundaries(families, kinds.kind, last) as proposal
    where instances.sealed_at is null and not chain._is_breached(instances.instance_id) and proposal.advance > 0
        and families.application is null
        and (last.seq is null or last.confirmed_at is not null and (
            last.issued_at + policy.boundary_interval <= clock_timestamp() or proposal.advance >= 10000
        ))
    on conflict do nothing;
$$;

comment on function chain.propose_boundaries() is
'Asks the emitter to anchor how far each archive has grown, and how far a purge may go.';
