create or replace function quarantine._redact(
    p_event jsonb,
    p_caller quarantine.caller
)
returns jsonb
language sql
immutable
as $$
    select case
        when quarantine._sees_signatures(p_caller) then p_event
        else p_event #- '{payload, data, signature}'
    end;
$$;

comment on function quarantine._redact(jsonb, quarantine.caller) is
'An event of the family files, without its signature name unless the caller may see that.';
