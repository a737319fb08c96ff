create or replace function chain.unbind_logger(
    p_login text,
    p_family text
)
returns boolean
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    delete from chain.loggers where login = p_login and family = p_family;
    if not found then
        return false;
    end if;
    perform chain._stage_system_event(
        'chain.logger_unbound', 'family/' || p_family, jsonb_build_object('login', p_login)
    );
    return true;
end;
$$;

comment on function chain.unbind_logger(text, text) is
'Stops a login from writing to a family. False if it was not bound.';
