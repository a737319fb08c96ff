select plan(4);

select chain_test.healthy();

select is_empty($$select chain.job_claim('1 minute')$$, 'there is nothing to claim before a request');
select chain.verify('audit', 'scrub');
select is_empty($$select chain.job_claim('1 minute', 'app')$$, 'an application''s verifier gets no local job');
select results_eq(
    $$select "loop", targets #>> '{0, cursor_seq}', targets #>> '{0, target_seq}' from chain.job_claim('1 minute')$$,
    $$values ('scrub', '0', '3')$$, 'a scrub covers the shard from its start to its head'
);
select is_empty($$select chain.job_claim('1 minute')$$, 'and is not given out again during its lease');

select * from finish();
