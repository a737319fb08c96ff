create or replace function chain._trusted_anchor(p_instance_id uuid)
returns chain.anchors
language sql
stable
as $$
    select * from chain.anchors where instance_id = p_instance_id and seq = (
        select trusted_anchor_seq from chain.checkpoints where instance_id = p_instance_id and loop = 'family'
    );
$$;

comment on function chain._trusted_anchor is
'The newest anchor of an instance that the verifier has confirmed, or null.';
