create or replace function quarantine._search_by_name(
    p_tenant text,
    p_part text
)
returns uuid[]
language plpgsql
stable
as $$
declare
    c_max_ids constant int := 1000;
    v_ids uuid[];
begin
    -- If 10 of the newest 500 files match, reading files in order fills a page sooner than the index of names.
    perform from (select name from quarantine.files where tenant = p_tenant order by id desc limit 500) as newest
    where quarantine._name_contains(name, p_part)
    offset 9 limit 1;
    if found then
        return null;
    elsif length(p_part) < 5 then
        v_ids := array(
            select id from quarantine.files
            where tenant = p_tenant and quarantine._name_contains(name, p_part)
            limit c_max_ids
        );
    else
        v_ids := array(
            select id from (
                select tenant, id, name from quarantine._name_candidates(p_part)
                union all
                select tenant, id, name from quarantine.files where scan_status = 'pending'
            ) as candidates
            where tenant = p_tenant and quarantine._name_contains(name, p_part)
            limit c_max_ids
        );
    end if;
    return case when cardinality(v_ids) < c_max_ids then v_ids end;
end;
$$;

comment on function quarantine._search_by_name is
'The ids of a tenant''s files whose name contains the lower-case text. Null if there are many.';
