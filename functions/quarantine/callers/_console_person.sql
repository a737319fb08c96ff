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
        where issuer = p_claims ->> 'iss' and audience = any(quarantine._json_strings(p_claims -> 'aud'))
    );
begin
    if cardinality(v_tenants) <> 1 then
        raise exception 'the actor token''s issuer and audience must name exactly one tenant'
            using errcode = 'LZ003', hint = 'An operator sets them with `lazaretto tenants set`.';
    end if;
    return quarantine._staff_member(v_tenants[1], p_claims, p_scope);
end;
$$;

comment on function quarantine._console_person is
'The person at the console, in the one tenant that the token is addressed to. Refuses one whose roles lack the scope.';
