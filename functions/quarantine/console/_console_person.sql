create or replace function quarantine._console_person(
    p_claims jsonb,
    p_scope text
)
returns quarantine.caller
language plpgsql
stable
as $$
declare
    v_tenants text[] := array(
        select name from quarantine.tenants
        where issuer = p_claims ->> 'iss' and audience = any(quarantine._texts(p_claims -> 'aud'))
    );
    v_caller quarantine.caller;
begin
    if cardinality(v_tenants) <> 1 then
        raise exception 'the actor token''s issuer and audience must name exactly one tenant'
            using errcode = 'LZ003', hint = 'An operator sets them with `lazaretto tenants set`.';
    end if;
    v_caller := quarantine._person(v_tenants[1], format('console:%s/%s', v_tenants[1], p_claims ->> 'sub'), p_claims);

    if p_scope is not null and p_scope <> all(quarantine._console_scopes(v_caller.roles)) then
        raise exception 'this needs the role %', coalesce((
            select string_agg(role, ' or ') from unnest('{caseworker, supervisor, auditor}'::text[]) as role
            where p_scope = any(quarantine._console_scopes(array[role]))
        ), 'of an application') using errcode = 'LZ005', hint = 'Ask someone who has that role.';
    end if;
    return v_caller;
end;
$$;

comment on function quarantine._console_person is
'The person at the console, in the one tenant that the token is addressed to. Refuses one whose roles lack the scope.';
