create or replace function quarantine.settle(p_passes jsonb)
returns table (
    file_id uuid,
    outcome text,
    reason text
)
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
set enable_seqscan = off -- A plan cached while quarantine.files was small would go on reading every row.
set jit = off -- The cost of a disabled scan would trigger JIT.
set plan_cache_mode = force_generic_plan -- Planning on each call would cost a large share of the call.
as $$
declare
    v_tenant text;
    v_policy_tenant text;
    v_policy quarantine.policy;
    v_pass quarantine.pass;
    v_file quarantine.files;
    v_outcome record;
    v_verdicts quarantine.verdict[];
    v_last_judged uuid;
begin
    for v_pass in
        select * from jsonb_populate_recordset(null::quarantine.pass, '[]'::jsonb || p_passes) as pass
        order by pass.file_id
    loop
        file_id := v_pass.file_id;
        if v_pass.with_password then
            outcome := quarantine._settle_unlock(v_pass);
            reason := 'unlock';
            return next;
            continue;
        elsif v_pass.unfinished is not null then
            reason := quarantine._retry_cause(v_pass);
            outcome := quarantine.defer(file_id, v_pass.token, v_pass.generation, reason);
            return next;
            continue;
        elsif v_pass.missing is not true and (
            num_nulls(v_pass.size_bytes, v_pass.sha256, v_pass.block_digests, v_pass.media_type, v_pass.answer) > 0
            or v_pass.answer not in ('ok', 'found', 'stream_limit', 'error', 'broken', 'unscanned')
            or (v_pass.answer = 'found') <> (v_pass.signature is not null)
        ) then
            raise exception 'the facts of the pass are incomplete' using errcode = 'LZ902',
                hint = 'Give unfinished or missing, or else size_bytes, sha256, block_digests, media_type and answer.';
        end if;
        v_pass.media_type := lower(trim(split_part(v_pass.media_type, ';', 1)));

        select * into v_file from quarantine.files
        where id = v_pass.file_id and claim_token = v_pass.token and generation = v_pass.generation and not final
            and id is distinct from v_last_judged
        for no key update;

        v_tenant := v_file.tenant;
        if not found then
            v_tenant := (select tenant from quarantine.files where id = v_pass.file_id);
        end if;
        if (v_tenant = v_policy_tenant) is not true then
            v_policy := quarantine._policy_of(v_tenant);
            v_policy_tenant := v_tenant;
        end if;
        v_pass := quarantine._combine_parts(v_pass, v_policy.hold_traits);

        if v_file.id is null then
            outcome := quarantine._settle_recheck(v_pass, v_policy);
            reason := case when outcome <> 'stale' then 'recheck' end;
        else
            v_outcome := quarantine._outcome(v_file, v_pass, v_policy);
            reason := coalesce(v_outcome.retry, v_outcome.reason);
            if v_outcome.read_matches and v_file.object_key is null then
                perform quarantine._adopt_assembly(v_file, v_pass.sha256);
            end if;
            if v_outcome.retry is not null then
                outcome := quarantine.defer(v_file.id, v_file.claim_token, v_file.generation, v_outcome.retry);
            else
                v_pass.part := v_outcome.part;
                v_verdicts := v_verdicts || (
                    v_file, v_outcome.upload_state, v_outcome.scan_status, reason, v_pass, v_outcome.read_matches
                )::quarantine.verdict;
                v_last_judged := v_file.id;
                outcome := case when v_outcome.upload_state = 'failed' then 'failed' else v_outcome.scan_status end;
            end if;
        end if;
        return next;
    end loop;

    if v_last_judged is not null then
        perform quarantine._record_verdicts(v_verdicts);
    end if;
    perform quarantine._count_scan_time('[]'::jsonb || p_passes);
end;
$$;

comment on function quarantine.settle is
'Takes the facts of one pass, or an array of them (the fields of the type quarantine.pass). The outcome of each is '
'the new scan_status, failed, deferred, unchanged after a recheck or a password, or stale if the claim is no longer '
'the caller''s.';
