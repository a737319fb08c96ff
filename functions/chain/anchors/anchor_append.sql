create or replace function chain.anchor_append(
    p_manifest text,
    p_jws text,
    p_key_id text
)
returns boolean
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_manifest jsonb := p_manifest::jsonb;
    v_instance_id uuid := (v_manifest ->> 'instance')::uuid;
    v_seq bigint := (v_manifest ->> 'seq')::bigint;
    v_issued_at timestamptz := (v_manifest ->> 'issued_at')::timestamptz;
    v_instance chain.instances;
    v_problem text;
begin
    update chain.instances set anchor_seq = v_seq
    where instance_id = v_instance_id and anchor_seq = v_seq - 1 and sealed_at is null
        and chain._digest(recovery_token::text)
            = coalesce(v_manifest ->> 'recovery_token_sha256', chain._digest(v_manifest ->> 'recovery_token'))
        and not exists (select from chain.anchors where instance_id = v_instance_id and submitted_at is null)
    returning * into v_instance;
    if not found then
        return exists (select from chain.anchors where instance_id = v_instance_id and seq = v_seq and jws = p_jws);
    end if;

    v_instance.anchor_seq := v_seq - 1;
    v_problem := case
        when p_manifest <> chain._canonical(
            chain._manifest(v_instance, v_manifest -> 'tips', v_issued_at, v_manifest ->> 'kind')
        ) then 'is not the next manifest of its family'
        when chain._tips_are_chained(chain._current_epoch(v_instance_id), v_manifest -> 'tips') is not true
            then 'has tips that are not in the chain'
        when v_manifest ->> 'kind' = 'epoch_closure'
            and v_manifest -> 'tips' <> chain._tips(chain._current_epoch(v_instance_id))
            then 'would close its epoch before the last event'
        when v_manifest ? 'trees' and not chain._trees_end_at(v_instance, v_manifest -> 'tips')
            then 'has tips at which its trees do not end'
        when split_part(p_jws, '.', 2) <> chain._base64url(convert_to(p_manifest, 'UTF8'))
            then 'is not what the JWS signs'
        when not exists (
            select from chain.signing_keys
            where key_id = p_key_id and valid_until is null and v_issued_at between valid_from and clock_timestamp()
        ) then 'is not dated within the life of the current key'
    end;
    if v_problem is not null then
        raise exception 'the manifest %', v_problem
            using errcode = 'LC007', hint = 'Sign what chain.anchors_due returns, unchanged.';
    end if;

    insert into chain.anchors (
        instance_id, seq, family, epoch, kind, recovery_token, manifest, manifest_hash, key_id, jws, issued_at
    )
    values (
        v_instance_id, v_seq, v_instance.family, (v_manifest ->> 'epoch')::int, v_manifest ->> 'kind',
        v_instance.recovery_token, v_manifest, sha256(convert_to(p_manifest, 'UTF8')), p_key_id, p_jws, v_issued_at
    );
    if v_manifest ->> 'kind' = 'epoch_closure' then
        update chain.epochs set state = 'anchored' where instance_id = v_instance_id and state = 'closing';
    end if;
    update chain.erasure_records set anchor_seq = v_seq
    where record_sha256 = decode(v_manifest ->> 'erasure_sha256', 'hex');
    delete from chain.proposed_boundaries where instance_id = v_instance_id and kind = v_manifest ->> 'kind';
    return true;
end;
$$;

comment on function chain.anchor_append(text, text, text) is
'Records a signed manifest as the next anchor. False if the anchor head or its token has moved. Safe to repeat.';
