create or replace view chain.event_log as
select
    *,
    false as archived
from chain.events
union all
select
    *,
    true as archived
from chain.archived_events;

comment on view chain.event_log is
'Every event that is kept, live or archived, of every tenant.';
