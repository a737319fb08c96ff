create or replace view chain.foreign_object_list as
select
    object_id,
    family,
    path,
    version,
    is_delete_marker,
    found_at,
    last_seen_at,
    acknowledged_at,
    acknowledged_by,
    reason
from chain.foreign_objects;

comment on view chain.foreign_object_list is
'Object versions in the anchor store that are not ours, and who accepted that they stay.';
