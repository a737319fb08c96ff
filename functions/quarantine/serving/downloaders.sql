create or replace function quarantine.downloaders(
    p_file_id uuid,
    p_caller jsonb default null,
    p_cursor text default null,
    p_limit int default null
)
returns json
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_file quarantine.files := quarantine._find_file(p_file_id, quarantine._authorize(p_caller, 'read'));
    v_limit int := quarantine._page_size(p_limit, 1000);
    v_page json[];
begin
    -- A name could hold anything, so the cursor has it in hexadecimal.
    begin
        p_cursor := convert_from(decode(coalesce(p_cursor, ''), 'hex'), 'UTF8');
    exception when data_exception then
        raise exception 'that is not a cursor of this list' using errcode = 'LZ030', hint = 'Pass `next` unchanged.';
    end;
    v_page := array(select to_json(person) from quarantine._downloaders(v_file.id, v_limit + 1, p_cursor) as person);
    return json_build_object('items', v_page[:v_limit], 'next', case
        when cardinality(v_page) > v_limit then encode(convert_to(v_page[v_limit] ->> 'actor', 'UTF8'), 'hex')
    end);
end;
$$;

comment on function quarantine.downloaders is
'A page of who has downloaded the file, how often and when: the people to warn if it turns out to be infected.';
