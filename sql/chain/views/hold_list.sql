create or replace view chain.hold_list as
select
    hold_id,
    family,
    tenant,
    resource,
    reason,
    placed_by,
    placed_at,
    for_files
from chain.holds;

comment on view chain.hold_list is
'The holds that keep events from the archive and from a purge.';
