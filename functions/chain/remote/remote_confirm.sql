create or replace function chain.remote_confirm(
    p_token uuid,
    p_manifest text,
    p_jws text,
    p_key_id text,
    p_in_bucket boolean
)
returns boolean
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_lease chain.checkpoints := chain._remote_lease(p_token);
    v_manifest jsonb := p_manifest::jsonb;
    v_seq bigint := (v_manifest ->> 'seq')::bigint;
    -- The application's token is not needed here. From version 2 on, a part of its digest stands for it.
    v_token uuid := coalesce(v_manifest ->> 'recovery_token', left(v_manifest ->> 'recovery_token_sha256', 32))::uuid;
begin
    insert into chain.anchors (
        instance_id, seq, family, epoch, kind, recovery_token, manifest, manifest_hash, remote_key_id, jws, issued_at,
        submitted_at, confirmed_at, assurance
    )
    select
        instance_id, v_seq, family, epoch, v_manifest ->> 'kind', v_token, v_manifest,
        sha256(convert_to(p_manifest, 'UTF8')), p_key_id, p_jws, (v_manifest ->> 'issued_at')::timestamptz,
        clock_timestamp(), clock_timestamp(),
        -- The tier write_once needs the emitter's probes, and those are in the application's database.
        case when p_in_bucket then 'object_store' else 'file_system' end
    from chain.epochs
    where instance_id = v_lease.instance_id and epoch = (v_manifest ->> 'epoch')::int
        and v_seq = coalesce(v_lease.trusted_anchor_seq, 0) + 1;
    if not found then
        return false;
    end if;

    update chain.checkpoints set trusted_anchor_seq = v_seq, leased_until = clock_timestamp() + lease
    where token = p_token;
    return true;
end;
$$;

comment on function chain.remote_confirm(uuid, text, text, text, boolean) is
'Keeps the anchor after the trusted one of a remote family, and trusts it. False unless the token holds its lease.';
