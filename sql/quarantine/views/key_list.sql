create or replace view quarantine.key_list as
select id, tenant, name, scopes, created_at, revoked_at
from quarantine.api_keys;

comment on view quarantine.key_list is
'API keys, without their hashes.';
