create or replace function quarantine._matching_files(
    p_caller quarantine.caller,
    p_filter jsonb,
    p_cursor uuid,
    p_limit int
)
returns quarantine.files[]
language plpgsql
stable
as $$
declare
    c_many constant int := 200;
    v_filter jsonb := jsonb_strip_nulls(p_filter);
    v_oldest_first boolean := v_filter ->> 'order' is not distinct from 'oldest';
    v_since timestamptz := chain._parse_time(v_filter ->> 'since');
    v_until timestamptz := chain._parse_time(v_filter ->> 'until');
    v_rarest uuid;
    v_files quarantine.files[];
begin
    perform quarantine._check_filter(v_filter);
    -- Start from the rarest pair of the metadata, unless it is common and another filter may be narrower.
    select wanted into v_rarest
    from quarantine._metadata_digests(p_caller.tenant, v_filter -> 'metadata') as wanted, lateral (
        select count(*) as files from (select from quarantine.metadata_index where digest = wanted limit c_many) as few
    ) as counted
    where files < c_many or not (v_filter ?| '{folder, sha256, name}' or p_caller.folders is not null)
    order by files
    limit 1;

    execute format($query$
        select array(
            select file from %1$s
            where tenant = ($1).tenant and deleted_at is null
                and (($1).folders is null or folder = any(($1).folders))
                and (not $2 ? 'folder' or folder = $2 ->> 'folder')
                and (not $2 ? 'name' or name = $2 ->> 'name')
                and (not $2 ? 'uploaded_by' or uploaded_by = $2 ->> 'uploaded_by')
                and (not $2 ? 'scan_status' or (scan_status = $2 ->> 'scan_status' and upload_state <> 'failed'))
                and (not $2 ? 'review_status' or review_status = $2 ->> 'review_status')
                and (not $2 ? 'sha256' or sha256 = decode($2 ->> 'sha256', 'hex'))
                and (not $2 ? 'metadata' or metadata @> ($2 -> 'metadata'))
                and ($3 is null or (created_at >= $3 and %2$s >= $4))
                and ($5 is null or (created_at < $5 and %2$s < $6))
                and ($7 is null or %2$s %3$s $7)
            order by %2$s %4$s
            limit $8
        )$query$,
        case when v_rarest is null then 'quarantine.files as file' else
            '(select file_id from quarantine.metadata_index where digest = $9) as indexed, '
            'lateral (select files as file, files.* from quarantine.files where id = file_id offset 0) as found'
        end,
        case when v_rarest is null then 'id' else 'file_id' end,
        case when v_oldest_first then '>' else '<' end,
        case when v_oldest_first then 'asc' else 'desc' end
    )
    into v_files
    -- A file gets its id a moment after created_at, which is when its transaction began.
    using p_caller, v_filter, v_since, quarantine._first_id_at(v_since - interval '1 millisecond'),
        v_until, quarantine._first_id_at(v_until + interval '30 seconds'), p_cursor, p_limit, v_rarest;
    return v_files;
end;
$$;

comment on function quarantine._matching_files is
'The caller''s files after a cursor that match a filter and are not deleted. A null in the filter matches all.';
