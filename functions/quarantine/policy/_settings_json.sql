create or replace function quarantine._settings_json(p_policy quarantine.policy)
returns jsonb
language sql
stable
set intervalstyle = postgres
as $$
    select jsonb_object_agg(
        key,
        coalesce(nullif(value, 'null'), case when key like 'quota\_%' then '"unlimited"' else '"forever"' end::jsonb)
    )
    from jsonb_each(to_jsonb(p_policy) - 'only_row');
$$;

comment on function quarantine._settings_json is
'A policy as it is shown and recorded, with a word in place of each null.';
