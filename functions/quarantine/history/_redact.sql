create or replace function quarantine._redact(
    p_event jsonb,
    p_caller quarantine.caller,
    p_path_to_data text[] default '{payload, data}'
)
returns jsonb
language sql
immutable
as $$
    select case
        when quarantine._sees_signatures(p_caller) then p_event
        else p_event #- array_append(p_path_to_data, 'signature')
    end;
$$;

comment on function quarantine._redact is
'An event of the family files, without its signature name unless the caller may see that.';
