create or replace function chain.remote_adopt(
    p_application text,
    p_remote_family text,
    p_log jsonb
)
returns void
language sql
security definer
set search_path = pg_catalog, pg_temp
as $$
    update chain.remote_logs set replaced = not replaced
    from chain.instances join chain.families using (family)
    where remote_logs.instance_id = instances.instance_id
        and (application, remote_family) = (p_application, p_remote_family)
        and replaced <> (instances.instance_id <> (p_log ->> 'instance_id')::uuid);

    with adopted as (
        insert into chain.instances (instance_id, family)
        select (p_log ->> 'instance_id')::uuid, family from chain.families
        where (application, remote_family) = (p_application, p_remote_family) and p_log is not null
        on conflict do nothing
        returning instance_id
    )
    insert into chain.remote_logs (instance_id, rules)
    select instance_id, jsonb_build_object('family', p_remote_family) || (
        select jsonb_object_agg(key, p_log -> key)
        from unnest('{source, fields, required, type_prefixes, succeeds}'::text[]) as key
    )
    from adopted;
$$;

comment on function chain.remote_adopt(text, text, jsonb) is
'Records the instance and the rules that chain.read_log gave, once. After that it only notes whether the application '
'has replaced that instance. A sealed instance is never adopted again.';
