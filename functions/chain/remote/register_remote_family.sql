create or replace function chain.register_remote_family(
    p_application text,
    p_remote_family text
)
returns text
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_family text := p_application || '-' || p_remote_family;
    v_rule text;
begin
    if exists (select from chain.families where (application, remote_family) = (p_application, p_remote_family)) then
        return v_family;
    end if;
    insert into chain.families (family, fields, required, application, remote_family)
    values (v_family, '{}', '{}', p_application, p_remote_family)
    on conflict do nothing;
    if not found then
        raise exception 'the family % exists', v_family
            using errcode = 'LC007', hint = 'Choose another name for the application.';
    end if;
    perform chain._stage_system_event('chain.family_registered', 'family/' || v_family, jsonb_build_object(
        'application', p_application, 'remote_family', p_remote_family
    ));
    return v_family;
exception when integrity_constraint_violation then
    get stacked diagnostics v_rule = constraint_name;
    perform chain._refuse_broken_rule(v_rule, 'LC007');
    raise;
end;
$$;

comment on function chain.register_remote_family(text, text) is
'Adds a family whose events are in an application''s database, and returns its name here. Safe to repeat.';
