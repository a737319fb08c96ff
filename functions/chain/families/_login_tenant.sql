create or replace function chain._login_tenant(
    p_family text
)
returns text
language plpgsql
stable
as $$
declare
    v_tenant text;
begin
    select tenant into v_tenant from chain.loggers where login = session_user and family = p_family;
    if found then
        return v_tenant;
    elsif not chain._caller_has_role('owner') then
        raise exception 'the login % is not bound to the family %', session_user, p_family
            using errcode = 'LC002', hint = 'An operator binds it with chain.bind_logger(login, family, tenant).';
    end if;
    return 'default';
end;
$$;

comment on function chain._login_tenant(text) is
'The tenant that the session''s login is bound to in a family. The owner and superusers have the tenant default.';
