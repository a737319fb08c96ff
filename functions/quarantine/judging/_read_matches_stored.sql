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
'Whether the pass read the very bytes that we stored: the object, or before there is one, every part.';
