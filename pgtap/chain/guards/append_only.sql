select plan(1);

select chain_test.healthy();
select chain_test.latch();
insert into chain.archived_events select * from chain.events where seq = 1;

select is_empty($$
    select statement from unnest(array[
        'update chain.events set actor = null', 'delete from chain.events', 'truncate chain.events',
        'update chain.archived_events set actor = null', 'delete from chain.archived_events',
        'update chain.anchors set jws = jws', 'delete from chain.anchors', 'delete from chain.anchor_attempts',
        'update chain.incidents set evidence = evidence', 'delete from chain.incidents',
        'update chain.families set required = required'
    ]) as statement
    where chain_test.refusal(statement) <> 'LC014'
$$, 'not even a superuser changes history by accident');

select * from finish();
