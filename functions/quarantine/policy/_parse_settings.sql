create or replace function quarantine._parse_settings(p_changes jsonb)
returns jsonb
language sql
immutable
as $$
    select coalesce(jsonb_object_agg(key, case
        when jsonb_typeof(value) <> 'string' then value
        when key like 'keep\_%' and value = '"forever"' or key like 'quota\_%' and value = '"unlimited"' then 'null'
        when key like '%\_bytes' then to_jsonb(pg_size_bytes(regexp_replace(value #>> '{}', 'iB$', 'B', 'i')))
        when key like '%\_types' or key = 'hold_traits'
            then to_jsonb(string_to_array(lower(replace(value #>> '{}', ' ', '')), ','))
        when key = 'recheck_after' then to_jsonb(string_to_array(value #>> '{}', ','))
        else value
    end), '{}')
    from jsonb_each(p_changes);
$$;

comment on function quarantine._parse_settings is
'Settings as people write them, such as 1GiB, a,b or forever, as JSON for the columns of quarantine.policy.';
