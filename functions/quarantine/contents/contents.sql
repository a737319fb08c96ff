create or replace function quarantine.contents(
    p_file_id uuid,
    p_caller jsonb default null,
    p_cursor text default null,
    p_limit int default null
)
returns jsonb
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_file quarantine.files := quarantine._find_file(p_file_id, quarantine._authorize(p_caller, 'read'));
    v_limit int := quarantine._page_size(p_limit, 1000);
    v_items jsonb := coalesce((select items from quarantine.file_contents where file_id = v_file.id), '[]');
    v_start int;
begin
    if p_cursor !~ '^[0-9]{1,4}$' then
        raise exception 'that is not a cursor of this list' using errcode = 'LZ030', hint = 'Pass `next` unchanged.';
    end if;
    v_start := coalesce(p_cursor::int, 0);
    return jsonb_build_object(
        'items', array(select jsonb_array_elements(v_items) offset v_start limit v_limit),
        'next', case when v_items -> (v_start + v_limit) is not null then (v_start + v_limit)::text end
    );
end;
$$;

comment on function quarantine.contents is
'A page of the parts that the last scan found in a file, each with its status. Those with findings come first.';
