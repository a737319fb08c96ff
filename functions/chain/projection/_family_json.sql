create or replace function chain._family_json(p_instance chain.instances)
returns jsonb
language plpgsql
stable
as $$
begin
    return (
        select to_jsonb(families) || jsonb_build_object(
            'instance_id', p_instance.instance_id,
            'succeeds', p_instance.succeeds,
            'trusted_anchor_seq', (
                select trusted_anchor_seq from chain.checkpoints
                where instance_id = p_instance.instance_id and loop = 'family'
            )
        ) || coalesce((select rules from chain.remote_logs where instance_id = p_instance.instance_id), '{}')
        from chain.families where family = p_instance.family
    );
end;
$$;

comment on function chain._family_json(chain.instances) is
'What the verifier must know of a family in order to check its rows.';
