create or replace function chain.unregister_remote_family(
    p_application text,
    p_remote_family text
)
returns void
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_family text;
begin
    delete from chain.families
    where (application, remote_family) = (p_application, p_remote_family)
        and not exists (select from chain.instances where instances.family = families.family)
    returning family into v_family;
    if not found then
        raise exception 'there is no such remote family, or it has been verified'
            using errcode = 'LC007', hint = 'A family that has been seen stays for good.';
    end if;
    perform chain._stage_system_event('chain.family_unregistered', 'family/' || v_family, '{}');
end;
$$;

comment on function chain.unregister_remote_family is
'Takes back the registration of a remote family that has never been seen, such as a mistyped one.';
