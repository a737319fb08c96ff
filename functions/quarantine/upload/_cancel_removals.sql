-- A server may stall for so long that claim_deletions takes its reserved object. It must not then acknowledge the
-- upload. This delete and the update in claim_deletions lock the same row, so only one of them succeeds.
create or replace function quarantine._cancel_removals(p_object_keys text[])
returns void
language plpgsql
as $$
declare
    v_kept int;
begin
    delete from quarantine.deletions where object_key = any(p_object_keys) and cause = 'unregistered' and not begun;
    get diagnostics v_kept = row_count;
    if v_kept < cardinality(p_object_keys) then
        raise exception 'an upload was registered after its bytes were given up'
            using errcode = 'serialization_failure', hint = 'Send it again.';
    end if;
end;
$$;

comment on function quarantine._cancel_removals is
'Cancels the removals that reserve_objects queued. Fails if one of them has begun.';
