create or replace function quarantine._end_without_scan(
    p_file quarantine.files,
    p_upload_state text,
    p_scan_status text,
    p_reason text
)
returns void
language plpgsql
as $$
begin
    perform quarantine._record_verdicts(
        array[(p_file, p_upload_state, p_scan_status, p_reason, null, false)::quarantine.verdict]
    );
end;
$$;

comment on function quarantine._end_without_scan is
'Records a verdict that no scan gave, for a locked file.';
