create or replace view quarantine.tenant_list as
select
    name,
    require_actor,
    issuer,
    audience,
    jwks_url,
    jwks,
    roles_claim,
    folders_claim,
    created_at,
    role_names,
    client_id,
    client_scopes,
    tenant_claim,
    session_hours
from quarantine.tenants;

comment on view quarantine.tenant_list is
'Tenants, the actor tokens that each accepts, and how its staff sign in.';
