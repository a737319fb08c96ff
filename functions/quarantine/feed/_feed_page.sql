create or replace function quarantine._feed_page(
    p_caller quarantine.caller,
    p_after text,
    p_limit int
)
returns jsonb
language plpgsql
stable
set jit = off
as $$
declare
    v_page jsonb := chain._feed(p_caller.tenant, p_after, p_limit);
    v_without_roles quarantine.caller := quarantine._service('feed');
begin
    return v_page || jsonb_build_object('items', array(
        select (item - 'payload') || ((quarantine._redact(item, v_without_roles) -> 'payload') - 'resource')
            || jsonb_build_object('file_id', file_id)
        from jsonb_array_elements(v_page -> 'items') with ordinality as listed (item, place),
            substr(item #>> '{payload, resource}', length('file/') + 1) as file_id
        where p_caller.folders is null
            or (select quarantine._visible(files, p_caller) from quarantine.files where id = file_id::uuid)
        order by place
    ));
end;
$$;

comment on function quarantine._feed_page is
'A page of the feed as consumers get it: only the files that the caller may see, and no signature name for anyone.';
