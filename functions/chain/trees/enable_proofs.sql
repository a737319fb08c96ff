create or replace function chain.enable_proofs()
returns boolean
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
set lock_timeout = '5s'
as $$
begin
    perform chain._require_read_committed();
    -- Waits for any purge that is under way. Later ones wait for the first trees, which need the rows.
    perform from chain.families order by family for no key update;
    update chain.installation set manifest_version = 2 where manifest_version = 1;
    if not found then
        return false;
    end if;

    -- Manifests of version 1 hold the token, and attestations have disclosed them.
    perform chain.rotate_token(family, recovery_token, 'Manifests no longer disclose the token')
    from chain.instances join chain.families using (family)
    where sealed_at is null and application is null
    order by family;
    perform chain._stage_system_event('chain.proofs_enabled', 'installation', '{"manifest_version": 2}');
    return true;
end;
$$;

comment on function chain.enable_proofs is
'Moves every family to manifests of version 2, for good, under a new recovery token. Every verifier, emitter and '
'auditor must know that version. False if it was done before.';
