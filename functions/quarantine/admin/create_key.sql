create or replace function quarantine.create_key(
    p_tenant text,
    p_name text,
    p_scopes text[]
)
returns table (
    id uuid,
    secret text
)
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_rule text;
begin
    secret := quarantine._new_secret('lz_');
    insert into quarantine.api_keys (tenant, name, secret_sha256, scopes)
    values (p_tenant, p_name, sha256(convert_to(secret, 'UTF8')), p_scopes)
    returning api_keys.id into id;

    perform quarantine._stage_event(
        p_tenant, quarantine._operator(), 'key.created', 'key/' || id, jsonb_build_object('scopes', p_scopes)
    );
    return next;
exception when integrity_constraint_violation then
    get stacked diagnostics v_rule = constraint_name;
    perform chain._refuse_broken_rule(v_rule, 'LZ910');
end;
$$;

comment on function quarantine.create_key is
'Makes an API key. Only its hash is kept, so the secret is shown this once.';
