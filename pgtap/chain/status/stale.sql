select plan(5);

select chain_test.healthy();
set session_replication_role = replica;
create function pg_temp.stale_after(p_change text) returns text language plpgsql as $$
begin
    execute p_change;
    raise exception '%', (select status || ' ' || causes[1] from chain.status where family = 'audit');
exception when raise_exception then
    return sqlerrm;
end;
$$;

select is(
    pg_temp.stale_after($$update chain.checkpoints set last_success_at = now() - '3m'::interval where shard is null$$),
    'stale verifier_silent', 'a silent verifier'
);
select is(
    pg_temp.stale_after($$update chain.checkpoints set scrubbed_since = scrubbed_since - '4 days'::interval$$),
    'stale scrub_overdue', 'an old scrub'
);
select is(
    pg_temp.stale_after($$update chain.anchors set issued_at = now() - '181 min'::interval$$),
    'stale anchor_old', 'three missed anchors'
);

select chain.log('audit', chain_test.event());
select is(
    pg_temp.stale_after($$update chain.staged set received_at = now() - '3 min'::interval$$),
    'stale drain_behind', 'an old staged event'
);
select chain_test.drain();
update chain.events set chained_at = now() - interval '3 minutes';
select is(chain_test.causes(), '{anchor_behind, tail_behind, lag}', 'an old event that is not anchored or verified');

select * from finish();
