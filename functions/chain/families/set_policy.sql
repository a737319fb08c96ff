create or replace function chain.set_policy(p_changes jsonb)
returns jsonb
language plpgsql
security definer
set search_path = pg_catalog, pg_temp
as $$
declare
    v_old chain.policy;
    v_new chain.policy;
    v_unknown text;
    v_rule text;
begin
    lock table chain.policy in exclusive mode;
    select * into v_old from chain.policy;
    select min(key) into v_unknown from jsonb_object_keys(p_changes) as key
    where not to_jsonb(v_old) - 'only_row' ? key;
    if v_unknown is not null then
        raise exception '% is not a policy of the chain', v_unknown
            using errcode = 'LC007', hint = 'The view chain.settings lists them.';
    end if;

    perform chain._require_clear_units('chain.policy', p_changes, 'LC007');
    v_new := jsonb_populate_record(v_old, p_changes);
    if v_new is distinct from v_old then
        delete from chain.policy;
        insert into chain.policy select v_new.*;
        perform chain._require_durations('chain.policy', to_jsonb(v_new), 'LC007');
        perform chain._stage_system_event('policy.changed', 'policy/chain',
            jsonb_object_agg(key, to_jsonb(v_new) -> key))
        from jsonb_object_keys(p_changes) as key;
    end if;
    return to_jsonb(v_new) - 'only_row';
exception
    when data_exception then
        raise exception '%', sqlerrm using errcode = 'LC007', hint = 'Nothing was changed.';
    when integrity_constraint_violation then
        get stacked diagnostics v_rule = constraint_name;
        perform chain._refuse_broken_rule(v_rule, 'LC007');
        raise;
end;
$$;

comment on function chain.set_policy(jsonb) is
'Changes the chain''s limits and windows, such as {"anchor_interval": "10 seconds"}, and returns them all.';
