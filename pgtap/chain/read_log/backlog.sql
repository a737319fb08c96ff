select plan(4);

select is(chain.read_log('audit'), null, 'there is nothing to read before genesis');
select chain_test.healthy();
select is((chain.read_log('audit') ->> 'instance_id')::uuid, chain_test.instance(), 'then it names the instance');
select chain.log('audit', chain_test.event());
select ok(chain.read_log('audit') @> '{"backlog": 1, "parked": 0}', 'and counts what waits to be chained');
select chain_test.drain();
select ok(chain.read_log('audit') @> '{"backlog": 0, "oldest_staged_at": null}', 'until it is');

select * from finish();
