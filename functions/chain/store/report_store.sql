create or replace function chain.report_store(
    p_prober text,
    p_facts jsonb
)
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    if not chain._caller_has_role(p_prober) then
        raise exception 'only the % reports its own probes', p_prober
            using errcode = 'LC002', hint = 'It does so as it starts.';
    end if;
    insert into chain.store_probes
    select * from jsonb_populate_record(
        null::chain.store_probes, p_facts || jsonb_build_object('prober', p_prober, 'probed_at', clock_timestamp())
    )
    on conflict (prober) do update set
        is_bucket = excluded.is_bucket,
        can_write = excluded.can_write,
        can_overwrite = excluded.can_overwrite,
        can_delete = excluded.can_delete,
        keeps_versions = excluded.keeps_versions,
        lock_retention = excluded.lock_retention,
        probed_at = excluded.probed_at;
end;
$$;

comment on function chain.report_store(text, jsonb) is
'Records what the emitter''s or the verifier''s credentials could do to the anchor store.';
