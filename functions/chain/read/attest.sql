create or replace function chain.attest(
    p_family text,
    p_event_id uuid,
    p_tenant text default null
)
returns jsonb
language plpgsql
stable
security definer
set search_path = pg_catalog, pg_temp
as $$
begin
    if chain._caller_has_role('auditor') then
        return chain._attest(p_family, coalesce(
            p_tenant, (select tenant from chain.loggers where login = session_user and family = p_family), 'default'
        ), p_event_id);
    elsif p_tenant is not null then
        raise exception 'only an auditor may name the tenant' using errcode = 'LC002', hint = 'Leave it out.';
    end if;
    return chain._attest(p_family, chain._login_tenant(p_family), p_event_id);
end;
$$;

comment on function chain.attest(text, uuid, text) is
'The position, hash and anchor of an event that is verified and anchored. Only auditors name a tenant.';
