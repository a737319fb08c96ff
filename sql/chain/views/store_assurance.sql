create or replace view chain.store_assurance as
select
    families.family,
    gaps.lacks,
    emitter.can_overwrite as emitter_can_overwrite,
    emitter.lock_retention,
    emitter.probed_at,
    case
        when (emitter.is_bucket and verifier.is_bucket) is not true then 'file_system'
        when gaps.lacks <> '{}' then 'object_store'
        else 'write_once'
    end as tier
from chain.families
cross join chain.policy
left join chain.store_probes as emitter on emitter.prober = 'emitter'
left join chain.store_probes as verifier on verifier.prober = 'verifier'
cross join lateral (
    select coalesce(array_agg(needs.need), '{}') as lacks
    from (
        values
        ('versioning', emitter.keeps_versions),
        (
            'compliance_lock',
            coalesce(emitter.lock_retention, policy.attested_lock_retention) >= families.retention_floor
        ),
        ('delete_denied', not (emitter.can_delete or verifier.can_delete)),
        ('read_only_verifier', not verifier.can_write)
    ) as needs (need, met)
    where needs.met is not true
) as gaps
where families.application is null;

comment on view chain.store_assurance is
'The tier that the next anchor of each family gets, and what the store lacks for the highest.';
