create or replace function quarantine._key_id(p_caller quarantine.caller)
returns uuid
language sql
immutable
as $$
    select substring(p_caller.submitter from '^key:(.*)')::uuid;
$$;

comment on function quarantine._key_id is
'The API key through which the caller came.';
