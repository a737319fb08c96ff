create or replace function quarantine._tenant_settings()
returns text[]
language sql
immutable
as $$
    select '{
        max_upload_bytes, allowed_types, denied_types, hold_traits, unscannable, keep_files, keep_infected, keep_error,
        recheck_after, quota_bytes, quota_files, uploaders_unlock
    }'::text[];
$$;

comment on function quarantine._tenant_settings is
'The settings for which a tenant may have a value of its own.';
