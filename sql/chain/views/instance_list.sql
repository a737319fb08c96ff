create or replace view chain.instance_list as
select
    family,
    instance_id,
    recovery_token,
    anchor_seq,
    created_at,
    sealed_at,
    succeeds
from chain.instances;

comment on view chain.instance_list is
'Every instance of every family. One that is not sealed is the one in use.';
