create or replace view quarantine.hold_list as
select id, tenant, file_id, folder, reason, placed_by, placed_at, released_by, released_at
from quarantine.holds;

comment on view quarantine.hold_list is
'Legal holds, active and released.';
