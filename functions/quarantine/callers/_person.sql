create or replace function quarantine._person(
    p_tenant text,
    p_submitter text,
    p_claims jsonb
)
returns quarantine.caller
language plpgsql
stable
as $$
declare
    v_roles jsonb;
    v_folders jsonb;
begin
    if jsonb_typeof(p_claims -> 'sub') is distinct from 'string' or p_claims ->> 'sub' !~ '^[^[:cntrl:]]{1,255}$' then
        raise exception 'the actor token names nobody'
            using errcode = 'LZ003', hint = 'Its claim sub must be text of 1 to 255 characters.';
    end if;
    select quarantine._claim_value(p_claims, roles_claim), quarantine._claim_value(p_claims, folders_claim)
    into v_roles, v_folders
    from quarantine.tenants
    where name = p_tenant;

    return (
        p_tenant,
        p_submitter,
        p_claims ->> 'sub',
        true,
        quarantine._texts(v_roles),
        case when v_folders is not null then quarantine._texts(v_folders) end,
        null::uuid
    );
end;
$$;

comment on function quarantine._person is
'The person in a verified actor token, with roles and folders from the claims that the tenant has named.';
