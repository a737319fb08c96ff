create or replace function chain.register_family(
    p_family text,
    p_shard_count int default 4,
    p_retention_floor interval default '0',
    p_fields jsonb default null,
    p_required text[] default null,
    p_type_prefixes text[] default null
)
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_audit chain.families := chain._local_family('audit');
    v_family chain.families;
    v_rule text;
begin
    insert into chain.families (family, shard_count, retention_floor, fields, required, type_prefixes)
    values (
        p_family, p_shard_count, p_retention_floor, coalesce(p_fields, v_audit.fields),
        coalesce(p_required, case when p_fields is null then v_audit.required else '{}' end), p_type_prefixes
    )
    on conflict do nothing
    returning * into v_family;
    if not found then
        raise exception 'the family % exists', p_family
            using errcode = 'LC007', hint = 'The rules of a family never change. Choose another name.';
    end if;
    perform chain._require_durations('chain.families', to_jsonb(v_family), 'LC007');
    perform chain._stage_system_event('chain.family_registered', 'family/' || p_family, to_jsonb(v_family));
exception when integrity_constraint_violation then
    get stacked diagnostics v_rule = constraint_name;
    perform chain._refuse_broken_rule(v_rule, 'LC007');
end;
$$;

comment on function chain.register_family(text, int, interval, jsonb, text[], text[]) is
'Adds a log. Without fields of its own it has those of audit. The emitter then gives it a genesis.';
