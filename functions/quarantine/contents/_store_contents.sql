create or replace function quarantine._store_contents(
    p_file_id uuid,
    p_pass quarantine.pass
)
returns void
language plpgsql
as $$
declare
    v_hold_traits text[] := (
        select (quarantine._policy_of(tenant)).hold_traits from quarantine.files where id = p_file_id
    );
begin
    insert into quarantine.file_contents (file_id, items)
    select p_file_id, jsonb_agg(jsonb_build_object(
        'path', path, 'size_bytes', size_bytes, 'media_type', media_type, 'sha256', sha256, 'reason', reason,
        'traits', coalesce(traits, '{}'), 'status', case
            when reason is null then 'clean'
            when reason = 'malware_detected' then 'infected'
            when reason = 'scan_engine_error' then 'error'
            else 'skipped'
        end
    ) order by place)
    from (
        select *, row_number() over (
            order by (path = p_pass.part) is not true, reason is null, coalesce(traits, '{}') = '{}', path collate "C"
        ) as place
        from (
            select part.*, case
                when p_pass.answer = 'unscanned' then 'scanning_off'
                else quarantine._part_reason(part, v_hold_traits)
            end as reason
            from jsonb_populate_recordset(null::quarantine.seen_part, p_pass.parts) as part
        ) as judged
        where listed or reason <> 'scanning_off' or traits <> '{}'
    ) as placed
    where place <= 1000
    having count(*) > 0
    on conflict (file_id) do update set items = excluded.items;
end;
$$;

comment on function quarantine._store_contents is
'Stores up to 1000 parts of a locked file: the one that decided the verdict, then those with findings, then the rest.';
