create or replace function quarantine._operator_in(p_tenant text)
returns quarantine.caller
language plpgsql
stable
as $$
declare
    v_caller quarantine.caller := quarantine._operator();
begin
    select name into v_caller.tenant from quarantine.tenants where name = p_tenant;
    if not found then
        raise exception 'there is no tenant %', p_tenant
            using errcode = 'LZ910', hint = 'See `lazaretto tenants list`.';
    end if;
    return v_caller;
end;
$$;

comment on function quarantine._operator_in is
'The operator, acting within one tenant.';
