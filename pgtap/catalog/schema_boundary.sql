select plan(4);

create temporary view sources as
select pronamespace::regnamespace::text as schema, proname::text as name, prosrc as source
from pg_proc where pronamespace::regnamespace::text in ('chain', 'quarantine')
union all
select schemaname, viewname, definition from pg_views where schemaname in ('chain', 'quarantine');

create temporary view uses_of_chain as
select name, used[1] as used, used[2] = '(' as is_call
from sources, regexp_matches(source, '\mchain\.(\w+)(\(?)', 'g') as used
where schema = 'quarantine';

select is_empty(
    $$select name from sources where schema = 'chain' and source ~* '\m(quarantine|files?)\M'$$,
    'chain names neither quarantine nor files'
);
select set_eq('select used from uses_of_chain where is_call', string_to_array(concat_ws(
    ' ',
    -- functions/chain/interface: write, read, verify and hold events.
    '_stage_internal _stage_texts _operators_tenant _search _history_page _all_events _is_operators_event',
    '_attest _status_json _request_job _job_json _hold_resources _release_resources',
    '_receipt _tenant_export _erasable_events _erasure_obstacle _request_erasure _require_proofs',
    -- The format's rule for where a shard starts.
    '_origin_hash',
    -- functions/chain/common: utilities that read none of the chain's tables.
    '_utc _digest _base64url _new_id _caller_has_role _is_read_committed _require_read_committed',
    '_refuse_broken_rule _require_clear_units _require_durations _parse_time'
), ' '), 'quarantine calls exactly these functions of chain');
select set_eq(
    $$select used from uses_of_chain
    where to_regclass('chain.' || used) in (select oid from pg_class where relkind = 'r')$$,
    '{events, heads, epochs, instances, incidents, staged, installation}'::text[], 'and reads exactly these tables'
);
select is_empty(
    $$select name from sources
    where schema = 'quarantine' and source ~* '(insert\s+into|update|delete\s+from|lock\s+table|truncate)\s+chain\.'$$,
    'and writes none'
);

select * from finish();
