select plan(4);

select chain_test.healthy();
select chain_test.lease('family') as token \gset
select chain.report_objects(:'token', '{a, b}', '{1, 1}', '{f, f}') as ids \gset

select throws_ok($$select chain.acknowledge_objects('{1}', 'short')$$, 'LC007', null, 'it needs a real reason');
select throws_ok($$select chain.acknowledge_objects('{1, 99}', 'Left by a test')$$, 'LC016', null, 'and known ids');
select chain.acknowledge_objects(array[object_id], 'Left by a test') from chain.foreign_objects where path = 'a';
select chain.acknowledge_objects(array[object_id], 'A second reason') from chain.foreign_objects where path = 'a';
select results_eq(
    'select path, reason from chain.foreign_object_list order by path',
    $$values ('a', 'Left by a test'), ('b', null)$$, 'only the named object is acknowledged, and the first reason stays'
);
select is(count(*), 1::bigint, 'one event records it')
from chain.staged where payload ->> 'type' = 'chain.object_acknowledged';

select * from finish();
