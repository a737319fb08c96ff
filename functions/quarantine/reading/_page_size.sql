create or replace function quarantine._page_size(
    p_limit int,
    p_default int
)
returns int
language plpgsql
immutable
as $$
begin
    if p_limit not between 1 and 1000 then
        raise exception 'the parameter limit must be 1 to 1000'
            using errcode = 'LZ030', hint = 'Correct it, or leave it out.';
    end if;
    return coalesce(p_limit, p_default);
end;
$$;

comment on function quarantine._page_size is
'How many items a page of a list holds. Refuses a limit that is out of range.';
