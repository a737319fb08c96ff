create or replace function quarantine._changed_settings(
    p_old quarantine.policy,
    p_new quarantine.policy
)
returns jsonb
language sql
stable
as $$
    select jsonb_object_agg(key, value)
    from jsonb_each(quarantine._settings_json(p_new)), quarantine._settings_json(p_old) as old_settings
    where value <> old_settings -> key;
$$;

comment on function quarantine._changed_settings is
'The new values of the settings that differ, or null if none does.';
