create or replace view chain.token_rotation_list as
select
    instance_id,
    old_token,
    new_token,
    incident_id,
    reason,
    rotated_by,
    rotated_at
from chain.token_rotations;

comment on view chain.token_rotation_list is
'Who replaced a recovery token, when and why.';
