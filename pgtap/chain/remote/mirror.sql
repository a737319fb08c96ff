select plan(13);

select chain_test.healthy();
select is(chain.register_remote_family('app', 'audit'), 'app-audit', 'a remote family is named after both');
select is(chain.register_remote_family('app', 'audit'), 'app-audit', 'and registering can be repeated');
select throws_ok($$select chain.log('app-audit', chain_test.event())$$, 'LC001', null, 'it takes no events here');
select chain.begin_genesis();
select is(array(select chain.remote_unseen('app')), '{audit}', 'and gets no genesis here');

select chain.remote_adopt('app', 'audit', jsonb_build_object('instance_id', chain_test.id(1), 'source', 'first'));
select chain.remote_adopt('app', 'audit', jsonb_build_object('instance_id', chain_test.id(2), 'source', 'second'));
select is((select chain.verifier_work('app') #>> '{log, source}'), 'first', 'what was first seen is pinned');
select is((select count(*) from chain.verifier_work()), 3::bigint, 'the verifier of the local families passes it by');

create temporary table held as
select token from chain.checkpoint_acquire(chain_test.id(1), 'family', 'test', '1 minute');
create function pg_temp.mirror(p_token uuid) returns boolean language sql as $$
    select chain.remote_mirror(p_token, jsonb_build_object(
        'epochs', array(
            select jsonb_build_object('epoch', epoch, 'shard_count', 1, 'opened_from', repeat('0', 64))
            from generate_series(1, 2) as epoch
        ),
        'heads', jsonb_build_array(jsonb_build_object(
            'instance_id', chain_test.id(1), 'epoch', 1, 'shard', 0, 'seq', 5, 'hash', repeat('a', 64)
        ))
    ), jsonb_build_object('backlog', 1, 'parked', 0, 'oldest_staged_at', now() - interval '1 hour'));
$$;
select ok(not pg_temp.mirror(chain_test.lease('family')), 'a local family''s lease mirrors nothing');
select ok(pg_temp.mirror((select token from held)), 'its own does');
select is(array(select epoch from chain.epochs where family = 'app-audit'), '{1}', 'but no epoch without its closure');
select is_empty($$select * from chain.anchors_due() where family = 'app-audit'$$, 'the emitter signs nothing for it');
select is(
    (select causes from chain.status where family = 'app-audit'),
    '{drain_behind, no_confirmed_anchor, backlog, first_pass, lag}', 'its backlog and lag count'
);

update chain.remote_waits set seen_at = now() - interval '1 hour';
select pg_temp.mirror((select token from held));
select ok(
    (select causes @> '{tail_behind, anchor_behind}' from chain.status where family = 'app-audit'),
    'a head that stays unverified and unanchored goes stale'
);
select ok(
    not chain.remote_confirm((select token from held), '{"seq": 2, "epoch": 1}', 'jws', 'key', false),
    'no anchor is trusted out of order'
);

select * from finish();
