create or replace function chain.job_finish(
    p_token uuid,
    p_reached_hashes text[],
    p_family_checked boolean,
    p_outcome text default 'ok'
)
returns text
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_error_code text;
    v_state text;
begin
    select case
        when found_something or p_outcome = 'finding' then 'integrity_failure'
        when p_outcome <> 'ok' then p_outcome
        when jsonb_path_query_array(targets, '$[*].target_hash') is distinct from to_jsonb(p_reached_hashes)
            or targets = '[]' or array_position(p_reached_hashes, null) is not null
            or loop = 'full' and p_family_checked is not true
            then 'incomplete_coverage'
    end into v_error_code
    from chain.jobs where token = p_token for update;

    update chain.jobs set
        state = case when v_error_code is null then 'ok' else 'failed' end,
        error_code = v_error_code,
        token = null,
        ended_at = clock_timestamp()
    where token = p_token
    returning state into v_state;
    return v_state;
end;
$$;

comment on function chain.job_finish(uuid, text[], boolean, text) is
'Ends a job, given the hash that the verifier reached for each target, in order. It is ok only if all were reached and '
'nothing was found. Returns the state, or null if the job was taken over.';
