create or replace function quarantine._staff_member(
    p_tenant text,
    p_claims jsonb,
    p_scope text
)
returns quarantine.caller
language plpgsql
stable
as $$
declare
    v_submitter text := format('console:%s/%s', p_tenant, p_claims ->> 'sub');
    v_caller quarantine.caller := quarantine._person(p_tenant, v_submitter, p_claims);
begin
    perform quarantine._require_right(v_caller, p_scope);
    return v_caller;
end;
$$;

comment on function quarantine._staff_member is
'The person with these verified claims, at the tenant''s console. Refuses one whose roles lack the scope.';
