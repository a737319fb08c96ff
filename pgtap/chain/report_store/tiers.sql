select plan(7);

create function probed(p_prober text, p_facts jsonb) returns text[] language sql as $$
    select chain.report_store(p_prober, '{
        "is_bucket": true, "can_write": false, "can_overwrite": false, "can_delete": false, "keeps_versions": true
    }' || p_facts);
    select array_agg(tier order by family) from chain.store_assurance where family <> 'files';
$$;

select is(probed('emitter', '{"lock_retention": "1 year"}'), '{file_system, file_system}', 'both must have probed');
select is(probed('verifier', '{"can_write": true}'), '{object_store, object_store}', 'the verifier must not write');
select is(probed('verifier', '{}'), '{object_store, write_once}', 'the lock must last as long as the floor');
select is(probed('emitter', '{}'), '{object_store, object_store}', 'a lock that cannot be read counts for nothing');
select chain.set_policy('{"attested_lock_retention": "7 years"}');
select is(probed('emitter', '{}'), '{write_once, write_once}', 'until an operator attests it');
select is(probed('emitter', '{"can_delete": true}'), '{object_store, object_store}', 'and delete must be denied');

select chain_test.become(chain_test.login('lazaretto_emitter'));
select throws_ok($$select chain.report_store('verifier', '{}')$$, 'LC002', null, 'each speaks only for itself');

select * from finish();
