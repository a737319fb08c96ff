create or replace function quarantine.defer(
    p_file_id uuid,
    p_token uuid,
    p_generation int,
    p_cause text
)
returns text
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    if p_cause is null or p_cause not in ('fault', 'outage', 'shutdown', 'misread', 'unstarted') then
        raise exception 'the cause must be fault, outage, shutdown, misread or unstarted'
            using errcode = 'LZ902', hint = 'Only a fault of the file itself costs an attempt.';
    end if;

    update quarantine.files
    set claim_token = null,
        claimed_by = null,
        claimed_at = null,
        attempts = attempts - (p_cause <> 'fault')::int,
        outages = case when p_cause = 'outage' then outages + 1 else 0 end,
        misread = misread or p_cause = 'misread',
        due_at = now() + case p_cause
            when 'fault' then quarantine._backoff(attempts - 1)
            when 'outage' then quarantine._backoff(outages)
            when 'unstarted' then queued_at - now()
            else interval '0'
        end
    where id = p_file_id and claim_token = p_token and generation = p_generation and not final;

    if not found then
        return quarantine._defer_recheck(p_file_id, p_token, p_cause);
    end if;
    perform quarantine._discard_assemblies(p_file_id);
    return 'deferred';
end;
$$;

comment on function quarantine.defer is
'Hands a claimed file back. Only the cause fault costs the attempt, and an unstarted file keeps its place. Returns '
'deferred, or stale if the claim is no longer the caller''s.';
