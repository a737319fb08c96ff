create or replace function chain._login_tenant(p_family text)
returns text
language plpgsql
stable
as $$
declare
    v_tenant text := (select tenant from chain.loggers where login = session_user and family = p_family);
begin
    if v_tenant is null and not chain._caller_has_role('owner') then
        raise exception 'the login % is not bound to the family %', session_user, p_family
            using errcode = 'LC002', hint = 'An operator binds it with chain.bind_logger(login, family, tenant).';
    end if;
    return coalesce(v_tenant, 'default');
end;
$$;

comment on function chain._login_tenant(text) is
'The tenant that the session''s login is bound to in a family. The owner and superusers have the tenant default.';
