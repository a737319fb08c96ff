create or replace function chain.set_retention(
    p_family text,
    p_changes jsonb
)
returns jsonb
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_family chain.families;
    v_retention jsonb;
begin
    select * into v_family from chain.families where family = (chain._local_family(p_family)).family for no key update;
    if p_changes - '{retention_floor, archive_after, purge_after}'::text[] <> '{}' then
        raise exception 'retention has only retention_floor, archive_after and purge_after'
            using errcode = 'LC007', hint = 'The view chain.family_list shows them.';
    end if;
    perform chain._require_clear_units('chain.families', p_changes, 'LC007');
    v_family := jsonb_populate_record(v_family, case
        when p_changes ->> 'purge_after' = 'never' then p_changes || '{"purge_after": null}' else p_changes
    end);

    update chain.families
    set retention_floor = v_family.retention_floor, archive_after = v_family.archive_after,
        purge_after = v_family.purge_after
    where family = p_family
    returning jsonb_build_object(
        'retention_floor', retention_floor, 'archive_after', archive_after, 'purge_after', purge_after
    ) into v_retention;
    perform chain._require_durations('chain.families', v_retention, 'LC007');
    if p_changes <> '{}' then
        perform chain._stage_system_event('policy.changed', 'family/' || p_family, v_retention);
    end if;
    return v_retention;
exception when data_exception then
    raise exception 'an age must be an interval' using errcode = 'LC007', hint = 'Write it like 90 days or 8 years.';
when check_violation or not_null_violation or sqlstate 'LC014' then
    raise exception 'that retention is not allowed for the family %', p_family using
        errcode = 'LC007',
        hint = 'The floor only rises, no age is negative, and purge_after is at least the floor and archive_after.';
end;
$$;

comment on function chain.set_retention(text, jsonb) is
'Changes when a family''s events are archived and purged, such as {"purge_after": "8 years"}. A purge_after of never,
or null, keeps them for good.';
