select plan(5);

select chain_test.healthy();
select chain_test.lease('family') as token \gset

select is(chain.report_objects(gen_random_uuid(), '{a}', '{1}', '{f}'), null, 'an unknown token reports nothing');
select chain.report_objects(:'token', '{a, a}', '{1, 1}', '{f, f}') as ids \gset
select is(cardinality(:'ids'::bigint[]), 1, 'a version that is listed twice is recorded once');
select is(chain.report_objects(:'token', '{a}', '{1}', '{f}'), :'ids', 'and keeps its id when it is seen again');
select chain.acknowledge_objects(:'ids', 'Left by a test');
select is(chain.report_objects(:'token', '{a}', '{1}', '{f}'), '{}', 'once acknowledged, it raises no alarm');
select is(cardinality(chain.report_objects(:'token', '{a}', '{2}', '{f}')), 1, 'but another version of it does');

select * from finish();
