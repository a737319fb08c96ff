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
    v_tenant record;
    v_folders text[];
begin
    if jsonb_typeof(p_claims -> 'sub') is distinct from 'string' or p_claims ->> 'sub' !~ '^[^[:cntrl:]]{1,255}$' then
        raise exception 'the actor token names nobody'
            using errcode = 'LZ003', hint = 'Its claim sub must be text of 1 to 255 characters.';
    end if;
    select roles_claim, role_names, folders_claim into v_tenant from quarantine.tenants where name = p_tenant;

    -- Identity providers leave an empty list out, so a missing claim means no folder at all.
    if v_tenant.folders_claim is not null then
        v_folders := quarantine._json_strings(quarantine._claim_value(p_claims, v_tenant.folders_claim));
    elsif p_claims ? 'folders' then
        raise exception 'the actor token has a claim folders, but this tenant does not confine people to folders'
            using errcode = 'LZ003', hint = format(
                'An operator turns that on with `lazaretto tenants set %s --folders-claim folders`.', p_tenant
            );
    end if;

    return (
        p_tenant,
        p_submitter,
        p_claims ->> 'sub',
        true,
        array(
            select role from unnest('{caseworker, supervisor, admin, auditor}'::text[]) as role
            where quarantine._json_strings(coalesce(v_tenant.role_names -> role, to_jsonb(role)))
                && quarantine._json_strings(quarantine._claim_value(p_claims, v_tenant.roles_claim))
        ),
        case when '*' <> all(v_folders) then v_folders end,
        null::uuid
    );
end;
$$;

comment on function quarantine._person is
'The person in a verified actor token, with roles and folders from the claims that the tenant has named. The folder * '
'stands for all.';
