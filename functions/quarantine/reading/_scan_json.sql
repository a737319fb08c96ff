create or replace function quarantine._scan_json(p_file quarantine.files)
returns jsonb
language sql
stable
as $$
    select nullif(jsonb_strip_nulls(jsonb_build_object(
        'backend', p_file.backend,
        'engine', p_file.engine,
        'definitions', p_file.definitions,
        'definitions_at', chain._utc(p_file.definitions_at),
        'test_signatures', nullif(p_file.test_signatures, false),
        'unlocked', nullif(p_file.unlocked, false),
        'scanned_at', chain._utc(p_file.scanned_at)
    )), '{}');
$$;

comment on function quarantine._scan_json is
'What scanned the file and when, or null.';
