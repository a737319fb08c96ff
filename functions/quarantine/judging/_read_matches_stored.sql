create or replace function quarantine._read_matches_stored(
    p_file quarantine.files,
    p_pass quarantine.pass
)
returns boolean
language plpgsql
stable
as $$
begin
    if p_pass.size_bytes is distinct from p_file.size_bytes then
        return false;
    elsif p_file.object_key is not null then
        return (decode(p_pass.sha256, 'hex') = p_file.sha256) is true;
    end if;
    return (decode(p_pass.part_digests, 'hex') = (
        select string_agg(sha256, '' order by start) from quarantine.parts where file_id = p_file.id
    )) is true;
end;
$$;

comment on function quarantine._read_matches_stored is
'Whether the scan read the bytes that were stored: the object, or each part if they are not yet assembled.';
