-- A signature's name tells an uploader what to change to get past it.
create or replace function quarantine._sees_signatures(p_caller quarantine.caller)
returns boolean
language sql
immutable
as $$
    select p_caller.roles && '{supervisor, admin, auditor}';
$$;

comment on function quarantine._sees_signatures is
'Whether the caller may see signature names.';
