create or replace function quarantine._require_viewable(p_file quarantine.files)
returns void
language plpgsql
immutable
as $$
begin
    if p_file.deleted_at is not null then
        raise exception 'the file was deleted' using errcode = 'LZ023', hint = 'Deletion cannot be undone.';
    elsif not p_file.final then
        raise exception 'the file has no verdict yet' using errcode = 'LZ021', hint = 'Try again shortly.';
    elsif not p_file.viewable then
        raise exception 'the file is blocked (%)', p_file.reason
            using errcode = 'LZ022', hint = quarantine._message(p_file);
    end if;
end;
$$;

comment on function quarantine._require_viewable is
'Refuses a file that is not viewable, and says why.';
