create or replace function quarantine.search_events(
    p_family text,
    p_filter jsonb,
    p_cursor text,
    p_limit int,
    p_caller jsonb
)
returns jsonb
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_caller quarantine.caller := quarantine._authorize(p_caller, 'audit');
    v_page jsonb;
begin
    perform quarantine._require_family(v_caller, p_family);
    v_page := chain._search(p_family, v_caller.tenant, p_filter, p_cursor, p_limit);
    if p_family <> 'files' then
        return v_page;
    end if;
    return v_page || jsonb_build_object('items', array(
        select quarantine._redact(event, v_caller) from jsonb_array_elements(v_page -> 'items') as event
    ));
end;
$$;

comment on function quarantine.search_events is
'A page of the tenant''s chained events, newest first.';
