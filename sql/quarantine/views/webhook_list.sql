create or replace view quarantine.webhook_list as
select
    id,
    tenant,
    url,
    types,
    timeout,
    case when paused_for is not null then 'paused' when failures > 0 then 'failing' else 'active' end as state,
    paused_for,
    coalesce(paused_for <> 'operator', failures > 0) as stuck,
    delivered,
    last_delivered_at,
    failures,
    last_error,
    case when failures > 0 and paused_for is null then due_at end as retry_at,
    cursor,
    failing_cursor,
    created_at,
    family
from quarantine.webhooks;

comment on view quarantine.webhook_list is
'Endpoints and how their deliveries are going, without their secrets. A null tenant is the operators. One is
stuck while it fails, or a fault has paused it.';
